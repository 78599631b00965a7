"""The files of a search index, split so that a query needs few of them.

- `index.json` says how the rest is split, and what can be filtered on.
- `terms/<n>.txt` is a shard of the terms, with one line for each segment.
- `pages/<segment>-<n>.json` holds what a result shows, for a few pages.

No segment depends on another, so an edit costs the indexing of one segment.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from zlib import crc32

from msgspec import json

from pensieve_docs.corpus.cache import Cache
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.search.postings import MAX_PAGES, Content, Entry, index_segment, tag_term

VERSION = 1

_PAGES_PER_SHARD = 20
_PAGES_PER_FILE = 40
_MIN_SEGMENT = 80


def index_files(
    entries: Iterable[Entry], read: Callable[[Entry], Content], cache: Cache
) -> dict[str, bytes]:
    """Every file of the index by its path. `read` is called only where the cache cannot help."""
    pages = sorted(entries, key=lambda entry: entry.url)
    shard_count = 1 << (len(pages) // _PAGES_PER_SHARD).bit_length()
    segments = {f"{shard_count} {revision_of(json.encode(part))}": part for part in _split(pages)}
    lines = cache.derive(
        "search", segments, lambda part: index_segment(part, read, shard_count), list[bytes]
    )
    files = {
        f"terms/{shard}.txt": b"\n".join(segment[shard] for segment in lines)
        for shard in range(shard_count)
    }
    for number, segment in enumerate(segments.values()):
        for start in range(0, len(segment), _PAGES_PER_FILE):
            cards = [_card(entry) for entry in segment[start : start + _PAGES_PER_FILE]]
            files[f"pages/{number}-{start // _PAGES_PER_FILE}.json"] = json.encode(cards)
    layers = {entry.layer for entry in pages}
    tags = {tag for entry in pages for tag in entry.tags}
    files["index.json"] = json.encode(
        {
            "version": VERSION,
            "revision": revision_of(" ".join(segments).encode()),
            "pages": len(pages),
            "shards": shard_count,
            "pages_per_file": _PAGES_PER_FILE,
            "layers": [layer for layer in (*SCHEMA.layers, "") if layer in layers],
            "tags": sorted({tag_term(tag)[1:] for tag in tags}),
        }
    )
    return files


def _split(pages: Sequence[Entry]) -> Iterator[list[Entry]]:
    """Segments end where a URL says so, not at a count: a new page then moves few boundaries."""
    segment: list[Entry] = []
    for entry in pages:
        segment.append(entry)
        may_end = len(segment) >= _MIN_SEGMENT and crc32(entry.url.encode()) % _MIN_SEGMENT == 0
        if may_end or len(segment) == MAX_PAGES:
            yield segment
            segment = []
    if segment:
        yield segment


def _card(entry: Entry) -> tuple[object, ...]:
    return entry.url, entry.title, entry.layer, entry.tags, entry.state
