"""One writer at a time. The system frees the lock when its holder dies, so none goes stale."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager

from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.store import checkout

_TIMEOUT_VARIABLE = "PENSIEVE_LOCK_TIMEOUT"
_TIMEOUT_SECONDS = 60


class BusyError(PensieveError):
    """Another process is writing."""


@contextmanager
def held(project: Project, timeout: float | None = None) -> Iterator[None]:
    import filelock  # Slow to import, and readers seldom need it.

    seconds = _configured_timeout() if timeout is None else timeout
    lock = filelock.FileLock(project.state_path(f"{checkout.FOLDER}/lock"))
    try:
        lock.acquire(seconds, poll_interval=0.01)
    except filelock.Timeout:
        raise BusyError(
            f"Nothing was written: another process was still writing after {seconds:g} seconds.",
            f"Try again when it has finished, or set {_TIMEOUT_VARIABLE} to wait longer.",
        ) from None
    try:
        yield
    finally:
        lock.release()


def _configured_timeout() -> float:
    value = os.environ.get(_TIMEOUT_VARIABLE) or _TIMEOUT_SECONDS
    try:
        if 0 <= float(value) < math.inf:
            return float(value)
    except ValueError:
        pass
    raise PensieveError(f"{_TIMEOUT_VARIABLE} is {value!r}.", "Set it to a number of seconds.")
