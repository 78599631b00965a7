"""The breaches that a change adds: a branch, an edit, or a diff that is not yet applied."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from os.path import lexists
from pathlib import Path

from pensieve_docs import git
from pensieve_docs.corpus import Corpus
from pensieve_docs.guards import declared
from pensieve_docs.guards.breaches import Breach, beyond, breaches_in
from pensieve_docs.guards.code_files import CodeFiles
from pensieve_docs.guards.guard import Guard
from pensieve_docs.guards.patches import Patch, read_patches


def in_files(corpus: Corpus, guards: Sequence[Guard], paths: Iterable[str]) -> list[Breach]:
    """Every breach in these files, as the corpus's tree has them."""
    return list(chain.from_iterable(_by_file_and_guard(corpus, guards, paths)))


def between(
    before: Corpus, after: Corpus, paths: Iterable[str], moved: Mapping[str, str] | None = None
) -> list[Breach]:
    """The breaches in `paths` that `before` did not have. `moved` maps new paths to old ones."""
    old_files = CodeFiles(before)
    added = []
    for breaches in _by_file_and_guard(after, declared.binding(after).guards, paths):
        guard, path = breaches[0].guard, breaches[0].path
        old_path = (moved or {}).get(path, path)
        old_data = old_files.read(old_path) if guard.covers(old_path) else None
        added += beyond(breaches, old_data)
    return added


def _by_file_and_guard(
    corpus: Corpus, guards: Sequence[Guard], paths: Iterable[str]
) -> Iterator[list[Breach]]:
    """The breaches of each guard that a file breaks. Each file is read once."""
    files = CodeFiles(corpus)
    for path in paths:
        covering = [guard for guard in guards if guard.covers(path)]
        if covering and (data := files.read(path)) is not None:
            for guard in covering:
                if breaches := breaches_in(guard, path, data):
                    yield breaches


def in_diff(corpus: Corpus, diff: str) -> list[Breach]:
    """The breaches that a unified diff makes, whether or not the work tree holds it yet."""
    guards = declared.binding(corpus).guards
    if not guards:
        return []
    files = CodeFiles(corpus)
    added = []
    for patch in _in_project(list(read_patches(diff)), corpus.project.root):
        covering = [guard for guard in guards if guard.covers(patch.path)]
        if not covering or not files.is_code(patch.path):
            continue
        sides = patch.sides(files.read(patch.old_path or patch.path) or files.read(patch.path))
        for guard in covering:
            if guard.kind == "require" and not sides.are_whole:
                continue  # The line may be in a part of the file that the diff does not show.
            was_covered = patch.old_path is not None and guard.covers(patch.old_path)
            breaches = breaches_in(guard, patch.path, sides.new)
            added += beyond(breaches, sides.old if was_covered else None)
    return added


def _in_project(patches: list[Patch], root: Path) -> list[Patch]:
    """With paths from the project's root. Git's start at the repository's, unless `--relative`."""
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
