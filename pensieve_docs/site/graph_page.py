"""The graph: as a page of its own, inside another page, and as each note's nearest neighbours."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import cache, partial
from urllib.parse import quote

import msgspec

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.network import (
    CHANGES,
    NetworkEdge,
    NetworkNode,
    network_json,
    vis_network_file,
)
from pensieve_docs.site.publication import SITE_TEMPLATES, STATES, Publication, state_of
from pensieve_docs.site.sanitiser import with_code
from pensieve_docs.site.site_contents import ASSETS, Lazy, Page, Site

PATH = "graph"
EXPORT_VERSION = 1

_NAV_RANK = 30
_LIBRARY = f"{ASSETS}/graph/vis-network.min.js"

_Facts = tuple[str, bool, date | None, date | None]  # What is exported of a note, beyond its node.

MAX_PER_SIDE = 6

# The drawing's units. CSS stretches it to the height of the lists beside it.
_ROW_HEIGHT = 4
_REACH = 4  # From the note in the middle to either list.

_RELATION_RANK = {relation: rank for rank, relation in enumerate(SCHEMA.relations)}

Side = dict[str, str]  # The relation to each neighbour, by its key.


def add_graph(site: Site) -> None:
    """Publish the graph's page, `graph.json`, and the local graph of each note."""
    publication, links = site.publication, site.publication.link_summary
    notes = list(publication.notes.values())
    nodes = [_node(site, note) for note in notes]
    revision = digest((nodes, links.edges_revision))
    edges = cache(lambda: [NetworkEdge(*edge) for edge in links.edges])

    graph = _embed(site, PATH, revision, lambda: network_json(nodes, edges()))
    html = site.render("graph/page.html", PATH, graph=graph)
    site.add_page(Page(PATH, publication.strings["graph"], html, nav=_NAV_RANK, wide=True))
    facts = [(note.status, note.short_term, note.created, note.updated) for note in notes]
    site.add_file("graph.json", Lazy((revision, facts), lambda: _export(nodes, facts, edges())))
    site.fill("aside", LocalGraphs(publication, nodes, PATH).of)


def embed_graph(
    site: Site, path: str, nodes: Sequence[NetworkNode], edges: Sequence[NetworkEdge]
) -> str:
    """Render a graph for the page at `path`, and add its data and scripts to `site`.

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


def _node(site: Site, note: Note) -> NetworkNode:
    url = site.publication.url(note.key) if site.has_note_pages else ""
    state = state_of(site.publication.corpus, note)
    return NetworkNode(note.key, note.title, note.layer, url, note.tags, state)


def _export(
    nodes: Sequence[NetworkNode], facts: Sequence[_Facts], edges: Sequence[NetworkEdge]
) -> bytes:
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


class LocalGraphs:
    """Notes that link here stand on the left, and those linked to on the right."""

    def __init__(self, publication: Publication, nodes: Sequence[NetworkNode], path: str) -> None:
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
        edges = sorted(
            self._publication.link_summary.edges_at(note),
            key=lambda edge: _RELATION_RANK[edge.relation],
        )
        for source, relation, target in edges:
            side, neighbour = (outgoing, target) if source == note.key else (incoming, source)
            if neighbour not in incoming and neighbour not in outgoing:
                side[neighbour] = relation
        return incoming, outgoing

    def _shown(self, side: Side) -> list[tuple[NetworkNode, str]]:
        return [(self._nodes[key], side[key]) for key in list(side)[:MAX_PER_SIDE]]

    def _list(self, side: list[tuple[NetworkNode, str]], root: str, direction: str) -> str:
        """Render one side's neighbours, each labelled with what it is to this note."""
        strings = self._publication.strings
        items = "".join(
            f'<li data-layer="{node.layer}" data-relation="{relation}">'
            f'<a class="pv-link" href="{root}{node.url}">{with_code(node.title)}</a>'
            f"{strings[f'graph_{direction}_{relation}']}</li>"
            for node, relation in side
        )
        return f'<ul aria-label="{strings[f"graph_{direction}"]}">{items}</ul>'


def _drawing(left: list[tuple[NetworkNode, str]], right: list[tuple[NetworkNode, str]]) -> str:
    """Draw a curve from the middle to each neighbour's row, in one path for each relation."""
    curves: dict[str, str] = {}
    for x, side in ((-_REACH, left), (_REACH, right)):
        for index, (_, relation) in enumerate(side):
            y = (2 * index - len(side) + 1) * _ROW_HEIGHT // 2
            curves[relation] = f"{curves.get(relation, '')}M0 0C{x // 2} 0 {x // 4} {y} {x} {y}"
    paths = "".join(f'<path data-relation="{name}" d="{curve}"/>' for name, curve in curves.items())
    height = max(len(left), len(right)) * _ROW_HEIGHT
    box = f"{-_REACH} {-height // 2} {2 * _REACH} {height}"
    return f'<svg viewBox="{box}" preserveAspectRatio="none" aria-hidden="true">{paths}</svg>'
