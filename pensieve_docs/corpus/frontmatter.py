"""Finding a note's frontmatter block and splitting it into fields."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

import frontmatter
from frontmatter.default_handlers import BaseHandler

from pensieve_docs.corpus import comments
from pensieve_docs.corpus.fields import is_comment, read_value
from pensieve_docs.corpus.file_text import line_at
from pensieve_docs.corpus.note import Flaw
from pensieve_docs.corpus.publishing import page_marks
from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import FIELD_SCHEMAS, SCHEMA

_BLANK_LINES = r"(?>(?:[ \t]*\n)*)"
_OPENING = re.compile(rf"(?P<above>{_BLANK_LINES}(?:# .*\n{_BLANK_LINES})?)-{{3,}}[ \t]*\n")
# Templates for decision records put a licence or a hint there.
_OPENING_BELOW_COMMENT = re.compile(r"(?P<above>(?>(?:\s*<!--(?s:.*?)-->)+)\s*\n)-{3,}[ \t]*\n")
_TOML_BLOCK = re.compile(rf"({_BLANK_LINES})\+{{3}}[ \t]*\n((?s:.*?))^\+{{3}}[ \t]*$", re.MULTILINE)
_TOML_KEY = re.compile(r"""[ \t]*(\[*)[ \t]*["']?([\w -]+?)["']?[ \t]*[=.\]]""")
_CLOSING = re.compile(r"^(?:-{3,}|\.{3})[ \t]*$", re.MULTILINE)
_FIELD = re.compile(r"""(["']?)(\w[\w .$/-]{0,79}?)\1[ \t]*([:：])(.*)""")
_CONTINUATION = re.compile(r"[ \t#\]}]|-(?:\s|$)|$")
_END_OF_FIELDS = re.compile(r"\n[ \t]*\n|\n(?=# )")


@dataclass
class Field:
    """One field and the lines that it takes, so that an edit can splice just those."""

    name: str
    first_line: int
    last_line: int
    typed: str  # All that follows the colon.
    value: Any = None
    quirks: list[str] = field(default_factory=list)


@dataclass
class Frontmatter:
    """A note's frontmatter. With none, `first_line` and `last_line` are 0."""

    first_line: int = 0
    last_line: int = 0
    entries: list[Field] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)
    flaws: list[Flaw] = field(default_factory=list)
    publish: bool = True
    is_toml: bool = False

    @property
    def visible_fields(self) -> dict[str, Any]:
        """The fields without `%%comments%%`, to show. An edit must start from `fields`."""
        visible = dict(self.fields)
        for entry in self.entries:
            # In a guard's pattern, `%%` is what it matches.
            if "%%" in entry.typed and entry.name in visible and entry.name != "guards":
                visible[entry.name] = _without_comments(visible[entry.name])
        return visible


def read_block(text: str, *, included: bool = False) -> Frontmatter:
    """Read whatever can be read, and list what is wrong. May raise `UnreadableError`.

    An `included` document need not have a block, so there a `---` may be a horizontal rule.
    """
    handler = _LooseHandler(text, included)
    block = handler.block
    block.fields, _ = frontmatter.parse(text, handler=handler)
    block.publish = _allows_publishing(block, text, included)
    return block


def _allows_publishing(block: Frontmatter, text: str, included: bool) -> bool:
    """Return whether the text may be published. Record a flaw for a setting outside the block."""
    doubts = [flaw for flaw in block.flaws if flaw.code in ("FM-101", "FM-103")]
    # What we could not read may have been meant to withhold the note. Other tools accept values
    # that are not YAML, though, and in their files one such value leaves the other fields certain.
    if any(not (included and flaw.subject) for flaw in doubts):
        return False
    if not block.first_line:
        return not page_marks.withheld_without_block(text)

    lines = text.split("\n", block.last_line)
    inside, below = "\n".join(lines[: block.last_line]), "".join(lines[block.last_line :])
    if (position := page_marks.stray_setting(below)) is not None:
        line = block.last_line + line_at(below, position)
        message = f"This field is outside the frontmatter, which ends on line {block.last_line}."
        fix = "Keep one `---` above all the fields, and one below them."
        block.flaws.append(Flaw("FM-103", line, message, fix=fix))
        return False
    if not block.entries and page_marks.withheld_without_block(below):
        return False  # The second `---` was probably meant to open the block.
    return not page_marks.withheld_by_block(inside)


class _LooseHandler(BaseHandler):
    """Keeps scalars as text and records lines, where the stock YAML handler does neither."""

    FM_BOUNDARY = _CLOSING

    def __init__(self, text: str, included: bool) -> None:
        super().__init__()
        self._text = text  # `parse` strips what it hands to `split`, which would shift the lines.
        self._included = included
        self.block = Frontmatter()

    def split(self, text: str) -> tuple[str, str]:
        text, block = self._text, self.block
        if toml := _TOML_BLOCK.match(text):
            block.first_line, block.last_line = (
                line_at(text, toml.end(1)),
                line_at(text, toml.end()),
            )
            block.is_toml = True
            return self._within_limit(toml[2]), text[toml.end() :]
        opening = self._opening()
        if not opening:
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
            inside = _END_OF_FIELDS.split(inside, maxsplit=1)[0].rstrip("\n")
            block.last_line = block.first_line + inside.count("\n") + 1
            block.flaws.append(Flaw("FM-101", block.first_line, "The frontmatter is not closed."))
        return self._within_limit(inside), text[opening.end() + len(inside) :]

    def load(self, fm: str) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        flaws = self.block.flaws
        if self.block.is_toml:
            self._read_toml(fm)
        else:
            self._split_into_fields(fm)
        for entry in self.block.entries:
            name, line = entry.name, entry.first_line
            if name in fields:
                flaws.append(Flaw("FM-103", line, f"`{name}` is given twice.", name))
                continue
            try:
                entry.value, quirk = read_value(name, entry.typed)
            except ValueError as error:
                flaws.append(Flaw("FM-103", line, f"`{name}` {error}.", name))
                continue
            fields[name] = entry.value
            if quirk and not self.block.is_toml:
                entry.quirks.append(quirk)
            for each in entry.quirks:
                flaws.append(Flaw("FM-105", line, f"`{name}` {each}", name))
        return fields

    def _within_limit(self, inside: str) -> str:
        if len(inside) > (limit := SCHEMA.limits.frontmatter_characters):
            cause = f"The frontmatter is longer than the limit of {limit:,} characters."
            remedy = "Move long text into the body."
            raise UnreadableError(cause, remedy, line=self.block.first_line)
        return inside

    def _read_toml(self, inside: str) -> None:
        """Give each value to `read_value` in YAML's spelling, so that it means the same."""
        import tomllib

        first_line = self.block.first_line
        try:
            table = tomllib.loads(inside)
        except (ValueError, RecursionError) as error:
            problem, _, place = str(error).partition(" (at line ")
            line = first_line + int(place.partition(",")[0] or 0)
            fix = 'Write each field once, as `name = "value"`.'
            self.block.flaws.append(Flaw("FM-103", line, f"This is not TOML: {problem}.", fix=fix))
            return
        lines: dict[str, int] = {}
        for number, typed in enumerate(inside.split("\n"), first_line + 1):
            if key := _TOML_KEY.match(typed):
                lines.setdefault(key[2], number)
        for name, value in table.items():
            line = lines.get(name, first_line)
            typed = json.dumps(value, ensure_ascii=False, default=str)
            self.block.entries.append(Field(_standard_name(name), line, line, f" {typed}"))

    def _opening(self) -> re.Match[str] | None:
        """Return the `---` that opens the block, and what is above it.

        None if it is only a rule.
        """
        text = self._text
        opening = _OPENING.match(text)
        if not opening and self._included:
            opening = _OPENING_BELOW_COMMENT.match(text)
        if not opening:
            return None
        if opening["above"].strip():
            names = _field_names_at(text, opening.end())
            is_block = any(name.lower() in (*FIELD_SCHEMAS, "date") for name in names)
        elif self._included:
            closing = _CLOSING.search(text, opening.end())
            inside = text[opening.end() : closing.start() if closing else None]
            is_block = not _runs_into_prose(f"\n\n{inside}") or _opens_with_field(inside)
        else:
            is_block = True
        return opening if is_block else None

    def _split_into_fields(self, inside: str) -> None:
        entries = self.block.entries
        for number, line in enumerate(inside.split("\n"), self.block.first_line + 1):
            if match := _FIELD.match(line):
                entries.append(_field(match, number))
                continue
            is_content = line.strip() and not is_comment(line)
            if entries and _CONTINUATION.match(line):
                entries[-1].typed += f"\n{line}"
                if is_content:
                    entries[-1].last_line = number
            elif is_content:
                self.block.flaws.append(Flaw("FM-103", number, "This line is not `name: value`."))
                return


def _field(match: re.Match[str], line: int) -> Field:
    _, name, colon, typed = match.groups()
    entry = Field(_standard_name(name), line, line, typed)
    if entry.name != name:
        entry.quirks.append(f"is written as `{name}`")
    if colon != ":" or typed[:1].strip(" "):
        entry.quirks.append("needs an ASCII colon and a space")
    return entry


def _standard_name(name: str) -> str:
    standard = name.lower().replace("-", "_").replace(" ", "_")
    return standard if standard in FIELD_SCHEMAS or standard == "publish" else name


def _absent(text: str) -> Flaw:
    """Return the flaw of a note that opens with no block.

    One below other text is not absent: adding a second would overrule its fields.
    """
    above, *below = _CLOSING.split(text, maxsplit=2)
    if len(below) == 2 and "\nid:" in below[0] and not re.search("```|~~~", above):
        fix = "Move that text below the closing `---`."
        return Flaw("FM-103", line_at(text, len(above)), "Text precedes the frontmatter.", fix=fix)
    return Flaw("FM-102", 1, "The note has no frontmatter.")


def _field_names_at(text: str, position: int) -> list[str]:
    """Return the names of the fields from `position` down to the first blank line."""
    paragraph = f"\n{text[position : position + SCHEMA.limits.frontmatter_characters]}"
    names = []
    for line in paragraph.partition("\n\n")[0].split("\n"):
        if match := _FIELD.match(line):
            names.append(match[2])
    return names


def _opens_with_field(inside: str) -> bool:
    for line in inside.split("\n"):
        if not _CONTINUATION.match(line):
            return bool(_FIELD.match(line))
    return False


def _runs_into_prose(inside: str) -> bool:
    """Return whether the `---` that seems to close the block is a horizontal rule in the body."""
    for line in inside.partition("\n\n")[2].split("\n"):
        if not (_FIELD.match(line) or _CONTINUATION.match(line) or is_comment(line)):
            return True
    return False


def _without_comments(value: Any) -> Any:
    if isinstance(value, str):
        return comments.removed_from_value(value).strip()
    if isinstance(value, list):
        return [_without_comments(item) for item in value]
    if isinstance(value, dict):
        return {name: _without_comments(item) for name, item in value.items()}
    return value
