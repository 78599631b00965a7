"""The inverted index of one segment: a few hundred pages that are indexed and cached together.

For each shard a segment gives one line of `<tab>term<vertical tab>postings` entries. A posting is
one character, which holds a page's place in the segment and how much the term weighs there.
`templates/site/search/index.js` reads this format.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Sequence
from zlib import crc32

from msgspec import Struct

from pensieve_docs.site.search.terms import count_terms, squeeze

# Terms that share this many first characters share a shard, so a query can match them by prefix.
PREFIX_LENGTH = 3

_MAX_TERM = 64
_FIRST_CODE = 32
_WEIGHTS = 8
_IN_HEADING, _IN_TITLE, _IN_SHORT_TITLE = 5, 6, 7  # The weights below these count occurrences.
_SHORT_TITLE_TERMS = 5
_OCCURRENCES = (0.7, 1.5, 3, 7)  # Where the weight rises, in a page of usual length.
_USUAL_LENGTH = 500

MAX_PAGES = (0x800 - _FIRST_CODE) // _WEIGHTS  # So that a posting takes two bytes in UTF-8.


class Entry(Struct, frozen=True, gc=False):
    """A page that search can find. `revision` must change whenever its `Content` does."""

    url: str  # From the site's root.
    title: str
    revision: str
    layer: str = ""  # Empty for a page that is not a note.
    tags: tuple[str, ...] = ()
    state: str = ""  # Shown beside the title, such as "archived".


class Content(Struct, frozen=True):
    text: str
    headings: str = ""  # With any other words that name the page, such as its key.


def index_segment(
    entries: Sequence[Entry], read: Callable[[Entry], Content], shard_count: int
) -> list[bytes]:
    postings = defaultdict[str, str](str)
    for place, entry in enumerate(entries):
        codes = [chr(_FIRST_CODE + place * _WEIGHTS + weight) for weight in range(_WEIGHTS)]
        content = read(entry)
        counts, names = count_terms(content.text), _weigh_names(entry, content)
        dilution = 0.25 + 0.75 * counts.total() / _USUAL_LENGTH  # As in BM25.
        code_of = {n: codes[bisect(_OCCURRENCES, n / dilution)] for n in set(counts.values())}
        for term, weight in names.items():
            postings[term] += codes[weight]
            counts.pop(term, 0)
        for term, count in counts.items():
            postings[term] += code_of[count]
    lines: list[list[str]] = [[] for _ in range(shard_count)]
    for term, pages in postings.items():
        shard = crc32(term[:PREFIX_LENGTH].encode()) % shard_count
        lines[shard].append(f"\t{term[:_MAX_TERM]}\v{pages}")
    return ["".join(line).encode() for line in lines]


def tag_term(tag: str) -> str:
    return "#" + " ".join(tag.split())


def _weigh_names(entry: Entry, content: Content) -> dict[str, int]:
    """The terms that say what a page is, and those that filter: `@layer` and `#tag`."""
    weights = dict.fromkeys(count_terms(" ".join((content.headings, *entry.tags))), _IN_HEADING)
    title = count_terms(entry.title)
    weight = _IN_SHORT_TITLE if len(title) <= _SHORT_TITLE_TERMS else _IN_TITLE
    # A query too short to match by prefix still finds the titles that it starts a word of.
    starts = [f"^{term[:size]}" for term in title if term.isascii() for size in (1, 2)]
    weights |= dict.fromkeys([*title, *starts, f"={squeeze(entry.title)}"], weight)
    return weights | dict.fromkeys([f"@{entry.layer}", *map(tag_term, entry.tags)], 0)
