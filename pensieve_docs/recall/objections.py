"""What a decision has ruled out, and what would overturn it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.sections import find_section, section_text
from pensieve_docs.recall import words
from pensieve_docs.recall.passages import visible
from pensieve_docs.schema import SCHEMA

_LABELS = "|".join(SCHEMA.exploration_entries["invalidation"].labels)
_CONDITION = re.compile(rf"^(\s*+)\W*+(?:\d\W++)?(?:{_LABELS})s?[\s*_:：]*+", re.IGNORECASE)
# The ways in which people set alternatives apart, tried in this order.
_OPENINGS = (r"#{3,6} ", r"(?:[-*+]|\d{1,3}[.)]) ", r"\|(?![\s:|-]*$)", r"(?=\S)")
_NAME = re.compile(r"\*\*(.{1,200}?)\*\*|(.{1,200}?)(?:[:.](?: |$)|[：。|—]| [-–] |$)")
_NUMBERING = re.compile(r"^\W*(?:option|alternative|方案|选项) ?\w{1,2}\W+", re.IGNORECASE)
_CHOSEN = re.compile(
    r"[(（\[]\W{0,3}(?:chosen|selected|adopted|accepted|已?(?:采纳|采用|选择|选定))"
    r"|✅|[—–:-] chosen\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[.,;:]\s|[。，；\n—(（]|\b(?:because|since|as)\b|因为")
_TURNS_DOWN = re.compile(
    r"\b(?:not?|never|instead|rather|over|without|until|from)\b|n't"
    r"|\b(?:reject|defer|avoid|drop|replac|remov|skip|postpon|stop)|[不非弃替暂]",
    re.IGNORECASE,
)


class Objection(NamedTuple):
    kind: str  # `alternative` or `invalidation`.
    line: int
    subject: str  # The words that name it. An alternative's reasons are not among them.
    text: str

    @property
    def names(self) -> str:
        """The subject's code spans, and its capitalised words after the first."""
        return " ".join(re.findall(r"`[^`]++`|(?<=[^A-Za-z])[A-Z][A-Za-z0-9]+", self.subject))


def objections(note: Note, body: str) -> list[Objection]:
    return [*_alternatives(note, body), *_conditions(body)]


def _alternatives(note: Note, body: str) -> Iterator[Objection]:
    heading = find_section(note, "alternatives")
    if not heading:
        return
    decision = find_section(note, "decision")
    verdict = section_text(note, decision, body).strip() if decision else ""
    verdict = _CLAUSE_END.split(verdict, maxsplit=1)[0]
    # Authors often list the winner among the alternatives.
    taken = set() if _TURNS_DOWN.search(verdict) else set(words.words_in(verdict.lower()))
    for offset, first_line, text in _items(section_text(note, heading, body).split("\n")):
        match = _NAME.match(_NUMBERING.sub("", first_line).strip(" :：") or text)
        subject = (match[1] or match[2]) if match else ""
        named = set(words.telling(words.words_in(subject.lower())))
        if not named <= taken and not _CHOSEN.search(first_line):
            yield Objection("alternative", heading.line + 1 + offset, subject, text)


def _items(lines: list[str]) -> Iterator[tuple[int, str, str]]:
    """Each item's offset, its first line without the mark that opens it, and all of its text."""
    for opening in _OPENINGS:
        starts = {n: m.end() for n, line in enumerate(lines) if (m := re.match(opening, line))}
        if starts and lines[min(starts)].startswith("|"):
            del starts[min(starts)]  # The table's header.
        for start, end in pairwise([*starts, len(lines)]):
            first_line = lines[start][starts[start] :].strip()
            yield start, first_line, _on_one_line([first_line, *lines[start + 1 : end]])
        if starts:
            return


def _conditions(body: str) -> Iterator[Objection]:
    lines = body.split("\n")
    for number, line in enumerate(lines, 1):
        if not (label := _CONDITION.match(line)):
            continue
        # Under a heading it runs to the next heading; as a list item, to the next item.
        is_item = line.lstrip().startswith(("- ", "* ", "+ "))
        ending = rf"#| {{0,{len(label[1])}}}[-*+] " if is_item else "#"
        rest = lines[number : number + 30]
        end = next((n for n, later in enumerate(rest) if re.match(ending, later)), None)
        if text := _on_one_line([line[label.end() :], *rest[:end]]):
            yield Objection("invalidation", number, text, text)
            return


def _on_one_line(lines: list[str]) -> str:
    return " ".join(visible(" ".join(lines)).split())
