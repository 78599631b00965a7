"""What it costs to hold notes and code to each other, in a large repository with a long history.

Alone: `python benchmarks/cited_code.py [FILES COMMITS]`.
"""

import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from timer import PENSIEVE, Job, Ratio, in_turns, run

FILES, COMMITS = 50_000, 20_000
NOTES = 200
GLOBS = 50  # Of the notes, those with a glob in `sources`.
RENAMED = 10  # Of the functions that they name, those that a later commit renames.
_FILES_IN_A_FOLDER = 100
_DOCTOR = (*PENSIEVE, "doctor", "--fail-on", "never")
_RULES = ("CODE-001", "CODE-002", "CODE-003", "GUARD-001", "GUARD-002")
_GUARDS = (
    "{forbid: '^import pickle', in: ['**/*.py']}",
    "{forbid: 'eval\\(', in: ['src/package_1/**']}",
    "{forbid_file: ['**/*.orig']}",
)


def measure(scratch: Path, files: int = FILES, commits: int = COMMITS) -> Iterator[Ratio]:
    large = _repository(scratch / "large", files, commits)
    cold = _cold(large)
    yield _warm(large, "code", _path(0))
    yield _warm(large, "a note", _note_path(NOTES - 1))
    smaller = {"history": (files, commits // 10), "files": (files // 10, commits)}
    for name, size in smaller.items():
        small = _repository(scratch / name, *size)
        yield Ratio(f"cold doctor / with a tenth of the {name}", NOTES, cold, _cold(small))
        shutil.rmtree(small, ignore_errors=True)


def _cold(project: Path) -> float:
    return run(Job(_DOCTOR, project)).seconds


def _warm(project: Path, name: str, path: str) -> Ratio:
    """The doctor after an edit of one file, in turns with the rules on and off."""
    numbers = count()

    def edit(settings: str) -> None:
        (project / ".pensieve/config.toml").write_text(settings, encoding="utf-8")
        with (project / path).open("a", encoding="utf-8") as file:
            file.write(f"\nedits = {next(numbers)}\n")

    rules_off = "[rules]\n" + "".join(f'{code} = "off"\n' for code in _RULES)
    jobs = [Job(_DOCTOR, project, partial(edit, settings)) for settings in ("", rules_off)]
    on, off = in_turns(jobs, 7)
    label = f"doctor after an edit of {name} / with these rules off"
    return Ratio(label, NOTES, on.seconds, off.seconds)


def _repository(folder: Path, files: int, commits: int) -> Path:
    folder.mkdir(parents=True)
    steps = [
        (["init", "--initial-branch=main"], b""),
        (["fast-import"], "".join(_history(files, commits)).encode()),
        (["checkout", "main"], b""),
        # An index as new as its files makes git read them all again, until it is next written.
        (["status"], b""),
    ]
    for arguments, stdin in steps:
        subprocess.run(
            ["git", *arguments], cwd=folder, input=stdin, check=True, capture_output=True
        )
    return folder


def _history(files: int, commits: int) -> Iterator[str]:
    """All the code, then commits that edit one file each. The notes arrive in the first tenth."""
    chance = random.Random(0)
    yield _commit(0, {_path(number): _code(number, 0) for number in range(files)})
    writes_note = {1 + note * (commits // 10) // NOTES: note for note in range(NOTES)}
    renames = {commits // 2 + note: note for note in range(RENAMED)}
    for commit in range(1, commits):
        file = renames.get(commit, chance.randrange(RENAMED, files))
        code = _code(file, commit)
        if commit in renames:
            code = code.replace("handle_request", "serve_request")
        changes = {_path(file): code}
        if commit in writes_note:
            note = writes_note[commit]
            changes[_note_path(note)] = _note(note)
        yield _commit(commit, changes)


def _commit(number: int, files: dict[str, str]) -> str:
    committer = f"Benchmark <benchmark@example.com> {1_600_000_000 + number * 60} +0000"
    lines = [f"commit refs/heads/main\ncommitter {committer}\ndata 6\nChange\n"]
    for path, text in files.items():
        lines.append(f"M 644 inline {path}\ndata {len(text)}\n{text}\n")
    return "".join(lines)


def _path(number: int) -> str:
    folder = number // _FILES_IN_A_FOLDER
    return f"src/package_{folder // 25}/part_{folder}/module_{number}.py"


def _code(number: int, version: int) -> str:
    helpers = "".join(
        f"def step_{step}(value):\n    return value * {step} + {number}\n\n\n" for step in range(12)
    )
    return (
        f'"""Module {number}."""\n\nMAX_SIZE_{number} = 64\nrevision = {version}\n\n\n{helpers}'
        f"def handle_request_{number}(request):\n    return step_1(request.size)\n"
    )


def _note_path(number: int) -> str:
    layer = "maxims" if number < len(_GUARDS) else "knowledge"
    return f".pensieve/{layer}/note-{number}.md"


def _note(number: int) -> str:
    """It cites a file, a function, a constant, and a symbol that no file ever held."""
    is_guarded = number < len(_GUARDS)
    sources = f"**/module_{number}*.py" if number < GLOBS else _path(number)
    fields = [
        f"id: note-{number}",
        f"type: {'maxim' if is_guarded else 'knowledge'}",
        f"title: Note {number}",
        "status: active\ncreated: 2020-09-13\ntags: [code]",
        f'sources: ["{sources}"]',
    ]
    if is_guarded:
        fields.append(f"guards:\n  - {_GUARDS[number]}")
    body = (
        f"`handle_request_{number}` in `{_path(number)}` takes `MAX_SIZE_{number} = 64` bytes.\n\n"
        f"It ends in `{_path(number)}::outside_call_{number}`.\n"
    )
    return "\n".join(["---", *fields, "---", body])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for ratio in measure(Path(temporary), *map(int, sys.argv[1:])):
            print(f"{ratio.name}: {ratio.ours:.2f} s / {ratio.peer:.2f} s = {ratio.value:.2f}")
