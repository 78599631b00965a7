"""A note's nearest neighbours, as links and a small drawing that need no script."""

from collections.abc import Sequence
from functools import cache, partial
from html import escape
from urllib.parse import quote

from pensieve_docs.corpus import Note
from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.contents import Lazy
from pensieve_docs.site.graph.network import Edge, Node
from pensieve_docs.site.publication import Publication

MAX_PER_SIDE = 6

_ROW = 40  # The drawing's units. CSS stretches it to the height of the lists beside it.
_RANK = {relation: rank for rank, relation in enumerate(SCHEMA.relations)}

Side = Sequence[tuple[Node, str]]  # Neighbours, each with the relation.


class LocalGraphs:
    """Notes that link here stand on the left, and those linked to on the right."""

    def __init__(
        self, publication: Publication, nodes: Sequence[Node], edges: Sequence[Edge], path: str
    ) -> None:
        self._publication = publication
        self._graph_url = publication.url(path)
        self._nodes = {node.key: node for node in nodes}
        self._sides: dict[str, tuple[list[tuple[Node, str]], ...]] = {
            key: ([], []) for key in self._nodes
        }
        self._neighbours: dict[str, set[str]] = {key: set() for key in self._nodes}
        # Typed links come first, so they are the ones that a hub has room for.
        for edge in sorted(edges, key=lambda edge: _RANK[edge.relation]):
            self._add(edge.target, 0, edge.source, edge.relation)
            self._add(edge.source, 1, edge.target, edge.relation)

    def of(self, note: Note) -> str | Lazy[str]:
        count = len(self._neighbours[note.key])
        left, right = self._sides[note.key]
        inputs = self._nodes[note.key], left, right, count
        return Lazy(inputs, partial(self._html, *inputs)) if count else ""

    def _add(self, key: str, side: int, other: str, relation: str) -> None:
        neighbours, shown = self._neighbours[key], self._sides[key][side]
        if other not in neighbours and len(shown) < MAX_PER_SIDE:
            shown.append((self._nodes[other], relation))
        neighbours.add(other)

    # A template here would cost a second or two at 10,000 notes.
    def _html(self, node: Node, left: Side, right: Side, count: int) -> str:
        strings, root = self._publication.strings, self._publication.root_from(node.key)
        rows = max(len(left), len(right))
        lines = "".join(
            _line(direction, index - (len(side) - 1) / 2, relation)
            for direction, side in ((-1, left), (1, right))
            for index, (_, relation) in enumerate(side)
        )
        omitted = count - len(left) - len(right)
        more = f"{strings['more'].format(count=omitted)} · " if omitted else ""
        return (
            f'<section class="pv-local"><h3>{strings["graph_local"]}</h3>'
            f'<div data-layer="{node.layer}">{self._list(left, root, strings["graph_incoming"])}'
            f'<svg viewBox="-40 {-rows * _ROW // 2} 80 {rows * _ROW}" preserveAspectRatio="none"'
            f' aria-hidden="true">{lines}</svg>{self._list(right, root, strings["graph_outgoing"])}'
            f'</div><p>{more}<a href="{root}{self._graph_url}?focus={quote(node.key)}">'
            f"{strings['graph_open']}</a></p></section>"
        )

    def _list(self, side: Side, root: str, label: str) -> str:
        strings = self._publication.strings
        items = "".join(
            f'<li data-layer="{node.layer}" data-relation="{relation}">'
            f'<a class="pv-link" href="{root}{node.url}">{escape(node.title)}</a>'
            f"<small>{strings[relation]}</small></li>"
            for node, relation in side
        )
        return f'<ul aria-label="{label}">{items}</ul>'


@cache
def _line(direction: int, row: float, relation: str) -> str:
    x, y = 40 * direction, round(row * _ROW)
    return f'<path data-relation="{relation}" d="M0 0C{x // 2} 0 {x // 4} {y} {x} {y}"/>'
