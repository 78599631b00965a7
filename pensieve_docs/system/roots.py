"""Finding a project's folders with `os.path` alone, for the hooks that run on every tool call."""

import os
from collections.abc import Iterable
from typing import NamedTuple, Self

from pensieve_docs.errors import PensieveError

# As in schema.json, which takes longer to load than a hook may run. A test compares them.
DATA_FOLDER = ".pensieve"
STATE_FOLDER = ".state"


class Roots(NamedTuple):
    """The three absolute folders of a `Project`."""

    root: str
    data_root: str
    state_root: str

    @classmethod
    def find(cls, start: str) -> Self:
        named = os.environ.get("PENSIEVE_PROJECT_ROOT")
        root = os.path.realpath(named or search(os.path.realpath(start)))
        data_root = _moved(root, "PENSIEVE_DATA_ROOT") or os.path.join(root, DATA_FOLDER)
        state_root = _moved(root, "PENSIEVE_STATE_ROOT") or os.path.join(data_root, STATE_FOLDER)
        return cls(root, data_root, state_root)

    def above(self) -> list[Self]:
        """Return the projects that this one inherits from, the nearest first.

        They are those above it in the same repository.
        """
        top, upward = repository_top(self.root), _upward(self.root)
        found = []
        for folder in upward[1 : upward.index(top) + 1] if top else ():
            notes = os.path.join(folder, DATA_FOLDER)
            project = type(self)(folder, notes, os.path.join(notes, STATE_FOLDER))
            if notes != self.data_root and os.path.isdir(notes) and project.contains(notes):
                found.append(project)
        return found

    def path_from(self, root: str, path: str) -> str:
        """Return a path of this project from another project's root."""
        file = os.path.join(self.root, path)
        if root == self.root:
            return path
        if repository_top(root) == repository_top(self.root) or _is_inside(file, root):
            file = os.path.relpath(file, root)
        return file.replace(os.sep, "/")

    def key_from(self, root: str, key: str) -> str:
        """Return a key of this project as another one names it: `../.pensieve/maxims/a`."""
        return key if root == self.root else self.path_from(root, f"{DATA_FOLDER}/{key}")

    def relative(self, path: str) -> str | None:
        """Return an absolute path relative to the root, with `/`. None if it is outside."""
        folder, name = os.path.split(os.path.normpath(path))
        for spelling in (os.path.join(folder, name), os.path.join(os.path.realpath(folder), name)):
            if _is_inside(spelling, self.root):
                return os.path.relpath(spelling, self.root).replace(os.sep, "/")
        return None

    def contains(self, path: str) -> bool:
        """Tell whether `path`, with symlinks followed, is in one of the roots and not in `.git`."""
        real = os.path.realpath(path)
        for root in self:
            if _is_inside(real, root) and ".git" not in real[len(root) :].lower().split(os.sep):
                return True
        return False

    def state_path(self, name: str) -> str:
        """Return the path of `name` in the state folder, and create its parent folders."""
        path = os.path.join(self.state_root, *name.split("/"))
        parent, folder = os.path.split(self.state_root)
        expected = os.path.join(os.path.realpath(parent), folder, *name.split("/"))
        if os.path.realpath(path) != expected or not self.contains(path):
            raise PensieveError(
                "This path is reached through a symlink, so writing to it is not safe.",
                "Delete the symlink. To keep state elsewhere, set PENSIEVE_STATE_ROOT.",
                path=self.relative(os.path.dirname(path)),
            )
        if not os.path.exists(self.state_root):
            os.makedirs(self.state_root, exist_ok=True)
            with open(os.path.join(self.state_root, ".gitignore"), "wb") as file:
                file.write(b"*\n")
        os.makedirs(os.path.dirname(path), exist_ok=True)
        return path


def projects_with_notes(folders: Iterable[str]) -> list[Roots]:
    """Find the project of each folder, once each, less those that have no notes' folder inside."""
    projects = []
    for roots in map(Roots.find, dict.fromkeys(folders)):
        has_notes = os.path.isdir(roots.data_root) and roots.contains(roots.data_root)
        if has_notes and roots not in projects:
            projects.append(roots)
    return projects


def search(start: str) -> str:
    """Find the nearest folder upward that has notes, inside this git work tree and below home."""
    upward, top = _upward(start), repository_top(start)
    home = os.path.expanduser("~")
    if top:
        upward = upward[: upward.index(top) + 1]
    elif home in upward[1:]:
        upward = upward[: upward.index(home)]
    for folder in upward:
        if os.path.isdir(os.path.join(folder, DATA_FOLDER)):
            return folder
    return os.environ.get("CLAUDE_PROJECT_DIR") or top or start


def repository_top(start: str) -> str | None:
    """Find the top of the git work tree that holds a folder."""
    for folder in _upward(start):
        if os.path.exists(os.path.join(folder, ".git")):
            return folder
    return None


def _upward(start: str) -> list[str]:
    upward = [start]
    while (parent := os.path.dirname(upward[-1])) != upward[-1]:
        upward.append(parent)
    return upward


def _moved(root: str, variable: str) -> str | None:
    folder = os.environ.get(variable)
    return os.path.realpath(os.path.join(root, folder)) if folder else None


def _is_inside(path: str, folder: str) -> bool:
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(os.path.join(folder, "")))
