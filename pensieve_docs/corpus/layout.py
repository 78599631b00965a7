"""Which files are notes, and how a path and a key map to each other."""

import re
import unicodedata
from typing import NamedTuple

from pensieve_docs.schema import SCHEMA

LAYER_OF_FOLDER = {layer.folder: name for name, layer in SCHEMA.layers.items()}

_IN_LAYER = re.compile(
    rf"({SCHEMA.short_term.folder}/)?({'|'.join(LAYER_OF_FOLDER)})(?:/(.+))?",
    re.IGNORECASE | re.DOTALL,
)
_NOTE_NAME = re.compile(r"(.+?)(?:/content)?\.md", re.IGNORECASE | re.DOTALL)
# A knowledge note may itself be called "source".
_NOT_A_NOTE = re.compile(
    r"(?:^|/)(?:\.|readme(?:[._][a-z_-]{2,7})?\.md$)|/source/|^source/(?!content\.md$)",
    re.IGNORECASE,
)


class Place(NamedTuple):
    key: str
    layer: str
    short_term: bool


def place_of(inner_path: str) -> Place | None:
    """Where a path inside `.pensieve/` puts a note, or None if it is not a note."""
    match = _IN_LAYER.fullmatch(inner_path)
    if not match or not match[3] or _NOT_A_NOTE.search(match[3]):
        return None
    name = _NOTE_NAME.fullmatch(match[3])
    if not name:
        return None
    folder = match[2].casefold()
    key = unicodedata.normalize("NFC", f"{folder}/{name[1]}")
    return Place(key, LAYER_OF_FOLDER[folder], bool(match[1]))


def may_hold_notes(inner_folder: str) -> bool:
    return inner_folder == SCHEMA.short_term.folder or bool(place_of(f"{inner_folder}/any.md"))


def path_of(key: str, *, short_term: bool = False) -> str:
    """The standard path inside `.pensieve/` for a new note with this key."""
    layer = SCHEMA.layers[LAYER_OF_FOLDER[key.partition("/")[0]]]
    path = key + layer.file.rpartition("{name}")[2]
    return f"{SCHEMA.short_term.folder}/{path}" if short_term else path


def fold(text: str) -> str:
    """The form in which letter case and Unicode normal form make no difference."""
    return unicodedata.normalize("NFC", text.casefold())
