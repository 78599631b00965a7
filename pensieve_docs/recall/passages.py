"""A note cut into passages, and the excerpt of them that best answers a query within a budget."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, zip_longest
from typing import NamedTuple

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import line_at
from pensieve_docs.corpus.note import Heading
from pensieve_docs.corpus.sections import section_named, title_heading
from pensieve_docs.text import lazy_re
from pensieve_docs.text.budget import shortened, tokens
from pensieve_docs.text.words import terms

PASSAGE_LENGTH = 1200  # Characters: a few paragraphs.
_BREAKS = ("\n\n", "\n", ". ", "。", " ")  # Where a long section is cut, the best first.
# What a reader of the page would not see. Relative links stay, since they name files.
_UNSEEN_HTML = lazy_re.compile(r"<!--[^<>]{0,999}-->|<a name=[^<>]{0,200}></a>")
_LINK_ADDRESS = lazy_re.compile(r"\]\((?:https?:|#)[^()\s]*+\)")

_GAP = "…"
# A line that opens or closes a code block, even beside the mark of a cut.
_FENCE = lazy_re.compile(r"(?m)(?:^ *|(?<=…))(?:`{3,}+|~{3,}+)[\w+-]*(?=…?$)")
# A line, or a sentence of a long line.
_UNIT = lazy_re.compile(
    r".{1,200}(?:\n|\Z)|.{20,300}?(?:[.!?] |[。！？])|.{1,200}[ ，]|.{1,200}|\n"
)


class Passage(NamedTuple):
    trail: tuple[Heading, ...]  # The headings above it, less the title.
    start: int  # An offset in the body.
    text: str


def passages(note: Note, body: str) -> list[Passage]:
    """Cut a note into passages: at least one, so that an empty note is found by its title."""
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
    """Return what describes a note besides its title and its text."""
    listed = (*note.listed("triggers"), *note.listed("sources"))
    return [note.name, *note.tags, note.description, *listed]


def visible(text: str) -> str:
    """Remove what a reader of the page would not see: comments, anchors and web addresses."""
    return _LINK_ADDRESS.sub("]", _UNSEEN_HTML.sub("", text))


def on_one_line(lines: Iterable[str]) -> str:
    return " ".join(visible(" ".join(lines)).split())


def _pieces(body: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    """Yield the offset and text of each piece of a section."""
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


class Excerpt(NamedTuple):
    text: str
    line: int = 1
    anchor: str = ""  # Of the section in which it starts.


def excerpt(
    body: str, best_first: Sequence[Passage], weights: Mapping[str, float], budget: int
) -> Excerpt:
    """Quote the best passage, or the best of it. With room to spare, add the next passages."""
    best = best_first[0]
    anchor = best.trail[-1].anchor if best.trail else ""
    text = _quoted(best)
    if tokens(text) > budget:
        text, skipped = _best_part(body, best, weights, budget)
        return Excerpt(text, line_at(body, best.start) + skipped, anchor)
    for passage in best_first[1:]:
        longer = f"{text}\n{_GAP}\n{_quoted(passage)}"
        if tokens(longer) > budget:
            break
        text = longer
    return Excerpt(text, line_at(body, best.start), anchor)


def _label(passage: Passage) -> str:
    return f"[{passage.trail[-1].text}]\n" if passage.trail else ""


def _quoted(passage: Passage) -> str:
    return _compact(_label(passage) + visible(passage.text))


def _compact(text: str) -> str:
    """Remove blank lines, and fences: a cut would leave one open, to swallow what follows."""
    return re.sub(r"\n\s*\n", "\n", _FENCE.sub("", text)).strip()


def _best_part(
    body: str, passage: Passage, weights: Mapping[str, float], budget: int
) -> tuple[str, int]:
    """Return the best sentence with those around it, and how many lines come before it."""
    units = _UNIT.findall(visible(passage.text)) or [""]
    merits = [_merit(unit, weights) for unit in units]
    first = last = centre = merits.index(max(merits))
    skipped = "".join(units[:centre]).count("\n")
    is_table_row = units[centre].startswith("|")
    header = _table_header(body, passage.start, skipped) if is_table_row else ""

    def spanning(start: int, end: int) -> str:
        chosen = units[start : end + 1]
        text = "".join(chosen).strip()
        if start > 0:
            text = _GAP + text
        if end < len(units) - 1:
            text += _GAP
        if header not in chosen:
            text = header + text
        return _compact(_label(passage) + text)

    if tokens(spanning(first, last)) > budget:
        return shortened(units[centre].strip(), budget), skipped
    # What follows a match more often explains it than what precedes it.
    while last + 1 < len(units) and tokens(spanning(first, last + 1)) <= budget:
        last += 1
    while first and tokens(spanning(first - 1, last)) <= budget:
        first -= 1
    return spanning(first, last), skipped


def _merit(text: str, weights: Mapping[str, float]) -> float:
    return sum(weights.get(term, 0) for term in dict.fromkeys(terms(text)))


def _table_header(body: str, start: int, skipped: int) -> str:
    """Return the first row of the table, without which another row means little."""
    lines = body.split("\n")
    row = line_at(body, start) + skipped - 1
    while row and lines[row - 1].startswith("|"):
        row -= 1
    return f"{visible(lines[row])}\n" if lines[row].startswith("|") else ""
