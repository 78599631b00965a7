"""The project's files as git knows them: the ledger, with uncommitted changes on top."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Self

from msgspec.structs import replace

from pensieve_docs.corpus import Corpus
from pensieve_docs.history.citations import Citation
from pensieve_docs.history.ledger import (
    LISTING,
    Change,
    Commit,
    Ledger,
    fields_of,
    read_changes,
    read_ledger,
)
from pensieve_docs.system import git
from pensieve_docs.text import credentials, globs


class Repository:
    def __init__(self, corpus: Corpus, ledger: Ledger, prefix: str) -> None:
        self.root = corpus.project.root
        self.ledger = ledger
        self._prefix = prefix  # The project's folder within the repository.
        self._notes_folder = corpus.path("")

    @classmethod
    def open(cls, corpus: Corpus) -> Self | None:
        """None without git, a repository, or a history that can be read."""
        try:
            return cls.read(corpus)
        except git.GitError:
            return None

    @classmethod
    def read(cls, corpus: Corpus) -> Self:
        """May raise `GitError`."""
        root = corpus.project.root
        answer = git.text(root, "rev-parse", "--show-prefix", "--git-path", "shallow", "HEAD")
        prefix, shallow_file, head = answer.rsplit("\n", 2)
        shallow = root / shallow_file
        boundary = tuple(shallow.read_text("ascii").split()) if shallow.is_file() else ()
        ledger = corpus.cache.latest(
            "ledger",
            " ".join((head, *boundary)),
            lambda previous: read_ledger(root, head, boundary, previous),
            Ledger,
        )
        return cls(corpus, ledger, prefix)

    def last_commit(self, path: str) -> Commit | None:
        return self.ledger.commits.get(self.ledger.touched.get(path, 0))

    @cached_property
    def uncommitted(self) -> dict[str, Change]:
        """The tracked files that differ from HEAD. A renamed one is under both of its paths."""
        changes = read_changes(fields_of(git.run(self.root, "diff", *LISTING, "-M", "HEAD", "--")))
        return {path: each for each in changes for path in (each.path, each.old_path) if path}

    def is_gone(self, path: str) -> bool:
        change = self.uncommitted.get(path)
        removed = change.status == "D" or change.old_path == path if change else False
        # A file that git no longer tracks may still be there.
        return (removed or path in self.ledger.removed) and not os.path.lexists(self.root / path)

    def successor(self, path: str) -> str | None:
        """Where a file that is gone went, through any number of renames."""
        seen = set()
        while path and path not in seen and self.is_gone(path):
            seen.add(path)
            change = self.uncommitted.get(path)
            renamed_now = change and change.old_path == path
            path = change.path if change and renamed_now else self.ledger.renamed.get(path, "")
        return path if path and path not in seen else None

    def may_hold(self, citation: Citation) -> bool:
        """A quick test that whatever `files` finds will pass."""
        return citation.declared or citation.path.rpartition("/")[2] in self._by_name

    def files(self, citation: Citation) -> Sequence[str]:
        """The files, present or past, that a citation names."""
        for path in dict.fromkeys((citation.path, citation.path.removeprefix(self._prefix))):
            if path in self.ledger.touched:
                return [path]
            if citation.declared and (covered := globs.covered(path, self._code)):
                return covered
        namesakes = self._by_name.get(citation.path, []) if "/" not in citation.path else []
        present = [path for path in namesakes if path not in self.ledger.removed] or namesakes
        return present if len(present) == 1 else ()

    @cached_property
    def _code(self) -> list[str]:
        paths = self.ledger.touched
        return sorted(path for path in paths if not path.startswith(self._notes_folder))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return globs.by_name(self._code)


def last_changes(corpus: Corpus) -> dict[str, Commit]:
    """By key, the commit that changed each note last. A note is absent if git cannot tell."""
    repository = Repository.open(corpus)
    if not repository:
        return {}
    ledger = repository.ledger
    # The oldest commit of a shallow clone seems to have written every file.
    known = {n: each for n, each in ledger.commits.items() if each.sha not in ledger.boundary}
    masked = {name: credentials.mask(name) for name in {each.author for each in known.values()}}
    return {
        key: replace(commit, author=masked[commit.author])
        for key, note in corpus.notes.items()
        if (commit := known.get(ledger.touched.get(note.path, 0)))
    }
