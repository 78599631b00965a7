"""Choosing the files whose change tells a hook that its index is behind."""

import time
from pathlib import Path, PurePosixPath

from pensieve_docs.agents.hooks import index, refresh
from pensieve_docs.corpus import config
from pensieve_docs.doctor import baseline
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import git
from pensieve_docs.system.roots import Roots

_MOST_WATCHED = 2 * refresh.FEW_NOTES  # A note may have a folder. Each costs a hook about 5 µs.
_CHANGED_MEANWHILE = "changed"  # Equals no signature, so the next hook starts another build.


class Watch:
    def __init__(self, roots: Roots, started_ns: int) -> None:
        self._roots = roots
        self._started_ns = started_ns  # When the indexer began to read.

    def signatures(self, note_paths: list[str], included_paths: list[str]) -> dict[str, str]:
        """By path: every note and its folders if they are few, and else the last to change."""
        paths = set(note_paths)
        for path in note_paths:
            paths.update(map(str, PurePosixPath(path).parents[:-1]))
        # A signature starts with the time of the last change.
        latest = sorted(paths, key=self.signature, reverse=True)[:_MOST_WATCHED]
        watched = {*self._always(), *included_paths, *latest} - {"."}
        return {path: self.signature(path) for path in sorted(watched)}

    def signature(self, path: str) -> str:
        """That of what we read, which is unknown if the file changed after we began."""
        signature = index.signature(self._roots, path)
        changed_ns = int(signature.partition(" ")[0] or 0)
        if self._started_ns < changed_ns <= time.time_ns():
            return _CHANGED_MEANWHILE
        return signature

    def _always(self) -> list[str]:
        """The settings, the folders that a new note would appear in, and git's sign of a commit."""
        root, data_root = Path(self._roots.root), Path(self._roots.data_root)
        files = [data_root, data_root / config.FILE_NAME, data_root / baseline.FILE_NAME]
        files += data_root.glob("[!.]*/")
        files += data_root.glob(f"{SCHEMA.short_term.folder}/*/")
        if reflog := git.ask(root, "rev-parse", "--git-path", index.REFLOG):
            files.append(root / reflog)
        return [self._roots.relative(str(file)) or file.as_posix() for file in files]
