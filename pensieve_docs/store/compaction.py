"""Keeping the log short, and free of damage."""

import logging
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from pensieve_docs.corpus import Project
from pensieve_docs.store.backups import keep
from pensieve_docs.store.log import OWN_STREAM, Damage, DamagedLine, Log
from pensieve_docs.store.record import VERSION, Kind, Record, signature
from pensieve_docs.store.transaction import (
    STREAM,
    UNDO_DEPTH,
    Transaction,
    newest_first,
    save_steps,
)
from pensieve_docs.text.budget import counted

# Compaction is due at any of these three. Together they keep a log under 64 MB.
EVERY_RECORDS = 1000
EVERY_BYTES = 8_000_000  # Of records.
MOST_CONTENT_BYTES = 48_000_000
# What it leaves for undo: well below the above, or it would be due again at the next write.
UNDO_BYTES = 32_000_000

_logger = logging.getLogger(__name__)

SUMMARIES_KEPT = 10_000


class Compaction(NamedTuple):
    kept: int  # Records.
    dropped: int
    notices: list[str]

    def as_json(self) -> dict[str, Any]:
        return {"kept": self.kept, "dropped": self.dropped}

    def as_text(self) -> str:
        return f"Kept {self.kept} records, dropped {self.dropped}."


def has_many_records(log: Log) -> bool:
    too_many = log.records_since_compaction() >= EVERY_RECORDS
    return too_many or log.bytes_since_compaction() > EVERY_BYTES


def has_much_content(log: Log) -> bool:
    return log.contents.total_bytes() > MOST_CONTENT_BYTES


def compact(
    project: Project, log: Log, earlier: Sequence[Record] = (), without: str = ""
) -> Compaction:
    """Rewrite the log with only what is worth keeping. Recover first: unended transactions go.

    `earlier` records, numbered below the log's own, become part of it. Its own records of the
    stream `without` are dropped.
    """
    total = len(earlier)

    def lines_counted() -> Iterator[Record | DamagedLine]:
        nonlocal total
        for line in log.forward():
            total += isinstance(line, Record) and line.stream != OWN_STREAM
            if not (isinstance(line, Record) and line.stream == without):
                yield line

    runs = Runs(chain(earlier, lines_counted()))
    notices = list(_keep_damaged(project, runs.damage))
    transactions, digests = _worth_keeping(log)
    others = runs.open_records
    for transaction in transactions:
        others += transaction.records
    by_age = attrgetter("sequence")
    log.rewrite(sorted(runs.summaries, key=by_age), sorted(others, key=by_age))
    log.contents.keep_only(digests)

    kept = sum(record.kind != Kind.LOST for record in (*runs.summaries, *others))
    _logger.debug("Compacted the log from %d records to %d", total, kept)
    return Compaction(kept, max(total - kept, 0), notices)


def _worth_keeping(log: Log) -> tuple[list[Transaction], set[str]]:
    """Return the latest transactions that can be undone, and the digests of their contents."""
    kept: list[Transaction] = []
    digests: set[str] = set()
    depth = used_bytes = 0
    for found in newest_first(log):
        if found.status != "committed" and not found.may_be_elsewhere:
            continue
        transaction = _in_current_format(found)
        new = {content.digest for step in transaction.steps for content in step.contents} - digests
        used_bytes += sum(map(log.contents.stored_bytes, new))
        used_bytes += sum(len(record.data) for record in transaction.records)
        # The last change can always be undone, however large it is.
        if depth and used_bytes > UNDO_BYTES:
            break
        kept.append(transaction)
        digests |= new
        depth += not transaction.is_upkeep and transaction.status != "aborted"
        if depth == UNDO_DEPTH:
            break
    return kept, digests


def _in_current_format(transaction: Transaction) -> Transaction:
    """Convert a transaction of format 1, which held each file's content in its record."""
    if transaction.records[0].version == VERSION:
        return transaction
    steps = iter(save_steps(transaction.log, transaction.steps))
    records = []
    for record in transaction.records:
        data = record.data
        if record.kind == Kind.DATA:
            data = msgspec.Raw(msgspec.json.encode(next(steps)))
        records.append(replace(record, version=VERSION, data=data))
    return Transaction(records, transaction.log)


def _keep_damaged(project: Project, damage: Sequence[Damage]) -> Iterator[str]:
    for segment in dict.fromkeys(place.segment for place in damage):
        lines = [place.line for place in damage if place.segment == segment]
        copy = keep(project, "damaged", segment.name, segment.read_bytes())
        yield (
            f"The log had {counted(len(lines), 'damaged record')}, "
            f"the first on line {lines[0]} of "
            f"{segment.name}. That file is kept as {copy}; the sound records stay in the log."
        )


class Runs:
    """Open runs whole, and the last record of each run that has ended. Lines come oldest first."""

    def __init__(self, lines: Iterable[Record | DamagedLine]) -> None:
        self.open: dict[tuple[str, str], list[Record]] = {}  # By stream and id.
        self.damage: list[Damage] = []
        self._ended = defaultdict[str, deque[Record]](lambda: deque(maxlen=SUMMARIES_KEPT))
        for line in lines:
            if isinstance(line, DamagedLine):
                self._add_damage(line)
            elif line.stream not in (STREAM, OWN_STREAM):
                self._add(line)

    @classmethod
    def still_open(cls, log: Log) -> "Runs":
        """Read the runs, skipping transactions and older summaries: nearly all of a log."""
        return cls(log.forward(without=signature(STREAM), summaries=False))

    @property
    def summaries(self) -> list[Record]:
        return [record for ended in self._ended.values() for record in ended]

    @property
    def open_records(self) -> list[Record]:
        return [record for run in self.open.values() for record in run]

    def _add(self, record: Record) -> None:
        if record.ends_run:
            self.open.pop((record.stream, record.id), None)
            self._ended[record.stream].append(record)
        else:
            self.open.setdefault((record.stream, record.id), []).append(record)

    def _add_damage(self, line: DamagedLine) -> None:
        """Mark the run that lost this line or, if the line no longer says, each that may have."""
        self.damage.append(line.place)
        suspects = [name for name in self.open if signature(*name) in line.text]
        is_of_no_run = signature(STREAM) in line.text or signature(OWN_STREAM) in line.text
        if not suspects and not is_of_no_run:
            suspects = list(self.open)
        for name in suspects:
            run = self.open[name]
            run.append(replace(run[-1], version=VERSION, kind=Kind.LOST, data=Raw(b"null")))
