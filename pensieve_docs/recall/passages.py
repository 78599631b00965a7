"""A note cut into passages: its sections, and pieces of the long ones."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, zip_longest
from typing import NamedTuple

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.note import Heading
from pensieve_docs.corpus.sections import section_named, title_heading

PASSAGE_LENGTH = 1200  # Characters: a few paragraphs.
_BREAKS = ("\n\n", "\n", ". ", "。", " ")  # Where a long section is cut, the best first.
# What a reader of the page would not see. Relative links stay, since they name files.
_UNSEEN_HTML = re.compile(r"<!--[^<>]{0,999}-->|<a name=[^<>]{0,200}></a>")
_LINK_ADDRESS = re.compile(r"\]\((?:https?:|#)[^()\s]*+\)")


class Passage(NamedTuple):
    trail: tuple[Heading, ...]  # The headings above it, less the title.
    start: int  # An offset in the body.
    text: str


def passages(note: Note, body: str) -> list[Passage]:
    """At least one, so that a note with no text can be found by its title."""
    line_lengths = (len(line) + 1 for line in body.split("\n"))
    line_starts = [0, 0, *accumulate(line_lengths)]  # Lines count from 1.
    title = title_heading(note)

    first_heading = line_starts[note.headings[0].line] if note.headings else len(body)
    found = [Passage((), *piece) for piece in _pieces(body, 0, first_heading)]
    trail: tuple[Heading, ...] = ()
    for heading, following in zip_longest(note.headings, note.headings[1:]):
        if heading is not title:
            trail = (*(above for above in trail if above.level < heading.level), heading)
        if section_named(heading.text) == "links":
            continue  # It names other notes, and says nothing of this one.
        end = line_starts[following.line] if following else len(body)
        pieces = list(_pieces(body, line_starts[heading.line + 1], end))
        has_subsection = following is not None and following.level > heading.level
        if trail and not pieces and not has_subsection:
            pieces = [(line_starts[heading.line], "")]  # The heading is all that the section says.
        found += (Passage(trail, *piece) for piece in pieces)
    return found or [Passage((), 0, "")]


def labels_of(note: Note) -> list[str]:
    """What describes a note besides its title and its text."""
    listed = (*note.listed("triggers"), *note.listed("sources"))
    return [note.name, *note.tags, note.description, *listed]


def visible(text: str) -> str:
    return _LINK_ADDRESS.sub("]", _UNSEEN_HTML.sub("", text))


def on_one_line(lines: Iterable[str]) -> str:
    return " ".join(visible(" ".join(lines)).split())


def _pieces(body: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    """The offset and text of each piece of a section."""
    while start < end:
        stop = end if end - start <= PASSAGE_LENGTH else _best_break(body, start)
        text = body[start:stop].lstrip("\n")
        if text.strip():
            yield stop - len(text), text.rstrip()
        start = stop


def _best_break(body: str, start: int) -> int:
    earliest, latest = start + PASSAGE_LENGTH // 3, start + PASSAGE_LENGTH
    for mark in _BREAKS:
        if (place := body.rfind(mark, earliest, latest)) >= 0:
            return place + 1
    return latest
