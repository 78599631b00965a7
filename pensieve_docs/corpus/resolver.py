"""Which notes a link's target names."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

from pensieve_docs.corpus.layout import fold
from pensieve_docs.corpus.note import Note
from pensieve_docs.schema import SCHEMA

_Index = dict[str, list[Note]]

_ROOTS = "|".join(map(re.escape, (SCHEMA.folder, *SCHEMA.legacy.folders)))
_PATH = re.compile(
    rf"(?:\.?/|~/)?(?:(?:{_ROOTS})/)?(?:{SCHEMA.short_term.folder}/)?(.*?)(?:\.md|/)?",
    re.IGNORECASE | re.DOTALL,
)


class Resolver:
    def __init__(self, notes: Sequence[Note]) -> None:
        """`notes` holds one note for each key."""
        self._notes = notes
        # The two usual spellings are known in advance; any other is searched for once.
        self._answers: dict[str, Sequence[Note]] = {
            f"{note.key}{ending}": (note,) for ending in ("/content", "") for note in notes
        }

    def resolve(self, target: str) -> Sequence[Note]:
        """No note if `target` is unresolved, several if it is ambiguous."""
        answer = self._answers.get(target)
        if answer is None:
            answer = self._answers[target] = self._search(target)
        return answer

    def suggest(self, target: str) -> Note | None:
        """The note that an unresolved target most likely means."""
        from rapidfuzz import fuzz, process

        name = fold(_spellings(target)[-1].rpartition("/")[2])
        best = process.extractOne(name, self._wordings[0], scorer=fuzz.ratio, score_cutoff=75)
        return self._wordings[1][best[2]] if best else None

    def _search(self, target: str) -> Sequence[Note]:
        spellings = _spellings(target)
        for spelling in spellings:
            if hits := self._by_key.get(spelling):
                return hits
        for index in self._exact_indexes:
            if hits := index.get(spellings[-1]) or index.get(target):
                return hits
        for index in self._folded_indexes:
            if hits := next(filter(None, (index.get(fold(each)) for each in spellings)), None):
                return hits
        return ()

    def _index(self, name_of: Callable[[Note], str]) -> _Index:
        index: _Index = {}
        for note in self._notes:
            if name := name_of(note):
                index.setdefault(name, []).append(note)
        return index

    @cached_property
    def _by_key(self) -> _Index:
        return {note.key: [note] for note in self._notes}

    @cached_property
    def _exact_indexes(self) -> tuple[_Index, ...]:
        return self._index(lambda note: note.name), self._index(lambda note: note.id)

    @cached_property
    def _folded_indexes(self) -> tuple[_Index, ...]:
        return (
            self._index(lambda note: fold(note.key)),
            self._index(lambda note: fold(note.name)),
            self._index(lambda note: fold(note.id)),
        )

    @cached_property
    def _wordings(self) -> tuple[list[str], list[Note]]:
        """Each note's name, its name without a date or `run-when-`, and its title."""
        wordings = {
            fold(wording): note
            for note in self._notes
            for wording in (note.title, re.sub(r"^[\d-]{11}|^run-when-", "", note.name), note.name)
        }
        return list(wordings), list(wordings.values())


def _spellings(target: str) -> list[str]:
    """The keys that `target` could be a path to, the most literal first."""
    match = _PATH.fullmatch(target)
    path = match[1] if match else target
    first, slash, rest = path.partition("/")
    if slash and (layer := SCHEMA.layers.get(first.lower())):
        path = f"{layer.folder}/{rest}"
    return [path, path[: -len("/content")]] if path.lower().endswith("/content") else [path]
