"""What a note concludes, in its own words and on one line."""

import re

from pensieve_docs.corpus.file_text import without_html_comments
from pensieve_docs.corpus.note import Note
from pensieve_docs.corpus.sections import find_section, section_text

_SECTIONS = ("conclusion", "summary", "decision")  # The most pointed first.
_HEADING = re.compile(r"^ {0,3}#{1,6}(?: .*)?$|^.+\n(?:=+|-{2,}) *$", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n\s*\n")
# How other tools' records open: a list or table of their status and date.
_METADATA = re.compile(
    r"[-*>|:\s]{0,200}+(?:status|date|deciders|状态|日期)[* ]*[:：|]", re.IGNORECASE
)
_QUOTE_MARK = re.compile(r"^ *> ?", re.MULTILINE)


def conclusion_of(note: Note, body: str) -> str:
    """A quotation below the title, else the section that says so, else how the note opens."""
    below_title = _first_paragraph(_before_sections(note, body))
    if below_title.startswith(">"):
        return _one_line(below_title)
    for name in _SECTIONS:
        heading = find_section(note, name)
        if heading and (paragraph := _first_paragraph(section_text(note, heading, body))):
            return _one_line(paragraph)
    return _one_line(note.description or _first_paragraph(body)) or note.title


def _before_sections(note: Note, body: str) -> str:
    for heading in note.headings:
        if heading.level > 1:
            return "\n".join(body.split("\n")[: heading.line - 1])
    return body


def _first_paragraph(text: str) -> str:
    prose = _HEADING.sub("", without_html_comments(text, keep_lines=False))
    for paragraph in _BLANK_LINE.split(prose.strip()):
        if not _METADATA.match(paragraph):
            return paragraph
    return ""


def _one_line(paragraph: str) -> str:
    return " ".join(_QUOTE_MARK.sub("", paragraph).split())
