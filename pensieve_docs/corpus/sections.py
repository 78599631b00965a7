"""Headings: their anchors, and which of the format's sections each one opens."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from pensieve_docs.corpus.note import Heading, Note
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text import lazy_re

# "2. Context (背景)" and "Decision: use SQLite" each name a section in one of their parts.
_BETWEEN_PARTS = lazy_re.compile(
    r"[()（）\[\]【】/|:：—–、]| - |(?<=[a-z]) (?=[一-鿿])|(?<=[一-鿿]) (?=[a-z])"
)
# By a browser or the repository's host: the top, some words, lines of the source, or a footnote.
_SERVED_ANYWAY = lazy_re.compile(
    r"(?i:top|readme|readme-ov-file)?(?::~:.*)?|L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|lines-\d[\d:,]*"
    r"|(?:user-content-)?fn(?:ref)?[-:].+"
)


@lru_cache(maxsize=4096)
def slug(text: str) -> str:
    """Return GitHub's anchor for a heading, less leading underscores, which Material's ids have."""
    lowered = unicodedata.normalize("NFC", text).strip().lower()
    return re.sub(r"[^\w\s-]", "", re.sub(r"\s", "-", lowered)).lstrip("_")


def anchor_in(note: Note, fragment: str) -> str | None:
    """Return the anchor that `#fragment` names: an id, a heading, or `Heading#One below it`."""
    # GitHub's own spelling of an id, and the words that a browser is to mark.
    fragment = fragment.partition(":~:")[0].removeprefix("user-content-")
    if fragment in note.anchors:
        return fragment
    heading = _heading_named(note.headings, fragment)
    if not heading and "#" in fragment:
        heading = _nested_heading(note.headings, fragment.split("#"))
    if heading:
        return heading.anchor
    wanted = (fragment.casefold(), slug(fragment))
    return next((anchor for anchor in note.anchors if anchor.casefold() in wanted), None)


def lacks_place(note: Note, fragment: str) -> bool:
    """Tell whether `#fragment` names nothing, here or wherever else the note is shown."""
    if not note.readable or anchor_in(note, fragment) or _SERVED_ANYWAY.fullmatch(fragment):
        return False
    return not note.details.has_snippets


def subsections(headings: Sequence[Heading], heading: Heading) -> list[Heading]:
    later = headings[headings.index(heading) + 1 :]
    return list(takewhile(lambda other: other.level > heading.level, later))


def _heading_named(headings: Sequence[Heading], name: str) -> Heading | None:
    if name.startswith("^"):
        return None  # It names a block.
    for anchor in (name, slug(name)):
        for heading in headings:
            if heading.anchor == anchor:
                return heading
    # The heading has an id of its own, or repeats another, or the link spells its punctuation
    # differently: Obsidian leaves some of it out.
    wanted = _letters_and_digits(name)
    for heading in headings:
        text = _letters_and_digits(heading.text)
        if wanted and wanted == text:
            return heading
        # GitHub shows `{#id}` as text, and so makes it a part of the anchor.
        if slug(f"{heading.text} {heading.anchor}") == name:
            return heading
    return None


def _nested_heading(headings: Sequence[Heading], names: list[str]) -> Heading | None:
    heading = None
    for name in names:
        heading = _heading_named(headings, name.strip())
        if not heading:
            return None
        headings = subsections(headings, heading)
    return heading


def _letters_and_digits(text: str) -> str:
    return re.sub(r"[\W_]", "", slug(text))


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text)


def _sections_by_wording() -> dict[str, str]:
    sections = {}
    for name, wordings in SCHEMA.sections.items():
        for wording in wordings:
            sections[_letters(wording.casefold())] = name
    return sections


_SECTION_OF_WORDING = _sections_by_wording()


@lru_cache(maxsize=4096)
def section_named(heading: str) -> str | None:
    """Return the name in `SCHEMA.sections` that a heading's text stands for."""
    for part in _BETWEEN_PARTS.split(heading.casefold()):
        if name := _SECTION_OF_WORDING.get(_letters(part)):
            return name
    return None


def title_heading(note: Note) -> Heading | None:
    """Return the note's first heading, if that is an H1."""
    if note.headings and note.headings[0].level == 1:
        return note.headings[0]
    return None


def find_section(note: Note, name: str) -> Heading | None:
    title = title_heading(note)
    for heading in note.headings:
        if heading is not title and section_named(heading.text) == name:
            return heading
    return None


def section_text(note: Note, heading: Heading, text: str) -> str:
    """Return the lines of `text` below `heading`, with its subsections."""
    lines = text.split("\n")
    for other in note.headings:
        if other.line > heading.line and other.level <= heading.level:
            return "\n".join(lines[heading.line : other.line - 1])
    return "\n".join(lines[heading.line :])
