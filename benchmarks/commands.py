"""The doctor against a plain loop, and the other commands against the doctor or themselves."""

import json
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from timer import PENSIEVE, Job, Ratio, in_turns, run
from workbench import Workbench, wait_for_indexer

_DOCTOR = (*PENSIEVE, "doctor")
_GROWTH_ROUNDS = 15


def measure(bench: Workbench) -> Iterator[Ratio]:
    script = Path(__file__).with_name("plain_loop.py")
    loop = Job([sys.executable, script, bench.data], bench.project, bench.edit)
    yield from _cold(bench, loop)
    yield from _warm(bench, loop)


def growth(scratch: Path) -> Iterator[Ratio]:
    """10,000 notes against 100. They take turns, since the machine's speed drifts."""
    benches = Workbench(scratch / "large", 10_000), Workbench(scratch / "small", 100)
    doctors = [Job(_DOCTOR, each.project, each.edit) for each in benches]
    recalls = [_recall(each) for each in benches]
    for name, jobs in (("doctor", doctors), ("recall", recalls)):
        for job in jobs:  # Once untimed, to fill the caches and the index.
            run(job)
        large, small = (cost.seconds for cost in in_turns(jobs, _GROWTH_ROUNDS))
        yield Ratio(f"{name} after an edit / ours at 100 notes", 10_000, large, small)


def worklist_growth(scratch: Path) -> Iterator[Ratio]:
    """3,000 notes against 300, with warm caches."""
    benches = Workbench(scratch / "large", 3000), Workbench(scratch / "small", 300)
    jobs = [Job([*PENSIEVE, "refine", "list", "--all"], each.project) for each in benches]
    for job in jobs:
        run(job)
    large, small = (cost.cpu_seconds for cost in in_turns(jobs, rounds=5))
    yield Ratio("`refine list --all` at 3,000 notes / at 300, CPU", 0, large, small)


def _recall(bench: Workbench) -> Job:
    return Job([*PENSIEVE, "recall", bench.query()], bench.project, bench.edit)


def _cold(bench: Workbench, loop: Job) -> Iterator[Ratio]:
    for note in bench.decisions[:5]:
        bench.edit(note)
    bench.commit()
    commands = [_DOCTOR, (*PENSIEVE, "diff", "HEAD~1", "HEAD")]
    jobs = [loop, *(Job(command, bench.project, bench.forget) for command in commands)]
    plain, doctor, diff = (cost.seconds for cost in in_turns(jobs, bench.repeat))
    notes = bench.notes
    yield Ratio("cold doctor / plain loop", notes, doctor, plain)
    yield Ratio("cold diff of 5 notes / cold doctor", notes, diff, doctor)


def _warm(bench: Workbench, loop: Job) -> Iterator[Ratio]:
    insight, numbers = bench.folder / "insight.json", count()

    def have_an_insight() -> None:
        wait_for_indexer(bench.project)
        note = {"type": "knowledge", "title": f"Finding {next(numbers)}", "body": "It holds."}
        insight.write_text(json.dumps(note), encoding="utf-8")

    def hook(name: str, **event: object) -> Job:
        stdin = json.dumps({"hook_event_name": name, "cwd": str(bench.project), **event})
        command = [sys.executable, "-m", "pensieve_docs.agents.hook"]
        return Job(command, bench.project, bench.edit, stdin)

    others = {
        "recall": _recall(bench),
        "start hook": hook("SessionStart", source="startup"),
        "edit hook": hook("PostToolUse", tool_input={"file_path": str(bench.decisions[0])}),
        "capture": Job([*PENSIEVE, "self-improve", insight], bench.project, have_an_insight),
    }
    jobs = [Job(_DOCTOR, bench.project, bench.edit), *others.values()]
    for job in jobs:  # Once untimed, to fill the caches and the index.
        run(job)
    plain, doctor, *rest = (cost.seconds for cost in in_turns([loop, *jobs], bench.repeat))
    notes = bench.notes
    yield Ratio("doctor after an edit / plain loop", notes, doctor, plain)
    for name, ours in zip(others, rest, strict=True):
        yield Ratio(f"{name} / doctor after an edit", notes, ours, doctor)
