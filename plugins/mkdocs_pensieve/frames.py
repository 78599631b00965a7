"""The theme around a page, rendered once for all the pages on which it is the same.

Material takes longer to render its header, navigation and footer than we take to render a note.
So the real templates render one stand-in page, and each real page fills in the gaps.
"""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from html import escape
from pathlib import Path
from typing import NamedTuple, cast

from jinja2 import Environment, TemplateError
from mkdocs.commands.build import get_context
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File
from mkdocs.structure.nav import Navigation, Section
from mkdocs.structure.toc import AnchorLink

from mkdocs_pensieve.generated_page import GeneratedPage, table_of_contents
from mkdocs_pensieve.minifier import Minifier
from mkdocs_pensieve.theme import translated, with_header
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.corpus.note import Heading
from pensieve_docs.site import Lazy, Page, Site
from pensieve_docs.site.site_contents import compiled_templates, inputs_of, materialise

_GAP = re.compile("\0(\\w+)\0")  # No note holds a NUL.
_STAND_IN_HTML = "<h1>\0</h1>"  # Material adds a heading to a page without one.
_STAND_IN_TOC = (Heading(2, "\0heading\0", "\0anchor\0", 0),)
_STAND_IN_TOC_ITEM = re.compile(r'<li class="md-nav__item">\s*<a href="#\0anchor\0".*?</li>', re.S)
_READS_THE_PAGE = re.compile(rb"\{[{%][^}]*\b(?:pages?|toc_item)\b")


class _FrameShape(NamedTuple):
    """All that makes one page's frame differ from another's."""

    depth: int
    parent: str | None
    wide: bool
    has_toc: bool = True
    has_description: bool = True


def can_share_frames(config: MkDocsConfig) -> bool:
    """Tell whether pages can share a frame: not if a template of the user's reads the page."""
    if config.theme.name != "material":
        return False
    if not config.theme.custom_dir:
        return True
    for file in Path(config.theme.custom_dir).rglob("*.*"):
        if file.is_file() and _READS_THE_PAGE.search(file.read_bytes()):
            return False
    return True


class Frames:
    def __init__(
        self,
        env: Environment,
        config: MkDocsConfig,
        nav: Navigation,
        site: Site,
        parents: Mapping[str, GeneratedPage],
    ) -> None:
        env.bytecode_cache = env.bytecode_cache or compiled_templates()
        self._env = env
        self._config = config
        self._nav = nav
        self._site = site
        self._parents = parents
        self._pieces: dict[_FrameShape, list[str]] = {}
        self._digests: dict[str | None, str] = {}  # By parent.
        self._minifier = None
        if config.theme.name == "material" and site.pages:
            # A user's template may need what another plugin gives to real pages only.
            with suppress(TemplateError):
                self._minifier = Minifier(site, self._render(_FrameShape(1, None, wide=False)))

    def around(self, page: Page) -> Lazy[str]:
        """Return the whole file of `page`."""
        if page.parent not in self._digests:
            # The frames under one parent differ only in what they leave out, and in the depth of
            # their links. So the fullest stands for all, at the depth of most notes.
            depth = self._site.publication.depth("layer/note")
            fullest = _FrameShape(depth, page.parent, wide=False)
            self._digests[page.parent] = digest(self._frame(fullest))
        frame = self._digests[page.parent], page.wide
        inputs = frame, self._site.url, page.title, page.description
        toc = () if callable(page.toc) else page.toc
        return Lazy((inputs, toc, inputs_of(page.html)), partial(self._fill, page))

    def finish(self, html: str, url: str) -> str:
        """Make one of our pages, or a frame, ready to publish once the theme has rendered it."""
        root = "../" * url.count("/") or "./"
        if self._minifier:
            html = self._minifier.minify(html, root)
        html = translated(html, self._site.publication.strings)
        return with_header(html, self._site, url, ours=True)

    def _fill(self, page: Page) -> str:
        publication = self._site.publication
        headings = page.headings()
        depth = publication.depth(page.path)
        shape = _FrameShape(depth, page.parent, page.wide, bool(headings), bool(page.description))
        gaps = {
            "title": escape(page.title),
            "description": escape(page.description),
            "canonical": self._site.url + publication.url(page.path),
            "content": materialise(page.html).strip(),
            "anchor": escape(headings[0].anchor) if headings else "",
            "toc": _toc_items(table_of_contents(headings)),
        }
        pieces = self._frame(shape).copy()
        pieces[1::2] = [gaps[name] for name in pieces[1::2]]
        return "".join(pieces)

    def _frame(self, shape: _FrameShape) -> list[str]:
        """Return a frame as text and the names of gaps, in turn."""
        if shape not in self._pieces:
            html = self.finish(self._render(shape), "-/" * shape.depth)
            html = _STAND_IN_TOC_ITEM.sub("\0toc\0", html)
            html = html.replace(_STAND_IN_HTML, "\0content\0")
            self._pieces[shape] = _GAP.split(html)
        return self._pieces[shape]

    def _render(self, shape: _FrameShape) -> str:
        source = Page(
            path="",
            title="\0title\0",
            html=_STAND_IN_HTML,
            description="\0description\0" if shape.has_description else "",
            toc=_STAND_IN_TOC if shape.has_toc else (),
            wide=shape.wide,
        )
        file = File.generated(self._config, "-/" * shape.depth + "-.md", content="")
        file.url = "-/" * shape.depth
        page = GeneratedPage(source, file, self._config, eager=True)
        page.fill()
        if shape.parent is not None and shape.parent in self._parents:
            page.parent = cast(Section, self._parents[shape.parent])
        if self._site.url:
            page.canonical_url = "\0canonical\0"
        page.active = True
        context = get_context(self._nav, [], self._config, page)
        try:
            return self._env.get_template("main.html").render(context)
        finally:
            page.active = False  # It has made its parents active too.


def _toc_items(links: Iterable[AnchorLink]) -> str:
    """Render Material's `toc-item.html` as it is when minified, in a twentieth of the time."""
    items = []
    for link in links:
        below = ""
        if link.children:
            children = f'<ul class="md-nav__list">{_toc_items(link.children)}</ul>'
            below = f'<nav class="md-nav" aria-label="{link.title}">{children}</nav>'
        anchor = f'<a href="{link.url}" class="md-nav__link">{link.title}</a>'
        items.append(f'<li class="md-nav__item">{anchor}{below}</li>')
    return "".join(items)
