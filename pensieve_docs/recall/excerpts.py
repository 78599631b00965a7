"""The part of a note that answers a query, in as many tokens as there is room for."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pensieve_docs.corpus.file_text import line_at
from pensieve_docs.recall.passages import Passage, visible
from pensieve_docs.text.budget import shortened, tokens
from pensieve_docs.text.words import terms

_GAP = "…"
# A line that opens or closes a code block, even beside the mark of a cut.
_FENCE = re.compile(r"(?m)(?:^ *|(?<=…))(?:`{3,}+|~{3,}+)[\w+-]*(?=…?$)")
# A line, or a sentence of a long line.
_UNIT = re.compile(r".{1,200}(?:\n|\Z)|.{20,300}?(?:[.!?] |[。！？])|.{1,200}[ ，]|.{1,200}|\n")


class Excerpt(NamedTuple):
    text: str
    line: int = 1
    anchor: str = ""  # Of the section in which it starts.


def excerpt(
    body: str, best_first: Sequence[Passage], weights: Mapping[str, float], budget: int
) -> Excerpt:
    """The best passage, or the best of it; with room to spare, the next passages too."""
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
    """Without blank lines, or fences: a cut would leave one open, to swallow what follows."""
    return re.sub(r"\n\s*\n", "\n", _FENCE.sub("", text)).strip()


def _best_part(
    body: str, passage: Passage, weights: Mapping[str, float], budget: int
) -> tuple[str, int]:
    """The sentence that matches best with those around it, and how many lines come before it."""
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
    """The first row of the table, without which another row means little."""
    lines = body.split("\n")
    row = line_at(body, start) + skipped - 1
    while row and lines[row - 1].startswith("|"):
        row -= 1
    return f"{visible(lines[row])}\n" if lines[row].startswith("|") else ""
