"""The CPU time of the doctor, recall and builds, beside the same in an earlier release."""

from collections.abc import Iterator
from pathlib import Path

from installs import call, install_revision
from timer import Job, Ratio, in_turns, run
from workbench import Workbench

_SHORT_ROUNDS = 15


def measure(scratch: Path, release: str, sizes: list[int]) -> Iterator[Ratio]:
    """Install HEAD and `release` from git, and give each a copy of the same project."""
    programs = {
        revision: install_revision(scratch / revision, revision) / "pensieve"
        for revision in ("HEAD", release)
    }
    for notes in sizes:
        ours, theirs = (
            _jobs(program, Workbench(scratch / f"{revision}-{notes}", notes))
            for revision, program in programs.items()
        )
        for name in ours:
            jobs = [ours[name], theirs[name]]
            is_cold = name.startswith("cold")
            for job in () if is_cold else jobs:  # Once untimed, to fill the caches.
                run(job)
            rounds = 3 if is_cold or "build" in name else _SHORT_ROUNDS
            new, old = (cost.cpu_seconds for cost in in_turns(jobs, rounds))
            yield Ratio(f"{name} / the release, CPU", notes, new, old)


def _jobs(pensieve: Path, bench: Workbench) -> dict[str, Job]:
    """Set the project up as a user's is, with routes and some code, and name the jobs in it."""
    (bench.project / "main.py").write_text("print('Hello')\n")
    call(pensieve, "-C", bench.project, "init")
    bench.commit()
    return {
        "cold doctor": Job([pensieve, "doctor"], bench.project, bench.forget),
        "doctor after an edit": Job([pensieve, "doctor"], bench.project, bench.edit),
        "recall after an edit": Job([pensieve, "recall", bench.query()], bench.project, bench.edit),
        "cold build": Job([pensieve, "build"], bench.project, bench.forget),
        "build after an edit": Job([pensieve, "build"], bench.project, bench.edit),
    }
