"""Which notes cite which files."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import accumulate

from msgspec import Struct

from pensieve_docs import git
from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.history import located
from pensieve_docs.history.citations import Citation, citations
from pensieve_docs.history.freshness import current_notes
from pensieve_docs.history.repository import Repository
from pensieve_docs.history.wording import occurrences
from pensieve_docs.text import globs

_GUESSED_FILES = 1000  # In a project without git. It only has to put patterns in order.


class FileCitation(Struct, frozen=True, gc=False):
    path: str  # From the project root. For a file that has moved, where it is now.
    key: str
    line: int
    text: str  # That line of the note. Empty for an entry of `sources`.
    typed: str
    symbol: str
    is_pattern: bool  # A folder or a glob in `sources`.
    declared: bool  # In `sources`.
    breadth: int  # The number of files that it covers.
    gone: bool  # What was typed is no longer there.


def file_citations(corpus: Corpus, keys: Iterable[str] | None = None) -> list[FileCitation]:
    """Every line on which a current note cites a file of the project, the most specific first."""
    cited = citations(corpus, current_notes(corpus, keys))
    found: list[FileCitation] = []
    with Repository(corpus) as repository:
        resolver = _Resolver(corpus, _if_readable(repository) if cited else None)
        for note, own in cited.items():
            found += resolver.resolve(note, own)

    files_of: dict[str, set[str]] = {}
    declared = set()
    for each in found:
        files_of.setdefault(each.key, set()).add(each.path)
        if each.declared:
            declared.add((each.key, each.path))

    def rank(each: FileCitation) -> tuple[object, ...]:
        """A note that lists the file, or cites few others, is more likely to be about it."""
        is_listed = (each.key, each.path) in declared
        of_note = each.is_pattern, each.breadth, not is_listed, len(files_of[each.key]), each.key
        return *of_note, not each.text, not each.symbol, each.line

    return sorted(found, key=rank)


def notes_about(corpus: Corpus, path: str) -> list[FileCitation]:
    """The best citation of `path` in each note that has one, the most specific first."""
    best: dict[str, FileCitation] = {}
    for each in file_citations(corpus):
        if each.path == path or (each.is_pattern and globs.covers(each.path, path)):
            best.setdefault(each.key, each)
    return list(best.values())


def citing(corpus: Corpus, paths: Iterable[str]) -> dict[str, list[str]]:
    """By key, which of `paths` each current note cites.

    A path is a file or a folder, from the project root and with `/`. It need not exist.
    """
    asked = set(paths)
    if not asked:
        return {}
    in_order = sorted(asked)
    by_name = globs.by_name(in_order)
    covered = cache(lambda pattern: globs.covered(pattern, in_order))
    cited = citations(corpus, current_notes(corpus))
    found = {}
    with Repository(corpus) as opened:
        repository = _if_readable(opened) if cited else None
        for note, own in cited.items():
            named = set()
            for citation in own:
                named |= asked.intersection(_with_folders(_spellings(repository, note, citation)))
                if citation.declared:
                    named.update(covered(citation.path))
                if not repository:  # With no history, a bare name may mean any file of that name.
                    named.update(by_name.get(citation.path, ()))
            if named:
                found[note.key] = sorted(named)
    return found


def _if_readable(repository: Repository) -> Repository | None:
    with suppress(git.GitError):
        if repository.paths:
            return repository
    return None


def _with_folders(files: Iterable[str]) -> Iterator[str]:
    yield "."
    for file in files:
        yield from accumulate(file.split("/"), lambda folder, name: f"{folder}/{name}")


def _spellings(repository: Repository | None, note: Note, citation: Citation) -> list[str]:
    """The file that a citation means: as typed, from the root, and under its new name."""
    file = _one_file(repository, note, citation) if repository else None
    if not repository or not file:
        return [citation.path]
    return [citation.path, file, repository.successor(file) or file]


def _one_file(repository: Repository, note: Note, citation: Citation) -> str | None:
    files = located.files_meant(repository, note, citation)
    candidates = [path for path in files if not repository.is_gone(path)] or files
    is_exact = bool(candidates) and candidates[0] in located.readings(repository, note, citation)
    return candidates[0] if is_exact or len(candidates) == 1 else None


class _Resolver:
    """Turns what looks like a path into a file of the project, with git or without."""

    def __init__(self, corpus: Corpus, repository: Repository | None) -> None:
        self._corpus = corpus
        self._repository = repository
        self._breadth = cache(self._count_files)
        tree = corpus.tree
        self._is_file = cache(lambda path: tree.locate(path) and not tree.has_folder(path))

    def resolve(self, note: Note, own: list[Citation]) -> Iterator[FileCitation]:
        seen = set()
        for citation in own:
            file, gone = self._file(note, citation)
            if not file and not citation.declared:
                continue
            path = file or citation.path
            breadth = 1 if file else self._breadth(path)
            if self._corpus.note_at(path):
                continue
            for line, text in self._lines(note, citation):
                if (path, line) not in seen:
                    seen.add((path, line))
                    yield FileCitation(
                        path=path,
                        key=note.key,
                        line=line,
                        text=text,
                        typed=citation.typed,
                        symbol=citation.symbol if line == citation.line else "",
                        is_pattern=not file,
                        declared=citation.declared,
                        breadth=breadth,
                        gone=gone or not breadth,
                    )

    def _file(self, note: Note, citation: Citation) -> tuple[str | None, bool]:
        """The file's present path, and whether the cited one is gone."""
        if repository := self._repository:
            file = _one_file(repository, note, citation)
            if file and repository.is_gone(file):
                return repository.successor(file) or file, True
            return file, False
        return citation.path if self._is_file(citation.path) else None, False

    def _count_files(self, pattern: str) -> int:
        if self._repository:
            return len(globs.covered(pattern, self._repository.files))
        # Without git there is no list of files, so guess that each folder holds half of the last.
        depth = pattern.replace("**/", "").count("/")
        return max(2, _GUESSED_FILES // 2**depth)

    def _lines(self, note: Note, citation: Citation) -> list[tuple[int, str]]:
        if citation.declared:
            return [(citation.line, "")]
        text = self._corpus.body(note)
        numbers = [citation.line, *(place.line for place in occurrences(text, citation.typed))]
        lines = text.split("\n")
        return [(number, lines[number - 1].strip()) for number in dict.fromkeys(numbers)]
