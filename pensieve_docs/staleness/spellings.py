"""How code may spell a name, and which of many names a file's words may belong to."""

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
        self._by_word: dict[bytes, set[Name]] = {}
        for name in names:
            for word in key_words(name):
                self._by_word.setdefault(word, set()).add(name)

    def __bool__(self) -> bool:
        return bool(self._by_word)

    def candidates(self, words: set[bytes]) -> set[Name]:
        found: set[Name] = set()
        for word in words & self._by_word.keys():
            found |= self._by_word[word]
        return found

    def drop(self, name: Name) -> None:
        for word in key_words(name):
            self._by_word[word].discard(name)
            if not self._by_word[word]:
                del self._by_word[word]


def key_words(name: Name) -> set[bytes]:
    """Return words of which a file that holds the name has at least one."""
    if name.kind in (NameKind.IDENTIFIER, NameKind.WORD) and name.text.isupper():
        return {name.text.encode(), *ENVIRONMENT_READERS}
    if name.text.isidentifier() and name.kind not in (NameKind.VERSION, NameKind.COMMAND):
        return {name.text.encode()}
    return {max(sorted(words_in(each.encode())), key=len) for each in spellings(name)}
