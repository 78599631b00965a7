"""The doctor against a plain loop, and the other commands against the doctor."""

import json
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from timer import PENSIEVE, Job, Ratio, in_turns, run
from workbench import Workbench

_DOCTOR = (*PENSIEVE, "doctor")
_COLD_LIMIT = {1000: 1.5, 10_000: 1.5}
_WARM_LIMIT = {1000: 1 / 2, 10_000: 1 / 5}
_NEAR_THE_DOCTOR = {10_000: 1.5}


def measure(bench: Workbench) -> Iterator[Ratio]:
    script = Path(__file__).with_name("plain_loop.py")
    loop = Job([sys.executable, script, bench.data], bench.project, bench.edit)
    yield from _cold(bench, loop)
    yield from _warm(bench, loop)


def _cold(bench: Workbench, loop: Job) -> Iterator[Ratio]:
    for note in bench.decisions[:5]:
        bench.edit(note)
    bench.commit()
    commands = [_DOCTOR, (*PENSIEVE, "diff", "HEAD~1", "HEAD")]
    jobs = [loop, *(Job(command, bench.project, bench.forget) for command in commands)]
    plain, doctor, diff = (cost.seconds for cost in in_turns(jobs, bench.repeat))
    notes = bench.notes
    yield Ratio("cold doctor / plain loop", notes, doctor, plain, limit=_COLD_LIMIT.get(notes))
    limit = _NEAR_THE_DOCTOR.get(notes)
    yield Ratio("cold diff of 5 notes / cold doctor", notes, diff, doctor, limit=limit)


def _warm(bench: Workbench, loop: Job) -> Iterator[Ratio]:
    insight, numbers = bench.folder / "insight.json", count()

    def have_an_insight() -> None:
        note = {"type": "knowledge", "title": f"Finding {next(numbers)}", "body": "It holds."}
        insight.write_text(json.dumps(note), encoding="utf-8")

    def hook(name: str, **event: object) -> Job:
        stdin = json.dumps({"hook_event_name": name, "cwd": str(bench.project), **event})
        command = [sys.executable, "-m", "pensieve_docs.agents.hook"]
        return Job(command, bench.project, bench.edit, stdin)

    others = {
        "recall": Job([*PENSIEVE, "recall", bench.query()], bench.project, bench.edit),
        "start hook": hook("SessionStart", source="startup"),
        "edit hook": hook("PostToolUse", tool_input={"file_path": str(bench.decisions[0])}),
        "capture": Job([*PENSIEVE, "self-improve", insight], bench.project, have_an_insight),
    }
    jobs = [Job(_DOCTOR, bench.project, bench.edit), *others.values()]
    for job in jobs:  # Once untimed, to fill the caches and the index.
        run(job)
    plain, doctor, *rest = (cost.seconds for cost in in_turns([loop, *jobs], bench.repeat))
    notes = bench.notes
    limit = _WARM_LIMIT.get(notes)
    yield Ratio("doctor after an edit / plain loop", notes, doctor, plain, limit=limit)
    for name, ours in zip(others, rest, strict=True):
        limit = _NEAR_THE_DOCTOR.get(notes)
        yield Ratio(f"{name} / doctor after an edit", notes, ours, doctor, limit=limit)
