"""What a capture did, and what its author should look at."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import Struct

from pensieve_docs.staleness import Unverified
from pensieve_docs.text.budget import counted, listed
from pensieve_docs.tools.self_improve.removed_notes import RemovedNote
from pensieve_docs.tools.shared import similarity
from pensieve_docs.tools.shared.replies import first_lines
from pensieve_docs.tools.shared.similarity import Match

_MOST_WARNINGS = 10  # Of each kind. An author acts on the first few, and the JSON has them all.


class WrittenNote(Struct, frozen=True):
    key: str
    path: str  # Empty, as is `revision`, for a note that is gone.
    action: str  # created, updated or unchanged; merged or deleted for one that is gone.
    revision: str  # What a later update can `expect`.
    duplicates: Sequence[Match] = ()
    likely_links: Sequence[Match] = ()
    fate: RemovedNote | None = None
    instead: dict[str, str] | None = None  # The request that would update its closest duplicate.

    def as_text(self) -> str:
        if self.fate:
            return (
                f"Not written: this was captured before, and {self.fate.as_text()}\n"
                "  To capture it anew on purpose, repeat the request with `again`."
            )
        lines = [f"{self.action} {self.key} ({self.path})"]
        for match in self.duplicates:
            lines.append(f"  It probably {match.relation} {similarity.describe([match])}.")
        if self.instead:
            request = json.dumps(self.instead, ensure_ascii=False)
            lines.append(f"  To update that note instead, delete this one and capture: {request}")
        if self.likely_links:
            lines.append(f"  Likely links: {similarity.describe(self.likely_links)}")
        return "\n".join(lines)


class GuardTrial(Struct, frozen=True):
    """What one of a note's guards finds in the code today."""

    key: str
    guard: str  # Empty if it is too malformed to be named.
    binding: bool
    files: int = 0  # How many it covers.
    breaches: Sequence[dict[str, Any]] = ()  # Each a `path` and a `line`.
    problem: str | None = None
    refuses: str = ""  # For a guard on actions, what the hook will refuse.

    def as_text(self) -> str:
        if self.problem:
            return f"Warning: a guard of {self.key} cannot be checked. {self.problem}"
        places = [f"{breach['path']}:{breach['line']}" for breach in self.breaches]
        if self.refuses:
            return self._of_actions(places)
        finding = f"is broken at {listed(places)}" if places else "holds"
        text = f"The guard `{self.guard}` covers {counted(self.files, 'file')}, and {finding}."
        return text if self.binding else f"{text} It binds once {self.key} is promoted and active."

    def _of_actions(self, places: Sequence[str]) -> str:
        text = f"The hook refuses {self.refuses}."
        if not self.guard.startswith("forbid_command"):
            text += f" It covers {counted(self.files, 'file')} today."
        elif places:
            text += f" The project itself gives that command at {listed(places)}."
        if not self.binding:
            text += " Until the note is promoted, only the first attempt is refused."
        return text


class DroppedGuard(Struct, frozen=True):
    """One that an update took away, perhaps in the belief that it only added another."""

    key: str
    guard: str

    def as_text(self) -> str:
        return (
            f"Warning: {self.key} no longer has the guard `{self.guard}`. "
            "An update replaces all of a note's guards: to keep one, give it again."
        )


@dataclass(frozen=True)
class Captured:
    written: list[WrittenNote]  # One for each item of the request, in its order.
    unverified: Sequence[Unverified] = ()  # Names in the new text that the repository lacks.
    guards: Sequence[GuardTrial] = ()
    dropped_guards: Sequence[DroppedGuard] = ()

    def as_json(self) -> dict[str, Any]:
        return {
            "written": msgspec.to_builtins(self.written),
            "unverified": msgspec.to_builtins(self.unverified),
            "guards": msgspec.to_builtins(self.guards),
            "dropped_guards": msgspec.to_builtins(self.dropped_guards),
        }

    def as_text(self) -> str:
        return "\n".join(self._lines()) or "The list holds no note."

    def _lines(self) -> Iterator[str]:
        written = "\n".join(each.as_text() for each in self.written)
        yield from first_lines(written.splitlines())
        for warnings in (self.unverified, self.guards, self.dropped_guards):
            yield from first_lines([each.as_text() for each in warnings], _MOST_WARNINGS)
