"""The maxims and decisions that a note is tied to."""

import re
from collections.abc import Iterator
from functools import cached_property

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.layout import fold
from pensieve_docs.recall.library import LEARNING, Library

GOVERNING = ("maxim", "decision")


def governs(library: Library, note: Note) -> bool:
    return note.layer in GOVERNING and library.is_current(note)


class Ties:
    def __init__(self, library: Library) -> None:
        self._library = library

    def of(self, note: Note) -> list[Note]:
        """Dependencies, then related notes, then mentions. A retired one's successor stands in."""
        if note.layer == LEARNING:
            return []
        linked = []
        for reference in self._library.corpus.graph.outgoing(note):
            if reference.target and reference.target.layer in GOVERNING:
                linked.append((reference.link.relation, reference.target))
        linked += self._links_to(note)
        linked.sort(key=lambda pair: (pair[0] == "mentions", pair[0] == "related"))

        current = dict.fromkeys(self._library.current_form(other) for _, other in linked)
        return [other for other in current if other and other.key != note.key]

    def _links_to(self, note: Note) -> Iterator[tuple[str, Note]]:
        """Each one's relation and source. `Graph.incoming` would resolve every link there is."""
        names = [fold(name) for name in (note.name, note.id, *note.aliases) if name]
        any_name = re.compile("|".join(map(re.escape, names)))
        for source, targets in self._link_targets:
            if not any_name.search(targets):
                continue
            for reference in self._library.corpus.graph.outgoing(source):
                if reference.target and reference.target.key == note.key:
                    yield reference.link.relation, source

    @cached_property
    def _link_targets(self) -> list[tuple[Note, str]]:
        """Each maxim and decision, with the targets of its links as one text."""
        found = []
        for note in self._library.notes.values():
            if note.layer in GOVERNING:
                found.append((note, fold(" ".join([link.target for link in note.links]))))
        return found
