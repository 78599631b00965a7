"""The Activity page: this machine's writes, tasks and buffer.

No build holds any of it. The built page is an empty frame, which the preview server fills as it
answers a request. So the page is current, although a task's writes cause no rebuild.
"""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

from pensieve_docs import store
from pensieve_docs.corpus import Project
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve import brief, display, pattern_miner
from pensieve_docs.evolve.buffer import Buffer
from pensieve_docs.evolve.journal import Journal
from pensieve_docs.evolve.records import RunSummary
from pensieve_docs.site.site_contents import Page, Site
from pensieve_docs.store import Transaction, checkout, places, recovery
from pensieve_docs.store.queries import History
from pensieve_docs.system import state
from pensieve_docs.text import credentials
from pensieve_docs.tools.admin.undo import Obstacles
from pensieve_docs.tools.shared import launcher

PATH = "activity"
PLACEHOLDER = "<!-- pensieve:activity -->"

# The page is sent whole whenever anything changes, so each part of it is bounded.
_DAYS = 30
_RUNS_CHARTED = 40
_ROWS_SHOWN = 50
_DIFF_LINES = 400
_LINE_CHARACTERS = 1000


class _Day(NamedTuple):
    date: date
    successes: int
    failures: int

    @property
    def total(self) -> int:
        return self.successes + self.failures


def add_activity_page(site: Site) -> None:
    """Add the page's empty frame, which the preview server fills."""
    assets = {kind: site.add_asset(f"activity/activity.{kind}") for kind in ("css", "js")}
    html = site.render("activity/page.html", PATH, placeholder=PLACEHOLDER, **assets)
    site.add_page(Page(PATH, site.publication.strings["activity"], html, nav=70, wide=True))


def revision(project: Project, built: float) -> str:
    """Return a digest that changes whenever the page would, without reading the log.

    `built` is the time of the last build, which follows the edits that can stop an undo.
    """
    stamps: list[object] = [date.today(), built]
    for place in places.own_places(project):
        files = *checkout.own_log(place).folder.glob("*.log"), checkout.own_buffer(place)
        stamps += map(state.signature, files)
    return digest(stamps)


def content(site: Site, built: float = 0) -> str:
    """Render what goes in the frame at this moment."""
    project = site.publication.corpus.project
    current = revision(project, built)
    try:
        return site.render("activity/content.html", PATH, revision=current, **_values(site))
    except (PensieveError, OSError) as error:
        problem = credentials.mask(str(error))
        return site.render("activity/problem.html", PATH, revision=current, problem=problem)


def _values(site: Site) -> dict[str, object]:
    corpus = site.publication.corpus
    journal, buffer = Journal(corpus.project), Buffer(corpus.project)
    history, runs = store.history(corpus.project), journal.runs()
    found, pensieve = pattern_miner.mine(runs), launcher.command(corpus)
    tasks = journal.unfinished(failed=True)
    return {
        "tasks": [(task, brief.writes_since(task, history)) for task in tasks[:_ROWS_SHOWN]],
        "task_count": len(tasks),
        "interrupted": recovery.pending_transaction(corpus.project),
        "history": history,
        "status_of": partial(_status_of, history),
        "obstacle_to": Obstacles(corpus.project, history).of,
        "items": buffer.items(),
        "buffer": buffer.stats(),
        "run_count": len(runs),
        "days": _days(runs),
        "patterns": [(each, _last_runs(runs, each.type)) for each in found.patterns[:_ROWS_SHOWN]],
        "too_few": found.too_few_runs[:_ROWS_SHOWN],
        "shown": _ROWS_SHOWN,
        "command": lambda *words: f"{pensieve} {shlex.join(words)}",
        "diff_of": _diff_of,
        "duration": partial(_duration, site.publication.strings),
        "text": display,
    }


def _status_of(history: History, transaction: Transaction) -> str:
    """Name the status's interface string. An earlier release's undo may have skipped files."""
    if transaction.id not in history.undone:
        return transaction.status
    return "partly_undone" if history.left_by_undo(transaction) else "undone"


def _duration(strings: Mapping[str, str], seconds: float) -> str:
    """Format a time in the largest unit of which it is at least two."""
    for unit, length in (("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return strings[f"activity_{unit}"].format(count=seconds / length)
    return strings["activity_seconds"].format(count=seconds)


def _last_runs(runs: Sequence[RunSummary], type_: str) -> list[RunSummary]:
    return [run for run in runs if run.type == type_][-_RUNS_CHARTED:]


def _days(runs: Sequence[RunSummary]) -> list[_Day]:
    counts = Counter((run.ended.astimezone().date(), run.success) for run in runs)
    days = (date.today() - timedelta(days=ago) for ago in reversed(range(_DAYS)))
    return [_Day(day, counts[day, True], counts[day, False]) for day in days]


def _diff_of(transaction: Transaction) -> tuple[list[str], int]:
    """Return the diff's first lines, and how many more there are."""
    lines = transaction.diff().splitlines()
    return [line[:_LINE_CHARACTERS] for line in lines[:_DIFF_LINES]], len(lines[_DIFF_LINES:])
