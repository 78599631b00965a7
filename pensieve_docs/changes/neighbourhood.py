"""The part of the graph around a change, with the removed parts put back."""

from collections.abc import Iterator
from typing import NamedTuple

from pensieve_docs.changes.comparison import Comparison
from pensieve_docs.changes.note_changes import ChangeKind, moved_keys
from pensieve_docs.corpus import Note
from pensieve_docs.corpus.graph import Edge
from pensieve_docs.site.network import Change as Mark
from pensieve_docs.site.publication import Publication

_MARKS: dict[ChangeKind, Mark] = {ChangeKind.ADDED: "added", ChangeKind.REMOVED: "removed"}


class Neighbourhood(NamedTuple):
    notes: dict[Note, Mark]
    edges: dict[Edge, Mark]
    left_out: int  # Notes that did not fit.


def neighbourhood(comparison: Comparison, most_notes: int, most_edges: int) -> Neighbourhood:
    """Pick the changed notes and then their neighbours, as far as they fit. None is withheld."""
    publication = Publication(comparison.after)
    known = dict(publication.notes)
    marks: dict[str, Mark] = {}
    for change in comparison.own_changes:
        known[change.note.key] = change.note
        marks[change.note.key] = _MARKS.get(change.kind, "changed")

    wanted = dict.fromkeys(marks)  # The keys, in the order of their importance.
    edges = []
    for edge, mark in _edges(comparison, publication):
        ends = edge.source, edge.target
        is_near = mark or any(key in marks for key in ends)
        if is_near and all(key in known for key in ends):
            wanted.update(dict.fromkeys(ends))
            edges.append((edge, mark))

    shown = dict.fromkeys(list(wanted)[:most_notes])
    fitting = [(edge, mark) for edge, mark in edges if {edge.source, edge.target} <= shown.keys()]
    return Neighbourhood(
        {known[key]: marks.get(key, "") for key in shown},
        dict(fitting[:most_edges]),
        len(wanted) - len(shown),
    )


def _edges(comparison: Comparison, publication: Publication) -> Iterator[tuple[Edge, Mark]]:
    """Yield the edges: those that changed first, then the typed ones."""
    gained, lost = set(comparison.links_gained), set(comparison.links_lost)
    yield from ((edge, "added") for edge in publication.link_summary.edges if edge in gained)
    if lost:
        moved = moved_keys(comparison.changes)
        for source, relation, target in comparison.before.graph.edges:
            edge = Edge(moved.get(source, source), relation, moved.get(target, target))
            if edge in lost:
                yield edge, "removed"
    kept = [edge for edge in publication.link_summary.edges if edge not in gained]
    kept.sort(key=lambda edge: edge.relation == "mentions")
    yield from ((edge, "") for edge in kept)
