"""What an agent is told as a session starts."""

from collections.abc import Sequence
from pathlib import Path

from pensieve_docs import autoload
from pensieve_docs.agents.hooks.events import Client
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.corpus.conclusion import conclusion_of
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve.brief import resume
from pensieve_docs.store import recovery
from pensieve_docs.system import clock
from pensieve_docs.system.roots import Roots
from pensieve_docs.text import credentials
from pensieve_docs.text.budget import and_more, counted, fitting, shortened
from pensieve_docs.tools.shared import launcher
from pensieve_docs.tools.sync_instructions.block import route_lines

# In tokens. Each part has a share of its own, so that a long one cannot crowd out the others.
BUDGET = 2000
_TASKS = 500
_TASK_NOTICES = 120
_MAXIMS = 600
_ROUTES = 450
_DUE = 120
_ONE_MAXIM = 45
_ONE_LINE = 180


def at_start(roots: Roots, client: Client) -> str:
    """Write the brief: unfinished tasks, binding maxims, routes, and what is due."""
    brief = _Brief(Corpus.load(Project(*map(Path, roots))), client)
    parts = []
    for part in (brief.opening, brief.recovery, brief.tasks, brief.maxims, brief.routes, brief.due):
        try:
            parts.append(part())
        except (OSError, PensieveError) as error:
            parts.append(shortened(f"Part of this brief is missing: {error}", _ONE_LINE // 2))
    return shortened(credentials.mask("\n\n".join(filter(None, parts))), BUDGET)


def section(heading: str, lines: Sequence[str], budget: int) -> str:
    """List as many lines as the budget allows, and count the rest. Empty if there are none."""
    if not lines:
        return ""
    shown = fitting((shortened(line, _ONE_LINE) for line in lines), budget)
    return "\n".join([heading, *shown, *and_more(len(lines) - len(shown))])


class _Brief:
    def __init__(self, corpus: Corpus, client: Client) -> None:
        self._corpus = corpus
        self._client = client
        self._command = launcher.command(corpus)

    def opening(self) -> str:
        count, command = len(self._corpus.notes), self._command
        return (
            f"This project keeps {counted(count, 'note')} in {self._corpus.path('')}. "
            f'`{command} recall "QUESTION"` searches them, and `{command} show KEY` prints one.'
        )

    def recovery(self) -> str:
        if not recovery.pending_transaction(self._corpus.project):
            return ""
        return f"A write to the notes was interrupted. `{self._command} wal recover` settles it."

    def tasks(self) -> str:
        resumed = resume(project=self._corpus.project)
        # They say that a record is damaged or that tasks were set aside, so they go first.
        notices = shortened("\n".join(resumed.notices), _TASK_NOTICES)
        whole = resumed.text.strip()
        text = shortened(whole, _TASKS)
        if text != whole:
            text += f"\n`{self._command} task resume` gives the rest."
        return f"{notices}\n{text}".strip()

    def maxims(self) -> str:
        lines = []
        loaded = autoload.loaded_files(self._client, self._corpus.tree)
        for note in self._corpus.notes.values():
            if note.layer != "maxim" or not self._corpus.standing.is_binding(note):
                continue
            if note.path not in loaded:
                conclusion = conclusion_of(note, self._corpus.body(note))
                lines.append(f"- {shortened(conclusion, _ONE_MAXIM)} ({note.key})")
        return section("Maxims that the team has adopted, quoted from its notes:", lines, _MAXIMS)

    def routes(self) -> str:
        heading = "Pipelines, by the words that call for them:"
        return section(heading, route_lines(self._corpus), _ROUTES)

    def due(self) -> str:
        today = clock.today()
        due = []
        for note in self._corpus.files:
            day = self._corpus.due_date(note)
            if day and day <= today:
                due.append((day, note.key))
        heading = f"{counted(len(due), 'note')} due for review with `{self._command} refine`:"
        return section(heading, [f"- {key}" for _, key in sorted(due)], _DUE)
