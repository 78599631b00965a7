"""Merge: several notes become sections of one, and every link to them follows."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.layout import LAYER_OF_FOLDER, bare_name, fold, path_of
from pensieve_docs.corpus.note import text_items
from pensieve_docs.doctor.examination import findings_in_files
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA, Severity
from pensieve_docs.system import clock
from pensieve_docs.tools.refine import merged_text, move_notes
from pensieve_docs.tools.refine.refined import Refined
from pensieve_docs.tools.shared import editor, note_edits, note_names, read_only, relocation
from pensieve_docs.tools.shared.note_edits import with_routes
from pensieve_docs.tools.shared.plan import Plan, RefusedError

_POOLED = ("tags", "sources", "triggers", "supersedes", "aliases", "kept")


def merge(
    corpus: Corpus, keys: Iterable[str], into: str, *, title: str = "", related: Sequence[str] = ()
) -> Plan[list[Refined]]:
    """Merge notes `into` another, or into a new long-term one with that key and `title`."""
    named = note_edits.find_all(corpus, keys)
    if not named:
        raise PensieveError("There is nothing to merge.", "Name at least one note.")
    is_new = "/" in into and not _names_a_note(corpus, into)
    if is_new:
        key = move_notes.key_from(into, named[0])
        corpus_with_target = _with_new_note(corpus, key, " ".join(title.split()), named)
        target = corpus_with_target.notes[key]
    elif title:
        raise PensieveError(f"`{into}` exists, and `title` is for a new note.", "Leave it out.")
    else:
        corpus_with_target, target = corpus, note_edits.find_editable(corpus, into)
    sources = [note for note in named if note.path != target.path]
    if not sources:
        raise PensieveError("A note cannot be merged into itself.", "Name another note to merge.")
    _refuse_to_publish(sources, target)
    _refuse_to_drop_guards(sources, target)

    links = [("related", corpus.find(each).key) for each in related]
    files, attachments = _merged(corpus, corpus_with_target, sources, target)
    data = files[target.path] or b""
    files[target.path] = editor.add_links(data, note_edits.reread(target, data), links)
    if is_new and SCHEMA.layers[target.layer].must_link:
        _require_a_link(corpus.with_changes(files), target.key)

    results = [Refined(target.key, target.path, "merged", old_key=note.key) for note in sources]
    results.append(Refined(target.key, target.path, "created" if is_new else "updated"))
    moves = attachments | {note.path: target.path for note in sources}
    return Plan(
        results,
        with_routes(corpus, files),
        moved_files=attachments,
        moved_keys={note.key: target.key for note in sources},
        notices=read_only.links_to_edit(corpus, files, moves),
    )


def _names_a_note(corpus: Corpus, typed: str) -> bool:
    key = typed.removeprefix(corpus.path(""))
    return bool(corpus.note_at(typed) or corpus.resolver.resolve(key))


def _merged(
    corpus: Corpus, with_target: Corpus, sources: Sequence[Note], target: Note
) -> tuple[dict[str, bytes | None], dict[str, str]]:
    """Return the files to write, and the moves of the sources' attachments."""
    notes = [target, *sources]
    attachments = _attachment_moves(corpus, sources, target)
    files = relocation.move_files(corpus, attachments) | dict.fromkeys(
        note.path for note in sources
    )

    # A first draft shows where each link and heading ends up, and so what has to be rewritten.
    contents = {note: with_target.data(note) for note in notes}
    merged_text.refuse_clashing_labels(contents)
    draft = merged_text.join(contents)
    relinked = relocation.Relinker(
        corpus,
        corpus.with_changes(files | {target.path: draft}),
        attachments | {note.path: target.path for note in sources},
        merged_text.changed_anchors(contents),
    ).changes()
    contents = {note: relinked.get(note.path, data) for note, data in contents.items()}
    values = _pooled_fields(contents) | {"updated": note_edits.updated_today(target)}
    merged = note_edits.with_fields(corpus, target, merged_text.join(contents), values)
    return {**relinked, **files, target.path: merged}, attachments


def _with_new_note(corpus: Corpus, key: str, title: str, sources: Sequence[Note]) -> Corpus:
    move_notes.require_free(corpus, key)
    layer, path = LAYER_OF_FOLDER[key.partition("/")[0]], corpus.path(path_of(key))
    words = bare_name(key.rpartition("/")[2]).replace("-", " ")
    title = title or words[:1].upper() + words[1:]
    fields = {
        "id": note_names.id_for(key, note_names.taken_ids(corpus)),
        "type": layer,
        "title": title,
        "status": "active",
        "created": clock.today(),
        "tags": [layer],
        "publish": None if all(note.publish for note in sources) else False,
    }
    data = editor.set_fields(f"\n{editor.heading(title)}\n".encode(), fields, path)
    return corpus.with_changes({path: data})


def _refuse_to_publish(sources: Sequence[Note], target: Note) -> None:
    withheld = next((note for note in sources if not note.publish), None)
    if withheld and target.publish:
        raise PensieveError(
            f"`{withheld.key}` is withheld, and merging it into `{target.key}` would publish it.",
            "Set `publish: false` on the target, or remove `publish` from this note.",
            path=withheld.path,
            line=withheld.line_of("publish"),
        )


def _refuse_to_drop_guards(sources: Sequence[Note], target: Note) -> None:
    for note in sources:
        if note.fields.get("guards") and target.layer not in ("maxim", "decision"):
            raise PensieveError(
                f"`{note.key}` has guards, which only a maxim or a decision can hold.",
                "Merge into one of those, or remove the guards first.",
                path=note.path,
                line=note.line_of("guards"),
            )


def _require_a_link(after: Corpus, key: str) -> None:
    """Refuse a new note without links.

    The doctor's remedy would name a file that does not exist.
    """
    for finding in findings_in_files(after):
        if (finding.code, finding.key, finding.severity) == ("GRAPH-002", key, Severity.MUST_FIX):
            raise RefusedError([replace(finding, fix="Name a note for it in `related`.")])


def _attachment_moves(corpus: Corpus, sources: Sequence[Note], target: Note) -> dict[str, str]:
    """Move attachments into the target's folder, with a number after a name that is taken."""
    folder = relocation.folder_of(target.path)
    taken = {fold(path) for path in relocation.companions(corpus, target)}
    moves = {}
    for note in sources:
        for file in relocation.companions(corpus, note):
            path = folder + file[len(relocation.folder_of(note.path)) :]
            if path != file:
                moves[file] = _free_path(path, taken)
                taken.add(fold(moves[file]))
    return moves


def _free_path(path: str, taken: set[str]) -> str:
    stem, extension = posixpath.splitext(path)
    number = 1
    while fold(path) in taken:
        number += 1
        path = f"{stem}-{number}{extension}"
    return path


def _pooled_fields(contents: Mapping[Note, bytes]) -> dict[str, object]:
    """Return the target's list fields that change, with the sources' items after its own."""
    _, *sources = contents
    target_fields, *source_fields = (
        editor.fields_of(data, note.path) for note, data in contents.items()
    )
    # What describes a source alone must not come to describe the target.
    not_passed_on = {SCHEMA.short_term.exempt_tag, *(note.layer for note in sources)}
    merged_keys = {note.key for note in contents}

    values: dict[str, object] = {}
    for name in _POOLED:
        own = list(text_items(target_fields.get(name)))
        added: list[str] = []
        for fields in source_fields:
            added += text_items(fields.get(name))
        if name == "tags":
            added = [tag for tag in added if tag not in not_passed_on]
        pooled = list(dict.fromkeys(own + added))
        if name == "supersedes":
            pooled = [key for key in pooled if key not in merged_keys]
        if pooled != own:
            values[name] = pooled or None

    own_guards = _guards_in(target_fields)
    guards = list(own_guards)
    for fields in source_fields:
        guards += [guard for guard in _guards_in(fields) if guard not in guards]
    if guards != own_guards:
        values["guards"] = guards
    return values


def _guards_in(fields: Mapping[str, object]) -> list[object]:
    guards = fields.get("guards") or []
    return guards if isinstance(guards, list) else [guards]
