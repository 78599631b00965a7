"""Which notes a link's target names."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from pensieve_docs.corpus import site_addresses
from pensieve_docs.corpus.layout import bare_name, fold
from pensieve_docs.corpus.note import Note
from pensieve_docs.schema import SCHEMA

_Index = dict[str, list[Note]]

_ROOTS = "|".join(map(re.escape, (SCHEMA.folder, *SCHEMA.legacy.folders)))
_PATH = re.compile(
    rf"(?:\.?/|~/)?(?:(?:{_ROOTS})/)?(?:{SCHEMA.short_term.folder}/)?(.*?)(?:\.md|/)?",
    re.IGNORECASE | re.DOTALL,
)
_SIMILAR_ENOUGH = 75  # Of 100: about one letter in four may differ.


class Resolver:
    """Finds a target in the collection of the note that links, and then everywhere.

    Our own notes count as one collection, so including documents changes none of their links.
    """

    def __init__(self, notes: Sequence[Note]) -> None:
        """Index `notes`, which holds one note for each key."""
        self._notes = notes
        self._by_key = {note.key: note for note in notes}

    def resolve(self, target: str, source: Note | None = None) -> Sequence[Note]:
        """Return the notes that `target` names: none if it is unresolved, several if ambiguous."""
        collection = source.included if source else None
        # The two usual spellings need no index.
        note = self._by_key.get(target) or self._by_key.get(target.removesuffix("/content"))
        if note and collection in (None, note.included):
            return (note,)
        own = self._collections.get(collection)
        hits = own.search(target) if own else ()
        if not hits and own is not self._everywhere:
            hits = self._everywhere.search(target)
        if len(hits) > 1 and source:
            return _nearest(hits, target, source)
        return hits

    def at_path(self, path: str) -> Note | None:
        """Return the included document at a path from the root of the project."""
        return self._included_by_path.get(path)

    def at_address(self, address: str, source: Note) -> Note | None:
        """Return the document that a site's address names by its slug or its number."""
        paths = self._by_address.get(site_addresses.last_part(address), ())
        return self.at_path(site_addresses.nearest(paths, source.path) or "")

    def with_label(self, label: str, source: Note) -> Note | None:
        """Return the document that has Sphinx's `(label)=`, in the collection of `source`."""
        return self._by_label.get((source.included, fold(label)))

    def suggest(self, target: str) -> Note | None:
        """Return the note that an unresolved target most likely means."""
        from rapidfuzz import fuzz, process

        name = fold(_spellings(target)[-1].rpartition("/")[2])
        wordings, notes = self._wordings
        best = process.extractOne(name, wordings, scorer=fuzz.ratio, score_cutoff=_SIMILAR_ENOUGH)
        return notes[best[2]] if best else None

    @cached_property
    def has_hash_in_a_name(self) -> bool:
        """Whether `[[C# tips]]` could be a name as a whole."""
        return any("#" in note.key or "#" in "".join(note.aliases) for note in self._notes)

    @cached_property
    def _collections(self) -> dict[str | None, "_Scope"]:
        members: dict[str | None, list[Note]] = {}
        for note in self._notes:
            members.setdefault(note.included, []).append(note)
        if list(members) == [None]:
            return {None: self._everywhere}
        return {name: _Scope(notes, is_included=bool(name)) for name, notes in members.items()}

    @cached_property
    def _everywhere(self) -> "_Scope":
        return _Scope(self._notes, is_included=False)

    @cached_property
    def _included_by_path(self) -> dict[str, Note]:
        return {note.path: note for note in self._notes if note.included}

    @cached_property
    def _by_address(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path, note in self._included_by_path.items():
            for name in site_addresses.given_names(note):
                paths.setdefault(name, []).append(path)
        return paths

    @cached_property
    def _by_label(self) -> dict[tuple[str | None, str], Note]:
        by_label: dict[tuple[str | None, str], Note] = {}
        for note in self._included_by_path.values():
            for label in note.details.labels:
                by_label.setdefault((note.included, fold(label)), note)
        return by_label

    @cached_property
    def _wordings(self) -> tuple[list[str], list[Note]]:
        """Each note's title, its name without a date or `run-when-`, and its name."""
        wordings = {}
        for note in self._notes:
            for wording in (note.title, bare_name(note.name), note.name):
                wordings[fold(wording)] = note
        return list(wordings), list(wordings.values())


class _Scope:
    """Some notes to search. Each index is built when a search first gets as far as it."""

    def __init__(self, notes: Sequence[Note], *, is_included: bool) -> None:
        self._notes = notes
        self._paths_of = _paths_in_collection if is_included else _paths_in_project
        self._indexes: dict[tuple[Callable[[Note], Iterable[str]], bool], _Index] = {}
        self._answers: dict[str, Sequence[Note]] = {}

    def search(self, target: str) -> Sequence[Note]:
        if target not in self._answers:
            self._answers[target] = next(filter(None, self._steps(target)), ())
        return self._answers[target]

    def _steps(self, target: str) -> Iterator[Sequence[Note]]:
        """Yield the hits of each way to read `target`. The first that has any wins."""
        spellings = _spellings(target)
        as_typed = target.removeprefix("/").removesuffix(".md")
        for folded in (False, True):
            for path in (as_typed, *spellings):
                yield self._look_up(self._paths_of, path, folded)
            for names_of in (_names, _ids):
                for name in (spellings[-1], target):
                    yield self._look_up(names_of, name, folded)
        for path in (as_typed, *spellings):
            yield self._ending_in(path)
        for folded in (False, True):
            yield self._look_up(_aliases, target, folded)
        yield self._look_up(_given_names, spellings[-1], folded=True)

    def _ending_in(self, path: str) -> list[Note]:
        """Find the keys that end in whole parts: `ops/retry` does, and `s/retry` does not."""
        namesakes = self._look_up(_names, path.rpartition("/")[2], folded=True)
        exact = [note for note in namesakes if note.key.endswith(f"/{path}")]
        return exact or [note for note in namesakes if fold(note.key).endswith(fold(f"/{path}"))]

    def _look_up(
        self, names_of: Callable[[Note], Iterable[str]], name: str, folded: bool
    ) -> Sequence[Note]:
        index = self._indexes.get((names_of, folded))
        if index is None:
            index = self._indexes[names_of, folded] = {}
            for note in self._notes:
                names = map(fold, names_of(note)) if folded else names_of(note)
                for each in set(names):
                    index.setdefault(each, []).append(note)
        if not name:
            return ()  # It would find every note that has no id.
        return index.get(fold(name) if folded else name, ())


def _names(note: Note) -> Iterable[str]:
    return (note.name,)


def _given_names(note: Note) -> Iterable[str]:
    """Return the name that one of our notes had before its layer added a date or a prefix."""
    name = bare_name(note.name)
    return () if note.included else (name, f"{posixpath.dirname(note.key)}/{name}")


def _ids(note: Note) -> Iterable[str]:
    return (note.id,)


def _aliases(note: Note) -> Iterable[str]:
    return note.aliases


def _paths_in_project(note: Note) -> Iterable[str]:
    if note.included:
        return note.key, note.path, note.path.removesuffix(".md")
    return (note.key,)


def _paths_in_collection(note: Note) -> Iterable[str]:
    """Return the key, and the paths that the authors know, which lack our collection's name."""
    paths = [note.key]
    layer_folder, inside = _split_key(note)
    if "/" in inside:  # A bare name is left to a later step, where the nearest note wins.
        paths.append(inside)
    if f"/{layer_folder}/{inside}" in f"/{note.path}":  # Another `.pensieve/`.
        paths.append(f"{layer_folder}/{inside}")
    return paths


def _split_key(included: Note) -> tuple[str, str]:
    """Return the layer's folder, and the path inside the collection."""
    layer_folder, _, rest = included.key.partition("/")
    return layer_folder, rest.removeprefix(f"{included.included}/")


def _nearest(hits: Sequence[Note], target: str, source: Note) -> Sequence[Note]:
    """Return the one hit in the folder of `source`, else at the top of its collection, else all."""
    folder, key_folder = posixpath.dirname(source.path), posixpath.dirname(source.key)

    def is_beside(note: Note) -> bool:
        return posixpath.dirname(note.path) == folder

    def is_neighbour(note: Note) -> bool:
        """Match notes that stand as `ops/a/content.md` and `ops/b/content.md` do."""
        return posixpath.dirname(note.key) == key_folder or note.key == f"{key_folder}/{target}"

    def is_at_the_top(note: Note) -> bool:
        shares_collection = bool(note.included) and note.included == source.included
        return shares_collection and "/" not in _split_key(note)[1]

    preferences = [is_beside, is_neighbour, is_at_the_top]
    if target.startswith("/"):
        preferences = [is_at_the_top]
    for is_preferred in preferences:
        preferred = list(filter(is_preferred, hits))
        if len(preferred) == 1:
            return preferred
    if source.in_vault and not target.startswith("/"):
        return _on_the_same_branch(hits, source)
    return hits


def _on_the_same_branch(hits: Sequence[Note], source: Note) -> Sequence[Note]:
    """Return the one hit that shares the most folders with `source`, else all.

    Obsidian follows every such link, so a vault's authors never learn that it is ambiguous.
    """
    shared = [len(posixpath.commonpath([source.key, note.key])) for note in hits]
    most = max(shared)
    return [hits[shared.index(most)]] if shared.count(most) == 1 else hits


def _spellings(target: str) -> list[str]:
    """Return the keys that `target` could be a path to, the most literal first."""
    match = _PATH.fullmatch(target)
    path = match[1] if match else target
    first, slash, rest = path.partition("/")
    if slash and (layer := SCHEMA.layers.get(first.lower())):
        path = f"{layer.folder}/{rest}"
    if path.lower().endswith("/content"):
        return [path, path[: -len("/content")]]
    return [path]
