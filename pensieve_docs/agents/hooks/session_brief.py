"""What an agent is told as a session starts."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pensieve_docs import autoload
from pensieve_docs.agents.hooks.events import Event
from pensieve_docs.corpus import Corpus, Note, Project, routes, seeds
from pensieve_docs.corpus.conclusion import conclusion_of
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve.brief import resume
from pensieve_docs.staleness import Scan
from pensieve_docs.staleness.changed_sources import changed_line
from pensieve_docs.store import recovery
from pensieve_docs.system import clock, utf8
from pensieve_docs.system.roots import Roots
from pensieve_docs.text import credentials
from pensieve_docs.text.budget import and_more, counted, fitting, shortened
from pensieve_docs.tools.shared import launcher
from pensieve_docs.tools.sync_instructions.block import route_line

# In tokens. Each part has a share of its own, so that a long one cannot crowd out the others.
BUDGET = 2000
_TASKS = 500
_TASK_NOTICES = 120
_MAXIMS = 600
_ROUTES = 450
_DUE = 120
_ONE_MAXIM = 45
_ONE_LINE = 180


def at_start(roots: Roots, event: Event) -> str:
    """Write the brief: unfinished tasks, what is due, and the maxims and routes that are news."""
    home = Roots.find(event.folders[0])
    is_inherited = roots in home.above()
    brief = _Brief(roots, event, home.root if is_inherited else roots.root)
    every = brief.opening, brief.recovery, brief.tasks, brief.maxims, brief.routes, brief.due
    parts = []
    for part in [brief.maxims] if is_inherited else every:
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
    def __init__(self, roots: Roots, event: Event, home: str) -> None:
        self._roots = roots
        self._event = event
        self._home = home  # The root of the project from which the agent names notes.
        self._corpus = Corpus.load(Project(*map(Path, roots)))
        self._command = launcher.command(self._corpus)

    @cached_property
    def _loaded(self) -> set[str]:
        """The paths of the files that the agent has loaded by itself."""
        event = self._event
        return autoload.loaded_on_disk(event.client, self._roots.root, event.start_folder)

    def _is_news(self, note: Note) -> bool:
        """Tell whether the team chose the note, and the agent has not read it."""
        return note.path not in self._loaded and not seeds.is_unedited(self._corpus, note.key)

    def opening(self) -> str:
        count, command = len(self._corpus.notes), self._command
        inherits = ", and inherits those above it" if self._roots.above() else ""
        return (
            f"This project keeps {counted(count, 'note')} in {self._corpus.path('')}{inherits}. "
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
        corpus = self._corpus
        every = (note for note in corpus.notes.values() if note.layer == "maxim")
        maxims = list(filter(self._is_news, filter(corpus.standing.is_binding, every)))
        with_sources = [note.key for note in maxims if note.has_field("sources")]
        changed = Scan(corpus, with_sources).changed_sources() if with_sources else {}
        lines = []
        for note in maxims:
            conclusion = shortened(conclusion_of(note, corpus.body(note)), _ONE_MAXIM)
            key = self._roots.key_from(self._home, note.key)
            about = ". ".join([key, *changed_line(changed.get(note.key, []))])
            lines.append(f"- {conclusion} ({about})")
        return section("Maxims that the team has adopted, quoted from its notes:", lines, _MAXIMS)

    def routes(self) -> str:
        instructions = ""
        for path in self._loaded:
            with suppress(OSError):
                instructions += utf8.text_of(Path(self._roots.root, path).read_bytes())
        lines = []
        for pipeline in filter(self._is_news, routes.routed_pipelines(self._corpus)):
            if not routes.names(self._corpus, instructions, pipeline):
                lines.append(route_line(pipeline))
        return section("Pipelines, by the words that call for them:", lines, _ROUTES)

    def due(self) -> str:
        today = clock.today()
        due = []
        for note in self._corpus.files:
            day = self._corpus.due_date(note)
            if day and day <= today:
                due.append((day, note.key))
        heading = f"{counted(len(due), 'note')} due for review with `{self._command} refine`:"
        return section(heading, [f"- {key}" for _, key in sorted(due)], _DUE)
