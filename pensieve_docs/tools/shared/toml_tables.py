"""A user's TOML file, table by table, so that an edit of one leaves the others as they were.

Given the whole file, tomlkit gathers `[[tables]]` that stand apart, and deletes with a table the
comments above the next.
"""

from collections.abc import Collection
from io import StringIO
from itertools import groupby
from typing import Any

import tomlkit
from tomlkit.exceptions import ParseError


def split_tables(text: str) -> list[str]:
    """Return the text above the first header, then each table's, from its header to the next."""
    pieces = [""]
    for line in StringIO(text):
        if line.lstrip().startswith("[") and _is_complete(pieces[-1]):
            pieces.append("")
        pieces[-1] += line
    return pieces


def without_tables(pieces: list[str], removed: Collection[int]) -> str:
    """Join the pieces, less those at the positions in `removed`. Their comments stay."""
    text = ""
    for are_removed, group in groupby(range(len(pieces)), lambda each: each in removed):
        positions = list(group)
        joined = "".join(pieces[position] for position in positions)
        if not are_removed:
            text += joined
            continue
        left = "".join(line for line in StringIO(joined) if line.lstrip()[:1] in ("", "#"))
        is_end = positions[-1] == len(pieces) - 1 and not left
        if is_end or text.endswith(("\n\n", "\n\r\n")):  # The gap above goes with the table.
            text = text.removesuffix("\n").removesuffix("\r")
        text += left if text else left.lstrip("\r\n")
    return text


def values_in(piece: str) -> dict[str, Any]:
    """Parse one piece of TOML into plain values."""
    return tomlkit.parse(piece).unwrap()


def _is_complete(piece: str) -> bool:
    """Return whether the piece parses. If not, the next line is in a string or an array."""
    try:
        tomlkit.parse(piece)
    except ParseError:
        return False
    return True
