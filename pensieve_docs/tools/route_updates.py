"""Keeping agents' routes in step with the pipelines that a tool changes."""

from collections.abc import Mapping

from pensieve_docs.corpus import Corpus, routes


def with_routes(corpus: Corpus, files: Mapping[str, bytes | None]) -> dict[str, bytes | None]:
    """`files`, and the instruction files whose routes they make out of date."""
    places = filter(None, map(corpus.place, files))
    if all(place.short_term for place in places):  # No draft has a route.
        return dict(files)
    after = corpus.with_changes(files)
    # Comparing them also catches a note of another layer that supersedes a pipeline.
    if routes.routed_pipelines(after) == routes.routed_pipelines(corpus):
        return dict(files)
    from pensieve_docs.tools import sync_instructions

    return {**files, **sync_instructions.refreshed(after)}
