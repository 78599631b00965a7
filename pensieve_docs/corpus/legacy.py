"""The folders in which the bash tool used to keep notes."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from pensieve_docs.corpus.layout import place_of
from pensieve_docs.corpus.tree import Tree
from pensieve_docs.schema import SCHEMA


def is_legacy_note(inner_path: str) -> bool:
    name = inner_path.rpartition("/")[2]
    generated = any(fnmatchcase(name, pattern) for pattern in SCHEMA.legacy.generated_files)
    return not generated and place_of(inner_path) is not None


def legacy_folders(tree: Tree, data_path: str) -> Iterator[tuple[str, list[str]]]:
    """Each legacy folder and its notes. One with no notes is a skill, and is left out."""
    for folder in SCHEMA.legacy.folders:
        if not tree.has_folder(folder) or tree.locate(folder) == tree.locate(data_path):
            continue
        paths = sorted(tree.walk(folder))
        if notes := [path for path in paths if is_legacy_note(path.removeprefix(f"{folder}/"))]:
            yield folder, notes
