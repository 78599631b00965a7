"""`nox -s self_improve` from the generated noxfile, beside the same in an earlier release."""

import json
import os
import shutil
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from installs import call, install, install_revision
from timer import Job, Ratio, in_turns, run
from workbench import Workbench

_NOTES = 60
_ROUNDS = 9


def measure(scratch: Path, release: str) -> Iterator[Ratio]:
    """Yield wall times, with nox installed beside us and alone."""
    sides = _Side(scratch / "ours", "HEAD"), _Side(scratch / "release", release)
    for place in ("beside us", "alone"):
        jobs = [side.capture(place) for side in sides]
        for job in jobs:  # Once untimed, to install what the noxfile names and to build the site.
            run(job)
        ours, theirs = (cost.seconds for cost in in_turns(jobs, _ROUNDS))
        name = f"nox -s self_improve / the release (nox {place})"
        yield Ratio(name, _NOTES, ours, theirs)


class _Side:
    """One revision, and an environment that has only nox."""

    def __init__(self, folder: Path, revision: str) -> None:
        self._folder = folder
        self._programs = {
            "beside us": install_revision(folder / "both", revision),
            "alone": install(folder / "nox", "nox"),
        }

    def capture(self, place: str) -> Job:
        """In a new project, which this revision has set up."""
        bench = Workbench(self._folder / place.replace(" ", "-"), _NOTES)
        call(self._programs["beside us"] / "pensieve", "-C", bench.project, "init")
        bench.commit()
        insight, numbers = bench.folder / "insight.json", count()

        def have_an_insight() -> None:
            number = next(numbers)
            note = {"type": "knowledge", "title": f"Finding {number}", "body": f"Case {number}."}
            insight.write_text(json.dumps(note), encoding="utf-8")

        path = [str(Path(shutil.which("git") or "").parent), os.defpath]
        nox = ("env", f"PATH={os.pathsep.join(path)}", self._programs[place] / "nox")
        return Job((*nox, "-s", "self_improve", "--", insight), bench.project, have_an_insight)
