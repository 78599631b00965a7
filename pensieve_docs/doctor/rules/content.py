"""What a note's text holds or lacks: secrets, conflicts, a decision's sections, old scripts."""

import re
from collections.abc import Iterator

from pensieve_docs.corpus import Note, comments
from pensieve_docs.corpus.file_text import blank_out, line_at
from pensieve_docs.corpus.sections import find_section, section_text
from pensieve_docs.doctor.findings import Finding, in_note
from pensieve_docs.schema import SCHEMA

# `=======` alone is left out: it also underlines a heading.
_CONFLICT_MARKER = re.compile(r"^(?:<{7}(?: |$)|>{7} \S)", re.MULTILINE)
# Each reference, unless it ends a longer word. Looking behind last lets `re` skip to the literal.
_REFERENCES = map(re.escape, SCHEMA.legacy.script_references)
_OLD_SCRIPT = re.compile("|".join(rf"{text}(?<!\w{text})" for text in _REFERENCES))


def check(note: Note, text: str) -> Iterator[Finding]:
    yield from _required_sections(note)
    if "exploration" in SCHEMA.layers[note.layer].sections:
        yield from _exploration(note, text)
    if note.layer == "pipeline" and (match := _OLD_SCRIPT.search(text)):
        message = f"The pipeline sends agents to the bash tool's scripts (`{match[0]}`)."
        yield in_note("STR-203", note, line_at(text, match.start()), message)


def secrets(note: Note) -> Iterator[Finding]:
    for each in note.credentials:
        message = f"This line holds a credential: {each.kind} (masked)."
        subject = f"{each.kind} {each.fingerprint}"
        yield in_note("SEC-001", note, each.line, message, subject=subject)


def conflicts(note: Note, text: str) -> Iterator[Finding]:
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return
    in_code: set[int] = set()
    for first, last in note.code_lines:
        in_code.update(range(first, last + 1))
    for number, line in enumerate(text.split("\n"), 1):
        if number not in in_code and _CONFLICT_MARKER.match(line):
            yield in_note("IO-002", note, number, "The note holds merge-conflict markers.")
            return


def stray_comments(note: Note, text: str) -> Iterator[Finding]:
    if "%%" not in text or note.dialect == "obsidian":  # Its author saw them as comments.
        return
    for first, last in comments.strays(blank_out(text, *note.block_lines)):
        extent = "a part of this line" if first == last else f"the text from here to line {last}"
        yield in_note("IO-003", note, first, f"`%%` opens a comment, which hides {extent}.")


def absent_sections(note: Note) -> list[str]:
    required = SCHEMA.layers[note.layer].required_sections
    return [name for name in required if not find_section(note, name)]


def _required_sections(note: Note) -> Iterator[Finding]:
    if absent := absent_sections(note):
        headings = ", ".join(SCHEMA.sections[name][0] for name in absent)
        message = f"The {note.layer} has no section: {headings}."
        yield in_note("FM-405", note, 1, message, subject=", ".join(absent))


def _exploration(note: Note, text: str) -> Iterator[Finding]:
    title = SCHEMA.sections["exploration"][0]
    heading = find_section(note, "exploration")
    if not heading:
        yield in_note("FM-401", note, 1, f"The {note.layer} has no {title} section.")
        return
    section = section_text(note, heading, text).casefold()
    for entry in SCHEMA.exploration_entries.values():
        if not any(label.casefold() in section for label in entry.labels):
            yield in_note(entry.rule, note, heading.line, f'{title} lacks "{entry.labels[0]}".')
