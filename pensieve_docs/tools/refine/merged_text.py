"""The text of a merged note: the target's own, then a section for each source."""

import re
from collections.abc import Iterator, Mapping

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.frontmatter import Frontmatter, read_block
from pensieve_docs.corpus.sections import title_heading
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import FIELD_SCHEMAS, SCHEMA
from pensieve_docs.text.escape import markdown_block, markdown_code
from pensieve_docs.tools.shared import editor, note_edits

_BOOKKEEPING = {*FIELD_SCHEMAS, "publish", SCHEMA.seeds.stamp_field} - {"description"}
_ATX = re.compile(r"^( {0,3})(#{1,5})(?=\s|$)")
_UNDERLINED = re.compile(r"[^\s#].*+(?<!#)\n(?:=+|-+)\s*")
_DEFINITION = re.compile(r" {0,3}\[([^\[\]]{1,999})\]:\s*(\S.*)")


def join(contents: Mapping[Note, bytes]) -> bytes:
    """Append each later note to the first, as a section."""
    (_, data), *sources = contents.items()
    for note, source in sources:
        for flaw in note.flaws:
            if flaw.code == "FM-101":  # Its fields cannot be told from its text.
                fix = SCHEMA.rules[flaw.code].fix
                raise PensieveError(flaw.message, fix, path=note.path, line=flaw.line)
        data = editor.append(data, _section(note, decode(source, note.path)))
    return data


def changed_anchors(contents: Mapping[Note, bytes]) -> dict[tuple[str, str], str]:
    """Return the new anchor of each heading that now shares its text with an earlier one."""
    (target, data), *sources = contents.items()
    anchors: dict[tuple[str, str], str] = {}
    previous = target
    for note, source in sources:
        end = len(data.splitlines())
        data = editor.append(data, _section(note, decode(source, note.path)))
        merged = note_edits.reread(target, data)
        added = [heading for heading in merged.headings if heading.line > end]
        if not added or added[0].line > end + 2:  # The section's heading follows one blank line.
            cause = "The note ends inside a code block or a comment, which would swallow the next."
            raise PensieveError(cause, "Close it, and merge again.", path=previous.path)
        # From the end, because the section may have gained a heading for its title.
        for old, new in zip(reversed(note.headings), reversed(added), strict=False):
            if old.anchor != new.anchor:
                anchors[note.path, old.anchor] = new.anchor
        previous = note
    return anchors


def refuse_clashing_labels(contents: Mapping[Note, bytes]) -> None:
    """Raise if two notes define one `[1]` or `[^1]`: Markdown would use the first for both."""
    defined: dict[str, Note] = {}
    for note, data in contents.items():
        for label, line in _labels(note, decode(data, note.path)):
            if (first := defined.setdefault(label.casefold(), note)) is not note:
                cause = f"`[{label}]` is also defined in `{first.key}`, so its links would change."
                raise PensieveError(
                    cause, "Rename the label here first.", path=note.path, line=line
                )


def _labels(note: Note, text: str) -> Iterator[tuple[str, int]]:
    in_code = note.lines_in_code()
    for number, line in enumerate(text.split("\n"), 1):
        if number not in in_code and (match := _DEFINITION.match(line)):
            yield match[1], number


def _section(note: Note, text: str) -> str:
    """Return a source one heading level down, below its title and a line on where it came from."""
    block, lines = read_block(text), text.split("\n")
    above, below = lines[: max(block.first_line - 1, 0)], lines[block.last_line :]
    body_start = note.block_lines[1]  # Rewriting `supersedes` may have changed `block`'s length.
    for heading in note.headings:
        if heading.line > body_start:
            _demote(below, heading.line - body_start - 1, heading.level)
        else:
            _demote(above, heading.line - 1, heading.level)
    body = "\n".join([*above, *below]).strip("\n")
    if _opens_with_title(note, body):
        opening, _, body = body.partition("\n")
    else:
        title = str(block.fields.get("title") or note.title)
        opening = editor.heading(" ".join(title.split()), 2)
    origin = f"Merged from {markdown_code(note.key)}"
    if note.created:
        origin += f", created on {note.created}"
    parts = [opening, f"{origin}.", _own_fields(block, lines), body.strip("\n")]
    return "\n\n".join(part for part in parts if part)


def _demote(lines: list[str], index: int, level: int) -> None:
    """Lower a heading by a level.

    An underline leaves a blank line, so that later lines stay put.
    """
    if _ATX.match(lines[index]):
        lines[index] = _ATX.sub(r"\1#\2", lines[index])
    elif _UNDERLINED.fullmatch("\n".join(lines[index : index + 2])):
        lines[index : index + 2] = [f"{'#' * (level + 1)} {lines[index]}", ""]


def _own_fields(block: Frontmatter, lines: list[str]) -> str:
    """Return what the target's frontmatter cannot hold: a description, custom keys, comments."""
    bookkeeping: set[int] = set()
    for entry in block.entries:
        if entry.name in _BOOKKEEPING:
            bookkeeping.update(range(entry.first_line, entry.last_line + 1))
    kept = []
    for number in range(block.first_line + 1, block.last_line):
        line = lines[number - 1]
        has_comment = " #" in line
        if number not in bookkeeping or has_comment:
            kept.append(line)
    text = "\n".join(kept).strip()
    # In a comment, since custom fields and YAML comments are never published.
    return f"%%\n{markdown_block(text, 'yaml')}\n%%" if text else ""


def _opens_with_title(note: Note, body: str) -> bool:
    heading = title_heading(note)
    return heading is not None and heading.text == note.title and body.startswith("## ")
