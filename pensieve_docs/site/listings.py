"""Lists of notes, cut into pages so that none grows with the corpus."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from pensieve_docs.site.contents import Lazy, Page, Site
from pensieve_docs.site.rows import Row

PAGE_SIZE = 100
_NEARBY_PAGES = 2  # On each side of the current one, in the pager.


class Listing(NamedTuple):
    path: str
    title: str
    rows: Sequence[Row]
    about: str = ""
    layer: str = ""
    day: str = "updated"  # Which of a row's dates is shown.
    nav: int | None = None
    parent: str | None = None
    has_filter: bool = True


def add_listing(site: Site, listing: Listing) -> None:
    starts = range(0, len(listing.rows) or 1, PAGE_SIZE)
    paths = page_paths(listing.path, len(starts))
    for number, (path, start) in enumerate(zip(paths, starts, strict=True), 1):
        values = {
            "listing": listing._replace(rows=listing.rows[start : start + PAGE_SIZE]),
            "total": len(listing.rows),
            "number": number,
            "page_count": len(paths),
            "pager": pager(paths, number),
        }
        html = Lazy(values, partial(site.render, "listing.html", path, **values))
        nav, parent = listing.nav, listing.parent
        if number > 1:
            nav, parent = None, listing.parent or listing.path
        site.add_page(Page(path, listing.title, html, nav, parent, listing.about, wide=True))


def page_paths(first: str, count: int) -> list[str]:
    """Later pages are not below the first, where a note could have their path.

    lists.js finds them by the same rule.
    """
    return [first, *(f"pages/{number}/{first}" for number in range(2, count + 1))]


def pager(paths: list[str], current: int) -> list[tuple[int, str]]:
    """The first page, the last, and those near the current one, each with its number."""
    last = len(paths)
    nearby = range(max(current - _NEARBY_PAGES, 1), min(current + _NEARBY_PAGES, last) + 1)
    return [(number, paths[number - 1]) for number in sorted({1, *nearby, last})]
