"""How soon the hooks bring a note in a new work tree of a real repository."""

import json
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from installs import call
from timer import PENSIEVE, Job, Ratio, run
from workbench import wait_for_indexer

_HOOK = Path(sysconfig.get_path("scripts"), "pensieve-hook")
_SYMPTOM = "customers are charged twice when the payment gateway retries"


def measure(scratch: Path, clones: Sequence[Path]) -> Iterator[Ratio]:
    """Yield the slower of two first answers for each repository: by file, and by prompt."""
    for number, clone in enumerate(clones):
        project = scratch / str(number) / "main"
        _set_up(clone, project)
        read = {"hook_event_name": "PostToolUse", "tool_name": "Read"}
        events: dict[str, dict[str, object]] = {
            "file": read | {"tool_input": {"file_path": "pay.py"}},
            "prompt": {
                "hook_event_name": "UserPromptSubmit",
                "prompt": f"Why is it that {_SYMPTOM}?",
            },
        }
        seconds = max(_first_answer(project, name, event) for name, event in events.items())
        bare = run(Job([sys.executable, "-c", "pass"], project)).seconds
        yield Ratio(
            f"first note in a new work tree of {clone.name} / bare Python", 0, seconds, bare
        )


def _set_up(clone: Path, project: Path) -> None:
    call("git", "clone", "--shared", clone, project)
    (project / "pay.py").write_text("def charge_card(): ...\n")
    pensieve = (*PENSIEVE, "-C", str(project))
    call(*pensieve, "init", "--minimal")
    call(*pensieve, "include", "--all")
    body = "`charge_card` in `pay.py` must store a key first, or a retry charges again."
    title = f"Why {_SYMPTOM}"
    call(*pensieve, "self-improve", "--type", "knowledge", "--title", title, "--body", body)
    author = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
    call("git", "-C", project, "add", "--force", "pay.py", ".pensieve", ":!.pensieve/.state")
    call("git", "-C", project, *author, "commit", "--message", "Add a note")


def _first_answer(project: Path, name: str, event: dict[str, object]) -> float:
    """Return the seconds that the very first hook takes. It must bring the note."""
    tree = project.with_name(name)
    call("git", "-C", project, "worktree", "add", "--detach", tree)
    stdin = json.dumps(event | {"session_id": name, "cwd": str(tree)})
    start = time.perf_counter()
    answer = subprocess.run([_HOOK], cwd=tree, input=stdin, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if "charge" not in answer.stdout:
        raise RuntimeError(f"No note by {name} in {tree} after {seconds:.1f} s. {answer.stderr}")
    wait_for_indexer(tree)
    return seconds
