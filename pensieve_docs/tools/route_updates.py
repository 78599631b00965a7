"""Keeping agents' routes in step with the pipelines that a tool changes."""

from collections.abc import Iterable, Mapping

from pensieve_docs.corpus import Corpus


def with_routes(corpus: Corpus, files: Mapping[str, bytes | None]) -> dict[str, bytes | None]:
    """`files`, and the instruction files whose routes they make out of date."""
    if not _touches_a_route(corpus, files):
        return dict(files)
    from pensieve_docs.tools import sync_instructions

    return {**files, **sync_instructions.refreshed(corpus.with_changes(files))}


def _touches_a_route(corpus: Corpus, paths: Iterable[str]) -> bool:
    places = map(corpus.place, paths)
    return any(place and place.layer == "pipeline" and not place.short_term for place in places)
