"""Where a project, its notes and its machine-local state are."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import roots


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
        folder = Path(named or roots.search(str((start or Path.cwd()).resolve()))).resolve()
        if not folder.is_dir():
            raise PensieveError(f"{folder} is not a folder.", "Name the project's root folder.")

        # A folder that the user names is trusted and resolved. A default one came with the
        # repository, so it stays unresolved and `contains` rejects it if it is a link elsewhere.
        def choose(given: str | Path | None, variable: str, default: Path) -> Path:
            moved = given or os.environ.get(variable)
            if not moved:
                return default
            return outside_git((folder / moved).resolve())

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

    def contains(self, path: Path | str) -> bool:
        """Return whether `path`, with symlinks followed, is in a root and not in `.git`."""
        return self._roots.contains(str(path))

    def require_folder(self) -> None:
        if not (self.contains(self.data_root) and self.data_root.is_dir()):
            raise self.no_folder()

    def no_folder(self) -> PensieveError:
        cause = f"There is no {self.data_path}/ folder in {self.root}."
        return PensieveError(cause, SCHEMA.rules["STR-001"].fix)

    def state_path(self, name: str) -> Path:
        """Return the place for `name` in the state folder, with its parent folders created."""
        return Path(self._roots.state_path(name))

    @cached_property
    def _roots(self) -> roots.Roots:
        return roots.Roots(str(self.root), str(self.data_root), str(self.state_root))


def outside_git(path: Path) -> Path:
    """Return `path`, or raise if it is among git's own files. A work tree kept there is not."""
    real = Path(os.path.realpath(path))
    for folder in (real, *real.parents):
        if folder.name.lower() == ".git":
            cause = "This path is in .git/, where only git may write."
            raise PensieveError(cause, "Name one outside it.", path=str(path))
        if os.path.lexists(folder / ".git"):
            break
    return path


ProjectLike = Project | Path | str | None  # How a caller of the Python API names a project.


def project_of(given: ProjectLike) -> Project:
    """Find the project that a caller named. None stands for that of the current folder."""
    return given if isinstance(given, Project) else Project.find(given)
