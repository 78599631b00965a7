"""The little that tools write into a body: a title, and typed links."""

import re
from collections.abc import Iterable

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.sections import find_section, section_named, section_text
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text.escape import markdown_literal
from pensieve_docs.tools.editor.splice import append, replace_lines

_MARKUP = re.compile(r"[<\[\\*~]|&#?\w+;|#$|\b_|\$.*\$|==.*==")
_CHINESE = re.compile("[一-鿿]")


def heading(title: str, level: int = 1) -> str:
    """A heading that renders as the title, escaped only if it has to be."""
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
