"""What files held. Each content is stored once, beside the log, under its SHA-256."""

import gzip
import hashlib
import io
import os
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Self

from pensieve_docs.store import disk

Opener = Callable[[], io.BufferedIOBase]

_CHUNK_BYTES = 2**18  # So that an attachment is never in memory whole.
_FASTEST = 1  # The level of compression: a write waits for it.


@dataclass(frozen=True)
class Content:
    """A regular file, or a symlink whose bytes are its target. They are read only when needed."""

    digest: str
    size: int
    mode: int | None
    symlink: bool
    open: Opener = field(compare=False, repr=False)

    @classmethod
    def of(cls, data: bytes, mode: int | None = None, *, symlink: bool = False) -> Self:
        digest = hashlib.sha256(data).hexdigest()
        return cls(digest, len(data), mode, symlink, partial(io.BytesIO, data))

    def chunks(self) -> Iterator[bytes]:
        """Yield the bytes. If they are wrong, raise `LostContentError` by the end at the latest."""
        seen, left = hashlib.sha256(), self.size
        try:
            with self.open() as file:
                while chunk := file.read(min(left, _CHUNK_BYTES)):
                    seen.update(chunk)
                    left -= len(chunk)
                    yield chunk
        except (OSError, EOFError, zlib.error):
            raise LostContentError from None
        if seen.hexdigest() != self.digest:
            raise LostContentError

    def read(self) -> bytes:
        return b"".join(self.chunks())

    def is_intact(self) -> bool:
        try:
            for _ in self.chunks():
                pass
        except LostContentError:
            return False
        return True

    def is_at(self, file: Path) -> bool:
        """Tell whether `file` has this content, whatever its mode."""
        if file.is_symlink():
            target = os.fsencode(file.readlink())
            return self.symlink and hashlib.sha256(target).hexdigest() == self.digest
        if self.symlink or not file.is_file() or file.stat().st_size != self.size:
            return False
        with file.open("rb") as opened:
            return hashlib.file_digest(opened, "sha256").hexdigest() == self.digest


class LostContentError(OSError):
    def __init__(self) -> None:
        super().__init__(0, "the log's copy of a file is damaged or gone")


class ContentStore:
    """Only the holder of the lock may call the methods that write."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def opener(self, digest: str) -> Opener:
        return partial(_open_compressed, self._file(digest))

    def save(self, contents: Collection[Content]) -> None:
        """Store the contents. They are on the disk when this returns."""
        # One that is there already may have been torn by a crash, so it is checked.
        absent = {each.digest: each for each in contents if not self._has(each)}
        if not absent:
            return
        if not self._folder.exists():
            self._folder.mkdir()
            disk.sync_folder(self._folder.parent)
        for digest, content in absent.items():
            compressed = gzip.compress(content.read(), _FASTEST, mtime=0)
            disk.create(self._file(digest), [compressed], disk.PRIVATE)
        disk.sync_folder(self._folder)

    def stored_bytes(self, digest: str) -> int:
        try:
            return self._file(digest).stat().st_size
        except FileNotFoundError:
            return 0

    def total_bytes(self) -> int:
        return sum(file.stat().st_size for file in self._files())

    def keep_only(self, digests: Collection[str]) -> None:
        for file in self._files():
            if file.name.removesuffix(".gz") not in digests:
                with suppress(OSError):  # Windows refuses while it is read; next time, then.
                    os.unlink(file)  # noqa: PTH108

    def _has(self, content: Content) -> bool:
        stored = Content(content.digest, content.size, None, False, self.opener(content.digest))
        return stored.is_intact()

    def _file(self, digest: str) -> Path:
        return self._folder / f"{digest}.gz"

    def _files(self) -> list[os.DirEntry[str]]:
        try:
            return list(os.scandir(self._folder))
        except FileNotFoundError:
            return []


def open_regular(file: Path) -> io.BufferedIOBase:
    """Open only a regular file. A log from a clone could name a pipe, which never answers."""
    if not file.is_file():
        raise LostContentError
    return file.open("rb")


def _open_compressed(file: Path) -> io.BufferedIOBase:
    if not file.is_file():
        raise LostContentError
    return gzip.GzipFile(file)
