"""The content of committed files."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from pensieve_docs.git.process import start

_LARGEST_OBJECT = 2**22
_BATCH = 48  # So many ids fit in the smallest pipe, 4 KB on Windows, and so writing never blocks.


class Objects:
    """Reads files out of git's store through one process, which starts with the first read."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # By process id, since a forked worker must not share its parent's pipes.
        self._readers: dict[int, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if reader := self._readers.pop(os.getpid(), None):
            reader.kill()
            reader.communicate()

    def read(self, name: str, limit: int = _LARGEST_OBJECT) -> bytes | None:
        """Return the file with this id, or at `REVISION:./PATH`. None if absent or too large."""
        if "\n" in name:
            return None
        return self.read_many([name], limit)[0]

    def read_many(self, ids: Sequence[str], limit: int = _LARGEST_OBJECT) -> list[bytes | None]:
        """Read several files, without waiting for git between one and the next."""
        contents: list[bytes | None] = []
        while len(contents) < len(ids):
            batch = ids[len(contents) : len(contents) + _BATCH]
            for kind, content in self._fetch(batch, limit):
                contents.append(content if kind == b"blob" else None)
        return contents

    def has(self, name: str) -> bool:
        """Tell whether there is such a file or folder."""
        if "\n" in name:
            return False
        [(kind, _)] = self._fetch([name], _LARGEST_OBJECT)
        return bool(kind)

    def _fetch(self, names: Sequence[str], limit: int) -> Iterator[tuple[bytes, bytes | None]]:
        """Yield the type and content of each, or of the first few if git has to start anew."""
        if os.getpid() not in self._readers:
            command = ("cat-file", "--batch")
            self._readers[os.getpid()] = start(self._folder, command, errors=subprocess.DEVNULL)
        reader = self._readers[os.getpid()]
        assert reader.stdin
        assert reader.stdout
        with suppress(BrokenPipeError):  # Outside a repository, git may have ended already.
            reader.stdin.write(os.fsencode("\n".join(names) + "\n"))
            reader.stdin.flush()
        for _ in names:
            header = reader.stdout.readline().split()  # "ID TYPE SIZE", or "NAME missing".
            if header and not header[-1].isdigit():
                yield b"", None
            elif header and int(header[2]) <= limit:
                content = reader.stdout.read(int(header[2]))
                reader.stdout.readline()
                yield header[1], content
            else:  # Git has died on a damaged object, or would send more than we want to read.
                self.close()
                yield header[1] if header else b"", None
                return
