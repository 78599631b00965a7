"""A tool's change to the user's files, and the records that hold it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial
from itertools import groupby
from operator import attrgetter
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from pensieve_docs.schema import SCHEMA
from pensieve_docs.store.change import Change, unified_diff
from pensieve_docs.store.contents import Content, open_regular
from pensieve_docs.store.heads import Head
from pensieve_docs.store.log import Log
from pensieve_docs.store.record import Kind, Record, signature
from pensieve_docs.store.steps import Step

STREAM = "files"
UNDO_DEPTH = 100
UPKEEP_TOOL = "hook"  # It refreshes state.md, which nobody means by "the last change".

# Abandoned: interrupted, and then neither finished nor rolled back, as its files had changed.
Status = Literal["committed", "aborted", "abandoned", "interrupted", "damaged"]


class Keys(Struct, frozen=True, omit_defaults=True):
    """What the files alone do not say of a transaction's notes."""

    moved: Mapping[str, str] = {}  # Old key -> new, for a move or a merge.
    shared: tuple[str, ...] = ()  # Those that two files had before it.


NO_KEYS = Keys()


class Header(Struct, frozen=True, omit_defaults=True):
    """The data of a BEGIN record. One DATA record follows for each step."""

    tool: Annotated[str, Meta(max_length=64)]  # Even that of a foreign log is shown.
    steps: int
    new_folders: tuple[str, ...] = ()
    undoes: str | None = None
    head: Head | None = None  # None outside git, and in format 1.
    keys: Keys = NO_KEYS


class AbortDetails(Struct, frozen=True):
    """The data of an ABORT record, if git may bring part of the transaction back."""

    abandoned: bool


class _LoggedContent(Struct, frozen=True, omit_defaults=True):
    digest: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")] = ""
    size: Annotated[int, Meta(ge=0, le=2 * SCHEMA.limits.attachment_bytes)] = 0
    mode: int | None = None
    symlink: bool = False
    moved_to: str | None = None  # The file that holds it, in place of a copy beside the log.
    data: bytes | None = None  # Format 1 has this in place of `digest` and `size`.


class LoggedStep(Struct, frozen=True, omit_defaults=True):
    """The data of a DATA record."""

    path: str
    before: _LoggedContent | None
    after: _LoggedContent | None
    respelled: str | None = None


@dataclass(frozen=True)
class Transaction:
    records: Sequence[Record]
    log: Log

    @property
    def id(self) -> str:
        return self.records[0].id

    @property
    def time(self) -> datetime:
        return self.records[0].time

    @property
    def tool(self) -> str:
        return self.header.tool

    @property
    def is_upkeep(self) -> bool:
        return self.tool == UPKEEP_TOOL

    @cached_property
    def header(self) -> Header:
        first = self.records[0]
        if first.kind != Kind.BEGIN:  # Damage took it.
            return Header("unknown", -1)
        return first.read(Header)

    @cached_property
    def steps(self) -> list[Step]:
        steps = []
        for record in self.records:
            if record.kind == Kind.DATA:
                logged = record.read(LoggedStep)
                before, after = self._content(logged.before), self._content(logged.after)
                steps.append(Step(logged.path, before, after, logged.respelled))
        return steps

    @property
    def is_whole(self) -> bool:
        return self.header.steps == sum(record.kind == Kind.DATA for record in self.records)

    @property
    def status(self) -> Status:
        last = self.records[-1]
        if last.kind == Kind.COMMIT:
            return "committed" if self.is_whole else "damaged"
        if last.kind == Kind.ABORT:
            is_abandoned = self.may_be_elsewhere and last.read(AbortDetails).abandoned
            return "abandoned" if is_abandoned else "aborted"
        return "interrupted"

    @property
    def may_be_elsewhere(self) -> bool:
        """Whether it was interrupted, and part of it may lie in a stash or a commit."""
        last = self.records[-1]
        return last.kind == Kind.ABORT and bytes(last.data) != b"null"

    @property
    def changes(self) -> list[Change]:
        """These read the files' contents. For paths and actions, `steps` is enough."""
        return [step.as_change() for step in self.steps]

    def diff(self) -> str:
        return unified_diff(step.as_change() for step in self.steps)

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "time": self.time.isoformat(timespec="seconds"),
            "tool": self.tool,
            "status": self.status,
            "undoes": self.header.undoes,
            "branch": self.header.head and self.header.head.branch,
            "changes": [{"path": step.path, "action": step.action} for step in self.steps],
        }

    def _content(self, logged: _LoggedContent | None) -> Content | None:
        if logged is None:
            return None
        if logged.data is not None:
            return Content.of(logged.data, logged.mode, symlink=logged.symlink)
        opener = self.log.contents.opener(logged.digest)
        if logged.moved_to:
            opener = partial(open_regular, self.log.project_root / logged.moved_to)
        return Content(logged.digest, logged.size, logged.mode, logged.symlink, opener)


def save_steps(log: Log, steps: Sequence[Step]) -> list[LoggedStep]:
    """Store the steps' contents, and return the data of their records."""
    moved_to = _moved_attachments(steps)

    def logged(content: Content | None) -> _LoggedContent | None:
        if content is None:
            return None
        place = moved_to.get(content.digest)
        return _LoggedContent(content.digest, content.size, content.mode, content.symlink, place)

    contents = [content for step in steps for content in step.contents]
    log.contents.save([content for content in contents if content.digest not in moved_to])
    return [
        LoggedStep(step.path, logged(step.before), logged(step.after), step.respelled)
        for step in steps
    ]


def newest_first(log: Log) -> Iterator[Transaction]:
    """Yield the transactions, reading only as far back as the caller iterates."""
    lines = log.backward(signature(STREAM), summaries=False)
    records = (record for record in lines if record and record.stream == STREAM)
    # The lock keeps the records of one transaction together.
    for _, run in groupby(records, attrgetter("id")):
        yield Transaction(list(run)[::-1], log)


def possibly_elsewhere(log: Log) -> Iterator[Transaction]:
    """Yield those that `may_be_elsewhere`, newest first. No other record is decoded."""
    for end in log.backward(b'"kind":"ABORT","data":{"abandoned"', summaries=False):
        if end and end.stream == STREAM:
            records = filter(None, log.backward(signature(STREAM, end.id), summaries=False))
            yield Transaction(list(records)[::-1], log)


def interrupted(log: Log) -> Transaction | None:
    """Find an unended transaction. Every writer recovers first, so it can only be the last."""
    run: list[Record] = []
    for record in log.backward():
        if record is None or record.kind == Kind.CHECKPOINT:
            continue
        if record.stream != STREAM or record.ends_run or (run and record.id != run[0].id):
            break
        run.append(record)
    return Transaction(run[::-1], log) if run else None


def _moved_attachments(steps: Sequence[Step]) -> dict[str, str]:
    """Return the new path of each large file that only moves, by its digest.

    The log needs no copy of one. It is deleted only after it has been written in its new place,
    and a transaction is taken back only while it is still there.
    """
    deleted = {step.before.digest for step in steps if step.before and not step.after}
    moved = {}
    for step in steps:
        created = None if step.before else step.after
        if created and created.digest in deleted and created.size > SCHEMA.limits.note_bytes:
            moved[created.digest] = step.path
    return moved
