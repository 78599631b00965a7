"""The files that guards are about: all that git does not ignore, less the notes."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pensieve_docs import git
from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.tree import DiskTree
from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.staleness import uncommitted_files

_FEW_PATHS = 100  # They fit on any system's command line, and spare git a walk of the tree.
_BINARY = b"\0"  # Stands for the content of a file of which only the name matters.


class CodeFiles:
    def __init__(self, corpus: Corpus, paths: Iterable[str] | None = None) -> None:
        """`paths` lists the files of a corpus that is read from a commit."""
        if paths is not None:
            self.paths = sorted(paths)
        self._corpus = corpus
        self._root = corpus.project.root
        self._notes_folder = corpus.path("")
        self.included = {note.path for note in corpus.files if note.included}
        self._is_listed: dict[str, bool] = {}

    def is_code(self, path: str) -> bool:
        return not path.startswith(self._notes_folder) and path not in self.included

    def read(self, path: str) -> bytes | None:
        """The file in the corpus's tree. None if it is absent, or is not code."""
        if not self.is_code(path):
            return None
        # Its target is checked under its own name, and may change while git calls the link clean.
        if self._is_symlink(path):
            return _BINARY
        try:
            return self._corpus.tree.read(path, SCHEMA.limits.attachment_bytes)
        except UnreadableError:  # Such as a huge archive or a submodule.
            return _BINARY

    @cached_property
    def paths(self) -> list[str]:
        """All of them in the work tree, sorted. Some may have been deleted."""
        try:
            return sorted(set(git.unignored_files(self._root)))
        except git.GitError:
            return sorted(self._walk())

    @property
    def head(self) -> str:
        """Empty without git or a commit."""
        return self._status.head

    def changed_since(self, commit: str) -> set[str]:
        """The paths at which the work tree differs from a commit. May raise `GitError`."""
        status = self._status
        changed = {*status.changed, *status.deleted, *status.untracked}
        if commit != status.head:
            committed = git.changes_between(self._root, commit, status.head, renames=git.NEVER)
            changed.update(change.path for change in committed)
        return changed

    def listed(self, paths: Collection[str]) -> set[str]:
        """Those of `paths` that git does not ignore. It is asked about each only once."""
        unknown = [path for path in paths if path not in self._is_listed]
        if unknown:
            found = set(self._listing(unknown))
            self._is_listed.update((path, path in found) for path in unknown)
        return {path for path in paths if self._is_listed[path]}

    def _is_symlink(self, path: str) -> bool:
        tree = self._corpus.tree
        if isinstance(tree, DiskTree):  # One system call, where `locate` makes one for each folder.
            return os.path.islink(self._root / path)  # noqa: PTH114 - It never raises.
        return tree.locate(path) not in (None, path)

    def _listing(self, paths: Collection[str]) -> list[str]:
        if len(paths) <= _FEW_PATHS:
            with suppress(git.GitError):
                return git.unignored_files(self._root, *paths)
        return self.paths

    @cached_property
    def _status(self) -> git.Uncommitted:
        try:
            return uncommitted_files(self._corpus)
        except git.GitError:
            return git.Uncommitted(head="")

    def _walk(self) -> Iterable[str]:
        """Outside a repository, nothing is ignored."""
        for folder, subfolders, names in os.walk(self._root):
            subfolders[:] = [name for name in subfolders if name != ".git"]
            for name in names:
                yield Path(folder, name).relative_to(self._root).as_posix()
