"""Which files and folders have a page, and which citations and guards belong on each.

A file has a page if a note or a guard names it, or if it breaks a guard. Its folders have one too,
and so has the folder in which a glob starts. So the pages grow with the notes, not with the code.
"""

from collections.abc import Iterator
from functools import cached_property
from posixpath import dirname

from pensieve_docs.corpus.layout import is_image
from pensieve_docs.guards.code_files import CodeFiles
from pensieve_docs.site.guard_states import GuardState, guard_states
from pensieve_docs.site.publication import Publication
from pensieve_docs.staleness import FileCitation, Scan
from pensieve_docs.text import credentials, globs

ROOT = "."  # Its page is the tree.

_MOST_BREAKING_FILES = 50  # That get a page for one guard. Their folders' pages stand for the rest.


class CodeMap:
    def __init__(self, publication: Publication, top: str) -> None:
        """Map the published notes' citations and guards, for pages below the one at `top`."""
        self.top = top
        self._tree = publication.corpus.tree
        self._files = CodeFiles(publication.corpus)
        self.guards = guard_states(publication)
        self.citations: list[FileCitation] = []
        for each in Scan(publication.corpus).file_citations():
            is_code = each.path.isprintable() and not is_image(each.path)
            if is_code and each.key in publication.notes:
                self.citations.append(each)

        named = {self.place_of(each) for each in self.citations}.union(self._guarded_places())
        named = {path for path in named if path.isprintable() and credentials.mask(path) == path}
        self.folders = {folder for path in named for folder in folders_above(path)}
        self.folders.update(filter(self._tree.has_folder, named))
        self.paths = named | self.folders

    def page_of(self, path: str) -> str:
        """Return the page of a file or folder, or else that of the nearest folder above it."""
        nearest = next((each for each in (path, *folders_above(path)) if each in self.paths), ROOT)
        if nearest == ROOT:
            return self.top
        parts = [self.top]
        for part in nearest.split("/"):
            # Hosts drop hidden files, and `index.html` is the page of the folder above.
            needs_escape = part.startswith((".", "~")) or part.lower() == "index.html"
            parts.append(f"~{part}" if needs_escape else part)
        return "/".join(parts)

    def place_of(self, citation: FileCitation) -> str:
        """Return the file that is cited, or the folder that stands for a pattern."""
        path = citation.path
        if not citation.is_pattern or self._tree.has_folder(path):
            return path
        if globs.is_glob(path):
            return self._folder_around(globs.fixed_start(path))
        # What is left is a name that nothing has, or one of the files that a rule's globs cover.
        return path if citation.gone else dirname(path) or ROOT

    def exists(self, path: str) -> bool:
        return path == ROOT or bool(self._tree.locate(path))

    def citations_at(self, path: str) -> list[FileCitation]:
        """List the citations of a file or folder, then the patterns that cover it or part of it."""
        return self._by_place.get(path, [])

    def guards_at(self, path: str) -> dict[str, list[GuardState]]:
        """Return, by note, the enforced guards that cover a file or folder, as they stand there."""
        found: dict[str, list[GuardState]] = {}
        for key, states in self.guards.items():
            for state in states:
                if state.guard and state.is_enforced and self._files.is_guarded(state.guard, path):
                    starts_below = ROOT not in map(self._start_of, state.guard.within)
                    if not (path == ROOT and starts_below):  # The tree would list every guard.
                        found.setdefault(key, []).append(state.at(path))
        return found

    @cached_property
    def _by_place(self) -> dict[str, list[FileCitation]]:
        found: dict[str, list[FileCitation]] = {}
        patterns: dict[str, list[FileCitation]] = {}
        for citation in self.citations:
            found.setdefault(self.place_of(citation), []).append(citation)
            if citation.is_pattern:
                patterns.setdefault(citation.path, []).append(citation)
        everything = sorted(self.paths.union(self._files.paths)) if patterns else []
        for pattern, citations in patterns.items():
            start = self.place_of(citations[0])
            covered = set(globs.covered(pattern, everything))
            covered.update(*map(folders_above, set(covered)))
            for path in (covered & self.paths).difference([start], folders_above(start)):
                found.setdefault(path, []).extend(citations)
        return found

    def _guarded_places(self) -> Iterator[str]:
        for states in self.guards.values():
            for state in states:
                if state.guard and state.is_enforced and state.guard.kind != "forbid_command":
                    yield from map(self._start_of, state.guard.within)
                    breaking = dict.fromkeys(each.path for each in state.places)
                    yield from list(breaking)[:_MOST_BREAKING_FILES]

    def _start_of(self, glob: str) -> str:
        start = globs.fixed_start(glob)
        return start if self.exists(start) else self._folder_around(start)

    def _folder_around(self, path: str) -> str:
        return next(filter(self._tree.has_folder, (path, *folders_above(path))), ROOT)


def folders_above(path: str) -> Iterator[str]:
    """Yield the folders that hold a path, the nearest first and `ROOT` last."""
    while path != ROOT:
        path = dirname(path).strip("/") or ROOT
        yield path
