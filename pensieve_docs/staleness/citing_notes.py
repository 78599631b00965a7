"""Which notes cite which files."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from pensieve_docs import git
from pensieve_docs.corpus import Corpus, Note, hidden_text
from pensieve_docs.staleness import last_edits, path_lookup
from pensieve_docs.staleness.cited_paths import Cited, CitedPath, scope_of
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.sentences import occurrences
from pensieve_docs.text import globs

_GUESSED_FILES = 1000  # In a project without git. It only has to put patterns in order.
# A glob says nothing about one file if it covers more than this share of the code, and this many.
_BROAD_SHARE, _BROAD_FILES = 0.25, 10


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

    def is_broad(self, code_files: int) -> bool:
        """Tell whether it covers too many of the project's files to be about any one of them."""
        return self.breadth > max(_BROAD_FILES, _BROAD_SHARE * code_files)


def file_citations(codebase: Codebase, cited: Cited) -> list[FileCitation]:
    """List every line that cites a file of the project, the most specific first."""
    if not cited:
        return []
    resolver = _FileResolver(codebase.corpus, _if_readable(codebase))
    found: list[FileCitation] = []
    for note, own in cited.items():
        found += resolver.within_scope(note, list(resolver.resolve(note, own)))

    files_of: dict[str, set[str]] = {}
    declared = set()
    for each in found:
        files_of.setdefault(each.key, set()).add(each.path)
        if each.declared:
            declared.add((each.key, each.path))

    def rank(each: FileCitation) -> tuple[object, ...]:
        """Put first the notes that list the file or cite few others, as likelier to be about it."""
        is_listed = (each.key, each.path) in declared
        of_note = each.is_pattern, each.breadth, not is_listed, len(files_of[each.key]), each.key
        return *of_note, not each.text, not each.symbol, each.line

    return sorted(found, key=rank)


def cited_among(codebase: Codebase, cited: Cited, paths: set[str]) -> dict[str, list[str]]:
    """Return, by key, which of `paths` each note cites."""
    in_order = sorted(paths)
    by_name = globs.by_name(in_order)
    covered = cache(lambda pattern: globs.covered(pattern, in_order))
    readable = _if_readable(codebase) if cited else None
    found = {}
    for note, own in cited.items():
        named: set[str] = set()
        scope = scope_of(note)
        if scope and (scope.is_claudes or scope.has_exceptions):
            named.update(filter(scope.covers, in_order))
            own = [
                citation
                for citation in own
                if not citation.declared or not globs.is_glob(citation.path)
            ]
        for citation in own:
            named |= paths.intersection(_with_folders(_spellings(readable, note, citation)))
            if citation.declared:
                named.update(covered(citation.path))
            if not readable:  # With no history, a bare name may mean any file of that name.
                named.update(by_name.get(citation.path, ()))
        if named:
            found[note.key] = sorted(named)
    return found


def _if_readable(codebase: Codebase) -> Codebase | None:
    """Return `codebase`, or None if git lists no files for it."""
    with suppress(git.GitError):
        if codebase.paths:
            return codebase
    return None


def _with_folders(files: Iterable[str]) -> Iterator[str]:
    yield "."
    for file in files:
        yield from accumulate(file.split("/"), lambda folder, name: f"{folder}/{name}")


def _spellings(codebase: Codebase | None, note: Note, citation: CitedPath) -> list[str]:
    """Return the file that a citation means: as typed, from the root, and under its new name."""
    file = _one_file(codebase, note, citation) if codebase else None
    if not codebase or not file:
        return [citation.path]
    return [citation.path, file, codebase.present_path(file)]


def _one_file(codebase: Codebase, note: Note, citation: CitedPath) -> str | None:
    """Return the file that a citation means, unless it could mean several."""
    files = path_lookup.files_meant(codebase, note, citation)
    candidates = [path for path in files if not codebase.is_gone(path)] or files
    is_exact = bool(candidates) and candidates[0] in path_lookup.possible_paths(
        codebase, note, citation
    )
    if is_exact:
        return candidates[0]
    if len(candidates) != 1:
        return None
    for other in files:  # A namesake that is gone may be the one that the note was written about.
        is_another = candidates[0] not in (other, codebase.present_path(other))
        if is_another and _went_lately(codebase, note, other):
            return None
    return candidates[0]


def _went_lately(codebase: Codebase, note: Note, path: str) -> bool:
    if path in codebase.uncommitted.deleted:
        return True
    return codebase.history.touched.get(path, -1) > last_edits.horizon(codebase, note)


class _FileResolver:
    """Turns what looks like a path into a file of the project, with git or without."""

    def __init__(self, corpus: Corpus, codebase: Codebase | None) -> None:
        self._corpus = corpus
        self._codebase = codebase
        self._breadth = cache(self._count_files)
        tree = corpus.tree
        self._is_file = cache(lambda path: tree.locate(path) and not tree.has_folder(path))

    def resolve(self, note: Note, own: list[CitedPath]) -> Iterator[FileCitation]:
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

    def within_scope(self, note: Note, found: list[FileCitation]) -> list[FileCitation]:
        """List a rule's files one by one if a `!` or letter case makes its globs cover others."""
        scope, patterns = scope_of(note), [each for each in found if each.is_pattern]
        if not (scope and patterns and self._codebase):
            return found
        may_differ_in_case = scope.is_claudes and any(each.gone for each in patterns)
        if not scope.has_exceptions and not may_differ_in_case:
            return found
        files = list(filter(scope.covers, self._codebase.files))
        if not files and not scope.has_exceptions:
            return found
        each_file = [
            replace(patterns[0], path=file, breadth=len(files), gone=False) for file in files
        ]
        return [*(each for each in found if not each.is_pattern), *each_file]

    def _file(self, note: Note, citation: CitedPath) -> tuple[str | None, bool]:
        """Return the file's present path, and whether the cited one is gone."""
        if codebase := self._codebase:
            file = _one_file(codebase, note, citation)
            if file and codebase.is_gone(file):
                return codebase.present_path(file), True
            return file, False
        return citation.path if self._is_file(citation.path) else None, False

    def _count_files(self, pattern: str) -> int:
        if self._codebase:
            return len(globs.covered(pattern, self._codebase.files))
        # Without git there is no list of files, so guess that each folder holds half of the last.
        depth = pattern.replace("**/", "").count("/")
        return max(2, _GUESSED_FILES // 2**depth)

    def _lines(self, note: Note, citation: CitedPath) -> list[tuple[int, str]]:
        if citation.declared:
            return [(citation.line, "")]
        text = hidden_text.uncommented(self._corpus.body(note))
        numbers = [citation.line, *(place.line for place in occurrences(text, citation.typed))]
        lines = text.split("\n")
        return [(number, lines[number - 1].strip()) for number in dict.fromkeys(numbers)]
