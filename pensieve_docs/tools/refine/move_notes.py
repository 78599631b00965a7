"""Promote and move: a note and its files change place, and links follow."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable
from datetime import timedelta

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.layout import LAYER_OF_FOLDER, bare_name, fold, path_of
from pensieve_docs.corpus.standing import is_approved
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import clock
from pensieve_docs.tools.refine.refined import Refined
from pensieve_docs.tools.shared import note_edits, note_names, read_only, relocation
from pensieve_docs.tools.shared.note_edits import with_routes
from pensieve_docs.tools.shared.plan import Plan

_STAGING = f"{SCHEMA.short_term.folder}/"
# What a path has that its key has not: `./.pensieve/short-term/` before, and `/content.md` after.
_AROUND_A_KEY = re.compile(
    rf"^(?:\./)?(?:{re.escape(SCHEMA.folder)}/)?(?:{_STAGING})?|(?:/content)?\.md$"
)


def promote(corpus: Corpus, keys: Iterable[str]) -> Plan[list[Refined]]:
    """Make the notes active and long-term. Their keys stay, so wikilinks need no change."""
    paths = {note: _long_term_path(corpus, note) for note in note_edits.find_all(corpus, keys)}
    moves: dict[str, str] = {}
    for note, path in paths.items():
        if note.short_term:
            moves |= _with_companions(corpus, note, path)
    files = relocation.relocate(corpus, moves)

    results = []
    for note, path in paths.items():
        if is_approved(note):
            results.append(Refined(note.key, path, "unchanged"))
            continue
        data = files.get(path) or corpus.data(note)
        files[path] = note_edits.with_fields(corpus, note, data, _promoted_fields(corpus, note))
        results.append(Refined(note.key, path, "promoted"))
    notices = read_only.links_to_edit(corpus, files, moves)
    same_age = {note.path: path for note, path in paths.items()}
    return Plan(
        results, with_routes(corpus, files), moved_files=moves, same_age=same_age, notices=notices
    )


def move(corpus: Corpus, key: str, new: str) -> Plan[list[Refined]]:
    """Give a note another key: a whole one, a name in the same layer, or just another layer."""
    note = note_edits.find_editable(corpus, key)
    new_key = key_from(new, note)
    short_term = note.short_term or _STAGING in new.replace("\\", "/")
    if (new_key, short_term) == (note.key, note.short_term):
        return Plan([Refined(note.key, note.path, "unchanged")])
    if new_key != note.key:
        require_free(corpus, new_key, besides=note)

    path = corpus.path(path_of(new_key, short_term=short_term))
    moves = _with_companions(corpus, note, path)
    files = relocation.relocate(corpus, moves)
    layer = LAYER_OF_FOLDER[new_key.partition("/")[0]]
    if layer != note.layer:
        files[path] = note_edits.with_fields(corpus, note, files[path] or b"", {"type": layer})
    return Plan(
        [Refined(new_key, path, "moved", old_key=note.key)],
        with_routes(corpus, files),
        moved_files=moves,
        moved_keys={note.key: new_key},
        same_age={note.path: path},
        notices=read_only.links_to_edit(corpus, files, moves),
    )


def key_from(typed: str, note: Note) -> str:
    """Return the key that a user means for `note`, whose layer or name fills any gap."""
    text = unicodedata.normalize("NFC", typed.strip().replace("\\", "/"))
    first, slash, rest = _AROUND_A_KEY.sub("", text).partition("/")
    layer = note_names.layer_named(first)
    if layer and not rest:  # Only a layer.
        name = bare_name(note.name)
        key = note_names.key_for(layer, name, note.created or clock.today())
    elif layer:
        key = f"{SCHEMA.layers[layer].folder}/{rest.removesuffix('/')}"
    elif slash:  # It starts with no layer, and is refused below.
        key = f"{first}/{rest}"
    else:  # Only a name.
        key = f"{posixpath.dirname(note.key)}/{first}"

    if note_names.layer_named(key.partition("/")[0]) == "pipeline":
        folder, _, name = key.rpartition("/")
        prefix = note_names.PIPELINE_PREFIX
        key = f"{folder}/{prefix}{name.removeprefix(prefix)}"
    note_names.require_usable(key)
    return key


def require_free(corpus: Corpus, key: str, *, besides: Note | None = None) -> None:
    """Raise if the key is taken, in any letter case: on Windows and macOS that is one file."""
    folded = fold(key)
    for other in corpus.files:
        if fold(other.key) == folded and other is not besides:
            raise PensieveError(
                f"There is already a note `{other.key}`.",
                f"Choose another key, or merge into `{other.key}` with `refine merge`.",
                path=other.path,
            )


def _long_term_path(corpus: Corpus, note: Note) -> str:
    if not note.short_term:
        return note.path
    if (twin := corpus.notes[note.key]) is not note:
        raise PensieveError(
            f"`{twin.path}` has the same key.",
            f"Join the two with `refine merge`: {note.path} into {twin.path}.",
            path=note.path,
        )
    return corpus.path(note.path[len(corpus.path(_STAGING)) :])


def _promoted_fields(corpus: Corpus, note: Note) -> dict[str, object]:
    # A near date only put off this review. Left in, it would call the note stale within days.
    soon = clock.today() + timedelta(max(corpus.config.short_term.review_days, 1))
    if note.short_term and note.review_by and note.review_by <= soon:
        return {"status": "active", "review_by": None}
    return {"status": "active"}


def _with_companions(corpus: Corpus, note: Note, path: str) -> dict[str, str]:
    """Return the old and new paths of the note, and of the files that go with it."""
    old_folder, new_folder = relocation.folder_of(note.path), relocation.folder_of(path)
    moves = {note.path: path}
    for file in relocation.companions(corpus, note):
        moves[file] = new_folder + file[len(old_folder) :]
    return moves
