"""Choosing the files whose change tells a hook that its index is behind."""

import time
from pathlib import PurePosixPath

from pensieve_docs import git
from pensieve_docs.agents.hooks import index, refresh
from pensieve_docs.corpus import Project, config
from pensieve_docs.doctor import baseline
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system.roots import Roots

# Of a large folder's notes and their folders. Each costs every hook about 4 µs.
_MOST_WATCHED = 100
_CHANGED_MEANWHILE = "changed"  # Equals no signature, so the next hook starts another build.


class Watch:
    def __init__(self, project: Project, started_ns: int) -> None:
        self._project = project
        self.roots = Roots(str(project.root), str(project.data_root), str(project.state_root))
        self._started_ns = started_ns  # When the indexer began to read.

    def signatures(self, note_paths: list[str], included_paths: list[str]) -> dict[str, str]:
        """The paths to watch, with their signatures. Of many notes, only the latest to change."""
        paths = set(note_paths)
        for path in note_paths:
            paths.update(map(str, PurePosixPath(path).parents[:-1]))
        if len(note_paths) > refresh.FEW_NOTES:
            # A signature starts with the time of the last change.
            paths = set(sorted(paths, key=self.signature, reverse=True)[:_MOST_WATCHED])
        watched = {*self._always(), *included_paths, *paths} - {"."}
        return {path: self.signature(path) for path in sorted(watched)}

    def signature(self, path: str) -> str:
        """The signature of the file as we read it. That is unknown if it has changed since."""
        signature = index.signature(self.roots, path)
        changed_ns = int(signature.partition(" ")[0] or 0)
        if self._started_ns < changed_ns <= time.time_ns():
            return _CHANGED_MEANWHILE
        return signature

    def _always(self) -> list[str]:
        """The settings, the folders that a new note would appear in, and git's sign of a commit."""
        root, data_root = self._project.root, self._project.data_root
        files = [data_root, data_root / config.FILE_NAME, data_root / baseline.FILE_NAME]
        files += data_root.glob("[!.]*/")
        files += data_root.glob(f"{SCHEMA.short_term.folder}/*/")
        if reflog := git.internal_file(root, index.REFLOG):
            files.append(reflog)
        return list(map(self._project.relative, files))
