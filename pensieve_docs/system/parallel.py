"""Sharing long jobs among the processor's cores.

Helpers are forked, so the function may be a closure over a whole corpus. They are not a pool: a
pool's idle workers would outlive a killed parent, and keep the writer's lock that they inherited.
"""

import gc
import os
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from math import ceil
from time import perf_counter
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_PROCESSES = 4
_BATCH_SECONDS = 0.03
_WORTH_FORKING_SECONDS = 0.25


def imap(
    function: Callable[[Item], Result], items: Sequence[Item]
) -> Generator[Result, None, None]:
    """The results in order. What else `function` does may happen in a process that then ends."""
    yield from map(function, items[:1])  # Not timed, since it pays for lazy imports.
    done, spent = 1, 0.0
    while done < len(items) and (spent < _BATCH_SECONDS or _processes() == 1):
        start = perf_counter()
        result = function(items[done])
        done, spent = done + 1, spent + perf_counter() - start
        yield result
    if not (rest := items[done:]):
        return
    seconds_each = spent / (done - 1)
    size = ceil(_BATCH_SECONDS / seconds_each)
    batches = [rest[start : start + size] for start in range(0, len(rest), size)]
    processes = _processes() if seconds_each * len(rest) > _WORTH_FORKING_SECONDS else 1
    with ExitStack() as stack:
        helpers = {
            turn: stack.enter_context(_helper(function, batches[turn::processes]))
            for turn in range(1, processes)
        }
        for number, batch in enumerate(batches):
            helper = helpers.get(number % processes)
            results = next(helper, None) if helper else None
            # If a helper failed, its work is done again here, where the error can be reported.
            yield from map(function, batch) if results is None else results


@contextmanager
def meanwhile(job: Callable[[], object]) -> Iterator[Callable[[], object]]:
    """Start `job` in a helper. Gives a function that waits for it, or else does the job here."""
    if _processes() == 1:
        yield job
        return
    with _helper(lambda call: call(), [[job]]) as results:
        yield lambda: next(results, None) or job()


def _processes() -> int:
    """How many may work on one more job, this one included. More would only cost memory."""
    # Windows cannot fork, and on macOS or beside other threads it is not safe.
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    from multiprocessing import active_children

    cores = min(len(os.sched_getaffinity(0)), _MOST_PROCESSES)
    return max(cores - len(active_children()), 1)


@contextmanager
def _helper(
    function: Callable[[Item], Result], batches: Sequence[Sequence[Item]]
) -> Iterator[Iterator[list[Result]]]:
    """The results of each batch from another process, until it is done or fails."""
    import fcntl
    import multiprocessing

    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    with suppress(OSError):  # Room for a few batches lets the helper work ahead.
        fcntl.fcntl(sender, fcntl.F_SETPIPE_SZ, 2**20)

    def work() -> None:
        gc.freeze()  # A collection would copy all the memory that is shared with the parent.
        receiver.close()  # So that sending fails once the parent is gone.
        with suppress(Exception, KeyboardInterrupt):
            for batch in batches:
                sender.send([function(item) for item in batch])

    def results() -> Iterator[list[Result]]:
        with suppress(EOFError, OSError):
            while True:
                yield receiver.recv()

    process = context.Process(target=work, daemon=True)
    with receiver:
        with sender, suppress(OSError):  # With no process to be had, there are just no results.
            process.start()
        try:
            yield results()
        finally:
            if process.pid:
                process.kill()
                process.join()
