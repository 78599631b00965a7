"""A task as a `with` block."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve import records
from pensieve_docs.evolve.journal import Begun, Journal, error_text
from pensieve_docs.evolve.projects import ProjectLike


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
        self.state.update(records.merged({}, entry.name, entry.data))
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
    """Trouble with the journal must not take the place of the caller's own exception."""
    try:
        yield
    except (PensieveError, OSError) as problem:
        error.add_note(f"The task journal could not record this: {problem}")
