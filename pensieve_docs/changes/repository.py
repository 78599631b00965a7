"""The git repository that holds a project: its revisions, and the objects in them."""

import hashlib
import io
import os
from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

from pensieve_docs import git
from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError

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
        self._blobs: dict[str, bytes] = {}
        self._sizes: dict[str, int] = {}
        try:
            answer = git.run(self._root, "rev-parse", "--show-object-format", "--show-prefix")
        except git.GitError as error:
            remedy = "Changes are read from git: run this in a clone of the project."
            raise PensieveError(error.cause, remedy) from None
        # The prefix is the project's folder inside the repository: empty, or ending in `/`.
        self._hash, self.prefix = os.fsdecode(answer).removesuffix("\n").split("\n", 1)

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

    def remember(self, contents: Iterable[bytes]) -> None:
        """Hashing a file that was read from disk is far quicker than having git unpack it."""
        for data in contents:
            blob = b"blob %d\0%b" % (len(data), data)
            self._blobs[hashlib.new(self._hash, blob, usedforsecurity=False).hexdigest()] = data

    def load(self, object_ids: Iterable[str], limit: int) -> None:
        """Fetch many blobs at once, leaving out those larger than `limit`."""
        wanted = [each for each in dict.fromkeys(object_ids) if each not in self._blobs]
        unmeasured = [each for each in wanted if each not in self._sizes]
        for line in self._cat_file("--batch-check", unmeasured):
            object_id, *details = line.decode().split()
            if details == ["missing"]:
                cause = f"The repository lacks the object {object_id}."
                raise PensieveError(cause, "Run `git fetch --refetch`, or clone it again.")
            self._sizes[object_id] = int(details[1])
        wanted = [each for each in wanted if self._sizes[each] <= limit]
        stream = self._cat_file("--batch", wanted)
        for object_id in wanted:
            stream.readline()
            self._blobs[object_id] = stream.read(self._sizes[object_id])
            stream.readline()

    def blob(self, object_id: str, limit: int) -> bytes | None:
        """The content, or None if it is larger than `limit`."""
        if object_id not in self._blobs:
            self.load([object_id], limit)
        data = self._blobs.get(object_id)
        return data if data is not None and len(data) <= limit else None

    def _cat_file(self, mode: str, object_ids: list[str]) -> io.BytesIO:
        request = "\n".join(object_ids).encode()
        answer = (
            git.run(self._root, "cat-file", mode, "--buffer", stdin=request) if request else b""
        )
        return io.BytesIO(answer)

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
