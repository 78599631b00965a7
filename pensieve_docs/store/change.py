"""What a transaction does to one file."""

from msgspec import Struct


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
