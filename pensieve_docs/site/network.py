"""A graph as plain data, and as the file that the graph's page loads."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.sanitiser import without_code

VERSION = 2

Change = Literal["", "added", "removed", "changed"]
CHANGES = ("added", "removed", "changed")

# layout.js gives the positions, so the browser simulates nothing and is idle once it has drawn.
_OPTIONS = {
    "physics": {"enabled": False},
    "layout": {"improvedLayout": False, "randomSeed": 0},
    "nodes": {"shape": "dot", "chosen": False},
    "edges": {"smooth": False, "chosen": False, "arrowStrikethrough": False},
    "interaction": {"dragNodes": False, "selectable": False, "zoomSpeed": 0.8},
}


class NetworkNode(Struct, frozen=True, gc=False, omit_defaults=True):
    key: str
    title: str
    layer: str
    url: str  # From the site's root. Empty if there is nothing to open.
    tags: tuple[str, ...] = ()
    state: str = ""  # Empty, or one of `publication.STATES`.
    change: Change = ""


class NetworkEdge(Struct, frozen=True, gc=False, omit_defaults=True):
    source: str
    relation: str
    target: str
    change: Change = ""


def network_json(nodes: Sequence[NetworkNode], edges: Sequence[NetworkEdge]) -> bytes:
    """Encode a graph. An edge is a row of numbers, left out unless both ends are in `nodes`."""
    number_of = {node.key: number for number, node in enumerate(nodes)}
    relations = list(SCHEMA.relations)
    rows = []
    for edge in edges:
        if edge.source in number_of and edge.target in number_of:
            row = number_of[edge.source], number_of[edge.target], relations.index(edge.relation)
            rows.append((*row, edge.change) if edge.change else row)
    return msgspec.json.encode(
        {
            "version": VERSION,
            "options": _OPTIONS,
            "relations": relations,
            "nodes": [replace(node, title=without_code(node.title)) for node in nodes],
            "edges": rows,
        }
    )


def vis_network_file() -> Path:
    """Find the script that pyvis bundles, without the cost of importing pyvis."""
    spec = find_spec("pyvis")
    if not spec or not spec.origin:
        raise ModuleNotFoundError("pyvis")
    return Path(spec.origin).parent / "lib/vis-9.1.2/vis-network.min.js"
