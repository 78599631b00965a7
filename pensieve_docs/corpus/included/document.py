"""From an included file's bytes to a `Note`. Imported only when the cache lacks one."""

import posixpath
import re
from collections.abc import Sequence
from datetime import date
from typing import Any

from msgspec.structs import replace

from pensieve_docs.autoload.rule_scope import field_items
from pensieve_docs.corpus.dates import date_in, is_only_a_date
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.included import families, header, logseq
from pensieve_docs.corpus.included.collection import Collection
from pensieve_docs.corpus.included.families import Family, stem_of
from pensieve_docs.corpus.included.header import Statement
from pensieve_docs.corpus.included.statuses import (
    StatedStatus,
    is_partial,
    is_unfilled,
    read_banner,
    read_status,
    read_verdict,
)
from pensieve_docs.corpus.included.successions import SuccessionReader, mentions_replacing
from pensieve_docs.corpus.note import Note, Succession, text_items
from pensieve_docs.corpus.parse import read_note
from pensieve_docs.corpus.sections import section_named
from pensieve_docs.text import credentials

_MOST_WORDS_OF_HISTORY = 3  # As in "Rejected on 4 March".
_DATED_FACTS = ("created", "updated", "status", "bare")
_UNREADABLE_BLOCK = ("FM-101", "FM-103")
_SECTION_NAMES = ("status", "状态", "context and problem statement", "overview", "introduction")


def read_document(
    path: str, data: bytes, collection: Collection, *, keep_html: bool = False
) -> Note:
    """Read a document, and never raise. Keep only the flaws that stop us from reading it."""
    family = collection.family
    place = collection.documents[path]
    note = read_note(path, place, data, family.dialect, included=True, keep_html=keep_html)
    note = replace(note, included=collection.name, revision=collection.revision_of(data))
    if not note.readable:
        return note
    # Our format's rules do not apply, but a document that is withheld must say why.
    reasons = () if note.publish else note.flaws
    note = replace(note, flaws=tuple(flaw for flaw in reasons if flaw.code in _UNREADABLE_BLOCK))
    if family is families.PENSIEVE:
        return note

    text = decode(data, path)
    if note.credentials:
        text = credentials.mask(text)
    return _with_own_facts(note, text, family)


def _with_own_facts(note: Note, text: str, family: Family) -> Note:
    """Return `note` with the title, status, dates and so on as its family writes them."""
    lines = header.prose_lines(note, text)
    frontmatter = list(header.in_frontmatter(note))
    everywhere = frontmatter
    if family.dated and not family.is_vault:
        everywhere = [*frontmatter, *header.in_header(note, lines), *header.in_footer(lines)]
    by_place = {"header": everywhere, "frontmatter": frontmatter, "nowhere": []}
    on_status = list(filter(_may_tell_status, by_place[family.status_in]))

    status = _stated_status(on_status)
    banners = [] if family.status_in == "nowhere" else _banners(note, lines)
    # People add a banner to a retired document, and forget its status line.
    if banners and status.meaning != "archived":
        status = read_banner(banners[0].text)
    is_retired = status.meaning == "archived" or is_partial(status.word)
    reader = SuccessionReader(note, lines, is_retired=is_retired)
    if family is families.RECORDS and mentions_replacing(text):
        remarks = header.remarks_in_frontmatter(note) if is_retired else []
        successions = reader.read(on_status, remarks)
    else:  # Outside a decision log, a sentence about replacing is seldom about the document.
        successions = reader.read_statements([each for each in on_status if each.fact] + banners)
    status = _after_successions(status, successions)

    title = _title(note, lines, family)
    created, updated = _dates(note.path, title, everywhere, family)
    details = replace(
        note.details,
        fields=_fields(note, text, family),
        field_lines=note.field_lines
        | {"sources": note.line_of(families.globs_field(note.path) or "sources")},
    )
    return replace(
        note,
        title=title,
        status=status.meaning,
        status_word=status.word,
        created=created,
        updated=updated,
        tags=_tags(note, everywhere),
        aliases=(*note.aliases, *logseq.other_names(note.path, lines)),
        packed=details.packed(),
        successions=successions,
    )


def _may_tell_status(statement: Statement) -> bool:
    return statement.fact not in ("created", "updated", "tags") and not is_unfilled(statement.text)


def _title(note: Note, lines: Sequence[str], family: Family) -> str:
    if title := _text_field(note, "title"):
        return title
    file_name = stem_of(note.path)
    if family.is_vault:
        return logseq.title_of(note.path, lines) or file_name  # As Obsidian shows it.
    for heading in note.headings:
        opens_document = not any(map(str.strip, lines[: heading.line - 1]))
        if heading.level == 1 or opens_document:
            # A record that opens with "Context" has no title, but a guide can be an "Overview".
            is_title = heading.level == 1 and family is not families.RECORDS
            if heading.text and (is_title or not _is_section_name(heading.text)):
                return heading.text
            break
    if file_name.lower() in ("readme", "index"):
        file_name = posixpath.basename(posixpath.dirname(note.path)) or file_name
    return _text_field(note, "name") or file_name.removesuffix(".instructions")


def _is_section_name(text: str) -> bool:
    # "Decision: use SQLite" names a section too, yet it makes a good title.
    is_short = len(text.split()) <= 2 and not re.search("[:：]", text)
    return text.lower() in _SECTION_NAMES or (is_short and section_named(text) is not None)


def _text_field(note: Note, name: str) -> str:
    value = note.fields.get(name)
    return " ".join(value.split()) if isinstance(value, str) else ""


def _stated_status(statements: Sequence[Statement]) -> StatedStatus:
    status = StatedStatus()
    for statement in statements:
        if statement.fact != "status":
            continue
        if not status.word:
            status = read_status(statement.text)
        # Lines below the first are its history, or else an explanation.
        elif (later := _step_of_history(statement.text)).stage > status.stage:
            status = later
    return status


def _banners(note: Note, lines: Sequence[str]) -> list[Statement]:
    """Find the opening remarks that retire the document."""
    return [each for each in header.opening_remarks(note, lines) if read_banner(each.text).meaning]


def _step_of_history(line: str) -> StatedStatus:
    is_brief = len(re.findall(r"[^\W\d]+", line)) <= _MOST_WORDS_OF_HISTORY
    # "Rejected: 2024-03-04" is a step, and "Superseded: no" is a form's field.
    _, colon, value = line.replace("：", ":").partition(":")
    is_field = colon and not re.search(r"\d{4}", line) and value.strip("*_ ")
    return read_verdict(line) if is_brief and not is_field else StatedStatus()


def _after_successions(status: StatedStatus, successions: Sequence[Succession]) -> StatedStatus:
    """Return the status, as superseded if the record names its successor but forgot to say so."""
    replacements = [each for each in successions if each.is_replaced]
    if any(not each.partly for each in replacements):
        if status.meaning == "archived" or is_partial(status.word):
            return status
        return StatedStatus("archived", "Superseded")
    if replacements and status.word.lower() in ("superseded", "replaced"):
        return StatedStatus("active", "Partly superseded")
    return status


def _dates(
    path: str, title: str, statements: Sequence[Statement], family: Family
) -> tuple[date | None, date | None]:
    """Return the dates on which the document says that it was written and last changed."""
    if not family.dated:
        return None, None
    in_name = date_in(stem_of(path))
    stated: dict[str, date] = {}
    for statement in statements:
        if statement.fact == "status" and mentions_replacing(statement.text):
            continue  # That date is the successor's.
        fact = statement.fact
        if not fact and is_only_a_date(statement.text):
            fact = "bare"
        if fact in _DATED_FACTS and (day := date_in(statement.text, near=in_name)):
            stated.setdefault(fact, day)
    created = stated.get("created") or in_name or stated.get("bare") or stated.get("updated")
    created = created or date_in(title)
    if family is families.RECORDS:
        created = created or stated.get("status")
    return created, stated.get("updated") or created


def _tags(note: Note, statements: Sequence[Statement]) -> tuple[str, ...]:
    tags = list(note.tags)
    for statement in statements:
        if statement.fact == "tags" and statement.line > note.block_lines[1]:
            tags += re.findall(r"\w[\w/.+-]*", statement.text)
    return text_items([tag.removeprefix("#") for tag in tags])


def _fields(note: Note, text: str, family: Family) -> dict[str, Any]:
    """Return the frontmatter, less the fields that mean something else in our own notes."""
    fields = dict(note.fields)
    fields.pop("supersedes", None)  # It is among the successions.
    if family.is_vault:
        fields.pop("sources", None)  # There they are books and web pages.
    if field := families.globs_field(note.path):
        fields["sources"] = [*note.listed("sources"), *field_items(text, field)]
    return fields
