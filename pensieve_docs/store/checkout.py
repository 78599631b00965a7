"""Which log, and which buffer, are this checkout's own, and the lock on writing to them.

They are named after facts of the file system that a clone or a copy cannot bring along, and that
renaming the project does not change. Any other beside them is used only once it is adopted.

`git stash --all` deletes the state folder and later makes it anew, which changes those facts. So a
seal keeps the name as well, with a proof made of facts about `.git` that the stash leaves alone.
"""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from pensieve_docs.corpus import Project
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.errors import PensieveError
from pensieve_docs.store import disk
from pensieve_docs.store.log import Log

FOLDER = "wal"
_ANCHOR = f"{FOLDER}/anchor"
_SEAL = f"{FOLDER}/seal"
_SEAL_BYTES = 33  # A name, a space and a proof.
_ANY_NAME = "[0-9a-f]" * 16  # Only such names are shown to agents.

_TIMEOUT_VARIABLE = "PENSIEVE_LOCK_TIMEOUT"
_TIMEOUT_SECONDS = 60
_CANCEL_CHECK_SECONDS = 0.1

_is_cancelled: ContextVar[Callable[[], bool]] = ContextVar("is_cancelled", default=lambda: False)


def own_log(project: Project) -> Log:
    """Return this checkout's log, whose folder may not exist yet. Write nothing."""
    return Log(project.state_root / FOLDER / _own_name(project), project.root)


def own_buffer(project: Project) -> Path:
    return project.state_root / f"buffer-{_own_name(project)}.sqlite"


def other_logs(project: Project) -> list[Log]:
    folders = _others(project, own_log(project).folder, f"{_ANY_NAME}/")
    return [Log(folder, project.root) for folder in folders]


def other_buffers(project: Project) -> list[Path]:
    return _others(project, own_buffer(project), f"buffer-{_ANY_NAME}.sqlite")


def place_anchor(project: Project) -> None:
    """Settle the names of this checkout's log and buffer. Call it before the first write."""
    anchor = project.state_path(_ANCHOR)
    with suppress(FileExistsError):
        anchor.touch(exist_ok=False)  # Touching it again would change them.
        for folder in anchor.parents[:3]:
            disk.sync_folder(folder)
    _place_seal(project)


def _place_seal(project: Project) -> None:
    if _sealed_name(project):
        return
    if seal := _seal_for(project, _anchored_name(project)):
        # Or the stash may change the line ends of the log, which its checksums would not survive.
        disk.replace(project.state_path(f"{FOLDER}/.gitattributes"), [b"* -text\n"])
        disk.replace(project.state_path(_SEAL), [seal])


def _own_name(project: Project) -> str:
    return _sealed_name(project) or _anchored_name(project)


def _anchored_name(project: Project) -> str:
    root = project.root.stat()
    try:
        anchor = (project.state_root / _ANCHOR).lstat()
    except (FileNotFoundError, NotADirectoryError):
        anchor = root  # Nothing was written here yet, so this names what is absent.
    return revision_of(b"%d %d %d" % (root.st_ino, anchor.st_ino, anchor.st_mtime_ns))


def _sealed_name(project: Project) -> str | None:
    file = project.state_root / _SEAL
    if not file.is_file() or file.stat().st_size != _SEAL_BYTES:
        return None
    seal = file.read_bytes()
    name = seal.partition(b" ")[0].decode(errors="replace")
    return name if seal == _seal_for(project, name) else None


def _seal_for(project: Project, name: str) -> bytes | None:
    """Return the name with its proof, or None outside a repository."""
    for folder in (project.root, *project.root.parents):
        # Git writes one of these as it creates a repository or a work tree, and never again.
        for mark in (folder / ".git/description", folder / ".git"):
            if mark.is_file():
                status = mark.stat()
                facts = f"{name} {project.root.stat().st_ino} {status.st_ino} {status.st_mtime_ns}"
                return f"{name} {revision_of(facts.encode())}".encode()
    return None


def _others(project: Project, own: Path, pattern: str) -> list[Path]:
    others = []
    for path in sorted(own.parent.glob(pattern)):
        if path != own and project.contains(path) and not path.is_symlink():
            others.append(path)
    return others


class BusyError(PensieveError):
    """Another process is writing."""


@contextmanager
def locked(project: Project, timeout: float | None = None) -> Iterator[None]:
    """Hold the writer's lock. The system frees it when its holder dies, so none goes stale."""
    import filelock  # Slow to import, and readers seldom need it.

    seconds = _configured_timeout() if timeout is None else timeout
    lock = filelock.FileLock(project.state_path(f"{FOLDER}/lock"))
    deadline = time.monotonic() + seconds
    while not lock.is_locked:
        stop_if_cancelled()
        try:
            lock.acquire(min(seconds, _CANCEL_CHECK_SECONDS), poll_interval=0.01)
        except filelock.Timeout:
            if time.monotonic() >= deadline:
                raise BusyError(
                    "Nothing was written: another process was still writing after "
                    f"{seconds:g} seconds.",
                    f"Try again when it has finished, or set {_TIMEOUT_VARIABLE} to wait longer.",
                ) from None
    try:
        stop_if_cancelled()
        yield
    finally:
        lock.release()


@contextmanager
def cancellable(is_cancelled: Callable[[], bool]) -> Iterator[None]:
    """Let this thread's writes be called off until they begin. One that has begun is finished."""
    token = _is_cancelled.set(is_cancelled)
    try:
        yield
    finally:
        _is_cancelled.reset(token)


def stop_if_cancelled() -> None:
    if _is_cancelled.get()():
        raise BusyError("Nothing was written: the call was cancelled.", "Call again to write it.")


def _configured_timeout() -> float:
    value = os.environ.get(_TIMEOUT_VARIABLE) or _TIMEOUT_SECONDS
    try:
        if 0 <= float(value) < math.inf:
            return float(value)
    except ValueError:
        pass
    raise PensieveError(f"{_TIMEOUT_VARIABLE} is {value!r}.", "Set it to a number of seconds.")
