"""Changes to the theme: less work on its files, untranslated words, and our part of its header."""

import os
import re
from collections.abc import Mapping
from pathlib import PurePath

from jinja2 import Environment, FileSystemLoader
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import Files
from mkdocs.theme import Theme

from pensieve_docs.site import Site

_SEARCH_FOLDERS = ("assets/javascripts/lunr/", "assets/javascripts/workers/")
SEARCH_PLUGINS = {"search", "material/search"}
_MADE_WITH = re.compile(r'Made with(?=\s*<a href="https://squidfunk)')

_HEADER_END = re.compile(
    r'class="md-header__inner.*?(?=<div class="md-header__source"|</nav>)', re.DOTALL
)
_BODY_START = re.compile(r"<body[^>]*>")


class QuickTheme(Theme):
    """A theme that does not list its icons. Material has over 10,000, in a folder named `.icons`.

    MkDocs lists a theme's files for every build, only to drop those in hidden folders.
    """

    def __init__(self, theme: Theme) -> None:
        vars(self).update(vars(theme))

    def get_env(self) -> Environment:
        environment = super().get_env()
        environment.loader = _Loader(self.dirs)
        return environment


class _Loader(FileSystemLoader):
    def list_templates(self) -> list[str]:
        names: set[str] = set()
        for top in self.searchpath:
            for folder, below, files in os.walk(top):
                below[:] = [name for name in below if not name.startswith(".")]
                names.update(PurePath(folder, name).relative_to(top).as_posix() for name in files)
        return sorted(names)


def translated(html: str, strings: Mapping[str, str]) -> str:
    """Translate the two phrases of a page that Material has only in English."""
    html = html.replace("<h1>404 - Not found</h1>", f"<h1>{strings['not_found']}</h1>")
    return _MADE_WITH.sub(strings["made_with"], html)


def drop_unused_files(files: Files, config: MkDocsConfig) -> None:
    """Leave out Material's search and source maps, 2.3 MB, from a site that holds only notes."""
    is_ours_alone = not files.documentation_pages() and not SEARCH_PLUGINS & config.plugins.keys()
    if config.theme.name != "material" or config.theme.custom_dir or not is_ours_alone:
        return
    for file in list(files):
        is_of_the_theme = file.src_dir in config.theme.dirs
        is_unused = file.src_uri.startswith(_SEARCH_FOLDERS) or file.src_uri.endswith(".map")
        if is_of_the_theme and is_unused:
            files.remove(file)


def with_header(html: str, site: Site, url: str, *, ours: bool = False) -> str:
    """Add to the finished page, which works whichever of its templates the user overrides."""
    root = "../" * url.count("/") or "./"
    if ours:
        # Material would ask the repository's host for its number of stars.
        html = html.replace(' data-md-component="source"', "")
        head = "".join(tag(root) for tag in site.head)
        html = html.replace("</head>", f"{head}</head>", 1)
    if not site.header:
        return html
    # Other themes have no header that we know, so there it goes at the top of the page.
    place = _HEADER_END.search(html) or _BODY_START.search(html)
    if not place:
        return html
    additions = "".join(addition(root) for addition in site.header)
    return html[: place.end()] + additions + html[place.end() :]
