"""The two sides of a comparison: a commit, and the work tree as git would commit it."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import PurePosixPath

from pensieve_docs import git
from pensieve_docs.changes.repository import Blobs, Repository, TreeItem
from pensieve_docs.corpus.tree import DiskTree, bad_symlink, not_a_file, too_large
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA

# Linux's limits: on the symlinks in one path, and on the bytes in one of them.
_MOST_SYMLINKS, _LONGEST_TARGET = 40, 4096


class GitTree:
    """The files of a commit, read as `DiskTree` would read a checkout of it.

    A *real* path starts at the top of the repository, and has no symlink in it. A submodule is
    read from its checkout, once a path inside it is asked for.
    """

    def __init__(self, repository: Repository, commit: str) -> None:
        self._repository = repository
        self._prefix = repository.prefix
        self._items: dict[str, TreeItem] = {}
        self._children: dict[str, list[str]] = {}
        self._unopened: set[str] = set()  # Submodules.
        self.unavailable: set[str] = set()  # Submodules without the commit that this one names.
        self._add("", repository.items(commit))

        data_path = repository.project.data_path
        data_folder = posixpath.normpath(self._prefix + data_path)
        if data_folder.split("/")[0] == ".." or self._mode(data_folder) == git.SUBMODULE:
            raise PensieveError(
                "The notes are not in the project's own git repository.",
                "Run this in the repository that holds them, with PENSIEVE_DATA_ROOT naming them.",
                path=data_path,
            )
        self._roots = (self._prefix, f"{data_folder}/")

    def walk(self, folder: str) -> Iterator[str]:
        files = list(self._walk(folder, ())) if self.has_folder(folder) else []
        notes = [path for path in files if path.lower().endswith((".md", ".mdc", ".mdx"))]
        self.prefetch(notes, SCHEMA.limits.note_bytes)
        return iter(files)

    def read(self, path: str, limit: int = SCHEMA.limits.note_bytes) -> bytes | None:
        real = self._real(path)
        if real is None:
            folder, name = posixpath.split(path)
            parent = self._real(folder)
            if parent is not None and posixpath.join(parent, name) in self._items:
                raise bad_symlink(path)
            return None
        if self._is_folder(real):
            raise not_a_file(path)
        item = self._items[real]
        data = item.blobs.read(item.object_id, limit)
        if data is None:
            raise too_large(path, limit)
        return data

    def locate(self, path: str) -> str | None:
        real = self._real(path)
        return None if real is None else posixpath.relpath(f"/{real}", f"/{self._prefix}")

    def has_folder(self, path: str) -> bool:
        real = self._real(path)
        return real is not None and self._is_folder(real) and real in self._children

    def own_files(self) -> list[str]:
        """List every file of the project, hidden ones too, but not those of its submodules."""
        files = []
        for real, item in self._items.items():
            is_own = item.blobs is self._repository.blobs and real.startswith(self._prefix)
            if is_own and not self._is_folder(real):
                files.append(real.removeprefix(self._prefix))
        return files

    def prefetch(self, paths: Iterable[str], limit: int) -> None:
        """Have git unpack many files in one go. `read` would start it for each."""
        wanted: dict[Blobs, list[str]] = {}
        for real in map(self._real, paths):
            if real and not self._is_folder(real):
                item = self._items[real]
                wanted.setdefault(item.blobs, []).append(item.object_id)
        for blobs, object_ids in wanted.items():
            blobs.load(object_ids, limit)

    def forget(self, path: str) -> None:
        """Go on as if the commit lacked this file."""
        folder, name = posixpath.split(path)
        parent = self._real(folder) or ""
        del self._items[posixpath.join(parent, name)]
        self._children[parent].remove(name)

    def _add(self, folder: str, items: Mapping[str, TreeItem]) -> None:
        for path, item in items.items():
            real = f"{folder}/{path}" if folder else path
            parent, _, name = real.rpartition("/")
            self._items[real] = item
            self._children.setdefault(parent, []).append(name)
            if item.mode == git.SUBMODULE and real.startswith(self._prefix):
                self._unopened.add(real)

    def _open_submodules_on(self, real: str) -> None:
        # Opening one may bring a nested one to light.
        while folder := next((s for s in self._unopened if f"{real}/".startswith(f"{s}/")), None):
            self._unopened.remove(folder)
            path, commit = folder.removeprefix(self._prefix), self._items[folder].object_id
            submodule = self._repository.submodule(path)
            if not submodule or not submodule.has_commit(commit):
                self.unavailable.add(path)
                # With nothing in their place, its documents would all seem added or removed.
                commit = "HEAD"
            if submodule:
                self._add(folder, submodule.items(commit))

    def _walk(self, folder: str, followed: tuple[str, ...]) -> Iterator[str]:
        for name in self._children.get(self._real(folder) or "", ()):
            if name.startswith("."):
                continue
            path = f"{folder}/{name}"
            real = self._real(path)
            if real is None or not self._is_folder(real):
                yield path
                continue
            leads_upward = not real or f"{self._prefix}{folder}/".startswith(f"{real}/")
            if real not in followed and not leads_upward:
                yield from self._walk(path, (*followed, real))

    def _real(self, path: str) -> str | None:
        """Resolve a path to a real one. None if it leads nowhere, or out of the project."""
        direct = self._prefix + path
        self._open_submodules_on(direct)
        real = self._follow(direct) if self._mode(direct) in (None, git.SYMLINK) else direct
        if real is None or not f"{real}/".startswith(self._roots):
            return None
        return real

    def _follow(self, path: str) -> str | None:
        """Resolve `path` one part at a time, as the system would."""
        real, symlinks = "", 0
        ahead = path.split("/")[::-1]  # The next part is the last.
        while ahead:
            step = posixpath.normpath(posixpath.join(real, ahead.pop()))
            self._open_submodules_on(step)
            item = self._items.get(step)
            if step == ".":
                real = ""
            elif not item:
                return None
            elif item.mode != git.SYMLINK:
                real = step
            else:
                target = item.blobs.read(item.object_id, _LONGEST_TARGET)
                symlinks += 1
                if not target or target.startswith(b"/") or symlinks > _MOST_SYMLINKS:
                    return None
                ahead += os.fsdecode(target).split("/")[::-1]
        return real

    def _mode(self, real: str) -> str | None:
        item = self._items.get(real)
        return item.mode if item else None

    def _is_folder(self, real: str) -> bool:
        return not real or self._mode(real) in (git.FOLDER, git.SUBMODULE)


class WorkTree(DiskTree):
    """Ignored files and empty folders never reach a pull request, so they are no change."""

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository.project)
        self._repository = repository
        self.ignored: set[str] = set()  # What `walk` left out.

    def walk(self, folder: str) -> Iterator[str]:
        ignored = tuple(f"{path.rstrip('/')}/" for path in self._repository.ignored_paths(folder))
        for path in super().walk(folder):
            if f"{path.removeprefix('./')}/".startswith(ignored):
                self.ignored.add(path)
            else:
                yield path

    def read(self, path: str, limit: int = SCHEMA.limits.note_bytes) -> bytes | None:
        return None if self._is_hidden(path) else super().read(path, limit)

    def locate(self, path: str) -> str | None:
        real = super().locate(path)
        if real is None or self._is_hidden(real):
            return None
        place = self._repository.project.root / real
        is_empty_folder = place.is_dir() and not any(files for _, _, files in os.walk(place))
        return None if is_empty_folder else real

    def has_folder(self, path: str) -> bool:
        return super().has_folder(path) and self.locate(path) is not None

    def _is_hidden(self, path: str) -> bool:
        """Tell whether git ignores a path that a note leads to. Our own files count regardless."""
        if f"{path}/".startswith(f"{self._repository.project.data_path}/"):
            return False
        place = PurePosixPath(path)
        return any(str(each) in self._all_ignored for each in (place, *place.parents[:-1]))

    @cached_property
    def _all_ignored(self) -> set[str]:
        return {path.rstrip("/") for path in self._repository.ignored_paths(".")}
