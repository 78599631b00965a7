"""What a tool returns: one result, which every front prints as it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from pensieve_docs.text.budget import and_more

# A list in a text answer ends here. At some 25 tokens a line, that is what recall may spend too.
MOST_LINES = 60


@runtime_checkable
class Reply(Protocol):
    def as_json(self) -> dict[str, Any]:
        """Return all of the result, as plain data."""

    def as_text(self) -> str:
        """Return the result within a budget, with no styling and no option of one front."""


@dataclass(frozen=True)
class PlainReply:
    """The reply of an action whose result needs no type of its own."""

    data: dict[str, Any]
    text: str
    notices: Sequence[str] = ()

    def as_json(self) -> dict[str, Any]:
        """Return"""
        return self.data

    def as_text(self) -> str:
        """Return"""
        return self.text


def notices_of(reply: Reply) -> Sequence[str]:
    """Return what a front shows beside a reply, such as that a write was recovered first."""
    return getattr(reply, "notices", ())


def first_lines(lines: Sequence[str], most: int = MOST_LINES) -> list[str]:
    """Return the start of a long list, and a last line that counts the rest."""
    return [*lines[:most], *and_more(len(lines) - most)]
