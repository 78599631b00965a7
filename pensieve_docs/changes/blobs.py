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
        self._hash = hash_name
        self._blobs: dict[str, bytes] = {}
        self._sizes: dict[str, int] = {}

    def remember(self, contents: Iterable[bytes]) -> None:
        """Hashing a file that was read from disk is far quicker than having git unpack it."""
        for data in contents:
            blob = b"blob %d\0%b" % (len(data), data)
            self._blobs[hashlib.new(self._hash, blob, usedforsecurity=False).hexdigest()] = data

    def load(self, object_ids: Iterable[str], limit: int) -> None:
        """Fetch many blobs at once, leaving out those larger than `limit`."""
        wanted = [each for each in dict.fromkeys(object_ids) if each not in self._blobs]
        unmeasured = [each for each in wanted if each not in self._sizes]
        for line in self._cat_file("--batch-check", unmeasured):
            object_id, *details = line.decode().split()
            if details == ["missing"]:
                cause = f"The repository lacks the object {object_id}."
                raise PensieveError(cause, "Run `git fetch --refetch`, or clone it again.")
            self._sizes[object_id] = int(details[1])
        wanted = [each for each in wanted if self._sizes[each] <= limit]
        stream = self._cat_file("--batch", wanted)
        for object_id in wanted:
            stream.readline()
            self._blobs[object_id] = stream.read(self._sizes[object_id])
            stream.readline()

    def read(self, object_id: str, limit: int) -> bytes | None:
        """The content, or None if it is larger than `limit`."""
        if object_id not in self._blobs:
            self.load([object_id], limit)
        data = self._blobs.get(object_id)
        return data if data is not None and len(data) <= limit else None

    def _cat_file(self, mode: str, object_ids: list[str]) -> io.BytesIO:
        request = "\n".join(object_ids).encode()
        answer = (
            git.run(self._root, "cat-file", mode, "--buffer", stdin=request) if request else b""
        )
        return io.BytesIO(answer)
