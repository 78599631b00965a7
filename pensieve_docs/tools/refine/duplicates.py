"""Drafts that repeat one note, with the command that settles each group."""

import shlex
from collections.abc import Sequence

from msgspec import Struct

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.text.escape import terminal_line
from pensieve_docs.tools.similarity import duplicate_groups

_MOST_KEYS = 20  # In one command: more would not fit a section of the worklist.


class Group(Struct, frozen=True):
    keep: str
    title: str
    repeats: list[str]
    command: str  # It settles the first `_MOST_KEYS` of the repeats.

    def as_text(self) -> str:
        heading = f"{len(self.repeats)} draft(s) repeat {self.keep}"
        if len(self.repeats) > _MOST_KEYS:
            heading += f". For the first {_MOST_KEYS}"
        return f"{terminal_line(heading)}:\n    {terminal_line(self.command)}"


def groups_among(corpus: Corpus, drafts: Sequence[Note], pensieve: str) -> list[Group]:
    groups = []
    for keeper, *repeats in duplicate_groups(corpus, drafts):
        keys = [note.key for note in repeats]
        named = shlex.join(keys[:_MOST_KEYS])
        command = f"{pensieve} refine archive {named}"
        if all(_can_merge(note, keeper) for note in repeats):
            command = f"{pensieve} refine merge {named} --into {shlex.quote(keeper.key)}"
        groups.append(Group(keeper.key, keeper.title, keys, command))
    return groups


def _can_merge(note: Note, keeper: Note) -> bool:
    """False where `merge` would refuse. Archiving loses no text either."""
    if keeper.included or (keeper.publish and not note.publish):
        return False
    return note.layer == keeper.layer or not note.has_field("guards")
