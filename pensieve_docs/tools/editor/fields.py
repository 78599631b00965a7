"""Changing frontmatter one field at a time, so that comments and the order of keys survive."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import Any

import yaml

from pensieve_docs.corpus.fields import MARKDOWN_COMMENT, read_value
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.frontmatter import Block, Field, read_block
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import FIELD_SCHEMAS, SCHEMA
from pensieve_docs.tools.editor.splice import replace_lines

_ORDER = list(FIELD_SCHEMAS)
_QUOTED = r""""(?>(?:[^"\\]|\\.)*)"|'[^']*+'"""
_COMMENT = rf"[ \t]#.*|{MARKDOWN_COMMENT}"
_COMMENTED = re.compile(rf"((?>(?:{_QUOTED}|(?!{_COMMENT}).)*))({_COMMENT})?")
_FENCE = "---"


def fields_of(data: bytes, path: str) -> dict[str, Any]:
    """The fields as typed. Those of a `Note` are masked, and so must never be written back."""
    return read_block(decode(data, path)).fields


def set_fields(data: bytes, values: Mapping[str, object], path: str) -> bytes:
    """Set each field, or remove it for None. A file without frontmatter gets a block.

    Raises `PensieveError`, which names `path`, if the block is too broken to edit.
    """
    block = _editable_block(data, path)
    if not block.first_line:
        # Without a block, a `publish:` line anywhere withholds the note. That must still hold.
        values = {**({} if block.publish else {"publish": False}), **values}
        data = replace_lines(data, 1, 0, f"{_FENCE}\n{_FENCE}\n")
    for name, value in values.items():
        data = _set_field(data, read_block(decode(data, path)), name, value)
    return data


def standardise(data: bytes, path: str) -> bytes:
    """Rewrite what FM-105 finds as standard YAML that reads the same."""
    block = _editable_block(data, path)
    for entry in reversed(block.entries):
        if entry.quirks:
            edited = replace_lines(data, entry.first_line, entry.last_line, _standard_form(entry))
            reading = read_block(decode(edited, path))
            # Stray lines below a field can change what its new form means. Then the old one stays.
            if (reading.fields, reading.publish) == (block.fields, block.publish):
                data = edited
    if block.first_line > 1:
        *above, _ = decode(data, path).split("\n", block.first_line - 1)
        last_line = read_block(decode(data, path)).last_line
        heading = "\n".join(above).lstrip() + "\n" if any(map(str.strip, above)) else ""
        data = replace_lines(data, last_line + 1, last_line, heading)
        data = replace_lines(data, 1, block.first_line - 1, "")
    return data


def _editable_block(data: bytes, path: str) -> Block:
    block = read_block(decode(data, path))
    for flaw in block.flaws:
        if flaw.code in ("FM-101", "FM-103") and not flaw.subject:
            raise PensieveError(
                flaw.message, SCHEMA.rules[flaw.code].fix, path=path, line=flaw.line
            )
    return block


def _set_field(data: bytes, block: Block, name: str, value: object) -> bytes:
    entry = next((entry for entry in block.entries if entry.name == name), None)
    if entry is None:
        line = _line_for(name, block)
        return data if value is None else replace_lines(data, line, line - 1, _field(name, value))
    if value is not None and entry.value == (str(value) if isinstance(value, date) else value):
        return data
    return replace_lines(data, entry.first_line, entry.last_line, _rewritten(entry, value))


def _line_for(name: str, block: Block) -> int:
    """Where a new field goes: below the ones that usually come before it."""
    if name not in _ORDER:
        return block.last_line
    earlier = _ORDER[: _ORDER.index(name)]
    ends = [entry.last_line for entry in block.entries if entry.name in earlier]
    return max(ends, default=block.first_line) + 1


def _standard_form(entry: Field) -> str:
    typed = "\n".join(_own_lines(entry))
    # A value that is standard already, or that we cannot read, stays as it was typed.
    if entry.value is None or read_value(entry.name, entry.typed).quirk is None:
        first, newline, rest = typed.partition("\n")
        return f"{entry.name}: {first.lstrip()}".rstrip() + newline + rest
    value = entry.value
    if FIELD_SCHEMAS.get(entry.name, {}).get("format") == "date":
        with suppress(ValueError, TypeError):
            value = date.fromisoformat(value)
    return _rewritten(entry, value)


def _rewritten(entry: Field, value: object) -> str:
    """The lines that give the field this value, with the comments that it had."""
    beside, *below = _comments(entry)
    first = beside.strip() if value is None else _field(entry.name, value) + beside
    return "\n".join(filter(None, (first, *map(str.strip, below))))


def _own_lines(entry: Field) -> list[str]:
    return entry.typed.split("\n")[: entry.last_line - entry.first_line + 1]


def _comments(entry: Field) -> list[str]:
    """The comment on each of the field's lines. A `#` that is part of the value starts none."""
    matches = [_COMMENTED.fullmatch(f" {line}") for line in _own_lines(entry)]
    bare = "\n".join(match[1][1:] for match in matches if match)
    with suppress(ValueError):
        if read_value(entry.name, bare).value == entry.value:
            return [_with_padding(match) for match in matches if match]
    return [""]


def _with_padding(match: re.Match[str]) -> str:
    return match.string[len(match[1].rstrip()) :] if match[2] else ""


def _field(name: str, value: object) -> str:
    """One line of YAML, quoted only where a reader would otherwise take it for something else."""
    line = _dump({name: value}, default_flow_style=None if isinstance(value, list) else False)
    if len(line.splitlines()) == 1:
        return line
    return f"{name}: " + _dump(value, default_flow_style=True, default_style='"')


def _dump(value: object, **style: Any) -> str:
    text = yaml.safe_dump(value, allow_unicode=True, sort_keys=False, width=math.inf, **style)
    return str(text).rstrip("\n")
