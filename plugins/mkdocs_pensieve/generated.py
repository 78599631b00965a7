"""Our pages as MkDocs pages. They arrive as HTML, so Python-Markdown never sees them."""

from collections.abc import Container, Iterator, Sequence
from contextlib import ExitStack, closing
from html import escape
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure import pages
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.toc import AnchorLink, TableOfContents
from mkdocs_gen_files.editor import FilesEditor

from pensieve_docs.corpus.note import Heading
from pensieve_docs.site import Page, Site
from pensieve_docs.site.contents import inputs_of, made
from pensieve_docs.system import parallel

if TYPE_CHECKING:
    from mkdocs_pensieve.frames import Frame, Frames

_PAGE_EVENTS = ("pre_page", "page_markdown", "page_content", "page_context", "post_page")


class GeneratedPage(pages.Page):
    frame: "Frame | None" = None
    upcoming: Iterator[tuple["GeneratedPage", str]] = iter(())

    def __init__(self, page: Page, file: File, config: MkDocsConfig, *, eager: bool) -> None:
        """Unless it is `eager`, a page is made when it is written, and is not kept in memory."""
        # Themes print titles and descriptions as they are.
        title = escape(page.title)
        super().__init__(title, file, config)
        self.source = page
        self.edit_url = None
        self._eager = eager
        self._config = config
        if file.dest_uri != "index.html":
            self.meta["title"] = title
        if page.description:
            self.meta["description"] = escape(page.description)
        if page.wide:
            self.meta["hide"] = ["toc"]

    def read_source(self, config: MkDocsConfig) -> None:
        self.markdown = ""

    def render(self, config: MkDocsConfig, files: Files) -> None:
        self.content = ""
        if self._eager:
            self.fill()

    def framed(self) -> str:
        """The whole page, which another process has usually made by now."""
        page, html = next(self.upcoming, (None, ""))
        return html if page is self else _framed(self)

    def fill(self) -> None:
        self.content = self.file.content_string or made(self.source.html)
        if self._config.theme.name != "material":  # Our styles count on Material's class.
            self.content = f'<div class="md-typeset">{self.content}</div>'
        self.toc = table_of_contents(self.source.toc)


class _GeneratedFile(File):
    unchanged = False

    def is_modified(self) -> bool:
        return not self.unchanged


class Pages:
    def __init__(self, site: Site, config: MkDocsConfig) -> None:
        self._site = site
        self._config = config
        self._open = ExitStack()
        self._sources = self._open.enter_context(TemporaryDirectory(prefix="pensieve-"))
        self._watched = _others_read_pages(config)
        self.by_path: dict[str, GeneratedPage] = {}

    def added_to(self, files: Files) -> Files:
        """Index pages become real files, which plugins that arrange the navigation can find."""
        site, config = self._site, self._config
        site.refuse_collisions(file.dest_uri for file in files if file.inclusion.is_in_serve())
        editor = FilesEditor(files, config, self._sources)
        listed = [page for page in site.pages.values() if page.nav is not None]
        for page in listed:
            with editor.open(self._source_path(page), "wb") as source:
                source.write(made(page.html).encode(errors="replace"))
        written = editor.files
        for page in site.pages.values():
            name = self._source_path(page)
            if page.nav is None:
                file = _GeneratedFile.generated(config, name, content="")
            else:
                file = written.src_uris[name]
            file.dest_uri = site.publication.destination(page.path)
            file.url = site.publication.url(page.path) or "./"
            file.inclusion = InclusionLevel.NOT_IN_NAV
            eager = self._watched or page.nav is not None
            self.by_path[page.path] = GeneratedPage(page, file, config, eager=eager)
            files.append(file)
        return files

    def frame_in(self, frames: "Frames") -> Iterator[tuple[str, object]]:
        """Give pages a shared frame where that is safe. Yields what each such file depends on."""
        for page in self.by_path.values():
            source = page.source
            if self._watched or source.nav is not None:
                continue
            if frame := frames.share_with(page):
                about = source.title, source.description, source.toc, page.canonical_url
                yield page.file.dest_uri, (frame.digest, about, inputs_of(source.html))
            else:
                page.fill()

    def skip(self, unchanged: Container[str]) -> None:
        for page in self.by_path.values():
            if isinstance(page.file, _GeneratedFile):
                page.file.unchanged = page.file.dest_uri in unchanged
        # Made in the order in which MkDocs will ask for them, so that few wait in memory.
        due = [page for page in self.by_path.values() if page.frame and page.file.is_modified()]
        texts = self._open.enter_context(closing(parallel.imap(_framed, due)))
        made_in_order = zip(due, texts, strict=True)
        for page in due:
            page.upcoming = made_in_order

    def close(self) -> None:
        self._open.close()

    def _source_path(self, page: Page) -> str:
        return f"{self._site.publication.prefix}{page.path or 'index'}.md"


def _framed(page: GeneratedPage) -> str:
    assert page.frame
    return page.frame.around(page)


def table_of_contents(headings: Sequence[Heading]) -> TableOfContents:
    top: list[AnchorLink] = []
    parents: list[AnchorLink] = []
    for heading in headings:
        # Material takes a first entry of level 1 for the title, and shows only its children.
        link = AnchorLink(escape(heading.text), heading.anchor, heading.level + 1)
        while parents and parents[-1].level >= link.level:
            parents.pop()
        (parents[-1].children if parents else top).append(link)
        parents.append(link)
    return TableOfContents(top)


def _others_read_pages(config: MkDocsConfig) -> bool:
    """Another plugin may read or change any page, so each must then take the whole way."""
    handlers = (handler for event in _PAGE_EVENTS for handler in config.plugins.events[event])
    return any(not handler.__module__.startswith(f"{__package__}.") for handler in handlers)
