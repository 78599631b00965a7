"""The maxims and decisions that a note is tied to."""

from pensieve_docs.corpus import Note
from pensieve_docs.recall.library import LEARNING, Library

GOVERNING = ("maxim", "decision")


def governs(library: Library, note: Note) -> bool:
    return note.layer in GOVERNING and library.is_current(note)


def ties(library: Library, note: Note) -> list[Note]:
    """Dependencies, then related notes, then mentions. A retired one's successor stands in."""
    if note.layer == LEARNING:
        return []
    graph = library.corpus.graph
    linked = [(each.link.relation, each.target) for each in graph.outgoing(note) if each.target]
    linked += ((each.link.relation, each.source) for each in graph.incoming(note))
    linked.sort(key=lambda pair: (pair[0] == "mentions", pair[0] == "related"))
    current = (library.current_form(other) for _, other in linked if other.layer in GOVERNING)
    return [other for other in dict.fromkeys(current) if other and other.key != note.key]
