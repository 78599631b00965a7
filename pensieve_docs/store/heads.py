"""The branch and commit on which a write was made, and what git has done to its files since."""

from collections.abc import Collection
from typing import Self

from msgspec import Struct

from pensieve_docs import git
from pensieve_docs.corpus import Project


class Head(Struct, frozen=True):
    branch: str | None  # None if HEAD is detached.
    commit: str | None  # None before the first commit.

    @classmethod
    def of(cls, project: Project) -> Self | None:
        """Return the current branch and commit, or None outside a repository."""
        if not any((folder / ".git").exists() for folder in (project.root, *project.root.parents)):
            return None
        branch, commit = git.branch_and_commit(project.root)
        return cls(branch, commit) if branch or commit else None

    def __str__(self) -> str:
        if self.branch:
            return f"the branch `{self.branch}`"
        return f"the commit {(self.commit or '')[:8]}"

    def is_same_branch(self, other: "Head | None") -> bool:
        if self.branch is None:
            return self == other
        return other is not None and other.branch == self.branch


def is_checked_out(project: Project, made_on: Head | None) -> bool:
    """Tell whether the work tree is that of `made_on`, or came from it by a branch or a merge.

    True if the head is not known, as in a log of format 1. The files alone then decide.
    """
    now = Head.of(project) if made_on else None
    if not made_on or not now or made_on.is_same_branch(now):
        return True
    tip = _tip_of(project, made_on.branch) or made_on.commit  # The branch may be gone.
    if tip is None:
        return True  # It never had a commit, so it was renamed.
    return git.is_ancestor(project.root, tip, "HEAD")


def fork_point(project: Project, made_on: Head) -> str | None:
    """Return the last commit that HEAD shares with `made_on`. None if there is none."""
    if made_on.commit is None:
        return None
    return git.merge_base(project.root, made_on.commit, "HEAD")


def is_deleted(project: Project, made_on: Head) -> bool:
    """Tell whether its branch had a commit, and has since been deleted or renamed."""
    if made_on.branch is None or made_on.commit is None or Head.of(project) is None:
        return False
    return _tip_of(project, made_on.branch) is None


def as_committed(project: Project, paths: Collection[str]) -> set[str]:
    """Return the `paths` that are as in HEAD, present or absent: git may have made them so."""
    try:
        tracked = set(git.committed_files(project.root, "HEAD"))
        status = git.uncommitted(project.root)
    except git.GitError:
        return set()  # There is no repository, or no commit yet.
    unchanged = tracked - status.changed - status.deleted - status.untracked
    absent = {path for path in paths if not (project.root / path).exists()}
    return (unchanged | (absent - tracked)) & set(paths)


def _tip_of(project: Project, branch: str | None) -> str | None:
    if branch is None:
        return None
    return git.branch_tip(project.root, branch)
