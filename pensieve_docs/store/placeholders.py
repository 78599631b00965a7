"""Tracked files that this checkout does not show as they are, and that no tool may write.

Git would take a new file at a path that a sparse checkout hides for an edit of the team's. With
`core.symlinks=false`, it would take the text written to a symlink's stand-in for its target.
"""

import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from pensieve_docs import git
from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError


def refuse_placeholders(project: Project, paths: Iterable[str]) -> None:
    """Raise if a sparse checkout hides one of `paths`, or it is a plain file for a symlink."""
    by_folder: dict[Path, list[str]] = {}
    for path in paths:
        file = Path(os.path.realpath(project.root / path))
        folder = project.root
        if not file.is_relative_to(folder):
            folder = next(parent for parent in file.parents if parent.is_dir())
        by_folder.setdefault(folder, []).append(file.relative_to(folder).as_posix())
    for folder, below in by_folder.items():
        _refuse_below(project, folder, below)


def _refuse_below(project: Project, folder: Path, paths: list[str]) -> None:
    found = git.placeholders(folder, {path.partition("/")[0] for path in paths})
    for path in paths:
        if path in found.hidden:
            raise PensieveError(
                "Nothing was written: git has this file, but the sparse checkout hides it.",
                "Check out its folder with `git sparse-checkout add`, then run the command again.",
                path=project.relative(folder / path),
            )
        for part in (path, *map(str, PurePosixPath(path).parents)):
            if part in found.symlinks:
                raise PensieveError(
                    "Nothing was written: this is a symlink that git checked out as a plain file.",
                    "Change the file that it names, or clone with `-c core.symlinks=true`.",
                    path=project.relative(folder / part),
                )
