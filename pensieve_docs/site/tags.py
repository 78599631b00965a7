"""Tags, and the path of each one's page."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.corpus.layout import RESERVED_ON_WINDOWS, fold

_LONGEST = 60  # Characters. In UTF-8, that stays within the 255 bytes of a file name.


class Tag(NamedTuple):
    name: str
    path: str
    notes: list[str]  # Their keys.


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
        for name in note.tags:
            path = tag_path(name)
            if path not in tags:
                tags[path] = Tag(name, path, [])
            tagged = tags[path].notes
            if note.key not in tagged[-1:]:  # A note may spell one tag in two ways.
                tagged.append(note.key)
    return sorted(tags.values(), key=lambda tag: (-len(tag.notes), tag.path))
