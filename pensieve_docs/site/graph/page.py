"""The interactive graph: as a page of its own, or inside another page."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import cache, partial

import msgspec

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.contents import ASSETS, Lazy, Page, Site
from pensieve_docs.site.graph.local import LocalGraphs
from pensieve_docs.site.graph.network import CHANGES, Edge, Node, network_json, vis_network_file
from pensieve_docs.site.publication import SITE_TEMPLATES
from pensieve_docs.site.states import STATES, state_of

PATH = "graph"
EXPORT_VERSION = 1

_NAV_RANK = 30
_LIBRARY = f"{ASSETS}/graph/vis-network.min.js"

_Facts = tuple[str, bool, date | None, date | None]  # What is exported of a note, beyond its node.


def add_graph(site: Site) -> None:
    """Publish the graph's page, `graph.json`, and the local graph of each note."""
    publication, ties = site.publication, site.publication.ties
    notes = list(publication.notes.values())
    nodes = [_node(site, note) for note in notes]
    revision = digest((nodes, ties.edges_revision))
    edges = cache(lambda: [Edge(*edge) for edge in ties.edges])

    graph = _embed(site, PATH, revision, lambda: network_json(nodes, edges()))
    html = site.render("graph/page.html", PATH, graph=graph)
    site.add_page(Page(PATH, publication.strings["graph"], html, nav=_NAV_RANK, wide=True))
    facts = [(note.status, note.short_term, note.created, note.updated) for note in notes]
    site.add_file("graph.json", Lazy((revision, facts), lambda: _export(nodes, facts, edges())))
    site.fill("aside", LocalGraphs(publication, nodes, PATH).of)


def embed_graph(site: Site, path: str, nodes: Sequence[Node], edges: Sequence[Edge]) -> str:
    """The HTML of a graph for the page at `path`. Its data and scripts are added to `site`.

    If any node or edge has a `change`, colours show the changes and not the layers.
    """
    data = partial(network_json, nodes, edges)
    has_changes = any(node.change for node in nodes) or any(edge.change for edge in edges)
    return _embed(site, path, digest((nodes, edges)), data, has_changes=has_changes)


def _embed(
    site: Site, path: str, revision: str, data: Callable[[], bytes], *, has_changes: bool = False
) -> str:
    data_path = f"{path}/network.json"
    site.add_file(data_path, Lazy(revision, data))
    if _LIBRARY not in site.files:
        site.add_file(_LIBRARY, vis_network_file().read_bytes())
        site.add_stylesheet("graph/graph.css")
        site.add_stylesheet("graph/local.css")
    scripts = sorted(file.name for file in (SITE_TEMPLATES / "graph").glob("*.js"))
    strings = site.publication.strings
    words = {name: strings[name] for name in (*SCHEMA.layers, *STATES)}
    words |= {change: strings[f"graph_{change}"] for change in CHANGES}
    return site.render(
        "graph/graph.html",
        path,
        data=f"{site.publication.file_url(data_path)}?{revision}",
        library=site.publication.file_url(_LIBRARY),
        scripts={name: site.add_asset(f"graph/{name}") for name in scripts},
        layers=SCHEMA.layers,
        relations=SCHEMA.relations,
        changes=CHANGES if has_changes else (),
        words=words,
    )


def _node(site: Site, note: Note) -> Node:
    url = site.publication.url(note.key) if site.has_note_pages else ""
    state = state_of(site.publication.corpus, note)
    return Node(note.key, note.title, note.layer, url, note.tags, state)


def _export(nodes: Sequence[Node], facts: Sequence[_Facts], edges: Sequence[Edge]) -> bytes:
    records = [
        {
            "key": node.key,
            "title": node.title,
            "layer": node.layer,
            "status": status,
            "short_term": short_term,
            "tags": node.tags,
            "created": created,
            "updated": updated,
            "url": node.url or None,
        }
        for node, (status, short_term, created, updated) in zip(nodes, facts, strict=True)
    ]
    return msgspec.json.encode({"version": EXPORT_VERSION, "nodes": records, "edges": edges})
