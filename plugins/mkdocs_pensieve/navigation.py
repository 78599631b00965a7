"""Our index pages in the navigation. Notes stay out: each page would list all of them."""

from collections.abc import Iterator
from typing import cast

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure import StructureItem
from mkdocs.structure.nav import Navigation, Section

from mkdocs_pensieve.generated import Pages
from pensieve_docs.site import Site


def extended(nav: Navigation, pages: Pages, site: Site, config: MkDocsConfig) -> Navigation:
    """`nav` with our index pages at its end, unless the user has placed any of them."""
    ours = pages.by_path
    titles = dict(_titles(config.nav))
    for page in ours.values():
        if page.source.parent in ours:
            page.parent = cast(Section, ours[page.source.parent])
        if title := titles.get(page.file.src_uri):
            page.title = title

    listed = [page for page in ours.values() if page.source.nav is not None]
    listed.sort(key=lambda page: page.source.nav or 0)
    placed = {page.file.src_uri for page in nav.pages}
    if not listed or any(page.file.src_uri in placed for page in listed):
        return nav
    items: list[StructureItem] = list(listed)
    if nav.items:
        section = Section(site.publication.strings["section"], items)
        for item in items:
            item.parent = section
        items = [section]
    return Navigation([*nav.items, *items], [*nav.pages, *listed])


def _titles(entry: object, title: str = "") -> Iterator[tuple[str, str]]:
    """The titles that `nav:` gives to files. MkDocs applies them only to pages that it creates."""
    if isinstance(entry, str):
        yield entry, title
    elif isinstance(entry, list):
        for item in entry:
            yield from _titles(item)
    elif isinstance(entry, dict):
        for name, value in entry.items():
            yield from _titles(value, name)
