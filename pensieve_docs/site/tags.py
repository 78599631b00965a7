"""Tags, and the path of each one's page."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.corpus.layout import RESERVED_ON_WINDOWS, fold

_LONGEST = 60


class Tag(NamedTuple):
    name: str
    path: str
    keys: list[str]


@lru_cache(maxsize=8192)
def tag_path(tag: str) -> str:
    """Letter case makes no other tag. `C++` and `C#` get different pages, with safe names."""
    folded = fold(tag)
    name = re.sub(r"[^\w-]+", "-", folded)[:_LONGEST]
    if name != folded or re.fullmatch(RESERVED_ON_WINDOWS, name):
        name = f"{name.strip('-')}-{revision_of(folded.encode(errors='replace'))[:6]}"
    return f"tags/{name}"


def tags_of(notes: Iterable[Note]) -> list[Tag]:
    """The most used first, each spelled as it first appears."""
    tags: dict[str, Tag] = {}
    for note in notes:
        for path, name in {tag_path(name): name for name in note.tags}.items():
            tags.setdefault(path, Tag(name, path, [])).keys.append(note.key)
    return sorted(tags.values(), key=lambda tag: (-len(tag.keys), tag.path))
