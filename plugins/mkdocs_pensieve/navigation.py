"""Our index pages in the navigation. Notes stay out: each page would list all of them."""

from collections.abc import Iterator, Mapping
from html import escape
from typing import cast

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure import StructureItem
from mkdocs.structure.nav import Link, Navigation, Section

from mkdocs_pensieve.generated import GeneratedPage
from pensieve_docs.site import Site


def extended(
    nav: Navigation, ours: Mapping[str, GeneratedPage], site: Site, config: MkDocsConfig
) -> Navigation:
    """`nav` with our index pages at its end, unless the user has placed any of them."""
    titles = dict(_titles(config.nav))
    for page in ours.values():
        if page.source.parent is not None and page.source.parent in ours:
            page.parent = cast(Section, ours[page.source.parent])
        if title := titles.get(page.file.src_uri):
            page.title = title

    listed = [ours[page.path] for page in site.listed_pages()]
    placed = {page.file.src_uri for page in nav.pages}
    if not listed or any(page.file.src_uri in placed for page in listed):
        return nav
    items: list[StructureItem] = list(listed)
    if nav.items:
        items = [_section(site, items)]
    return Navigation([*nav.items, *items], [*nav.pages, *listed])


def with_links_to(site: Site, nav: Navigation) -> Navigation:
    """`nav` with links to our index pages, which another run of MkDocs has built."""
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
    """The titles that `nav:` gives to files. MkDocs applies them only to pages that it creates."""
    if isinstance(entry, str):
        yield entry, title
    elif isinstance(entry, list):
        for item in entry:
            yield from _titles(item)
    elif isinstance(entry, dict):
        for name, value in entry.items():
            yield from _titles(value, name)
