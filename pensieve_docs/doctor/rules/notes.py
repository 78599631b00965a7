"""The rules that need one note and no other. All but the due date are cached with the note."""

import re
from collections.abc import Iterator
from functools import cache

from pensieve_docs.corpus import Corpus, Note, comments
from pensieve_docs.corpus.file_text import blank_out, line_at
from pensieve_docs.corpus.sections import find_section, section_text
from pensieve_docs.doctor.findings import Finding, in_note
from pensieve_docs.doctor.rules import frontmatter
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import clock

# `=======` alone is left out: it also underlines a heading.
_CONFLICT_MARKER = re.compile(r"^(?:<{7}(?: |$)|>{7} \S)", re.MULTILINE)
# Each reference, unless it ends a longer word. Looking behind last lets `re` skip to the literal.
_REFERENCES = map(re.escape, SCHEMA.legacy.script_references)
_OLD_SCRIPT = re.compile("|".join(rf"{text}(?<!\w{text})" for text in _REFERENCES))

_RULE_OF_LAYER = {"pipeline": "FM-302", "decision": "FM-303"}


def check(corpus: Corpus) -> Iterator[Finding]:
    readable = [note for note in corpus.files if note.readable]
    of_texts = corpus.derive(
        "sections", lambda note: in_text(note, corpus.text(note)), list[Finding], readable
    )
    # Cached apart, so that an edit of a body does not wait for jsonschema to load.
    blocks = {f"{note.block_revision} {note.path}": note for note in readable}
    of_blocks = corpus.cache.derive("frontmatter", blocks, in_block, list[Finding])
    for of_text, of_block in zip(of_texts, of_blocks, strict=True):
        yield from of_text
        if of_block and all(finding.code != "IO-002" for finding in of_text):
            yield from of_block
    # A file that cannot be opened has no revision to cache by.
    for note in corpus.files:
        if not note.readable:
            flaw = note.flaws[0]
            yield in_note(flaw.code, note, flaw.line, flaw.message, fix=flaw.fix)


def in_text(note: Note, text: str) -> list[Finding]:
    """Return the findings in a note's name and body."""
    in_any_file = [*_secrets(note), *_stray_comments(note, text)]
    if note.included:  # It need not follow our format.
        return [*in_any_file, *_conflicts(note, text)]
    # Half of a conflicted note is the other side's, so its other faults mean little.
    faults = list(_conflicts(note, text)) or _check_content(note, text)
    return [*_check_file_name(note), *in_any_file, *faults]


def in_block(note: Note) -> list[Finding]:
    """Return the findings in a note's frontmatter."""
    return [] if note.included else list(frontmatter.check(note))


def _check_content(note: Note, text: str) -> Iterator[Finding]:
    yield from _required_sections(note)
    if "exploration" in SCHEMA.layers[note.layer].sections and not is_guarded_decision(note):
        yield from _exploration(note, text)
    if note.layer == "pipeline" and (match := _OLD_SCRIPT.search(text)):
        message = f"The pipeline sends agents to the bash tool's scripts (`{match[0]}`)."
        yield in_note("STR-203", note, line_at(text, match.start()), message)


def _secrets(note: Note) -> Iterator[Finding]:
    for each in note.credentials:
        message = f"This line holds a credential: {each.kind} (masked)."
        subject = f"{each.kind} {each.fingerprint}"
        yield in_note("SEC-001", note, each.line, message, subject=subject)


def _conflicts(note: Note, text: str) -> Iterator[Finding]:
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return
    in_code = note.lines_in_code()
    for number, line in enumerate(text.split("\n"), 1):
        if number not in in_code and _CONFLICT_MARKER.match(line):
            yield in_note("IO-002", note, number, "The note holds merge-conflict markers.")
            return


def _stray_comments(note: Note, text: str) -> Iterator[Finding]:
    if "%%" not in text or note.dialect == "obsidian":  # Its author saw them as comments.
        return
    for first, last in comments.strays(blank_out(text, *note.block_lines)):
        extent = "a part of this line" if first == last else f"the text from here to line {last}"
        yield in_note("IO-003", note, first, f"`%%` opens a comment, which hides {extent}.")


def is_guarded_decision(note: Note) -> bool:
    """Tell whether a guard speaks for the decision, which then needs no link and no sections."""
    return note.layer == "decision" and note.has_field("guards") and bool(note.fields["guards"])


def absent_sections(note: Note) -> list[str]:
    if is_guarded_decision(note):
        return []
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


def _check_file_name(note: Note) -> Iterator[Finding]:
    file_name = f"{note.name}.md"
    if note.layer == "pipeline" and file_name in SCHEMA.legacy.renamed_pipelines:
        yield in_note("FM-301", note, 1, f"The pipeline has the legacy name `{file_name}`.")
    elif (code := _RULE_OF_LAYER.get(note.layer)) and not _file_name_pattern(note.layer).fullmatch(
        file_name
    ):
        wanted = SCHEMA.layers[note.layer].file.format(date="YYYY-MM-DD", name="<name>")
        yield in_note(code, note, 1, f"A {note.layer} is named `{wanted}`, not `{file_name}`.")


@cache
def _file_name_pattern(layer: str) -> re.Pattern[str]:
    pattern = SCHEMA.layers[layer].file.format(date=r"\d{4}-\d\d-\d\d", name=".+")
    return re.compile(pattern, re.IGNORECASE)


def check_due_dates(corpus: Corpus) -> Iterator[Finding]:
    today = clock.today()
    for note in corpus.files:
        due = corpus.due_date(note)
        if due and due <= today:
            line = note.line_of("review_by" if note.review_by else "created")
            yield in_note("STM-001", note, line, f"This short-term note fell due on {due}.")
