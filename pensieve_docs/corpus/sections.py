"""Headings: their anchors, and which of the format's sections each one opens."""

import re
import unicodedata
from functools import lru_cache

from pensieve_docs.corpus.note import Heading, Note
from pensieve_docs.schema import SCHEMA

# "2. Context (背景)" and "Decision: use SQLite" each name a section in one of their parts.
_BETWEEN_PARTS = re.compile(
    r"[()（）\[\]【】/|:：—–、]| - |(?<=[a-z]) (?=[一-鿿])|(?<=[一-鿿]) (?=[a-z])"
)


@lru_cache(maxsize=4096)
def slug(text: str) -> str:
    """GitHub's anchor for a heading, less leading underscores: Material's own ids have those."""
    lowered = unicodedata.normalize("NFC", text).strip().lower()
    return re.sub(r"[^\w\s-]", "", re.sub(r"\s", "-", lowered)).lstrip("_")


def anchor_in(note: Note, fragment: str) -> str | None:
    """The anchor that a link's `#fragment` names, by a heading's text or by its slug."""
    anchors = {heading.anchor for heading in note.headings}.union(note.anchors)
    return next((anchor for anchor in (fragment, slug(fragment)) if anchor in anchors), None)


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text)


_SECTION_OF_WORDING = {
    _letters(wording.casefold()): name
    for name, wordings in SCHEMA.sections.items()
    for wording in wordings
}


@lru_cache(maxsize=4096)
def section_named(heading: str) -> str | None:
    """The name in `SCHEMA.sections` that a heading's text stands for."""
    parts = map(_letters, _BETWEEN_PARTS.split(heading.casefold()))
    return next(filter(None, map(_SECTION_OF_WORDING.get, parts)), None)


def title_heading(note: Note) -> Heading | None:
    """The H1 that repeats the note's title, if the body opens with one."""
    first = note.headings[0] if note.headings else None
    return first if first and first.level == 1 else None


def find_section(note: Note, name: str) -> Heading | None:
    headings = note.headings[1:] if title_heading(note) else note.headings
    return next((heading for heading in headings if section_named(heading.text) == name), None)


def section_text(note: Note, heading: Heading, text: str) -> str:
    """The lines of `text` below `heading`, with its subsections."""
    later = (other for other in note.headings if other.line > heading.line)
    end = next((other.line - 1 for other in later if other.level <= heading.level), None)
    return "\n".join(text.split("\n")[heading.line : end])
