"""What a tool wants to change, and what came of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import msgspec

from pensieve_docs.doctor import Finding
from pensieve_docs.errors import PensieveError
from pensieve_docs.store.change import Change

Result = TypeVar("Result")


@dataclass(frozen=True)
class Plan(Generic[Result]):
    result: Result  # What the tool has to tell its caller.
    files: Mapping[str, bytes | None] = field(default_factory=dict)  # None deletes a file.
    moved_files: Mapping[str, str] = field(default_factory=dict)  # Old -> new, both in `files`.
    moved_keys: Mapping[str, str] = field(default_factory=dict)  # Findings follow their notes.
    may_break: bool = False  # Go ahead even if the change adds a MUST_FIX finding.
    refresh_state: bool = False  # Regenerate state.md even if no other file changes.


@dataclass(frozen=True)
class Outcome(Generic[Result]):
    result: Result
    changes: Sequence[Change] = ()
    transaction: str | None = None  # None after a dry run, or when nothing needed to change.
    dry_run: bool = False
    caused: Sequence[Finding] = ()
    notices: Sequence[str] = ()

    def diff(self) -> str:
        from pensieve_docs.store.diff import unified_diff

        return unified_diff(self.changes)

    def as_json(self) -> dict[str, Any]:
        data = {
            "transaction": self.transaction,
            "changed": [change.path for change in self.changes],
            "findings": msgspec.to_builtins(self.caused),
        }
        return data | {"dry_run": True, "diff": self.diff()} if self.dry_run else data


class RefusedError(PensieveError):
    """The change would add MUST_FIX findings, so none of it was made."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        super().__init__(
            f"Nothing was written: the change would add {len(findings)} MUST_FIX finding(s).",
            "\n".join(f"{f.path}:{f.line}: {f.code} {f.message}\n    {f.fix}" for f in findings),
        )
        self.findings = findings

    def as_json(self) -> dict[str, object]:
        return super().as_json() | {"findings": msgspec.to_builtins(self.findings)}
