"""How often each note was delivered by a hook, opened, or refused a tool call, on this machine.

The counts stay in the state folder and are sent nowhere. A line holds a key, numbers and a day:
never a prompt or a command. Counting is best effort, so nothing here fails its caller.
"""

import json
import os
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from pensieve_docs.errors import PensieveError
from pensieve_docs.system import state

FILE_NAME = "usage.jsonl"
VERSION = 1

# Appending needs no lock. The lines are added up each time the file has grown by this much.
_COMPACT_EVERY_BYTES = 1 << 20


class HasState(Protocol):
    """A `Project`, or the lighter `Roots` that the hooks use."""

    def state_path(self, name: str) -> str | os.PathLike[str]: ...


class Usage(NamedTuple):
    delivered: int = 0  # No measure of use: the noisiest note is delivered most.
    opened: int = 0
    last_used: str = ""  # A day, as YYYY-MM-DD. Empty if the note was never used.
    refused: int = 0  # Of the deliveries, those that were refusals.

    def plus(self, other: "Usage") -> "Usage":
        last_used = max(self.last_used, other.last_used)
        delivered, opened = self.delivered + other.delivered, self.opened + other.opened
        return Usage(delivered, opened, last_used, self.refused + other.refused)

    def as_json(self) -> dict[str, int | str]:
        return {name: value for name, value in self._asdict().items() if value or name != "refused"}


def count_delivered(project: HasState, keys: Iterable[str]) -> None:
    """Record that a hook or an answer gave these notes to an agent."""
    _append(project, dict.fromkeys(keys, Usage(delivered=1, last_used=_today())))


def count_opened(project: HasState, keys: Iterable[str]) -> None:
    """Record that someone asked for these notes by name, or an agent read their files."""
    _append(project, dict.fromkeys(keys, Usage(opened=1, last_used=_today())))


def count_refused(project: HasState, key: str) -> None:
    """Record that a guard of this note refused a tool call."""
    _append(project, {key: Usage(delivered=1, last_used=_today(), refused=1)})


def follow_moves(project: HasState, moved_keys: Mapping[str, str]) -> None:
    """Add each old key's counts to its new key. The old key keeps its own, for an undo."""
    counts = read(project)
    for old, new in moved_keys.items():
        if old != new and old in counts:
            _append(project, {new: counts[old]})


def read(project: HasState) -> dict[str, Usage]:
    """Return the counts by key. Some of the keys may name notes that are gone."""
    try:
        return _add_up(project.state_path(FILE_NAME))[0]
    except (OSError, PensieveError):
        return {}


def _add_up(path: str | os.PathLike[str]) -> tuple[dict[str, Usage], list[bytes]]:
    """Return the counts, and the lines that a later release wrote."""
    with open(path, "rb") as file:
        lines = file.readlines()
    counts: dict[str, Usage] = {}
    newer = []
    for line in lines:
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            continue  # A write that was cut short.
        match record:
            case {"version": int(version)} if version > VERSION:
                newer.append(line)
            case {"key": str(key), "delivered": int(delivered), "opened": int(opened)}:
                refused = record["refused"] if isinstance(record.get("refused"), int) else 0
                more = Usage(delivered, opened, str(record.get("last_used", "")), refused)
                counts[key] = counts.get(key, Usage()).plus(more)
    return counts, newer


def _append(project: HasState, counts: Mapping[str, Usage]) -> None:
    if not counts:
        return
    lines = _lines(counts)
    try:
        path = project.state_path(FILE_NAME)
        with open(path, "ab") as file:
            size = file.tell()
            file.write(lines)
        if (size + len(lines)) // _COMPACT_EVERY_BYTES > size // _COMPACT_EVERY_BYTES:
            counted, newer = _add_up(path)
            state.replace(path, [_lines(counted), *newer])
    except (OSError, PensieveError):
        return


def _lines(counts: Mapping[str, Usage]) -> bytes:
    lines = []
    for key, usage in counts.items():
        lines.append(json.dumps({"version": VERSION, "key": key, **usage.as_json()}) + "\n")
    return "".join(lines).encode()


def _today() -> str:
    return time.strftime("%Y-%m-%d")
