"""Keeping agents' routes in step with the pipelines that a tool changes."""

from collections.abc import Mapping

from pensieve_docs.corpus import Corpus, Note


def with_routes(corpus: Corpus, files: Mapping[str, bytes | None]) -> dict[str, bytes | None]:
    """`files`, and the instruction files whose routes they make out of date."""
    places = filter(None, map(corpus.place, files))
    if all(place.short_term for place in places):
        return dict(files)
    after = corpus.with_changes(files)
    # Comparing them also catches a note of another layer that supersedes a pipeline.
    if _routed(after) == _routed(corpus):
        return dict(files)
    from pensieve_docs.tools import sync_instructions

    return {**files, **sync_instructions.refreshed(after)}


def _routed(corpus: Corpus) -> list[tuple[Note, bool]]:
    pipelines = (note for note in corpus.notes.values() if note.layer == "pipeline")
    return [(note, corpus.standing.is_binding(note)) for note in pipelines if not note.short_term]
