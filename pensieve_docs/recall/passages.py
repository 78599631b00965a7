"""A note cut into passages: its sections, and pieces of the long ones."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.note import Heading
from pensieve_docs.corpus.sections import find_section, section_named, section_text, title_heading

_LENGTH = 1200  # Characters: a few paragraphs.
_BREAKS = ("\n\n", "\n", ". ", "。", " ")
# What a reader of the page would not see. Relative links stay, since they name files.
_UNSEEN = re.compile(r"<!--[^<>]{0,999}-->|<a name=[^<>]{0,200}></a>|\]\((?:https?:|#)[^()\s]*+\)")


class Passage(NamedTuple):
    trail: tuple[Heading, ...]  # The headings above it, less the title.
    start: int  # An offset in the body.
    text: str


def passages(note: Note, body: str) -> list[Passage]:
    """At least one, so that a note with no text can be found by its title."""
    starts = [0, 0, *accumulate(len(line) + 1 for line in body.split("\n"))]  # By line number.
    title = title_heading(note)
    trail: list[Heading] = []
    found: list[Passage] = []
    for heading, following in pairwise([None, *note.headings, None]):
        if heading and heading is not title:
            trail = [*(above for above in trail if above.level < heading.level), heading]
        if heading and section_named(heading.text) == "links":
            continue
        start = starts[heading.line + 1] if heading else 0
        end = starts[following.line] if following else len(body)
        pieces = list(_pieces(body, start, end))
        if heading and not pieces and trail and (not following or following.level <= heading.level):
            pieces = [(starts[heading.line], "")]  # The heading is all that the section says.
        found += (Passage(tuple(trail), *piece) for piece in pieces)
    return found or [Passage((), 0, "")]


def visible(text: str) -> str:
    return _UNSEEN.sub(lambda match: "]" if match[0][0] == "]" else "", text)


def gist(note: Note, body: str) -> str:
    """What a note concludes, on one line: the first paragraph of the section that says so."""
    headings = (find_section(note, name) for name in ("conclusion", "summary", "decision"))
    sections = (section_text(note, heading, body) for heading in headings if heading)
    opening = passages(note, body)[0]
    quoted = opening.text if opening.text.startswith(">") and not opening.trail else ""
    text = quoted or next(filter(str.strip, sections), "") or note.description or opening.text
    paragraph = visible(text).strip().partition("\n\n")[0]
    return " ".join(re.sub(r"(?m)^ *> ?", "", paragraph).split())


def _pieces(body: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    while start < end:
        stop = end
        if end - start > _LENGTH:
            window = start + _LENGTH // 3, start + _LENGTH
            breaks = (body.rfind(mark, *window) + 1 for mark in _BREAKS)
            stop = next(filter(None, breaks), start + _LENGTH)
        text = body[start:stop].lstrip("\n")
        if text.strip():
            yield stop - len(text), text.rstrip()
        start = stop
