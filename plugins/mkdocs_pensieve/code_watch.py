"""Noticing that the code has changed, since guards and stale marks depend on it.

Git is asked, which knows what to ignore and is far quicker than a walk of the project.
"""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from pathlib import Path

from pensieve_docs import git
from pensieve_docs.corpus import Project
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import state

_PAUSE_SECONDS = 1.0
_PAUSES_PER_LOOK = 10  # In a large repository, looking takes a tenth of the time at most.
_LOGS = (".log", ".out")  # A rebuild may write to one, which would ask for the next.


class CodeWatch:
    def __init__(
        self,
        project: Project,
        guarded_files: Callable[[], Iterable[str]],
        is_watched: Callable[[Path], bool],
    ) -> None:
        """Take what to look at where there is no git, and what another watcher sees to."""
        self._root = project.root
        self._guarded_files = guarded_files
        self._is_watched = is_watched
        self._moment: tuple[str, date] | None = None  # A review falls due by the date alone.
        self._signatures: dict[str, str] = {}
        self._revisions: dict[str, str] = {}  # Of the files that have been seen to change.
        self._has_changed()

    def run(self, on_change: Callable[[], None]) -> None:
        """Call `on_change` after each commit, checkout or edit, for as long as the process runs."""
        pause = _PAUSE_SECONDS
        while True:
            time.sleep(pause)
            started = time.monotonic()
            if self._has_changed():
                on_change()
            pause = max(_PAUSE_SECONDS, _PAUSES_PER_LOOK * (time.monotonic() - started))

    def _has_changed(self) -> bool:
        try:
            status = git.uncommitted(self._root)
            head, paths = status.head, status.changed | status.deleted | status.untracked
        except git.GitError:
            head, paths = "", frozenset(self._guarded_files())
        signatures = {}
        for path in paths:
            file = self._root / path
            if not self._is_watched(file) and not _is_log(file):
                signatures[path] = state.signature(file)

        moment = head, date.today()
        has_changed = moment != self._moment or signatures.keys() != self._signatures.keys()
        # Contents decide, because a plugin may write the same file again in every build.
        revisions = {path: self._revisions.get(path, "") for path in signatures}
        for path, signature in signatures.items():
            if signature != self._signatures.get(path, signature):
                revisions[path] = _revision(self._root / path) or signature
                has_changed |= revisions[path] != self._revisions[path]
        self._moment, self._signatures, self._revisions = moment, signatures, revisions
        return has_changed


def _is_log(file: Path) -> bool:
    """Tell whether a file is named like a log, or takes this process's own output."""
    with suppress(OSError):
        if any(os.path.samestat(file.stat(), os.fstat(stream)) for stream in (1, 2)):
            return True
    return file.suffix in _LOGS


def _revision(file: Path) -> str:
    """Hash a file's content. Empty if it is absent, or more than a guard would read."""
    with suppress(OSError):
        if file.is_file() and file.stat().st_size <= SCHEMA.limits.attachment_bytes:
            return revision_of(file.read_bytes())
    return ""
