"""From what a user typed to the note that a tool may edit."""

from collections.abc import Iterable

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.schema import SCHEMA
from pensieve_docs.tools import note_edits, read_only


def find_file(corpus: Corpus, target: str) -> Note:
    """Like `Corpus.find`, but a path tells two files with one key apart."""
    note = corpus.find(target)
    if len(corpus.files) == len(corpus.notes):
        return note
    path = target.replace("\\", "/").removeprefix("./")
    twins = [each for each in corpus.files if each.key == note.key]
    for twin in twins:
        if twin.path in (path, corpus.path(path)):
            return twin
    if f"{SCHEMA.short_term.folder}/" in path:
        return next((twin for twin in twins if twin.short_term), note)
    return note


def find_editable(corpus: Corpus, target: str) -> Note:
    return note_edits.readable(read_only.require_own(find_file(corpus, target)))


def find_all(corpus: Corpus, targets: Iterable[str]) -> list[Note]:
    """Each note once, however often it is named."""
    return list(dict.fromkeys(find_editable(corpus, target) for target in targets))


def shared_keys(corpus: Corpus) -> dict[str, list[str]]:
    """The paths of each key that has several files."""
    if len(corpus.files) == len(corpus.notes):
        return {}
    paths: dict[str, list[str]] = {}
    for note in corpus.files:
        paths.setdefault(note.key, []).append(note.path)
    return {key: found for key, found in paths.items() if len(found) > 1}
