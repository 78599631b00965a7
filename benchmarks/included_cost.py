"""What the same files cost to check and build as included documents, and as notes of ours.

Alone: `python benchmarks/included_cost.py [NOTES]`.
"""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.corpus.layout import LAYER_OF_FOLDER
from timer import PENSIEVE, Job, Ratio, in_turns
from workbench import Workbench

_LINK = re.compile(rf"\[\[({'|'.join(LAYER_OF_FOLDER)})/([^/\]|#]+)(?:/content)?")


def measure(scratch: Path, notes: int = 1000) -> Iterator[Ratio]:
    own = Workbench(scratch / "own", notes)
    included = Workbench(scratch / "included", notes)
    _move_out(included)
    for bench in (own, included):
        _level(bench)
    commands = {
        "cold doctor": (*PENSIEVE, "doctor", "--fail-on", "never"),
        "cold build": (*PENSIEVE, "build", "--fail-on", "never"),
    }
    for name, command in commands.items():
        jobs = [Job(command, bench.project, bench.forget) for bench in (included, own)]
        ours, peer = (cost.seconds for cost in in_turns(jobs, rounds=3))
        yield Ratio(f"{name}, included / our own notes", notes, ours, peer)


def _move_out(bench: Workbench) -> None:
    """Make each layer's folder a collection. The decisions are then read as decision records."""
    corpus = Corpus.load(Project.find(bench.project))
    for note in corpus.files:
        # A key gains its collection's name, and so must the links to it.
        text = _LINK.sub(r"[[\1/\1/\2", corpus.text(note))
        file = bench.project / f"{note.key}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    shutil.rmtree(bench.data)
    bench.data.mkdir()
    tables = []
    for folder, layer in LAYER_OF_FOLDER.items():
        tables.append(f'[[include]]\npath = "{folder}"\nlayer = "{layer}"\npublish = true\n')
    (bench.data / ".gitignore").write_text(".state/\n", encoding="utf-8")
    (bench.data / "config.toml").write_text("\n".join(tables), encoding="utf-8")


def _level(bench: Workbench) -> None:
    """Give it settings, code and one commit, each of which costs a project whatever its notes."""
    with (bench.data / "config.toml").open("a", encoding="utf-8") as settings:
        settings.write("\n[short_term]\nreview_days = 14\n")
    (bench.project / "app.py").write_text("print()\n", encoding="utf-8")
    bench.git("add", "--all")
    bench.git("commit", "--amend", "--no-edit")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for ratio in measure(Path(temporary), *map(int, sys.argv[1:])):
            print(f"{ratio.name}: {ratio.ours:.2f} s / {ratio.peer:.2f} s = {ratio.value:.2f}")
