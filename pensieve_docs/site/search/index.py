"""The files of a search index, split so that a query needs few of them.

- `index.json` says what can be filtered on, and holds the checksum of each other file. So the
  browser notices a file of another build.
- `terms/<n>.txt` is a shard of the terms, with one line for each segment.
- `words/<letter>.txt` lists the terms that a typo may be corrected to.
- `pages/<segment>-<n>.json` holds what a result shows, for a few pages.

No segment depends on another. An edit costs the indexing of one segment, and changes only the
shards of the terms that it touched.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter, itemgetter
from zlib import crc32

from msgspec import json

from pensieve_docs.corpus.cache import Cache
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.search.postings import (
    MAX_PAGES,
    Content,
    FindablePage,
    Segment,
    index_segment,
    tag_name,
)

VERSION = 2

_PAGES_PER_SHARD = 20  # Keeps a shard at a few tens of kilobytes, however large the site.
_CARDS_PER_FILE = 40
# The fewest pages in a segment, for a small site and for a large one. Smaller segments are quicker
# to index again, but each repeats the common terms, which adds to what a query must fetch.
_SMALL_SEGMENT, _LARGE_SEGMENT = 5, 80


def index_files(
    pages: Iterable[FindablePage], read: Callable[[FindablePage], Content], cache: Cache
) -> dict[str, bytes]:
    """Every file of the index by its path. `read` is called only where the cache cannot help."""
    in_order = sorted(pages, key=attrgetter("url"))
    # A power of two, so that it seldom changes.
    shard_count = 1 << (len(in_order) // _PAGES_PER_SHARD).bit_length()
    fewest_pages = min(max(shard_count // 2, _SMALL_SEGMENT), _LARGE_SEGMENT)
    groups = list(_split(in_order, fewest_pages))
    segments = cache.derive(
        "search",
        {digest([shard_count, group]): group for group in groups},
        lambda group: index_segment(group, read, shard_count),
        Segment,
        are_all=True,
    )

    files = _card_files(groups) | _vocabulary_files(segments)
    for shard in range(shard_count):
        files[f"terms/{shard}.txt"] = b"\n".join([each.lines[shard] for each in segments])

    layers = {page.layer for page in in_order}
    tags = set[str]().union(*(page.tags for page in in_order))
    manifest = {
        "version": VERSION,
        "pages": len(in_order),
        "shards": shard_count,
        "shard_bytes": [len(files[f"terms/{shard}.txt"]) for shard in range(shard_count)],
        "cards_per_file": _CARDS_PER_FILE,
        "layers": [layer for layer in (*SCHEMA.layers, "") if layer in layers],
        "tags": sorted(set(map(tag_name, tags))),
        "states": sorted({page.state for page in in_order} - {""}),
        "checksums": {path: crc32(data) for path, data in files.items()},
    }
    return files | {"index.json": json.encode(manifest)}


def _split(pages: Sequence[FindablePage], fewest: int) -> Iterator[list[FindablePage]]:
    """Segments end where a URL says so, not at a count: a new page then moves few boundaries."""
    group: list[FindablePage] = []
    for page in pages:
        group.append(page)
        may_end = len(group) >= fewest and crc32(page.url.encode()) % fewest == 0
        if may_end or len(group) == MAX_PAGES:
            yield group
            group = []
    if group:
        yield group


def _card_files(groups: Sequence[Sequence[FindablePage]]) -> dict[str, bytes]:
    card_of = attrgetter("url", "title", "layer", "tags", "state", "aliases")
    files = {}
    for segment, group in enumerate(groups):
        for number, start in enumerate(range(0, len(group), _CARDS_PER_FILE)):
            cards = list(map(card_of, group[start : start + _CARDS_PER_FILE]))
            files[f"pages/{segment}-{number}.json"] = json.encode(cards)
    return files


def _vocabulary_files(segments: Sequence[Segment]) -> dict[str, bytes]:
    vocabulary = set[str]().union(*(segment.vocabulary.split() for segment in segments))
    by_letter = groupby(sorted(vocabulary), key=itemgetter(0))
    return {f"words/{letter}.txt": " ".join(words).encode() for letter, words in by_letter}
