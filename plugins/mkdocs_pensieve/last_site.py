"""A copy of the last site that was built whole, which the server falls back on.

A build deletes and rewrites files as it goes, so one that fails leaves half a site.
"""

import filecmp
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from pensieve_docs.system import state


class LastSite:
    def __init__(self, built: str) -> None:
        """Start to copy the folder `built`. A large site is served meanwhile."""
        self._built = built
        self._temporary = TemporaryDirectory(prefix="pensieve-")
        self.folder = self._temporary.name
        self._signatures: dict[str, str] = {}  # Of the built files, as they were copied.
        copier = ThreadPoolExecutor(1)
        self._first_copy = copier.submit(self.update)
        copier.shutdown(wait=False)

    def wait(self) -> None:
        """Return once the built folder may change again."""
        self._first_copy.exception()

    def update(self) -> bool:
        """Make the copy equal to the built folder, and tell whether it differed."""
        signatures = {}
        for folder, _, names in os.walk(self._built):
            for name in names:
                file = f"{folder}/{name}"
                signatures[file[len(self._built) + 1 :]] = state.signature(file)

        gone = self._signatures.keys() - signatures.keys()
        for path in gone:
            Path(self.folder, path).unlink(missing_ok=True)
        differed = bool(gone)
        for path, signature in signatures.items():
            if signature != self._signatures.get(path):
                differed |= self._copy(path)
        self._signatures = signatures
        return differed

    def _copy(self, path: str) -> bool:
        source, copy = Path(self._built, path), Path(self.folder, path)
        if copy.is_dir():
            shutil.rmtree(copy)
        elif copy.exists() and filecmp.cmp(source, copy, shallow=False):
            return False
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
        return True
