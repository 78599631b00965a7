"""The git repository that holds a project: its revisions, and the paths in them."""

import os
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from pensieve_docs.changes.blobs import Blobs
from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import git

_UNSHALLOW = (
    "This clone is shallow. Run `git fetch --unshallow`; in CI, set `fetch-depth: 0` (GitHub) "
    "or `GIT_DEPTH: 0` (GitLab)."
)
_TYPO = 0.75  # How alike two names must be for one to be a slip for the other: `mian`, `main`.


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
        """`root` names a submodule of the project's own repository."""
        self.project = project
        self._root = root or project.root
        try:
            answer = git.run(self._root, "rev-parse", "--show-object-format", "--show-prefix")
        except git.GitError as error:
            remedy = "Changes are read from git: run this in a clone of the project."
            raise PensieveError(error.cause, remedy) from None
        # The prefix is the project's folder inside the repository: empty, or ending in `/`.
        hash_name, self.prefix = os.fsdecode(answer).removesuffix("\n").split("\n", 1)
        self.blobs = Blobs(self._root, hash_name)

    def submodule(self, path: str) -> "Repository | None":
        """The submodule at a path from the project's root. None if it is not checked out."""
        folder = self.project.root / path
        if not self.project.contains(folder) or not (folder / ".git").exists():
            return None
        has_commits = git.ask(folder, "rev-parse", "--verify", "HEAD")
        return Repository(self.project, folder) if has_commits else None

    def has_commit(self, revision: str) -> bool:
        return self._find_commit(revision) is not None

    def commit(self, revision: str) -> str:
        """The commit that a user named."""
        if found := self._find_commit(revision):
            return found
        raise PensieveError(f"There is no revision `{revision}`.", self._remedy_for(revision))

    def merge_base(self, base: str, head: str) -> str:
        if found := self._ask("merge-base", self.commit(base), self.commit(head)):
            return found
        remedy = _UNSHALLOW if self._is_shallow() else "Name the branch that this one started from."
        raise PensieveError(f"`{base}` and `{head}` have no commit in common.", remedy)

    def items(self, commit: str) -> dict[str, TreeItem]:
        """Everything in a commit, by its path from the top of the repository."""
        items = {}
        for record in self._records("ls-tree", "-z", "-r", "-t", "--full-tree", commit):
            details, _, path = record.partition("\t")
            mode, _, object_id = details.split()
            items[path] = TreeItem(mode, object_id, self.blobs)
        return items

    def changed_files(self, base: str, head: str | None) -> ChangedFiles:
        """The project's files that differ between two commits, or a commit and the work tree."""
        # `git diff` would rewrite the index. Without --numstat, `diff-index` would list the files
        # that were only touched.
        options = ("-z", "--numstat", "--find-renames", "--relative")
        if head:
            records = iter(self._records("diff-tree", "-r", *options, base, head))
        else:
            records = iter(self._records("diff-index", *options, base))
        changed = ChangedFiles([], {})
        for record in records:
            if path := record.split("\t", 2)[2]:
                changed.paths.append(path)
            else:  # A rename, whose two paths are the next records.
                old, new = next(records), next(records)
                changed.paths.extend((old, new))
                changed.old_paths[new] = old
        if not head:
            changed.paths.extend(self._records("ls-files", "-z", "--others", "--exclude-standard"))
        return changed

    def ignored_paths(self, folder: str) -> list[str]:
        """What git ignores in `folder`. A folder ends in `/`, and stands for all that it holds."""
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return self._records("ls-files", *options, "--", folder)

    def is_partial(self) -> bool:
        """Whether it was cloned with `--filter`, and so lacks the old versions of files."""
        return bool(self._ask("config", "--get-regexp", r"^remote\..*\.promisor$"))

    def _find_commit(self, revision: str) -> str | None:
        found = self._ask("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        # For `^main`, which is a range, git answers with a `^` too.
        return found if found and not found.startswith("^") else None

    def _remedy_for(self, unknown_revision: str) -> str:
        if ".." in unknown_revision:
            return "Name the two revisions separately, as in `pensieve diff main HEAD`."
        if not self._ask("rev-list", "--all", "--max-count=1"):
            return "The repository has no commits yet. Make one first."
        names = (self._ask("for-each-ref", "--format=%(refname:short)") or "").split("\n")
        on_a_remote = [name for name in names if name.partition("/")[2] == unknown_revision]
        if close := on_a_remote or get_close_matches(unknown_revision, names, n=1, cutoff=_TYPO):
            return f"Did you mean `{close[0]}`?"
        fetch = "Name a branch, tag or commit. A remote branch needs `git fetch origin BRANCH`."
        return f"{_UNSHALLOW} {fetch}" if self._is_shallow() else fetch

    def _is_shallow(self) -> bool:
        return self._ask("rev-parse", "--is-shallow-repository") == "true"

    def _ask(self, *arguments: str) -> str | None:
        return git.ask(self._root, *arguments)

    def _records(self, *arguments: str) -> list[str]:
        return git.records(self._root, *arguments)
