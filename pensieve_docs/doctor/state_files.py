"""The three files that a run leaves in `.state/`, under the names that scripts rely on."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pensieve_docs.corpus import Corpus
from pensieve_docs.doctor.formats import markdown
from pensieve_docs.doctor.report import Report
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text.escape import markdown_code, mermaid_label


def render_graph(report: Report) -> str:
    corpus, counts = report.corpus, report.graph
    unresolved = _unresolved_links(corpus) if counts.unresolved else ["None."]
    diagram = corpus.cache.latest("diagram", corpus.graph.revision, lambda _: _diagram(corpus), str)
    return "\n".join(
        [
            "# Pensieve Graph\n",
            *(f"- {name.title()}: {count}" for name, count in counts._asdict().items()),
            "\n```mermaid",
            diagram,
            "```\n\n## Unresolved Links\n",
            *unresolved,
        ]
    )


def _unresolved_links(corpus: Corpus) -> list[str]:
    lines = []
    for reference in corpus.graph.references():
        if reference.kind == "note" and not reference.target:
            place = f"{reference.source.path}:{reference.link.line}"
            lines.append(f"- {markdown_code(place)} → {markdown_code(reference.link.target)}")
    return lines


def _diagram(corpus: Corpus) -> str:
    ids = {key: f"n{number}" for number, key in enumerate(corpus.notes)}
    lines = ["graph LR"]
    for name, layer in SCHEMA.layers.items():
        notes = [note for note in corpus.notes.values() if note.layer == name]
        lines.append(f'  subgraph {layer.folder}["{layer.folder} ({len(notes)})"]')
        lines += (f"    {ids[note.key]}[{mermaid_label(note.key)}]" for note in notes)
        lines.append("  end")
    for source, relation, target in corpus.graph.edges:
        lines.append(f"  {ids[source]} -->|{relation}| {ids[target]}")
    return "\n".join(lines)


class StateFile(NamedTuple):
    name: str
    render: Callable[[Report], str]

    def write(self, report: Report, destination: Path | None = None) -> None:
        """Write to `destination`, or by default to the state folder."""
        path = destination or report.corpus.project.state_path(self.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(f"{self.render(report)}\n".encode(errors="backslashreplace"))


REPORT = StateFile("pensieve-doctor-report.md", markdown.render)
SUMMARY = StateFile("pensieve-doctor-summary.json", lambda r: json.dumps(r.summary(), indent=2))
GRAPH = StateFile("pensieve-user-data-graph.md", render_graph)
