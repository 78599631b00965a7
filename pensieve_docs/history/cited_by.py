"""Which notes cite given code."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate

from pensieve_docs.corpus import Corpus
from pensieve_docs.history.citations import Citation, citations
from pensieve_docs.history.repository import Repository
from pensieve_docs.text import globs


def citing(corpus: Corpus, paths: Iterable[str]) -> dict[str, list[str]]:
    """By key, which of `paths` each note cites. Archived notes are left out.

    A path is a file or a folder, from the project root and with `/`. It need not exist.
    """
    asked = set(paths)
    cited = citations(corpus) if asked else {}
    repository = Repository.open(corpus) if cited else None
    in_order = sorted(asked)
    by_name = globs.by_name(in_order)

    @cache
    def named_by(citation: Citation) -> set[str]:
        named = asked.intersection(_with_folders(_spellings(citation, repository)))
        if citation.declared:
            named.update(globs.covered(citation.path, in_order))
        if not repository:  # With no history to say which file a bare name means, any may be it.
            named.update(by_name.get(citation.path, ()))
        return named

    found = {
        note.key: sorted({path for each in own for path in named_by(each.anywhere())})
        for note, own in cited.items()
        if corpus.standing.is_current(note)
    }
    return {key: paths for key, paths in found.items() if paths}


def _with_folders(files: Iterable[str]) -> Iterator[str]:
    yield "."
    for file in files:
        yield from accumulate(file.split("/"), lambda folder, name: f"{folder}/{name}")


def _spellings(citation: Citation, repository: Repository | None) -> Sequence[str]:
    """The files that a citation means, under their old names and their new."""
    if not repository:
        return [citation.path]
    files = repository.files(citation)
    return [citation.path, *files, *filter(None, map(repository.successor, files))]
