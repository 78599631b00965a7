"""Which files hold each name now. The code is read once; after that, only the files that change."""

import logging
from collections.abc import Collection, Iterable, Mapping

from msgspec import Struct

from pensieve_docs import git
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.history.names import Name
from pensieve_docs.history.repository import Repository
from pensieve_docs.history.source import Finder, Source, key_words

_log = logging.getLogger(__name__)

# The search for a name stops at this many files. One edit cannot take it out of all of them.
ENOUGH = 3
# `git grep` beats reading every file ourselves only for a few words: it tries each on each line.
_FEW_WORDS = 12
_MOST_NAMES = 200_000  # Past this, forget those that no note may name any more.


class _Index(Struct, array_like=True):
    head: str = ""
    stamps: dict[str, str] = {}  # Of the files that differed from the head.
    holders: dict[Name, list[str]] = {}  # All of them, unless there are `ENOUGH`.


def holders(repository: Repository, names: Collection[Name]) -> Mapping[Name, list[str]]:
    """For each of `names`, and maybe others, some files that hold it. None if it is absent."""
    if not names:
        return {}
    stamps = {path: repository.stamp(path) for path in _code(repository, repository.dirty)}

    def update(previous: _Index | None) -> _Index:
        known = _refreshed(repository, previous, stamps) if previous else {}
        if unknown := [name for name in names if name not in known]:
            known |= search(repository, unknown)
        return _Index(repository.head, stamps, known)

    key = digest([repository.head, stamps, list(names)])
    return repository.corpus.cache.latest("holders", key, update, _Index).holders


def search(repository: Repository, names: Collection[Name]) -> dict[Name, list[str]]:
    """Like `holders`, with no cache and no history."""
    _log.debug("Searching the code for %d names", len(names))
    words = {word.decode() for name in names for word in key_words(name)}
    if len(words) <= _FEW_WORDS:
        paths = files_with(repository, words)
    else:
        paths = _code(repository, repository.files)
    return _scan(repository, names, paths)


def files_with(
    repository: Repository, texts: Iterable[str], commit: str | None = None
) -> list[str]:
    """The code that contains any of `texts`, now or at `commit`."""
    if commit or repository.revision:
        found = git.files_containing(repository.root, texts, commit or repository.head)
        return _code(repository, found)
    found = git.files_containing(repository.root, texts)
    return _code(repository, {*found, *repository.uncommitted.untracked})


def _refreshed(
    repository: Repository, previous: _Index, stamps: dict[str, str]
) -> dict[Name, list[str]]:
    """What is still certain of `previous`, once the files that have changed are read again."""
    if len(previous.holders) > _MOST_NAMES:
        return {}
    changed = {path for path, _ in stamps.items() ^ previous.stamps.items()}
    if previous.head != repository.head:
        try:
            diff = git.changes_between(
                repository.root, previous.head, repository.head, renames=git.NEVER
            )
        except git.GitError:  # That commit was rebased away and collected.
            return {}
        changed.update(_code(repository, (change.path for change in diff)))
    if not changed:
        return previous.holders

    in_changed = _scan(repository, previous.holders, sorted(changed))
    known = {}
    for name, before in previous.holders.items():
        if not in_changed[name] and changed.isdisjoint(before):
            known[name] = before
            continue
        now = [path for path in before if path not in changed] + in_changed[name]
        # If the search had stopped early and a holder is lost, nobody knows of the other files.
        if len(before) < ENOUGH or len(now) >= ENOUGH:
            known[name] = now[:ENOUGH]
    return known


def _scan(
    repository: Repository, names: Collection[Name], paths: Iterable[str]
) -> dict[Name, list[str]]:
    found: dict[Name, list[str]] = {name: [] for name in names}
    finder = Finder(names)
    for path in paths:
        if not finder:
            break
        source = Source(path, repository.read(path))
        for name in finder.candidates(source):
            if source.holds(name):
                found[name].append(path)
                if len(found[name]) == ENOUGH:
                    finder.drop(name)
    return found


def _code(repository: Repository, paths: Iterable[str]) -> list[str]:
    return sorted(filter(repository.is_code, paths))
