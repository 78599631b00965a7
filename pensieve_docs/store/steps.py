"""Changes as the log holds them: with symlinks followed, and with each file's mode."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from msgspec import Struct

from pensieve_docs.corpus import Project
from pensieve_docs.corpus.layout import fold
from pensieve_docs.errors import PensieveError
from pensieve_docs.store import disk
from pensieve_docs.store.change import Change


class Content(Struct, frozen=True, omit_defaults=True):
    """A regular file, or a symlink whose `data` is its target."""

    data: bytes
    mode: int | None = None
    symlink: bool = False


class Step(Struct, frozen=True):
    path: str
    before: Content | None
    after: Content | None

    def inverse(self) -> Self:
        return type(self)(self.path, self.after, self.before)

    def as_change(self) -> Change:
        return Change(self.path, _shown(self.before), _shown(self.after))


class ChangedError(PensieveError):
    def __init__(self, path: str) -> None:
        cause = "Nothing was written: this file changed while the command ran."
        super().__init__(cause, "Run the command again.", path=path)


def may_write(project: Project, path: str) -> bool:
    file = project.root / path
    return "\0" not in path and project.contains(file) and project.contains(file.parent)


def holds(project: Project, path: str, content: Content | None) -> bool:
    """Whether `path` is ours to write and has this content, whatever its mode."""
    if not may_write(project, path):
        return False
    file = project.root / path
    if content is None:
        return not os.path.lexists(file)
    if file.is_symlink():
        return content.symlink and os.fsencode(file.readlink()) == content.data
    if content.symlink or not file.is_file() or file.stat().st_size != len(content.data):
        return False
    return file.read_bytes() == content.data


def resolve(project: Project, changes: Sequence[Change]) -> list[Step]:
    """The steps that make these changes. Refuses if a file is not as the changes expect."""
    for change in changes:
        _refuse_bad_path(project, change.path)
    _refuse_rename_in_place(project, changes)
    steps: dict[str, Step] = {}
    for change in changes:
        for step in _steps_of(project, change, changes):
            if steps.setdefault(step.path, step) != step:
                raise PensieveError(
                    "Nothing was written: through a symlink, this file would change in two ways.",
                    "Replace the symlink with a copy of the file, or change one at a time.",
                    path=step.path,
                )
            if not holds(project, step.path, step.before):
                raise ChangedError(change.path)
    return [step for step in steps.values() if step.before != step.after]


def _steps_of(project: Project, change: Change, changes: Sequence[Change]) -> Iterator[Step]:
    file = project.root / change.path
    source = project.root / change.moved_from if change.moved_from else file
    if change.after is None and file.is_symlink():
        yield Step(project.relative(_in_real_folder(file)), _symlink(file.readlink()), None)
    elif change.after is not None and change.before is None and source.is_symlink():
        yield from _moved_symlink(project, source, file, change.after, changes)
    else:
        real = Path(os.path.realpath(file))
        mode = _mode(real) if change.before is not None else _mode(source)
        before, after = (
            None if data is None else Content(data, mode) for data in (change.before, change.after)
        )
        yield Step(project.relative(real), before, after)


def _moved_symlink(
    project: Project, old: Path, new: Path, data: bytes, changes: Sequence[Change]
) -> Iterator[Step]:
    """A symlink in the new place to the same file, which is followed if it moves too."""
    target = Path(os.path.realpath(old))
    name = project.relative(target)
    _refuse_bad_path(project, name)
    if moved := next((change for change in changes if change.moved_from == name), None):
        target = project.root / moved.path
    else:
        mode = _mode(target)
        yield Step(name, Content(target.read_bytes(), mode), Content(data, mode))
    place = _in_real_folder(new)
    yield Step(project.relative(place), None, _symlink(os.path.relpath(target, place.parent)))


def _refuse_bad_path(project: Project, path: str) -> None:
    if path != path.encode(errors="replace").decode():
        raise PensieveError("This file's name is not UTF-8.", "Rename it.", path=ascii(path))
    if not may_write(project, path):
        raise PensieveError(
            "Nothing was written: this path is in .git/ or leads out of the project.",
            "Choose a path inside the project, or replace the symlink that leads out of it.",
            path=path,
        )


def _refuse_rename_in_place(project: Project, changes: Sequence[Change]) -> None:
    """Where letter case is ignored, writing `A.md` and deleting `a.md` would leave neither."""
    deleted = {fold(change.path): change.path for change in changes if change.after is None}
    for change in changes:
        old = deleted.get(fold(change.path), change.path)
        new = project.root / change.path
        if old != change.path and new.exists() and new.samefile(project.root / old):
            raise PensieveError(
                f"This file system takes `{old}` and `{change.path}` for the same file.",
                "Move it to another name first, then to the one you want.",
            )


def _in_real_folder(file: Path) -> Path:
    return Path(os.path.realpath(file.parent), file.name)


def _symlink(target: str | Path) -> Content:
    return Content(os.fsencode(target), symlink=True)


def _mode(file: Path) -> int | None:
    return disk.mode_of(file) if file.is_file() else None


def _shown(content: Content | None) -> bytes | None:
    if content is None:
        return None
    return b"symlink to %b\n" % content.data if content.symlink else content.data
