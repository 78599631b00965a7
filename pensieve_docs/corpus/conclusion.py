"""What a note concludes, in its own words and on one line."""

import re

from pensieve_docs.corpus import hidden_text
from pensieve_docs.corpus.note import Note
from pensieve_docs.corpus.sections import find_section, section_text
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text import lazy_re

_SECTIONS = ("conclusion", "summary", "decision")  # The most pointed first.
_HEADING = lazy_re.compile(r"^ {0,3}#{1,6}(?: .*)?$|^.+\n(?:=+|-{2,}) *$", re.MULTILINE)
_CALLOUT_TITLE = lazy_re.compile(r"^(?: *> *\[![\w-]+\]|!!! |\?\?\?\+? |:::).*", re.MULTILINE)
_BLANK_LINE = lazy_re.compile(r"\n[\s>]*\n")
_RELATIONS = [label for relation in SCHEMA.relations.values() for label in relation.labels]
# A record's status and date, a list of typed links, or only pictures, tags and rules.
_SAYS_NOTHING = lazy_re.compile(
    r"[-*>|:\s]{0,200}+(?:status|date|deciders|authors?|tags|(?:last )?updated|状态|日期|决策者"
    rf"|{'|'.join(_RELATIONS)})[* ]*[:：|]"
    r"|(?>(?:\[?!\[[^\[\]]*\](?:\]?\([^()]*\)){1,2}|!\[\[[^\[\]]*\]\]|</?\w[^<>]*>|\W)*)\Z"
    r"| {0,3}\[[^\[\]]+\]:|\[\[_?to(?:c|sp)_?\]\]\s*\Z|[\w-]+:: ",
    re.IGNORECASE,
)
_QUOTE_MARK = lazy_re.compile(r"^ *> ?", re.MULTILINE)


def conclusion_of(note: Note, body: str) -> str:
    """Return the quotation below the title, the section that says so, or the note's opening."""
    return " ".join(concluding_paragraph(note, body).split()) or note.title


def concluding_paragraph(note: Note, body: str) -> str:
    """Return the conclusion as Markdown, on as many lines as it was typed. It may be empty."""
    if note.included and note.description:  # There, an opening quotation is often an aside.
        return note.description
    return (
        stated_conclusion(note, body)
        or note.description
        or _QUOTE_MARK.sub("", _first_paragraph(_prose(note, body)))
    )


def stated_conclusion(note: Note, body: str) -> str:
    """Return the quotation below the title, or the opening of a section such as Decision."""
    prose = _prose(note, body)
    below_title = _first_paragraph(_before_sections(note, prose))
    if below_title.startswith(">"):
        return _QUOTE_MARK.sub("", below_title)
    for name in _SECTIONS:
        heading = find_section(note, name)
        if heading and (paragraph := _first_paragraph(section_text(note, heading, prose))):
            return _QUOTE_MARK.sub("", paragraph)
    return ""


def says_nothing(paragraph: str) -> bool:
    """Return whether a paragraph is only a status, a date, a list of links or pictures."""
    return bool(_SAYS_NOTHING.match(paragraph))


def _prose(note: Note, body: str) -> str:
    """Empty the code blocks and whatever the page hides, and keep the lines' numbers."""
    lines = hidden_text.blanked(body).split("\n")
    for first, last in note.code_lines:
        lines[first - 1 : last] = [""] * len(lines[first - 1 : last])
    return "\n".join(lines)


def _before_sections(note: Note, body: str) -> str:
    for heading in note.headings:
        if heading.level > 1:
            return "\n".join(body.split("\n")[: heading.line - 1])
    return body


def _first_paragraph(text: str) -> str:
    prose = _CALLOUT_TITLE.sub("", _HEADING.sub("", text))
    for paragraph in _BLANK_LINE.split(prose.strip()):
        if not says_nothing(paragraph):
            return paragraph.strip()
    return ""
