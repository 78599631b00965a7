"""The hooks and the MCP server's start, against a bare start of Python."""

import json
import subprocess
import sys
import sysconfig
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from timer import PENSIEVE, Job, Ratio, run
from workbench import Workbench, wait_for_indexer

HOOK = [Path(sysconfig.get_path("scripts"), "pensieve-hook")]
_ROUNDS = 15  # Each run is so short that one stray interrupt would show.
_CODE = "def charge_card():\n    return 1\n"
SYMPTOM = "customers are charged twice when the payment gateway retries"
_NOTE = f"""---
id: retries
type: decision
title: Why {SYMPTOM}
status: active
created: 2026-01-01
tags: [payments]
guards:
  - forbid: '^import requests'
    in: ['shop/**']
---
> The payment gateway retries a slow answer, so customers are charged twice.

`charge_card` in `shop/pay.py` stores an idempotency key, and `refund_card` does not.
"""


def tool_event(name: str, **arguments: str) -> dict[str, object]:
    return {"hook_event_name": "PostToolUse", "tool_name": name, "tool_input": arguments}


def prompt_event(text: str) -> dict[str, object]:
    return {"hook_event_name": "UserPromptSubmit", "prompt": text}


_SILENT: dict[str, dict[str, object]] = {
    "read": tool_event("Read", file_path="shop/plain.py"),
    "edit under a guard": tool_event("Edit", file_path="shop/plain.py"),
    "edit beside a name": tool_event("Edit", file_path="shop/refund.py"),
    "shell command": tool_event("Bash", command="cat shop/plain.py && make test"),
    "prompt": prompt_event(
        "Please fix the spelling of the heading in the README, then run the tests"
    ),
    "stop": {"hook_event_name": "Stop"},
}
_SPEAKING = {
    "note for a file": tool_event("Read", file_path="shop/pay.py"),
    "note for a prompt": prompt_event(f"Why is it that {SYMPTOM}?"),
    "broken guard": tool_event("Edit", file_path="shop/breach.py"),
    "untrue line": tool_event("Edit", file_path="shop/pay.py"),
}
_RULES = 50
_GUARDS = (
    "forbid_command: 'git {{push,tag}} --option-{0}'",
    "forbid_command: '{{tool{0},other{0}}} install'",
    "forbid_edit: ['**/*.gen{0}.py']",
    "require_command: 'make check{0}'\n    before: git commit",
)
_UNCONCERNED = {
    "command": tool_event(
        "Bash", command="cd shop && git status --short | head; make test > /dev/null"
    ),
    "edit": tool_event("Edit", file_path="shop/plain.py"),
}


def measure(bench: Workbench) -> Iterator[Ratio]:
    _add_code(bench)
    bare = Job([sys.executable, "-c", "pass"], bench.project)
    bench.forget()
    start = time.perf_counter()
    cold = run(_job(bench, _SILENT["read"])).seconds
    wait_for_indexer(bench.project)
    indexing, peer = time.perf_counter() - start, run(bare).seconds
    yield Ratio("first hook on a cold cache / bare Python", bench.notes, cold, peer)
    yield Ratio(
        "the hooks' first index, in the background / bare Python", bench.notes, indexing, peer
    )

    (bench.project / "shop/breach.py").write_text("import requests\n")
    (bench.project / "shop/pay.py").write_text(_CODE.replace("charge_card", "take_payment"))
    (bench.project / "shop/refund.py").write_text("def refund_card(amount): ...\n")
    for events in (_SILENT, _SPEAKING):
        for name, event in events.items():
            _check(bench, event, speaks=events is _SPEAKING)
            ours, peer = _fastest([_job(bench, event) for _ in range(_ROUNDS)], bare)
            kind = "silent hook" if events is _SILENT else "hook"
            yield Ratio(f"{kind}: {name} / bare Python", bench.notes, ours, peer, "ms")

    yield from _before_a_call(bench, bare)
    listing = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    ours, peer = _fastest([Job([*PENSIEVE, "mcp"], bench.project, stdin=listing)] * 5, bare)
    yield Ratio("MCP server lists its tools / bare Python", bench.notes, ours, peer, "ms")
    bench.git("reset", "--hard", "HEAD~1")
    bench.git("clean", "--force", "shop", ".pensieve/decisions")


def _before_a_call(bench: Workbench, bare: Job) -> Iterator[Ratio]:
    for number in range(_RULES):
        guard = _GUARDS[number % len(_GUARDS)].format(number)
        text = f"---\ntype: decision\nstatus: active\nguards:\n  - {guard}\n---\n> Do not.\n"
        (bench.data / f"decisions/2026-01-01-rule-{number}.md").write_text(text)
    before = {"hook_event_name": "PreToolUse"}
    _check(bench, tool_event("Bash", command="tool1 install") | before, speaks=True)
    wait_for_indexer(bench.project)
    time.sleep(3)  # Files that have only just changed are read again at each call.
    for name, event in _UNCONCERNED.items():
        _check(bench, event | before, speaks=False)
        ours, peer = _fastest([_job(bench, event | before)] * _ROUNDS, bare)
        row = f"hook before a call, with {_RULES} rules: {name} / bare Python"
        yield Ratio(row, bench.notes, ours, peer, "ms")


def _add_code(bench: Workbench) -> None:
    (bench.project / "shop").mkdir(exist_ok=True)
    (bench.project / "shop/pay.py").write_text(_CODE)
    (bench.project / "shop/refund.py").write_text("def refund_card(): ...\n")
    (bench.project / "shop/plain.py").write_text("import os\n" * 300)
    (bench.data / "decisions/2026-01-01-retries.md").write_text(_NOTE)
    bench.commit()


def _job(bench: Workbench, event: dict[str, object]) -> Job:
    """In a conversation of its own, which has been told nothing yet."""
    return Job(HOOK, bench.project, stdin=json.dumps(event | {"session_id": uuid.uuid4().hex}))


def _check(bench: Workbench, event: dict[str, object], *, speaks: bool) -> None:
    """A hook that fails is quick, and exits with 0."""
    stdin = _job(bench, event).stdin
    result = subprocess.run(HOOK, cwd=bench.project, input=stdin, capture_output=True, text=True)
    if result.stderr or bool(result.stdout) != speaks:
        raise RuntimeError(f"Unexpected answer to {event}: {result.stdout}{result.stderr}")


def _fastest(jobs: list[Job], peer: Job) -> tuple[float, float]:
    """The least time of ours and of the peer, in milliseconds, as they take turns."""
    pairs = [(run(job).seconds, run(peer).seconds) for job in jobs]
    ours, theirs = zip(*pairs, strict=True)
    return 1000 * min(ours), 1000 * min(theirs)
