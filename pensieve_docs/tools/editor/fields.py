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
_TIME_OF_DAY = re.compile(r"(?<!\d)\d{1,2}:\d\d[^\n\"'#<]*")
_FENCE = "---"


def fields_of(data: bytes, path: str) -> dict[str, Any]:
    """The fields as typed. Those of a `Note` are masked, and so must never be written back."""
    return read_block(decode(data, path)).fields


def set_fields(data: bytes, values: Mapping[str, object], path: str) -> bytes:
    """Set each field, or remove it for None. A file without frontmatter gets a block.

    Raises `PensieveError`, which names `path`, if the block is too broken to edit.
    """
    block = _editable_block(data, path)
    if block.is_toml:
        return _set_toml_fields(data, block, values, path)
    if not block.first_line:
        # Without a block, a `publish:` line anywhere withholds the note. That must still hold.
        if not block.publish:
            values = {"publish": False, **values}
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
    return _with_block_at_the_top(data, path)


def _with_block_at_the_top(data: bytes, path: str) -> bytes:
    """Blank lines above the block go, and a title there moves below it."""
    text = decode(data, path)
    block = read_block(text)
    if block.first_line <= 1:
        return data
    *above, _ = text.split("\n", block.first_line - 1)
    if heading := "\n".join(above).lstrip():
        data = replace_lines(data, block.last_line + 1, block.last_line, f"{heading}\n")
    return replace_lines(data, 1, block.first_line - 1, "")


def _editable_block(data: bytes, path: str) -> Block:
    block = read_block(decode(data, path))
    for flaw in block.flaws:
        if flaw.code in ("FM-101", "FM-103") and not flaw.subject:
            raise PensieveError(
                flaw.message, SCHEMA.rules[flaw.code].fix, path=path, line=flaw.line
            )
    return block


def _set_toml_fields(data: bytes, block: Block, values: Mapping[str, object], path: str) -> bytes:
    import tomlkit

    lines = decode(data, path).split("\n")[block.first_line : block.last_line - 1]
    document = tomlkit.parse("\n".join([*lines, ""]))
    for name, value in values.items():
        if value is None:
            document.pop(name, None)
        else:
            document[name] = value
    return replace_lines(data, block.first_line + 1, block.last_line - 1, document.as_string())


def _set_field(data: bytes, block: Block, name: str, value: object) -> bytes:
    entry = next((entry for entry in block.entries if entry.name == name), None)
    if entry is None:
        if value is None:
            return data
        line = _line_for(name, block)
        return replace_lines(data, line, line - 1, field_text(name, value))
    as_read = str(value) if isinstance(value, date) else value
    if value is not None and entry.value == as_read:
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
    standard = _rewritten(entry, value)
    time = _TIME_OF_DAY.search(typed) if isinstance(value, date) else None
    if time and time[0].strip() not in standard:
        first, newline, rest = standard.partition("\n")
        return first.replace(str(value), f"{value} # {time[0].strip()}", 1) + newline + rest
    return standard


def _rewritten(entry: Field, value: object) -> str:
    """The lines that give the field this value, with the comments that it had."""
    beside, *below = _comments(entry)
    lines = [beside.strip()]
    if value is not None:
        lines = field_text(entry.name, value).split("\n")
        lines[0] += beside
    lines += map(str.strip, below)
    return "\n".join(filter(None, lines))


def _own_lines(entry: Field) -> list[str]:
    return entry.typed.split("\n")[: entry.last_line - entry.first_line + 1]


def _comments(entry: Field) -> list[str]:
    """The comment on each of the field's lines, with the spaces before it."""
    values, comments = [], []
    for line in _own_lines(entry):
        # The space lets the pattern find a comment at the very start of the line.
        if match := _COMMENTED.fullmatch(f" {line}"):
            value, comment = match.groups()
            values.append(value[1:])
            comments.append(match.string[len(value.rstrip()) :] if comment else "")
    # If the value reads differently without them, they were no comments, as in `title: Fix #12`.
    with suppress(ValueError):
        if read_value(entry.name, "\n".join(values)).value == entry.value:
            return comments
    return [""]


def field_text(name: str, value: object) -> str:
    """YAML that is quoted only where a reader would otherwise take it for something else."""
    if isinstance(value, list) and value and all(isinstance(item, dict) and item for item in value):
        return _list_of_mappings(name, value)
    flow_style = None if isinstance(value, list) else False
    line = _dump({name: value}, default_flow_style=flow_style)
    if len(line.splitlines()) == 1:
        return line
    return f"{name}: " + _dump(value, default_flow_style=True, default_style='"')


def _list_of_mappings(name: str, mappings: list[dict[str, object]]) -> str:
    """With a line for each key, since people edit these by hand."""
    lines = [f"{name}:"]
    for mapping in mappings:
        indent = "  - "
        for key, value in mapping.items():
            lines.append(indent + field_text(key, value).replace("\n", "\n    "))
            indent = "    "
    return "\n".join(lines)


def _dump(value: object, **style: Any) -> str:
    text = yaml.safe_dump(value, allow_unicode=True, sort_keys=False, width=math.inf, **style)
    return str(text).rstrip("\n")
