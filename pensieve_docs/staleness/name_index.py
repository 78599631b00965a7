"""Which files hold each name now. The code is read once; after that, only the files that change."""

import logging
import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, partial
from typing import NamedTuple

from msgspec import Struct

from pensieve_docs import git
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.mentioned_names import Name
from pensieve_docs.staleness.source_file import SourceFile
from pensieve_docs.staleness.spellings import NameFinder, key_word, word_groups

_log = logging.getLogger(__name__)

# The search for a name stops at this many files. One edit cannot take it out of all of them.
ENOUGH_FILES = 3
# `git grep` beats reading every file ourselves only for a few words: it tries each on each line.
_FEW_WORDS = 12
_MOST_NAMES = 200_000  # Past this, forget those that no note may name any more.


class _NameIndex(Struct, array_like=True):
    head: str = ""
    stamps: dict[str, str] = {}  # Of the files that differed from the head.
    files: dict[Name, list[str]] = {}  # All of them, unless there are enough.


class _Question(NamedTuple):
    """What an index tells of each name and file."""

    cache_kind: str
    test: Callable[[SourceFile, Name], bool]
    likely_files: Callable[[Codebase, Collection[Name]], list[str]]
    enough_files: int


def files_by_name(codebase: Codebase, names: Collection[Name]) -> Mapping[Name, list[str]]:
    """Return some files that hold each of `names`, and maybe others. An absent name has none."""
    question = _Question("name index", SourceFile.holds, _files_to_search, ENOUGH_FILES)
    return _answers(codebase, question, names)


def possible_holders(codebase: Codebase, names: Collection[Name]) -> dict[Name, list[SourceFile]]:
    """Find the files that may hold each of a few absent names, as a string or a namesake."""
    question = _Question("possible holders", SourceFile.may_hold, _files_spelling, sys.maxsize)
    paths = _answers(codebase, question, names)
    source = cache(codebase.source)
    return {name: list(map(source, paths[name])) for name in names}


def _answers(
    codebase: Codebase, question: _Question, names: Collection[Name]
) -> Mapping[Name, list[str]]:
    if not names:
        return {}
    stamps = {path: codebase.stamp(path) for path in _code_among(codebase, codebase.dirty)}
    if codebase.history.is_partial:  # These cannot be read until the checkout is widened.
        stamps |= dict.fromkeys(_code_among(codebase, codebase.left_out), "left out")

    def update(previous: _NameIndex | None) -> _NameIndex:
        known = _refreshed(codebase, question, previous, stamps) if previous else {}
        if unknown := [name for name in names if name not in known]:
            paths = question.likely_files(codebase, unknown)
            known |= _search_files(codebase, question, unknown, paths)
        return _NameIndex(codebase.head, stamps, known)

    key = digest([codebase.head, stamps, list(names)])
    return codebase.corpus.cache.latest(question.cache_kind, key, update, _NameIndex).files


def _files_to_search(codebase: Codebase, names: Collection[Name]) -> list[str]:
    _log.debug("Searching the code for %d names", len(names))
    words = {key_word(group).decode() for name in names for group in word_groups(name)}
    if len(words) <= _FEW_WORDS:
        return files_with(codebase, words)
    return _code_among(codebase, codebase.files)


def _files_spelling(codebase: Codebase, names: Collection[Name]) -> list[str]:
    return files_with(codebase, {name.text for name in names})


def files_with(codebase: Codebase, texts: Collection[str], *, as_words: bool = True) -> list[str]:
    """List the code that may contain any of `texts`. `as_words` leaves out parts of longer ones."""
    search = partial(git.files_containing, codebase.root, texts, as_words=as_words)
    if codebase.revision:
        return _code_among(codebase, search(codebase.head))
    found = search(None)
    if codebase.reads_from_head:
        found += search(codebase.head)
    return _code_among(codebase, {*found, *codebase.uncommitted.untracked})


def _refreshed(
    codebase: Codebase, question: _Question, previous: _NameIndex, stamps: dict[str, str]
) -> dict[Name, list[str]]:
    """Read the changed files again, and return what is still certain of `previous`."""
    if len(previous.files) > _MOST_NAMES:
        return {}
    changed = {path for path, _ in stamps.items() ^ previous.stamps.items()}
    if previous.head != codebase.head:
        try:
            diff = git.changes_between(
                codebase.root, previous.head, codebase.head, renames=git.NEVER
            )
        except git.GitError:  # That commit was rebased away and collected.
            return {}
        changed.update(_code_among(codebase, (change.path for change in diff)))
    if not changed:
        return previous.files

    in_changed = _search_files(codebase, question, previous.files, sorted(changed))
    known = {}
    for name, before in previous.files.items():
        if not in_changed[name] and changed.isdisjoint(before):
            known[name] = before
            continue
        now = [path for path in before if path not in changed] + in_changed[name]
        # If the search had stopped early and one of its files lost the name, the rest are unknown.
        if len(before) < question.enough_files or len(now) >= question.enough_files:
            known[name] = now[: question.enough_files]
    return known


def _search_files(
    codebase: Codebase, question: _Question, names: Collection[Name], paths: Iterable[str]
) -> dict[Name, list[str]]:
    found: dict[Name, list[str]] = {name: [] for name in names}
    finder = NameFinder(names)
    for path in paths:
        if not finder:
            break
        source = codebase.source(path)
        for name in finder.candidates(source.words):
            if question.test(source, name):
                found[name].append(path)
                if len(found[name]) == question.enough_files:
                    finder.drop(name)
    return found


def _code_among(codebase: Codebase, paths: Iterable[str]) -> list[str]:
    return sorted(filter(codebase.is_code, paths))
