"""The words of the notes: which paragraphs have each, and how rare it is there and in the code."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from functools import cached_property
from typing import NamedTuple

from pensieve_docs import git
from pensieve_docs.corpus import Note, hidden_text
from pensieve_docs.corpus.genres import is_record
from pensieve_docs.staleness import file_kinds
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.system import utf8
from pensieve_docs.text.lost_phrases import NoteParagraph, distinct_words, words_of
from pensieve_docs.text.words import STOP_WORDS, is_everyday, stem

_MOST_USES = 60  # A word that the notes use more often leads to no paragraph by itself.
_SAMPLED_FILES, _LARGEST_SAMPLED = 300, 2**18  # Enough to tell which words the code is full of.
# A small project counts as this large. Otherwise a word would be common for being there at all.
_FEWEST_FILES, _FEWEST_LINES = 50, 500
_EVERYDAY = 0.5  # Such a word is rare only by chance.

_STOP_WORDS = frozenset(STOP_WORDS.split())
_OPENS_PARAGRAPH = re.compile(r"\s*(?:[-*+]\s|\d+[.)]\s|\|)|#{1,6}\s")
_NO_TEXT = re.compile(r"\s*(?:$|```|~~~)")
_HEADING = re.compile(r"#{1,6}\s")


class CodeCounts(NamedTuple):
    files: int  # How many were read.
    files_with: dict[str, int]  # By word. One that is absent is in one file at most.


class Vocabulary:
    """Reads nothing until it is asked, and splits only the notes that it is asked about."""

    def __init__(
        self,
        bodies: Mapping[str, str],
        count_code: Callable[[], CodeCounts],
        wanted: Set[str] | None = None,
    ) -> None:
        """Take the notes' bodies by key. Given `wanted`, only those words lead to paragraphs."""
        self._wanted = wanted
        self._bodies = bodies
        self._count_code = count_code
        self._weights: dict[str, float] = {}
        self._paragraphs: dict[str, list[NoteParagraph]] = {}
        self._split_notes: dict[str, dict[str, list[NoteParagraph]]] = {}

    @property
    def words(self) -> Iterable[str]:
        return self._uses.keys()

    def weight(self, word: str) -> float:
        """Rate from 0 to 1 how rare a word is, in both the notes and the code."""
        if word in _STOP_WORDS:
            return 0
        if word not in self._weights:
            files, files_with = self._code_counts
            weight = _rarity(files_with.get(word, 1), max(files, _FEWEST_FILES))
            weight *= _rarity(self._uses[word], self._lines)
            self._weights[word] = weight * _EVERYDAY if is_everyday(stem(word)) else weight
        return self._weights[word]

    def paragraphs_with(self, word: str) -> list[NoteParagraph]:
        """Return the paragraphs that have a word, unless the notes use it too often."""
        if word not in self._paragraphs:
            keys = self._notes_by_rare_word.get(word, ())
            self._paragraphs[word] = [
                each for key in keys for each in self._split(key).get(word, ())
            ]
        return self._paragraphs[word]

    @cached_property
    def _code_counts(self) -> CodeCounts:
        return self._count_code()

    @cached_property
    def _lines(self) -> int:
        return max(_FEWEST_LINES, sum(body.count("\n") for body in self._bodies.values()))

    @cached_property
    def _chunks(self) -> dict[str, tuple[int, list[str]]]:
        """The count and words of each text between two spaces. Most come many times."""
        counts: Counter[str] = Counter()
        for body in self._bodies.values():
            counts.update(body.split())
        return {chunk: (count, words_of(chunk)) for chunk, count in counts.items()}

    @cached_property
    def _uses(self) -> Counter[str]:
        uses: Counter[str] = Counter()
        for count, words in self._chunks.values():
            for word in words:
                uses[word] += count
        return uses

    @cached_property
    def _notes_by_rare_word(self) -> dict[str, list[str]]:
        rare = {word for word, uses in self._uses.items() if uses <= _MOST_USES} - _STOP_WORDS
        if self._wanted is not None:
            rare &= self._wanted
        chunks = {chunk for chunk, (_, words) in self._chunks.items() if not rare.isdisjoint(words)}
        keys: dict[str, list[str]] = {}
        for key, body in self._bodies.items():
            own = chunks.intersection(body.split())
            for word in rare.intersection(word for each in own for word in self._chunks[each][1]):
                keys.setdefault(word, []).append(key)
        return keys

    def _split(self, key: str) -> dict[str, list[NoteParagraph]]:
        """Return the paragraphs of a note, by each rare word in them."""
        if key not in self._split_notes:
            by_word = self._split_notes[key] = {}
            for paragraph in paragraphs_of(key, hidden_text.uncommented(self._bodies[key])):
                for word in self._notes_by_rare_word.keys() & words_of(paragraph.text):
                    by_word.setdefault(word, []).append(paragraph)
        return self._split_notes[key]


def vocabulary_of(
    codebase: Codebase, notes: Iterable[Note], commit: str, wanted: Set[str] | None = None
) -> Vocabulary:
    """Return the words of the notes that are no records, weighed against the code at `commit`."""
    corpus = codebase.corpus
    bodies = {note.key: corpus.body(note) for note in notes if not is_record(corpus, note)}

    def count_code() -> CodeCounts:
        return corpus.cache.latest(
            "words of the code", commit, lambda _: _count_code(codebase, commit), CodeCounts
        )

    return Vocabulary(bodies, count_code, wanted)


def is_described(codebase: Codebase, path: str) -> bool:
    """Tell whether it is code of the kind that notes describe: the project's own, and no test."""
    is_other = file_kinds.is_test(path) or file_kinds.is_borrowed(path)
    return codebase.is_code(path) and not is_other and not codebase.corpus.note_at(path)


def _count_code(codebase: Codebase, commit: str) -> CodeCounts:
    if git.is_partial(codebase.root):
        return CodeCounts(0, {})  # Each file would be a download.
    committed = git.committed_files(codebase.root, commit)
    paths = [path for path in committed if is_described(codebase, path)]
    paths.sort(key=lambda path: zlib.crc32(path.encode()))  # A new file hardly changes the sample.
    files_with: Counter[str] = Counter()
    for path in paths[:_SAMPLED_FILES]:
        text = utf8.text_of(codebase.objects.read(f"{commit}:./{path}", _LARGEST_SAMPLED) or b"")
        if "\0" not in text:
            files_with.update(distinct_words(text))
    repeated = {word: count for word, count in files_with.items() if count > 1}
    return CodeCounts(min(len(paths), _SAMPLED_FILES), repeated)


def _rarity(count: int, among: int) -> float:
    """Return 1 for what is there once, and 0 for what is everywhere."""
    return max(0, 1 - math.log(max(1, count)) / math.log(among))


def paragraphs_of(key: str, body: str) -> Iterator[NoteParagraph]:
    """Split Markdown at blank lines, fences, headings, list items and table rows."""
    first = 0
    lines: list[str] = []
    for number, line in enumerate([*body.split("\n"), ""], 1):
        has_text = not _NO_TEXT.match(line)
        if lines and (not has_text or _OPENS_PARAGRAPH.match(line) or _HEADING.match(lines[0])):
            yield NoteParagraph(key, first, "\n".join(lines))
            lines = []
        if has_text:
            first = first if lines else number
            lines.append(line)
