"""Keeping the log short, and free of damage."""

import logging
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from pensieve_docs.corpus import Project
from pensieve_docs.store.backups import keep
from pensieve_docs.store.log import OWN_STREAM, Damage, DamagedLine, Log
from pensieve_docs.store.record import VERSION, Kind, Record
from pensieve_docs.store.runs import Runs
from pensieve_docs.store.transaction import UNDO_DEPTH, Transaction, newest_first, save_steps

# Compaction is due at any of these three. Together they keep a log under 64 MB.
EVERY_RECORDS = 1000
EVERY_BYTES = 8_000_000  # Of records.
MOST_CONTENT_BYTES = 48_000_000
# What it leaves for undo: well below the above, or it would be due again at the next write.
UNDO_BYTES = 32_000_000

_logger = logging.getLogger(__name__)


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
    """Call it after recovery: it drops any transaction that has not ended.

    `earlier` records, numbered below the log's own, become part of it. Its own records of the
    stream `without` are dropped.
    """
    total = len(earlier)

    def counted() -> Iterator[Record | DamagedLine]:
        nonlocal total
        for line in log.forward():
            total += isinstance(line, Record) and line.stream != OWN_STREAM
            if not (isinstance(line, Record) and line.stream == without):
                yield line

    runs = Runs(chain(earlier, counted()))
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
    """The latest transactions that can be undone, and the digests of their contents."""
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
    """Format 1 held each file's content in its record."""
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
            f"The log had {len(lines)} damaged record(s), the first on line {lines[0]} of "
            f"{segment.name}. That file is kept as {copy}; the sound records stay in the log."
        )
