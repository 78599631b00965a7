"""The log's segment files. Only the holder of the lock may call the methods that write."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import msgspec

from pensieve_docs.store import disk
from pensieve_docs.store.record import VERSION, Kind, Record, decode, encode, is_sound, signature

SEGMENT_BYTES = 10_000_000

_OWN_STREAM = "log"
_SEGMENT_NAME = re.compile(r"([0-9]{12})-([0-9]{12})\.log")
_FIRST_BLOCK = 4096


class Segment(NamedTuple):
    """Its name holds both numbers, so that no damage to its content can lose them."""

    generation: int  # The sequence number of the last compaction, which voids earlier segments.
    start: int  # The sequence number of the CHECKPOINT that opens it.
    path: Path


class _Checkpoint(msgspec.Struct, omit_defaults=True):
    generation: int
    summary_bytes: int = 0  # How much of what follows holds only the ends of finished runs.


class Damage(NamedTuple):
    segment: Path
    line: int


class Contents(NamedTuple):
    records: list[Record]
    damage: list[Damage]


class Log:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self, stream: str | None = None) -> Contents:
        """Every record, or those of one stream, oldest first. Needs no lock."""
        wanted = signature(stream) if stream else b""
        contents = Contents([], [])
        for path, number, line in self._lines():
            if wanted not in line:
                continue
            if not (record := decode(line)):
                contents.damage.append(Damage(path, number))
            elif stream in (None, record.stream):
                contents.records.append(record)
        contents.records.sort(key=attrgetter("sequence"))
        return contents

    def backward(self, holding: bytes = b"", *, summaries: bool = True) -> Iterator[Record | None]:
        """Records from the newest on, read only as far as asked for. None stands for damage."""
        for segment in reversed(self._segments()):
            floor = 0 if summaries else _end_of_summaries(segment.path)
            for line in _lines_backward(segment.path, holding, floor):
                if line.endswith(b"\n"):
                    yield decode(line)

    def has_damage(self) -> bool:
        """By the checksums alone, which is far quicker than `read`."""
        return not all(is_sound(line) for _, _, line in self._lines())

    def since_compaction(self) -> int:
        segments = self._segments()
        return self._last_sequence(segments) - segments[-1].generation if segments else 0

    def append(self, stream: str, id_: str, entries: Sequence[tuple[Kind, object]]) -> list[Record]:
        """Add all of these records, in one segment, or none of them."""
        segments = self._segments()
        last = self._last_sequence(segments)
        if segments and segments[-1].path.stat().st_size < SEGMENT_BYTES:
            path = segments[-1].path
        else:
            last += 1
            path = self._start_segment(segments[-1].generation if segments else last, last)
        records = [_record(last + n, stream, id_, *entry) for n, entry in enumerate(entries, 1)]
        size = path.stat().st_size
        try:
            with path.open("ab") as file:
                file.writelines(map(encode, records))
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            os.truncate(path, size)
            raise
        return records

    def drop_torn_record(self) -> bool:
        for segment in self._segments()[-1:]:
            last = next(_lines_backward(segment.path), b"\n")
            if not last.endswith(b"\n"):
                os.truncate(segment.path, segment.path.stat().st_size - len(last))
                return True
        return False

    def rewrite(self, summaries: Iterable[Record], others: Iterable[Record]) -> None:
        """Replace the whole log, in the one step that names the new segment."""
        sequence = self._last_sequence(self._segments()) + 1
        current = self._start_segment(sequence, sequence, _encoded(summaries), _encoded(others))
        for path in self.folder.iterdir():
            if path != current:
                with suppress(OSError):  # Windows refuses while it is read; next time, then.
                    path.unlink()

    def _segments(self) -> list[Segment]:
        try:
            entries = list(os.scandir(self.folder))
        except (FileNotFoundError, NotADirectoryError):
            return []
        found = sorted(
            Segment(int(name[1]), int(name[2]), Path(entry))
            for entry in entries
            if (name := _SEGMENT_NAME.fullmatch(entry.name))
            and entry.is_file(follow_symlinks=False)
        )
        return [segment for segment in found if segment.generation == found[-1].generation]

    def _lines(self) -> Iterator[tuple[Path, int, bytes]]:
        for path, data in self._snapshot():
            for number, line in enumerate(io.BytesIO(data), 1):
                if line.endswith(b"\n"):  # Or it is torn, or is being written at this moment.
                    yield path, number, line

    def _snapshot(self) -> list[tuple[Path, bytes]]:
        while True:
            with suppress(FileNotFoundError):  # Another process has just compacted the log.
                return [(segment.path, segment.path.read_bytes()) for segment in self._segments()]

    def _last_sequence(self, segments: list[Segment]) -> int:
        if not segments:
            return 0
        newest = next(filter(None, map(decode, _lines_backward(segments[-1].path))), None)
        return max(segments[-1].start, newest.sequence if newest else 0)

    def _start_segment(
        self, generation: int, start: int, summaries: bytes = b"", others: bytes = b""
    ) -> Path:
        path = self.folder / f"{generation:012}-{start:012}.log"
        data = _Checkpoint(generation, len(summaries))
        checkpoint = encode(_record(start, _OWN_STREAM, "", Kind.CHECKPOINT, data))
        disk.replace(path, [checkpoint, summaries, others], disk.PRIVATE)
        return path


def _encoded(records: Iterable[Record]) -> bytes:
    return b"".join(map(encode, records))


def _end_of_summaries(path: Path) -> int:
    with path.open("rb") as file:
        line = file.readline()
    first = decode(line)
    if not first or first.kind != Kind.CHECKPOINT:
        return 0
    return len(line) + first.read(_Checkpoint).summary_bytes


def _record(sequence: int, stream: str, id_: str, kind: Kind, data: object) -> Record:
    raw = msgspec.Raw(msgspec.json.encode(data))
    return Record(VERSION, sequence, datetime.now(UTC), stream, id_, kind, raw)


def _lines_backward(path: Path, holding: bytes = b"", floor: int = 0) -> Iterator[bytes]:
    """The lines past the offset `floor` that hold these bytes, with their ends, the last first."""
    with path.open("rb") as file:
        end, size = file.seek(0, os.SEEK_END), _FIRST_BLOCK
        while end > floor:
            start = file.seek(max(floor, end - size))
            block = file.read(end - start)
            # The block's first line may have begun earlier: the next, larger block reads it whole.
            first = (block.find(b"\n") + 1 or len(block)) if start > floor else 0
            stop = len(block)
            while stop > first and (hit := block.rfind(holding, first, stop - 1)) >= 0:
                begin = block.rfind(b"\n", 0, hit) + 1
                yield block[begin : block.find(b"\n", hit) + 1 or None]
                stop = begin
            end, size = start + first, size * 2
