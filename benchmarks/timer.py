"""Timing whole commands, and the ratios that we make of the times."""

import resource
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

PENSIEVE = (sys.executable, "-m", "pensieve_docs")


class Job(NamedTuple):
    command: Sequence[str | Path]
    folder: Path
    prepare: Callable[[], object] | None = None  # Not timed.
    stdin: str = ""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # Peak memory, with child processes.
    cpu_seconds: float  # With the child processes that it waits for.


class Ratio(NamedTuple):
    """One comparison from one run. Lower is better."""

    name: str
    notes: int
    ours: float
    peer: float
    unit: str = "s"

    @property
    def value(self) -> float:
        return self.ours / self.peer


def in_turns(jobs: Sequence[Job], rounds: int) -> list[Cost]:
    """The median cost of each job. They take turns, so that a slow minute slows them all."""
    by_job = zip(*([run(job) for job in jobs] for _ in range(rounds)), strict=True)
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in by_job]


def run(job: Job) -> Cost:
    command, folder, prepare, stdin = job
    if prepare:
        prepare()
    samples = [0]
    finished = threading.Event()
    start, cpu_before = time.perf_counter(), _cpu_of_children()
    process = psutil.Popen(
        command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )

    def sample_memory() -> None:
        while not finished.wait(0.2):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                samples.append(sum(_share(member) for member in family))

    threading.Thread(target=sample_memory, daemon=True).start()
    _, errors = process.communicate(stdin.encode())
    seconds = time.perf_counter() - start
    finished.set()
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{errors.decode(errors='replace')[-2000:]}")
    return Cost(seconds, max(samples) / 1e6, _cpu_of_children() - cpu_before)


def cpu_seconds(command: Sequence[str | Path], folder: Path) -> tuple[float, bytes]:
    """Run a command, and return the time that all its processes took, with its output."""
    before = _cpu_of_children()
    output = subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout
    return _cpu_of_children() - before, output


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _share(process: psutil.Process) -> int:
    """Its resident memory, with shared pages divided among their sharers where the system can."""
    memory = process.memory_full_info()
    return getattr(memory, "pss", memory.rss)
