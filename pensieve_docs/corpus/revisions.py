"""Knowing a file's revision without reading it, from its size, times and inode, as git does.

An edit always moves a file's change time, which no program can set back. But it moves only by
the clock's tick, so a file that changed just before it was read could change again unseen. Such a
file is not remembered, and is read again next time.
"""

import sys
from functools import cached_property

from pensieve_docs.corpus.cache import Cache
from pensieve_docs.corpus.tree import DiskTree, Tree
from pensieve_docs.system.state import Signature, is_settled

_Remembered = dict[str, tuple[Signature, str]]


class KnownRevisions:
    """Ask `of` for each file, tell `learn` about those that had to be read, and then `save`."""

    def __init__(self, tree: Tree, cache: Cache, kind: str, reading: str = "") -> None:
        """`reading` names whatever a revision depends on, other than the file."""
        # On Windows, the third time is that of a file's creation, and no edit moves it.
        self._disk = tree if isinstance(tree, DiskTree) and sys.platform != "win32" else None
        self._cache = cache
        self._kind = f"revisions of {kind}"
        self._reading = reading
        self._old: _Remembered = {}
        if self._disk:
            old_reading, remembered = cache.last_kept(self._kind, _Remembered)
            if remembered and old_reading == reading:
                self._old = remembered
        self._new: _Remembered = {}
        self._settled: dict[str, Signature] = {}
        self._has_learnt = False

    def of(self, path: str) -> str | None:
        """The file's revision, or None if it must be read."""
        signature = self._disk.signature(path) if self._disk else None
        if signature is None:
            return None
        known = self._old.get(path)
        if known and known[0] == signature:
            self._new[path] = known
            return known[1]
        if is_settled(signature, self._now):
            self._settled[path] = signature
        return None

    def learn(self, path: str, revision: str) -> None:
        if signature := self._settled.get(path):
            self._new[path] = signature, revision
            self._has_learnt = True

    def save(self) -> None:
        if self._has_learnt:
            self._cache.keep(self._kind, self._reading, self._new)

    @cached_property
    def _now(self) -> int:
        """A moment before any file is read."""
        return self._cache.file_system_time()
