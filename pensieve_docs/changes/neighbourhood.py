"""The part of the graph around a change, with the removed parts put back."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from pensieve_docs.changes.comparison import Comparison
from pensieve_docs.changes.notes import Kind, moved_keys
from pensieve_docs.corpus import Note
from pensieve_docs.corpus.graph import Edge
from pensieve_docs.site.graph.network import Change as Mark

_MARKS: dict[Kind, Mark] = {Kind.ADDED: "added", Kind.REMOVED: "removed"}


class Neighbourhood(NamedTuple):
    notes: dict[Note, Mark]
    edges: dict[Edge, Mark]
    left_out: int  # Notes that did not fit.


def neighbourhood(comparison: Comparison, most_notes: int, most_edges: int) -> Neighbourhood:
    """The changed notes and then their neighbours, as far as they fit. None is withheld."""
    marks = {change.note.key: _MARKS.get(change.kind, "changed") for change in comparison.changes}
    known = {key: note for key, note in comparison.after.notes.items() if note.publish}
    known |= {change.note.key: change.note for change in comparison.changes}
    edges = {
        edge: mark
        for edge, mark in _edges(comparison)
        if (mark or edge.source in marks or edge.target in marks)
        and edge.source in known
        and edge.target in known
    }
    keys = dict.fromkeys(chain(marks, (key for e in edges for key in (e.source, e.target))))
    shown = dict.fromkeys(islice(keys, most_notes))
    between = (
        item for item in edges.items() if item[0].source in shown and item[0].target in shown
    )
    return Neighbourhood(
        {known[key]: marks.get(key, "") for key in shown},
        dict(islice(between, most_edges)),
        len(keys) - len(shown),
    )


def _edges(comparison: Comparison) -> Iterator[tuple[Edge, Mark]]:
    """Those that changed come first, then the typed ones."""
    gained, lost = set(comparison.links_gained), set(comparison.links_lost)
    moved, now = moved_keys(comparison.changes), comparison.after.graph.edges
    yield from ((edge, "added") for edge in now if edge in gained)
    for source, relation, target in comparison.before.graph.edges if lost else ():
        edge = Edge(moved.get(source, source), relation, moved.get(target, target))
        if edge in lost:
            yield edge, "removed"
    kept = (edge for edge in now if edge not in gained)
    yield from ((edge, "") for edge in sorted(kept, key=lambda edge: edge.relation == "mentions"))
