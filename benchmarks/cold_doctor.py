"""What a cold doctor costs on real repositories after `include --all`, against another release.

`python benchmarks/cold_doctor.py CLONES RELEASE [ROUNDS]`: CLONES is a folder of git clones, which
are only read, and RELEASE is the other `pensieve` executable.
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from timer import PENSIEVE, Ratio, cpu_seconds

_DOCTOR = ("doctor", "--fail-on", "never", "--format", "json")


def measure(scratch: Path, clones: Path, release: str, rounds: int = 3) -> Iterator[Ratio]:
    """Yield the CPU times for each repository, and then their sums."""
    ours_in_all = theirs_in_all = 0.0
    for clone in sorted(filter(Path.is_dir, clones.iterdir())):
        project = scratch / clone.name
        clone_again = ["git", "clone", "--shared", str(clone), str(project)]
        subprocess.run(clone_again, check=True, capture_output=True)
        # The older one writes the settings, so that both can read them and check the same files.
        cpu_seconds((release, "include", "--all"), project)
        turns = [(_cold(project, *PENSIEVE), _cold(project, release)) for _ in range(rounds)]
        ours, theirs = map(median, zip(*turns, strict=True))
        ours_in_all += ours
        theirs_in_all += theirs
        yield Ratio(clone.name, 0, ours, theirs)
    if not theirs_in_all:
        sys.exit(f"There is no git clone in {clones}.")
    yield Ratio("CPU time of a cold doctor / the release's", 0, ours_in_all, theirs_in_all)


def _cold(project: Path, *pensieve: str) -> float:
    shutil.rmtree(project / ".pensieve/.state", ignore_errors=True)
    return cpu_seconds((*pensieve, *_DOCTOR), project)[0]


if __name__ == "__main__":
    folder, executable, *more = sys.argv[1:]
    with tempfile.TemporaryDirectory() as temporary:
        other = str(Path(shutil.which(executable) or executable).absolute())
        for ratio in measure(Path(temporary), Path(folder), other, *map(int, more)):
            print(f"{ratio.name}: {ratio.ours:.2f} s / {ratio.peer:.2f} s = {ratio.value:.2f}")
