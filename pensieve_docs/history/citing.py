"""Which notes cite given code."""

from collections.abc import Iterable, Sequence
from functools import cache

from pensieve_docs.corpus import Corpus
from pensieve_docs.history import patterns
from pensieve_docs.history.citations import Citation, citations
from pensieve_docs.history.repository import Repository


def citing(corpus: Corpus, paths: Iterable[str]) -> dict[str, list[str]]:
    """By key, which of `paths` each note cites. Archived notes are left out.

    A path is a file or a folder, from the project root and with `/`. It need not exist.
    """
    asked = list(dict.fromkeys(paths))
    cited = citations(corpus) if asked else {}
    repository = Repository.open(corpus) if cited else None

    @cache
    def named_by(citation: Citation) -> list[str]:
        files = _spellings(citation, repository)
        return [
            path
            for path in asked
            if any(patterns.is_within(file, path) for file in files)
            or (citation.declared and patterns.covers(citation.path, path))
            or (not repository and path.endswith(f"/{citation.path}"))
        ]

    found = {
        note.key: sorted({path for each in own for path in named_by(each.anywhere())})
        for note, own in cited.items()
        if note.status != "archived"
    }
    return {key: paths for key, paths in found.items() if paths}


def _spellings(citation: Citation, repository: Repository | None) -> Sequence[str]:
    """The files that a citation means, under their old names and their new."""
    if not repository:
        return [citation.path]
    files = repository.files(citation)
    return [citation.path, *files, *filter(None, map(repository.successor, files))]
