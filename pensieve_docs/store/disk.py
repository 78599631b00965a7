"""Writes that are on the disk when they return."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pensieve_docs.store import renames
from pensieve_docs.system.state import patiently, replacing

PRIVATE = 0o600

_ON_WINDOWS = os.name == "nt"


def create(path: Path, chunks: Iterable[bytes], mode: int | None = None) -> None:
    """Write a new file. Without a `mode` the umask decides, as for any other new file."""
    path.unlink(missing_ok=True)
    initial = 0o666 if mode is None else PRIVATE
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, initial)) as file:
        file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())
    # On Windows a mode can only make it read-only, and then it could not be taken back.
    if mode is not None and not _ON_WINDOWS:
        path.chmod(mode)


def replace(path: Path, chunks: Iterable[bytes], mode: int | None = None) -> None:
    """Give `path` this content in one step: a reader or a crash sees the old or the new."""
    with replacing(path) as temporary:
        create(Path(temporary), chunks, mode)
    sync_folder(path.parent)


def rename_over(new: Path, file: Path, *, aside: Path) -> None:
    """Rename `new` to `file` in one step. The file that was there ends up at `new` or `aside`."""
    if renames.exchange(new, file):
        return
    # A second name keeps the old file, though not one that an editor renames into place after it.
    with suppress(OSError, NotImplementedError):
        os.link(file, aside, follow_symlinks=False)
    patiently(new.replace, file)


def rename_to_new(new: Path, file: Path) -> None:
    """Rename `new` to `file`. Raises `FileExistsError` if there is one by now."""
    if renames.without_replacing(new, file):
        return
    if os.path.lexists(file):
        raise FileExistsError
    patiently(new.rename, file)  # On Windows, that never replaces.


def sync_folder(folder: Path) -> None:
    """Make new, renamed and deleted names last. Windows cannot open a folder; NTFS logs them."""
    if not _ON_WINDOWS:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def mode_of(path: Path) -> int:
    return stat.S_IMODE(path.stat().st_mode)
