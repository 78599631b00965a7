"""Running git, for reading only: no tool stages or commits."""

import os
import subprocess
from pathlib import Path

from pensieve_docs.errors import PensieveError


class GitError(PensieveError):
    """Git is absent, or refused a command."""


def run(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """Return git's output. Put `--end-of-options` or `--` before anything a user typed."""
    command = ["git", "--no-optional-locks", "--literal-pathspecs", "-c", "core.quotePath=false"]
    # A committed folder can pass for a bare repository, whose settings name programs to run.
    command += ["-c", "safe.bareRepository=explicit"]
    try:
        result = subprocess.run(
            [*command, *arguments],
            cwd=folder,
            input=stdin,
            capture_output=True,
            env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
        )
    except FileNotFoundError:
        raise GitError("git is not installed.", "Install git and put it on PATH.") from None
    if result.returncode:
        reason = result.stderr.decode(errors="replace").strip()
        raise GitError(f"git {arguments[0]} failed: {reason}", f"Check the repository in {folder}.")
    return result.stdout


def text(folder: Path, *arguments: str) -> str:
    return run(folder, *arguments).decode(errors="replace").removesuffix("\n")


def ask(folder: Path, *arguments: str) -> str | None:
    """Like `text`, for questions that have no answer without git, a repository or commits."""
    try:
        return text(folder, *arguments)
    except GitError:
        return None


def prefix(folder: Path) -> str:
    """The way from the top of the repository down to `folder`: empty, or ending in `/`."""
    return ask(folder, "rev-parse", "--show-prefix") or ""
