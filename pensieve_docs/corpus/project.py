"""Where a project, its notes and its machine-local state are."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Self

from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA

_SQLITE_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")


@dataclass(frozen=True)
class Project:
    """Three absolute folders. Every path that we show or store is relative to `root`."""

    root: Path
    data_root: Path
    state_root: Path

    @classmethod
    def find(
        cls,
        root: str | Path | None = None,
        *,
        start: Path | None = None,
        data_root: str | Path | None = None,
        state_root: str | Path | None = None,
    ) -> Self:
        """Use `root`, or search upward from `start`, by default the current folder."""
        named = root or os.environ.get("PENSIEVE_PROJECT_ROOT")
        folder = Path(named or _search((start or Path.cwd()).resolve())).resolve()
        if not folder.is_dir():
            raise PensieveError(f"{folder} is not a folder.", "Name the project's root folder.")

        # A folder that the user names is trusted and resolved. A default one came with the
        # repository, so it stays unresolved and `contains` rejects it if it is a link elsewhere.
        def choose(given: str | Path | None, variable: str, default: Path) -> Path:
            moved = given or os.environ.get(variable)
            return outside_git((folder / moved).resolve()) if moved else default

        data = choose(data_root, "PENSIEVE_DATA_ROOT", folder / SCHEMA.folder)
        if data.drive.lower() != folder.drive.lower():
            cause = f"The notes in {data} are not on the same drive as the project."
            raise PensieveError(cause, f"Keep them on {folder.drive}, and name that folder.")
        state = choose(state_root, "PENSIEVE_STATE_ROOT", data / SCHEMA.state_folder)
        return cls(outside_git(folder), data, state)

    @cached_property
    def data_path(self) -> str:
        """The notes' folder as it appears in paths: usually `.pensieve`."""
        return self.relative(self.data_root)

    def relative(self, path: Path) -> str:
        try:
            return Path(os.path.relpath(path, self.root)).as_posix()
        except ValueError:  # On Windows, no relative path leads to another drive.
            return path.as_posix()

    def contains(self, path: Path) -> bool:
        """Whether `path`, with its symlinks followed, is in one of the roots and not in `.git`."""
        real = Path(os.path.realpath(path))
        return any(
            real.is_relative_to(root) and ".git" not in map(str.lower, real.relative_to(root).parts)
            for root in (self.root, self.data_root, self.state_root)
        )

    def require_folder(self) -> None:
        if not (self.contains(self.data_root) and self.data_root.is_dir()):
            raise self.no_folder()

    def no_folder(self) -> PensieveError:
        cause = f"There is no {self.data_path}/ folder in {self.root}."
        return PensieveError(cause, SCHEMA.rules["STR-001"].fix)

    def state_path(self, name: str) -> Path:
        """The place for `name` in the state folder, with its parent folders created."""
        path = self.state_root / name
        expected = Path(os.path.realpath(self.state_root.parent), self.state_root.name, name)
        if Path(os.path.realpath(path)) != expected or not self.contains(path):
            raise PensieveError(
                "This path is reached through a symlink, so writing to it is not safe.",
                "Delete the symlink. To keep state elsewhere, set PENSIEVE_STATE_ROOT.",
                path=self.relative(path),
            )
        if not self.state_root.exists():
            self.state_root.mkdir(parents=True, exist_ok=True)
            (self.state_root / ".gitignore").write_bytes(b"*\n")
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".sqlite":
            _discard_planted_journals(path)
        return path


def outside_git(path: Path) -> Path:
    """`path`, unless it is among git's own files. A work tree that is kept there is not."""
    real = Path(os.path.realpath(path))
    for folder in (real, *real.parents):
        if folder.name.lower() == ".git":
            cause = "This path is in .git/, where only git may write."
            raise PensieveError(cause, "Name one outside it.", path=str(path))
        if os.path.lexists(folder / ".git"):
            break
    return path


def _discard_planted_journals(database: Path) -> None:
    """SQLite acts on the files beside a database as it opens it, before we can judge its content.

    It deletes the file, anywhere on the disk, that a journal names as its "super-journal". Only a
    transaction over several databases has one, so a journal of ours never does.
    """
    for ending in ("-journal", "-wal", "-shm"):
        file = Path(f"{database}{ending}")
        if file.is_symlink() or (file.is_file() and _names_super_journal(file)):
            file.unlink(missing_ok=True)


def _names_super_journal(journal: Path) -> bool:
    with suppress(OSError), journal.open("rb") as file:  # Its transaction may just have ended.
        file.seek(-len(_SQLITE_JOURNAL_MAGIC), os.SEEK_END)
        return file.read() == _SQLITE_JOURNAL_MAGIC
    return False


def _search(start: Path) -> Path:
    upward = [start, *start.parents]
    top = next((folder for folder in upward if (folder / ".git").exists()), None)
    if top:
        candidates = upward[: upward.index(top) + 1]
    else:
        home = Path("~").expanduser()
        candidates = [start, *takewhile(lambda folder: folder != home, start.parents)]
    nearest = next((folder for folder in candidates if (folder / SCHEMA.folder).is_dir()), None)
    return nearest or Path(os.environ.get("CLAUDE_PROJECT_DIR") or top or start)
