"""File names and ids for notes, valid on every system and for a title in any script."""

import re
import unicodedata
from collections.abc import Container
from datetime import date
from itertools import count

from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.corpus.layout import (
    LAYER_OF_FOLDER,
    RESERVED_ON_WINDOWS,
    fold,
    path_of,
    place_of,
)
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA

PIPELINE_PREFIX = SCHEMA.layers["pipeline"].file.partition("{name}")[0]

_NAME_BYTES = 60  # Leaves room in the 260 characters that Windows allows a whole path.
_DATE = re.compile(r"^\d{4}-\d\d-\d\d-")
# What Windows rejects in a name, and what would end a wikilink.
_UNUSABLE = re.compile(
    r"""[\x00-\x1f\x7f<>:"\\|?*#\[\]`\ud800-\udfff]|[ .](?:/|$)|/ |[^/]{81}|.{200}"""
    rf"|/(?:{RESERVED_ON_WINDOWS})(?:[./]|$)",
    re.IGNORECASE,
)


def name_from(title: str) -> str:
    """The title's words joined by hyphens, in its own script. Empty if it has no words."""
    text = re.sub(r"(?<=\w)['’](?=\w)", "", unicodedata.normalize("NFKC", title).lower())
    kept = (each if unicodedata.category(each)[0] in "LMN" else " " for each in text)
    name = "-".join("".join(kept).split())
    cut = name.encode()[: _NAME_BYTES + 1].decode(errors="ignore")
    return name if len(name.encode()) <= _NAME_BYTES else cut.rpartition("-")[0] or cut


def ascii_name(text: str) -> str:
    """What is left of `name_from` in an id: accents are dropped, and other scripts left out."""
    letters = unicodedata.normalize("NFKD", name_from(text))
    plain = "".join(each for each in letters if not unicodedata.combining(each))
    return "-".join(re.findall("[a-z0-9]+", plain))


def id_for(key: str, taken: Container[str]) -> str:
    """An id that follows from the key, so that every clone derives the same one."""
    name = key.rpartition("/")[2]
    readable = ascii_name(name)
    if name.isascii() and readable and readable not in taken:
        return readable
    digests = (revision_of(f"{key} {n}".encode(errors="replace"))[:8] for n in count())
    candidates = (f"{readable or 'note'}-{digest}" for digest in digests)
    return next(candidate for candidate in candidates if candidate not in taken)


def taken_ids(corpus: Corpus) -> set[str]:
    """The ids in use, and those that would draw a link away from the note that it finds now."""
    loosely_named = (note.name for note in corpus.files if note.name != fold(note.name))
    linked = {link.target for note in corpus.files for link in note.links}
    return {fold(note.id) for note in corpus.files} | (set(map(fold, loosely_named)) & linked)


def key_for(layer: str, name: str, day: date) -> str:
    """The key of a note called `name`, with the date or the prefix that its layer's names have."""
    prefix = SCHEMA.layers[layer].file.partition("{name}")[0]
    if not ("{date}" in prefix and _DATE.match(name)):
        name = prefix.format(date=day) + name.removeprefix(prefix)
    return f"{SCHEMA.layers[layer].folder}/{name}"


def bare_name(name: str) -> str:
    """A note's name without the date or the prefix that `key_for` adds."""
    return _DATE.sub("", name).removeprefix(PIPELINE_PREFIX)


def is_usable(key: str) -> bool:
    if key.partition("/")[0] not in LAYER_OF_FOLDER or _UNUSABLE.search(key):
        return False
    place = place_of(path_of(key))
    return place is not None and place.key == key


def require_usable(key: str) -> None:
    if not is_usable(key):
        folders = ", ".join(f"{folder}/" for folder in LAYER_OF_FOLDER)
        raise PensieveError(
            f"`{key}` cannot be the key of a note on every system.",
            f"Start it with one of {folders} and go on with a short name of letters, digits "
            "and hyphens. Windows reserves some, such as `con`, `aux` and `nul`.",
        )


def layer_named(word: str) -> str | None:
    """The layer that a user means by its name or by its folder's, in any letter case."""
    word = word.strip().lower()
    return word if word in SCHEMA.layers else LAYER_OF_FOLDER.get(word)
