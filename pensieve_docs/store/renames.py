"""Two atomic renames that Linux and macOS have, and that Python does not offer."""

import errno
import os
import sys
from pathlib import Path
from typing import NamedTuple

_CURRENT_FOLDER = -100  # AT_FDCWD
# How a kernel, a sandbox or a file system such as NFS says that it cannot do one.
_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EPERM)


class _Flag(NamedTuple):
    linux: int
    macos: int


_EXCHANGE = _Flag(linux=2, macos=2)  # RENAME_EXCHANGE, RENAME_SWAP
_NO_REPLACE = _Flag(linux=1, macos=4)  # RENAME_NOREPLACE, RENAME_EXCL


def exchange(first: Path, second: Path) -> bool:
    """Give each of two files the other's name. False if that cannot be done here."""
    return _rename(first, second, _EXCHANGE)


def without_replacing(source: Path, target: Path) -> bool:
    """Raises `FileExistsError` if `target` exists. False if that cannot be done here."""
    return _rename(source, target, _NO_REPLACE)


def _rename(source: Path, target: Path, flag: _Flag) -> bool:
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
