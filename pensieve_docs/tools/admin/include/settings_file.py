"""Editing the `[[include]]` tables of config.toml, and nothing else in it."""

from codecs import BOM_UTF8
from collections.abc import Collection, Mapping
from typing import Any

import tomlkit

from pensieve_docs.corpus.file_text import decode
from pensieve_docs.tools.shared.toml_tables import split_tables, values_in, without_tables

Settings = Mapping[str, Any]


class IncludeTables:
    """Tables are named by their position among the `[[include]]` tables."""

    def __init__(self, data: bytes, path: str) -> None:
        self._original = data
        self._text = decode(data, path)

    def add(self, settings: Settings) -> None:
        pieces = split_tables(self._text)
        top: Any = tomlkit.parse(pieces[0])
        if "include" in top:  # Written as `include = [{...}]`.
            table = tomlkit.inline_table()
            table.update(settings)
            top["include"].append(table)
            self._text = "".join([top.as_string(), *pieces[1:]])
        else:
            above = f"{self._text.rstrip()}\n\n" if self._text.strip() else ""
            self._text = above + tomlkit.dumps({"include": [settings]})

    def update(self, position: int, settings: Settings) -> None:
        pieces = split_tables(self._text)
        piece, index = _places(pieces)[position]
        document: Any = tomlkit.parse(pieces[piece])
        for name, value in settings.items():
            document["include"][index][name] = value
        pieces[piece] = document.as_string()
        self._text = "".join(pieces)

    def remove(self, positions: Collection[int]) -> None:
        pieces = split_tables(self._text)
        top: Any = tomlkit.parse(pieces[0])
        if "include" in top:
            for position in sorted(positions, reverse=True):
                del top["include"][position]
            self._text = "".join([top.as_string(), *pieces[1:]])
        else:
            places = _places(pieces)
            text = without_tables(pieces, {places[position][0] for position in positions})
            self._text = text and text.removesuffix("\n") + "\n"

    def as_bytes(self) -> bytes:
        """Encode the file with the BOM and the line ends that it had."""
        line_end = "\r\n" if b"\r\n" in self._original else "\n"
        encoding = "utf-8-sig" if self._original.startswith(BOM_UTF8) else "utf-8"
        return self._text.replace("\n", line_end).encode(encoding)


def _places(pieces: list[str]) -> list[tuple[int, int]]:
    """Find each table: which piece holds it, and its position among those of that piece."""
    places = []
    for number, piece in enumerate(pieces):
        count = len(values_in(piece).get("include", ()))
        places += [(number, index) for index in range(count)]
    return places
