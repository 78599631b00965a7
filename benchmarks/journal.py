"""What a write costs on an empty log, and on one that has seen 100,000 records."""

import os
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from unittest.mock import patch

from pensieve_docs import evolve, store
from pensieve_docs.corpus import Project
from pensieve_docs.evolve.records import STREAM
from pensieve_docs.store import checkout
from pensieve_docs.tools import self_improve

RECORDS = 100_000
STEPS = ("fetch", "build", "test", "tag", "publish")
ROUNDS = 40


def measure(scratch: Path) -> dict[str, float]:
    """Median milliseconds of each kind of write on both logs, and the ratio of the two."""
    empty, used = _project(scratch / "journal-empty"), _project(scratch / "journal-used")
    _fill(used)
    times: dict[tuple[str, Project], list[float]] = {}
    for number in range(ROUNDS):
        # In turns, so that a busy moment slows both alike.
        for project in (empty, used) if number % 2 else (used, empty):
            for name, write in _writes(project, f"timed-{number}").items():
                start = perf_counter()
                write()
                times.setdefault((name, project), []).append(1000 * (perf_counter() - start))
    figures: dict[str, float] = {}
    for name in _writes(empty, ""):
        before, after = median(times[name, empty]), median(times[name, used])
        figures |= {f"{name}_empty_ms": before, f"{name}_compacted_ms": after}
        figures[f"{name}_ratio"] = after / before
    return figures


def _project(root: Path) -> Project:
    shutil.rmtree(root, ignore_errors=True)
    (root / ".pensieve").mkdir(parents=True)
    return Project.find(root)


def _writes(project: Project, id_: str) -> dict[str, Callable[[], object]]:
    journal = evolve.Journal(project)
    note = {"type": "knowledge", "title": id_, "body": "A fact."}
    return {
        "begin": partial(journal.begin, id_, "release"),
        "log": partial(journal.log, id_, "fetch", {"rows": 10}),
        "commit": partial(journal.commit, id_),
        "capture": partial(self_improve.run, project, note),
    }


def _fill(project: Project) -> None:
    """Repeat the records of one real run under new ids. Only this set-up goes without fsync."""
    with evolve.task("model", "release", project=project) as task:
        for step in STEPS:
            task.log(step, {step: "done"})
    model = [(record.kind, record.data) for record in store.records(project, STREAM)]
    with store.writer(project) as writer:
        log = checkout.own_log(project)
        with patch.object(os, "fsync"):
            for number in range(RECORDS // len(model) + 1):
                log.append(STREAM, f"run-{number}", model)
        writer.compact()
