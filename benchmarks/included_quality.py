"""How well included documents are read, against labelled public folders, and what they cost.

Alone: `python benchmarks/included_quality.py CLONES LABELS.json`. CLONES holds each repository as
`OWNER+NAME`, at the labelled commit. Nothing is written there.
"""

import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pensieve_docs.corpus import Corpus, Note, Project
from pensieve_docs.doctor import examine
from pensieve_docs.schema import Severity

Labels = dict[str, Any]


def measure(clones: Path, labels: Path, scratch: Path) -> dict[str, str]:
    """The figures. Each disagreement with a label is printed on stderr."""
    right: Counter[str] = Counter()
    asked: Counter[str] = Counter()
    figures = {}
    must_fix = 0
    for number, folder in enumerate(json.loads(labels.read_text("utf-8"))):
        corpus = _corpus(clones, folder, scratch / str(number))
        for question, subject, ours, wanted in _comparisons(corpus, folder):
            asked[question] += 1
            if ours in wanted:
                right[question] += 1
            else:
                print(f"{folder['repo']} {subject}: {question} {ours} {wanted}", file=sys.stderr)
        findings = examine(corpus, history=False, log=False).open
        for finding in findings:
            must_fix += finding.severity == Severity.MUST_FIX and finding.code != "SEC-001"
        if "unresolved_links" in folder:
            figures[f"unresolved links in {folder['repo']}"] = _unresolved(corpus, folder)
    shares = {question: f"{right[question]} of {asked[question]}" for question in asked}
    return shares | {"MUST_FIX findings, credentials aside": str(must_fix)} | figures


def _corpus(clones: Path, folder: Labels, notes: Path) -> Corpus:
    notes.mkdir(parents=True)
    settings = f"[[include]]\npath = {json.dumps(folder['folder'])}\n"
    (notes / "config.toml").write_text(settings, encoding="utf-8")
    return Corpus.load(Project.find(clones / folder["repo"].replace("/", "+"), data_root=notes))


def _comparisons(corpus: Corpus, folder: Labels) -> Iterator[tuple[str, str, Any, list[Any]]]:
    """What is asked, about what, our answer, and the answers that count as right."""
    yield "folders with the right count", "", len(corpus.files), [folder["documents"]]
    for path in folder["not_documents"]:
        yield "templates and indexes passed over", path, corpus.note_at(path), [None]
    for answer in folder["answers"]:
        path = answer["path"]
        note = corpus.note_at(path)
        yield "documents found", path, note is not None, [True]
        for question, ours in _reading(corpus, note).items() if note else ():
            # A document with no title of its own is given one, which cannot be judged.
            if question in answer and (answer[question] or question != "title"):
                wanted = [answer[question], *answer.get("also_ok", {}).get(question, ())]
                yield question, path, ours, wanted


def _reading(corpus: Corpus, note: Note) -> dict[str, Any]:
    successors = corpus.standing.successors(note)
    partial = corpus.standing.partial_successors(note)
    return {
        "title": note.title,
        "status": note.status or None,
        "date": note.created.isoformat() if note.created else None,
        "superseded_by": successors[0].path if successors else None,
        "partly_superseded_by": partial[0].path if partial else None,
        "globs": list(note.listed("sources")),
    }


def _unresolved(corpus: Corpus, folder: Labels) -> str:
    references = list(corpus.graph.references())
    unresolved = 0
    for reference in references:
        if reference.kind == "missing" or (reference.kind == "note" and not reference.target):
            unresolved += 1
    return f"{unresolved} of {len(references)}; {folder['unresolved_links']} are labelled so"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for name, figure in measure(Path(sys.argv[1]), Path(sys.argv[2]), Path(temporary)).items():
            print(f"{name}: {figure}")
