"""The uncommitted lines that were found untrue on this machine.

Only the time at which its note was saved shows that such a line came before the loss, and the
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


class Sighting(msgspec.Struct, frozen=True):
    path: str  # Of the note.
    subject: str
    claim: str  # The subject, with its value if it has one.
    words: frozenset[str]  # Those around it, by which the line is known again.
    saved: float  # When the note had last been saved, in seconds since 1970.


class _File(msgspec.Struct):
    version: int
    lines: list[Sighting]


class Sightings:
    """Best effort: without the file, the times of the notes are still there to go by."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def of(self, subject: str, path: str) -> list[Sighting]:
        """Those in the note at `path`, or in one that is gone and so may have moved there."""
        found = []
        for each in self._by_subject.get(subject, ()):
            if each.path == path or not os.path.lexists(self._project.root / each.path):
                found.append(each)
        return found

    def add(self, sightings: list[Sighting]) -> None:
        if not sightings:
            return
        lines = list(dict.fromkeys([*self._read(), *sightings]))[-_MOST:]
        with suppress(OSError, PensieveError, UnicodeError):
            content = msgspec.json.encode(_File(VERSION, lines))
            state.replace(self._project.state_path(FILE_NAME), [content])

    @cached_property
    def _by_subject(self) -> dict[str, list[Sighting]]:
        grouped: dict[str, list[Sighting]] = {}
        for each in self._read():
            grouped.setdefault(each.subject, []).append(each)
        return grouped

    def _read(self) -> list[Sighting]:
        with suppress(OSError, PensieveError, msgspec.DecodeError, UnicodeError, RecursionError):
            if (self._project.state_root / FILE_NAME).is_file():
                content = self._project.state_path(FILE_NAME).read_bytes()
                stored = msgspec.json.decode(content, type=_File)
                return stored.lines if stored.version == VERSION else []
        return []
