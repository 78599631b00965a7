"""The inverted index of one segment: a few hundred pages that are indexed and cached together.

For each shard a segment gives one line of `<tab>term<vertical tab>postings` entries. A posting is
one character, which holds a page's place in the segment and the term's level there.
`templates/site/search/index.js` reads this format.

Besides the terms of its text, a page is listed under:

- `=title`: its whole title, and each alias;
- `^a`, `^ab`: the starts of its title's words, for a query too short to match by prefix;
- `@layer`, `#tag` and `!!!state`: what it can be filtered or ranked by.
"""

from collections.abc import Callable, Sequence
from zlib import crc32

from msgspec import Struct

from pensieve_docs.recall.index import LEVEL_COUNT, TITLE_LEVEL, term_levels
from pensieve_docs.recall.query import may_be_suggested
from pensieve_docs.text.words import LONGEST_TERM, count_terms, squeeze, terms

# Terms that share this many first characters share a shard, so a query can match them by prefix.
PREFIX_LENGTH = 3

FIRST_CODE = 32  # The characters below it separate things.
MAX_PAGES = (0x800 - FIRST_CODE) // LEVEL_COUNT  # So that a posting takes two bytes in UTF-8.


class FindablePage(Struct, frozen=True, gc=False):
    """`revision` must change whenever the page's `Content` does."""

    url: str  # From the site's root.
    title: str
    revision: str
    layer: str = ""  # Empty for a page that is not a note.
    tags: tuple[str, ...] = ()
    state: str = ""  # Shown beside the title, such as "archived".
    aliases: tuple[str, ...] = ()


class Content(Struct, frozen=True):
    text: str
    headings: str = ""  # With any other words that describe the page, such as its key.


class Segment(Struct, frozen=True, array_like=True, gc=False):
    lines: list[bytes]  # One for each shard.
    vocabulary: str  # The terms that a typo may be corrected to, separated by spaces.


def index_segment(
    pages: Sequence[FindablePage], read: Callable[[FindablePage], Content], shard_count: int
) -> Segment:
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
    return Segment(lines, " ".join(filter(may_be_suggested, postings)))


def tag_name(tag: str) -> str:
    """A tag as the index and its menu have it."""
    return " ".join(tag.split())[:LONGEST_TERM]


def _levels(page: FindablePage, content: Content) -> dict[str, int]:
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
