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
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*(?s:.*?)\*/)")
_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[\]}}])")
_DECODER = json.JSONDecoder()


class _JsonItem(NamedTuple):
    name: str | int
    start: int
    value_start: int
    end: int


class JsonFile:
    def __init__(self, path: str, data: bytes | None, allows_comments: bool = False) -> None:
        self.path = path
        self._allows_comments = allows_comments
        self._original = data
        is_blank = not decode(data or b"", path).strip()
        self._text = "" if is_blank else (data or b"").decode()  # With its BOM and line ends.
        try:
            self.get([])
        except (ValueError, RecursionError) as error:
            strictness = "JSON allows no comments, and no comma before a closing bracket."
            raise PensieveError(
                f"It is not valid JSON: {getattr(error, 'msg', error)}.",
                "Correct it." if allows_comments else f"Correct it. {strictness}",
                path=path,
                line=getattr(error, "lineno", None),
            ) from None

    @property
    def data(self) -> bytes | None:
        """The file's new content. None if all that it held was taken out."""
        if self._text:
            return self._text.encode()
        had_content = bool(self._original and self._original.strip())
        return None if had_content else self._original

    @property
    def _code(self) -> str:
        """The text as strict JSON, with every value in the same place."""
        if not self._allows_comments:
            return self._text
        return _blanked(_LAST_COMMA, _blanked(_COMMENT, self._text))

    def get(self, pointer: Pointer) -> Any:
        """Return the value there, or None."""
        value = json.loads(self._code.removeprefix("\ufeff") or "{}")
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
        start = _skip(self._code, 0)
        for depth, name in enumerate(names):
            self._require(start, "{", names[:depth])
            if not (item := self._find(start, name)):
                self._insert(start, _nested(names[depth:], value))
                return
            start = item.value_start
        self._require(start, "{" if isinstance(value, dict) else "[", names)
        self._insert(start, value)

    def replace(self, pointer: Pointer, value: str) -> None:
        """Put `value` in the place of the one that is there."""
        start, end = _skip(self._code, 0), 0
        for name in pointer:
            if not (item := self._find(start, name)):
                return
            start, end = item.value_start, item.end
        self._splice(start, end, json.dumps(value, ensure_ascii=False))

    def remove(self, pointer: Pointer) -> None:
        """Take out the item there, and each container of ours that this leaves empty."""
        if not pointer:
            self._splice(0, len(self._text), "")
            return
        start = _skip(self._code, 0)
        for name in pointer:
            container, item = start, self._find(start, name)
            if not item:
                return
            start = item.value_start
        items = self._items(container)
        index = [each.value_start for each in items].index(start)
        if index > 0:  # With the comma before it.
            self._splice(items[index - 1].end, items[index].end, "")
        elif len(items) > 1:  # With the comma after it.
            self._splice(items[0].start, items[1].start, "")
        elif items[0].start == container + 1:  # The container is the user's.
            self._splice(items[0].start, items[0].end, "")
        else:
            self.remove(pointer[:-1])

    def _insert(self, container: int, value: dict[str, Any] | list[Any]) -> None:
        items = self._items(container)
        # The new item is indented like the last one, or else like its container.
        anchor = items[-1].start if items else container
        line = self._text[self._text.rfind("\n", 0, anchor) + 1 : anchor]
        margin = line.removesuffix(line.lstrip())
        newline = ("\r\n" if "\r\n" in self._text else "\n") + margin
        first_indent = _INDENT.search(self._text)
        unit = first_indent[0] if first_indent else "  "
        without_brackets = json.dumps(value, ensure_ascii=False, indent=unit)[1:-1].strip()
        item = without_brackets.replace(f"\n{unit}", newline)
        if items:
            self._splice(items[-1].end, items[-1].end, f",{newline}{item}")
        else:
            self._splice(container + 1, container + 1, item)

    def _items(self, container: int) -> list[_JsonItem]:
        items: list[_JsonItem] = []
        code = self._code
        position = _skip(code, container + 1)
        while code[position] not in "]}":
            name, value_start = len(items), position
            if code[container] == "{":
                name, end = _DECODER.raw_decode(code, position)
                value_start = _skip(code, end)
            end = _DECODER.raw_decode(code, value_start)[1]
            items.append(_JsonItem(name, position, value_start, end))
            position = _skip(code, end)
        return items

    def _find(self, container: int, name: str | int) -> _JsonItem | None:
        """Find an item by its name or position. Of two members with one name, the last counts."""
        return {item.name: item for item in self._items(container)}.get(name)

    def _require(self, start: int, bracket: str, names: Sequence[str]) -> None:
        if self._text[start] != bracket:
            what = f"`{'.'.join(names)}`" if names else "The content"
            expected = {"{": "an object", "[": "a list"}[bracket]
            cause = f"{what} is not {expected}."
            line = self._text.count("\n", 0, start) + 1
            raise PensieveError(cause, "Correct it or take it out.", path=self.path, line=line)

    def _splice(self, start: int, end: int, text: str) -> None:
        if self._allows_comments:
            for found in _COMMENT.finditer(self._text, start, end):
                if found[1]:
                    line = self._text.count("\n", 0, found.start()) + 1
                    cause = "This comment would go with our entry."
                    remedy = "Move it, or take the entry out by hand."
                    raise PensieveError(cause, remedy, path=self.path, line=line)
        self._text = self._text[:start] + text + self._text[end:]


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Put spaces for what the pattern's group matches."""
    return pattern.sub(lambda found: re.sub(".", " ", found[0]) if found[1] else found[0], text)


def _skip(text: str, position: int) -> int:
    """Return the position of the next value or bracket."""
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _nested(names: Sequence[str], value: dict[str, Any] | list[Any]) -> dict[str, Any] | list[Any]:
    for name in reversed(names):
        value = {name: value}
    return value
