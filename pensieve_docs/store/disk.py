"""Writes that are on the disk when they return."""

import errno
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pensieve_docs.system.state import patiently, replacing

PRIVATE = 0o600

_ON_WINDOWS = os.name == "nt"

# For two atomic renames that Linux and macOS have, and that Python does not offer.
_CURRENT_FOLDER = -100  # AT_FDCWD
# How a kernel, a sandbox or a file system such as NFS says that it cannot do one.
_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EPERM)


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


def rename_over(new: Path, file: Path, *, backup: Path) -> None:
    """Rename `new` to `file` in one step. The file that was there ends up at `new` or `backup`."""
    if _exchange(new, file):
        return
    # A second name keeps the old file, though not one that an editor renames into place after it.
    with suppress(OSError, NotImplementedError):
        os.link(file, backup, follow_symlinks=False)
    patiently(new.replace, file)


def rename_to_new(new: Path, file: Path) -> None:
    """Rename `new` to `file`. Raises `FileExistsError` if there is one by now."""
    if _rename_without_replacing(new, file):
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


class _RenameFlag(NamedTuple):
    linux: int
    macos: int


_EXCHANGE = _RenameFlag(linux=2, macos=2)  # RENAME_EXCHANGE, RENAME_SWAP
_NO_REPLACE = _RenameFlag(linux=1, macos=4)  # RENAME_NOREPLACE, RENAME_EXCL


def _exchange(first: Path, second: Path) -> bool:
    """Give each of two files the other's name. False if that cannot be done here."""
    return _rename(first, second, _EXCHANGE)


def _rename_without_replacing(source: Path, target: Path) -> bool:
    """Rename, or raise `FileExistsError` if `target` exists. False if that cannot be done here."""
    return _rename(source, target, _NO_REPLACE)


def _rename(source: Path, target: Path, flag: _RenameFlag) -> bool:
    if os.name != "posix":
        return False
    import ctypes  # Only writers need it.

    system = ctypes.CDLL(None, use_errno=True)
    old, new = os.fsencode(source), os.fsencode(target)
    sys.audit("os.rename", os.fspath(source), os.fspath(target), -1, -1)  # As `os.rename` does.
    if hasattr(system, "renameat2"):
        failed = system.renameat2(_CURRENT_FOLDER, old, _CURRENT_FOLDER, new, flag.linux)
    elif hasattr(system, "renamex_np"):
        failed = system.renamex_np(old, new, flag.macos)
    else:
        return False
    if not failed:
        return True
    number = ctypes.get_errno()
    if number in _UNSUPPORTED:
        return False
    raise OSError(number, os.strerror(number), str(source), None, str(target))
