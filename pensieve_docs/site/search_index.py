"""The files of a search index, split so that a query needs few of them.

- `index.json` says what can be filtered on, and holds the checksum of each other file. So the
  browser notices a file of another build.
- `terms/<n>.txt` is a shard of the terms, with one line for each segment.
- `words/<letter>.txt` lists the terms that a typo may be corrected to.
- `pages/<segment>-<n>.json` holds what a result shows, for a few pages.

No segment depends on another. An edit costs the indexing of one segment, and changes only the
shards of the terms that it touched.

A segment is a few hundred pages that are indexed and cached together.
For each shard a segment gives one line of `<tab>term<vertical tab>postings` entries. A posting is
one character, which holds a page's place in the segment and the term's level there.
`templates/site/search/index.js` reads this format.

Besides the terms of its text, a page is listed under:

- `=title`: its whole title, and each alias;
- `^a`, `^ab`: the starts of its title's words, for a query too short to match by prefix;
- `/path`: for the page of a file or folder, which has no other terms, each ending of its path;
- `@layer`, `#tag` and `!!!state`: what it can be filtered or ranked by.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter, itemgetter
from zlib import crc32

from msgspec import Struct, json

from pensieve_docs.corpus.cache import Cache
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.recall.index import LEVEL_COUNT, TITLE_LEVEL, term_levels
from pensieve_docs.recall.query import may_be_suggested
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text.words import LONGEST_TERM, count_terms, squeeze, terms

# Terms that share this many first characters share a shard, so a query can match them by prefix.
PREFIX_LENGTH = 3

FIRST_CODE = 32  # The characters below it separate things.
MAX_PAGES = (0x800 - FIRST_CODE) // LEVEL_COUNT  # So that a posting takes two bytes in UTF-8.

VERSION = 2

_PAGES_PER_SHARD = 20  # Keeps a shard at a few tens of kilobytes, however large the site.
_CARDS_PER_FILE = 40
# The fewest pages in a segment, for a small site and for a large one. Smaller segments are quicker
# to index again, but each repeats the common terms, which adds to what a query must fetch.
_SMALL_SEGMENT, _LARGE_SEGMENT = 5, 80


class FindablePage(Struct, frozen=True, gc=False):
    """`revision` must change whenever the page's `PageText` does."""

    url: str  # From the site's root.
    title: str
    revision: str
    layer: str = ""  # Empty for a page that is not a note.
    tags: tuple[str, ...] = ()
    state: str = ""  # Shown beside the title, such as "archived".
    aliases: tuple[str, ...] = ()
    is_path: bool = False  # The page of the file or folder that is its title.


class PageText(Struct, frozen=True):
    """The searchable words of a page."""

    text: str
    headings: str = ""  # With any other words that describe the page, such as its key.


class IndexSegment(Struct, frozen=True, array_like=True, gc=False):
    """The inverted index of the pages that are cached together."""

    lines: list[bytes]  # One for each shard.
    vocabulary: str  # The terms that a typo may be corrected to, separated by spaces.


def index_segment(
    pages: Sequence[FindablePage], read: Callable[[FindablePage], PageText], shard_count: int
) -> IndexSegment:
    postings: dict[str, str] = {}
    for place, page in enumerate(pages):
        codes = [chr(FIRST_CODE + place * LEVEL_COUNT + level) for level in range(LEVEL_COUNT)]
        for term, level in _levels(page, read(page)).items():
            postings[term] = postings.get(term, "") + codes[level]

    entries: list[list[str]] = [[] for _ in range(shard_count)]
    for term, holders in postings.items():
        shard = crc32(term[:PREFIX_LENGTH].encode()) % shard_count
        entries[shard].append(f"\t{term}\v{holders}")
    lines = ["".join(line).encode() for line in entries]
    return IndexSegment(lines, " ".join(filter(may_be_suggested, postings)))


def tag_name(tag: str) -> str:
    """Spell a tag as the index and its menu have it."""
    return " ".join(tag.split())[:LONGEST_TERM]


def _levels(page: FindablePage, content: PageText) -> dict[str, int]:
    if page.is_path:
        parts = page.title.split("/")
        endings = ("".join(parts[start:]) for start in range(len(parts)))
        return {f"/{squeeze(ending)}": TITLE_LEVEL for ending in endings} | {"@": 0}
    titles = (page.title, *page.aliases)
    title_terms = terms(" ".join(titles))
    names = terms(" ".join((content.headings, *page.tags)))
    levels = term_levels(title_terms, names, count_terms(content.text))

    for title in titles:
        levels[f"={squeeze(title)}"] = TITLE_LEVEL
    for term in filter(str.isascii, title_terms):
        levels[f"^{term[:1]}"] = levels[f"^{term[:2]}"] = TITLE_LEVEL
    for tag in page.tags:
        levels[f"#{tag_name(tag)}"] = 0
    levels[f"@{page.layer}"] = 0
    if page.state:
        levels[f"!!!{page.state}"] = 0
    return levels


def index_files(
    pages: Iterable[FindablePage], read: Callable[[FindablePage], PageText], cache: Cache
) -> dict[str, bytes]:
    """Build every file of the index, by path. `read` is called only where the cache cannot help."""
    in_order = sorted(pages, key=attrgetter("url"))
    # A power of two, so that it seldom changes.
    shard_count = 1 << (len(in_order) // _PAGES_PER_SHARD).bit_length()
    fewest_pages = min(max(shard_count // 2, _SMALL_SEGMENT), _LARGE_SEGMENT)
    groups = list(_split(in_order, fewest_pages))
    segments = cache.derive(
        "search",
        {digest([shard_count, group]): group for group in groups},
        lambda group: index_segment(group, read, shard_count),
        IndexSegment,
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
    """Split pages into segments. A URL decides where one ends, so a new page moves few ends."""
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


def _vocabulary_files(segments: Sequence[IndexSegment]) -> dict[str, bytes]:
    vocabulary = set[str]().union(*(segment.vocabulary.split() for segment in segments))
    by_letter = groupby(sorted(vocabulary), key=itemgetter(0))
    return {f"words/{letter}.txt": " ".join(words).encode() for letter, words in by_letter}
