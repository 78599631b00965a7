"""The whole graph as a Mermaid document, for agents and for viewers without the site."""

from pensieve_docs.corpus import Corpus
from pensieve_docs.doctor.report import Report
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text.escape import markdown_code, mermaid_label


def render(report: Report) -> str:
    corpus, counts = report.corpus, report.graph
    unresolved = [
        f"- {markdown_code(f'{each.source.path}:{each.link.line}')} "
        f"→ {markdown_code(each.link.target)}"
        for each in (corpus.graph.references() if counts.unresolved else ())
        if each.kind == "note" and not each.target
    ]
    return "\n".join(
        [
            "# Pensieve Graph\n",
            *(f"- {name.title()}: {count}" for name, count in counts._asdict().items()),
            "\n```mermaid",
            *_diagram(corpus),
            "```\n\n## Unresolved Links\n",
            *(unresolved or ["None."]),
        ]
    )


def _diagram(corpus: Corpus) -> list[str]:
    ids = {key: f"n{number}" for number, key in enumerate(corpus.notes)}
    lines = ["graph LR"]
    for name, layer in SCHEMA.layers.items():
        notes = [note for note in corpus.notes.values() if note.layer == name]
        lines.append(f'  subgraph {layer.folder}["{layer.folder} ({len(notes)})"]')
        lines += (f"    {ids[note.key]}[{mermaid_label(note.key)}]" for note in notes)
        lines.append("  end")
    edges = corpus.graph.edges
    return lines + [f"  {ids[a]} -->|{relation}| {ids[b]}" for a, relation, b in edges]
