"""Running git, for reading only: no tool stages or commits.

Every git process of the package starts here. `git diff` against the work tree refreshes the index
even when told to take no locks, so `work_tree` asks `git status` instead.
"""

import logging
import os
import subprocess
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple, Self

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
_LARGEST_OBJECT = 2**22
_BATCH = 48  # So many ids fit in the smallest pipe, 4 KB on Windows, and so writing never blocks.


class GitError(PensieveError):
    """Git is absent, or refused a command."""


def run(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """Return git's output. Put `--end-of-options` or `--` before anything a user typed."""
    with _start(folder, arguments, errors=subprocess.PIPE) as process:
        output, errors = process.communicate(stdin)
    if process.returncode:
        raise _failure(folder, arguments, errors)
    return output


def text(folder: Path, *arguments: str) -> str:
    return run(folder, *arguments).decode(errors="replace").removesuffix("\n")


def ask(folder: Path, *arguments: str) -> str | None:
    """Like `text`, for questions that have no answer without git, a repository or commits."""
    try:
        return text(folder, *arguments)
    except GitError:
        return None


def records(folder: Path, *arguments: str) -> list[str]:
    """The fields of a command that was given `-z`."""
    return _fields(run(folder, *arguments))[:-1]


def unignored_files(folder: Path, *paths: str) -> list[str]:
    """Every tracked file below `folder`, or below `paths`, and each other that is not ignored."""
    options = ("-z", "--cached", "--others", "--exclude-standard")
    return records(folder, "ls-files", *options, "--", *paths)


def stream(folder: Path, *arguments: str) -> Iterator[str]:
    """Like `records`, while git still runs. Closing the iterator stops git."""
    import tempfile  # Slow to import, and only a cold run reads the log.

    # Errors go to a file, since git would wait for ever once an unread pipe was full.
    with tempfile.TemporaryFile() as errors, _start(folder, arguments, errors=errors) as process:
        assert process.stdout
        unfinished = b""
        while chunk := process.stdout.read(_CHUNK_BYTES):
            finished, separator, unfinished = (unfinished + chunk).rpartition(b"\0")
            if separator:
                yield from _fields(finished)
        if process.wait():
            errors.seek(0)
            raise _failure(folder, arguments, errors.read())


def prefix(folder: Path) -> str:
    """The way from the top of the repository down to `folder`: empty, or ending in `/`."""
    return ask(folder, "rev-parse", "--show-prefix") or ""


class WorkTree(NamedTuple):
    """How the files below a folder differ from HEAD. Paths start at that folder."""

    head: str  # Empty before the first commit.
    changed: frozenset[str] = frozenset()  # Edited, or added to the index.
    deleted: frozenset[str] = frozenset()
    untracked: frozenset[str] = frozenset()  # Without those that git ignores.


def work_tree(folder: Path) -> WorkTree:
    """May raise `GitError`. A moved file is one deleted and one changed or untracked."""
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules")
    listing = records(folder, "status", *options, "--", ".")
    # Before the first commit this prints only the prefix, and still succeeds.
    place = text(folder, "rev-parse", "--show-prefix", "--revs-only", "HEAD")
    above, _, head = place.partition("\n")
    start = len("XY ") + len(unicodedata.normalize("NFC", above))
    changed, deleted, untracked = set(), set(), set()
    for record in listing:
        status, path = record[:2], record[start:]
        if status == "??":
            untracked.add(path)
        elif "D" in status and not os.path.lexists(folder / path):
            deleted.add(path)
        else:
            changed.add(path)
    return WorkTree(head, frozenset(changed), frozenset(deleted), frozenset(untracked))


class Objects:
    """Reads files out of git's store through one process, which starts with the first read."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # By process id, since a forked worker must not share its parent's pipes.
        self._readers: dict[int, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if reader := self._readers.pop(os.getpid(), None):
            reader.kill()
            reader.communicate()

    def read(self, name: str, limit: int = _LARGEST_OBJECT) -> bytes | None:
        """The file named by its id or as `REVISION:./PATH`. None if absent or over `limit`."""
        if "\n" in name:
            return None
        return self.read_many([name], limit)[0]

    def read_many(self, ids: Sequence[str], limit: int = _LARGEST_OBJECT) -> list[bytes | None]:
        """Like `read`, without waiting for git between one file and the next."""
        contents: list[bytes | None] = []
        while len(contents) < len(ids):
            batch = ids[len(contents) : len(contents) + _BATCH]
            for kind, content in self._fetch(batch, limit):
                contents.append(content if kind == b"blob" else None)
        return contents

    def has(self, name: str) -> bool:
        """Whether there is such a file or folder."""
        if "\n" in name:
            return False
        [(kind, _)] = self._fetch([name], _LARGEST_OBJECT)
        return bool(kind)

    def _fetch(self, names: Sequence[str], limit: int) -> Iterator[tuple[bytes, bytes | None]]:
        """The type and content of each, or only of the first few if git has to start anew."""
        if os.getpid() not in self._readers:
            command = ("cat-file", "--batch")
            self._readers[os.getpid()] = _start(self._folder, command, errors=subprocess.DEVNULL)
        reader = self._readers[os.getpid()]
        assert reader.stdin
        assert reader.stdout
        reader.stdin.write(os.fsencode("\n".join(names) + "\n"))
        reader.stdin.flush()
        for _ in names:
            header = reader.stdout.readline().split()  # "ID TYPE SIZE", or "NAME missing".
            if header and not header[-1].isdigit():
                yield b"", None
            elif header and int(header[2]) <= limit:
                yield header[1], reader.stdout.read(int(header[2]) + 1)[:-1]
            else:  # Git has died on a damaged object, or would send more than we want to read.
                self.close()
                yield header[1] if header else b"", None
                return


def _start(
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
    """Ours, less what would make git look anywhere but at the repository that holds `folder`."""
    dropped = _INHERITED - _LOCATION if _is_located_by_hand(folder) else _INHERITED
    kept = {name: value for name, value in os.environ.items() if name not in dropped}
    return kept | {"GIT_TERMINAL_PROMPT": "0"}


def _is_located_by_hand(folder: Path) -> bool:
    """Whether `folder` is in a work tree with no `.git`, which only the variables can find."""
    top = Path(os.environ.get("GIT_WORK_TREE", ""))
    return top.is_absolute() and folder.is_relative_to(top) and not (top / ".git").exists()


def _fields(output: bytes) -> list[str]:
    # macOS spells accented names in two ways, and notes are compared in this one.
    return unicodedata.normalize("NFC", output.decode(errors="replace")).split("\0")


def _failure(folder: Path, arguments: tuple[str, ...], errors: bytes) -> GitError:
    reason = errors.decode(errors="replace").strip()
    return GitError(f"git {arguments[0]} failed: {reason}", f"Check the repository in {folder}.")
