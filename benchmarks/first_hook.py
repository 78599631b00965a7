"""How soon the hooks bring a note in a new work tree of a real repository."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from hooks import HOOK, SYMPTOM, prompt_event, tool_event
from installs import call
from timer import PENSIEVE, Job, Ratio, run
from workbench import wait_for_indexer

_EVENTS = {
    "file": tool_event("Read", file_path="pay.py"),
    "prompt": prompt_event(f"Why is it that {SYMPTOM}?"),
}


def measure(scratch: Path, clones: Sequence[Path]) -> Iterator[Ratio]:
    """Yield the slower of two first answers for each repository: by file, and by prompt."""
    for number, clone in enumerate(clones):
        project = scratch / str(number) / "main"
        _set_up(clone, project)
        seconds = max(_first_answer(project, name, event) for name, event in _EVENTS.items())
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
    title = f"Why {SYMPTOM}"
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
    answer = subprocess.run(HOOK, cwd=tree, input=stdin, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if "charge" not in answer.stdout:
        raise RuntimeError(f"No note by {name} in {tree} after {seconds:.1f} s. {answer.stderr}")
    wait_for_indexer(tree)
    return seconds
