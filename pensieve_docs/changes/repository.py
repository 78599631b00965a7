"""The git repository that holds a project: its revisions, and their files."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pensieve_docs import git
from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.text.likeness import closest

_UNSHALLOW = (
    "This clone is shallow. Run `git fetch --unshallow`; in CI, set `fetch-depth: 0` (GitHub) "
    "or `GIT_DEPTH: 0` (GitLab)."
)
_TYPO = 75  # How alike two names must be for one to be a slip for the other: `mian`, `main`.


class Blobs:
    """The content of files in git, fetched in bulk and only once."""

    def __init__(self, root: Path, hash_name: str) -> None:
        self._root = root
        self._hash_name = hash_name
        self._contents: dict[str, bytes] = {}

    def remember(self, contents: Iterable[bytes]) -> None:
        """Keep files that were read from disk: hashing one is far quicker than unpacking it."""
        for data in contents:
            blob = b"blob %d\0%b" % (len(data), data)
            object_id = hashlib.new(self._hash_name, blob, usedforsecurity=False).hexdigest()
            self._contents[object_id] = data

    def load(self, object_ids: Iterable[str], limit: int) -> None:
        """Fetch many blobs at once, leaving out those larger than `limit`."""
        absent = sorted(set(object_ids) - self._contents.keys())
        with git.Objects(self._root) as objects:
            for object_id, data in zip(absent, objects.read_many(absent, limit), strict=True):
                if data is not None:
                    self._contents[object_id] = data
                elif not objects.has(object_id):
                    cause = f"The repository lacks the object {object_id}."
                    raise PensieveError(cause, "Run `git fetch --refetch`, or clone it again.")

    def read(self, object_id: str, limit: int) -> bytes | None:
        """Return the content, or None if it is larger than `limit`."""
        if object_id not in self._contents:
            self.load([object_id], limit)
        data = self._contents.get(object_id)
        if data is None or len(data) > limit:
            return None
        return data


class TreeItem(NamedTuple):
    """A file, folder, symlink or submodule of a commit."""

    mode: str
    object_id: str
    blobs: Blobs  # Of the repository that holds it, which may be a submodule.


class ChangedFiles(NamedTuple):
    paths: list[str]  # A renamed file is here under both of its paths.
    old_paths: dict[str, str]  # For each renamed file, by its new path.


class Repository:
    def __init__(self, project: Project, root: Path | None = None) -> None:
        """Open the project's own repository, or its submodule at `root`."""
        self.project = project
        self._root = root or project.root
        try:
            hash_name, self.prefix = git.hash_name_and_prefix(self._root)
        except git.GitError as error:
            remedy = "Changes are read from git: run this in a clone of the project."
            raise PensieveError(error.cause, remedy) from None
        self.blobs = Blobs(self._root, hash_name)

    def submodule(self, path: str) -> "Repository | None":
        """Open the submodule at a path from the project's root. None if it is not checked out."""
        folder = self.project.root / path
        if not self.project.contains(folder) or not (folder / ".git").exists():
            return None
        has_commits = git.find_commit(folder, "HEAD")
        return Repository(self.project, folder) if has_commits else None

    def has_commit(self, revision: str) -> bool:
        return git.find_commit(self._root, revision) is not None

    def commit(self, revision: str) -> str:
        """Find the commit that a user named."""
        if found := git.find_commit(self._root, revision):
            return found
        raise PensieveError(f"There is no revision `{revision}`.", self._remedy_for(revision))

    def merge_base(self, base: str, head: str) -> str:
        if found := git.merge_base(self._root, self.commit(base), self.commit(head)):
            return found
        remedy = "Name the branch that this one started from."
        if git.is_shallow(self._root):
            remedy = _UNSHALLOW
        raise PensieveError(f"`{base}` and `{head}` have no commit in common.", remedy)

    def items(self, commit: str) -> dict[str, TreeItem]:
        """List everything in a commit, by its path from the top of the repository."""
        entries = git.tree_entries(self._root, commit)
        return {path: TreeItem(*entry, self.blobs) for path, entry in entries.items()}

    def changed_files(self, base: str, head: str | None) -> ChangedFiles:
        """List the files that differ between two commits, or a commit and the work tree."""
        if head:
            changes = git.changes_between(self._root, base, head)
        else:
            changes = git.changes_since(self._root, base)
        changed = ChangedFiles([], {})
        for change in changes:
            if change.old_path:
                changed.paths.append(change.old_path)
                changed.old_paths[change.path] = change.old_path
            changed.paths.append(change.path)
        return changed

    def ignored_paths(self, folder: str) -> list[str]:
        """List what git ignores in `folder`. A folder ends in `/`, and stands for all in it."""
        return git.ignored_below(self._root, folder)

    def is_partial(self) -> bool:
        """Tell whether it was cloned with `--filter`, and so lacks the old versions of files."""
        return git.is_partial(self._root)

    def _remedy_for(self, unknown_revision: str) -> str:
        if ".." in unknown_revision:
            return "Name the two revisions separately, as in `pensieve diff main HEAD`."
        if not git.has_commits(self._root):
            return "The repository has no commits yet. Make one first."
        names = git.reference_names(self._root)
        on_a_remote = [name for name in names if name.partition("/")[2] == unknown_revision]
        if close := on_a_remote or closest(unknown_revision, names, cutoff=_TYPO):
            return f"Did you mean `{close[0]}`?"
        fetch = "Name a branch, tag or commit. A remote branch needs `git fetch origin BRANCH`."
        return f"{_UNSHALLOW} {fetch}" if git.is_shallow(self._root) else fetch
