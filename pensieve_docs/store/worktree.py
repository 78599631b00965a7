"""Carrying out steps on the user's files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from pensieve_docs.corpus import Project
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.corpus.layout import LAYER_OF_FOLDER
from pensieve_docs.schema import SCHEMA
from pensieve_docs.store import disk
from pensieve_docs.store.steps import ChangedError, Content, Step, holds, may_write


def carry_out(project: Project, steps: Sequence[Step]) -> None:
    """All that needs space is written first, so a full disk stops it before a file has changed."""
    for step in steps:
        if step.after:
            _stage(project.root / step.path, step.after)
    # Deletions go last, so that moved text is in at least one place at every moment.
    for step in sorted(steps, key=lambda step: step.after is None):
        file = project.root / step.path
        if not holds(project, step.path, step.before):
            raise ChangedError(step.path)
        disk.patiently(_staged(file).replace if step.after else Path.unlink, file)
    for folder in {folder for step in steps for folder in _folders_above(project, step.path)}:
        disk.sync_folder(folder)
    disk.sync_folder(project.root)


def discard_staged(project: Project, steps: Iterable[Step]) -> None:
    for step in steps:
        staged = _staged(project.root / step.path)
        if may_write(project, step.path) and os.path.lexists(staged):
            staged.unlink()


def missing_folders(project: Project, steps: Iterable[Step]) -> list[str]:
    """The folders that these steps will create."""
    above = {f for step in steps if step.after for f in _folders_above(project, step.path)}
    return sorted(project.relative(folder) for folder in above if not folder.exists())


def vacated_folders(project: Project, steps: Iterable[Step]) -> list[str]:
    """The folders that these steps may leave empty, except those that the format asks for."""
    staging = project.data_root / SCHEMA.short_term.folder
    lasting = {staging} | {
        base / layer for base in (project.data_root, staging) for layer in LAYER_OF_FOLDER
    }
    above = {f for step in steps if not step.after for f in _folders_above(project, step.path)}
    return sorted(map(project.relative, above - lasting - {project.data_root}))


def prune(project: Project, folders: Iterable[str]) -> None:
    """Remove those of the folders that are empty, the deepest first."""
    for folder in sorted(folders, reverse=True):
        if may_write(project, folder):
            with suppress(OSError):
                (project.root / folder).rmdir()


def _stage(file: Path, content: Content) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    if content.symlink:
        _staged(file).unlink(missing_ok=True)
        _staged(file).symlink_to(os.fsdecode(content.data))
    else:
        mode = disk.mode_of(file) if file.is_file() else content.mode
        disk.create(_staged(file), [content.data], mode)


def _staged(file: Path) -> Path:
    """Where new content waits: a name that recovery can work out, and that is never too long."""
    return file.parent / f".pensieve-{revision_of(os.fsencode(file.name))}.tmp"


def _folders_above(project: Project, path: str) -> Iterator[Path]:
    parents = Path(os.path.normpath(project.root / path)).parents
    return takewhile(lambda folder: not project.root.is_relative_to(folder), parents)
