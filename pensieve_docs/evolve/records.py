"""What the journal puts in the log, and the tasks that those records add up to."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from pensieve_docs.store import Kind, Record

STREAM = "task"

# How much of a run its summary keeps.
SUMMARY_STEPS = 100
SUMMARY_ISSUES = 20
ISSUE_CHARACTERS = 200


class Progress(Struct, kw_only=True):
    """How far a task has come, in this attempt and in those that failed before it."""

    id: str
    type: str
    status: Literal["open", "committed", "aborted"] = "open"
    goal: str = ""
    metadata: dict[str, Any] = {}
    started: datetime
    updated: datetime
    attempt: int = 1
    steps: list[str] = []  # Each once, the latest last.
    state: dict[str, Any] = {}
    issues: list[str] = []
    error: str | None = None  # What ended the latest attempt that failed.


class Opening(Struct, frozen=True):
    """The data of a BEGIN."""

    progress: Progress
    used: int


class Step(Struct, frozen=True, omit_defaults=True):
    """The data of a DATA record. A step and its state are one record, so a crash splits neither."""

    used: int  # The run's bytes so far, so that a write need read only the record before it.
    name: str | None = None
    data: Any = None
    issues: tuple[str, ...] = ()
    state: dict[str, Any] | None = None  # Replaces the state, before `data` is merged into it.
    resumed: bool = False  # The time since the record before was an interruption.
    goal: str = ""  # These two were given on resuming.
    metadata: dict[str, Any] = {}


class Run(Struct, frozen=True):
    """The data of a COMMIT or ABORT: all that compaction keeps of a finished run."""

    type: str
    success: bool
    ended: datetime
    duration: float  # Seconds.
    steps: tuple[str, ...] = ()  # Each once, in the order in which they were first done.
    issues: tuple[str, ...] = ()  # With the error that ended a failed run.


class _Size(Struct):
    used: int


def bytes_used(record: Record) -> int:
    return record.read(_Size).used


def open_runs(records: Iterable[Record]) -> dict[str, list[Record]]:
    """The records of each open task, by id."""
    runs: dict[str, list[Record]] = {}
    for record in records:
        if record.ends_run:
            runs.pop(record.id, None)
        else:
            runs.setdefault(record.id, []).append(record)
    return runs


def merged(state: dict[str, Any], step: str | None, data: object) -> dict[str, Any]:
    """An object's keys go into the state. Any other data goes there under the step's name."""
    if data is None:
        return state
    return state | (data if isinstance(data, dict) else {step or "data": data})


def replay(run: Sequence[Record]) -> Progress:
    progress = _opening(run[0])
    done, issues = dict.fromkeys(progress.steps), dict.fromkeys(progress.issues)
    for _, step in _steps(run):
        if step.name:
            done.pop(step.name, None)
            done[step.name] = None
        progress.goal = step.goal or progress.goal
        progress.metadata |= step.metadata
        issues |= dict.fromkeys(step.issues)
        state = progress.state if step.state is None else step.state
        progress.state = merged(state, step.name, step.data)
    progress.steps, progress.issues, progress.updated = list(done), list(issues), run[-1].time
    return progress


def summarise(run: Sequence[Record], ended: datetime, *, success: bool, error: str = "") -> Run:
    opening, steps = _opening(run[0]), _steps(run)
    names = [step.name for _, step in steps if step.name]
    if opening.steps and opening.steps[0] not in names:  # It carried on, and did not start over.
        names = opening.steps + names
    seconds, previous = (ended - run[0].time).total_seconds(), run[0].time
    for time, step in steps:
        seconds -= (time - previous).total_seconds() if step.resumed else 0
        previous = time
    issues = filter(None, (error, *(issue for _, step in steps for issue in step.issues)))
    lines = dict.fromkeys(" ".join(issue.split())[:ISSUE_CHARACTERS] for issue in issues)
    return Run(
        opening.type,
        success,
        ended,
        round(max(seconds, 0), 3),
        tuple(dict.fromkeys(names))[:SUMMARY_STEPS],
        tuple(lines)[:SUMMARY_ISSUES],
    )


def _opening(first: Record) -> Progress:
    if first.kind == Kind.BEGIN:
        return first.read(Opening).progress
    # Damage took the BEGIN, which is no reason to lose the steps as well.
    return Progress(id=first.id, type="unknown", started=first.time, updated=first.time)


def _steps(run: Sequence[Record]) -> list[tuple[datetime, Step]]:
    return [(record.time, record.read(Step)) for record in run if record.kind == Kind.DATA]
