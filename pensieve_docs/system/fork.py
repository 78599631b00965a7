"""Running a job in a copy of this process, which need not import again what this one has loaded."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import NoReturn


def is_safe() -> bool:
    # Windows cannot fork, and on macOS or beside other threads a copy may deadlock.
    return sys.platform == "linux" and threading.active_count() == 1


class Fork:
    """Starts at once. The job returns its exit code."""

    def __init__(self, job: Callable[[], int]) -> None:
        _flush()  # Or both processes would print what is still buffered.
        self._code: int | None = None
        self._pid = os.fork()
        if self._pid == 0:
            gc.freeze()  # A collection would copy all the memory that the two share.
            _exit_after(job)

    def wait(self) -> int:
        """The job's exit code."""
        if self._code is None:
            self._code = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        return self._code

    def stop(self) -> None:
        """End the job, if it has not ended."""
        if self._code is None:
            os.kill(self._pid, signal.SIGTERM)
        self.wait()


def _exit_after(job: Callable[[], int]) -> NoReturn:
    """However the job ends, the copy must not go on to do what the original does next."""
    code = 1
    try:
        code = job()
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        try:
            _flush()
        finally:
            os._exit(code)


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        if stream:  # A scheduler may have closed it.
            stream.flush()
