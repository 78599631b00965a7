"""Editing the `[[include]]` tables of config.toml, and nothing else in it."""

import re
from codecs import BOM_UTF8
from collections.abc import Collection, Mapping
from typing import Any

import tomlkit
from tomlkit.items import AoT

from pensieve_docs.corpus.file_text import decode

Settings = Mapping[str, Any]

_TABLE_HEADER = re.compile(r"""[ \t]*\[\[?[ \t"']*([\w.-]+)[ \t"']*\]\]?[ \t]*(?:#.*)?""")


class SettingsFile:
    """Tables are named by their position among the `[[include]]` tables."""

    def __init__(self, data: bytes, path: str) -> None:
        self._original = data
        self._text = decode(data, path)

    def add(self, settings: Settings) -> None:
        document = tomlkit.parse(self._text)
        tables = document.get("include")
        if tables is None or isinstance(tables, AoT):
            above = f"{self._text.rstrip()}\n\n" if self._text.strip() else ""
            self._text = f"{above}[[include]]\n{tomlkit.dumps(settings)}"
        else:  # Written as `include = [{...}]`.
            table = tomlkit.inline_table()
            table.update(settings)
            tables.append(table)
            self._text = document.as_string()

    def update(self, position: int, settings: Settings) -> None:
        document: Any = tomlkit.parse(self._text)
        for name, value in settings.items():
            document["include"][position][name] = value
        self._text = document.as_string()

    def remove(self, positions: Collection[int]) -> None:
        document: Any = tomlkit.parse(self._text)
        if isinstance(document["include"], AoT):
            self._text = _without_tables(self._text, positions)
            return
        for position in sorted(positions, reverse=True):
            del document["include"][position]
        self._text = document.as_string()

    def as_bytes(self) -> bytes:
        """With the BOM and the line ends that the file had."""
        line_end = "\r\n" if b"\r\n" in self._original else "\n"
        encoding = "utf-8-sig" if self._original.startswith(BOM_UTF8) else "utf-8"
        return self._text.replace("\n", line_end).encode(encoding)


def _without_tables(text: str, positions: Collection[int]) -> str:
    """By lines, since tomlkit would also delete the comments above the table that follows."""
    kept: list[str] = []
    position, is_removed = -1, False
    for line in text.split("\n"):
        if header := _TABLE_HEADER.fullmatch(line):
            position += header[1] == "include"
            is_removed = header[1] == "include" and position in positions
        is_comment = line.lstrip().startswith("#")
        ends_paragraph = not line.strip() and bool(kept) and bool(kept[-1].strip())
        if not is_removed or is_comment or ends_paragraph:
            kept.append(line)
    return "\n".join(kept)
