"""The files that guards are about: all that git does not ignore, less the notes."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pensieve_docs.corpus import Corpus
from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import git

_LISTING = ("ls-files", "-z", "--others", "--exclude-standard")
_FEW_PATHS = 100  # They fit on any system's command line, and spare git a walk of the tree.


class CodeFiles:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._root = corpus.project.root
        self._notes_folder = corpus.path("")
        self.included = {note.path for note in corpus.files if note.included}

    def is_code(self, path: str) -> bool:
        return not path.startswith(self._notes_folder) and path not in self.included

    def read(self, path: str) -> bytes | None:
        """The file in the corpus's tree. None if it is absent, or is not code."""
        if not self.is_code(path):
            return None
        try:
            return self._corpus.tree.read(path, SCHEMA.limits.attachment_bytes)
        except UnreadableError:
            # Such as a huge archive or a submodule. It counts as binary, so only its name matters.
            return b"\0"

    @cached_property
    def paths(self) -> list[str]:
        """All of them in the work tree, sorted. Some may have been deleted."""
        try:
            return sorted({*self._git_paths("ls-files", "-z"), *self._untracked})
        except git.GitError:
            return sorted(self._walk())

    @cached_property
    def head(self) -> str | None:
        return git.ask(self._root, "rev-parse", "--verify", "--quiet", "HEAD")

    def changed_since(self, commit: str) -> set[str]:
        """The paths at which the work tree differs from a commit. May raise `GitError`."""
        if commit == self.head:
            return self._uncommitted
        return self._differing(commit)

    def listed(self, paths: Collection[str]) -> set[str]:
        """Those of `paths` that are among all the files, so not ignored."""
        if not paths:
            return set()
        if len(paths) <= _FEW_PATHS:
            with suppress(git.GitError):
                return set(paths) & set(self._git_paths(*_LISTING, "--cached", "--", *paths))
        return set(paths) & set(self.paths)

    @cached_property
    def _uncommitted(self) -> set[str]:
        return self._differing("HEAD")

    def _differing(self, commit: str) -> set[str]:
        listing = "--name-only", "-z", "--relative", "--no-renames", "--ignore-submodules=dirty"
        return {*self._git_paths("diff", *listing, commit, "--"), *self._untracked}

    @cached_property
    def _untracked(self) -> list[str]:
        return self._git_paths(*_LISTING)

    def _git_paths(self, *arguments: str) -> list[str]:
        return os.fsdecode(git.run(self._root, *arguments)).split("\0")[:-1]

    def _walk(self) -> Iterable[str]:
        """Outside a repository, nothing is ignored."""
        for folder, subfolders, names in os.walk(self._root):
            subfolders[:] = [name for name in subfolders if name != ".git"]
            for name in names:
                yield Path(folder, name).relative_to(self._root).as_posix()
