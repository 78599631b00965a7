"""The breaches that a unified diff adds, whether or not it is applied yet."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os.path import lexists
from pathlib import Path

from pensieve_docs import git
from pensieve_docs.corpus import Corpus
from pensieve_docs.guards.breaches import Unread, Verdict, added_breaches, check_file
from pensieve_docs.guards.code_files import CodeFiles
from pensieve_docs.guards.guard import Guard
from pensieve_docs.guards.patches import Patch, Sides, read_patches
from pensieve_docs.schema import SCHEMA


def in_diff(corpus: Corpus, guards: Sequence[Guard], diff: str) -> Verdict:
    """Return the breaches that the diff adds, and the files of it that cannot be checked."""
    files, root = CodeFiles(corpus), corpus.project.root
    found = Verdict([], [], [])
    for patch in _in_project(list(read_patches(diff)), root) if guards else ():
        covering = [guard for guard in guards if guard.covers(patch.path)]
        if not covering or not files.is_code(patch.path):
            continue
        present = files.read(patch.old_path or patch.path) or files.read(patch.path)
        sides = _whole_sides(patch, present, root) if patch.is_opaque else patch.sides(present)
        if sides is None:
            found.unread.extend(_unread_in(patch, covering))
            covering = [guard for guard in covering if guard.kind == "forbid_file"]
            sides = Sides(b"", b"", are_whole=False)
        if not sides.are_whole:  # A required line may be in a part that the diff does not show.
            covering = [guard for guard in covering if guard.kind != "require"]
        verdict = check_file(covering, patch.path, sides.new)
        earlier = [guard for guard in covering if patch.old_path and guard.covers(patch.old_path)]
        old_breaches = check_file(earlier, patch.path, sides.old).breaches
        found.breaches.extend(added_breaches(verdict.breaches, old_breaches))
        found.unread.extend(verdict.unread)
    return found


def _whole_sides(patch: Patch, present: bytes | None, root: Path) -> Sides | None:
    """Read from git the sides that the diff only names, as it does for a file in UTF-16."""
    if not patch.blobs:
        return None
    with git.Objects(root) as objects:
        old, new = objects.read_many(patch.blobs, SCHEMA.limits.attachment_bytes)
    if new is None and present != old:  # Git stores nothing that is not staged.
        new = present
    return None if new is None else Sides(old or b"", new, are_whole=True)


def _unread_in(patch: Patch, guards: Iterable[Guard]) -> list[Unread]:
    cause, remedy = "the diff does not give its lines", "Apply the diff"
    unread = []
    for guard in guards:
        if guard.kind != "forbid_file" and (not patch.is_binary or guard.names(patch.path)):
            unread.append(Unread(guard, patch.path, cause, remedy))
    return unread


def _in_project(patches: list[Patch], root: Path) -> list[Patch]:
    """Make paths start at the project's root. Git's start at the repository's by default."""
    if from_here := _from_working_folder(patches, root):
        return from_here
    prefix = git.prefix(root)
    if not prefix:
        return patches
    top = root.joinpath(*[".."] * prefix.count("/"))
    unknown = [patch.path for patch in patches if not lexists(root / patch.path)]
    if not any(path.startswith(prefix) or lexists(top / path) for path in unknown):
        return patches
    own = []
    for patch in patches:
        if patch.path.startswith(prefix):
            old_path = None  # A file that comes from outside the project is new to it.
            if patch.old_path and patch.old_path.startswith(prefix):
                old_path = patch.old_path.removeprefix(prefix)
            own.append(replace(patch, path=patch.path.removeprefix(prefix), old_path=old_path))
    return own


def _from_working_folder(patches: list[Patch], root: Path) -> list[Patch]:
    """Rebase paths that start where git was run (`diff.relative`). Empty unless they seem to."""
    here = Path.cwd().resolve()
    if here == root or not here.is_relative_to(root):
        return []
    if sum(lexists(here / each.path) - lexists(root / each.path) for each in patches) <= 0:
        return []
    folder = here.relative_to(root).as_posix()
    moved = []
    for patch in patches:
        old_path = patch.old_path and f"{folder}/{patch.old_path}"
        moved.append(replace(patch, path=f"{folder}/{patch.path}", old_path=old_path))
    return moved
