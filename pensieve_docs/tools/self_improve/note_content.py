"""The content of a new note, and of an updated one."""

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.frontmatter import read_block
from pensieve_docs.corpus.sections import title_heading
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import clock
from pensieve_docs.text import credentials
from pensieve_docs.tools import editor, note_edits, note_names
from pensieve_docs.tools.editor import prose
from pensieve_docs.tools.self_improve.entry import FIELD_KEYS, Entry
from pensieve_docs.tools.self_improve.placement import Placement

_MASKED = credentials.MASK * 4
_UPDATED_OR_OURS = {*FIELD_KEYS, "type", "id", "created", "updated"}


def created(entry: Entry, layer: str, place: Placement, *, long_term: bool) -> bytes:
    body = _plain_body(entry)
    own = editor.fields_of(entry.frontmatter.encode(), place.path)
    fields = {
        "id": place.id,
        "type": layer,
        "status": "active" if long_term else "draft",
        **({} if own.get("created") else {"created": clock.today()}),
        "tags": [layer],
        **({"triggers": _default_triggers(entry)} if layer == "pipeline" else {}),
        **{key: value for key, value in entry.fields.items() if value not in ("", [])},
    }
    if not body.startswith("# "):
        body = f"{prose.heading(entry.title)}\n\n{body}"
    return editor.append(editor.set_fields(entry.frontmatter.encode(), fields, place.path), body)


def updated(corpus: Corpus, note: Note, data: bytes, entry: Entry) -> bytes:
    """`data` with the entry's text and fields. `note` is the reading of `data`."""
    if entry.layer not in (None, note.layer):
        raise PensieveError(
            f"`{note.key}` is a {note.layer} note, and an update cannot make it a {entry.layer}.",
            f"Run `pensieve refine move {note.key} {SCHEMA.layers[entry.layer or ''].folder}`.",
        )
    if note.credentials and _MASKED in f"{entry.body} {entry.fields}":
        raise PensieveError(
            "The new text holds the mask that stands for a credential in this note.",
            "Take the masked value out of the text, or use `append`, which leaves the rest alone.",
            path=note.path,
            line=note.credentials[0].line,
        )
    _refuse_other_fields(note, data, entry)
    if entry.body is not None:
        data = _with_body(note, data, _plain_body(entry))
    # Text that is there already marks a retry, unless the caller has seen this very revision.
    seen = entry.expect == note.revision
    if entry.append and (seen or not editor.holds_lines(data, entry.append)):
        data = editor.append(data, entry.append)
    if entry.title and entry.title != note.title:
        data = _retitled(note_edits.reading(note, data), data, note.title, entry.title)
    values = {key: None if value in ("", []) else value for key, value in entry.fields.items()}
    return note_edits.with_fields(corpus, note, data, values)


def _refuse_other_fields(note: Note, data: bytes, entry: Entry) -> None:
    """A Markdown file may say more than an update can carry, and that must not vanish."""
    present = editor.fields_of(data, note.path) if entry.frontmatter else {}
    for name, value in editor.fields_of(entry.frontmatter.encode(), note.path).items():
        if name not in _UPDATED_OR_OURS and value != present.get(name):
            raise PensieveError(
                f"The file gives `{name}` a new value, which an update does not set.",
                "Take it out of the file. Edit such a field in the note itself, or with `refine`.",
                path=note.path,
            )


def _plain_body(entry: Entry) -> str:
    body = entry.body or ""
    if {"id", "type", "title"} & read_block(body).fields.keys():
        remedy = "Leave it out, and give its fields as keys. Or pass the Markdown file itself."
        raise PensieveError("`body` starts with frontmatter.", remedy)
    return body


def _default_triggers(entry: Entry) -> list[str] | None:
    """Without these, a pipeline's route would quote its file name, digest and all."""
    description = str(entry.fields.get("description", "")).casefold()
    if any(label.casefold() in description for label in SCHEMA.trigger_labels):
        return None
    words = note_names.bare_name(entry.name or note_names.name_from(entry.title)).removeprefix(
        "when-"
    )
    return [words.replace("-", " ")] if words else None


def _with_body(note: Note, data: bytes, body: str) -> bytes:
    if note.block_lines[0] > 1:  # An H1 above the block is part of the body.
        data = editor.standardise(data, note.path)
        note = note_edits.reading(note, data)
    lines, end = decode(data, note.path).split("\n"), note.block_lines[1]
    old = "\n".join(lines[end:]).strip()
    if old.startswith("# ") and not body.startswith("# "):
        body = old.partition("\n")[0] + f"\n\n{body}"
    if old == body.strip():
        return data
    return editor.replace_lines(data, end + 1, len(lines), f"\n{body}" if end else body)


def _retitled(note: Note, data: bytes, old: str, new: str) -> bytes:
    """An H1 that repeated the title goes on repeating it."""
    heading = title_heading(note)
    if not heading or not editor.holds_lines(data, prose.heading(old)) or heading.text != old:
        return data
    return editor.replace_lines(data, heading.line, heading.line, prose.heading(new))
