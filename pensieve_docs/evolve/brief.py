"""The short brief from which an agent carries on after losing its context."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec

from pensieve_docs import store
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.corpus.layout import place_of
from pensieve_docs.corpus.project import ProjectLike
from pensieve_docs.corpus.tree import DiskTree
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve import display
from pensieve_docs.evolve.display import preview
from pensieve_docs.evolve.journal import BRIEF_FILE, Journal, begin_command, checked_id
from pensieve_docs.evolve.records import TaskProgress
from pensieve_docs.store import History, Transaction, disk
from pensieve_docs.text import credentials


@dataclass(frozen=True)
class Brief:
    tasks: Sequence[TaskProgress]  # The latest first.
    notes: dict[str, list[str]]  # By task id, the keys of the notes written since it started.
    text: str  # Markdown. Empty if there is nothing to resume.
    notices: Sequence[str] = ()  # Why a task or a step may be missing.

    def as_text(self) -> str:
        return self.text.rstrip() or "There is no task to resume."

    def as_json(self) -> dict[str, Any]:
        tasks = [msgspec.to_builtins(task) | {"notes": self.notes[task.id]} for task in self.tasks]
        return {"tasks": tasks, "brief": self.text}


def resume(id: str | None = None, *, project: ProjectLike = None) -> Brief:
    """Return the brief on the open tasks, or on one, which may have failed.

    It is also kept as a file.
    """
    journal = Journal(project)
    tasks = journal.unfinished() if id is None else [_named(journal, checked_id(id))]
    if not tasks:
        with suppress(OSError, PensieveError):  # One that came with a clone is not ours.
            if (journal.project.state_root / BRIEF_FILE).exists():
                journal.project.state_path(BRIEF_FILE).unlink()
        return Brief([], {}, "", journal.warnings())
    history = store.history(journal.project, since=min(task.started for task in tasks))
    notes = {task.id: _notes_in(journal.project, writes_since(task, history)) for task in tasks}
    text = credentials.mask(_render(journal.project, tasks, notes))
    with suppress(OSError, PensieveError):  # The file is only a copy of what is returned.
        disk.replace(journal.project.state_path(BRIEF_FILE), [text.encode()])
    return Brief(tasks, notes, text, journal.warnings())


def writes_since(task: TaskProgress, history: History) -> list[Transaction]:
    """Return the writes since the task began that still stand, newest first.

    The log cannot tell whose they were.
    """
    return [write for write in history.standing if write.time >= task.started]


def _named(journal: Journal, id_: str) -> TaskProgress:
    for task in journal.unfinished(failed=True):
        if task.id == id_:
            return task
    raise PensieveError(f"There is no unfinished task `{id_}`.", "See `pensieve task list --all`.")


def _notes_in(project: Project, writes: Sequence[Transaction]) -> list[str]:
    keys = []
    for write in reversed(writes):
        for step in write.steps:
            if step.after and (place := place_of(step.path.removeprefix(f"{project.data_path}/"))):
                keys.append(place.key)
    return list(dict.fromkeys(keys))


def _render(project: Project, tasks: Sequence[TaskProgress], notes: dict[str, list[str]]) -> str:
    from pensieve_docs.tools.shared import launcher

    return display.render_template(
        BRIEF_FILE,
        tasks=tasks,
        notes=notes,
        pensieve=launcher.command(Corpus(project, DiskTree(project))),
        begin_command=begin_command,
        preview=preview,
    )
