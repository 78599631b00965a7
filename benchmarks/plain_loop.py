"""The doctor's peer: what a team would write in ten lines. It checks frontmatter and no more."""

import json
import sys
from pathlib import Path

import frontmatter
from jsonschema import Draft202012Validator

schema = json.loads((Path(__file__).parent.parent / "schema.json").read_text(encoding="utf-8"))
validator = Draft202012Validator(schema["$defs"]["frontmatter"])
errors = 0
for path in Path(sys.argv[1]).rglob("*.md"):
    if ".state" not in path.parts:
        fields = frontmatter.loads(path.read_text(encoding="utf-8")).metadata
        as_json = {k: v if isinstance(v, list) else str(v) for k, v in fields.items()}
        errors += sum(1 for _ in validator.iter_errors(as_json))
print(errors)
