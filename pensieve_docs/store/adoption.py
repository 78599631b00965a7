"""Logs and buffers that came with a copy, a clone or a restored backup.

Their writes are never replayed. All else in them is taken over only when the user asks, since a
cloned repository could have put any text there, and agents read it.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from operator import add, attrgetter
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from pensieve_docs.corpus import Project
from pensieve_docs.store import checkout, compaction, places
from pensieve_docs.store.compaction import Runs
from pensieve_docs.store.log import Log
from pensieve_docs.store.record import Record, signature
from pensieve_docs.store.transaction import STREAM
from pensieve_docs.text.budget import counted, listed


class Adoption(NamedTuple):
    finished: int  # Runs taken over.
    open: list[str]
    skipped: list[str]  # Open runs whose id has been used here since.
    kept: list[str]  # Where the logs and buffers are now.
    keys: int = 0  # Taken over from buffers.

    def plus(self, other: "Adoption") -> "Adoption":
        return Adoption(*map(add, self, other))

    def as_text(self) -> str:
        if not self.kept:
            return "There is no log or buffer from another checkout."
        tasks = f"{self.finished} finished and {counted(len(self.open), 'open task')}"
        lines = [f"Took over {tasks}, and {counted(self.keys, 'key')} of the buffer."]
        lines += [f"`{id_}` was left out: that id has been used here." for id_ in self.skipped]
        lines += [f"What was there is now {path}." for path in self.kept]
        return "\n".join(lines)


def left_behind(project: Project) -> list[str]:
    """Return a notice if another checkout's logs or buffers lie here."""
    paths = []
    for place in places.own_places(project):
        paths += [log.folder for log in checkout.other_logs(place)] + checkout.other_buffers(place)
    if not paths:
        return []
    notice = (
        "This project was copied, cloned, or restored from a backup or a stash, so its earlier "
        "changes cannot be undone, and any tasks and buffer that came with it are not used. "
        "If they are your own, `pensieve wal adopt` takes them over. "
        f"If not, delete {listed([project.relative(path) for path in paths])}."
    )
    return [notice]


def adopt(project: Project, log: Log) -> Adoption:
    """Put the other logs' runs before those of `log`. Safe to interrupt and to run again."""
    others, own = checkout.other_logs(project), _run_records(log)
    known_records = set(map(_identity, own))
    used_ids = {record.id for record in own}
    taken, skipped = [], set()
    for record in _worth_adopting(others):
        if _identity(record) in known_records:
            continue
        if record.id in used_ids and not record.ends_run:
            skipped.add(record.id)
        else:
            taken.append(record)
    if taken:
        first = min((record.sequence for record in own), default=0) - len(taken)
        earlier = [replace(record, sequence=n) for n, record in enumerate(taken, first)]
        compaction.compact(project, log, earlier)
    return Adoption(
        finished=sum(record.ends_run for record in taken),
        open=sorted({record.id for record in taken if not record.ends_run}),
        skipped=sorted(skipped),
        kept=[archive_adopted(project, other.folder) for other in others],
    )


def archive_adopted(project: Project, adopted: Path) -> str:
    place = project.state_path(f"kept/adopted/{datetime.now(UTC):%Y%m%d-%H%M%S}-{adopted.name}")
    return project.relative(adopted.rename(place))


def _worth_adopting(logs: Sequence[Log]) -> list[Record]:
    unique = {}  # A copy of a copy holds some records twice.
    for log in logs:
        unique.update({_identity(record): record for record in _run_records(log)})
    runs = Runs(sorted(unique.values(), key=attrgetter("time")))
    return [*runs.summaries, *runs.open_records]


def _run_records(log: Log) -> list[Record]:
    lines = log.forward(without=signature(STREAM))
    return [line for line in lines if isinstance(line, Record)]


def _identity(record: Record) -> tuple[object, ...]:
    return record.stream, record.id, record.kind, record.time, bytes(record.data)
