"""From one file's bytes to a `Note`. Imported only when the cache lacks a note."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from msgspec.structs import replace

from pensieve_docs.corpus.field_links import links_in_fields
from pensieve_docs.corpus.file_text import blank_out, decode, digest, revision_of
from pensieve_docs.corpus.frontmatter import read_block
from pensieve_docs.corpus.layout import Place
from pensieve_docs.corpus.markdown import Document
from pensieve_docs.corpus.note import Details, Flaw, Link, Note, text_items
from pensieve_docs.errors import UnreadableError
from pensieve_docs.text import credentials


def read_note(
    path: str,
    place: Place,
    data: bytes,
    dialect: str = "",
    *,
    included: bool = False,
    keep_html: bool = False,
) -> Note:
    """Never raises: what is wrong with the file is in the note's `flaws`."""
    if credentials.mask(path) != path:
        return _named_after_credential(path, place)
    try:
        text, found = credentials.find_and_mask(decode(data, path))
        block = read_block(text, included=included)
        document = Document(blank_out(text, block.first_line, block.last_line), dialect)
    except UnreadableError as error:
        return unreadable_note(path, place, error, revision_of(data))
    fields = block.visible_fields
    h1 = next((heading.text for heading in document.headings if heading.level == 1), "")
    created = _date(fields, "created")
    links = (*document.links, *links_in_fields(block, text))
    details = Details(
        fields=fields,
        field_lines={entry.name: entry.first_line for entry in reversed(block.entries)},
        headings=tuple(document.headings),
        anchors=tuple(document.anchors),
        links=links,
        code_lines=tuple(document.code_lines),
    )
    return Note(
        path,
        *place,
        revision=revision_of(data),
        title=" ".join(_text(fields, "title").split()) or h1 or place.key.rpartition("/")[2],
        publish=block.publish,
        id=_text(fields, "id"),
        status=_text(fields, "status"),
        created=created,
        updated=_date(fields, "updated") or created,
        review_by=_date(fields, "review_by"),
        tags=tuple(dict.fromkeys([*text_items(fields.get("tags")), *document.tags])),
        packed=details.packed(),
        block_lines=(block.first_line, block.last_line),
        block_revision=digest(block),
        outline_revision=_outline_revision(document, links),
        credentials=found,
        flaws=tuple(block.flaws),
        aliases=text_items(fields.get("aliases")),
        dialect=dialect,
        rendering=document.rendering() if keep_html else None,
    )


def unreadable_note(path: str, place: Place, error: UnreadableError, revision: str = "") -> Note:
    """It keeps its key, so that the links to it do not become findings as well."""
    if credentials.mask(path) != path:
        return _named_after_credential(path, place)
    flaw = Flaw("IO-001", error.line or 1, error.cause, fix=error.remedy)
    return Note(path, *place, revision=revision, title=place.key.rpartition("/")[2], flaws=(flaw,))


def _named_after_credential(path: str, place: Place) -> Note:
    """Paths and keys are shown everywhere, so the note is known only by its masked ones."""
    path, place = credentials.mask(path), place._replace(key=credentials.mask(place.key))
    fix = "Rename the file or its folder by hand. If the credential is real, revoke it."
    flaw = Flaw("SEC-001", 1, "The note's name holds a credential (masked).", fix=fix)
    return Note(path, *place, revision="", title=place.key.rpartition("/")[2], flaws=(flaw,))


def _outline_revision(document: Document, links: Sequence[Link]) -> str:
    """Leaves out lines and columns, which almost any edit shifts."""
    headings = [replace(heading, line=0) for heading in document.headings]
    unplaced_links = [replace(link, line=0, start=0, end=0) for link in links]
    return digest([headings, document.anchors, unplaced_links])


def _text(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) else ""


def _date(fields: dict[str, Any], name: str) -> date | None:
    try:
        return date.fromisoformat(_text(fields, name))
    except ValueError:
        return None
