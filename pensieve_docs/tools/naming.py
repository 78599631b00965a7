"""File names and ids for notes, valid on every system and for a title in any script."""

import re
import unicodedata
from collections.abc import Container
from itertools import count

from pensieve_docs.corpus.text import revision_of

_NAME_BYTES = 60  # Leaves room in the 260 characters that Windows allows a whole path.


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
