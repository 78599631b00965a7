"""Reading a legacy folder: which of its files come along, which retire, and which stay."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.corpus.layout import LAYER_OF_FOLDER, is_legacy_note, legacy_folders, place_of
from pensieve_docs.corpus.tree import DiskTree, Tree
from pensieve_docs.errors import PensieveError, UnreadableError
from pensieve_docs.schema import SCHEMA

NOTE_FOLDERS = {*LAYER_OF_FOLDER, SCHEMA.short_term.folder}
MOVING_FOLDERS = {*NOTE_FOLDERS, "loop", "scripts"}
# Our own skill may live in the same folder, under the same name.
_GENERATED_SKILL = re.compile(r"(?i)auto[ -]?generated|自动生成|SKILL_ROOT|\.src/".encode())


@dataclass
class Source:
    """One legacy folder. The keys of `files` start inside it, and other paths at the root."""

    folder: str
    in_project: bool
    files: dict[str, bytes] = field(default_factory=dict)
    removable: set[str] = field(default_factory=set)  # Those of `files` that are moved.
    retired: list[str] = field(default_factory=list)  # Generated files, which are deleted.
    left: list[str] = field(default_factory=list)


def in_project(corpus: Corpus) -> Iterator[Source]:
    """Read each legacy folder in the project."""
    tree, project = corpus.tree, corpus.project
    # One agent's folder is often a symlink to another's.
    folders = (tree.locate(folder) for folder, _ in legacy_folders(tree, project.data_path))
    for folder in filter(None, dict.fromkeys(folders)):
        if project.root / folder != _home_folder():
            yield _read(tree, folder, Source(folder, in_project=True))


def in_home() -> Source:
    """Read the user's own legacy folder. It serves all projects, so nothing in it is removed."""
    folder, shown = _home_folder(), f"~/{SCHEMA.legacy.home_folder}"
    if not folder.is_dir():
        raise PensieveError("There is no such folder.", "Leave out `--from-home`.", path=shown)
    tree = DiskTree(Project(folder.parent, folder, folder))
    return _read(tree, folder.name, Source(shown, in_project=False))


def _home_folder() -> Path:
    return (Path.home() / SCHEMA.legacy.home_folder).resolve()


def _read(tree: Tree, folder: str, source: Source) -> Source:
    # A symlink may have led us anywhere, and the bash tool itself may be installed here.
    is_legacy_folder = folder in SCHEMA.legacy.folders
    is_shared = not is_legacy_folder or tree.has_folder(f"{folder}/.src")
    wanted = MOVING_FOLDERS if is_legacy_folder else NOTE_FOLDERS
    for path in sorted(tree.walk(folder)):
        inner = path.removeprefix(f"{folder}/")
        is_wanted = inner.partition("/")[0].lower() in wanted
        if is_shared and not is_wanted:
            continue
        shown = f"{source.folder}/{inner}"
        data = _content(tree, path)
        # Deleting through a linked folder would delete files that are somewhere else.
        parent = posixpath.dirname(path)
        may_remove = source.in_project and tree.locate(parent) == parent
        is_generated = data is not None and _is_generated(inner, data)
        if is_generated and may_remove:
            source.retired.append(shown)
        elif data is None or is_generated or not is_wanted:
            source.left.append(shown)
        else:
            source.files[inner] = data
            if may_remove:
                source.removable.add(shown)
    return source


def _content(tree: Tree, path: str) -> bytes | None:
    try:
        return tree.read(path, SCHEMA.limits.attachment_bytes)
    except UnreadableError:
        return None


def _is_generated(inner: str, data: bytes) -> bool:
    if inner == "SKILL.md":
        return bool(_GENERATED_SKILL.search(data))
    if "/" not in inner:
        patterns = ("README.md", *SCHEMA.legacy.generated_files)
        return any(fnmatchcase(inner, pattern) for pattern in patterns)
    return bool(place_of(inner)) and not is_legacy_note(inner)
