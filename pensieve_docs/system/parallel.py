"""Sharing long jobs among the processor's cores.

Helpers are forked, so the function may be a closure over a whole corpus. They are not a pool: a
pool's idle workers would outlive a killed parent, and keep the writer's lock that they inherited.
"""

import gc
import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from math import ceil
from time import perf_counter
from typing import TypeVar

from pensieve_docs.system import fork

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
    # The first call pays for lazy imports. The next few tell how long the rest will take.
    yield from map(function, items[:1])
    done, seconds = 1, 0.0
    next_look = _BATCH_SECONDS
    while done < len(items):
        start = perf_counter()
        result = function(items[done])
        seconds += perf_counter() - start
        done += 1
        yield result
        if seconds >= next_look:
            if _processes() > 1:  # A core is free, or has become so.
                break
            next_look = seconds + _BATCH_SECONDS
    rest = items[done:]
    if not rest:
        return
    seconds_each = seconds / (done - 1)
    if seconds_each * len(rest) <= _WORTH_FORKING_SECONDS:
        yield from map(function, rest)
        return
    size = ceil(_BATCH_SECONDS / seconds_each)
    batches = [rest[start : start + size] for start in range(0, len(rest), size)]
    yield from _in_turns(function, batches)


def _in_turns(
    function: Callable[[Item], Result], batches: Sequence[Sequence[Item]]
) -> Iterator[Result]:
    """This process takes the first batch, each helper one of the next, and so on round."""
    processes = _processes()
    with ExitStack() as stack:
        helpers = {}
        for turn in range(1, processes):
            helpers[turn] = stack.enter_context(_helper(function, batches[turn::processes]))
        for number, batch in enumerate(batches):
            helper = helpers.get(number % processes)
            if helper and (results := next(helper, None)) is not None:
                yield from results
            else:
                # If a helper failed, its work is done again here, where the error can be reported.
                yield from map(function, batch)


@contextmanager
def meanwhile(job: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Start `job` in a helper. Gives a function that waits for its result, or does the job."""
    if _cores() == 1:
        yield job
        return
    with _helper(lambda call: call(), [[job]], cores=_cores() // 2) as results:

        def wait() -> Result:
            batch = next(results, None)
            return batch[0] if batch else job()

        yield wait


def _processes() -> int:
    """How many may work on one more job, this one included. More would only cost memory."""
    cores = _cores()
    if cores == 1:
        return 1
    from multiprocessing import active_children

    return max(cores - len(active_children()), 1)


def _cores() -> int:
    """How many this process may use, with its helpers."""
    if not fork.is_safe():
        return 1
    from multiprocessing import current_process

    if current_process().daemon:  # It may have no children.
        return 1
    return min(len(os.sched_getaffinity(0)), _allowed_cores)


@contextmanager
def _helper(
    function: Callable[[Item], Result], batches: Sequence[Sequence[Item]], cores: int = 1
) -> Iterator[Iterator[list[Result]]]:
    """The results of each batch from another process, until it is done or fails."""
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

    def results() -> Iterator[list[Result]]:
        with suppress(EOFError, OSError):
            while True:
                yield receiver.recv()

    process = context.Process(target=work, daemon=cores == 1)
    with receiver:
        with sender, suppress(OSError):  # With no process to be had, there are just no results.
            process.start()
        try:
            yield results()
        finally:
            if process.pid:
                process.kill()
                process.join()
