"""Edits of a note from bytes to bytes, which leave alone every byte that they are not about.

Each takes a file that `corpus.file_text.decode` accepts, and counts lines and columns as it does.
New text has LF line ends, and takes on the file's own. Frontmatter changes one field at a time, so
that comments and the order of keys survive.
"""

import math
import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

import yaml

from pensieve_docs import git
from pensieve_docs.corpus import Note, Project
from pensieve_docs.corpus.dates import date_readings
from pensieve_docs.corpus.fields import MARKDOWN_COMMENT, read_value
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.frontmatter import Field, Frontmatter, read_block
from pensieve_docs.corpus.layout import Place
from pensieve_docs.corpus.parse import read_note
from pensieve_docs.corpus.sections import find_section, section_named, section_text
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import FIELD_SCHEMAS, REQUIRED_FIELDS, SCHEMA
from pensieve_docs.system import clock
from pensieve_docs.text.escape import markdown_literal
from pensieve_docs.tools.shared import note_names

_ORDER = list(FIELD_SCHEMAS)
_QUOTED = r""""(?>(?:[^"\\]|\\.)*)"|'[^']*+'"""
_COMMENT = rf"[ \t]#.*|{MARKDOWN_COMMENT}"
_PLAIN_WORDS = re.compile(r"\w(?:[\w ./-]{0,100}\w)?")
_COMMENTED = re.compile(rf"((?>(?:{_QUOTED}|(?!{_COMMENT}).)*))({_COMMENT})?")
_TIME_OF_DAY = re.compile(r"(?<!\d)\d{1,2}:\d\d[^\n\"'#<]*")
_FENCE = "---"

_MARKUP = re.compile(r"[<\[\\*~]|&#?\w+;|#$|\b_|\$.*\$|==.*==")
_CHINESE = re.compile("[一-鿿]")


class Span(NamedTuple):
    """`text` in place of the columns from `start` up to `end` of one line."""

    line: int
    start: int
    end: int
    text: str


def replace_spans(data: bytes, spans: Iterable[Span]) -> bytes:
    """Replace each span. They refer to `data` as it is, and must not overlap."""
    bom, lines = _split(data)
    by_line = defaultdict[int, list[Span]](list)
    for span in sorted(spans):
        by_line[span.line].append(span)
    for number, in_line in by_line.items():
        old, pieces, done = lines[number - 1].decode(), [], 0
        for span in in_line:
            pieces += [old[done : span.start], span.text]
            done = span.end
        lines[number - 1] = "".join([*pieces, old[done:]]).encode()
    return bom + b"".join(lines)


def replace_lines(data: bytes, first: int, last: int, text: str) -> bytes:
    """Put whole lines in place of `first` to `last`. With `last == first - 1`, insert them."""
    bom, lines = _split(data)
    above, below = lines[: first - 1], lines[last:]
    ending = _ending(reversed(lines[:first]))
    new = [line + ending for line in text.encode().splitlines()]
    if new and above and not above[-1].endswith((b"\n", b"\r")):
        above[-1] += ending
    return bom + b"".join([*above, *new, *below])


def append(data: bytes, text: str) -> bytes:
    """Add `text` at the end, after a blank line."""
    _, lines = _split(data)
    gap = "\n" if lines and lines[-1].strip() else ""
    return replace_lines(data, len(lines) + 1, len(lines), gap + text)


def holds_lines(data: bytes, text: str) -> bool:
    """Return whether the lines of `text` follow one another in the file, blank lines aside."""

    def joined(lines: Iterable[bytes]) -> bytes:
        return b"\n".join([b"", *filter(None, map(bytes.rstrip, lines)), b""])

    return joined(text.encode().splitlines()) in joined(_split(data)[1])


def _split(data: bytes) -> tuple[bytes, list[bytes]]:
    bom = BOM_UTF8 if data.startswith(BOM_UTF8) else b""
    return bom, data[len(bom) :].splitlines(keepends=True)


def _ending(nearest_first: Iterable[bytes]) -> bytes:
    """Return the line end of the first of these lines that has one."""
    for line in nearest_first:
        if ending := line[len(line.rstrip(b"\r\n")) :]:
            return ending
    return b"\n"


def fields_of(data: bytes, path: str) -> dict[str, Any]:
    """Return the fields as typed. Those of a `Note` are masked, so must never be written back."""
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
    """Drop the blank lines above the frontmatter, and move a title there below it."""
    text = decode(data, path)
    block = read_block(text)
    if block.first_line <= 1:
        return data
    *above, _ = text.split("\n", block.first_line - 1)
    if heading := "\n".join(above).lstrip():
        data = replace_lines(data, block.last_line + 1, block.last_line, f"{heading}\n")
    return replace_lines(data, 1, block.first_line - 1, "")


def _editable_block(data: bytes, path: str) -> Frontmatter:
    block = read_block(decode(data, path))
    for flaw in block.flaws:
        if flaw.code in ("FM-101", "FM-103") and not flaw.subject:
            raise PensieveError(
                flaw.message, SCHEMA.rules[flaw.code].fix, path=path, line=flaw.line
            )
    return block


def _set_toml_fields(
    data: bytes, block: Frontmatter, values: Mapping[str, object], path: str
) -> bytes:
    import tomlkit

    lines = decode(data, path).split("\n")[block.first_line : block.last_line - 1]
    document = tomlkit.parse("\n".join([*lines, ""]))
    for name, value in values.items():
        if value is None:
            document.pop(name, None)
        else:
            document[name] = value
    return replace_lines(data, block.first_line + 1, block.last_line - 1, document.as_string())


def _set_field(data: bytes, block: Frontmatter, name: str, value: object) -> bytes:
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


def _line_for(name: str, block: Frontmatter) -> int:
    """Return the line for a new field: below the ones that usually come before it."""
    if name not in _ORDER:
        return block.last_line
    earlier = _ORDER[: _ORDER.index(name)]
    ends = [entry.last_line for entry in block.entries if entry.name in earlier]
    return max(ends, default=block.first_line) + 1


def _standard_form(entry: Field) -> str:
    """Rewrite one field as standard YAML, keeping its comments."""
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
    """Return the lines that give the field this value, with the comments that it had."""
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
    """Return the comment on each of the field's lines, with the spaces before it."""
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
    """Write a field as YAML, quoted only where a reader would take it for something else."""
    if isinstance(value, list) and value and all(isinstance(item, dict) and item for item in value):
        return _list_of_mappings(name, value)
    # PyYAML is slow to write, and the site has a copy of every note's fields.
    items = value if isinstance(value, list) else [value]
    if all(map(_needs_no_quotes, [name, *items])):
        listed = ", ".join(map(str, items))
        return f"{name}: [{listed}]" if isinstance(value, list) else f"{name}: {listed}"
    flow_style = None if isinstance(value, list) else False
    line = _dump({name: value}, default_flow_style=flow_style)
    if len(line.splitlines()) == 1:
        return line
    return f"{name}: " + _dump(value, default_flow_style=True, default_style='"')


def _needs_no_quotes(value: object) -> bool:
    """Tell whether it is a date, or plain words that YAML takes for no number or constant."""
    if not isinstance(value, str):
        return type(value) is date
    if not _PLAIN_WORDS.fullmatch(value):
        return False
    constants = yaml.SafeLoader.yaml_implicit_resolvers.get(value[0], ())
    return not any(pattern.match(value) for _, pattern in constants)


def _list_of_mappings(name: str, mappings: list[dict[str, object]]) -> str:
    """Write a list of mappings with a line for each key, since people edit these by hand."""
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


class Dates(NamedTuple):
    """The first and the last commit of a file."""

    first: date
    last: date


def git_dates(project: Project, folder: str) -> dict[str, Dates]:
    """Return the dates of each committed file below `folder`, by path. Empty without git."""
    dates: dict[str, Dates] = {}
    entries = git.read_log(project.root, paths=[folder], renames=git.NEVER, merges=False)
    with suppress(git.GitError):
        for entry in entries:
            for change in entry.changes if entry.date != date.min else ():
                first, last = dates.get(change.path, (entry.date, entry.date))
                dates[change.path] = Dates(min(first, entry.date), max(last, entry.date))
    return dates


def fill_frontmatter(
    data: bytes, path: str, place: Place, *, dates: Dates | None, taken_ids: Container[str]
) -> bytes:
    """Add the required fields that are absent or empty. An unreadable file is left as it is.

    Raises `PensieveError` if the block is too broken to edit.
    """
    note = read_note(path, place, data)
    if not note.readable:
        return data
    created = note.created or _created(note, dates)
    derived: dict[str, object] = {
        "id": note_names.id_for(note.key, taken_ids),
        "type": note.layer,
        "title": note.title,
        "status": "draft" if note.short_term else "active",
        "created": created,
        "tags": [note.layer],
    }
    unreadable = {flaw.subject for flaw in note.flaws if flaw.code == "FM-103"}
    values = {}
    for name in REQUIRED_FIELDS:
        if not note.fields.get(name) and name not in unreadable:
            values[name] = derived[name]
    if "created" in values and not note.has_field("updated") and dates and dates.last > created:
        values["updated"] = dates.last
    return set_fields(data, values, path) if values else data


def _created(note: Note, dates: Dates | None) -> date:
    """Return the date in its name, else of its first commit, else today. Never after `updated`."""
    named = date_readings(note.name[: len("YYYY-MM-DD")])
    if len(named) == 1:
        created = named[0]
    elif dates:
        created = dates.first
    else:
        created = clock.today()
    return min(created, note.updated or created)


def heading(title: str, level: int = 1) -> str:
    """Return a heading that renders as the title, escaped only if it has to be."""
    outside_code = re.sub("`[^`]*`", "", title)
    if _MARKUP.search(outside_code):
        title = markdown_literal(title)
    return f"{'#' * level} {title}"


def has_chinese(text: str) -> bool:
    return bool(_CHINESE.search(text))


def add_links(data: bytes, note: Note, links: Iterable[tuple[str, str]]) -> bytes:
    """List each relation and target under Context Links. `note` is the reading of `data`."""
    # The schema lists each English wording first, and the Chinese one second.
    language, colon = (1, "：") if has_chinese(note.title) else (0, ": ")
    items = ""
    for relation, target in links:
        items += f"- {SCHEMA.relations[relation].labels[language]}{colon}[[{target}]]\n"
    if not items:
        return data
    if found := find_section(note, "links"):
        listed = section_text(note, found, decode(data, note.path)).rstrip()
        last_line = found.line
        if listed:
            last_line += listed.count("\n") + 1
        return replace_lines(data, last_line + 1, last_line, items)
    section = f"## {SCHEMA.sections['links'][language]}\n\n{items}"
    # Above the other sections, so that what is appended later does not land among the links.
    for other in note.headings:
        if other.level == 2 and section_named(other.text) != "conclusion":
            return replace_lines(data, other.line, other.line - 1, f"{section}\n")
    return append(data, section)
