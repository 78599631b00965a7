"""The whole graph as a Mermaid document, for agents and for viewers without the site."""

from pensieve_docs.corpus import Corpus
from pensieve_docs.doctor.report import Report
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text.escape import markdown_code, mermaid_label


def render(report: Report) -> str:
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
