"""Running jobs in forked copies of this process, to use more cores or to spare its imports.

Helpers are forked, so the function may be a closure over a whole corpus. They are not a pool: a
pool's idle workers would outlive a killed parent, and keep the writer's lock that they inherited.
"""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from time import perf_counter
from typing import TYPE_CHECKING, Generic, NoReturn, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_PROCESSES = 4  # More cost memory and gain little, since parts of every job are serial.
_BATCH_SECONDS = 0.03  # Long enough to hide the cost of sending a batch's results.
_WORTH_FORKING_SECONDS = 0.25  # Forking, and the memory that is then copied, cost about a tenth.
_PIPE_BYTES = 2**20  # Room for a few batches lets a helper work ahead.

_allowed_cores = _MOST_PROCESSES  # A helper is allowed fewer.


def imap(
    function: Callable[[Item], Result], items: Sequence[Item]
) -> Generator[Result, None, None]:
    """Yield `function` of each item, in order.

    It may run in another process, so whatever it changes in memory may be lost.
    """
    yield from map(function, items[:1])  # It pays for lazy imports.
    done = 1
    while done < len(items):
        batch_size, seconds = 0, 0.0
        while done < len(items) and seconds < _BATCH_SECONDS:
            start = perf_counter()
            result = function(items[done])
            seconds += perf_counter() - start
            done, batch_size = done + 1, batch_size + 1
            yield result
        # That batch tells how long the rest will take. A core that was busy may be free by now.
        seconds_left = (len(items) - done) * seconds / batch_size
        if seconds_left > _WORTH_FORKING_SECONDS and _processes() > 1:
            starts = range(done, len(items), batch_size)
            yield from _in_turns(function, [items[each : each + batch_size] for each in starts])
            return


def _in_turns(
    function: Callable[[Item], Result], batches: Sequence[Sequence[Item]]
) -> Iterator[Result]:
    """Yield the results in order. This process and each helper take the batches in turn."""
    processes = _processes()
    with ExitStack() as stack:
        helpers = {}
        for turn in range(1, processes):
            helpers[turn] = stack.enter_context(_helper(function, batches[turn::processes]))
        for number, batch in enumerate(batches):
            helper = helpers.get(number % processes)
            if helper and (results := helper.receive()) is not None:
                yield from results
            else:
                # If a helper failed, its work is done again here, where the error can be reported.
                yield from map(function, batch)


class Job(Generic[Result]):
    """Work that a helper may be doing. If none is, or it fails, `result` does the work."""

    def __init__(self, work: Callable[[], Result], helper: "_Helper[Result] | None" = None) -> None:
        self._work = work
        self._helper = helper

    def is_ready(self) -> bool:
        """Tell whether a helper has finished. It holds its memory and its core until `result`."""
        return self._helper is not None and self._helper.has_sent()

    def result(self) -> Result:
        batch = self._helper.receive() if self._helper else None
        return batch[0] if batch else self._work()


@contextmanager
def meanwhile(work: Callable[[], Result]) -> Iterator[Job[Result]]:
    """Start `work` in a helper, with half of the cores."""
    if _cores() == 1:
        yield Job(work)
        return
    with _helper(lambda call: call(), [[work]], cores=_cores() // 2) as helper:
        yield Job(work, helper)


def _processes() -> int:
    """Count the processes, this one included, that have a core for one more job."""
    cores = _cores()
    if cores == 1:
        return 1
    from multiprocessing import active_children

    return max(cores - len(active_children()), 1)


def _cores() -> int:
    """Count the cores that this process may use, with its helpers."""
    if not can_fork():
        return 1
    from multiprocessing import current_process

    if current_process().daemon:  # It may have no children.
        return 1
    return min(len(os.sched_getaffinity(0)), _allowed_cores)


class _Helper(Generic[Result]):
    def __init__(self, receiver: "Connection") -> None:
        self._receiver = receiver

    def has_sent(self) -> bool:
        return self._receiver.poll()

    def receive(self) -> list[Result] | None:
        """Return the results of its next batch. None once it is done or has failed."""
        with suppress(EOFError, OSError):
            results: list[Result] = self._receiver.recv()
            return results
        return None


@contextmanager
def _helper(
    function: Callable[[Item], Result], batches: Sequence[Sequence[Item]], cores: int = 1
) -> Iterator[_Helper[Result]]:
    """Start a process that works through the batches, and may use that many cores."""
    import fcntl
    import multiprocessing

    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    with suppress(OSError):
        fcntl.fcntl(sender, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def work() -> None:
        global _allowed_cores
        _allowed_cores = cores
        gc.freeze()  # A collection would copy all the memory that is shared with the parent.
        receiver.close()  # So that sending fails once the parent is gone.
        with suppress(Exception, KeyboardInterrupt):
            for batch in batches:
                sender.send([function(item) for item in batch])

    process = context.Process(target=work, daemon=cores == 1)
    with receiver:
        with sender, suppress(OSError):  # With no process to be had, there are just no results.
            process.start()
        try:
            yield _Helper(receiver)
        finally:
            if process.pid:
                process.kill()
                process.join()


def can_fork() -> bool:
    # Windows cannot fork, and on macOS or beside other threads a copy may deadlock.
    return sys.platform == "linux" and threading.active_count() == 1


class Fork:
    """A copy of this process that runs one job at once, and exits with the code that it returns."""

    def __init__(self, job: Callable[[], int]) -> None:
        _flush()  # Or both processes would print what is still buffered.
        self._code: int | None = None
        self._pid = os.fork()
        if self._pid == 0:
            gc.freeze()  # A collection would copy all the memory that the two share.
            _exit_after(job)

    def wait(self) -> int:
        """Wait for the job, and return its exit code."""
        if self._code is None:
            self._code = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        return self._code

    def stop(self) -> None:
        """End the job, if it has not ended."""
        if self._code is None:
            os.kill(self._pid, signal.SIGTERM)
        self.wait()


def _exit_after(job: Callable[[], int]) -> NoReturn:
    """Run the job and exit however it ends, or the copy would go on with the original's work."""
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
