"""The two sides of a comparison: a commit, and the work tree as git would commit it."""

import os
import posixpath
from collections.abc import Iterator
from functools import cached_property

from pensieve_docs.changes.repository import Repository
from pensieve_docs.corpus.tree import DiskTree, bad_symlink, not_a_file, too_large
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA

_FOLDER, _SYMLINK, _SUBMODULE = "040000", "120000", "160000"
_MOST_SYMLINKS = 40  # In one path, as on Linux.


class GitTree:
    """The files of a commit, read as `DiskTree` would read a checkout of it."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self._repository = repository
        self._prefix = repository.prefix
        self._entries = repository.entries(commit)
        data_path = repository.project.data_path
        data_folder = posixpath.normpath(self._prefix + data_path)
        if data_folder.split("/")[0] == ".." or self._mode(data_folder) == _SUBMODULE:
            raise PensieveError(
                "The notes are not in the project's own git repository.",
                "Run this in the repository that holds them, with PENSIEVE_DATA_ROOT naming them.",
                path=data_path,
            )
        self._roots = (self._prefix, f"{data_folder}/")

    def walk(self, folder: str) -> Iterator[str]:
        files = dict(self._walk(folder, ())) if self.has_folder(folder) else {}
        notes = (real for path, real in files.items() if path.lower().endswith(".md"))
        object_ids = (self._entries[real].object_id for real in notes if real)
        self._repository.blobs.load(object_ids, SCHEMA.limits.note_bytes)
        return iter(files)

    def _walk(self, folder: str, followed: tuple[str, ...]) -> Iterator[tuple[str, str | None]]:
        """Each file's path in the project, and where it really is in the repository."""
        for name in self._children.get(self._real(folder) or "", ()):
            path = f"{folder}/{name}"
            if name.startswith("."):
                continue
            real = self._real(path)
            if real is None or not self._is_folder(real):
                yield path, real
            elif (
                real
                and real not in followed
                and not f"{self._prefix}{folder}/".startswith(f"{real}/")
            ):
                yield from self._walk(path, (*followed, real))

    def read(self, path: str, limit: int = SCHEMA.limits.note_bytes) -> bytes | None:
        real = self._real(path)
        if real is None:
            folder, name = posixpath.split(path)
            parent = self._real(folder)
            if parent is None or posixpath.join(parent, name) not in self._entries:
                return None
            raise bad_symlink(path)
        if self._is_folder(real):
            raise not_a_file(path)
        data = self._repository.blobs.read(self._entries[real].object_id, limit)
        if data is None:
            raise too_large(path, limit)
        return data

    def locate(self, path: str) -> str | None:
        real = self._real(path)
        return None if real is None else posixpath.relpath(f"/{real}", f"/{self._prefix}")

    def has_folder(self, path: str) -> bool:
        real = self._real(path)
        return real is not None and self._is_folder(real)

    def _real(self, path: str) -> str | None:
        """The path from the top of the repository, if it exists and stays in the project."""
        direct = self._prefix + path
        real = direct if self._mode(direct) not in (None, _SYMLINK) else self._follow(direct)
        return real if real is not None and f"{real}/".startswith(self._roots) else None

    def _follow(self, path: str) -> str | None:
        real, ahead, symlinks = "", path.split("/")[::-1], 0
        while ahead:
            step = posixpath.normpath(posixpath.join(real, ahead.pop()))
            mode = self._mode(step)
            if mode == _SYMLINK:
                target = self._repository.blobs.read(self._entries[step].object_id, 4096)
                symlinks += 1
                if not target or target.startswith(b"/") or symlinks > _MOST_SYMLINKS:
                    return None
                ahead += os.fsdecode(target).split("/")[::-1]
            elif mode or step == ".":
                real = step if mode else ""
            else:
                return None
        return real

    def _mode(self, real: str) -> str | None:
        entry = self._entries.get(real)
        return entry.mode if entry else None

    def _is_folder(self, real: str) -> bool:
        return not real or self._mode(real) in (_FOLDER, _SUBMODULE)

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {}
        for path in self._entries:
            folder, _, name = path.rpartition("/")
            children.setdefault(folder, []).append(name)
        return children


class WorkTree(DiskTree):
    """Ignored files and empty folders never reach a pull request, so they are no change."""

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository.project)
        self._repository = repository
        self.ignored: list[str] = []  # What `walk` left out.

    def walk(self, folder: str) -> Iterator[str]:
        ignored = tuple(f"{path.rstrip('/')}/" for path in self._repository.ignored_paths(folder))
        for path in super().walk(folder):
            if f"{path}/".startswith(ignored):
                self.ignored.append(path)
            else:
                yield path

    def has_folder(self, path: str) -> bool:
        listings = os.walk(self._repository.project.root / path)
        return super().has_folder(path) and any(files for _, _, files in listings)
