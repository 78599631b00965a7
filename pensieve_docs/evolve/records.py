"""What the journal puts in the log, and the tasks that those records add up to."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from pensieve_docs.store import Kind, Record

STREAM = "task"

# How much of a run its summary keeps.
SUMMARY_STEPS = 100
SUMMARY_ISSUES = 20
ISSUE_CHARACTERS = 200


class TaskProgress(Struct, kw_only=True):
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
    damaged: bool = False  # A record of it was lost to damage, so a step may be missing.


class Opening(Struct, frozen=True):
    """The data of a BEGIN."""

    progress: TaskProgress
    used: int


class TaskStep(Struct, frozen=True, omit_defaults=True):
    """The data of a DATA record. A step and its state are one record, so a crash splits neither."""

    used: int  # The run's bytes so far, so that a write need read only the record before it.
    name: str | None = None
    data: Any = None
    issues: tuple[str, ...] = ()
    state: dict[str, Any] | None = None  # Replaces the state, before `data` is merged into it.
    resumed: bool = False  # The time since the record before was an interruption.
    goal: str = ""  # These two were given on resuming.
    metadata: dict[str, Any] = {}


class RunSummary(Struct, frozen=True):
    """The data of a COMMIT or ABORT: all that compaction keeps of a finished run."""

    type: str
    success: bool
    ended: datetime
    duration: float  # Seconds.
    steps: tuple[str, ...] = ()  # Each once, in the order in which they were first done.
    issues: tuple[str, ...] = ()  # With the error that ended a failed run.
    begun: datetime | None = None  # The time of its first record, by which other places know it.


class _Size(Struct):
    used: int


def bytes_used(run: Sequence[Record]) -> int:
    """Return the size of the run, as its last sound record states it."""
    sound = (record for record in reversed(run) if record.kind != Kind.LOST)
    return next(sound).read(_Size).used


def merge_into_state(state: dict[str, Any], step: str | None, data: object) -> dict[str, Any]:
    """Merge a step's data into the state: an object by its keys, other data by step name."""
    if data is None:
        return state
    if isinstance(data, dict):
        return state | data
    return state | {step or "data": data}


def replay(run: Sequence[Record]) -> TaskProgress:
    """Add up a run's records to the task's progress."""
    progress = _opening(run[0])
    done, issues = dict.fromkeys(progress.steps), dict.fromkeys(progress.issues)
    for _, step in _steps(run):
        if step.name:
            done.pop(step.name, None)  # A step that is done again moves to the end.
            done[step.name] = None
        progress.goal = step.goal or progress.goal
        progress.metadata |= step.metadata
        issues |= dict.fromkeys(step.issues)
        if step.state is not None:
            progress.state = step.state
        progress.state = merge_into_state(progress.state, step.name, step.data)
    progress.steps, progress.issues, progress.updated = list(done), list(issues), run[-1].time
    progress.damaged |= any(record.kind == Kind.LOST for record in run)
    return progress


def summarise(
    run: Sequence[Record], ended: datetime, *, success: bool, error: str = ""
) -> RunSummary:
    """Reduce a finished run to what compaction keeps."""
    opening = _opening(run[0])
    names, issues = [], [error]
    seconds, previous = (ended - run[0].time).total_seconds(), run[0].time
    for time, step in _steps(run):
        if step.name:
            names.append(step.name)
        issues += step.issues
        if step.resumed:
            seconds -= (time - previous).total_seconds()
        previous = time
    if opening.steps and opening.steps[0] not in names:  # It carried on, and did not start over.
        names = opening.steps + names
    one_line_issues = [" ".join(issue.split())[:ISSUE_CHARACTERS] for issue in issues if issue]
    return RunSummary(
        type=opening.type,
        success=success,
        ended=ended,
        duration=round(max(seconds, 0), 3),
        steps=tuple(dict.fromkeys(names))[:SUMMARY_STEPS],
        issues=tuple(dict.fromkeys(one_line_issues))[:SUMMARY_ISSUES],
        begun=run[0].time,
    )


def _opening(first: Record) -> TaskProgress:
    if first.kind == Kind.BEGIN:
        return replace(first.read(Opening).progress, id=first.id)  # Joining may have renamed it.
    # Damage took the BEGIN, which is no reason to lose the steps as well.
    since = first.time
    return TaskProgress(id=first.id, type="unknown", started=since, updated=since, damaged=True)


def _steps(run: Sequence[Record]) -> list[tuple[datetime, TaskStep]]:
    return [(record.time, record.read(TaskStep)) for record in run if record.kind == Kind.DATA]
