"""Where a new note goes, and whether it is there already.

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
from pensieve_docs.corpus.layout import fold, path_of
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import clock
from pensieve_docs.text import credentials
from pensieve_docs.tools import editor, note_names
from pensieve_docs.tools.self_improve.entry import Entry

_ID_DIGITS, _NAME_DIGITS = 12, 6
_WIKILINK = re.compile(r"\[\[([^\[\]|#\n]{1,500})")


class Placement(NamedTuple):
    key: str
    path: str
    id: str
    exists: bool  # An earlier request, or an earlier item of this one, was the same note.


def _digest(entry: Entry) -> str:
    """Stored in ids, so it must stay the same from release to release."""
    texts = (entry.body or "", entry.frontmatter)
    lines = [[line.rstrip() for line in text.split("\n")] for text in texts]
    content = [entry.layer, entry.name, entry.fields, entry.links, *lines]
    text = json.dumps(content, ensure_ascii=False, sort_keys=True, default=str)
    return hashlib.sha256(unicodedata.normalize("NFC", text).encode()).hexdigest()


class Placer:
    def __init__(self, corpus: Corpus, entries: Sequence[Entry], *, long_term: bool) -> None:
        self._corpus = corpus
        self._entries = entries
        self._long_term = long_term
        self._placed: dict[str, Placement] = {}  # By id.
        self._new_names: set[str] = set()

    def place(self, entry: Entry, layer: str) -> Placement:
        digest = _digest(entry)
        # A name is shown in refusals, so it must not repeat a credential from the title.
        title = credentials.mask(entry.title)
        own_id = editor.fields_of(entry.frontmatter.encode(), "input").get("id")
        id_ = str(own_id or f"{note_names.ascii_name(title) or layer}-{digest[:_ID_DIGITS]}")
        if note := self._by_id.get(id_):
            if own_id:
                self._require_same_text(entry, note)
            return Placement(note.key, note.path, id_, exists=True)
        if placed := self._placed.get(id_):
            return placed._replace(exists=True)
        key = self._named(entry, layer) if entry.name else self._derived(title, layer, digest)
        path = self._corpus.path(path_of(key, short_term=not self._long_term))
        self._new_names.add(fold(key.rpartition("/")[2]))
        self._placed[id_] = Placement(key, path, id_, exists=False)
        return self._placed[id_]

    def _named(self, entry: Entry, layer: str) -> str:
        key = note_names.key_for(layer, entry.name, clock.today())
        note_names.require_usable(key)
        if not self._is_free(key):
            raise PensieveError(
                f"Another note already answers to the name `{entry.name}`.",
                "To change that note, name it in `update`. Otherwise choose another `name`.",
            )
        return key

    def _derived(self, title: str, layer: str, digest: str) -> str:
        words = note_names.name_from(title) or layer
        if layer == "pipeline":
            words = words.removeprefix("when-")
        plain = note_names.key_for(layer, words, clock.today())
        # A link that awaits this note has chosen its name.
        awaited = plain in self._link_targets or plain.rpartition("/")[2] in self._link_targets
        if awaited and note_names.is_usable(plain) and self._is_free(plain):
            return plain
        keys = (f"{plain}-{digest[:length]}" for length in range(_NAME_DIGITS, _ID_DIGITS + 1))
        if free := next(filter(self._is_free, keys), None):
            return free
        raise PensieveError(f"Every name like `{plain}` is taken.", "Choose one with `name`.")

    def _is_free(self, key: str) -> bool:
        """Nor may it share a name or an id with any note: short links to that one must hold."""
        name = fold(key.rpartition("/")[2])
        return name not in self._new_names and name not in self._old_names

    def _require_same_text(self, entry: Entry, note: Note) -> None:
        if not editor.holds_lines(self._corpus.data(note), entry.body or ""):
            raise PensieveError(
                f"`{note.key}` already has `id: {note.id}`, and other text.",
                f"To replace its text, add `--update {note.key}`. For a new note, remove `id`.",
            )

    @cached_property
    def _by_id(self) -> dict[str, Note]:
        return {note.id: note for note in self._corpus.files}

    @cached_property
    def _old_names(self) -> set[str]:
        return {fold(name) for note in self._corpus.files for name in (note.name, note.id)}

    @cached_property
    def _link_targets(self) -> set[str]:
        old = {link.target for note in self._corpus.files for link in note.links}
        texts = (entry.body or entry.append or "" for entry in self._entries)
        new = [target for text in texts for target in _WIKILINK.findall(text)]
        new += [target for entry in self._entries for _, target in entry.links]
        return old.union(new, (target.removesuffix("/content") for target in new))
