"""Keeping the log short, and free of damage."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import filterfalse
from typing import NamedTuple

from pensieve_docs.corpus import Project
from pensieve_docs.store.backups import keep
from pensieve_docs.store.log import Damage, Log
from pensieve_docs.store.record import Kind, Record
from pensieve_docs.store.transaction import STREAM, UNDO_DEPTH, transactions_in

EVERY_RECORDS = 1000
SUMMARIES_KEPT = 10_000


class Compaction(NamedTuple):
    kept: int
    dropped: int
    notices: list[str]


def compact(project: Project, log: Log, earlier: Sequence[Record] = ()) -> Compaction:
    """Call it after recovery: it drops any transaction that has not ended.

    `earlier` records, numbered below the log's own, become part of it.
    """
    records, damage = log.read()
    notices = list(_keep_damaged(project, damage))
    records = [record for record in (*earlier, *records) if record.kind != Kind.CHECKPOINT]
    wanted = {record.sequence for record in (*_transactions(records), *runs(records))}
    kept = [record for record in records if record.sequence in wanted]
    log.rewrite(filter(_is_summary, kept), filterfalse(_is_summary, kept))
    return Compaction(len(kept), len(records) - len(kept), notices)


def _is_summary(record: Record) -> bool:
    return record.ends_run and record.stream != STREAM


def _transactions(records: Sequence[Record]) -> Iterator[Record]:
    committed = [t for t in transactions_in(records) if t.status == "committed"]
    for transaction in committed[-UNDO_DEPTH:]:
        yield from transaction.records


def runs(records: Sequence[Record]) -> Iterator[Record]:
    """Of the other streams: open runs whole, and the last record of each run that has ended."""
    open_runs: defaultdict[tuple[str, str], list[Record]] = defaultdict(list)
    summaries: defaultdict[str, list[Record]] = defaultdict(list)
    for record in records:
        if record.stream == STREAM or record.kind == Kind.CHECKPOINT:
            continue
        if record.ends_run:
            open_runs.pop((record.stream, record.id), None)
            summaries[record.stream].append(record)
        else:
            open_runs[record.stream, record.id].append(record)
    for ended in summaries.values():
        yield from ended[-SUMMARIES_KEPT:]
    for run in open_runs.values():
        yield from run


def _keep_damaged(project: Project, damage: Sequence[Damage]) -> Iterator[str]:
    for segment in dict.fromkeys(place.segment for place in damage):
        lines = [place.line for place in damage if place.segment == segment]
        copy = keep(project, "damaged", segment.name, segment.read_bytes())
        yield (
            f"The log had {len(lines)} damaged record(s), the first on line {lines[0]} of "
            f"{segment.name}. That file is kept as {copy}; the sound records stay in the log."
        )
