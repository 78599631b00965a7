"""The verdicts of the last run. They stand while neither the note nor any other file changes."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.history import sparse
from pensieve_docs.history.reason import Reason
from pensieve_docs.history.repository import Repository


class _Verdicts(Struct, array_like=True):
    code: str  # Names the state of everything but the notes.
    versions: list[str]  # Of the notes that were judged.
    reasons: list[Reason]


def remembered(
    repository: Repository, notes: Sequence[Note], judge: Callable[[Sequence[Note]], list[Reason]]
) -> list[Reason]:
    """`judge(notes)`, asked only about those notes whose verdict may have changed."""
    if len(notes) <= sparse.FEW:
        return judge(notes)
    # The verdict on an uncommitted line depends on when it was saved, so it is never kept.
    committed, unsettled = {}, []
    for note in notes:
        if note.path in repository.dirty or not repository.is_committed(note.path):
            unsettled.append(note)
        else:
            committed[f"{note.revision} {note.path}"] = note
    code = _state_of_code(repository)

    def update(previous: _Verdicts | None) -> _Verdicts:
        if not previous or previous.code != code:
            previous = _Verdicts(code, [], [])
        judged = set(previous.versions)
        same = {note.key for version, note in committed.items() if version in judged}
        reasons = [reason for reason in previous.reasons if reason.key in same]
        if others := [note for note in committed.values() if note.key not in same]:
            reasons += judge(others)
        return _Verdicts(code, list(committed), reasons)

    key = digest([code, list(committed)])
    reasons = repository.corpus.cache.latest("verdicts", key, update, _Verdicts).reasons
    if unsettled:
        reasons = reasons + judge(unsettled)
    return sorted(reasons, key=lambda reason: reason.key)


def _state_of_code(repository: Repository) -> str:
    notes_folder = repository.corpus.path("")
    others = sorted(path for path in repository.dirty if not path.startswith(notes_folder))
    stamps = [(path, repository.stamp(path)) for path in others]
    return digest([repository.head, repository.ledger.boundary, stamps])
