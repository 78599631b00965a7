"""Finding a note's frontmatter block and splitting it into fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import frontmatter
from frontmatter.default_handlers import BaseHandler

from pensieve_docs.corpus.fields import is_comment, read_value
from pensieve_docs.corpus.file_text import line_at
from pensieve_docs.corpus.note import Flaw
from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import FIELD_SCHEMAS, SCHEMA

_OPENING = re.compile(r"(?P<above>(?>(?:[ \t]*\n)*)(?:# .*\n(?>(?:[ \t]*\n)*))?)-{3,}[ \t]*\n")
_CLOSING = re.compile(r"^(?:-{3,}|\.{3})[ \t]*$", re.MULTILINE)
_FIELD = re.compile(r"""(["']?)(\w[\w .$/-]{0,79}?)\1[ \t]*([:：])(.*)""")
_CONTINUATION = re.compile(r"[ \t#\]}]|-(?:\s|$)|$")
_PUBLISH = re.compile(r"""^[ \t"']*publish[ \t"']*[:：=](.*)""", re.IGNORECASE | re.MULTILINE)
_YES = re.compile(r"""\s*(["']?)(?:true|yes)\1\s*(?:#.*)?""", re.IGNORECASE)


@dataclass
class Entry:
    """One field and the lines that it takes, so that an edit can splice just those."""

    name: str
    first_line: int
    last_line: int
    typed: str  # All that follows the colon.
    value: Any = None
    quirks: list[str] = field(default_factory=list)


@dataclass
class Block:
    """A note's frontmatter. With none, `first_line` and `last_line` are 0."""

    first_line: int = 0
    last_line: int = 0
    entries: list[Entry] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)
    flaws: list[Flaw] = field(default_factory=list)
    publish: bool = True


def read_block(text: str) -> Block:
    """Read whatever can be read, and list what is wrong. May raise `UnreadableError`."""
    handler = _LooseHandler(text)
    block = handler.block
    block.fields, _ = frontmatter.parse(text, handler=handler)
    # Read from the text, so that a typing slip in or around the block cannot publish a secret.
    is_broken = any(flaw.code != "FM-105" for flaw in block.flaws)
    searched = (
        text if is_broken else "\n".join(text.split("\n", block.last_line)[: block.last_line])
    )
    block.publish = all(_YES.fullmatch(value.rstrip()) for value in _PUBLISH.findall(searched))
    return block


class _LooseHandler(BaseHandler):
    """Keeps scalars as text and records lines, where the stock YAML handler does neither."""

    FM_BOUNDARY = _CLOSING

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text  # `parse` strips what it hands to `split`, which would shift the lines.
        self.block = Block()

    def split(self, text: str) -> tuple[str, str]:
        text, block = self._text, self.block
        opening = _OPENING.match(text)
        if not opening or (
            opening["above"].strip() and not _starts_with_field(text, opening.end())
        ):
            block.flaws.append(_absent(text))
            return "", text
        block.first_line = line_at(text, opening.end("above"))
        if opening["above"]:
            block.flaws.append(Flaw("FM-105", block.first_line, "the block is not at the top"))

        closing = _CLOSING.search(text, opening.end())
        inside = text[opening.end() : closing.start() if closing else None]
        if closing and not _runs_into_prose(inside):
            block.last_line = line_at(text, closing.start())
        else:
            inside = re.split(r"\n[ \t]*\n|\n(?=# )", inside, maxsplit=1)[0].rstrip("\n")
            block.last_line = block.first_line + inside.count("\n") + 1
            block.flaws.append(Flaw("FM-101", block.first_line, "The frontmatter is not closed."))
        if len(inside) > (limit := SCHEMA.limits.frontmatter_characters):
            cause = f"The frontmatter is longer than the limit of {limit:,} characters."
            raise UnreadableError(cause, "Move long text into the body.", line=block.first_line)
        return inside, text[opening.end() + len(inside) :]

    def load(self, fm: str) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        self.block.entries = list(self._entries(fm))
        for entry in self.block.entries:
            name, line = entry.name, entry.first_line
            if name in fields:
                self.block.flaws.append(Flaw("FM-103", line, f"`{name}` is given twice.", name))
                continue
            try:
                entry.value, quirk = read_value(name, entry.typed)
            except ValueError as error:
                self.block.flaws.append(Flaw("FM-103", line, f"`{name}` {error}.", name))
                continue
            fields[name] = entry.value
            entry.quirks += [quirk] if quirk else []
            self.block.flaws += [Flaw("FM-105", line, f"`{name}` {q}", name) for q in entry.quirks]
        return fields

    def _entries(self, inside: str) -> Iterator[Entry]:
        entry = None
        for number, line in enumerate(inside.split("\n"), self.block.first_line + 1):
            if match := _FIELD.match(line):
                yield (entry := _entry(match, number))
                continue
            is_content = line.strip() and not is_comment(line)
            if entry and _CONTINUATION.match(line):
                entry.typed += f"\n{line}"
                entry.last_line = number if is_content else entry.last_line
            elif is_content:
                self.block.flaws.append(Flaw("FM-103", number, "This line is not `name: value`."))
                return


def _entry(match: re.Match[str], line: int) -> Entry:
    _, name, colon, typed = match.groups()
    entry = Entry(name, line, line, typed)
    standard = name.lower().replace("-", "_").replace(" ", "_")
    if standard != name and (standard in FIELD_SCHEMAS or standard == "publish"):
        entry.name = standard
        entry.quirks.append(f"is written as `{name}`")
    if colon != ":" or typed[:1].strip(" "):
        entry.quirks.append("needs an ASCII colon and a space")
    return entry


def _absent(text: str) -> Flaw:
    """A block below other text is not absent: adding a second one would overrule its fields."""
    above, *below = _CLOSING.split(text, maxsplit=2)
    if len(below) == 2 and "\nid:" in below[0] and not re.search("```|~~~", above):
        fix = "Move that text below the closing `---`."
        return Flaw("FM-103", line_at(text, len(above)), "Text precedes the frontmatter.", fix=fix)
    return Flaw("FM-102", 1, "The note has no frontmatter.")


def _starts_with_field(text: str, position: int) -> bool:
    """Tells frontmatter below an H1 from a horizontal rule there."""
    fields = re.match(
        r"(?:.+\n)*", text[position : position + SCHEMA.limits.frontmatter_characters]
    )
    lines = fields[0].split("\n") if fields else []
    return any(
        (match := _FIELD.match(line)) and match[2].lower() in FIELD_SCHEMAS for line in lines
    )


def _runs_into_prose(inside: str) -> bool:
    """Whether the `---` that seems to close the block is a horizontal rule in the body."""
    after_gap = inside.partition("\n\n")[2].split("\n")
    return any(not _FIELD.match(line) and not _CONTINUATION.match(line) for line in after_gap)
