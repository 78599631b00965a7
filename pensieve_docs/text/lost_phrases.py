"""The phrases that an edit takes out of the code, and that a paragraph of a note still has.

A changed default, address or message loses no name, but it does lose a few words in a row. The
edit hook runs this after every edit, so it imports little. `staleness/doubts.py` does the rest.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple, Protocol

from pensieve_docs.text.words import UNSPACED

# A word weighs 0 to 1, so it takes one very rare word or a few fairly rare ones to reach this.
LEAST_SCORE = 0.7
LARGEST_FILE = 2**20  # Bytes. What is larger was not written by hand.

_PHRASE_WORDS = 3
_NEARBY_LINES = 4  # On either side of a removed line.
_NEARBY_SHARE, _MOST_NEARBY_WEIGHT = 0.6, 2  # Of the other words that they share with a paragraph.
_LONGEST_LINE = 1000  # Characters. Longer lines are generated.
_REWRITTEN = 0.3  # The share of words by which an added line is a removed one's new version.
_MOST_COMPARED = 200  # Added lines, when looking for that version.
_ONLY_DELETED = 0.7  # Code that is deleted outright has often only moved, or was never described.

_ASCII_WORD = r"\d+(?:\.\d+)+|\w+"  # A version or a decimal is one word.
_ANY_WORD = rf"[{UNSPACED}]|\d+(?:\.\d+)+|[^\W{UNSPACED}]+"
_JOINT = r"_|(?<=[a-z])(?=[A-Z])"
_MARKUP = r"[`*|\n]"
_compiled = cache(re.compile)

Phrase = tuple[str, ...]


class NoteParagraph(NamedTuple):
    """A paragraph, list item, table row or run of fenced lines."""

    key: str
    line: int
    text: str


class WordLookup(Protocol):
    def weight(self, word: str) -> float:
        """Return how much it means that code and a note share the word, from 0 to 1."""

    def paragraphs_with(self, word: str) -> Sequence[NoteParagraph]:
        """Return the paragraphs that have the word. None if it is common."""


class CodeEdit:
    """One file before and after a change. Lines that only move or are indented do not count."""

    def __init__(self, path: str, old: str, new: str) -> None:
        self.path = path
        self.old, self.new = old, new
        self.old_lines = [line.strip() for line in old.split("\n")]
        self.new_lines = [line.strip() for line in new.split("\n")]
        self.removed = _lines_only_in(self.old_lines, self.new_lines)
        self.added = _lines_only_in(self.new_lines, self.old_lines)

    @property
    def removed_text(self) -> str:
        return "\n".join(self.old_lines[index] for index in self.removed)

    def still_has(self, phrase: Phrase) -> bool:
        return _spaced(phrase) in self._new_words

    def rewritten_at(self, removed: int) -> int | None:
        """Find the added line that is a new version of a removed one. Lines count from 0."""
        old_words = set(words_of(self.old_lines[removed]))
        place = self.gap_at(removed)
        best, best_share = None, _REWRITTEN
        for index in sorted(self.added, key=lambda index: abs(index - place))[:_MOST_COMPARED]:
            new_words = self._added_words[index]
            share = len(old_words & new_words) / max(1, len(old_words | new_words))
            if share > best_share:
                best, best_share = index, share
        return best

    def gap_at(self, removed: int) -> int:
        """Find where a removed line would stand now. In a deleted file, where it stood."""
        if not self.new:
            return removed
        for above in reversed(range(removed)):
            line = self.old_lines[above]
            if line and (index := self._new_indexes.get(line)) is not None:
                kept = sum(each in self._new_indexes for each in self.old_lines[above:removed])
                return min(index + kept, self.new.rstrip("\n").count("\n"))
        return 0

    def line_now(self, removed: int) -> int:
        """Return the number of the line at which a reader finds what became of a removed one."""
        index = self.rewritten_at(removed)
        return 1 + (self.gap_at(removed) if index is None else index)

    @cached_property
    def _added_words(self) -> dict[int, set[str]]:
        return {index: set(words_of(self.new_lines[index])) for index in self.added}

    @cached_property
    def _new_words(self) -> str:
        return _spaced(words_of(self.new))

    @cached_property
    def _new_indexes(self) -> dict[str, int | None]:
        """Each line's index, or None if it stands more than once."""
        indexes: dict[str, int | None] = {}
        for index, line in enumerate(self.new_lines):
            indexes[line] = None if line in indexes else index
        return indexes


class LostPhrase(NamedTuple):
    score: float
    phrase: Phrase
    paragraph: NoteParagraph
    edit: CodeEdit
    removed: int  # The index of the old line that had it.


def words_of(text: str) -> list[str]:
    """Return the words in lower case. Unlike search terms, they are whole and not stemmed."""
    return _compiled(_ASCII_WORD if text.isascii() else _ANY_WORD).findall(text.lower())


def distinct_words(text: str) -> set[str]:
    return set(words_of(" ".join(set(text.split()))))  # Splitting is far quicker than matching.


def has_phrase(text: str, phrase: Phrase) -> bool:
    return _spaced(phrase) in _spaced(words_of(text))


def as_typed(lost: LostPhrase, most_words: int) -> tuple[int, str]:
    """Return the phrase's line and its spelling in the note, with the words that both go on to."""
    text = lost.paragraph.text
    places = list(_compiled(_ANY_WORD).finditer(text))
    words = [place[0].lower() for place in places]
    size, code = len(lost.phrase), _spaced(words_of(lost.edit.old_lines[lost.removed]))
    starts = (at for at in range(len(words)) if tuple(words[at : at + size]) == lost.phrase)
    start = next(starts, None)
    if start is None:  # A few letters, such as İ, split a word when they are lowered.
        return lost.paragraph.line, " ".join(lost.phrase)
    line, end = lost.paragraph.line + text.count("\n", 0, places[start].start()), start + size

    def goes_on(first: int, last: int, gap_before: int) -> bool:
        gap = text[places[gap_before - 1].end() : places[gap_before].start()]
        is_shared = _spaced(words[first : last + 1]) in code
        return last - first < most_words and is_shared and not _compiled(_MARKUP).search(gap)

    while start > 0 and goes_on(start - 1, end - 1, start):
        start -= 1
    while end < len(words) and goes_on(start, end, end):
        end += 1
    return line, " ".join(text[places[start].start() : places[end - 1].end()].split())


def find_lost_phrases(edits: Sequence[CodeEdit], lookup: WordLookup) -> list[LostPhrase]:
    """Find the phrases of removed lines that are in a note, but not in their file or an added line.

    Only those that reach `LEAST_SCORE` are returned.
    """
    found = [each for edit in edits for each in _lost_by(edit, lookup)]
    moved = {each.phrase for each in found}
    added: set[Phrase] = set()
    for edit in edits if found else ():
        new_words = words_of("\n".join(edit.new_lines[index] for index in edit.added))
        added |= moved.intersection(_phrases(new_words))
    return [each for each in found if each.phrase not in added]


def _lost_by(edit: CodeEdit, lookup: WordLookup) -> Iterator[LostPhrase]:
    @cache
    def holding(phrase: Phrase) -> list[NoteParagraph]:
        fewest = min(filter(None, map(lookup.paragraphs_with, phrase)), key=len, default=())
        paragraphs = [each for each in fewest if _spaced(phrase) in spaced_words(each)]
        return paragraphs if paragraphs and not edit.still_has(phrase) else []

    spaced_words = cache(lambda paragraph: _spaced(words_of(paragraph.text)))
    rewritten_at = cache(edit.rewritten_at)
    for index in edit.removed:
        phrases = list(filter(holding, dict.fromkeys(_phrases(words_of(edit.old_lines[index])))))
        if not phrases:
            continue
        nearby = _words_near(edit.old_lines, index)
        for phrase in phrases:
            for paragraph in holding(phrase):
                shared = nearby.intersection(spaced_words(paragraph).split())
                shared.difference_update(phrase, "_".join(phrase).split("_"))
                score = _score(phrase, sorted(shared), lookup)
                if score >= LEAST_SCORE and rewritten_at(index) is None:
                    score *= _ONLY_DELETED
                if score >= LEAST_SCORE:
                    yield LostPhrase(score, phrase, paragraph, edit, index)


def _words_near(lines: list[str], index: int) -> set[str]:
    """Return the words around a line. Its own names count in parts too: `port` of `MAIN_PORT`."""
    around = lines[max(0, index - _NEARBY_LINES) : index + _NEARBY_LINES + 1]
    return set(words_of(" ".join([*around, _compiled(_JOINT).sub(" ", lines[index])])))


def _score(phrase: Phrase, also_shared: list[str], lookup: WordLookup) -> float:
    weights = [weight for weight in map(lookup.weight, phrase) if weight]
    support = min(_MOST_NEARBY_WEIGHT, sum(map(lookup.weight, also_shared)))
    is_compound = any("_" in word or "." in word for word in phrase)
    if len(weights) == 1 and not is_compound and not support:
        return 0  # Any two texts share some rare word.
    return sum(weights) + _NEARBY_SHARE * support


def _phrases(words: list[str]) -> Iterator[Phrase]:
    for size in range(1, _PHRASE_WORDS + 1):
        yield from zip(*(words[start:] for start in range(size)), strict=False)


def _lines_only_in(lines: list[str], others: list[str]) -> list[int]:
    known = {"", *others}
    return [at for at, line in enumerate(lines) if line not in known and len(line) <= _LONGEST_LINE]


def _spaced(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "
