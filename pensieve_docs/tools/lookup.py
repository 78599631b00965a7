"""From what a user typed to the note that a tool may edit."""

import re
from collections.abc import Iterable

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.schema import SCHEMA
from pensieve_docs.tools import note_edits, read_only


def find_file(corpus: Corpus, target: str) -> Note:
    """Like `Corpus.find`, but a path tells two files with one key apart."""
    note = corpus.find(target)
    if len(corpus.files) == len(corpus.notes):
        return note
    path = re.sub(r"^\./", "", target.replace("\\", "/"))
    twins = [each for each in corpus.files if each.key == note.key]
    exact = (each for each in twins if each.path in (path, corpus.path(path)))
    staged = (each for each in twins if each.short_term and f"{SCHEMA.short_term.folder}/" in path)
    return next(exact, None) or next(staged, note)


def find_editable(corpus: Corpus, target: str) -> Note:
    return note_edits.readable(read_only.require_own(find_file(corpus, target)))


def find_all(corpus: Corpus, targets: Iterable[str]) -> list[Note]:
    """Each note once, however often it is named."""
    return list(dict.fromkeys(find_editable(corpus, target) for target in targets))
