"""Changes as the store makes them: checked, with symlinks followed, and with each file's mode.

Some disks take two spellings that differ in letter case for one file. Writing the new path and
deleting the old one would leave neither, so there the file is renamed instead.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from pensieve_docs import git
from pensieve_docs.corpus import Project
from pensieve_docs.corpus.layout import fold
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.store import disk
from pensieve_docs.store.change import Change, action_of
from pensieve_docs.store.contents import Content, LostContentError


@dataclass(frozen=True)
class Step:
    """`before` is None for a new file, and `after` is None for a deleted one."""

    path: str
    before: Content | None
    after: Content | None
    respelled: str | None = None  # The same path in other letter case, on a disk that ignores case.

    @property
    def action(self) -> str:
        return action_of(self.before, self.after)

    @property
    def contents(self) -> list[Content]:
        return [content for content in (self.before, self.after) if content]

    def inverse(self) -> "Step":
        if self.respelled:
            return Step(self.respelled, self.after, self.before, respelled=self.path)
        return Step(self.path, self.after, self.before)

    def as_change(self) -> Change:
        """Convert it for display. A symlink, attachment or lost content becomes one line."""
        return Change(self.path, _shown(self.before), _shown(self.after))


class ChangedError(PensieveError):
    def __init__(self, path: str) -> None:
        cause = "Nothing was written: this file changed while the command ran."
        super().__init__(cause, "Run the command again.", path=path)


def may_write(project: Project, path: str) -> bool:
    """Tell whether `path` is in the project and outside `.git`, with symlinks followed."""
    file = project.root / path
    return "\0" not in path and project.contains(file) and project.contains(file.parent)


def holds(project: Project, path: str, content: Content | None) -> bool:
    """Tell whether `path` is ours to write and has this content or, for None, is absent."""
    if not may_write(project, path):
        return False
    if content is None:
        return not os.path.lexists(project.root / path)
    return content.is_at(project.root / path)


def as_checked_out(project: Project, step: Step) -> Step:
    """Return `step` with the line ends that its file has now. Git converts them at a checkout."""
    file = project.root / step.path
    if not may_write(project, step.path) or not file.is_file():
        return step
    for variant in line_end_variants(step):
        if any(content.is_at(file) for content in variant.contents):
            return variant
    return step


def line_end_variants(step: Step) -> Iterator[Step]:
    """Yield `step` as it was logged, then with LF and with CRLF throughout."""
    yield step
    for end in (b"\n", b"\r\n"):
        before, after = _with_line_ends(step.before, end), _with_line_ends(step.after, end)
        yield replace(step, before=before, after=after)


def _with_line_ends(content: Content | None, end: bytes) -> Content | None:
    if not content or content.symlink or content.size > SCHEMA.limits.note_bytes:
        return content
    try:
        data = content.read()
    except LostContentError:
        return content
    if b"\0" in data:  # Git leaves a binary file alone.
        return content
    return Content.of(data.replace(b"\r\n", b"\n").replace(b"\n", end), content.mode)


def resolve(project: Project, changes: Sequence[Change]) -> list[Step]:
    """Return the steps that make these changes. Refuse if a file is not as they expect."""
    for change in changes:
        _refuse_bad_path(project, change.path)
    respellings = _case_changes(project, changes)
    steps: dict[str, Step] = {}
    for change in changes:
        if change.path in respellings.values():
            continue  # The step of its old spelling covers it.
        for step in _steps_of(project, change, changes, respellings.get(change.path)):
            if steps.setdefault(step.path, step) != step:
                raise PensieveError(
                    "Nothing was written: through a symlink, this file would change in two ways.",
                    "Replace the symlink with a copy of the file, or change one at a time.",
                    path=step.path,
                )
            if not holds(project, step.path, step.before):
                raise ChangedError(change.path)
    return [step for step in steps.values() if step.before != step.after or step.respelled]


def _steps_of(
    project: Project, change: Change, changes: Sequence[Change], respelled: str | None
) -> Iterator[Step]:
    file = project.root / change.path
    source = project.root / (change.moved_from or change.path)
    if respelled:
        after = next(other.after for other in changes if other.path == respelled)
        mode = _mode(file)
        yield Step(change.path, _regular(change.before, mode), _regular(after, mode), respelled)
    elif change.after is None and file.is_symlink():
        yield Step(project.relative(_in_real_folder(file)), _symlink(file.readlink()), None)
    elif change.after is not None and change.before is None and source.is_symlink():
        yield from _moved_symlink(project, source, file, change.after, changes)
    else:
        real = Path(os.path.realpath(file))
        mode = _mode(source if change.before is None else real)
        before, after_ = _regular(change.before, mode), _regular(change.after, mode)
        yield Step(project.relative(real), before, after_)


def _moved_symlink(
    project: Project, old: Path, new: Path, data: bytes, changes: Sequence[Change]
) -> Iterator[Step]:
    """Yield the steps that move a symlink. It keeps its target, even if that moves too."""
    target = Path(os.path.realpath(old))
    name = project.relative(target)
    _refuse_bad_path(project, name)
    if moved := next((change for change in changes if change.moved_from == name), None):
        target = project.root / moved.path
    else:
        mode = _mode(target)
        yield Step(name, Content.of(target.read_bytes(), mode), Content.of(data, mode))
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


def _in_real_folder(file: Path) -> Path:
    return Path(os.path.realpath(file.parent), file.name)


def _regular(data: bytes | None, mode: int | None) -> Content | None:
    return None if data is None else Content.of(data, mode)


def _symlink(target: str | Path) -> Content:
    return Content.of(os.fsencode(target), symlink=True)


def _mode(file: Path) -> int | None:
    return disk.mode_of(file) if file.is_file() else None


def _shown(content: Content | None) -> bytes | None:
    if content is None:
        return None
    if content.size > SCHEMA.limits.note_bytes:
        return f"({content.size:,} bytes with the SHA-256 {content.digest})\n".encode()
    try:
        data = content.read()
    except LostContentError:
        return b"(the log's copy is damaged or gone)\n"
    return b"symlink to %b\n" % data if content.symlink else data


def refuse_placeholders(project: Project, paths: Iterable[str]) -> None:
    """Raise if a sparse checkout hides one of `paths`, or it is a plain file for a symlink.

    Git would take a new file at a hidden path for an edit of the team's. With
    `core.symlinks=false`, it would take the text written to a symlink's stand-in for its target.
    """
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


def _case_changes(project: Project, changes: Sequence[Change]) -> dict[str, str]:
    """Map each deleted path that is also written to its new spelling. Empty where case matters."""
    deleted = {fold(change.path): change.path for change in changes if change.after is None}
    found = {}
    for change in changes:
        old = deleted.get(fold(change.path))
        if old and change.after is not None and _are_one_file(project, old, change.path):
            found[old] = change.path
    for old, new in found.items():
        _refuse_shared_folder(project, old, new, found)
    return found


def rename_letter_case(project: Project, old: str, new: str) -> None:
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
    """Yield both spellings of each folder or file that differs, from the top down."""
    parent = project.root
    for before, after in zip(PurePosixPath(old).parts, PurePosixPath(new).parts, strict=True):
        if before != after:
            yield parent / before, parent / after
        parent /= before


def _is_spelled(path: Path) -> bool:
    return path.name in os.listdir(path.parent)  # noqa: PTH208
