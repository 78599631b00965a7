"""The pre-commit hook. It starts at the top of the repository, wherever the projects are."""

import os
import subprocess
import sys
from pathlib import Path, PurePosixPath

from pensieve_docs import git
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import utf8
from pensieve_docs.text.escape import terminal_text


def main(arguments: list[str]) -> int:
    """Run the doctor with `arguments` in each project, and return the worst exit code."""
    projects = _nested_projects(Path.cwd())
    if not projects:
        return _doctor([], arguments)
    codes = []
    for project in projects:
        print(terminal_text(f"In {project}/:"), flush=True)
        codes.append(_doctor(["-C", f"./{project}"], arguments))
    return max(codes)


def _nested_projects(top: Path) -> list[str]:
    """Find the outermost folders with tracked notes.

    Empty if the doctor finds the project itself.
    """
    is_named = os.environ.get("PENSIEVE_PROJECT_ROOT") or os.environ.get("PENSIEVE_DATA_ROOT")
    if is_named or (top / SCHEMA.folder).is_dir():
        return []
    folders = set()
    for path in git.tracked_files(top):
        folder, found, _ = path.partition(f"/{SCHEMA.folder}/")
        if found:
            folders.add(PurePosixPath(folder))
    # An inner one is a test's fixture, or notes that the outer project includes.
    return sorted(str(folder) for folder in folders if folders.isdisjoint(folder.parents))


def _doctor(before: list[str], after: list[str]) -> int:
    command = [sys.executable, "-P", "-m", "pensieve_docs", *before, "doctor", *after]
    return subprocess.run(command).returncode


if __name__ == "__main__":
    sys.exit(main(utf8.start()))
