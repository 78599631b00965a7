"""The cited files and folders that are gone."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from pensieve_docs import git
from pensieve_docs.corpus import Note
from pensieve_docs.staleness import name_index, path_lookup
from pensieve_docs.staleness.cited_paths import Cited, CitedPath
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.file_kinds import is_markdown
from pensieve_docs.staleness.stale_lines import Missing
from pensieve_docs.text import globs

_MOST_FILES = 200  # Of a folder that is gone, when looking for where it went.
# A place that a tool looks in, such as `.agents` or `.github/prompts`, is the same everywhere.
_TOOL_FOLDER = re.compile(r"\.[\w-]+(?:/[\w-]+)?")


def missing_paths(codebase: Codebase, cited: Cited) -> list[Missing]:
    """Find the cited paths whose files once existed, and are all gone now."""
    if not cited or not codebase.gone:
        return []
    found = list(_PathSearch(codebase, cited).find_missing())
    # What git has been told to ignore is usually still made by a build, or on each machine.
    ignored = git.matching_ignore_rules(
        codebase.root, [item.path for item in found if not item.renamed_to]
    )
    found = [item for item in found if item.renamed_to or item.path not in ignored]
    bare = {item.typed for item in found if "/" not in item.typed and not item.declared}
    spelled = _spelled_in_code(codebase, bare)
    return [item for item in found if item.declared or item.typed not in spelled]


def _spelled_in_code(codebase: Codebase, names: set[str]) -> set[str]:
    """Find the file names that the code has as whole strings, and so may write or look for."""
    spelled: set[str] = set()
    for path in name_index.files_with(codebase, sorted(names)) if names else ():
        source = codebase.source(path)
        if not source.is_test:
            spelled.update(name for name in names if f'"{name}"' in source.code.replace("'", '"'))
    return spelled


def new_folder(codebase: Codebase, folder: str, files: list[str]) -> str | None:
    """Return where a folder went, if the last of its `files` kept their places within it."""
    places = set()
    for path in _last_removed(codebase, files)[:_MOST_FILES]:
        if successor := codebase.successor(path):
            inner = path.removeprefix(folder)
            places.add(successor.removesuffix(inner) if successor.endswith(inner) else None)
    return places.pop() if len(places) == 1 else None


def _last_removed(codebase: Codebase, files: list[str]) -> list[str]:
    """Return those of `files`, which are all gone, that went last and together."""
    if uncommitted := [path for path in files if path in codebase.uncommitted.deleted]:
        return uncommitted
    touched = codebase.history.touched
    last = max(touched[path] for path in files)
    return [path for path in files if touched[path] == last]


class _PathSearch:
    def __init__(self, codebase: Codebase, cited: Cited) -> None:
        self._codebase = codebase
        self._cited = cited
        # Only what ends like something that is gone needs a closer look.
        self._gone_parts = {part for path in codebase.gone for part in path.split("/")}

    def find_missing(self) -> Iterator[Missing]:
        for note, own in self._cited.items():
            for citation in own:
                if item := self._check(note, citation):
                    yield item

    def _check(self, note: Note, citation: CitedPath) -> Missing | None:
        codebase = self._codebase
        is_glob = citation.declared and globs.is_glob(citation.path)
        if not is_glob and posixpath.basename(citation.path) not in self._gone_parts:
            return None
        if "/" not in citation.path and is_markdown(citation.path) and not citation.declared:
            return None  # A bare `plan.md` is more often a file to write than one that was here.
        if not is_glob or codebase.knows(citation.path):
            files = path_lookup.files_meant(codebase, note, citation)
        else:
            files = []
        if files:
            if not all(map(codebase.is_gone, files)):
                return None
            last = _last_removed(codebase, files)[0]
            return self._describe(note, citation, last, last, codebase.successor(last))
        if is_glob and not self._may_be_empty(citation.path):
            return None
        return self._check_pattern(note, citation)

    def _check_pattern(self, note: Note, citation: CitedPath) -> Missing | None:
        codebase = self._codebase
        for pattern in path_lookup.possible_paths(codebase, note, citation):
            if files := globs.covered(pattern, codebase.paths):
                return self._check_covered_files(note, citation, pattern, files)
        return None

    def _check_covered_files(
        self, note: Note, citation: CitedPath, pattern: str, files: list[str]
    ) -> Missing | None:
        codebase = self._codebase
        if not all(map(codebase.is_gone, files)):
            return None
        last = _last_removed(codebase, files)[0]
        if globs.is_glob(pattern):
            return self._describe(note, citation, pattern, last, None)
        if _TOOL_FOLDER.fullmatch(pattern) and not citation.declared:
            return None
        # A bare `build/` may be any folder of that name, here or on the reader's machine.
        if "/" not in pattern and not citation.declared and self._has_folder_named(pattern):
            return None
        return self._describe(note, citation, pattern, last, new_folder(codebase, pattern, files))

    def _describe(
        self, note: Note, citation: CitedPath, subject: str, last: str, successor: str | None
    ) -> Missing:
        codebase = self._codebase
        removed_in = None if last in codebase.uncommitted.deleted else codebase.last_commit(last)
        commit = removed_in.sha if removed_in else None
        return Missing(
            note, citation.typed, None, subject, commit, last, successor, citation.declared
        )

    def _has_folder_named(self, name: str) -> bool:
        return any(f"/{name}/" in path for path in self._codebase.files)

    def _may_be_empty(self, glob: str) -> bool:
        coverage = self._globs.get(glob)
        return not coverage or self._codebase.uncommitted.deleted.issuperset(coverage.present)

    @cached_property
    def _globs(self) -> dict[str, path_lookup.Coverage]:
        """The globs in `sources` that cover anything. `app/[id]/page.tsx` is a file's name."""
        patterns: set[str] = set()
        for own in self._cited.values():
            patterns.update(each.path for each in own if each.declared and globs.is_glob(each.path))
        patterns = {each for each in patterns if not self._codebase.knows(each)}
        return path_lookup.coverages(self._codebase, sorted(patterns))
