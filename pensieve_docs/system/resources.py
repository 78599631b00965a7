"""Where `schema.json` and `templates/` are."""

from pathlib import Path

PACKAGE = Path(__file__).parent.parent

# A wheel holds them inside the package; a checkout holds them beside it.
_HOME = PACKAGE if (PACKAGE / "schema.json").exists() else PACKAGE.parent

SCHEMA_FILE = _HOME / "schema.json"
TEMPLATES = _HOME / "templates"
