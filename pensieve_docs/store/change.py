"""What a transaction does to one file, and that as a unified diff with credentials masked."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec import Struct

from pensieve_docs.text import credentials
from pensieve_docs.text.escape import terminal_line


class Change(Struct, frozen=True):
    """`before` is None for a new file, and `after` is None for a deleted one."""

    path: str  # Relative to the project root, with `/`.
    before: bytes | None
    after: bytes | None
    moved_from: str | None = None  # The file whose mode, or symlink, this one takes over.

    @property
    def action(self) -> str:
        return action_of(self.before, self.after)


def action_of(before: object, after: object) -> str:
    if after is None:
        return "deleted"
    return "created" if before is None else "updated"


def unified_diff(changes: Iterable[Change]) -> str:
    return "".join(chain.from_iterable(map(_diff_lines, changes)))


def _diff_lines(change: Change) -> Iterator[str]:
    import difflib  # Few commands show a diff.

    path = terminal_line(credentials.mask(change.path))
    old_name = "/dev/null" if change.before is None else f"a/{path}"
    new_name = "/dev/null" if change.after is None else f"b/{path}"
    old, new = _masked_lines(change.before), _masked_lines(change.after)
    if old is None or new is None:
        yield f"Binary file {path} is {change.action}\n"
    elif old == new:  # An empty file, or a change that lies wholly under a mask.
        yield f"--- {old_name}\n+++ {new_name}\n"
    else:
        for line in difflib.unified_diff(old, new, old_name, new_name):
            if line.endswith("\n"):
                yield line
            elif line.endswith("\r"):
                yield f"{line}\n"
            else:
                yield f"{line}\n\\ No newline at end of file\n"


def _masked_lines(data: bytes | None) -> list[str] | None:
    """Mask the whole text and split it: a hunk may hold too little of a key to recognise it."""
    try:
        text = (data or b"").decode()
    except UnicodeDecodeError:
        return None
    if "\0" in text:
        return None
    # As git reads lines, unless that would make one line of a file whose lines end in CR.
    ends = "" if text.count("\r") > text.count("\n") else "\n"
    return io.StringIO(credentials.mask(text), newline=ends).readlines()
