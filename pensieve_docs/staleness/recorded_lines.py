"""The uncommitted lines that were found untrue on this machine.

Only the time at which its note was saved shows that such a line is older than the removal, and the
next save overwrites that. So it is written down here, which a cache may not be trusted with.
"""

import os
from contextlib import suppress
from functools import cached_property

import msgspec

from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import state

FILE_NAME = "untrue-lines.json"
VERSION = 1

_MOST = 2000  # Past this, the oldest are forgotten.


class RecordedLine(msgspec.Struct, frozen=True):
    path: str  # Of the note.
    subject: str
    claim: str  # The subject, with its value if it has one.
    words: frozenset[str]  # Those around it, by which the line is known again.
    saved: float  # When the note had last been saved, in seconds since 1970.


class _StoredLines(msgspec.Struct):
    version: int
    lines: list[RecordedLine]


class RecordedLines:
    """The file that holds them. If it cannot be used, the notes' own times have to do."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def of(self, subject: str, path: str) -> list[RecordedLine]:
        """List those in the note at `path`, or in one that is gone and so may have moved there."""
        found = []
        for each in self._by_subject.get(subject, ()):
            if each.path == path or not os.path.lexists(self._project.root / each.path):
                found.append(each)
        return found

    def add(self, records: list[RecordedLine]) -> None:
        if not records:
            return
        lines = list(dict.fromkeys([*self._read(), *records]))[-_MOST:]
        with suppress(OSError, PensieveError, UnicodeError):
            content = msgspec.json.encode(_StoredLines(VERSION, lines))
            state.replace(self._project.state_path(FILE_NAME), [content])

    @cached_property
    def _by_subject(self) -> dict[str, list[RecordedLine]]:
        grouped: dict[str, list[RecordedLine]] = {}
        for each in self._read():
            grouped.setdefault(each.subject, []).append(each)
        return grouped

    def _read(self) -> list[RecordedLine]:
        with suppress(OSError, PensieveError, msgspec.DecodeError, UnicodeError, RecursionError):
            if (self._project.state_root / FILE_NAME).is_file():
                content = self._project.state_path(FILE_NAME).read_bytes()
                stored = msgspec.json.decode(content, type=_StoredLines)
                return stored.lines if stored.version == VERSION else []
        return []
