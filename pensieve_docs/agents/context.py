"""What the hooks tell an agent. It is worded as facts: agents distrust orders that arrive so."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pensieve_docs import store
from pensieve_docs.corpus import Corpus, Note, Project
from pensieve_docs.corpus.layout import place_of
from pensieve_docs.doctor import Report, examine, state_files
from pensieve_docs.errors import PensieveError
from pensieve_docs.recall.budget import fitting, shortened
from pensieve_docs.recall.passages import gist
from pensieve_docs.schema import SCHEMA
from pensieve_docs.store import recovery
from pensieve_docs.system import clock
from pensieve_docs.text import credentials
from pensieve_docs.text.lists import and_more
from pensieve_docs.tools import launcher, state_file

# In tokens. Each part has a share of its own, so that a long one cannot crowd out the others.
BRIEF_BUDGET = 2000
FINDINGS_BUDGET = 800
_TASKS, _MAXIMS, _ROUTES, _DUE, _LINE = 600, 600, 450, 120, 90

_LOCK_SECONDS = 1


def at_start(folder: Path) -> str:
    """Unfinished tasks, long-term maxims, routes and what is due. Empty without `.pensieve/`."""
    project = Project.find(start=folder)
    if not project.data_root.is_dir():
        return ""
    corpus = Corpus.load(project)
    command = launcher.command(corpus)
    parts = [
        f"This project keeps {len(corpus.notes)} note(s) in {corpus.path('')}. "
        f'`{command} recall "QUESTION"` searches them, and `{command} show KEY` prints one.'
    ]
    for part in (_interruption, _tasks, _maxims, _routes, _due):
        try:
            parts.append(part(corpus, command))
        except (OSError, PensieveError) as error:
            parts.append(shortened(f"Part of this brief is missing: {error}", _LINE))
    return _capped("\n\n".join(filter(None, parts)), BRIEF_BUDGET)


def after_edit(folder: Path, files: Sequence[Path]) -> str:
    """Refresh what is derived from the notes, and give the findings of those among `files`."""
    # A note in a sub-project or another work tree belongs to the folder above it.
    start = next((file.parent for file in files if SCHEMA.folder in file.parts), folder)
    project = Project.find(start=start.resolve())
    paths = {credentials.mask(path) for file in files if (path := _note_path(project, file))}
    if not paths or not project.data_root.is_dir():
        return ""
    report = examine(Corpus.load(project))
    notices: list[str] = []
    with suppress(OSError, PensieveError):  # The findings matter more, and the next write does it.
        _refresh(report, notices)
    lines = [
        f"{each.path}:{each.line}: {each.severity} {each.code} {each.message} Fix: {each.fix}"
        for each in report.open
        if each.path in paths
    ]
    heading = f"`{launcher.command(report.corpus)} doctor` finds this in the edited note:"
    findings = _section(heading, lines, FINDINGS_BUDGET - _LINE)
    return _capped("\n".join([*notices, findings]).strip(), FINDINGS_BUDGET)


def _interruption(corpus: Corpus, command: str) -> str:
    if not recovery.awaiting(corpus.project):
        return ""
    return f"A write to the notes was interrupted. `{command} wal recover` settles it."


def _tasks(corpus: Corpus, command: str) -> str:
    from pensieve_docs.evolve.brief import resume

    whole = resume(project=corpus.project).text.strip()
    brief = shortened(whole, _TASKS)
    return brief if brief == whole else f"{brief}\n`{command} task resume` gives the rest."


def _maxims(corpus: Corpus, _: str) -> str:
    lines = [
        f"- {_gist(corpus, note)} ({note.key})"
        for note in corpus.notes.values()
        if note.layer == "maxim" and corpus.standing.is_binding(note)
    ]
    return _section("Maxims, which all work here follows:", lines, _MAXIMS)


def _routes(corpus: Corpus, _: str) -> str:
    from pensieve_docs.tools.sync_instructions.block import route_lines

    return _section("Pipelines, by the words that call for them:", route_lines(corpus), _ROUTES)


def _due(corpus: Corpus, command: str) -> str:
    today = clock.today()
    dated = ((corpus.due_date(note), note.key) for note in corpus.files if note.short_term)
    lines = [
        f"- {key}" for _, key in sorted(each for each in dated if each[0] and each[0] <= today)
    ]
    return _section(f"{len(lines)} note(s) due for review with `{command} refine`:", lines, _DUE)


def _gist(corpus: Corpus, note: Note) -> str:
    return shortened(gist(note, corpus.body(note)) or note.title, _LINE // 2)


def _section(heading: str, lines: Sequence[str], budget: int) -> str:
    shown = fitting((shortened(line, 2 * _LINE) for line in lines), budget)
    return "\n".join([heading, *shown, *and_more(len(lines) - len(shown))]) if lines else ""


def _capped(text: str, budget: int) -> str:
    return shortened(credentials.mask(text), budget)


def _note_path(project: Project, file: Path) -> str | None:
    """The path of the note that `file` is, whether the agent named it through a symlink or not."""
    for path in (Path(os.path.realpath(file.parent), file.name), Path(os.path.normpath(file))):
        if path.is_relative_to(project.data_root):
            is_note = place_of(path.relative_to(project.data_root).as_posix())
            return project.relative(path) if is_note else None
    return None


def _refresh(report: Report, notices: list[str]) -> None:
    state_files.GRAPH.write(report)
    corpus = report.corpus
    old = corpus.tree.read(corpus.path(state_file.FILE_NAME))
    for path, new in state_file.refreshed(corpus, report.state).items():
        with store.writer(corpus.project, timeout=_LOCK_SECONDS) as writer:
            notices += writer.notices
            writer.commit("hook", [store.Change(path, old, new)])
