"""The content of files in git, fetched in bulk and only once."""

import hashlib
import io
from collections.abc import Iterable
from pathlib import Path

from pensieve_docs.errors import PensieveError
from pensieve_docs.system import git


class Blobs:
    def __init__(self, root: Path, hash_name: str) -> None:
        self._root = root
        self._hash_name = hash_name
        self._contents: dict[str, bytes] = {}
        self._sizes: dict[str, int] = {}

    def remember(self, contents: Iterable[bytes]) -> None:
        """Keep files that were read from disk: hashing one is far quicker than unpacking it."""
        for data in contents:
            blob = b"blob %d\0%b" % (len(data), data)
            object_id = hashlib.new(self._hash_name, blob, usedforsecurity=False).hexdigest()
            self._contents[object_id] = data

    def load(self, object_ids: Iterable[str], limit: int) -> None:
        """Fetch many blobs at once, leaving out those larger than `limit`."""
        absent = sorted(set(object_ids) - self._contents.keys())
        self._measure([each for each in absent if each not in self._sizes])
        wanted = [each for each in absent if self._sizes[each] <= limit]
        answer = self._cat_file("--batch", wanted)
        for object_id in wanted:
            answer.readline()  # A header, which repeats the size.
            self._contents[object_id] = answer.read(self._sizes[object_id])
            answer.readline()

    def read(self, object_id: str, limit: int) -> bytes | None:
        """The content, or None if it is larger than `limit`."""
        if object_id not in self._contents:
            self.load([object_id], limit)
        data = self._contents.get(object_id)
        if data is None or len(data) > limit:
            return None
        return data

    def _measure(self, object_ids: list[str]) -> None:
        for line in self._cat_file("--batch-check", object_ids):
            object_id, kind, *size = line.decode().split()
            if kind == "missing":
                cause = f"The repository lacks the object {object_id}."
                raise PensieveError(cause, "Run `git fetch --refetch`, or clone it again.")
            self._sizes[object_id] = int(size[0])

    def _cat_file(self, mode: str, object_ids: list[str]) -> io.BytesIO:
        if not object_ids:
            return io.BytesIO()
        request = "\n".join(object_ids).encode()
        return io.BytesIO(git.run(self._root, "cat-file", mode, "--buffer", stdin=request))
