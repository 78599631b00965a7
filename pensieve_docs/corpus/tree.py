"""The files that a corpus is read from: the disk, or the disk with a planned change on top."""

import os
import posixpath
import stat
import weakref
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Protocol

from pensieve_docs import git
from pensieve_docs.corpus.project import Project
from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system.state import Signature, signature_of

# Without O_NONBLOCK, opening a named pipe waits for ever. No system has both of these flags.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
# With `core.symlinks=false`, git checks a symlink out as a file that holds the path of its target.
_STAND_IN_BYTES = 200


class Tree(Protocol):
    """Paths are relative to the project root, with `/`."""

    def walk(self, folder: str) -> Iterator[str]:
        """Return every file below `folder`, leaving out names that start with a dot."""

    def read(self, path: str, limit: int = SCHEMA.limits.note_bytes) -> bytes | None:
        """Return the content, or None if there is no such file. May raise `UnreadableError`."""

    def locate(self, path: str) -> str | None:
        """Return the path with symlinks followed, or None if absent or outside the project."""

    def has_folder(self, path: str) -> bool: ...


def too_large(path: str, limit: int) -> UnreadableError:
    return UnreadableError(
        f"The file is larger than the limit of {limit / 2**20:g} MiB.",
        "Split it, or keep raw material in a source/ folder beside the note.",
        path=path,
    )


def bad_symlink(path: str) -> UnreadableError:
    return UnreadableError(
        "It is a symlink that leaves the project or leads nowhere.",
        "Replace the symlink with a copy of what it points to.",
        path=path,
    )


def not_a_file(path: str) -> UnreadableError:
    return UnreadableError("It is not a regular file.", "Delete or replace it.", path=path)


class DiskTree:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._root = f"{project.root}/"  # pathlib would double the time to read 10,000 notes.
        self._walked: set[str] = set()  # Reached without a symlink, so known to be inside.
        self._contains_folder = cache(project.contains)
        self._hidden: set[str] = set()  # Read from git.
        self._hidden_folders: set[str] = set()

    def show_hidden(self, paths: Collection[str]) -> None:
        """Also have what a sparse checkout leaves out below `paths`, unless it takes a download."""
        root = self._project.root
        if not paths or not git.may_be_sparse(root) or git.is_partial(root):
            return
        self._hidden |= git.placeholders(root, paths).hidden
        for path in self._hidden:
            while path := posixpath.dirname(path):
                self._hidden_folders.add(path)

    @cached_property
    def _objects(self) -> git.Objects:
        objects = git.Objects(self._project.root)
        weakref.finalize(self, objects.close)
        return objects

    def walk(self, folder: str) -> Iterator[str]:
        if self._is_folder_on_disk(folder):
            yield from self._walk(folder, ())
        prefix = "" if folder == "." else f"{folder}/"
        for path in self._hidden:
            if path.startswith(prefix) and "/." not in f"/{path.removeprefix(prefix)}":
                yield path

    def _walk(self, top: str, followed: tuple[str, ...]) -> Iterator[str]:
        """Yield the files below `top`. `followed` holds the folders that symlinks have led to."""
        folders = [top]
        for folder in folders:
            try:
                entries = list(os.scandir(self._root + folder))
            except OSError:
                yield folder  # Reading it says what is wrong.
                continue
            prefix = "" if folder == "." else f"{folder}/"
            for entry in entries:
                path = prefix + entry.name
                if entry.name[0] == ".":
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(path)
                elif entry.is_symlink():
                    yield from self._follow(path, followed)
                else:
                    self._walked.add(path)
                    yield path

    def _follow(self, link: str, followed: tuple[str, ...]) -> Iterator[str]:
        real = self.locate(link)
        if real is None or not self.has_folder(real):
            yield link
            return
        leads_back = real in followed or real == "." or f"{link}/".startswith(f"{real}/")
        if not leads_back:
            yield from self._walk(link, (*followed, real))

    def read(self, path: str, limit: int = SCHEMA.limits.note_bytes) -> bytes | None:
        if path in self._hidden:
            return self._objects.read(f":./{path}", limit)
        data = self._read(path, limit)
        if data and (target := self._stand_in_target(path, data)):
            return self._read(target, limit)
        return data

    def _stand_in_target(self, path: str, data: bytes) -> str | None:
        """Return the file that `path` names, if it stands in for a symlink."""
        if len(data) > _STAND_IN_BYTES or b"\n" in data or b"\0" in data:
            return None
        target = self._real_path(posixpath.join(posixpath.dirname(path), os.fsdecode(data)))
        if target is None or not Path(self._root + target).is_file():
            return None
        return target if path in git.placeholders(self._project.root, [path]).symlinks else None

    def _read(self, path: str, limit: int) -> bytes | None:
        file = self._root + path
        if path not in self._walked:
            if not os.path.lexists(file):
                return None
            if not self._leads_inside(file):
                raise bad_symlink(path)
        try:
            descriptor = os.open(file, _READ_FLAGS)
            try:
                return _read_regular_file(descriptor, path, limit)
            finally:
                os.close(descriptor)
        except FileNotFoundError:
            return None
        except OSError as error:
            cause = f"It cannot be read: {error.strerror}."
            raise UnreadableError(cause, "Check its permissions.", path=path) from None

    def _leads_inside(self, file: str) -> bool:
        """Tell whether a file is the project's. Each folder's symlinks are followed only once."""
        folder, name = os.path.split(file)
        if name.startswith(".") or os.path.islink(file):
            return os.path.exists(file) and self._project.contains(file)
        return self._contains_folder(folder)

    def signature(self, path: str) -> Signature | None:
        """Return the file's signature, if a walk has shown that it is ours and is no symlink."""
        if path not in self._walked:
            return None
        try:
            status = os.lstat(self._root + path)
        except OSError:
            return None
        if status.st_size <= _STAND_IN_BYTES and self.locate(path) != self._real_path(path):
            return None
        return signature_of(status)

    def locate(self, path: str) -> str | None:
        if path in self._hidden or path in self._hidden_folders:
            return path
        real = self._real_path(path)
        with suppress(OSError, UnreadableError):
            if real and 0 < os.path.getsize(self._root + real) <= _STAND_IN_BYTES:
                return self._stand_in_target(real, self._read(real, _STAND_IN_BYTES) or b"") or real
        return real

    def _real_path(self, path: str) -> str | None:
        if not os.path.exists(self._root + path):  # Quicker to tell.
            return None
        try:
            real = Path(os.path.realpath(self._root + path, strict=True))
        except (OSError, ValueError):
            return None
        return self._project.relative(real) if self._project.contains(real) else None

    def has_folder(self, path: str) -> bool:
        return path in self._hidden_folders or self._is_folder_on_disk(path)

    def _is_folder_on_disk(self, path: str) -> bool:
        return self._real_path(path) is not None and Path(self._root + path).is_dir()


def _read_regular_file(descriptor: int, path: str, limit: int) -> bytes:
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        raise not_a_file(path)
    if status.st_size > limit:
        raise too_large(path, limit)
    return os.read(descriptor, status.st_size)


class OverlayTree:
    """`base` as it would be after `changes`, in which None deletes a file."""

    def __init__(self, base: Tree, changes: Mapping[str, bytes | None]) -> None:
        self._base = base
        self._changes = changes

    def walk(self, folder: str) -> Iterator[str]:
        for path in self._base.walk(folder):
            if path not in self._changes:
                yield path
        for path in self._written_in(folder):
            names = path.removeprefix(f"{folder}/").split("/")
            if not any(name.startswith(".") for name in names):
                yield path

    def read(self, path: str, limit: int = SCHEMA.limits.note_bytes) -> bytes | None:
        if path not in self._changes:
            return self._base.read(path, limit)
        data = self._changes[path]
        if data is not None and len(data) > limit:
            raise too_large(path, limit)
        return data

    def locate(self, path: str) -> str | None:
        if path in self._changes and self._changes[path] is None:
            return None
        if path in self._changes or self._written_in(path):
            return path
        return self._base.locate(path)

    def has_folder(self, path: str) -> bool:
        return bool(self._written_in(path)) or self._base.has_folder(path)

    def _written_in(self, folder: str) -> list[str]:
        prefix = "" if folder == "." else f"{folder}/"
        changes = self._changes.items()
        return [path for path, data in changes if data is not None and path.startswith(prefix)]
