"""A note's nearest neighbours, as links and a small drawing that need no script."""

from collections.abc import Sequence
from urllib.parse import quote

from pensieve_docs.corpus import Note
from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.code_spans import with_code
from pensieve_docs.site.graph.network import Node
from pensieve_docs.site.publication import Publication

MAX_PER_SIDE = 6

# The drawing's units. CSS stretches it to the height of the lists beside it.
_ROW = 4
_REACH = 4  # From the note in the middle to either list.

_RANK = {relation: rank for rank, relation in enumerate(SCHEMA.relations)}

Side = dict[str, str]  # The relation to each neighbour, by its key.


class LocalGraphs:
    """Notes that link here stand on the left, and those linked to on the right."""

    def __init__(self, publication: Publication, nodes: Sequence[Node], path: str) -> None:
        self._publication = publication
        self._graph_url = publication.url(path)
        self._nodes = {node.key: node for node in nodes}

    # A template here would cost a second or two at 10,000 notes.
    def of(self, note: Note) -> str:
        incoming, outgoing = self._sides(note)
        if not incoming and not outgoing:
            return ""
        left, right = self._shown(incoming), self._shown(outgoing)
        strings, root = self._publication.strings, self._publication.root_from(note.key)
        omitted = len(incoming) + len(outgoing) - len(left) - len(right)
        more = f"{strings['more'].format(count=omitted)} · " if omitted else ""
        return (
            f'<section class="pv-local"><h3>{strings["graph_local"]}</h3>'
            f'<div data-layer="{note.layer}">{self._list(left, root, "incoming")}'
            f"{_drawing(left, right)}{self._list(right, root, 'outgoing')}</div>"
            f'<p>{more}<a href="{root}{self._graph_url}?focus={quote(note.key)}">'
            f"{strings['graph_open']}</a></p></section>"
        )

    def _sides(self, note: Note) -> tuple[Side, Side]:
        incoming: Side = {}
        outgoing: Side = {}
        # Typed links come first, so they are the ones that a hub has room for.
        edges = sorted(self._publication.ties.edges_at(note), key=lambda edge: _RANK[edge.relation])
        for source, relation, target in edges:
            side, neighbour = (outgoing, target) if source == note.key else (incoming, source)
            if neighbour not in incoming and neighbour not in outgoing:
                side[neighbour] = relation
        return incoming, outgoing

    def _shown(self, side: Side) -> list[tuple[Node, str]]:
        return [(self._nodes[key], side[key]) for key in list(side)[:MAX_PER_SIDE]]

    def _list(self, side: list[tuple[Node, str]], root: str, direction: str) -> str:
        """Each label says what the neighbour is to this note, so it depends on the direction."""
        strings = self._publication.strings
        items = "".join(
            f'<li data-layer="{node.layer}" data-relation="{relation}">'
            f'<a class="pv-link" href="{root}{node.url}">{with_code(node.title)}</a>'
            f"{strings[f'graph_{direction}_{relation}']}</li>"
            for node, relation in side
        )
        return f'<ul aria-label="{strings[f"graph_{direction}"]}">{items}</ul>'


def _drawing(left: list[tuple[Node, str]], right: list[tuple[Node, str]]) -> str:
    """A curve from the middle to each neighbour's row, in one path for each relation."""
    curves: dict[str, str] = {}
    for x, side in ((-_REACH, left), (_REACH, right)):
        for index, (_, relation) in enumerate(side):
            y = (2 * index - len(side) + 1) * _ROW // 2
            curves[relation] = f"{curves.get(relation, '')}M0 0C{x // 2} 0 {x // 4} {y} {x} {y}"
    paths = "".join(f'<path data-relation="{name}" d="{curve}"/>' for name, curve in curves.items())
    height = max(len(left), len(right)) * _ROW
    box = f"{-_REACH} {-height // 2} {2 * _REACH} {height}"
    return f'<svg viewBox="{box}" preserveAspectRatio="none" aria-hidden="true">{paths}</svg>'
