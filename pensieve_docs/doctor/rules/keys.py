"""GRAPH-007 and FM-206: keys and ids that should be unique."""

from collections.abc import Iterator

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.doctor.findings import Finding, in_note
from pensieve_docs.text.budget import listed


def check(corpus: Corpus) -> Iterator[Finding]:
    for note in corpus.files:
        if (first := corpus.notes[note.key]).path != note.path:  # Masked paths may be equal.
            yield in_note("GRAPH-007", note, 1, f"`{first.path}` has the same key, `{note.key}`.")

    for id_, (first, second, *rest) in repeated_ids(corpus).items():
        others = listed([f"`{note.key}`" for note in (first, *rest)], most=1)
        message = f"`id: {id_}` is also the id of {others}."
        yield in_note("FM-206", second, second.line_of("id"), message, subject=id_)


def repeated_ids(corpus: Corpus) -> dict[str, list[Note]]:
    by_id: dict[str, list[Note]] = {}
    for note in corpus.notes.values():
        if note.id and not note.included:
            by_id.setdefault(note.id, []).append(note)
    return {id_: notes for id_, notes in by_id.items() if len(notes) > 1}
