"""How many forbidden command lines the hook refuses, and how many innocent ones. It runs none.

Usage: refusal_quality.py COMMANDS.jsonl, with `forbid_command`, `except`, `command` and `breaks`.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from pensieve_docs.agents.hook import respond

_NOTE = "---\nid: rule\ntype: maxim\nstatus: active\nguards: {}\n---\n> Do not.\n"


def is_refused(case: dict[str, str]) -> bool:
    guard = {name: case[name] for name in ("forbid_command", "except") if name in case}
    with tempfile.TemporaryDirectory() as folder:
        note = Path(folder, ".pensieve/maxims/rule.md")
        note.parent.mkdir(parents=True)
        note.write_text(_NOTE.format(json.dumps([guard])), encoding="utf-8")
        call = {"tool_name": "Bash", "tool_input": {"command": case["command"]}}
        return bool(respond({"hook_event_name": "PreToolUse", "cwd": folder, **call}))


def main(file: Path) -> None:
    lines: Counter[bool] = Counter()
    refused: Counter[bool] = Counter()
    for case in map(json.loads, file.read_text("utf-8").splitlines()):
        verdict = is_refused(case)
        lines[case["breaks"]] += 1
        refused[case["breaks"]] += verdict
        if verdict != case["breaks"]:
            print("Wrong:", case)
    print(f"Breaches refused: {refused[True]} of {lines[True]}")
    print(f"Innocent lines refused: {refused[False]} of {lines[False]}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
