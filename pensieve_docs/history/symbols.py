"""Whether a name that a file once held has left it."""

import re
from collections.abc import Iterable

from pensieve_docs.corpus import Corpus
from pensieve_docs.errors import UnreadableError
from pensieve_docs.history.repository import Repository
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import git

Symbol = tuple[str, str]  # A file, and an identifier.


def lost_symbols(corpus: Corpus, repository: Repository, cited: Iterable[Symbol]) -> set[Symbol]:
    def version(path: str) -> str:
        commit = repository.last_commit(path)
        return f"{commit.sha if commit else ''} {len(repository.ledger.boundary)} {path}"

    def ever_held(symbol: Symbol) -> bool:
        path, name = symbol
        word = f"-G(^|[^A-Za-z0-9_]){name}([^A-Za-z0-9_]|$)"
        options = ("-1", "--format=%H", "--no-show-signature", "--no-textconv", "--follow", word)
        return bool(git.ask(repository.root, "log", *options, "HEAD", "--", path))

    names_in: dict[str, set[str]] = {}
    for path, name in cited:
        names_in.setdefault(path, set()).add(name)
    absent = {
        f"{name} {version(path)}": (path, name)
        for path, names in names_in.items()
        for name in _absent(corpus, path, names)
    }
    if not absent:
        return set()
    held = corpus.cache.derive("symbols", absent, ever_held, bool)
    return {symbol for symbol, was_there in zip(absent.values(), held, strict=True) if was_there}


def _absent(corpus: Corpus, path: str, names: set[str]) -> list[str]:
    try:
        content = corpus.tree.read(path, SCHEMA.limits.attachment_bytes)
    except UnreadableError:
        return []
    if content is None:
        return []
    return [name for name in names if not _holds(content, name.encode())]


def _holds(content: bytes, name: bytes) -> bool:
    # With the name first, `re` skips ahead to it instead of trying each position.
    return bool(re.search(rb"%b\b(?<!\w%b)" % (name, name), content))
