"""From one file's bytes to a `Note`. Imported only when the cache lacks a note."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from msgspec.structs import replace

from pensieve_docs.corpus import comments, links, mdx
from pensieve_docs.corpus.file_text import blank_out, decode, digest, revision_of
from pensieve_docs.corpus.frontmatter import Frontmatter, read_block
from pensieve_docs.corpus.layout import Place
from pensieve_docs.corpus.markdown import Document
from pensieve_docs.corpus.note import Details, Flaw, Link, Note, text_items
from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import FIELD_SCHEMAS
from pensieve_docs.text import credentials

# These hold names, patterns, or keys that are checked and rewritten on their own.
_WITHOUT_LINKS = {*FIELD_SCHEMAS, "guards", "globs", "paths", "applyTo"} - {"description"}
_UP_TO_COMMENT = re.compile(r"""(?>(?:"[^"]*"|'[^']*'|\[\[[^\[\]]*\]\]|(?<=\S)#|[^#])*)""")
_ROW_OF_A_NESTED_LIST = re.compile(r"""[\d\s.-]*|["'].*|.*,.*""")
# How MkDocs, Jekyll, Hugo, mdBook, VitePress, Sphinx and MDX put in a file, or headings from code.
_SNIPPET = re.compile(
    r"""\n[ \t]*+(?:-+8<-+|\{!|\{%-?\ *include|\{\{[<%#]\ *(?:include|readfile)|<!--\ *@include
    |(?:`{3,}|:{3,})\{(?:include|eval-rst)\}|:::\ \w+\.\w|\[!INCLUDE|<(?:Snippet|include)\b
    |import\ [^\n]{1,300}\.mdx?["']|<[A-Z]\w*+\ [^<>\n]{0,300}\b(?:title|id)=)""",
    re.VERBOSE,
)


def read_note(
    path: str,
    place: Place,
    data: bytes,
    dialect: str = "",
    *,
    included: bool = False,
    keep_html: bool = False,
) -> Note:
    """Parse a note, and never raise: what is wrong with the file is in its `flaws`."""
    if credentials.mask(path) != path:
        return _named_after_credential(path, place)
    try:
        text, found = credentials.find_and_mask(decode(data, path))
        block = read_block(text, included=included)
        body = blank_out(text, block.first_line, block.last_line)
        document = Document(mdx.markdown_of(path, body), dialect)
    except UnreadableError as error:
        return unreadable_note(path, place, error, revision_of(data))
    fields = block.visible_fields
    h1 = next((heading.text for heading in document.headings if heading.level == 1), "")
    created = _date(fields, "created")
    all_links = (*document.links, *_links_in_fields(block, text, dialect))
    details = Details(
        fields=fields,
        field_lines={entry.name: entry.first_line for entry in reversed(block.entries)},
        headings=tuple(document.headings),
        anchors=tuple(document.anchors),
        labels=tuple(document.labels),
        links=all_links,
        code_lines=tuple(document.code_lines),
        has_snippets=_has_snippets(body, document.code_lines),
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
        outline_revision=_outline_revision(details),
        credentials=found,
        flaws=tuple(block.flaws),
        aliases=text_items(fields.get("aliases")),
        dialect=dialect,
        rendering=document.rendering() if keep_html else None,
    )


def unreadable_note(path: str, place: Place, error: UnreadableError, revision: str = "") -> Note:
    """Make a note of an unreadable file. It keeps its key, so links to it give no findings."""
    if credentials.mask(path) != path:
        return _named_after_credential(path, place)
    flaw = Flaw("IO-001", error.line or 1, error.cause, fix=error.remedy)
    return Note(path, *place, revision=revision, title=place.key.rpartition("/")[2], flaws=(flaw,))


def _named_after_credential(path: str, place: Place) -> Note:
    """Make a note that has only a masked path and key, since those are shown everywhere."""
    path, place = credentials.mask(path), place._replace(key=credentials.mask(place.key))
    fix = "Rename the file or its folder by hand. If the credential is real, revoke it."
    flaw = Flaw("SEC-001", 1, "The note's name holds a credential (masked).", fix=fix)
    return Note(path, *place, revision="", title=place.key.rpartition("/")[2], flaws=(flaw,))


def _has_snippets(body: str, code_lines: Sequence[tuple[int, int]]) -> bool:
    """Tell whether a generator adds text to the page. What it adds to a code block is only code."""
    line, done = 1, 0
    for snippet in _SNIPPET.finditer(f"\n{body}"):
        line += body.count("\n", done, snippet.start())
        done = snippet.start()
        before = bisect_left(code_lines, (line, 0))  # A directive may itself open a fence.
        if not before or code_lines[before - 1][1] < line:
            return True
    return False


def _outline_revision(details: Details) -> str:
    """Hash the headings, anchors and links without their positions, which most edits shift."""
    headings = [replace(heading, line=0) for heading in details.headings]
    unplaced_links = [replace(link, line=0, start=0, end=0) for link in details.links]
    return digest([headings, details.anchors, details.labels, details.has_snippets, unplaced_links])


def _text(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) else ""


def _date(fields: dict[str, Any], name: str) -> date | None:
    try:
        return date.fromisoformat(_text(fields, name))
    except ValueError:
        return None


def _links_in_fields(block: Frontmatter, text: str, dialect: str) -> Iterator[Link]:
    """Yield the links in the frontmatter. A field such as `based_on` gives them its relation."""
    for field in block.entries:
        if field.name in _WITHOUT_LINKS or "]" not in field.typed:
            continue
        relation = links.relation_named(field.name)
        lines = text.split("\n", field.last_line)
        for number in range(field.first_line, field.last_line + 1):
            line = comments.hidden_in_line(lines[number - 1])
            if field.name != "description" and (value := _UP_TO_COMMENT.match(line)):
                line = value[0]
            for match in filter(_is_link, links.find(line)):
                yield links.to_link(match, number, relation, embed=False, dialect=dialect)


def _is_link(match: re.Match[str]) -> bool:
    before = match.string[: match.start()]
    if before.count("`") % 2:
        return False
    if not links.is_wikilink(match):
        return match.lastgroup in ("bare", "angled") and "[" in before
    target = match["wiki"]
    if target != target.strip() or target.startswith(":"):
        return False  # A shell's `[[ -f x ]]`, or a pattern's `[[:alpha:]]`.
    is_quoted = '"' in before or "'" in before
    return is_quoted or not _ROW_OF_A_NESTED_LIST.fullmatch(target)
