"""File names and ids for notes, valid on every system and for a title in any script."""

import re
import unicodedata
from collections.abc import Container
from datetime import date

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
_APOSTROPHE = re.compile(r"(?<=\w)['’](?=\w)")  # So that `don't` is one word.
_DATE = re.compile(r"^\d{4}-\d\d-\d\d-")
# What Windows rejects in a name or as too long, and what would end a wikilink.
_UNUSABLE = re.compile(
    r"""[\x00-\x1f\x7f<>:"\\|?*#\[\]`\ud800-\udfff]|[ .](?:/|$)|/ |[^/]{81}|.{200}"""
    rf"|/(?:{RESERVED_ON_WINDOWS})(?:[./]|$)",
    re.IGNORECASE,
)


def name_from(title: str) -> str:
    """Join the title's words with hyphens, in its own script. Empty if it has no words."""
    text = _APOSTROPHE.sub("", unicodedata.normalize("NFKC", title).lower())
    spaced = "".join(character if _is_in_a_word(character) else " " for character in text)
    name = "-".join(spaced.split())
    if len(name.encode()) <= _NAME_BYTES:
        return name
    # One byte more shows whether a word ends right at the limit.
    start = name.encode()[: _NAME_BYTES + 1].decode(errors="ignore")
    whole_words = start.rpartition("-")[0]
    return whole_words or start


def _is_in_a_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"  # A letter, a mark on one, or a number.


def ascii_name(text: str) -> str:
    """Return `name_from` as an id has it: without accents, and without other scripts."""
    letters = unicodedata.normalize("NFKD", name_from(text))
    plain = "".join(each for each in letters if not unicodedata.combining(each))
    return "-".join(re.findall("[a-z0-9]+", plain))


def id_for(key: str, taken: Container[str]) -> str:
    """Return an id that follows from the key, so that every clone derives the same one."""
    name = key.rpartition("/")[2]
    readable = ascii_name(name)
    if name.isascii() and readable and readable not in taken:
        return readable
    attempt = 0
    while True:
        digest = revision_of(f"{key} {attempt}".encode(errors="replace"))
        candidate = f"{readable or 'note'}-{digest[:8]}"
        if candidate not in taken:
            return candidate
        attempt += 1


def taken_ids(corpus: Corpus) -> set[str]:
    """Return the ids in use, and those that would draw a link away from its present target."""
    ids, folded_names = set(), set()
    linked: set[str] = set()
    for note in corpus.files:
        ids.add(fold(note.id))
        linked.update(link.target for link in note.links)
        # `[[auth]]` finds a note called `Auth` only while no note has `id: auth`.
        if note.name != fold(note.name):
            folded_names.add(fold(note.name))
    return ids | (folded_names & linked)


def key_for(layer: str, name: str, day: date) -> str:
    """Return the key of a note called `name`, with its layer's date or prefix."""
    prefix = SCHEMA.layers[layer].file.partition("{name}")[0]
    has_its_own_date = "{date}" in prefix and _DATE.match(name)
    if not has_its_own_date:
        name = prefix.format(date=day) + name.removeprefix(prefix)
    return f"{SCHEMA.layers[layer].folder}/{name}"


def is_usable(key: str) -> bool:
    """Return whether a note can have this key on every system, and be linked to by it."""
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
    """Return the layer that a user means by its name or by its folder's, in any letter case."""
    word = word.strip().lower()
    return word if word in SCHEMA.layers else LAYER_OF_FOLDER.get(word)
