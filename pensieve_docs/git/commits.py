"""Commits and branches: what a name stands for, and what descends from what."""

from pathlib import Path
from typing import NamedTuple

from pensieve_docs.git.process import ask, text

_BRANCHES = "refs/heads/"


class HistoryEnds(NamedTuple):
    head: str
    boundary: tuple[str, ...]  # The commits at which a shallow clone's history stops.
    prefix: str  # As `git.prefix` gives it.


def find_commit(folder: Path, revision: str) -> str | None:
    """Return the id of the commit that `revision` names."""
    found = ask(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    # For `^main`, which is a range, git answers with a `^` too.
    return found if found and not found.startswith("^") else None


def history_ends(folder: Path, revision: str) -> HistoryEnds:
    """Return the newest and oldest commits of a history, or raise git's reason for having none."""
    question = ("--show-prefix", "--git-path", "shallow", "--verify", "--end-of-options")
    answer = text(folder, "rev-parse", *question, f"{revision}^{{commit}}")
    above, shallow, head = answer.rsplit("\n", 2)
    listing = folder / shallow
    boundary = listing.read_text("ascii").split() if listing.is_file() else []
    return HistoryEnds(head, tuple(boundary), above)


def has_commits(folder: Path) -> bool:
    return bool(ask(folder, "rev-list", "--all", "--max-count=1"))


def has_more_commits(folder: Path, than: int) -> bool:
    """Tell whether the current branch's history is that long, without walking all of it."""
    return bool(ask(folder, "rev-list", f"--skip={than}", "--max-count=1", "HEAD", "--"))


def first_commits(folder: Path) -> set[str]:
    """Return the commits at which the current branch's history starts."""
    return set((ask(folder, "rev-list", "--max-parents=0", "HEAD", "--") or "").split())


def merge_base(folder: Path, one: str, other: str) -> str | None:
    """Return the last commit that two revisions share."""
    return ask(folder, "merge-base", "--end-of-options", one, other)


def is_ancestor(folder: Path, older: str, newer: str) -> bool:
    """Tell whether `newer` is, or builds on, `older`. False if either is unknown."""
    return ask(folder, "merge-base", "--is-ancestor", "--end-of-options", older, newer) is not None


def commits_between(folder: Path, base: str, head: str) -> list[str]:
    """List the commits that `head` has and `base` lacks."""
    return text(folder, "rev-list", "--end-of-options", head, f"^{base}", "--").split()


def current_branch(folder: Path) -> str | None:
    """Return the branch that is checked out, even before its first commit."""
    name = ask(folder, "symbolic-ref", "--quiet", "HEAD")
    return name.removeprefix(_BRANCHES) if name else None


def branch_and_commit(folder: Path) -> tuple[str | None, str | None]:
    """Return `current_branch` and HEAD's commit, with one process where there is a commit."""
    both = ask(folder, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
    if not both:
        return current_branch(folder), None
    commit, _, name = both.partition("\n")
    return name.removeprefix(_BRANCHES) if name != "HEAD" else None, commit


def branch_tip(folder: Path, branch: str) -> str | None:
    """Return the newest commit of a local branch."""
    return find_commit(folder, _BRANCHES + branch)


def is_branch_name(folder: Path, name: str) -> bool:
    """Tell whether git would allow a branch of this name."""
    return ask(folder, "check-ref-format", _BRANCHES + name) is not None


def reference_names(folder: Path) -> list[str]:
    """List every branch, remote branch and tag, as a user would type it."""
    return (ask(folder, "for-each-ref", "--format=%(refname:short)") or "").split()
