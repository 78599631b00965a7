"""Starting git, and decoding what it prints. Every git process of the package starts here."""

import logging
import os
import subprocess
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from pensieve_docs.errors import PensieveError

_log = logging.getLogger(__name__)

_GIT = (
    "git",
    "--no-optional-locks",
    "--literal-pathspecs",
    *("-c", "core.quotePath=false"),
    # A committed folder can pass for a bare repository, whose settings name programs to run.
    *("-c", "safe.bareRepository=explicit"),
)

# Git sets these for its hooks. With GIT_DIR alone, it takes whatever folder it runs in for the top
# of the work tree, and the index that it names may be a temporary one.
_LOCATION = frozenset({"GIT_DIR", "GIT_WORK_TREE"})
_INHERITED = _LOCATION | {
    "GIT_COMMON_DIR",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    # These three cannot be combined with --literal-pathspecs.
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
}
_CHUNK_BYTES = 2**16


class GitError(PensieveError):
    """Git is absent, or refused a command."""


def run(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """Return git's output. Put `--end-of-options` or `--` before anything a user typed."""
    with start(folder, arguments, errors=subprocess.PIPE) as process:
        output, errors = process.communicate(stdin)
    if process.returncode:
        raise _failure(folder, arguments, errors)
    return output


def text(folder: Path, *arguments: str) -> str:
    """Return git's output as text, without its last newline."""
    return run(folder, *arguments).decode(errors="replace").removesuffix("\n")


def ask(folder: Path, *arguments: str) -> str | None:
    """Return `text`, or None if git refuses, as it does without a repository or commits."""
    try:
        return text(folder, *arguments)
    except GitError:
        return None


def records(folder: Path, *arguments: str) -> list[str]:
    """Return the fields of a command that was given `-z`."""
    return fields(run(folder, *arguments))[:-1]


def stream(folder: Path, *arguments: str, stdin: bytes = b"") -> Iterator[str]:
    """Yield `records` while git still runs. Closing the iterator stops git.

    Git must read all of `stdin` before it prints.
    """
    import tempfile  # Slow to import, and only a cold run reads the log.

    # Errors go to a file, since git would wait for ever once an unread pipe was full.
    with tempfile.TemporaryFile() as errors, start(folder, arguments, errors=errors) as process:
        assert process.stdin
        assert process.stdout
        with suppress(BrokenPipeError), process.stdin:  # Git may have failed already.
            process.stdin.write(stdin)
        unfinished = b""
        while chunk := process.stdout.read(_CHUNK_BYTES):
            finished, separator, unfinished = (unfinished + chunk).rpartition(b"\0")
            if separator:
                yield from fields(finished)
        if process.wait():
            errors.seek(0)
            raise _failure(folder, arguments, errors.read())


def start(
    folder: Path, arguments: tuple[str, ...], *, errors: int | IO[bytes]
) -> subprocess.Popen[bytes]:
    _log.debug("git %s", " ".join(arguments))
    try:
        return subprocess.Popen(
            [*_GIT, *arguments],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=_environment(folder),
        )
    except FileNotFoundError:
        raise GitError("git is not installed.", "Install git and put it on PATH.") from None


def _environment(folder: Path) -> dict[str, str]:
    """Return our variables, less those that would point git at another repository."""
    dropped = _INHERITED - _LOCATION if _is_located_by_hand(folder) else _INHERITED
    kept = {name: value for name, value in os.environ.items() if name not in dropped}
    return kept | {"GIT_TERMINAL_PROMPT": "0"}


def _is_located_by_hand(folder: Path) -> bool:
    """Tell whether `folder` is in a work tree with no `.git`, which only the variables can find."""
    top = Path(os.environ.get("GIT_WORK_TREE", ""))
    return top.is_absolute() and folder.is_relative_to(top) and not (top / ".git").exists()


def fields(output: bytes) -> list[str]:
    # macOS spells accented names in two ways, and notes are compared in this one.
    return unicodedata.normalize("NFC", output.decode(errors="replace")).split("\0")


def _failure(folder: Path, arguments: tuple[str, ...], errors: bytes) -> GitError:
    reason = errors.decode(errors="replace").strip()
    return GitError(f"git {arguments[0]} failed: {reason}", f"Check the repository in {folder}.")
