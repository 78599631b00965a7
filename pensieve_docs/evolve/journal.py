"""The task journal. Each call is one short write to the log, so an open task blocks nobody.

An open task lives in the log, which keeps it whole. When it fails, its progress moves to the
buffer, from where the next attempt takes it.
"""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from pensieve_docs import store
from pensieve_docs.corpus import Project
from pensieve_docs.corpus.layout import fold
from pensieve_docs.corpus.project import ProjectLike, project_of
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve import records, values
from pensieve_docs.evolve.buffer import Buffer, BufferAt
from pensieve_docs.evolve.joining import home_of
from pensieve_docs.evolve.records import STREAM, Opening, RunSummary, TaskProgress, TaskStep
from pensieve_docs.store import Kind, Record, Writer, adoption, checkout, places
from pensieve_docs.text import credentials
from pensieve_docs.text.budget import counted, listed

# Compaction keeps open tasks whole, so only these two bound them.
TASK_BYTES = 8 * 2**20
OPEN_BYTES = 32 * 2**20
ID_CHARACTERS = 100
ERROR_CHARACTERS = 4_000
BRIEF_FILE = "SESSION-STATE.md"

_SAVED = "task:"  # The prefix of a failed task's key in the buffer.
_RECORD_BYTES = 150  # What the log adds to the data of a record.


class Begun(NamedTuple):
    progress: TaskProgress
    resumed: bool


class Journal:
    def __init__(self, project: ProjectLike = None) -> None:
        self.project = project_of(project)
        self.notices: list[str] = []  # What the log had to say of recovery and damage.

    def begin(
        self,
        id_: str,
        type_: str,
        *,
        goal: str = "",
        metadata: Mapping[str, Any] | None = None,
        fresh: bool = False,
    ) -> Begun:
        """Open a task. One that is open, or failed, under this id carries on, unless `fresh`."""
        now = datetime.now(UTC)
        new = TaskProgress(
            id=checked_id(id_),
            type=checked_type(type_),
            goal=values.checked_text(goal, "goal"),
            metadata=_checked_object(metadata or {}, "metadata"),
            started=now,
            updated=now,
        )
        with self._writer() as (writer, home):
            _refuse_overflow(home)
            run = _open_run(writer, new.id)
            if run and not fresh:
                return Begun(self._carry_on(writer, run, new), resumed=True)
            if run:
                self._end(writer, run, run[-1].time, success=False, error="Abandoned")
            failed = None if fresh else _saved_task(BufferAt(home).get(_SAVED + new.id))
            if failed:
                new = _next_attempt(failed, new)
            writer.append(STREAM, new.id, Kind.BEGIN, Opening(new, _cost(new)))
            if failed or fresh:
                BufferAt(home).delete(_SAVED + new.id)
            return Begun(new, resumed=bool(failed))

    def log(
        self,
        id_: str,
        step: str | None,
        data: object = None,
        *,
        issues: Sequence[str] = (),
        state: Mapping[str, Any] | None = None,
    ) -> TaskStep:
        """Record a finished step, or with None only the rest. `state` replaces the saved state."""
        id_ = checked_id(id_)
        entry = TaskStep(
            used=0,
            name=None if step is None else values.checked_name(step, "step"),
            data=values.checked_json(data, "data"),
            issues=tuple(values.checked_text(issue, "issue") for issue in issues if issue.strip()),
            state=None if state is None else _checked_object(state, "state"),
        )
        with self._writer() as (writer, home):
            sound = (each for each in writer.newest_first(STREAM, id_) if each.kind != Kind.LOST)
            last = next(sound, None)
            if not last or last.ends_run:
                raise _not_open(home, id_, last)
            entry = replace(entry, used=records.bytes_used([last]) + _cost(entry))
            if entry.used > TASK_BYTES:
                cause = f"The task has logged more than the limit of {TASK_BYTES >> 20} MiB."
                raise PensieveError(cause, "Commit it, and carry on in a new task.")
            writer.append(STREAM, id_, Kind.DATA, entry)
        return entry

    def commit(self, id_: str) -> TaskProgress:
        """End the task as a success, and clear its state."""
        with self._writer() as (writer, home):
            run = _require_open(writer, home, id_)
            BufferAt(home).delete(_SAVED + run[0].id)
            self._end(writer, run, datetime.now(UTC), success=True)
        return replace(records.replay(run), status="committed", state={}, error=None)

    def abort(self, id_: str, error: str = "") -> TaskProgress:
        """End the task as a failure, and keep its state, with the error, for the next attempt."""
        error, now = values.checked_text(error, "error"), datetime.now(UTC)
        with self._writer() as (writer, home):
            run = _require_open(writer, home, id_)
            failed = replace(
                records.replay(run), status="aborted", updated=now, error=error or None
            )
            BufferAt(home).store(_SAVED + failed.id, msgspec.json.encode(failed).decode())
            self._end(writer, run, now, success=False, error=error)
        return failed

    def unfinished(self, *, failed: bool = False) -> list[TaskProgress]:
        """Return the open tasks, and with `failed` those whose state is still kept.

        The latest first.
        """
        return _unfinished(home_of(self.project), failed=failed)

    def warnings(self) -> list[str]:
        """Return the reasons why `unfinished` may lack a task or a step."""
        warnings = store.left_behind(self.project)
        if damage := store.open_runs(home_of(self.project)).damage:
            warnings.append(
                f"The log has {counted(len(damage), 'damaged record')}, so a task or a step may "
                "be missing. `pensieve wal recover` puts them where you can read them."
            )
        return warnings

    def runs(self) -> list[RunSummary]:
        """Return the summaries of finished tasks, oldest first."""
        stored = store.records(home_of(self.project), STREAM)
        return [each.read(RunSummary) for each in stored if each.ends_run]

    def adopt(self) -> adoption.Adoption:
        """Take over the tasks and the buffer that came with a copy of the project."""
        self.project.require_folder()
        adopted = adoption.Adoption(0, [], [], [])
        for place in places.writable_places(self.project):
            settled = store.left_behind(place)
            with store.writer(place) as writer:
                adopted = adopted.plus(writer.adopt())
            self.notices += [notice for notice in writer.notices if notice not in settled]
            for file in checkout.other_buffers(place):
                keys = Buffer(self.project).take_over(place, file)
                kept = adoption.archive_adopted(place, file)
                adopted = adopted.plus(adoption.Adoption(0, [], [], [kept], keys))
        home_of(self.project)  # What the work tree took over joins the rest.
        return adopted

    @contextmanager
    def _writer(self) -> Iterator[tuple[Writer, Project]]:
        home = home_of(self.project, create=True)
        with store.writer(home) as writer:
            yield writer, home
            self.notices += writer.notices

    def _carry_on(self, writer: Writer, run: list[Record], asked: TaskProgress) -> TaskProgress:
        _require_type(records.replay(run), asked.type)
        used = records.bytes_used(run) + _cost(asked)
        mark = TaskStep(used, resumed=True, goal=asked.goal, metadata=asked.metadata)
        return records.replay([*run, writer.append(STREAM, asked.id, Kind.DATA, mark)])

    def _end(
        self, writer: Writer, run: list[Record], at: datetime, *, success: bool, error: str = ""
    ) -> None:
        summary = records.summarise(run, at, success=success, error=error)
        writer.append(STREAM, run[0].id, Kind.COMMIT if success else Kind.ABORT, summary)
        (self.project.state_root / BRIEF_FILE).unlink(missing_ok=True)  # It is out of date now.


def checked_id(typed: str) -> str:
    return _checked_argument(typed, "task id")


def checked_type(typed: str) -> str:
    return fold(_checked_argument(typed, "task type"))


def begin_command(id_: str, type_: str) -> str:
    return shlex.join(["task", "begin", id_, "--type", type_])


def error_text(error: BaseException) -> str:
    """Describe an exception. Nobody chose its words, so a credential is masked, not refused."""
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    return credentials.mask(text)[:ERROR_CHARACTERS].encode(errors="backslashreplace").decode()


def _checked_argument(typed: str, what: str) -> str:
    name = values.checked_name(typed, what, ID_CHARACTERS)
    if name.startswith("-"):
        raise PensieveError(f"A {what} may not start with `-`.", "It would be taken for an option.")
    return name


def _checked_object(value: object, what: str) -> dict[str, Any]:
    checked = values.checked_json(dict(value) if isinstance(value, Mapping) else value, what)
    if not isinstance(checked, dict):
        raise PensieveError(f"The {what} must be a JSON object.", 'Write it as {"name": value}.')
    return checked


def _open_runs(home: Project) -> dict[str, list[Record]]:
    runs = store.open_runs(home).open
    return {id_: run for (stream, id_), run in runs.items() if stream == STREAM}


def _unfinished(home: Project, *, failed: bool = False) -> list[TaskProgress]:
    runs = _open_runs(home)
    tasks = [records.replay(run) for run in runs.values()]
    if failed:
        saved = (_saved_task(item.value) for item in BufferAt(home).items(_SAVED))
        tasks += [task for task in saved if task and task.id not in runs]
    return sorted(tasks, key=lambda task: task.updated, reverse=True)


def _require_open(writer: Writer, home: Project, typed: str) -> list[Record]:
    id_ = checked_id(typed)
    if run := _open_run(writer, id_):
        return run
    raise _not_open(home, id_, next(writer.newest_first(STREAM, id_), None))


def _not_open(home: Project, id_: str, last: Record | None) -> PensieveError:
    if last:
        ended = "committed" if last.kind == Kind.COMMIT else "aborted"
        command = begin_command(id_, last.read(RunSummary).type)
        return PensieveError(f"The task `{id_}` was {ended}.", f"Run `pensieve {command}`.")
    others = listed([task.id for task in _unfinished(home)])
    remedy = f"Open one with `pensieve {begin_command(id_, 'TYPE')}`."
    cause = f"There is no open task `{id_}`."
    return PensieveError(cause, f"{remedy} Open now: {others}." if others else remedy)


def _refuse_overflow(home: Project) -> None:
    # The size of the whole log is quick to learn, and nearly always settles the matter.
    if checkout.own_log(home).segment_bytes() <= OPEN_BYTES:
        return
    if sum(map(records.bytes_used, _open_runs(home).values())) > OPEN_BYTES:
        cause = f"The open tasks take more than the limit of {OPEN_BYTES >> 20} MiB."
        raise PensieveError(cause, "See `pensieve task list`, and commit or abort some.")


def _open_run(writer: Writer, id_: str) -> list[Record]:
    """Return the task's records, oldest first, or none unless it is open."""
    run: list[Record] = []
    recent = writer.newest_first(STREAM, id_, summaries=False)
    for record in takewhile(lambda record: not record.ends_run, recent):
        run.append(record)
        if record.kind == Kind.BEGIN:
            break
    return run[::-1]


def _cost(data: object) -> int:
    return len(msgspec.json.encode(data)) + _RECORD_BYTES


def _next_attempt(failed: TaskProgress, asked: TaskProgress) -> TaskProgress:
    _require_type(failed, asked.type)
    return replace(
        failed,
        status="open",
        goal=asked.goal or failed.goal,
        metadata=failed.metadata | asked.metadata,
        attempt=failed.attempt + 1,
    )


def _require_type(progress: TaskProgress, type_: str) -> None:
    if progress.type != type_:
        raise PensieveError(
            f"`{progress.id}` is an unfinished task of the type `{progress.type}`.",
            "Choose another id, or give the option `fresh` to discard that task's progress.",
        )


def _saved_task(value: object) -> TaskProgress | None:
    try:
        return msgspec.convert(value, TaskProgress)
    except msgspec.ValidationError:
        return None  # No such key, or one of the user's own.


class Task:
    """An open task. After a failure or a crash, it starts with what had been saved."""

    def __init__(self, journal: Journal, begun: Begun) -> None:
        self.id = begun.progress.id
        self.resumed = begun.resumed
        self.error = begun.progress.error
        self.steps = begun.progress.steps
        self.state = begun.progress.state  # Change it freely: `log` and `save` keep it.
        self._journal = journal
        self._saved = deepcopy(self.state)

    def log(self, step: str, data: object = None, *, issue: str = "") -> None:
        """Record that `step` is done, together with the state. `data` is merged into the state."""
        entry = self._journal.log(self.id, step, data, issues=[issue], state=self._unsaved())
        self.state.update(records.merge_into_state({}, entry.name, entry.data))
        self._saved = deepcopy(self.state)
        if entry.name and entry.name not in self.steps:
            self.steps.append(entry.name)

    def save(self) -> None:
        """Keep the state, in the middle of a step."""
        if (state := self._unsaved()) is not None:
            self._journal.log(self.id, None, state=state)
            self._saved = deepcopy(state)

    def _unsaved(self) -> dict[str, Any] | None:
        return None if self.state == self._saved else self.state


@contextmanager
def task(
    id: str,
    type: str,
    *,
    goal: str = "",
    metadata: Mapping[str, Any] | None = None,
    fresh: bool = False,
    project: ProjectLike = None,
) -> Iterator[Task]:
    """Commit if the block ends, and abort if it raises. Ctrl-C and `sys.exit` leave it open."""
    journal = Journal(project)
    current = Task(journal, journal.begin(id, type, goal=goal, metadata=metadata, fresh=fresh))
    try:
        yield current
    except BaseException as error:
        with _noted_on(error):
            current.save()
        if isinstance(error, Exception):
            with _noted_on(error):
                journal.abort(current.id, error_text(error))
        raise
    journal.commit(current.id)


@contextmanager
def _noted_on(error: BaseException) -> Iterator[None]:
    """Add any trouble with the journal to `error` as a note, so that it does not replace it."""
    try:
        yield
    except (PensieveError, OSError) as problem:
        error.add_note(f"The task journal could not record this: {problem}")
