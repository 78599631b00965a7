"""Precision and recall of CODE-001 by document, against labelled documents in public repositories.

Alone: `python benchmarks/staleness_quality.py CLONES LABELS.jsonl`. CLONES holds each repository as
`OWNER+NAME`, at the labelled commit and with its history. Nothing is written there.
"""

import json
import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.doctor.examination import stale_notes
from pensieve_docs.staleness import Reason

Label = dict[str, Any]


def measure(clones: Path, labels: Path, scratch: Path) -> dict[str, str]:
    """The figures. What each stale or flagged document got is printed on stderr."""
    by_repository: dict[str, list[Label]] = {}
    for line in labels.read_text("utf-8").splitlines():
        label = json.loads(line)
        by_repository.setdefault(label["repo"], []).append(label)

    stale = flagged = right = with_evidence = 0
    for name, own in by_repository.items():
        folder = name.replace("/", "+")
        found = findings(clones / folder, [label["path"] for label in own], scratch / folder)
        for label in own:
            reasons, is_stale = found.get(label["path"], []), label["label"] == "stale"
            stale += is_stale
            flagged += bool(reasons)
            right += is_stale and bool(reasons)
            with_evidence += _names_the_evidence(reasons, label)
            if is_stale or reasons:
                subjects = [reason.subject for reason in reasons]
                print(label["label"], name, label["path"], subjects, file=sys.stderr)
    return {
        "precision": _share(right, flagged),
        "recall": _share(right, stale),
        "found documents whose findings name the labelled evidence": _share(with_evidence, right),
    }


def findings(clone: Path, paths: Sequence[str], scratch: Path) -> dict[str, list[Reason]]:
    """By path, the CODE-001 findings of these documents, each read where it lies."""
    scratch.mkdir(parents=True)
    ours = [path for path in paths if path.startswith(".pensieve/")]
    tables = [f"[[include]]\npath = {json.dumps(path)}\n" for path in paths if path not in ours]
    (scratch / "config.toml").write_text("".join(tables), encoding="utf-8")
    projects = [Project.find(clone, data_root=scratch)]
    if ours:
        projects.append(Project.find(clone, state_root=scratch / "own-state"))

    found = {}
    for project in projects:
        corpus = Corpus.load(project)
        for key, reasons in stale_notes(corpus).reasons.items():
            found[corpus.notes[key].path] = [each for each in reasons if each.code == "CODE-001"]
    return found


def _names_the_evidence(reasons: Sequence[Reason], label: Label) -> bool:
    """Whether a finding is about a name that the label gives, in whole or by its last part."""
    for evidence in label["evidence"]:
        for reason in reasons:
            last_part = reason.subject.rpartition("/")[2]
            if re.search(rf"(?<!\w){re.escape(last_part)}(?!\w)", evidence["name"]):
                return True
    return False


def _share(part: int, whole: int) -> str:
    return f"{part / max(whole, 1):.2f} ({part} of {whole})"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        figures = measure(Path(sys.argv[1]), Path(sys.argv[2]), Path(temporary))
    for figure, value in figures.items():
        print(f"{figure}: {value}")
