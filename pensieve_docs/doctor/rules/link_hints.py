"""What else in the repository an unresolved link may mean: a skill, or some other file."""

import posixpath
from functools import cached_property

from pensieve_docs import git
from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.layout import fold

SKILL_FILE = "SKILL.md"
_SKILL_FOLDERS = (".claude/skills", ".agents/skills", ".codex/skills", ".cursor/skills", "skills")


class OtherFiles:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def named(self, target: str) -> str | None:
        """The path of the one skill or file that `target` names."""
        tree, name = self._corpus.tree, target.strip("/")
        likely = [f"{folder}/{name}/{SKILL_FILE}" for folder in _SKILL_FOLDERS]
        for path in (*likely, f"{name}/{SKILL_FILE}", f"{name}.md", name):
            if ".." not in path and tree.locate(path) and not tree.has_folder(path):
                return path
        for ending in (f"/{name}/{SKILL_FILE}", f"/{name}.md", f"/{name}"):
            ending = fold(ending)
            namesakes = self._tracked.get(ending.rpartition("/")[2], ())
            found = [path for path in namesakes if fold(f"/{path}").endswith(ending)]
            if len(found) == 1:
                return found[0]
        return None

    @cached_property
    def _tracked(self) -> dict[str, list[str]]:
        """The files that git tracks outside the notes' folder, by lowercase name."""
        project = self._corpus.project
        try:
            tracked = git.tracked_files(project.root)
        except git.GitError:
            return {}
        notes_folder = f"{project.data_path}/"
        by_name: dict[str, list[str]] = {}
        for path in tracked:
            if not path.startswith(notes_folder):
                by_name.setdefault(posixpath.basename(path).casefold(), []).append(path)
        return by_name
