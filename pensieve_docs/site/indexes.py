"""The ways in: the home page, and an index for each layer, each tag and the review queue."""

import heapq
from collections.abc import Mapping, Sequence

import msgspec

from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.contents import ASSETS, Page, Site
from pensieve_docs.site.entries import Entry, newest_first
from pensieve_docs.site.listings import Listing, add_listing, page_paths, pager
from pensieve_docs.site.tags import Tag, tags_of

QUEUE = SCHEMA.short_term.folder
_TAGS_ON_A_PAGE = 1000


def add_indexes(site: Site, entries: Mapping[str, Entry]) -> None:
    tags = tags_of(site.publication.notes.values())
    by_layer: dict[str, list[Entry]] = {name: [] for name in SCHEMA.layers}
    for entry in newest_first(entries.values()):
        by_layer[entry.layer].append(entry)
    waiting = [entry for entry in entries.values() if entry.queued]

    _add_layers(site, by_layer)
    _add_tags(site, tags, entries)
    _add_queue(site, waiting)
    _add_home(site, by_layer, tags, entries, waiting)


def _add_layers(site: Site, by_layer: Mapping[str, list[Entry]]) -> None:
    strings = site.publication.strings
    for rank, (name, entries) in enumerate(by_layer.items(), 10):
        site.add_file(f"{ASSETS}/lists/{name}.json", msgspec.json.encode(entries))
        is_timeline = name == "decision"
        if is_timeline:
            entries = sorted(entries, key=lambda entry: entry.created, reverse=True)
        listing = Listing(
            SCHEMA.layers[name].folder,
            strings[f"{name}_plural"],
            entries,
            about=strings[f"{name}_about"],
            layer=name,
            day="created" if is_timeline else "updated",
            selection={"layers": [name]},
            nav=rank,
        )
        add_listing(site, listing)


def _add_tags(site: Site, tags: Sequence[Tag], entries: Mapping[str, Entry]) -> None:
    for tag in tags:
        tagged = newest_first(entries[key] for key in tag.keys)
        selection = {"layers": sorted({entry.layer for entry in tagged}), "tag": tag.name}
        add_listing(
            site, Listing(tag.path, f"#{tag.name}", tagged, selection=selection, parent="tags")
        )

    title = site.publication.strings["tags"]
    starts = range(0, len(tags) or 1, _TAGS_ON_A_PAGE)
    paths = page_paths("tags", len(starts))
    for number, (path, start) in enumerate(zip(paths, starts, strict=True), 1):
        shown = sorted(tags[start : start + _TAGS_ON_A_PAGE], key=lambda tag: tag.path)
        html = site.render("tags.html", path, tags=shown, number=number, pager=pager(paths, number))
        nav, parent = (20, None) if number == 1 else (None, "tags")
        site.add_page(Page(path, title, html, nav, parent, wide=True))


def _add_queue(site: Site, waiting: Sequence[Entry]) -> None:
    strings = site.publication.strings
    soonest_first = sorted(waiting, key=lambda entry: (not entry.due, entry.due))
    selection = {"layers": sorted({entry.layer for entry in waiting}), "queue": True}
    about = strings["queue_about"]
    add_listing(
        site, Listing(QUEUE, strings["queue"], soonest_first, about, "", "due", selection, 40)
    )


def _add_home(
    site: Site,
    by_layer: Mapping[str, list[Entry]],
    tags: Sequence[Tag],
    entries: Mapping[str, Entry],
    waiting: Sequence[Entry],
) -> None:
    def most_linked(among: Sequence[Entry]) -> list[Entry]:
        current = (entry for entry in among if not entry.marks)
        return heapq.nlargest(3, current, key=lambda entry: entry.linked)

    layers = [
        (name, SCHEMA.layers[name], len(among), most_linked(among))
        for name, among in by_layer.items()
    ]
    html = site.render(
        "home.html",
        "",
        name=site.name,
        totals={"notes": len(entries), "links": len(site.publication.edges), "tags": len(tags)},
        layers=layers,
        recent=heapq.nlargest(10, entries.values(), key=lambda entry: entry.updated),
        tags=tags[:20],
        status=site.examine().status,
        queue=QUEUE,
        waiting=len(waiting),
        overdue=sum("overdue" in entry.marks for entry in waiting),
        files=site.files,
    )
    site.add_page(Page("", site.publication.strings["home"], html, nav=0, wide=True))
