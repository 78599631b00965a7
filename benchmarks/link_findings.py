"""Every link finding in some repositories, with its line, to be judged by reading.

`python benchmarks/link_findings.py CLONE...` reads what `include --all` would, and writes nothing
in a clone.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.doctor.rules import links
from pensieve_docs.tools.admin.include import candidates

QUOTED_CHARACTERS = 160


def findings_in(clone: Path, notes: Path) -> Iterator[str]:
    project = Project.find(clone, data_root=notes)
    paths = [collection.path for collection in candidates(Corpus.load(project))]
    tables = [f"[[include]]\npath = {json.dumps(path, ensure_ascii=False)}\n" for path in paths]
    (notes / "config.toml").write_text("".join(tables), encoding="utf-8")
    corpus = Corpus.load(project)
    link_count = sum(len(note.links) for note in corpus.files)
    yield f"# {clone.name}: {len(corpus.files)} documents, {link_count} links"
    for finding in links.check(corpus):
        note = corpus.note_at(finding.path or "")
        line = corpus.text(note).split("\n")[(finding.line or 1) - 1] if note else ""
        place = f"{finding.path}:{finding.line}"
        yield f"{finding.code} {place} {finding.message} | {line.strip()[:QUOTED_CHARACTERS]}"


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as temporary:
            print("\n".join(findings_in(Path(argument).resolve(), Path(temporary))), flush=True)
