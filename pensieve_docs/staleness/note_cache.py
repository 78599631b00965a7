"""A cache for what most notes have none of, kept as one entry so that such notes cost nothing."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from msgspec import Struct

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.system import parallel

Item = TypeVar("Item")

FEW_NOTES = 20  # This many notes are read again sooner than the entry for all of them is loaded.


class _ItemsByNote(Struct, Generic[Item], array_like=True):
    versions: str  # Of every note that was read, with NUL between them.
    items: dict[str, list[Item]]  # By version.


def per_note(
    corpus: Corpus,
    kind: str,
    notes: Sequence[Note],
    compute: Callable[[Note], list[Item]],
    type_: type[Item],
) -> dict[Note, list[Item]]:
    """Return `compute` of each note, where that is not empty. It may depend on that file alone."""
    if len(notes) <= FEW_NOTES:
        return {note: items for note in notes if (items := compute(note))}
    every_note = {f"{note.revision} {note.path}": note for note in corpus.notes.values()}
    versions = "\0".join(every_note)

    def update(previous: _ItemsByNote[Item] | None) -> _ItemsByNote[Item]:
        previous = previous or _ItemsByNote("", {})
        read = set(previous.versions.split("\0"))
        items = {version: own for version, own in previous.items.items() if version in every_note}
        unread = {version: note for version, note in every_note.items() if version not in read}
        for version, own in zip(unread, parallel.imap(compute, [*unread.values()]), strict=True):
            if own:
                items[version] = own
        return _ItemsByNote(versions, items)

    key = revision_of(versions.encode(errors="surrogatepass"))
    stored = corpus.cache.latest(kind, key, update, _ItemsByNote[type_])  # type: ignore[valid-type]
    by_path = {every_note[version].path: own for version, own in stored.items.items()}
    return {note: by_path[note.path] for note in notes if note.path in by_path}
