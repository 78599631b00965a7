"""What the same files cost to check and build as included documents, and as notes of ours.

Alone: `python benchmarks/included_cost.py [NOTES]`.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timer import PENSIEVE, Job, Ratio, in_turns
from workbench import Workbench

_LIMIT = 1.2


def measure(scratch: Path, notes: int = 1000) -> Iterator[Ratio]:
    own = Workbench(scratch / "own", notes)
    included = Workbench(scratch / "included", notes)
    _move_out(included)
    commands = {
        "cold doctor": (*PENSIEVE, "doctor", "--fail-on", "never"),
        "cold build": (*PENSIEVE, "build", "--fail-on", "never"),
    }
    for name, command in commands.items():
        jobs = [Job(command, bench.project, bench.forget) for bench in (included, own)]
        ours, peer = (cost.seconds for cost in in_turns(jobs, rounds=3))
        yield Ratio(f"{name}, included / our own notes", notes, ours, peer, limit=_LIMIT)


def _move_out(bench: Workbench) -> None:
    """Make each layer's folder a collection. The decisions are then read as decision records."""
    tables = []
    for folder in sorted(path for path in bench.data.iterdir() if path.is_dir()):
        folder.rename(bench.project / folder.name)
        tables.append(f'[[include]]\npath = "{folder.name}"\n')
    (bench.data / "config.toml").write_text("\n".join(tables), encoding="utf-8")
    bench.commit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for ratio in measure(Path(temporary), *map(int, sys.argv[1:])):
            print(f"{ratio.name}: {ratio.ours:.2f} s / {ratio.peer:.2f} s = {ratio.value:.2f}")
