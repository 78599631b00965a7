"""The content of a new note, and of an updated one."""

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.frontmatter import read_block
from pensieve_docs.corpus.layout import bare_name
from pensieve_docs.corpus.sections import title_heading
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import clock
from pensieve_docs.text import credentials
from pensieve_docs.tools.self_improve.item import FIELD_KEYS, RequestItem
from pensieve_docs.tools.self_improve.placement import Placement
from pensieve_docs.tools.shared import editor, note_edits, note_names

_MASKED = credentials.MASK * 4  # Fewer might be a decoration.
# In a Markdown file, these may differ from the note's: an update sets them, or we keep them.
_MAY_DIFFER = {*FIELD_KEYS, "type", "id", "created", "updated"}
_EMPTY: tuple[object, ...] = ("", [])


def created(item: RequestItem, layer: str, place: Placement, *, long_term: bool) -> bytes:
    """Return the content of a new note."""
    body = _plain_body(item)
    frontmatter = item.frontmatter.encode()
    status = "active" if long_term else "draft"
    fields: dict[str, object] = {"id": place.id, "type": layer, "status": status, "tags": [layer]}
    if not editor.fields_of(frontmatter, place.path).get("created"):
        fields["created"] = clock.today()
    if layer == "pipeline":
        fields["triggers"] = _default_triggers(item)
    fields.update((key, value) for key, value in item.fields.items() if value not in _EMPTY)
    if not body.startswith("# "):
        body = f"{editor.heading(item.title)}\n\n{body}"
    return editor.append(editor.set_fields(frontmatter, fields, place.path), body)


def updated(corpus: Corpus, note: Note, data: bytes, item: RequestItem) -> bytes:
    """Return `data` with the item's text and fields. `note` is the reading of `data`."""
    if item.layer not in (None, note.layer):
        raise PensieveError(
            f"`{note.key}` is a {note.layer} note, and an update cannot make it a {item.layer}.",
            f"Run `pensieve refine move {note.key} {SCHEMA.layers[item.layer or ''].folder}`.",
        )
    if note.credentials and _MASKED in f"{item.body} {item.fields}":
        raise PensieveError(
            "The new text holds the mask that stands for a credential in this note.",
            "Take the masked value out of the text, or use `append`, which leaves the rest alone.",
            path=note.path,
            line=note.credentials[0].line,
        )
    _refuse_other_fields(note, data, item)
    if item.body is not None:
        data = _with_body(note, data, _plain_body(item))
    # Text that is there already marks a retry, unless the caller has seen this very revision.
    has_seen_it = item.expect == note.revision
    if item.append and (has_seen_it or not editor.holds_lines(data, item.append)):
        data = editor.append(data, item.append)
    if item.title and item.title != note.title:
        data = _retitled(note_edits.reread(note, data), data, note.title, item.title)
    # An empty value removes its field.
    values = {key: None if value in _EMPTY else value for key, value in item.fields.items()}
    return note_edits.with_fields(corpus, note, data, values)


def _refuse_other_fields(note: Note, data: bytes, item: RequestItem) -> None:
    """Raise if a Markdown file changes a field that an update cannot carry, and would lose."""
    if not item.frontmatter:
        return
    present = editor.fields_of(data, note.path)
    for name, value in editor.fields_of(item.frontmatter.encode(), note.path).items():
        if name not in _MAY_DIFFER and value != present.get(name):
            raise PensieveError(
                f"The file gives `{name}` a new value, which an update does not set.",
                "Take it out of the file. Edit such a field in the note itself, or with `refine`.",
                path=note.path,
            )


def _plain_body(item: RequestItem) -> str:
    body = item.body or ""
    if {"id", "type", "title"} & read_block(body).fields.keys():
        remedy = "Leave it out, and give its fields as keys. Or pass the Markdown file itself."
        raise PensieveError("`body` starts with frontmatter.", remedy)
    return body


def _default_triggers(item: RequestItem) -> list[str] | None:
    """Derive a pipeline's triggers, or its route would quote its file name, digest and all."""
    description = str(item.fields.get("description", "")).casefold()
    if any(label.casefold() in description for label in SCHEMA.trigger_labels):
        return None
    name = bare_name(item.name or note_names.name_from(item.title))
    phrase = name.removeprefix("when-").replace("-", " ")
    return [phrase] if phrase else None


def _with_body(note: Note, data: bytes, body: str) -> bytes:
    """Return `data` with `body` as its text. It keeps its H1, unless `body` brings one."""
    if note.block_lines[0] > 1:  # An H1 above the block is part of the body.
        data = editor.standardise(data, note.path)
        note = note_edits.reread(note, data)
    lines = decode(data, note.path).split("\n")
    end = note.block_lines[1]  # The frontmatter's last line, or 0.
    old = "\n".join(lines[end:]).strip()
    if old.startswith("# ") and not body.startswith("# "):
        body = old.partition("\n")[0] + f"\n\n{body}"
    if old == body.strip():
        return data
    return editor.replace_lines(data, end + 1, len(lines), f"\n{body}" if end else body)


def _retitled(note: Note, data: bytes, old: str, new: str) -> bytes:
    """Change the H1 too, if it repeated the old title."""
    heading = title_heading(note)
    if not heading or not editor.holds_lines(data, editor.heading(old)) or heading.text != old:
        return data
    return editor.replace_lines(data, heading.line, heading.line, editor.heading(new))
