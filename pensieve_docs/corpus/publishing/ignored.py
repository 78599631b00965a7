"""Which files git ignores, in the project's repository and in those inside it."""

import logging
import os
import posixpath
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from pensieve_docs import git
from pensieve_docs.corpus.project import Project
from pensieve_docs.text import globs

log = logging.getLogger(__name__)


class IgnoredFiles:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._listings: dict[str, set[str] | None] = {}

    def __contains__(self, path: str) -> bool:
        """Tell whether git ignores a file. Never if it is not on the disk, but from a commit."""
        top = self._project.data_path if path.startswith("../") else "."
        is_listed = self._is_listed(top, path.removeprefix(f"{top}/"))
        return not is_listed and os.path.lexists(self._project.root / path)

    def _is_listed(self, top: str, inner: str) -> bool:
        if top not in self._listings:
            self._listings[top] = _unignored(self._project.root / top)
        listing = self._listings[top]
        if listing is not None and unicodedata.normalize("NFC", inner) in listing:
            return True
        # Git lists a submodule or a symlinked folder, and nothing inside it.
        names = inner.split("/")
        for depth in range(1, len(names)):
            folder = "/".join(names[:depth])
            if listing is None or unicodedata.normalize("NFC", folder) in listing:
                below = posixpath.normpath(f"{top}/{folder}")
                if os.path.lexists(f"{self._project.root}/{below}/.git"):
                    return self._is_listed(below, "/".join(names[depth:]))
                if listing is not None:
                    return True
        return listing is None


def is_ignored_by(lines: Sequence[str], path: str) -> bool:
    """Apply lines in the form of .gitignore, where git cannot be asked. The last match decides."""
    for typed in reversed(lines):
        line = typed.partition(" #")[0].strip()
        pattern = line.removeprefix("!").rstrip("/")
        # `!*/` lets git enter folders, and brings back no file.
        if not pattern or line.startswith("#") or line == "!*/":
            continue
        if globs.covers(pattern.lstrip("/") if "/" in pattern else f"**/{pattern}", path):
            return not line.startswith("!")
    return False


def _unignored(folder: Path) -> set[str] | None:
    """List what git does not ignore below `folder`. None outside a repository."""
    try:
        return {name.removesuffix("/") for name in git.unignored_files(folder)}
    except git.GitError as error:
        if not any((above / ".git").exists() for above in (folder, *folder.parents)):
            return None
        log.warning("Files are withheld, since what git ignores is unknown. %s", error.cause)
        return set()
