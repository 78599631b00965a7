"""How often `diff` points at a line that a commit's author corrected, and how often at any other.

Alone: `python benchmarks/drift_quality.py CLONES CASES.jsonl`. CLONES holds each repository as
`OWNER+NAME`, with its history. Nothing is written there.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pensieve_docs.changes import compare
from pensieve_docs.corpus import Project
from pensieve_docs.staleness.note_vocabulary import paragraphs_of

Case = dict[str, Any]

_DOCUMENTS = (".md", ".mdc", ".mdx", ".markdown")
_AUTHOR = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid")


class Outcome(NamedTuple):
    case: Case
    alarms: int  # Paragraphs.
    is_found: bool


def measure(clones: Path, cases: Path, scratch: Path) -> dict[str, str]:
    """Return the figures. What each commit got is printed on stderr."""
    outcomes = []
    for case in map(json.loads, cases.read_text("utf-8").splitlines()):
        name = case["repo"].replace("/", "+")
        if not (scratch / name).exists():
            _git(scratch, "clone", "--shared", "--no-checkout", str(clones.resolve() / name), name)
        _check_out(scratch / name, case)
        outcomes.append(_judge(scratch / name, case))
        print(case["kind"], name, case["commit"][:7], *outcomes[-1][1:], file=sys.stderr)

    corrected = [each for each in outcomes if each.case["kind"] == "corrected"]
    ordinary = [each for each in outcomes if each.case["kind"] == "ordinary"]
    no_name_lost = []
    for each in corrected:
        if all(line["kind"] == "behaviour" for line in each.case["lines"]):
            no_name_lost.append(each)
    return {
        "corrected commits found": _mean([each.is_found for each in corrected]),
        "found where every name survives": _mean([each.is_found for each in no_name_lost]),
        "alarms for each ordinary commit": _mean([each.alarms for each in ordinary]),
        "silent ordinary commits": _mean([not each.alarms for each in ordinary]),
    }


def _check_out(root: Path, case: Case) -> None:
    """Commit the parent with its documents included, and lay the commit's code over it."""
    commit = case["commit"]
    listing = "".join(_git(root, "ls-tree", "-rlz", side) for side in (f"{commit}^", commit))
    # A clone may lack its largest files.
    absent = [row.partition("\t")[2] for row in listing.split("\0") if " BAD\t" in row]
    _git(root, "reset", f"{commit}^")
    _git(root, "update-index", "--force-remove", "--", *absent)
    _git(root, "clean", "-ffdx")
    _git(root, "checkout-index", "--all", "--force", "--index")

    included = [path for path in case["documents"] if not path.startswith(".pensieve/")]
    tables = [f"[[include]]\npath = {json.dumps(path, ensure_ascii=False)}\n" for path in included]
    (root / ".pensieve").mkdir(exist_ok=True)
    (root / ".pensieve/config.toml").write_text("".join(tables), encoding="utf-8")
    _git(root, "add", "--force", ".pensieve/config.toml")
    _git(root, "commit", "--quiet", "--no-verify", "--no-gpg-sign", "--message", "Include")

    left = [*(f"*{ending}" for ending in _DOCUMENTS), ".pensieve", *absent]
    paths = [".", *(f":(exclude,icase){pattern}" for pattern in left)]
    _git(root, "restore", "--staged", "--worktree", "--source", commit, "--", *paths)


def _judge(root: Path, case: Case) -> Outcome:
    comparison = compare(Project.find(root), "HEAD")
    corpus, report = comparison.after, comparison.as_json()

    def paragraph_at(path: str, line: int) -> tuple[str, int]:
        paragraphs = paragraphs_of(path, (root / path).read_text("utf-8", "replace"))
        return path, max((each.line for each in paragraphs if each.line <= line), default=line)

    items = [*report["outdated"], *report["in_doubt"]]
    alarms = {paragraph_at(corpus.notes[item["key"]].path, item["line"]) for item in items}
    corrected = {paragraph_at(each["path"], each["line"]) for each in case["lines"]}
    return Outcome(case, len(alarms), not alarms.isdisjoint(corrected))


def _git(folder: Path, *arguments: str) -> str:
    command = ["git", *_AUTHOR, *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def _mean(values: Sequence[int]) -> str:
    return f"{sum(values) / max(len(values), 1):.2f} ({sum(values)} in {len(values)})"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        figures = measure(Path(sys.argv[1]), Path(sys.argv[2]), Path(temporary))
    for figure, value in figures.items():
        print(f"{figure}: {value}")
