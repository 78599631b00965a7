"""The doctor against a plain loop, and the other commands against the doctor."""

import json
import sys
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from measuring import PENSIEVE, Command, Ratio, cost_of, run
from workbench import Workbench

_WARM_DOCTOR_LIMIT = {1000: 1 / 2, 10_000: 1 / 5}


def measure(bench: Workbench) -> Iterator[Ratio]:
    def seconds(command: Command, prepare: Callable[[], object], stdin: str = "") -> float:
        return cost_of(
            command, bench.project, prepare=prepare, repeat=bench.repeat, stdin=stdin
        ).seconds

    notes = bench.notes
    near_the_doctor = 1.5 if notes == 10_000 else None
    loop = seconds(
        [sys.executable, Path(__file__).with_name("plain_loop.py"), bench.data], bench.edit
    )
    cold = seconds([*PENSIEVE, "doctor"], bench.forget)
    warm = seconds([*PENSIEVE, "doctor"], bench.edit)
    yield Ratio("cold doctor / plain loop", notes, cold, loop, limit=1.5 if notes >= 1000 else None)
    yield Ratio(
        "doctor after an edit / plain loop", notes, warm, loop, limit=_WARM_DOCTOR_LIMIT.get(notes)
    )

    recall = [*PENSIEVE, "recall", bench.query()]
    run(recall, bench.project)
    hook = [sys.executable, "-m", "pensieve_docs.agents.hook"]
    insight, numbers = bench.folder / "insight.json", count()

    def have_an_insight() -> None:
        note = {"type": "knowledge", "title": f"Finding {next(numbers)}", "body": "It holds."}
        insight.write_text(json.dumps(note), encoding="utf-8")

    started = {"hook_event_name": "SessionStart", "source": "startup", "cwd": str(bench.project)}
    edited = started | {
        "hook_event_name": "PostToolUse",
        "tool_input": {"file_path": str(bench.decisions[0])},
    }
    for name, ours in {
        "recall": seconds(recall, bench.edit),
        "start hook": seconds(hook, bench.edit, json.dumps(started)),
        "edit hook": seconds(hook, bench.edit, json.dumps(edited)),
        "capture": seconds([*PENSIEVE, "self-improve", insight], have_an_insight),
    }.items():
        yield Ratio(f"{name} / doctor after an edit", notes, ours, warm, limit=near_the_doctor)

    bench.commit()
    for note in bench.decisions[:5]:
        bench.edit(note)
    bench.commit()
    diff = seconds([*PENSIEVE, "diff", "HEAD~1", "HEAD"], bench.forget)
    yield Ratio("cold diff of 5 notes / cold doctor", notes, diff, cold, limit=near_the_doctor)
