"""Where a new note goes, and whether it was captured before.

A note's id ends in a digest of the request, and its name in the start of that digest. So a retry
finds its note on any day and wherever it has moved, and two clones that capture different notes
under one title write different files.
"""

import hashlib
import json
import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.layout import bare_name, fold, path_of
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import clock
from pensieve_docs.text import credentials
from pensieve_docs.tools.self_improve.item import RequestItem
from pensieve_docs.tools.self_improve.removed_notes import RemovedNote, find_removal
from pensieve_docs.tools.shared import editor, note_names

# An id must never collide. A name is read by people, and gets more digits if it does.
_ID_DIGITS, _NAME_DIGITS = 12, 6
_WIKILINK_TARGET = re.compile(r"\[\[([^\[\]|#\n]{1,500})")
# The first release knew these only as text in a Markdown file's frontmatter.
_LATER_FIELDS = ("aliases", "guards")


class Placement(NamedTuple):
    key: str
    path: str
    id: str
    exists: bool  # An earlier request, or an earlier item of this one, was the same note.
    fate: RemovedNote | None = None  # If so, and the note has since been merged or deleted.


class Placer:
    def __init__(self, corpus: Corpus, items: Sequence[RequestItem], *, long_term: bool) -> None:
        self._corpus = corpus
        self._items = items
        self._long_term = long_term
        self._placed: dict[str, Placement] = {}  # By id.
        self._new_names: set[str] = set()

    def place(self, item: RequestItem, layer: str) -> Placement:
        """Choose a new note's key, path and id, or find that it was captured before."""
        digest = _digest(item)
        # A name is shown in refusals, so it must not repeat a credential from the title.
        title = credentials.mask(item.title)
        own_id = editor.fields_of(item.frontmatter.encode(), "input").get("id")
        id_ = str(own_id or f"{note_names.ascii_name(title) or layer}-{digest[:_ID_DIGITS]}")
        if note := self._by_id.get(id_):
            if own_id:
                self._require_same_text(item, note)
            return Placement(note.key, note.path, id_, exists=True)
        if placed := self._placed.get(id_):
            return placed._replace(exists=True)
        fate = None if item.again else find_removal(self._corpus, id_)
        # An id that the user wrote, such as `content`, may well be that of another note.
        if fate and (not own_id or _is_named_for(fate.key, item, digest)):
            return Placement(fate.into or fate.key, "", id_, exists=True, fate=fate)

        key = self._given_key(item, layer) if item.name else self._derived_key(title, layer, digest)
        path = self._corpus.path(path_of(key, short_term=not self._long_term))
        self._new_names.update(_spellings(_name_in(key)))
        self._placed[id_] = Placement(key, path, id_, exists=False)
        return self._placed[id_]

    def _given_key(self, item: RequestItem, layer: str) -> str:
        key = note_names.key_for(layer, item.name, clock.today())
        note_names.require_usable(key)
        if not self._is_free(key) or not self._is_free(item.name):
            raise PensieveError(
                f"Another note already answers to the name `{item.name}`.",
                "To change that note, name it in `update`. Otherwise choose another `name`.",
            )
        return key

    def _derived_key(self, title: str, layer: str, digest: str) -> str:
        words = note_names.name_from(title) or layer
        if layer == "pipeline":
            words = words.removeprefix("when-")  # Its name starts with `run-when-` anyway.
        plain = note_names.key_for(layer, words, clock.today())
        # A link that awaits this note has chosen its name.
        is_awaited = plain in self._link_targets or _name_in(plain) in self._link_targets
        if is_awaited and note_names.is_usable(plain) and self._is_free(plain):
            return plain
        for length in range(_NAME_DIGITS, _ID_DIGITS + 1):
            if self._is_free(key := f"{plain}-{digest[:length]}"):
                return key
        raise PensieveError(f"Every name like `{plain}` is taken.", "Choose one with `name`.")

    def _is_free(self, key: str) -> bool:
        """Return whether no note has this name or id, in any layer: short links must hold."""
        name = fold(_name_in(key))
        return name not in self._new_names and name not in self._old_names

    def _require_same_text(self, item: RequestItem, note: Note) -> None:
        if not editor.holds_lines(self._corpus.data(note), item.body or ""):
            raise PensieveError(
                f"`{note.key}` already has `id: {note.id}`, and other text.",
                f"To replace its text, give `{note.key}` as `update`. For a new note, remove `id`.",
            )

    @cached_property
    def _by_id(self) -> dict[str, Note]:
        return {note.id: note for note in self._corpus.files if not note.included}

    @cached_property
    def _old_names(self) -> set[str]:
        names: set[str] = set()
        for note in self._corpus.files:
            names.update([fold(note.name)] if note.included else _spellings(note.name))
            names.add(fold(note.id))
        return names

    @cached_property
    def _link_targets(self) -> set[str]:
        """The targets that the notes and this request link to, as typed."""
        targets: set[str] = set()
        for note in self._corpus.files:
            targets.update(link.target for link in note.links)
        for item in self._items:
            typed = _WIKILINK_TARGET.findall(item.body or item.append or "")
            typed += [target for _, target in item.links]
            targets.update(target.removesuffix("/content") for target in typed)
        return targets


def _digest(item: RequestItem) -> str:
    """Hash the item. The result is stored in ids, so it must stay the same in every release."""
    fields = dict(item.fields)
    if item.frontmatter:
        for name in _LATER_FIELDS:
            fields.pop(name, None)
    content: list[object] = [item.layer, item.name, fields, item.links]
    for text in (item.body or "", item.frontmatter):
        content.append([line.rstrip() for line in text.split("\n")])
    serialised = json.dumps(content, ensure_ascii=False, sort_keys=True, default=str)
    return hashlib.sha256(unicodedata.normalize("NFC", serialised).encode()).hexdigest()


def _is_named_for(key: str, item: RequestItem, digest: str) -> bool:
    """Return whether `key` is one that this item could have been given."""
    if item.name:
        return bare_name(_name_in(key)) == bare_name(_name_in(item.name))
    return f"-{digest[:_NAME_DIGITS]}" in key


def _spellings(name: str) -> list[str]:
    """Return what one of our notes answers to: its name, also without a date or a prefix."""
    return [fold(name), fold(bare_name(name))]


def _name_in(key: str) -> str:
    return key.rpartition("/")[2]
