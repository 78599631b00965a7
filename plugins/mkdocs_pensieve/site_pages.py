"""Which of our pages MkDocs renders, and which we write ourselves.

MkDocs spends more on a page than we do. So it renders the few in the navigation, and all the others
only where another plugin or a template has to see each of them.
"""

from collections.abc import Iterator, Mapping
from html import escape
from tempfile import TemporaryDirectory
from typing import NamedTuple, cast

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure import StructureItem
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Link, Navigation, Section
from mkdocs.utils import get_build_date
from mkdocs_gen_files.editor import FilesEditor

from mkdocs_pensieve.frames import Frames, can_share_frames
from mkdocs_pensieve.generated_page import GeneratedPage
from pensieve_docs.site import Lazy, Page, Site
from pensieve_docs.site.site_contents import materialise

_PAGE_EVENTS = ("pre_page", "page_markdown", "page_content", "page_context", "post_page")
_FILE_EVENTS = ("files", "nav", "env")
# Only some builds have these pages, so a `nav` that named them would fail the others.
_OCCASIONAL_PAGES = ("activity", "changes")


class _SitemapPage(NamedTuple):
    canonical_url: str
    update_date: str
    is_link: bool = False


class _SitemapItem(NamedTuple):
    """What the sitemap's template reads of a file."""

    page: _SitemapPage


class SitePages:
    def __init__(self, site: Site, config: MkDocsConfig) -> None:
        self._site = site
        self._config = config
        self._sources = TemporaryDirectory(prefix="pensieve-")
        self._others_read_pages = _others_handle(config, _PAGE_EVENTS)
        self._writes_directly = can_share_frames(config) and not self._others_read_pages
        self.known_to_mkdocs: dict[str, GeneratedPage] = {}  # By path.

    def add_to(self, files: Files) -> None:
        """Give MkDocs the pages that it renders, and those that something could link to."""
        config, publication = self._config, self._site.publication
        may_be_named = files.documentation_pages() or config.nav
        needs_all = (
            may_be_named or not self._writes_directly or _others_handle(config, _FILE_EVENTS)
        )
        index_files = self._index_files(files)
        for page in self._site.pages.values():
            name = self._source_name(page)
            if page.nav is not None:
                file = index_files[name]
            elif needs_all:
                file = File.generated(config, name, content="")
            else:
                continue
            file.dest_uri = publication.destination(page.path)
            file.url = publication.url(page.path) or "./"
            file.inclusion = InclusionLevel.NOT_IN_NAV
            eager = self._others_read_pages or page.nav is not None
            self.known_to_mkdocs[page.path] = GeneratedPage(page, file, config, eager=eager)
            files.append(file)

    def take_over(self, files: Files, frames: Frames) -> dict[str, Lazy[str]]:
        """Take from MkDocs the pages that we can write ourselves, and return them by file."""
        if not self._writes_directly:
            for known in self.known_to_mkdocs.values():
                if not known.content:
                    known.fill()
            return {}
        for known in self.known_to_mkdocs.values():
            if known.source.nav is None and known.file.src_uri in files.src_uris:
                files.remove(known.file)
        destination = self._site.publication.destination
        return {destination(page.path): frames.around(page) for page in self._direct_pages()}

    def sitemap_items(self) -> Iterator[_SitemapItem]:
        """Yield the pages that MkDocs leaves out of the sitemap, since it does not write them."""
        site, today = self._site, get_build_date()
        for page in self._direct_pages():
            yield _SitemapItem(_SitemapPage(site.url + site.publication.url(page.path), today))

    def close(self) -> None:
        self._sources.cleanup()

    def _direct_pages(self) -> list[Page]:
        if not self._writes_directly:
            return []
        return [page for page in self._site.pages.values() if page.nav is None]

    def _index_files(self, files: Files) -> dict[str, File]:
        """Write the index pages as real files, which plugins that arrange navigation can find."""
        editor = FilesEditor(files, self._config, self._sources.name)
        for page in self._site.pages.values():
            if page.nav is not None:
                with editor.open(self._source_name(page), "wb") as source:
                    source.write(materialise(page.html).encode(errors="replace"))
        return dict(editor.files.src_uris)

    def _source_name(self, page: Page) -> str:
        return f"{self._site.publication.prefix}{page.path or 'index'}.md"


def _others_handle(config: MkDocsConfig, events: tuple[str, ...]) -> bool:
    """Tell whether a plugin or hook that is not ours handles any of these events."""
    for event in events:
        for handler in config.plugins.events[event]:
            if not handler.__module__.startswith(f"{__package__}."):
                return True
    return False


def extend_navigation(
    nav: Navigation, ours: Mapping[str, GeneratedPage], site: Site, config: MkDocsConfig
) -> Navigation:
    """Add our index pages to the end of `nav`, unless the user has placed any of them.

    Activity and Changes are added in any case. Notes stay out: each page would list all of them.
    """
    titles = dict(_titles(config.nav))
    for page in ours.values():
        if page.source.parent is not None and page.source.parent in ours:
            page.parent = cast(Section, ours[page.source.parent])
        if title := titles.get(page.file.src_uri):
            page.title = title

    placed = {page.file.src_uri for page in nav.pages}
    indexes = [ours[page.path] for page in site.listed_pages()]
    listed = [page for page in indexes if page.file.src_uri not in placed]
    is_arranged = len(listed) < len(indexes)
    if is_arranged:
        listed = [page for page in listed if page.source.path in _OCCASIONAL_PAGES]
    if not listed:
        return nav
    items: list[StructureItem] = list(listed)
    if nav.items and not is_arranged:
        items = [_section(site, items)]
    return Navigation([*nav.items, *items], [*nav.pages, *listed])


def link_from_navigation(site: Site, nav: Navigation) -> Navigation:
    """Add to `nav` links to our index pages, which another run of MkDocs has built."""
    links: list[StructureItem] = []
    for page in site.listed_pages():
        links.append(Link(escape(page.title), site.publication.url(page.path) or "./"))
    if not links:
        return nav
    return Navigation([*nav.items, _section(site, links)], nav.pages)


def _section(site: Site, items: list[StructureItem]) -> Section:
    section = Section(site.publication.strings["section"], items)
    for item in items:
        item.parent = section
    return section


def _titles(entry: object, title: str = "") -> Iterator[tuple[str, str]]:
    """Yield the titles that `nav:` gives to files. MkDocs applies them only to its own pages."""
    if isinstance(entry, str):
        yield entry, title
    elif isinstance(entry, list):
        for item in entry:
            yield from _titles(item)
    elif isinstance(entry, dict):
        for name, value in entry.items():
            yield from _titles(value, name)
