"""How code may spell a name, and which of many names a file's words may belong to."""

import re
from collections.abc import Iterable
from functools import lru_cache

from pensieve_docs.staleness.mentioned_names import Name, NameKind, words_in

# Libraries that fill a field `db_url` from the variable `DB_URL`, which the code never spells out.
ENVIRONMENT_READERS = {b"BaseSettings", b"SettingsConfigDict", b"AutomaticEnv", b"envy"}


@lru_cache(maxsize=4096)
def spellings(name: Name) -> tuple[str, ...]:
    """List how code may write the name: `--dry-run` is often only `dry_run` or `DryRun` there."""
    if name.kind is NameKind.VERSION:
        return (name.text.lower(),)
    if name.kind not in (NameKind.FLAG, NameKind.SETTING, NameKind.COMMAND) or "/" in name.text:
        return (name.text,)
    found = [name.text]
    bare = name.text.removeprefix("--")
    for dashed in (bare, bare.removeprefix("no-")):  # Some libraries derive `--no-x` from `x`.
        pascal = dashed.title().replace("-", "")
        found += dashed, dashed.replace("-", "_"), pascal[0].lower() + pascal[1:], pascal
    return tuple(dict.fromkeys(found))


class NameFinder:
    """Picks from many names the few that a file may hold, at the cost of splitting it in words."""

    def __init__(self, names: Iterable[Name]) -> None:
        # Each group of words is listed under its longest, which few files have.
        self._by_word: dict[bytes, set[tuple[Name, frozenset[bytes]]]] = {}
        for name in names:
            for group in word_groups(name):
                self._by_word.setdefault(key_word(group), set()).add((name, group))

    def __bool__(self) -> bool:
        return bool(self._by_word)

    def candidates(self, words: set[bytes]) -> set[Name]:
        found = set()
        for word in self._by_word.keys() & words:
            for name, group in self._by_word[word]:
                if group <= words:
                    found.add(name)
        return found

    def drop(self, name: Name) -> None:
        for group in word_groups(name):
            word = key_word(group)
            self._by_word[word].discard((name, group))
            if not self._by_word[word]:
                del self._by_word[word]


def word_groups(name: Name) -> set[frozenset[bytes]]:
    """Return groups of words. A file that holds the name has all the words of at least one."""
    if name.kind in (NameKind.IDENTIFIER, NameKind.WORD) and name.text.isupper():
        return {frozenset([word]) for word in (name.text.encode(), *ENVIRONMENT_READERS)}
    if name.kind is NameKind.TARGET:  # Make's `test-%:` offers `test-unit`.
        return {frozenset([re.split("[:-]", name.text)[0].encode()])}
    written = list(spellings(name))
    if name.kind is NameKind.COMMAND:  # Click names a command after its function, less these.
        written += (name.text.replace("-", "_") + suffix for suffix in ("_cmd", "_command"))
    return {frozenset(words_in(each.encode())) for each in written}


def key_word(group: frozenset[bytes]) -> bytes:
    return max(sorted(group), key=len)
