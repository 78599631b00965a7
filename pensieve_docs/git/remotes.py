"""The remote `origin`, and the three commands that write, with which `upgrade` updates us."""

from pathlib import Path

from pensieve_docs.git.process import ask, run, text


def origin_url(folder: Path) -> str | None:
    return ask(folder, "config", "--get", "remote.origin.url")


def default_branch(folder: Path) -> str | None:
    """Return the branch that `origin` gives to a new clone."""
    name = ask(folder, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
    return name.removeprefix("origin/") if name else None


def is_pushed(folder: Path, commit: str) -> bool:
    """Tell whether a branch of `origin` had the commit at the last fetch."""
    return bool(ask(folder, "for-each-ref", "--contains", commit, "refs/remotes/origin"))


def create_repository(folder: Path) -> None:
    run(folder, "init")


def fetch(folder: Path, *url_and_branch: str) -> str:
    """Fetch a branch from a URL, or else the current branch's upstream, and return its tip."""
    run(folder, "fetch", "--quiet", "--", *url_and_branch)
    fetched = "FETCH_HEAD" if url_and_branch else "@{upstream}"
    return text(folder, "rev-parse", f"{fetched}^{{commit}}")


def fast_forward(folder: Path, commit: str) -> None:
    run(folder, "merge", "--ff-only", commit)
