"""A graph as plain data, and as the data that pyvis prepares for vis-network."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from pensieve_docs.corpus.cache import Cache
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.site.graph.layout import Spot, lay_out

VERSION = 1

Change = Literal["", "added", "removed", "changed"]
CHANGES = ("added", "removed", "changed")

# Positions come from the build, so the browser simulates nothing and is idle once it has drawn.
_OPTIONS = {
    "physics": {"enabled": False},
    "layout": {"improvedLayout": False, "randomSeed": 0},
    "nodes": {"shape": "dot", "chosen": False},
    "edges": {"smooth": False, "chosen": False, "arrowStrikethrough": False},
    "interaction": {"dragNodes": False, "selectable": False, "zoomSpeed": 0.8},
}


class Node(Struct, frozen=True, gc=False, omit_defaults=True):
    key: str
    title: str
    layer: str
    url: str  # From the site's root. Empty if there is nothing to open.
    tags: tuple[str, ...] = ()
    state: str = ""  # Empty, or one of `states.STATES`.
    change: Change = ""


class Edge(Struct, frozen=True, gc=False, omit_defaults=True):
    source: str
    relation: str
    target: str
    change: Change = ""


def network_json(nodes: Sequence[Node], edges: Sequence[Edge], cache: Cache) -> bytes:
    """What the graph's page loads. An edge to a key that is not among `nodes` is left out."""
    revision = digest((nodes, edges))
    return cache.get("network", revision, lambda: _through_pyvis(nodes, edges, cache), bytes)


def vis_network_file() -> Path:
    """The script that pyvis bundles, found without the cost of importing pyvis."""
    spec = find_spec("pyvis")
    if not spec or not spec.origin:
        raise ModuleNotFoundError("pyvis")
    return Path(spec.origin).parent / "lib/vis-9.1.2/vis-network.min.js"


def _through_pyvis(nodes: Sequence[Node], edges: Sequence[Edge], cache: Cache) -> bytes:
    from pyvis.network import Network

    id_of = {node.key: number for number, node in enumerate(nodes)}
    kept = [edge for edge in edges if edge.source in id_of and edge.target in id_of]
    pairs = [(id_of[edge.source], id_of[edge.target]) for edge in kept]
    shape = digest((len(nodes), pairs))
    spots = cache.get("layout", shape, lambda: lay_out(len(nodes), pairs), list[Spot])

    network = Network(directed=True)
    network.set_options(msgspec.json.encode(_OPTIONS).decode())
    # `add_node` and `add_edge` each search all that were added before.
    network.nodes = [_vis_node(number, node, spots[number]) for number, node in enumerate(nodes)]
    network.edges = [_vis_edge(edge, *pair) for edge, pair in zip(kept, pairs, strict=True)]
    vis_nodes, vis_edges, *_, options = network.get_network_data()
    return msgspec.json.encode(
        {
            "version": VERSION,
            "options": msgspec.Raw(options),
            "nodes": vis_nodes,
            "edges": vis_edges,
        }
    )


def _vis_node(number: int, node: Node, spot: Spot) -> dict[str, Any]:
    return {"id": number, **msgspec.structs.asdict(spot), **msgspec.to_builtins(node)}


def _vis_edge(edge: Edge, source: int, target: int) -> dict[str, Any]:
    change = {"change": edge.change} if edge.change else {}
    return {"from": source, "to": target, "relation": edge.relation, **change}
