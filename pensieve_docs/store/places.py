"""The places where a project's tasks and buffer may lie.

They belong to the repository, so they go to a state folder in `.git/`, which outlives any work
tree. Where that cannot be written, or there is none, the work tree's own state folder takes them.
Each place is a `Project`, so that it has a log, a lock and a buffer like any other.
"""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pensieve_docs import git
from pensieve_docs.corpus import Project
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.store import checkout

_FOLDER = "pensieve"  # In `.git/`. It has a folder for each project of the repository.


@dataclass(frozen=True)
class SharedState(Project):
    """What all work trees share. Its root is `.git`, and it has no notes."""

    work_tree: Project
    top: Path  # Of that work tree.

    def relative(self, path: Path) -> str:
        return self.work_tree.relative(path)

    def all_places(self) -> list[Project]:
        """List this place, those from before the project's folder moved, and each work tree."""
        project = self.work_tree
        places: list[Project] = [self, project]
        for pointer in sorted(project.state_root.glob(f"{self._pointer_prefix()}*")):
            places.append(_shared(project, self.top, self.root, pointer.name.rpartition("-")[2]))
        folders = project.root, project.data_root, project.state_root
        for top in git.work_tree_tops(self.root):
            places.append(Project(*(top / each.relative_to(self.top) for each in folders)))
        return list(dict.fromkeys(places))

    def leave_pointer(self) -> None:
        """Name this place in the work tree, so that it is found after a move of the project."""
        with suppress(OSError, PensieveError):
            checkout.place_anchor(self.work_tree)
            self.work_tree.state_path(self._pointer_prefix() + self.state_root.name).touch()

    def _pointer_prefix(self) -> str:
        """Start with the checkout's name, so that a pointer that came with a copy is ignored."""
        return f"{checkout.FOLDER}/shared-{checkout.own_log(self.work_tree).folder.name}-"


def shared_state(project: Project) -> SharedState | None:
    """Find the repository's place. Return None without git, or if the user has chosen a place."""
    is_default = project.state_root == project.data_root / SCHEMA.state_folder
    found = git.top_and_common_folder(project.root) if is_default else None
    if not found or not project.data_root.is_relative_to(found[0]):
        return None
    top, common = found
    name = revision_of(os.fsencode(project.data_root.relative_to(top).as_posix()))
    return _shared(project, top, common, name)


def own_places(project: Project) -> list[Project]:
    """List the work tree's place and, once it exists, the repository's."""
    shared = shared_state(project)
    return [project, shared] if shared and os.access(shared.state_root, os.R_OK) else [project]


def writable_places(project: Project) -> list[Project]:
    """List the work tree's place, and the repository's if it exists and can be written."""
    return [place for place in own_places(project) if place is project or is_writable(place)]


def is_writable(place: Project) -> bool:
    """Try to write, since a sandbox can forbid what the permissions allow."""
    try:
        place.state_path(f"{checkout.FOLDER}/writable").open("ab").close()
    except (OSError, PensieveError):
        return False
    return True


def _shared(project: Project, top: Path, common: Path, name: str) -> SharedState:
    folder = common / _FOLDER / name
    return SharedState(common, folder, folder, project, top)
