"""The theme around a page, rendered once for all the pages on which it is the same.

Material takes longer to render its header, navigation and footer than we take to render a note.
So the real templates render one stand-in page, and each real page fills in the gaps.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from jinja2 import ChoiceLoader, DictLoader, Environment, Template
from mkdocs.commands.build import get_context
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File
from mkdocs.structure.nav import Navigation

from mkdocs_pensieve.generated import GeneratedPage, table_of_contents
from mkdocs_pensieve.header import with_header
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.corpus.note import Heading
from pensieve_docs.site import Page, Site
from pensieve_docs.site.contents import compiled_templates, made

_TEMPLATES = {
    "pensieve-framed.html": "{{ page.framed() }}",
    "pensieve-toc.html": (
        "{% for toc_item in toc %}{% include 'partials/toc-item.html' %}{% endfor %}"
    ),
}
_GAP = re.compile("\0(\\w+)\0")
_STAND_IN_HTML = "<h1>\0</h1>"  # Material adds a heading to a page without one.
_STAND_IN_TOC = (Heading(2, "\0heading\0", "\0anchor\0", 0),)
_READS_THE_PAGE = re.compile(rb"\{[{%][^}]*\b(?:pages?|toc_item)\b")


@dataclass(frozen=True)
class Frame:
    pieces: list[str]  # Text and the names of gaps, in turn.
    digest: str
    toc: Template

    def around(self, page: GeneratedPage) -> str:
        source = page.source
        gaps = {
            "title": page.title,
            "description": page.meta.get("description"),
            "canonical": page.canonical_url,
            "content": made(source.html),
            "anchor": source.toc and source.toc[0].anchor,
            "toc": self.toc.render(toc=table_of_contents(source.toc)),
        }
        pieces = self.pieces.copy()
        pieces[1::2] = [str(gaps[name]) for name in pieces[1::2]]
        return "".join(pieces)


class Frames:
    def __init__(self, env: Environment, config: MkDocsConfig, nav: Navigation, site: Site) -> None:
        assert env.loader
        env.loader = ChoiceLoader([env.loader, DictLoader(_TEMPLATES)])
        env.bytecode_cache = env.bytecode_cache or compiled_templates()
        self._env = env
        self._config = config
        self._nav = nav
        self._site = site
        self._shareable = config.theme.name == "material" and not _overrides_read_pages(config)
        self._frames: dict[object, Frame] = {}

    def share_with(self, page: GeneratedPage) -> Frame | None:
        if not self._shareable:
            return None
        source = page.source
        depth = page.url.count("/")
        kind = depth, source.parent, source.wide, bool(source.toc), bool(source.description)
        if kind not in self._frames:
            self._frames[kind] = self._render(page, depth)
        page.frame = self._frames[kind]
        page.meta["template"] = "pensieve-framed.html"
        return page.frame

    def _render(self, like: GeneratedPage, depth: int) -> Frame:
        page = self._stand_in(like, depth)
        page.active = True
        html = self._env.get_template("main.html").render(
            get_context(self._nav, [], self._config, page)
        )
        page.active = False
        toc = self._env.get_template("pensieve-toc.html")
        html = html.replace(toc.render(toc=table_of_contents(_STAND_IN_TOC)), "\0toc\0")
        html = html.replace(_STAND_IN_HTML, "\0content\0")
        html = with_header(html, self._site, page.url, ours=True)
        return Frame(_GAP.split(html), revision_of(html.encode(errors="replace")), toc)

    def _stand_in(self, like: GeneratedPage, depth: int) -> GeneratedPage:
        source = Page(
            path="",
            title="\0title\0",
            html=_STAND_IN_HTML,
            description="\0description\0" if like.source.description else "",
            toc=_STAND_IN_TOC if like.source.toc else (),
            wide=like.source.wide,
        )
        file = File.generated(self._config, "-/" * depth + "-.md", content="")
        file.url = "-/" * depth
        page = GeneratedPage(source, file, self._config, eager=True)
        page.fill()
        page.parent = like.parent
        page.canonical_url = like.canonical_url and "\0canonical\0"
        return page


def _overrides_read_pages(config: MkDocsConfig) -> bool:
    """Such a template may print anything, so it has to be rendered for each page."""
    if not config.theme.custom_dir:
        return False
    templates = Path(config.theme.custom_dir).rglob("*.*")
    return any(file.is_file() and _READS_THE_PAGE.search(file.read_bytes()) for file in templates)
