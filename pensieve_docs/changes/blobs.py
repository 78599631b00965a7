"""The content of files in git, fetched in bulk and only once."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from pensieve_docs import git
from pensieve_docs.errors import PensieveError


class Blobs:
    def __init__(self, root: Path, hash_name: str) -> None:
        self._root = root
        self._hash_name = hash_name
        self._contents: dict[str, bytes] = {}

    def remember(self, contents: Iterable[bytes]) -> None:
        """Keep files that were read from disk: hashing one is far quicker than unpacking it."""
        for data in contents:
            blob = b"blob %d\0%b" % (len(data), data)
            object_id = hashlib.new(self._hash_name, blob, usedforsecurity=False).hexdigest()
            self._contents[object_id] = data

    def load(self, object_ids: Iterable[str], limit: int) -> None:
        """Fetch many blobs at once, leaving out those larger than `limit`."""
        absent = sorted(set(object_ids) - self._contents.keys())
        with git.Objects(self._root) as objects:
            for object_id, data in zip(absent, objects.read_many(absent, limit), strict=True):
                if data is not None:
                    self._contents[object_id] = data
                elif not objects.has(object_id):
                    cause = f"The repository lacks the object {object_id}."
                    raise PensieveError(cause, "Run `git fetch --refetch`, or clone it again.")

    def read(self, object_id: str, limit: int) -> bytes | None:
        """The content, or None if it is larger than `limit`."""
        if object_id not in self._contents:
            self.load([object_id], limit)
        data = self._contents.get(object_id)
        if data is None or len(data) > limit:
            return None
        return data
