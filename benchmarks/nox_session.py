"""`nox -s self_improve` from the generated noxfile, beside the same in an earlier release.

Alone: `python benchmarks/nox_session.py RELEASE`, where RELEASE is a tag or commit of this
repository. Each side is installed from git, so what is measured of ours is HEAD.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from uv import find_uv_bin

from timer import Job, Ratio, in_turns, run
from workbench import Workbench

_REPOSITORY = Path(__file__).resolve().parent.parent
_NOTES = 60
_ROUNDS = 5


def measure(scratch: Path, release: str) -> Iterator[Ratio]:
    jobs = [_capture(scratch / "ours", "HEAD"), _capture(scratch / "release", release)]
    for job in jobs:  # Once untimed, to install what the noxfile names and to build the site.
        run(job)
    ours, theirs = (cost.seconds for cost in in_turns(jobs, _ROUNDS))
    yield Ratio("nox -s self_improve / the release", _NOTES, ours, theirs, limit=1 / 3)


def _capture(folder: Path, revision: str) -> Job:
    """A capture in a project that was set up by that revision, which is installed beside nox."""
    bench = Workbench(folder, _NOTES)
    environment = folder / "environment"
    commit = _call("git", "-C", _REPOSITORY, "rev-parse", f"{revision}^{{commit}}")
    _call(find_uv_bin(), "venv", "--python", sys.executable, environment)
    address = f"git+{_REPOSITORY.as_uri()}@{commit}"
    _call(find_uv_bin(), "pip", "install", "--compile-bytecode", "--python", environment, address)
    _call(environment / "bin/pensieve", "-C", bench.project, "init")
    bench.commit()

    insight, numbers = folder / "insight.json", count()

    def have_an_insight() -> None:
        number = next(numbers)
        note = {"type": "knowledge", "title": f"Finding {number}", "body": f"Case {number} holds."}
        insight.write_text(json.dumps(note), encoding="utf-8")

    command = (environment / "bin/nox", "-s", "self_improve", "--", insight)
    return Job(command, bench.project, have_an_insight)


def _call(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for ratio in measure(Path(temporary), sys.argv[1]):
            print(f"{ratio.name}: {ratio.ours:.2f} s / {ratio.peer:.2f} s = {ratio.value:.2f}")
