"""`nox -s self_improve` from the generated noxfile, beside the same in an earlier release.

Alone: `python benchmarks/nox_session.py RELEASE`, where RELEASE is a tag or commit of this
repository. Each side is installed from git, so what is measured of ours is HEAD.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import count, product
from pathlib import Path

from uv import find_uv_bin

from timer import Job, Ratio, in_turns, run
from workbench import Workbench

_REPOSITORY = Path(__file__).resolve().parent.parent
_NOTES = 60
_ROUNDS = 9


def measure(scratch: Path, release: str) -> Iterator[Ratio]:
    """The release runs an installer on every call, so its time depends on which one nox finds."""
    sides = _Side(scratch / "ours", "HEAD"), _Side(scratch / "release", release)
    for place, installer in product(("beside us", "alone"), ("pip", "uv")):
        jobs = [side.capture(place, installer) for side in sides]
        for job in jobs:  # Once untimed, to install what the noxfile names and to build the site.
            run(job)
        ours, theirs = (cost.seconds for cost in in_turns(jobs, _ROUNDS))
        name = f"nox -s self_improve / the release (nox {place}, with {installer})"
        yield Ratio(name, _NOTES, ours, theirs)


class _Side:
    """One revision, and an environment that has only nox."""

    def __init__(self, folder: Path, revision: str) -> None:
        self._folder = folder
        commit = _call("git", "-C", _REPOSITORY, "rev-parse", f"{revision}^{{commit}}")
        self._programs = {
            "beside us": _install(folder / "both", f"git+{_REPOSITORY.as_uri()}@{commit}"),
            "alone": _install(folder / "nox", "nox"),
        }

    def capture(self, place: str, installer: str) -> Job:
        """In a new project, which this revision has set up."""
        bench = Workbench(self._folder / f"{place} {installer}".replace(" ", "-"), _NOTES)
        _call(self._programs["beside us"] / "pensieve", "-C", bench.project, "init")
        bench.commit()
        insight, numbers = bench.folder / "insight.json", count()

        def have_an_insight() -> None:
            number = next(numbers)
            note = {"type": "knowledge", "title": f"Finding {number}", "body": f"Case {number}."}
            insight.write_text(json.dumps(note), encoding="utf-8")

        path = [str(Path(shutil.which("git") or "").parent), os.defpath]
        if installer == "uv":
            path.insert(0, str(Path(find_uv_bin()).parent))
        nox = ("env", f"PATH={os.pathsep.join(path)}", self._programs[place] / "nox")
        return Job((*nox, "-s", "self_improve", "--", insight), bench.project, have_an_insight)


def _install(environment: Path, requirement: str) -> Path:
    """Returns the folder of its programs."""
    uv = find_uv_bin()
    _call(uv, "venv", "--python", sys.executable, environment)
    _call(uv, "pip", "install", "--compile-bytecode", "--python", environment, requirement)
    return environment / "bin"


def _call(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for ratio in measure(Path(temporary), sys.argv[1]):
            print(f"{ratio.name}: {ratio.ours:.2f} s / {ratio.peer:.2f} s = {ratio.value:.2f}")
