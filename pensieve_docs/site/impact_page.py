"""`impact --format html`: one page of what rests on some notes or code, made to be passed on."""

import json
from itertools import pairwise
from typing import Any, NamedTuple

import jinja2

from pensieve_docs.corpus import Corpus
from pensieve_docs.recall.impacts import Impact
from pensieve_docs.site.network import vis_network_file
from pensieve_docs.site.publication import Publication
from pensieve_docs.system.resources import TEMPLATES
from pensieve_docs.text import credentials

_LABEL_CHARACTERS = 70  # The tooltip and the table have the whole title.
_OPTIONS = """{
  "physics": {"enabled": false},
  "layout": {"hierarchical": {"direction": "LR", "levelSeparation": 400, "nodeSpacing": 70}},
  "nodes": {"margin": 10, "borderWidth": 2, "widthConstraint": {"maximum": 280}},
  "edges": {"smooth": {"type": "cubicBezier", "forceDirection": "horizontal", "roundness": 0.9}}
}"""


class Box(NamedTuple):
    """A note or a path, as the page may show it."""

    kind: str  # A layer, "code" or "withheld".
    title: str
    key: str = ""
    is_current: bool = True


_WITHHELD = Box("withheld", "A withheld note")


def render_impact(corpus: Corpus, impact: Impact, *, is_filtered: bool) -> str:
    """Return a page that holds all that it needs, and names no withheld note."""
    # Only a path starts with a slash here, so none is taken for a note's key.
    starts = [*impact.notes, *(f"/{path}" for path in impact.paths)]
    chains = []
    for affected in impact.affected:
        cited = [[f"/{path}"] for path in affected.paths] or [[]]
        chains += [[*start, *affected.via] for start in cited]
    levels = dict.fromkeys(starts, 0)
    for chain in chains:
        for level, name in enumerate(chain):
            levels.setdefault(name, level)
    boxes = _boxes(corpus, list(levels))
    arrows = list(dict.fromkeys(arrow for chain in chains for arrow in pairwise(chain)))

    bases: dict[str, list[Box]] = {}
    for base, name in arrows:
        bases.setdefault(name, []).append(boxes[base])
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES / "impact"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    return templates.get_template("page.html").render(
        starts=[boxes[name] for name in starts],
        rows=[(boxes[each.key], bases[each.key]) for each in impact.affected],
        omitted=impact.omitted,
        is_filtered=is_filtered,
        has_retired=not all(box.is_current for box in boxes.values()),
        network=_network(boxes, levels, arrows),
        library=vis_network_file().read_text("utf-8"),
    )


def _boxes(corpus: Corpus, names: list[str]) -> dict[str, Box]:
    publication = Publication(corpus)
    withheld_files = {f"/{note.path}" for note in corpus.files if not publication.shows(note)}
    boxes = {}
    for name in names:
        if note := publication.notes.get(name):
            is_current = corpus.standing.is_current(note)
            title = credentials.mask(note.title)
            boxes[name] = Box(note.layer, title, credentials.mask(name), is_current)
        elif name.startswith("/") and name not in withheld_files:
            boxes[name] = Box("code", name.removeprefix("/"))
        else:
            boxes[name] = _WITHHELD
    return boxes


def _network(
    boxes: dict[str, Box], levels: dict[str, int], arrows: list[tuple[str, str]]
) -> dict[str, Any]:
    """Return what vis-network draws. pyvis's own page is not used, since it fetches from a CDN."""
    from pyvis.network import Network  # It imports IPython, which takes half a second.

    network = Network(directed=True)
    network.set_options(_OPTIONS)
    numbers = {name: number for number, name in enumerate(boxes)}  # A key may be withheld.
    for name, box in boxes.items():
        network.add_node(
            numbers[name],
            label=box.title[:_LABEL_CHARACTERS] + ("…" if box.title[_LABEL_CHARACTERS:] else ""),
            title=f"{box.title}\n{box.key}".strip(),
            shape="box",
            group=box.kind,
            level=levels[name],
            shapeProperties={"borderDashes": not box.is_current},
        )
    for base, name in arrows:
        network.add_edge(numbers[base], numbers[name])
    nodes, edges, *_, options = network.get_network_data()
    return {"nodes": nodes, "edges": edges, "options": json.loads(options)}
