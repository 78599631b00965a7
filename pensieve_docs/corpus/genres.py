"""What kind of document a note is. Delivery, staleness and ranking all ask here.

Our own notes are lessons. An included document is judged by where it lies, then by its headings.
"""

import re
import sys
from enum import StrEnum

from pensieve_docs.corpus.corpus import Corpus
from pensieve_docs.corpus.dates import date_in
from pensieve_docs.corpus.included import families
from pensieve_docs.corpus.note import Note
from pensieve_docs.text import lazy_re

_FIELD = "deliver"

# How the name of a folder or file ends, as in `plans/` and `cache-plan.md`, or how a file's starts.
_RECORD_PATH = lazy_re.compile(
    r"(?:^|[/_. -])"
    r"(?:plans?|planning|proposals?|brainstorms?|roadmaps?|change-?logs?|release[-_ ]?notes"
    r"|archived?|journal|progress|retros?|retrospectives?|post-?mortems?|meetings?|meeting-notes"
    r"|(?:session|work|dev|daily)[-_ ]?log|diary"
    r"|计划|路线图|更新日志)[/.]"
    r"|(?:^|/)_?(?:specs|rfcs?|prds?|blog|posts|releases|reports)/"
    r"|(?:^|/)(?:versioned_docs/|v\d[\d.]*[-_]notes|(?:migration|upgrade)[-_]guide)"
    r"|(?:removal|deprecated|obsolete|dev-notes)/|[-_]audit\.\w+$"
    r"|(?:^|/)(?:spec|rfc|prd)[-_][^/]*$",
    re.IGNORECASE,
)
# Pages that tell those who change the code how to write it.
_CONVENTIONS_PATH = lazy_re.compile(
    r"contributing/|conventions|guidelines|style[-_]?guide", re.IGNORECASE
)
# Without a date, "Code review" or "Static analysis" is as likely a manual.
_REPORT_TITLE = lazy_re.compile(
    r"\b(?:plan|review|audit|report|analysis|investigation|assessment)\b|计划|报告|评审|审计",
    re.IGNORECASE,
)
_CRITERIA_HEADING = lazy_re.compile(r"[\W\d]*(?:acceptance criteria|验收标准)\W*", re.IGNORECASE)
_CAUSE_HEADING = lazy_re.compile(r"\broot causes?\b|根因|根本原因", re.IGNORECASE)
_ADVICE_HEADING = lazy_re.compile(
    r"\b(?:gotchas?|pitfalls?|lessons?|prevention|mistakes|anti-?patterns?|caveats?|invariants?"
    r"|footguns?|don['’]ts)\b|踩坑|陷阱|教训|注意事项",
    re.IGNORECASE,
)


class Genre(StrEnum):
    LESSON = "lesson"  # A fix, a rule, a decision or a warning.
    MANUAL = "manual"  # It describes how things are today.
    RECORD = "record"  # What was meant or done at one time: a plan, a spec, release notes.


def genre_of(corpus: Corpus, note: Note) -> Genre:
    """Return what kind of document the note is. `deliver: true` makes any of them a lesson."""
    if not note.included or _deliver_setting(corpus, note):
        return Genre.LESSON
    family = _family(corpus, note)
    if family.teaches:
        return Genre.LESSON
    if _RECORD_PATH.search(note.path) or _is_ticket(note):
        return Genre.RECORD
    if lesson_lines(corpus, note):
        return Genre.LESSON
    is_dated_report = note.created and _REPORT_TITLE.search(note.title)
    return Genre.RECORD if is_dated_report or date_in(families.stem_of(note.path)) else Genre.MANUAL


def lesson_lines(corpus: Corpus, note: Note) -> list[range]:
    """Return the numbers of the lines that teach.

    In a manual or an instruction file, those are the sections with a heading such as "Gotchas".
    """
    if (
        is_one_lesson(corpus, note)
        or opens_advice(note.title)
        or _CONVENTIONS_PATH.search(note.path)
    ):
        return [range(1, sys.maxsize)]
    sections = []
    for place, heading in enumerate(note.headings):
        if opens_advice(heading.text):
            ends = (
                later.line for later in note.headings[place + 1 :] if later.level <= heading.level
            )
            sections.append(range(heading.line, next(ends, sys.maxsize)))
    return sections


def is_record(corpus: Corpus, note: Note) -> bool:
    """Return whether the note tells of one time, and so claims nothing of today's code."""
    return genre_of(corpus, note) is Genre.RECORD


def is_deliverable(corpus: Corpus, note: Note) -> bool:
    """Return whether a hook may quote the note unasked."""
    return _deliver_setting(corpus, note) is not False and genre_of(corpus, note) is Genre.LESSON


def opens_advice(heading: str) -> bool:
    """Return whether a heading, such as "Gotchas", announces what someone learned."""
    return bool(_ADVICE_HEADING.search(heading))


def is_one_lesson(corpus: Corpus, note: Note) -> bool:
    """Return whether the whole note teaches one thing, unlike a manual with a few warnings."""
    if not note.included or note.layer != "knowledge" or _deliver_setting(corpus, note):
        return True
    family = _family(corpus, note)
    if family is families.INSTRUCTIONS:  # Most of such a file is a tour of the project.
        return False
    if family.teaches or family is families.RECORDS:
        return True
    return any(_CAUSE_HEADING.search(heading.text) for heading in note.headings)


def _is_ticket(note: Note) -> bool:
    """Return whether the document orders one piece of work, wherever it lies."""
    if note.layer != "knowledge" or families.family_by_path(note.path):
        return False  # A decision or an instruction file may list criteria too, and still holds.
    has_criteria = any(_CRITERIA_HEADING.fullmatch(heading.text) for heading in note.headings)
    return has_criteria or note.has_field("assignee")


def _family(corpus: Corpus, note: Note) -> families.Family:
    collection = corpus.collection_of(note.path)
    return families.family_by_path(note.path) or (
        collection.family if collection else families.PLAIN
    )


def _deliver_setting(corpus: Corpus, note: Note) -> bool | None:
    """Return `deliver` from the note's frontmatter, or else from its `[[include]]` table."""
    if note.has_field(_FIELD) and note.fields[_FIELD] in ("true", "false"):
        return bool(note.fields[_FIELD] == "true")
    collection = corpus.collection_of(note.path) if note.included else None
    return collection.deliver if collection else None
