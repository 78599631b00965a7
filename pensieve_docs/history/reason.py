"""One thing that is, or may be, no longer true in a note."""

from msgspec import Struct


class Reason(Struct, frozen=True, gc=False):
    code: str  # CODE-001, CODE-002 or CODE-003.
    line: int
    message: str  # One sentence, with paths and names in backticks.
    subject: str = ""  # The name, or the path from the project root.
    commit: str | None = None  # The one that took it away. None if that is not committed yet.
    renamed_to: str | None = None
    key: str = ""
    kind: str = ""  # For CODE-001: path, identifier, flag or value.
    typed: str = ""  # The subject as the note spells it.
    lines: tuple[int, ...] = ()  # `line`, and the later ones that say the same.
    claim: str = ""  # What `refine keep` records: the subject, with its value if it has one.


def since(commit: str | None) -> str:
    """The words that tell when something happened."""
    return f"since {commit[:7]}" if commit else "in the work tree"
