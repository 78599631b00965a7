"""The files that the project has now, as far as statements need them."""

import json
import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

from pensieve_docs import git
from pensieve_docs.staleness import file_kinds, name_index
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.system import utf8
from pensieve_docs.text import globs


class PresentFiles:
    """The work tree without what git ignores. It needs no history, nor even a commit."""

    def __init__(self, codebase: Codebase) -> None:
        self.codebase = codebase
        self._listed = set(git.unignored_files(codebase.root)) - codebase.uncommitted.deleted
        self.files = sorted(self._listed)
        self._texts: dict[str, str] = {}

    @cached_property
    def folders(self) -> set[str]:
        found = {""}
        for path in self.files:
            while (path := path.rpartition("/")[0]) not in found:
                found.add(path)
        return found

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        return globs.by_name(self.files)

    def has(self, path: str) -> bool:
        if path in self._listed or path in self.folders:
            return True
        return os.path.lexists(self.codebase.root / path)

    def lacking(self, paths: Iterable[str]) -> set[str]:
        """Return those of `paths` that are surely absent: no build or submodule brings them."""
        absent = {path for path in paths if self._is_in_view(path) and not self.has(path)}
        as_folders = {f"{path}/x" for path in absent}  # `dist/` matches no file called `dist`.
        ignored = git.matching_ignore_rules(self.codebase.root, absent | as_folders)
        return {path for path in absent if ignored.isdisjoint((path, f"{path}/x"))}

    def _is_in_view(self, path: str) -> bool:
        """Tell whether the way to a path is free of submodules and symlinks, which git lists."""
        if f"{path}/".startswith(("../", "/", ".git/")):
            return False
        while path := posixpath.dirname(path):
            if path in self._listed or f"{path}/" in self._listed:
                return False
        return True

    def named(self, pattern: str) -> list[str]:
        """List the project's own files whose name matches a regular expression, top first."""
        found = []
        for name in filter(re.compile(pattern).fullmatch, self.by_name):
            found += [path for path in self.by_name[name] if not file_kinds.is_borrowed(path)]
        return sorted(found, key=lambda path: (path.count("/"), path))

    def text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = utf8.text_of(self.codebase.read(path)) if self.has(path) else ""
        return self._texts[path]

    def table(self, path: str, *keys: str) -> dict[str, Any]:
        """Return a table of a JSON or TOML file. Empty if it is absent, or the file is broken."""
        import tomllib  # A warm doctor never gets here.

        parse: Callable[[str], Any] = json.loads if path.endswith(".json") else tomllib.loads
        with suppress(ValueError, RecursionError, KeyError, TypeError):
            value = parse(self.text(path))
            for key in keys:
                value = value[key]
            if isinstance(value, dict):
                return value
        return {}

    def code_with(self, texts: Collection[str]) -> list[str]:
        """List the code that may contain any of `texts`."""
        return name_index.files_with(self.codebase, texts, as_words=False)

    @property
    def is_partial(self) -> bool:
        """Whether some files were never downloaded, so that a search misses what is in them."""
        return bool(self.codebase.left_out) and not self.codebase.reads_from_head
