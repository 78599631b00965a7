"""One line of the log: a CRC-32, a space, and a JSON object."""

import zlib
from datetime import datetime
from enum import StrEnum
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct

from pensieve_docs.errors import PensieveError

VERSION = 2

Data = TypeVar("Data")


class Kind(StrEnum):
    BEGIN = "BEGIN"
    DATA = "DATA"
    COMMIT = "COMMIT"
    ABORT = "ABORT"
    CHECKPOINT = "CHECKPOINT"
    LOST = "LOST"  # Stands where damage may have taken a record of an open run.


class Record(Struct, frozen=True, gc=False):
    """Records with one `stream` and `id`, from a BEGIN to a COMMIT or ABORT, make a run."""

    version: int
    sequence: int
    time: Annotated[datetime, Meta(tz=True)]
    stream: str
    id: str
    kind: Kind
    data: Raw

    @property
    def ends_run(self) -> bool:
        return self.kind in (Kind.COMMIT, Kind.ABORT)

    def read(self, type_: type[Data]) -> Data:
        """Decode the data that was appended, as `type_`."""
        try:
            return msgspec.json.decode(self.data, type=type_)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise PensieveError(
                f"Record {self.sequence} of the log does not hold what it should: {error}.",
                "Move the wal/ folder out of .pensieve/.state/ to start a new log.",
            ) from None


class _RecordVersion(Struct):
    version: int


_RECORD = msgspec.json.Decoder(Record)
_VERSIONED = msgspec.json.Decoder(_RecordVersion)


def encode(record: Record) -> bytes:
    body = msgspec.json.encode(record)
    return b"%08x %b\n" % (zlib.crc32(body), body)


def is_sound(line: bytes) -> bool:
    """Tell whether the line's checksum is right."""
    return line[:9] == b"%08x " % zlib.crc32(line[9:].removesuffix(b"\n"))


def decode(line: bytes) -> Record | None:
    """Return the record on this line, or None if the line is damaged."""
    if not is_sound(line):
        return None
    body = line[9:]
    try:
        if _VERSIONED.decode(body).version > VERSION:
            raise PensieveError(
                "The log was written by a newer release of Pensieve Docs.",
                "Run `pensieve upgrade`, or use that release.",
            )
        return _RECORD.decode(body)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def signature(stream: str, id_: str | None = None) -> bytes:
    """Return bytes that each line of a stream, or of one id in it, holds: a quick filter."""
    fields = {"stream": stream} if id_ is None else {"stream": stream, "id": id_}
    return msgspec.json.encode(fields)[1:-1]
