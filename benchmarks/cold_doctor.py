"""A cold doctor on real repositories after `include --all`, beside an earlier release's."""

import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from installs import call, install_revision
from timer import PENSIEVE, Job, Ratio, in_turns

_DOCTOR = ("doctor", "--fail-on", "never", "--format", "json")
_ROUNDS = 5


def measure(scratch: Path, clones: Sequence[Path], release: str) -> Iterator[Ratio]:
    """Yield the CPU times for each repository, and then their sums."""
    theirs = install_revision(scratch / "release", release) / "pensieve"
    ratios = []
    for number, clone in enumerate(clones):
        project = scratch / str(number)
        call("git", "clone", "--shared", clone, project)
        # The older one writes the settings, so that both can read them and check the same files.
        call(theirs, "-C", project, "include", "--all")
        forget = partial(shutil.rmtree, project / ".pensieve/.state", ignore_errors=True)
        commands = [*PENSIEVE, *_DOCTOR], [str(theirs), *_DOCTOR]
        new, old = in_turns([Job(command, project, forget) for command in commands], _ROUNDS)
        name = f"cold doctor on {clone.name} / the release, CPU"
        ratios.append(Ratio(name, 0, new.cpu_seconds, old.cpu_seconds))
    yield from ratios
    sums = sum(each.ours for each in ratios), sum(each.peer for each in ratios)
    yield Ratio("cold doctor on all of them / the release, CPU", 0, *sums)
