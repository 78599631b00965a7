"""A synthetic project in git, which the benchmarks edit and reset."""

import shutil
import subprocess
import time
from itertools import count
from pathlib import Path

from make_corpus import Corpus

_LONGEST_INDEXING = 300  # Seconds.


def wait_for_indexer(project: Path) -> None:
    """Wait until the hooks' indexer has ended, so that it slows nothing that is timed."""
    marker = project / ".pensieve/.state/hooks.building"
    deadline = time.monotonic() + _LONGEST_INDEXING
    while marker.exists():
        if time.monotonic() > deadline:
            raise RuntimeError(f"The indexer has not ended: {marker.read_text()}")
        time.sleep(0.05)


class Workbench:
    def __init__(self, folder: Path, notes: int) -> None:
        self.folder = folder
        self.notes = notes
        self.project = folder / "project"
        self.data = self.project / ".pensieve"
        self.site = self.data / ".state/site"
        self.repeat = 5 if notes <= 1000 else 3
        self._edits = count()
        Corpus(notes, seed=0).write(self.data)
        self.decisions = sorted((self.data / "decisions").glob("*.md"))
        self.git("init", "--initial-branch=main")
        self.commit()

    def git(self, *arguments: str) -> None:
        author = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
        command = ["git", *author, "-c", "gc.auto=0", *arguments]
        subprocess.run(command, cwd=self.project, check=True, capture_output=True)

    def commit(self) -> None:
        self.git("add", "--all")
        self.git("commit", "--message", "Change notes")

    def forget(self) -> None:
        """Make the next run cold: no cache, index or site."""
        wait_for_indexer(self.project)
        shutil.rmtree(self.data / ".state", ignore_errors=True)

    def edit(self, note: Path | None = None) -> None:
        wait_for_indexer(self.project)
        with (note or self.decisions[0]).open("a", encoding="utf-8") as file:
            file.write(f"\nThis sentence is edit number {next(self._edits)}.\n")

    def query(self) -> str:
        """The two longest words in the title of an English note."""
        lines = (line for note in self.decisions for line in note.read_text("utf-8").split("\n"))
        title = next(line[2:] for line in lines if line.startswith("# ") and line.isascii())
        return " ".join(sorted(title.lower().split(), key=len)[-2:])
