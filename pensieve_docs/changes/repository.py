"""The git repository that holds a project: its revisions, and the paths in them."""

import os
from difflib import get_close_matches
from typing import NamedTuple

from pensieve_docs.changes.blobs import Blobs
from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import git

_UNSHALLOW = (
    "This clone is shallow. Run `git fetch --unshallow`; in CI, set `fetch-depth: 0` (GitHub) "
    "or `GIT_DEPTH: 0` (GitLab)."
)


class Entry(NamedTuple):
    mode: str
    object_id: str


class Repository:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._root = project.root
        try:
            answer = git.run(self._root, "rev-parse", "--show-object-format", "--show-prefix")
        except git.GitError as error:
            remedy = "Changes are read from git: run this in a clone of the project."
            raise PensieveError(error.cause, remedy) from None
        # The prefix is the project's folder inside the repository: empty, or ending in `/`.
        hash_name, self.prefix = os.fsdecode(answer).removesuffix("\n").split("\n", 1)
        self.blobs = Blobs(self._root, hash_name)

    def commit(self, revision: str) -> str:
        """The commit that a user named."""
        found = self._ask("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        if not found or found.startswith("^"):
            raise PensieveError(f"There is no revision `{revision}`.", self._way_to(revision))
        return found

    def merge_base(self, base: str, head: str) -> str:
        if found := self._ask("merge-base", self.commit(base), self.commit(head)):
            return found
        remedy = _UNSHALLOW if self._is_shallow() else "Name the branch that this one started from."
        raise PensieveError(f"`{base}` and `{head}` have no commit in common.", remedy)

    def entries(self, commit: str) -> dict[str, Entry]:
        """Every file and folder of a commit, by its path from the top of the repository."""
        entries = {}
        for record in self._records("ls-tree", "-z", "-r", "-t", "--full-tree", commit):
            details, _, path = record.partition("\t")
            mode, _, object_id = details.split()
            entries[path] = Entry(mode, object_id)
        return entries

    def changed_paths(self, base: str, head: str | None) -> list[str]:
        """The project's files that differ between two commits, or a commit and the work tree."""
        options = ("-z", "--name-only", "--no-renames", "--relative")
        if head:
            return self._records("diff-tree", "-r", *options, base, head)
        # `git diff` would rewrite the index; `diff-index` would list files that were only touched.
        counted = self._records("diff-index", "-z", "--numstat", "--relative", base)
        untracked = self._records("ls-files", "-z", "--others", "--exclude-standard")
        return [record.split("\t", 2)[2] for record in counted] + untracked

    def ignored_paths(self, folder: str) -> list[str]:
        """What git ignores in `folder`. A folder ends in `/`, and stands for all that it holds."""
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return self._records("ls-files", *options, "--", folder)

    def _way_to(self, revision: str) -> str:
        if ".." in revision:
            return "Name the two revisions separately, as in `pensieve diff main HEAD`."
        if not self._ask("rev-list", "--all", "--max-count=1"):
            return "The repository has no commits yet. Make one first."
        names = (self._ask("for-each-ref", "--format=%(refname:short)") or "").split("\n")
        remote = [name for name in names if name.partition("/")[2] == revision]
        if close := remote or get_close_matches(revision, names, n=1, cutoff=0.75):
            return f"Did you mean `{close[0]}`?"
        fetch = "Name a branch, tag or commit. A remote branch needs `git fetch origin BRANCH`."
        return f"{_UNSHALLOW} {fetch}" if self._is_shallow() else fetch

    def _is_shallow(self) -> bool:
        return self._ask("rev-parse", "--is-shallow-repository") == "true"

    def _ask(self, *arguments: str) -> str | None:
        return git.ask(self._root, *arguments)

    def _records(self, *arguments: str) -> list[str]:
        return os.fsdecode(git.run(self._root, *arguments)).split("\0")[:-1]
