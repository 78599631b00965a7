"""What became of a note that is gone, as far as this checkout's log knows."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from pensieve_docs import store
from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.parse import read_note
from pensieve_docs.store import heads, queries

_MERGE, _MOVE, _DELETE = "refine merge", "refine move", "refine delete"


class RemovedNote(Struct, frozen=True):
    action: Literal["merged", "deleted"]
    key: str  # The last one that it had.
    into: str | None  # The note that holds its text now.
    transaction: str

    def as_text(self) -> str:
        what = f"merged into {self.into}" if self.into else "deleted"
        return f"{self.key} was {what}. `pensieve undo {self.transaction}` brings it back."


def find_removal(corpus: Corpus, id_: str) -> RemovedNote | None:
    """Return how `refine` removed the note with this id, if on this branch and not undone."""
    history = store.history(corpus.project)
    changes = history.standing
    for age, transaction in enumerate(changes):
        if transaction.tool not in (_MERGE, _DELETE):
            continue
        note = next((note for note in _removed_notes(corpus, transaction) if note.id == id_), None)
        if note is None:
            continue
        # A deleted branch counts as merged here: when in doubt, no text is brought back.
        in_history = heads.is_checked_out(corpus.project, transaction.header.head)
        if in_history or queries.is_in_work_tree(corpus.project, transaction, history):
            return _follow_text(corpus, note.key, changes[age::-1])
    return None


def _follow_text(
    corpus: Corpus, key: str, since: Sequence[store.Transaction]
) -> RemovedNote | None:
    """Follow the text through the transaction that removed its note, and through those after it."""
    holder = key
    for transaction in since:
        if transaction.tool == _DELETE:
            if any(note.key == holder for note in _removed_notes(corpus, transaction)):
                return RemovedNote("deleted", key, None, transaction.id)
        elif transaction.tool in (_MERGE, _MOVE):
            holder = _moved_keys(corpus, transaction).get(holder, holder)
    if holder == key or holder not in corpus.notes:
        return None  # Git has taken the merged note away, so the text is nowhere.
    return RemovedNote("merged", key, holder, since[0].id)


def _moved_keys(corpus: Corpus, transaction: store.Transaction) -> dict[str, str]:
    if transaction.header.keys.moved:
        return dict(transaction.header.keys.moved)
    # Format 1 did not record them. The target is the note that was created, or that grew the most.
    growth = {}
    for step in transaction.steps:
        if step.after and (place := corpus.place(step.path)):
            growth[place.key] = step.after.size - (step.before.size if step.before else 0)
    if not growth:
        return {}
    target = max(growth, key=growth.__getitem__)
    return {note.key: target for note in _removed_notes(corpus, transaction)}


def _removed_notes(corpus: Corpus, transaction: store.Transaction) -> Iterator[Note]:
    for step in transaction.steps:
        if step.after is None and (place := corpus.place(step.path)):
            yield read_note(step.path, place, step.as_change().before or b"")
