"""The runs in the streams other than `files`, such as tasks: which are open, and which ended."""

from collections import defaultdict, deque
from collections.abc import Iterable

from msgspec import Raw
from msgspec.structs import replace

from pensieve_docs.store.log import OWN_STREAM, Damage, DamagedLine, Log
from pensieve_docs.store.record import VERSION, Kind, Record, signature
from pensieve_docs.store.transaction import STREAM

SUMMARIES_KEPT = 10_000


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
        """Skips the transactions and the older summaries, which are nearly all of a log."""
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
