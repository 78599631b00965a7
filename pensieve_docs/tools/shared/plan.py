"""What a tool wants to change, and what came of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeVar

import msgspec

from pensieve_docs.doctor import Finding
from pensieve_docs.errors import PensieveError
from pensieve_docs.store.change import Change
from pensieve_docs.text.budget import counted
from pensieve_docs.tools.shared.replies import Reply, first_lines

Result = TypeVar("Result")


@dataclass(frozen=True)
class Plan(Generic[Result]):
    result: Result  # What the tool has to tell its caller.
    files: Mapping[str, bytes | None] = field(default_factory=dict)  # None deletes a file.
    moved_files: Mapping[str, str] = field(default_factory=dict)  # Old -> new, both in `files`.
    moved_keys: Mapping[str, str] = field(default_factory=dict)  # Findings follow their notes.
    # Old -> new, of notes that say what they said. One that is not committed is dated by its file.
    same_age: Mapping[str, str] = field(default_factory=dict)
    may_break: bool = False  # Go ahead even if the change adds a MUST_FIX finding.
    edits_included: bool = False  # The user has asked for included documents to be changed.
    refresh_state: bool = False  # Regenerate state.md even if no other file changes.
    notices: Sequence[str] = ()  # What the user has left to do.


@dataclass(frozen=True)
class Outcome(Generic[Result]):
    """A tool's result, with what every write has to say. It is itself a `Reply`."""

    result: Result
    changes: Sequence[Change] = ()
    transaction: str | None = None  # None after a dry run, or when nothing needed to change.
    dry_run: bool = False
    caused: Sequence[Finding] = ()  # The findings that the change adds.
    notices: Sequence[str] = ()  # In neither rendering: a front shows them beside the result.

    def diff(self) -> str:
        from pensieve_docs.store.change import unified_diff

        return unified_diff(self.changes)

    @cached_property
    def shown_diff(self) -> str:
        """The diff of a dry run, and else nothing."""
        return self.diff() if self.dry_run else ""

    def as_json(self) -> dict[str, Any]:
        data = {
            "transaction": self.transaction,
            "changed": [change.path for change in self.changes],
            "findings": msgspec.to_builtins(self.caused),
        }
        if self.dry_run:
            data |= {"dry_run": True, "diff": self.shown_diff}
        if isinstance(self.result, Reply):
            data |= self.result.as_json()
        return data

    def as_text(self) -> str:
        parts = [self.shown_diff.removesuffix("\n")]
        if isinstance(self.result, Reply):
            parts.append(self.result.as_text())
        if self.caused:
            parts += ["This change causes these findings:", _described(self.caused)]
        return "\n".join(part for part in parts if part)


class RefusedError(PensieveError):
    """The change would add MUST_FIX findings, so none of it was made."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        added = counted(len(findings), "MUST_FIX finding")
        cause = f"Nothing was written: the change would add {added}."
        super().__init__(cause, _described(findings))
        self.findings = findings

    def reworded(self, findings: Sequence[Finding]) -> "RefusedError":
        """Return the same refusal with other remedies. What recovery added to it is still said."""
        error = RefusedError(findings)
        error.remedy += self.remedy.removeprefix(_described(self.findings))
        return error

    def as_json(self) -> dict[str, object]:
        return super().as_json() | {"findings": msgspec.to_builtins(self.findings)}


def _described(findings: Sequence[Finding]) -> str:
    described = []
    for finding in findings:
        heading = f"{finding.path}:{finding.line}: {finding.severity} {finding.code}"
        described.append(f"{heading} {finding.message}\n    {finding.fix}")
    return "\n".join(first_lines(described))
