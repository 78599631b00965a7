"""The home page, and paged lists of notes: for each layer, each tag and the review queue."""

import heapq
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.publication import Tag, tags_of
from pensieve_docs.site.rows import Row
from pensieve_docs.site.site_contents import Lazy, Page, Site

PAGE_SIZE = 100
_NEARBY_PAGES = 2  # On each side of the current one, in the pager.

QUEUE = SCHEMA.short_term.folder

_TAGS_ON_A_PAGE = 1000
# What fits the home page without much scrolling.
_RECENT_NOTES = 10
_POPULAR_TAGS = 20
_NOTES_ON_A_CARD = 3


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
    """Add a list of notes, cut into pages so that none grows with the corpus."""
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
    """Return the path of each page of a list. lists.js finds them by the same rule.

    Later pages are not below the first, where a note could have their path.
    """
    return [first, *(f"pages/{number}/{first}" for number in range(2, count + 1))]


def pager(paths: list[str], current: int) -> list[tuple[int, str]]:
    """Return the first page, the last, and those near the current one, each with its number."""
    last = len(paths)
    nearby = range(max(current - _NEARBY_PAGES, 1), min(current + _NEARBY_PAGES, last) + 1)
    return [(number, paths[number - 1]) for number in sorted({1, *nearby, last})]


class _LayerCard(NamedTuple):
    name: str
    folder: str
    total: int
    most_linked: list[Row]


def add_indexes(site: Site, rows: Mapping[str, Row]) -> None:
    """Add the home page and every index. `rows` are the newest first."""
    tags = tags_of(site.publication.notes.values())
    by_layer: dict[str, list[Row]] = {name: [] for name in SCHEMA.layers}
    for row in rows.values():
        by_layer[row.layer].append(row)
    shown_layers = list(by_layer)
    # A team that only reads its own documents has no use for our empty layers.
    if rows and all(row.collection for row in rows.values()):
        shown_layers = [name for name in by_layer if by_layer[name]]
    waiting = [row for row in rows.values() if row.queued]

    for rank, name in enumerate(by_layer, 10):
        _add_layer(site, name, by_layer[name], rank if name in shown_layers else None)
    _add_tag_listings(site, tags, rows)
    _add_tag_index(site, tags)
    _add_queue(site, waiting)
    _add_home(site, [_card(name, by_layer[name]) for name in shown_layers], tags, rows, waiting)


def _add_layer(site: Site, name: str, rows: list[Row], nav: int | None) -> None:
    strings = site.publication.strings
    day = "updated"
    if name == "decision":  # A timeline.
        day = "created"
        rows = sorted(rows, key=attrgetter("created"), reverse=True)
    folder, title, about = SCHEMA.layers[name].folder, f"{name}_plural", f"{name}_about"
    add_listing(site, Listing(folder, strings[title], rows, strings[about], name, day, nav))


def _add_tag_listings(site: Site, tags: Sequence[Tag], rows: Mapping[str, Row]) -> None:
    position = {key: number for number, key in enumerate(rows)}
    for tag in tags:
        tagged = [rows[key] for key in sorted(tag.notes, key=position.__getitem__)]
        add_listing(site, Listing(tag.path, f"#{tag.name}", tagged, parent="tags"))


def _add_tag_index(site: Site, tags: Sequence[Tag]) -> None:
    title = site.publication.strings["tags"]
    starts = range(0, len(tags) or 1, _TAGS_ON_A_PAGE)
    paths = page_paths("tags", len(starts))
    for number, (path, start) in enumerate(zip(paths, starts, strict=True), 1):
        shown = sorted(tags[start : start + _TAGS_ON_A_PAGE], key=attrgetter("path"))
        html = site.render("tags.html", path, tags=shown, number=number, pager=pager(paths, number))
        if number == 1:
            site.add_page(Page(path, title, html, nav=20, wide=True))
        else:
            site.add_page(Page(path, title, html, parent="tags", wide=True))


def _add_queue(site: Site, waiting: Sequence[Row]) -> None:
    strings = site.publication.strings
    soonest_first = sorted(waiting, key=lambda row: (not row.due, row.due))
    title, about = strings["queue"], strings["queue_about"]
    add_listing(site, Listing(QUEUE, title, soonest_first, about, day="due", nav=40))


def _card(name: str, rows: Sequence[Row]) -> _LayerCard:
    unmarked = (row for row in rows if not row.marks)
    most_linked = heapq.nlargest(_NOTES_ON_A_CARD, unmarked, key=attrgetter("linked"))
    return _LayerCard(name, SCHEMA.layers[name].folder, len(rows), most_linked)


def _add_home(
    site: Site,
    cards: Sequence[_LayerCard],
    tags: Sequence[Tag],
    rows: Mapping[str, Row],
    waiting: Sequence[Row],
) -> None:
    html = site.render(
        "home.html",
        "",
        name=site.name,
        totals={
            "notes": len(rows),
            "links": site.publication.link_summary.edge_count,
            "tags": len(tags),
        },
        cards=cards,
        recent=list(islice(rows.values(), _RECENT_NOTES)),
        tags=tags[:_POPULAR_TAGS],
        status=site.examine().status,
        queue=QUEUE,
        waiting=len(waiting),
        overdue=sum("overdue" in row.marks for row in waiting),
        stale=sum("stale" in row.marks for row in rows.values()),
        files=site.files,
    )
    site.add_page(Page("", site.publication.strings["home"], html, nav=0, wide=True))
