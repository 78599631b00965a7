"""Adding to a user's JSON file and taking out again, leaving every other byte as it is.

A container that we made starts with a line break. In one that the user had left empty, our item
starts right at the bracket. So `remove` can tell which of the two should go once it is empty.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from pensieve_docs.corpus.file_text import decode
from pensieve_docs.errors import PensieveError

Pointer = Sequence[str | int]

_GAP = re.compile(r"[\s,:\ufeff]*")  # Between the values of a document that is known to be valid.
_INDENT = re.compile(r"^[ \t]+(?=\S)", re.MULTILINE)
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    name: str | int
    start: int
    value_start: int
    end: int


class JsonFile:
    def __init__(self, path: str, data: bytes | None) -> None:
        self.path = path
        self._original = data
        self._text = data.decode() if data and decode(data, path).strip() else ""
        try:
            self.get([])
        except (ValueError, RecursionError) as error:
            raise PensieveError(
                f"It is not valid JSON: {getattr(error, 'msg', error)}.",
                "Correct it. JSON allows no comments, and no comma before a closing bracket.",
                path=path,
                line=getattr(error, "lineno", None),
            ) from None

    @property
    def data(self) -> bytes | None:
        if self._text:
            return self._text.encode()
        return None if self._original and self._original.strip() else self._original

    def get(self, pointer: Pointer) -> Any:
        """The value there, or None."""
        value = json.loads(self._text.removeprefix("\ufeff") or "{}")
        for name in pointer:
            try:
                value = value[name]
            except (LookupError, TypeError):
                return None
        return value

    def add(self, names: Sequence[str], value: dict[str, Any] | list[Any]) -> None:
        """Put the one item of `value` in the container at `names`, which is made if need be."""
        if not self._text:
            self._text = json.dumps(_nested(names, value), ensure_ascii=False, indent=2) + "\n"
            return
        start = _skip(self._text, 0)
        for depth, name in enumerate(names):
            self._require(start, "{", names[:depth])
            if not (item := self._find(start, name)):
                self._insert(start, _nested(names[depth:], value))
                return
            start = item.value_start
        self._require(start, "{" if isinstance(value, dict) else "[", names)
        self._insert(start, value)

    def remove(self, pointer: Pointer) -> None:
        """Take out the item there, and each container of ours that this leaves empty."""
        if not pointer:
            self._text = ""
            return
        start = _skip(self._text, 0)
        for name in pointer:
            container, item = start, self._find(start, name)
            if not item:
                return
            start = item.value_start
        items = self._items(container)
        index = [each.value_start for each in items].index(start)
        if index:
            self._splice(items[index - 1].end, items[index].end, "")
        elif items[1:]:
            self._splice(items[0].start, items[1].start, "")
        elif items[0].start == container + 1:
            self._splice(items[0].start, items[0].end, "")
        else:
            self.remove(pointer[:-1])

    def _insert(self, container: int, value: dict[str, Any] | list[Any]) -> None:
        items = self._items(container)
        anchor = items[-1].start if items else container
        line = self._text[self._text.rfind("\n", 0, anchor) + 1 : anchor]
        newline = ("\r\n" if "\r\n" in self._text else "\n") + line[: -len(line.lstrip()) or None]
        unit = found[0] if (found := _INDENT.search(self._text)) else "  "
        dumped = json.dumps(value, ensure_ascii=False, indent=unit)[1:-1].strip()
        item = dumped.replace(f"\n{unit}", newline)
        if items:
            self._splice(items[-1].end, items[-1].end, f",{newline}{item}")
        else:
            self._splice(container + 1, container + 1, item)

    def _items(self, container: int) -> list[_Item]:
        items: list[_Item] = []
        position = _skip(self._text, container + 1)
        while self._text[position] not in "]}":
            name, value_start = len(items), position
            if self._text[container] == "{":
                name, end = _DECODER.raw_decode(self._text, position)
                value_start = _skip(self._text, end)
            end = _DECODER.raw_decode(self._text, value_start)[1]
            items.append(_Item(name, position, value_start, end))
            position = _skip(self._text, end)
        return items

    def _find(self, container: int, name: str | int) -> _Item | None:
        """Of two members with one name, the last counts."""
        return {item.name: item for item in self._items(container)}.get(name)

    def _require(self, start: int, bracket: str, names: Sequence[str]) -> None:
        if self._text[start] != bracket:
            what = f"`{'.'.join(names)}`" if names else "The content"
            cause = f"{what} is not {'an object' if bracket == '{' else 'a list'}."
            line = self._text.count("\n", 0, start) + 1
            raise PensieveError(cause, "Correct it or take it out.", path=self.path, line=line)

    def _splice(self, start: int, end: int, text: str) -> None:
        self._text = self._text[:start] + text + self._text[end:]


def _skip(text: str, position: int) -> int:
    return gap.end() if (gap := _GAP.match(text, position)) else position


def _nested(names: Sequence[str], value: dict[str, Any] | list[Any]) -> dict[str, Any] | list[Any]:
    return {names[0]: _nested(names[1:], value)} if names else value
