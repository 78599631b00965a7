"""The log's segment files. Only the holder of the lock may call the methods that write."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from pensieve_docs.store import disk
from pensieve_docs.store.contents import ContentStore
from pensieve_docs.store.record import VERSION, Kind, Record, decode, encode, is_sound, signature

# Only the last segment changes, so this is the most that the doctor checks again after a write.
SEGMENT_BYTES = 1_000_000
OWN_STREAM = "log"

_SEGMENT_NAME = re.compile(r"([0-9]{12})-([0-9]{12})\.log")
_FIRST_BLOCK = 4096  # Most reads from the end want a record or two.
_LARGE_BLOCK = 2**18
_OPENING_BYTES = 120  # A line names its stream within these, and no record is shorter.

Answer = TypeVar("Answer")


class Segment(NamedTuple):
    """Its name holds both numbers, so that no damage to its content can lose them."""

    generation: int  # The sequence number of the last compaction, which voids earlier segments.
    start: int  # The sequence number of the CHECKPOINT that opens it.
    path: Path

    def has_damage(self) -> bool:
        """Check by the checksums alone, which is far quicker than decoding."""
        return not all(is_sound(line) for _, line in _lines_forward(self.path))


class _Checkpoint(msgspec.Struct, omit_defaults=True):
    generation: int
    summary_bytes: int = 0  # How much of what follows holds only the ends of finished runs.
    kept_bytes: int = 0  # All that compaction put here, those included.


class Damage(NamedTuple):
    segment: Path
    line: int


class DamagedLine(NamedTuple):
    place: Damage
    text: bytes


class Log:
    def __init__(self, folder: Path, project_root: Path) -> None:
        self.folder = folder
        self.project_root = project_root  # The paths in the log start here.
        self.contents = ContentStore(folder / "contents")

    def segments(self) -> list[Segment]:
        try:
            entries = list(os.scandir(self.folder))
        except (FileNotFoundError, NotADirectoryError):
            return []
        found = []
        for entry in entries:
            name = _SEGMENT_NAME.fullmatch(entry.name)
            if name and entry.is_file(follow_symlinks=False):
                found.append(Segment(int(name[1]), int(name[2]), Path(entry)))
        found.sort()
        return [segment for segment in found if segment.generation == found[-1].generation]

    def forward(
        self, *, holding: bytes = b"", without: bytes = b"", summaries: bool = True
    ) -> Iterator[Record | DamagedLine]:
        """Yield the lines, oldest first: only those `holding` some bytes and `without` others."""
        for segment in self.segments():
            start = 0 if summaries else _end_of_summaries(segment.path)
            for number, line in _lines_forward(segment.path, start):
                is_left_out = without and without in line[:_OPENING_BYTES]
                if holding in line and not is_left_out:
                    yield decode(line) or DamagedLine(Damage(segment.path, number), line)

    def backward(self, holding: bytes = b"", *, summaries: bool = True) -> Iterator[Record | None]:
        """Yield records from the newest on, reading no further. None stands for damage."""
        for segment in reversed(self.segments()):
            floor = 0 if summaries else _end_of_summaries(segment.path)
            for line in _lines_backward(segment.path, holding, floor):
                if not _is_torn(line):
                    yield decode(line)

    def records(self, stream: str) -> list[Record]:
        """Return the sound records of one stream, oldest first."""
        lines = self.forward(holding=signature(stream))
        found = [line for line in lines if isinstance(line, Record) and line.stream == stream]
        return sorted(found, key=attrgetter("sequence"))

    def damage(self) -> list[Damage]:
        """Find the damaged lines, by reading all of the log."""
        return [line.place for line in self.forward() if isinstance(line, DamagedLine)]

    def segment_bytes(self) -> int:
        return sum(segment.path.stat().st_size for segment in self.segments())

    def records_since_compaction(self) -> int:
        segments = self.segments()
        return _last_sequence(segments) - segments[-1].generation if segments else 0

    def bytes_since_compaction(self) -> int:
        segments = self.segments()
        if not segments:
            return 0
        return self.segment_bytes() - _checkpoint_of(segments[0].path)[0].kept_bytes

    def append(self, stream: str, id_: str, entries: Sequence[tuple[Kind, object]]) -> list[Record]:
        """Add all of these records, in one segment, or none of them."""
        segments = self.segments()
        last = _last_sequence(segments)
        if segments and segments[-1].path.stat().st_size < SEGMENT_BYTES:
            path = segments[-1].path
        else:
            last += 1
            generation = segments[-1].generation if segments else last
            path = self._start_segment(generation, last)
        records = [_new_record(last + n, stream, id_, *entry) for n, entry in enumerate(entries, 1)]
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
        """Cut off a torn last record, and return whether there was one."""
        segments = self.segments()
        if not segments:
            return False
        path = segments[-1].path
        last_line = next(_lines_backward(path), b"\n")
        if not _is_torn(last_line):
            return False
        os.truncate(path, path.stat().st_size - len(last_line))
        return True

    def rewrite(self, summaries: Iterable[Record], others: Iterable[Record]) -> None:
        """Replace the whole log, in the one step that names the new segment."""
        sequence = _last_sequence(self.segments()) + 1
        current = self._start_segment(sequence, sequence, _encoded(summaries), _encoded(others))
        for path in self.folder.iterdir():
            if path != current and not path.is_dir():
                with suppress(OSError):  # Windows refuses while it is read; next time, then.
                    path.unlink()

    def _start_segment(
        self, generation: int, start: int, summaries: bytes = b"", others: bytes = b""
    ) -> Path:
        path = self.folder / f"{generation:012}-{start:012}.log"
        data = _Checkpoint(generation, len(summaries), len(summaries) + len(others))
        checkpoint = encode(_new_record(start, OWN_STREAM, "", Kind.CHECKPOINT, data))
        disk.replace(path, [checkpoint, summaries, others], disk.PRIVATE)
        return path


def without_lock(read: Callable[[], Answer]) -> Answer:
    """Read the log, and start again if another process compacts it meanwhile."""
    while True:
        with suppress(FileNotFoundError):
            return read()


def _new_record(sequence: int, stream: str, id_: str, kind: Kind, data: object = None) -> Record:
    raw = msgspec.Raw(msgspec.json.encode(data))
    return Record(VERSION, sequence, datetime.now(UTC), stream, id_, kind, raw)


def _encoded(records: Iterable[Record]) -> bytes:
    return b"".join(map(encode, records))


def _last_sequence(segments: Sequence[Segment]) -> int:
    if not segments:
        return 0
    last = segments[-1]
    for line in _lines_backward(last.path):
        if record := decode(line):
            return max(last.start, record.sequence)
    return last.start


def _checkpoint_of(path: Path) -> tuple[_Checkpoint, int]:
    """Return the record that opens a segment, and its length. An empty one if it is damaged."""
    with path.open("rb") as file:
        line = file.readline()
    first = decode(line)
    if not first or first.kind != Kind.CHECKPOINT:
        return _Checkpoint(0), 0
    return first.read(_Checkpoint), len(line)


def _end_of_summaries(path: Path) -> int:
    checkpoint, length = _checkpoint_of(path)
    return length + checkpoint.summary_bytes


def _is_torn(line: bytes) -> bool:
    """Tell whether a line is cut short or being written. A whole one with a wrong end is damage."""
    return not line.endswith(b"\n") and not is_sound(line[:-1])


def _lines_forward(path: Path, start: int = 0) -> Iterator[tuple[int, bytes]]:
    """Yield the lines from the offset `start` on, and their numbers from there."""
    with path.open("rb") as file:
        file.seek(start)
        for number, line in enumerate(file, 1):
            if not _is_torn(line):
                yield number, line


def _lines_backward(path: Path, holding: bytes = b"", floor: int = 0) -> Iterator[bytes]:
    """Yield the lines past the offset `floor` that hold these bytes, with ends, the last first."""
    with path.open("rb") as file:
        end, size = file.seek(0, os.SEEK_END), _FIRST_BLOCK
        while end > floor:
            start = file.seek(max(floor, end - size))
            block = file.read(end - start)
            # The block's first line may have begun earlier, so it is left to the next block.
            first = 0 if start == floor else (block.find(b"\n") + 1 or len(block))
            stop = len(block)
            while stop > first and (hit := block.rfind(holding, first, stop - 1)) >= 0:
                begin = block.rfind(b"\n", 0, hit) + 1
                yield block[begin : block.find(b"\n", hit) + 1 or None]
                stop = begin
            found_no_line = first == len(block)
            if found_no_line or size < _LARGE_BLOCK:
                size *= 2
            end = start + first
