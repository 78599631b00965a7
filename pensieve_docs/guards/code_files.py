"""The files that guards are about: all that git does not ignore, less the notes."""

import logging
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

from pensieve_docs import git
from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.tree import DiskTree, too_large
from pensieve_docs.errors import UnreadableError
from pensieve_docs.guards import breaches
from pensieve_docs.guards.breaches import Unread, Verdict
from pensieve_docs.guards.guard import Guard
from pensieve_docs.schema import SCHEMA
from pensieve_docs.staleness import uncommitted_files
from pensieve_docs.system import parallel
from pensieve_docs.text import globs

_log = logging.getLogger(__name__)

_FEW_PATHS = 100  # They fit on any system's command line, and spare git a walk of the tree.
_LARGEST_BYTES = SCHEMA.limits.attachment_bytes


class CodeFiles:
    def __init__(self, corpus: Corpus, paths: Iterable[str] | None = None) -> None:
        """Take the work tree's files, or `paths` for a corpus that is read from a commit."""
        self._is_on_disk = paths is None
        if paths is not None:
            self.paths = sorted(paths)
        self._corpus = corpus
        self._root = corpus.project.root
        self._notes_folder = corpus.path("")
        self._objects = git.Objects(self._root)
        self.included = {note.path for note in corpus.files if note.included}
        self._is_listed: dict[str, bool] = {}

    def is_code(self, path: str) -> bool:
        return not path.startswith(self._notes_folder) and path not in self.included

    def is_guarded(self, guard: Guard, target: str) -> bool:
        """Tell whether a guard covers this file, or a file that this folder has or could get."""
        if guard.kind == "forbid_command":
            return False
        if target != "." and not self._corpus.tree.has_folder(target):
            return guard.covers(target)
        for start in map(globs.fixed_start, guard.within):
            if start == target:
                return True
            if globs.covers(start, target) or globs.covers(target, start):
                inside = globs.covered(start if globs.covers(target, start) else target, self.paths)
                if any(self.is_code(path) and guard.covers(path) for path in inside):
                    return True
        return False

    def check(self, guards: Sequence[Guard], paths: Iterable[str]) -> Iterator[tuple[str, Verdict]]:
        """Check each file against all the guards that cover it, reading it once."""
        scopes: dict[object, list[Guard]] = {}  # Most guards share theirs with others.
        for guard in guards:
            scopes.setdefault(guard.scope, []).append(guard)
        covering: dict[str, list[Guard]] = {}
        for path in paths:
            own = [each for alike in scopes.values() if alike[0].covers(path) for each in alike]
            if own:
                covering[path] = own
        _log.debug("Checking %d files against %d guards", len(covering), len(guards))
        with self._objects:
            verdicts = parallel.imap(lambda path: self._check(covering[path], path), [*covering])
            yield from zip(covering, verdicts, strict=True)

    def could_break(self, guard: Guard, path: str) -> bool:
        """Tell whether the file shows that the guard, which covers it, can fail."""
        if self.is_unfetched(path):
            return True
        data = self.read(path)
        if data is not None and breaches.can_break(guard, path, data):
            return True
        with self._objects:
            return bool(self._check([guard], path).unread)  # That fails too.

    def read(self, path: str) -> bytes | None:
        """Return the file's content. None if it is absent or cannot be read."""
        with self._objects, suppress(UnreadableError):
            return self._read(path)
        return None

    def is_unfetched(self, path: str) -> bool:
        """Tell whether a sparse checkout leaves it out, and reading it may take a download."""
        if not self._is_on_disk or os.path.lexists(f"{self._root}/{path}"):
            return False
        return path in self._sparse and self._is_partial

    def is_symlink(self, path: str) -> bool:
        tree = self._corpus.tree
        if isinstance(tree, DiskTree):  # One system call, where `locate` makes one for each folder.
            return os.path.islink(f"{self._root}/{path}")  # noqa: PTH114 - It never raises.
        return tree.locate(path) not in (None, path)

    @cached_property
    def paths(self) -> list[str]:
        """Every file of the work tree, sorted. Some may have been deleted."""
        try:
            return sorted(set(git.unignored_files(self._root)))
        except git.GitError:
            return sorted(self._walk())

    @property
    def head(self) -> str:
        """The commit that is checked out. Empty without git or a commit."""
        return self._status.head

    def changed_since(self, commit: str) -> set[str]:
        """Return the paths at which the work tree differs from a commit. May raise `GitError`."""
        status = self._status
        changed = {*status.changed, *status.deleted, *status.untracked}
        if commit != status.head:
            committed = git.changes_between(self._root, commit, status.head, renames=git.NEVER)
            changed.update(change.path for change in committed)
        return changed

    def listed(self, paths: Collection[str]) -> set[str]:
        """Return those of `paths` that git does not ignore. It is asked about each only once."""
        unknown = [path for path in paths if path not in self._is_listed]
        if unknown:
            found = set(self._listing(unknown))
            self._is_listed.update((path, path in found) for path in unknown)
        return {path for path in paths if self._is_listed[path]}

    def _check(self, guards: list[Guard], path: str) -> Verdict:
        of_names = [guard for guard in guards if guard.kind == "forbid_file"]
        if self.is_symlink(path) and (target := self._corpus.tree.locate(path)):
            # Where a guard covers the target too, that is checked under its own name.
            others = [guard for guard in guards if not guard.covers(target)]
            guards = of_names + [guard for guard in others if guard not in of_names]
        if self.is_unfetched(path):
            return breaches.check_file(of_names, path, b"")
        try:
            data = self._read(path)
        except UnreadableError as error:
            verdict = breaches.check_file(of_names, path, b"")
            may_be_text = self._may_be_text(path)
            cause = error.cause[0].lower() + error.cause[1:].removesuffix(".")
            for guard in guards:
                if guard not in of_names and (may_be_text or guard.names(path)):
                    verdict.unread.append(Unread(guard, path, cause, "Mend that"))
            return verdict
        return Verdict([], [], []) if data is None else breaches.check_file(guards, path, data)

    def _read(self, path: str) -> bytes | None:
        """Read the file from the corpus's tree or, outside a sparse checkout, from git."""
        data = self._corpus.tree.read(path, _LARGEST_BYTES)
        if data is not None or not self._is_on_disk:
            return data
        if not path.isascii() and (spelled := self._spelled_on_disk(path)):
            return self._corpus.tree.read(spelled, _LARGEST_BYTES)
        if path not in self._sparse or self._is_partial:
            return None
        staged = f":./{self._sparse[path]}"
        data = self._objects.read(staged, _LARGEST_BYTES)
        if data is None and self._objects.has(staged):
            raise too_large(path, _LARGEST_BYTES)
        return data

    def _spelled_on_disk(self, path: str) -> str | None:
        """Find the file whose name, in NFD or not in UTF-8, `git` has given us as `path`."""
        place = self._root
        for name in path.split("/"):
            found = [place / name] if os.path.lexists(place / name) else place.glob("*")
            twin = next((each for each in found if _as_listed(each.name) == name), None)
            if twin is None:
                return None
            place = twin
        return place.relative_to(self._root).as_posix()

    def _may_be_text(self, path: str) -> bool:
        """Tell an unreadable file from a submodule, a stray symlink or a huge archive."""
        file = self._root / path
        try:
            if file.is_symlink() or not file.is_file():
                return False
            with file.open("rb") as stream:
                return not breaches.is_binary(stream.read(breaches.PROBE_BYTES))
        except OSError:
            return True

    @cached_property
    def _sparse(self) -> dict[str, str]:
        """Each file that a sparse checkout leaves out, with its name in git's index."""
        return {_as_listed(path): path for path in git.placeholders(self._root, ()).hidden}

    @cached_property
    def _is_partial(self) -> bool:
        return git.is_partial(self._root)

    def _listing(self, paths: Collection[str]) -> list[str]:
        # Git would not find a name that we have respelled.
        if len(paths) <= _FEW_PATHS and all(map(str.isascii, paths)):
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
        """Yield every file on disk. Outside a repository, nothing is ignored."""
        for folder, subfolders, names in os.walk(self._root):
            subfolders[:] = [name for name in subfolders if name != ".git"]
            for name in names:
                yield Path(folder, name).relative_to(self._root).as_posix()


def _as_listed(name: str) -> str:
    return normalize("NFC", os.fsencode(name).decode(errors="replace"))
