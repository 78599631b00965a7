"""Where a folder's repository is, and what kind of clone it is."""

import os
from pathlib import Path

from pensieve_docs.git.process import ask, run


def is_in_work_tree(folder: Path) -> bool:
    return ask(folder, "rev-parse", "--is-inside-work-tree") == "true"


def prefix(folder: Path) -> str:
    """Return the way from the top of the repository down to `folder`: empty, or ending in `/`."""
    return ask(folder, "rev-parse", "--show-prefix") or ""


def top(folder: Path) -> Path:
    """Return the top of the work tree, or `folder` itself outside a repository."""
    return (folder / (ask(folder, "rev-parse", "--show-cdup") or "")).resolve()


def main_work_tree(folder: Path) -> Path | None:
    """Return the folder that all work trees stem from, which may be a bare repository."""
    questions = "--show-toplevel", "--git-dir", "--git-common-dir"
    answer = ask(folder, "rev-parse", "--path-format=absolute", *questions)
    if not answer:
        return None
    own_top, git_folder, shared = map(Path, answer.split("\n"))
    if git_folder == shared:  # The main work tree, or a submodule.
        return own_top
    is_bare = shared.name != ".git"
    return shared if is_bare else shared.parent


def internal_file(folder: Path, name: str) -> Path | None:
    """Return where git keeps a file of its own, such as `logs/HEAD`."""
    path = ask(folder, "rev-parse", "--git-path", name)
    return folder / path if path else None


def hash_name_and_prefix(folder: Path) -> tuple[str, str]:
    """Return the hash that names objects, such as `sha1`, and `prefix`. Needs a repository."""
    answer = run(folder, "rev-parse", "--show-object-format", "--show-prefix")
    hash_name, _, above = os.fsdecode(answer).removesuffix("\n").partition("\n")
    return hash_name, above


def is_shallow(folder: Path) -> bool:
    return ask(folder, "rev-parse", "--is-shallow-repository") == "true"


def is_partial(folder: Path) -> bool:
    """Tell whether it was cloned with `--filter`, and so lacks the old versions of files."""
    return bool(ask(folder, "config", "--get-regexp", r"^remote\..*\.promisor$"))
