"""Which files are notes, and how a path and a key map to each other."""

import re
import unicodedata
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple

from pensieve_docs.schema import SCHEMA
from pensieve_docs.text import lazy_re

if TYPE_CHECKING:
    from pensieve_docs.corpus.tree import Tree

RESERVED_ON_WINDOWS = r"con|prn|aux|nul|com\d|lpt\d"  # As a pattern for a file's stem.
SITE_MARKER = ".pensieve-site"  # A file in each folder that we have built a site into.
LAYER_OF_FOLDER = {layer.folder: name for name, layer in SCHEMA.layers.items()}

# Raw material in `source/` is left out, but a knowledge note may itself be called "source".
_NOTE = lazy_re.compile(
    rf"""
    ({SCHEMA.short_term.folder}/)?({"|".join(LAYER_OF_FOLDER)})/
    (?P<folders>(?>(?:(?!source/)[^./][^/]*+/)*)|source/(?=content\.md$))
    (?!readme(?:[._][a-z_-]{{2,7}})?\.md$)(?P<stem>[^./][^/]*)\.md
    """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_CONTROL = lazy_re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_DATE_OR_RUN_WHEN = lazy_re.compile(r"^(?:\d{4}-\d\d-\d\d-)?(?:run-when-)?")


class Place(NamedTuple):
    key: str
    layer: str
    short_term: bool


def is_note(inner_path: str) -> bool:
    """Return whether the path is a note's. `place_of` takes five times as long to tell."""
    return bool(_NOTE.fullmatch(inner_path))


def place_of(inner_path: str) -> Place | None:
    """Return where a path inside `.pensieve/` puts a note, or None if it is not a note."""
    match = _NOTE.fullmatch(inner_path)
    if not match:
        return None
    short_term, folder, folders, stem = match.groups()
    folder = folder.lower()
    is_named_by_folder = folders and stem.lower() == "content"
    name = folders[:-1] if is_named_by_folder else folders + stem
    return Place(standard_key(f"{folder}/{name}"), LAYER_OF_FOLDER[folder], bool(short_term))


def standard_key(spelling: str) -> str:
    """Normalise a key for every system, on one line, so that no file's name can forge output."""
    if not spelling.isprintable():
        spelling = _CONTROL.sub(" ", spelling)
    return unicodedata.normalize("NFC", spelling)


def may_hold_notes(inner_folder: str) -> bool:
    return inner_folder == SCHEMA.short_term.folder or is_note(f"{inner_folder}/any.md")


def path_of(key: str, *, short_term: bool = False) -> str:
    """Return the standard path inside `.pensieve/` for a new note with this key."""
    layer = SCHEMA.layers[LAYER_OF_FOLDER[key.partition("/")[0]]]
    path = key + layer.file.rpartition("{name}")[2]
    return f"{SCHEMA.short_term.folder}/{path}" if short_term else path


def is_image(path: str) -> bool:
    return path.lower().endswith(
        (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".bmp")
    )


def fold(text: str) -> str:
    """Normalise `text` so that letter case and Unicode normal form make no difference."""
    return unicodedata.normalize("NFC", text.casefold())


def is_legacy_note(inner_path: str) -> bool:
    name = inner_path.rpartition("/")[2]
    generated = any(fnmatchcase(name, pattern) for pattern in SCHEMA.legacy.generated_files)
    return not generated and place_of(inner_path) is not None


def legacy_folders(tree: "Tree", data_path: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each legacy folder and its notes. One with no notes is a skill, and is left out."""
    for folder in SCHEMA.legacy.folders:
        if not tree.has_folder(folder) or tree.locate(folder) == tree.locate(data_path):
            continue
        paths = sorted(tree.walk(folder))
        if notes := [path for path in paths if is_legacy_note(path.removeprefix(f"{folder}/"))]:
            yield folder, notes


def bare_name(name: str) -> str:
    """Return a note's name without the date of a decision, or the prefix of a pipeline."""
    return _DATE_OR_RUN_WHEN.sub("", name)
