"""The branch and commit on which a write was made, and what git has done to its files since."""

from collections.abc import Collection
from typing import Self

from msgspec import Struct

from pensieve_docs.corpus import Project
from pensieve_docs.system import git

_BRANCHES = "refs/heads/"


class Head(Struct, frozen=True):
    branch: str | None  # None if HEAD is detached.
    commit: str | None  # None before the first commit.

    @classmethod
    def of(cls, project: Project) -> Self | None:
        """None outside a repository."""
        if not any((folder / ".git").exists() for folder in (project.root, *project.root.parents)):
            return None
        if both := git.ask(project.root, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD"):
            commit, _, name = both.partition("\n")
            return cls(name.removeprefix(_BRANCHES) if name != "HEAD" else None, commit)
        unborn = git.ask(project.root, "symbolic-ref", "--quiet", "HEAD")
        return cls(unborn.removeprefix(_BRANCHES), None) if unborn else None

    def __str__(self) -> str:
        if self.branch:
            return f"the branch `{self.branch}`"
        return f"the commit {(self.commit or '')[:8]}"

    def is_same_branch(self, other: "Head | None") -> bool:
        if self.branch is None:
            return self == other
        return other is not None and other.branch == self.branch


def is_checked_out(project: Project, made_on: Head | None) -> bool:
    """Whether the work tree is that of `made_on`, or has come from it by a new branch or a merge.

    True if the head is not known, as in a log of format 1. The files alone then decide.
    """
    now = Head.of(project) if made_on else None
    if not made_on or not now or made_on.is_same_branch(now):
        return True
    tip = _tip_of(project, made_on.branch) or made_on.commit  # The branch may be gone.
    if tip is None:
        return True  # It never had a commit, so it was renamed.
    question = ("merge-base", "--is-ancestor", "--end-of-options", tip, "HEAD")
    return git.ask(project.root, *question) is not None


def as_committed(project: Project, paths: Collection[str]) -> set[str]:
    """Those of `paths` that are just as in HEAD, present or absent: git may have made them so."""
    tracked = _listed(project, "ls-tree", "-r", "HEAD")
    if tracked is None:
        return set()
    differing = _listed(project, "diff", "--relative", "--no-renames", "--no-ext-diff", "HEAD")
    unchanged = tracked - (differing or set())
    absent = {path for path in paths if not (project.root / path).exists()}
    return (unchanged | (absent - tracked)) & set(paths)


def _tip_of(project: Project, branch: str | None) -> str | None:
    if branch is None:
        return None
    return git.ask(project.root, "rev-parse", "--verify", "--quiet", _BRANCHES + branch)


def _listed(project: Project, command: str, *arguments: str) -> set[str] | None:
    names = git.ask(project.root, command, "--name-only", "-z", *arguments, "--")
    return None if names is None else set(names.split("\0"))
