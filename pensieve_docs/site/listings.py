"""Lists of notes, cut into pages so that none grows with the corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from pensieve_docs.site.contents import Lazy, Page, Site
from pensieve_docs.site.entries import Entry

PAGE_SIZE = 100


@dataclass(frozen=True)
class Listing:
    path: str
    title: str
    entries: Sequence[Entry]
    about: str = ""
    layer: str = ""
    day: str = "updated"  # Which of an entry's dates is shown and sorted by.
    selection: Mapping[str, object] = field(default_factory=dict)  # For the browser's filter.
    nav: int | None = None
    parent: str | None = None


def add_listing(site: Site, listing: Listing) -> None:
    starts = range(0, len(listing.entries) or 1, PAGE_SIZE)
    paths = page_paths(listing.path, len(starts))
    for number, (path, start) in enumerate(zip(paths, starts, strict=True), 1):
        values = {
            "title": listing.title,
            "about": listing.about,
            "layer": listing.layer,
            "day": listing.day,
            "selection": listing.selection,
            "total": len(listing.entries),
            "entries": listing.entries[start : start + PAGE_SIZE],
            "number": number,
            "pager": pager(paths, number),
        }
        html = Lazy(values, partial(site.render, "listing.html", path, **values))
        if number == 1:
            nav, parent = listing.nav, listing.parent
        else:
            nav, parent = None, listing.path if listing.parent is None else listing.parent
        site.add_page(Page(path, listing.title, html, nav, parent, listing.about, wide=True))


def page_paths(first: str, count: int) -> list[str]:
    """Later pages are not below the first, where a note could have their path."""
    return [first, *(f"pages/{number}/{first}" for number in range(2, count + 1))]


def pager(paths: list[str], current: int) -> list[tuple[int, str]]:
    """The first page, the last, and those near the current one."""
    near = {1, len(paths), *range(current - 2, current + 3)}
    return [(number, paths[number - 1]) for number in sorted(near) if 1 <= number <= len(paths)]
