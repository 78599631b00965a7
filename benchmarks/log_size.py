"""The size of the log, and the memory of commands, after many edits of one large note."""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

from pensieve_docs import store
from pensieve_docs.corpus import Project
from pensieve_docs.tools import refine, self_improve
from timer import PENSIEVE, Ratio

APPENDS = 300
NOTE_BYTES = 900_000
ATTACHMENT_BYTES = 40_000_000
LOG_LIMIT_MB = 64

_HOOK = (sys.executable, "-m", "pensieve_docs.agents.hook")
_NOTE = ".pensieve/short-term/knowledge/large/content.md"
# A child's peak starts at its parent's size, so a small process stands between us and the command.
_PEAK_OF_CHILD = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def measure(scratch: Path, appends: int = APPENDS) -> list[Ratio]:
    root = scratch / "log-size"
    shutil.rmtree(root, ignore_errors=True)
    (root / ".pensieve").mkdir(parents=True)
    subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)
    project = Project.find(root)
    self_improve.run(project, _request("large", _text()))
    self_improve.run(project, {"update": "knowledge/large", "append": "The first line."})
    on_empty_log = _peaks(project)

    largest = 0.0
    for number in range(1, appends):
        _append(project, number)
        largest = max(largest, _log_megabytes(project))
    self_improve.run(project, {"update": "knowledge/large", "append": "The last line."})
    on_used_log = _peaks(project)

    before = _log_megabytes(project)
    (written,) = self_improve.run(project, _request("attached", "A trace.")).result.written
    (root / written.path).with_name("trace.bin").write_bytes(random.randbytes(ATTACHMENT_BYTES))
    refine.run(project, "promote", [written.key])
    added = max(_log_megabytes(project) - before, 0)

    ratios = [
        Ratio(f"largest log in {appends} appends / its bound", 1, largest, LOG_LIMIT_MB, "MB"),
        Ratio("log added by a promotion / its attachment", 2, added, ATTACHMENT_BYTES / 1e6, "MB"),
    ]
    for name, peak in on_used_log.items():
        title = f"memory of {name}, used log / empty"
        ratios.append(Ratio(title, 1, peak, on_empty_log[name], "MB"))
    return ratios


def _request(name: str, body: str) -> dict[str, str]:
    return {"type": "knowledge", "name": name, "title": name, "body": body}


def _text() -> str:
    """Random letters, which compress worse than prose does."""
    generator = random.Random(0)
    lines: list[str] = []
    while 80 * len(lines) < NOTE_BYTES:
        lines.append("".join(generator.choices("abcdefghijklmnopqrstuvwxyz    ", k=77)) + ".\n")
    return "\n".join(line.strip() + "\n" for line in lines)


def _append(project: Project, number: int) -> None:
    """It logs what `self-improve --append` does, without parsing the note each time."""
    old = (project.root / _NOTE).read_bytes()
    with store.writer(project) as writer:
        writer.commit("self-improve", [store.Change(_NOTE, old, old + b"\nLine %d.\n" % number)])


def _log_megabytes(project: Project) -> float:
    files = (path for path in (project.state_root / "wal").rglob("*") if path.is_file())
    return sum(file.stat().st_size for file in files) / 1e6


def _peaks(project: Project) -> dict[str, float]:
    """In megabytes. Each command finds the notes in the cache, and `undo` goes last."""
    edit = {"hook_event_name": "PostToolUse", "tool_input": {"file_path": _NOTE}}
    jobs = {
        "status": ((*PENSIEVE, "status"), {}),
        "doctor": ((*PENSIEVE, "doctor"), {}),
        "the start hook": (_HOOK, {"hook_event_name": "SessionStart"}),
        "the edit hook": (_HOOK, edit),
        "undo": ((*PENSIEVE, "undo"), {}),
    }
    unit = 1 if sys.platform == "darwin" else 1024
    peaks = {}
    for name, (command, event) in jobs.items():
        measured = subprocess.run(
            [sys.executable, "-c", _PEAK_OF_CHILD, *command],
            cwd=project.root,
            input=json.dumps(event).encode(),
            stdout=subprocess.PIPE,
            check=True,
        )
        peaks[name] = int(measured.stdout) * unit / 1e6
    return peaks
