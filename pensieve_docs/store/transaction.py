"""A tool's change to the user's files, put together from its records."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from pensieve_docs.store.change import Change
from pensieve_docs.store.log import Log
from pensieve_docs.store.record import Kind, Record
from pensieve_docs.store.steps import Step

STREAM = "files"
UNDO_DEPTH = 100

Status = Literal["committed", "aborted", "interrupted", "damaged"]


class Header(Struct, frozen=True, omit_defaults=True):
    """The data of a BEGIN record. One DATA record follows for each step."""

    tool: Annotated[str, Meta(max_length=64)]  # Even that of a foreign log is shown.
    steps: int
    new_folders: tuple[str, ...] = ()
    undoes: str | None = None


@dataclass(frozen=True)
class Transaction:
    records: Sequence[Record]

    @property
    def id(self) -> str:
        return self.records[0].id

    @property
    def time(self) -> datetime:
        return self.records[0].time

    @property
    def tool(self) -> str:
        return self.header.tool

    @cached_property
    def header(self) -> Header:
        first = self.records[0]
        return first.read(Header) if first.kind == Kind.BEGIN else Header("unknown", -1)

    @cached_property
    def steps(self) -> list[Step]:
        return [record.read(Step) for record in self.records if record.kind == Kind.DATA]

    @property
    def is_whole(self) -> bool:
        return self.header.steps == sum(record.kind == Kind.DATA for record in self.records)

    @property
    def status(self) -> Status:
        match self.records[-1].kind:
            case Kind.COMMIT:
                return "committed" if self.is_whole else "damaged"
            case Kind.ABORT:
                return "aborted"
        return "interrupted"

    @property
    def changes(self) -> list[Change]:
        return [step.as_change() for step in self.steps]

    def diff(self) -> str:
        from pensieve_docs.store.diff import unified_diff

        return unified_diff(self.changes)

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "time": self.time.isoformat(timespec="seconds"),
            "tool": self.tool,
            "status": self.status,
            "undoes": self.header.undoes,
            "changes": [{"path": change.path, "action": change.action} for change in self.changes],
        }


def transactions_in(records: Iterable[Record]) -> list[Transaction]:
    """Oldest first."""
    runs: dict[str, list[Record]] = {}
    for record in records:
        if record.stream == STREAM:
            runs.setdefault(record.id, []).append(record)
    return [Transaction(run) for run in runs.values()]


def interrupted(log: Log) -> Transaction | None:
    """Every writer recovers before it appends, so only the end of the log needs reading."""
    run: list[Record] = []
    for record in filter(None, log.backward()):
        if record.kind == Kind.CHECKPOINT:
            continue
        if record.stream != STREAM or record.ends_run or (run and record.id != run[0].id):
            break
        run.append(record)
    return Transaction(run[::-1]) if run else None
