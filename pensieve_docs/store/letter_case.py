"""Moves that change only letter case, on a disk that takes both spellings for one file.

Writing the new path and deleting the old one would leave neither, so the file is renamed instead.
"""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from pensieve_docs.corpus import Project
from pensieve_docs.corpus.layout import fold
from pensieve_docs.errors import PensieveError
from pensieve_docs.store import disk
from pensieve_docs.store.change import Change


def respellings(project: Project, changes: Sequence[Change]) -> dict[str, str]:
    """The new spelling of each deleted path that is also written. Empty where case matters."""
    deleted = {fold(change.path): change.path for change in changes if change.after is None}
    found = {}
    for change in changes:
        old = deleted.get(fold(change.path))
        if old and change.after is not None and _are_one_file(project, old, change.path):
            found[old] = change.path
    for old, new in found.items():
        _refuse_shared_folder(project, old, new, found)
    return found


def respell(project: Project, old: str, new: str) -> None:
    """Rename each folder or file on the way that is spelled differently. It may be done twice."""
    for before, after in _differing_parts(project, old, new):
        if _is_spelled(after):
            continue
        before.rename(after)
        if not _is_spelled(after):  # Linux takes that for a rename to itself, and does nothing.
            before.rename(f"{after}~").rename(after)
        disk.sync_folder(after.parent)


def _are_one_file(project: Project, old: str, new: str) -> bool:
    if not (project.root / new).exists():
        return False
    return not all(_is_spelled(after) for _, after in _differing_parts(project, old, new))


def _refuse_shared_folder(project: Project, old: str, new: str, moving: dict[str, str]) -> None:
    for before, after in _differing_parts(project, old, new):
        for file in before.rglob("*"):
            if file.is_file() and project.relative(file) not in moving:
                raise PensieveError(
                    f"This disk takes `{before.name}` and `{after.name}` for one folder, "
                    f"which also holds {project.relative(file)}.",
                    "Rename the folder with `git mv`.",
                    path=project.relative(before),
                )


def _differing_parts(project: Project, old: str, new: str) -> Iterator[tuple[Path, Path]]:
    """Both spellings of each folder or file that differs, from the top down."""
    parent = project.root
    for before, after in zip(PurePosixPath(old).parts, PurePosixPath(new).parts, strict=True):
        if before != after:
            yield parent / before, parent / after
        parent /= before


def _is_spelled(path: Path) -> bool:
    return path.name in os.listdir(path.parent)  # noqa: PTH208
