"""Working beside mkdocs-static-i18n, which runs the whole build again for each language.

The notes have one language and one set of URLs, so we publish them in the first run only.
"""

from collections.abc import Iterable
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File

_PLUGIN = "i18n"

# At priority -100 it drops every page that is not a file of the docs folder.
AFTER_THEIR_FILES = -110


def are_enabled(config: MkDocsConfig) -> bool:
    """Tell whether the site uses mkdocs-static-i18n."""
    return _PLUGIN in config.plugins


def is_further_language(config: MkDocsConfig) -> bool:
    """Tell whether this is one of the runs after the first."""
    return bool(getattr(config.plugins.get(_PLUGIN), "building", False))


def add_to_sitemap(config: MkDocsConfig, files: Iterable[File]) -> None:
    """Add our files to the plugin's sitemap, which lists only the files that it has seen."""
    plugin: Any = config.plugins[_PLUGIN]
    for file in files:
        vars(file)["alternates"] = {}
        plugin.i18n_files_per_language[plugin.current_language].append(file)
