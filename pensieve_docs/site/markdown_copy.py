"""A note's Markdown as we publish it, which holds no more than its page shows."""

import re
from functools import partial

from pensieve_docs.corpus import Note, comments, hidden_text
from pensieve_docs.guards.guard import FIELDS
from pensieve_docs.site.publication import Publication
from pensieve_docs.site.sanitiser import sanitise
from pensieve_docs.site.site_contents import Lazy
from pensieve_docs.tools.shared import editor

_OF_ANY_DOCUMENT = ("title", "description", "status", "created", "updated", "tags", "aliases")
_OF_OUR_NOTES = (*_OF_ANY_DOCUMENT, "id", "type", "review_by", "sources", "supersedes", "guards")
_OF_A_GUARD = set(FIELDS) - {"message"}
_FRAGMENT_AND_BAR = re.compile(r"(?:#[^|\]]*)?\s*\\?\|")
_REST_OF_WIKILINK = re.compile(r"[^\]]*")
_FRAGMENT = re.compile(r"""(?:#[^\s)>"']*)?""")


def markdown_copy(publication: Publication, note: Note) -> Lazy[str]:
    superseded = []
    if note.has_field("supersedes"):
        claimed = publication.corpus.standing.claimed_by(note)
        superseded = [each.key for each in claimed if publication.shows(each)]
    inputs = note.revision, publication.link_summary.by_key[note.key].outcomes, superseded
    return Lazy(inputs, partial(_text, publication, note, superseded))


def shown_markdown(body: str) -> str:
    """Return Markdown without frontmatter, less all that its page would leave out."""
    return comments.without_hidden(hidden_text.hidden(body, sanitise))


def shown_lines(publication: Publication, note: Note) -> list[str]:
    """Return the lines of a note, less all that its copy would leave out."""
    return [line.replace(comments.HIDDEN, "") for line in _lines(publication, note)]


def _lines(publication: Publication, note: Note) -> list[str]:
    lines = hidden_text.hidden(publication.corpus.markdown(note), sanitise).split("\n")
    _hide_withheld_targets(publication, note, lines)
    return lines


def _text(publication: Publication, note: Note, superseded: list[str]) -> str:
    lines = _lines(publication, note)
    first, last = note.block_lines
    if first:
        del lines[first - 1 : last]
    return _frontmatter(note, superseded) + comments.without_hidden("\n".join(lines))


def _frontmatter(note: Note, superseded: list[str]) -> str:
    """Write the fields anew from their values, which leaves every comment behind."""
    shown = _OF_ANY_DOCUMENT if note.included else _OF_OUR_NOTES
    fields = {name: value for name, value in note.fields.items() if name in shown}
    as_read = {
        "status": note.status_word or note.status,
        "created": note.created,
        "updated": note.updated,
        "review_by": note.review_by,
        "supersedes": superseded,
        "guards": _guards(fields.get("guards")),
    }
    lines = []
    for name, typed in fields.items():
        value = as_read.get(name, typed)
        if name in ("tags", "aliases", "sources"):
            value = list(note.listed(name))
        if value and (name in as_read or not isinstance(value, dict)):
            lines.append(editor.field_text(name, value))
    return "\n".join(["---", *lines, "---", ""]) if lines else ""


def _guards(typed: object) -> list[dict[str, object]]:
    guards = []
    for guard in typed if isinstance(typed, list) else [typed]:
        if isinstance(guard, dict):
            guards.append({name: guard[name] for name in guard if name in _OF_A_GUARD})
    return guards


def _hide_withheld_targets(publication: Publication, note: Note, lines: list[str]) -> None:
    """Hide where a link to a withheld note leads. The page shows only its words."""
    for reference in publication.corpus.graph.outgoing(note):
        link = reference.link
        is_withheld = reference.target and not publication.shows(reference.target)
        if not is_withheld and not reference.above:
            continue
        line = lines[link.line - 1]
        rest = (_FRAGMENT_AND_BAR if link.wiki else _FRAGMENT).match(line, link.end)
        start = link.start
        if link.wiki and link.label and note.dialect == "dendron":  # The target comes last.
            start, rest = line.rfind("|", 0, start), _REST_OF_WIKILINK.match(line, link.end)
        if line and rest:
            hidden = comments.HIDDEN * (rest.end() - start)
            lines[link.line - 1] = line[:start] + hidden + line[rest.end() :]
