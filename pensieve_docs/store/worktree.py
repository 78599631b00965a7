"""Carrying out steps on the user's files."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from pensieve_docs.corpus import Project
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.corpus.layout import LAYER_OF_FOLDER
from pensieve_docs.schema import SCHEMA
from pensieve_docs.store import backups, disk
from pensieve_docs.store.contents import Content, LostContentError
from pensieve_docs.store.steps import (
    ChangedError,
    Step,
    holds,
    line_end_variants,
    may_write,
    rename_letter_case,
)
from pensieve_docs.system.state import patiently


def carry_out(project: Project, steps: Sequence[Step]) -> list[str]:
    """Change the files. Returns a notice for each save by an editor that this displaced."""
    rewrites = [step for step in in_order(steps) if step.before != step.after]
    # All that needs space is written first, so a full disk stops it before a file has changed.
    for step in rewrites:
        if step.after:
            _stage(project.root / step.path, step.after)
    for step in rewrites:
        _put_in_place(project, step)
    for folder in {project.root, *_folders_above(project, steps)}:
        disk.sync_folder(folder)
    notices = remove_leftovers(project, rewrites)
    respell(project, steps)
    return notices


def in_order(steps: Iterable[Step]) -> list[Step]:
    """Put deletions last, so that moved text is in at least one place at every moment."""
    return sorted(steps, key=lambda step: step.after is None)


def is_staged(project: Project, step: Step) -> bool:
    """Tell whether the step's new content still waits beside its file."""
    if not step.after or not may_write(project, step.path):
        return False
    return step.after.is_at(_staged(project.root / step.path))


def has_leftovers(project: Project, steps: Iterable[Step]) -> bool:
    """Tell whether a temporary file of one of the steps is there."""
    files = (project.root / step.path for step in steps if may_write(project, step.path))
    return any(
        os.path.lexists(_staged(file)) or os.path.lexists(_displaced(file)) for file in files
    )


def remove_leftovers(
    project: Project, steps: Iterable[Step], *, interrupted: bool = False
) -> list[str]:
    """Remove the steps' temporary files, but keep any that holds text which the log does not."""
    notices = []
    for step in steps:
        file = project.root / step.path
        for leftover in (_staged(file), _displaced(file)):
            if not may_write(project, step.path) or not os.path.lexists(leftover):
                continue
            known = (content for variant in line_end_variants(step) for content in variant.contents)
            is_known = any(content.is_at(leftover) for content in known)
            if is_known or (interrupted and _is_half_staged(leftover, step)):
                patiently(Path.unlink, leftover)
            else:
                kept = backups.keep_file(project, "displaced", step.path, leftover)
                notices.append(
                    f"{step.path} was saved by another program just as it was {step.action}. "
                    f"That version is kept as {kept}: copy what you need from it."
                )
    return notices


def respell(project: Project, steps: Iterable[Step]) -> None:
    """Carry out the steps' changes of letter case."""
    for step in steps:
        if step.respelled and may_write(project, step.path):
            rename_letter_case(project, step.path, step.respelled)


def missing_folders(project: Project, steps: Iterable[Step]) -> list[str]:
    """Return the folders that these steps will create."""
    above = _folders_above(project, (step for step in steps if step.after))
    return sorted(project.relative(folder) for folder in above if not folder.exists())


def vacated_folders(project: Project, steps: Iterable[Step]) -> list[str]:
    """List the folders that these steps may leave empty, except those that the format asks for."""
    staging = project.data_root / SCHEMA.short_term.folder
    lasting = {project.data_root, staging}
    for layer in LAYER_OF_FOLDER:
        lasting |= {project.data_root / layer, staging / layer}
    above = _folders_above(project, (step for step in steps if not step.after))
    return sorted(map(project.relative, above - lasting))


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
        _staged(file).symlink_to(os.fsdecode(content.read()))
    else:
        mode = disk.mode_of(file) if file.is_file() else content.mode
        disk.create(_staged(file), content.chunks(), mode)


def _put_in_place(project: Project, step: Step) -> None:
    """Carry out one step. The old file is moved aside, since an editor may save after the check."""
    file = project.root / step.path
    if not holds(project, step.path, step.before):
        raise ChangedError(step.path)
    try:
        if step.after is None:
            patiently(file.replace, _displaced(file))
        elif step.before is None:
            disk.rename_to_new(_staged(file), file)
        else:
            disk.rename_over(_staged(file), file, backup=_displaced(file))
    except (FileExistsError, FileNotFoundError):
        raise ChangedError(step.path) from None


def _is_half_staged(leftover: Path, step: Step) -> bool:
    if leftover.is_symlink() or not leftover.is_file():
        return False
    start = leftover.read_bytes()
    for content in step.contents:
        with suppress(LostContentError):
            if content.read().startswith(start):
                return True
    return False


def _staged(file: Path) -> Path:
    """Return where new content waits: a name that recovery can work out, and never too long."""
    return file.parent / f".pensieve-{revision_of(os.fsencode(file.name))}.tmp"


def _displaced(file: Path) -> Path:
    return _staged(file).with_suffix(".old.tmp")


def _folders_above(project: Project, steps: Iterable[Step]) -> set[Path]:
    """Return the folders above the steps' files, up to the project's root and without it."""
    folders = set()
    for step in steps:
        for folder in Path(os.path.normpath(project.root / step.path)).parents:
            if project.root.is_relative_to(folder):
                break
            folders.add(folder)
    return folders
