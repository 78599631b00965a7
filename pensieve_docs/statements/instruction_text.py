"""One file that instructs an agent, and the parts of it in which statements stand."""

import posixpath
import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from pensieve_docs.corpus import Corpus, Note, hidden_text

_SPAN = re.compile(r"`([^`]{1,400}+)`")
_LONGEST_LINE = 2000  # Characters. A longer line is data.
_PLACEHOLDER = re.compile(
    r"(?<![A-Za-z])(?:(?i:foo|bar|xxx+|xyz|example)|[Mm]y|[Yy]our|[Ss]ome|[Nn]ew|name)(?![a-z])"
)


class Role(Enum):
    INSTRUCTIONS = auto()  # Such as AGENTS.md, which is written for this repository.
    RULE = auto()  # A rule or a skill. Those are often copied from elsewhere, with their examples.
    PRODUCT = auto()  # A skill that the project ships, for use in other repositories.


class Untrue(NamedTuple):
    subject: str
    message: str
    line: int
    typed: str  # As that line spells it.


class Fence(NamedTuple):
    language: str
    lines: list[tuple[int, str]]  # Each with its number.


class Instructions:
    def __init__(self, corpus: Corpus, note: Note, role: Role) -> None:
        self.note = note
        self.role = role
        self.path = note.path
        self.folder = posixpath.dirname(note.path)
        self.body = hidden_text.uncommented(corpus.body(note))
        self.lines = [line[:_LONGEST_LINE] for line in self.body.split("\n")]

    @cached_property
    def bases(self) -> list[str]:
        """The folders at which a path in this file may start, the nearest first."""
        folders = [self.folder]
        while folders[-1]:
            folders.append(posixpath.dirname(folders[-1]))
        return folders

    @cached_property
    def fences(self) -> list[Fence]:
        found = []
        for first, last in self.note.code_lines:
            opening = re.match(r"[\s>]*(?:`{3,}|~{3,})\s*(\w*)", self.lines[first - 1])
            if opening:
                inner = list(enumerate(self.lines[first : last - 1], first + 1))
                found.append(Fence(opening[1].lower(), inner))
        return found

    @cached_property
    def prose(self) -> list[tuple[int, str]]:
        """The lines outside code blocks, each with its number."""
        in_code = self.note.lines_in_code()
        return [each for each in enumerate(self.lines, 1) if each[1] and each[0] not in in_code]

    def spans(self) -> Iterator[tuple[int, str]]:
        """Yield what stands in backticks, with its line."""
        for number, line in self.prose:
            for span in _SPAN.findall(line):
                yield number, span


def is_placeholder(name: str) -> bool:
    """Tell whether a name stands for one that the reader will choose, as `my_tool` does."""
    return bool(_PLACEHOLDER.search(name))
