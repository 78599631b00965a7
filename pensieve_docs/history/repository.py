"""The project's files as git knows them: the ledger, with uncommitted changes on top."""

import os
import posixpath
import time
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from typing import Self

from msgspec.structs import replace

from pensieve_docs import git
from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.tree import DiskTree
from pensieve_docs.errors import UnreadableError
from pensieve_docs.history import file_kinds
from pensieve_docs.history.ledger import Commit, Ledger, read_ledger
from pensieve_docs.history.sightings import Sightings
from pensieve_docs.system import state
from pensieve_docs.text import credentials, globs

LARGEST_FILE = 2**22  # Bytes. What is larger is data, not code that a person wrote.
_SAME_FILE = 0.5  # The share of lines at which git, too, calls a new file a renamed one.
_MOST_COMPARED = 50  # New files, when looking for where a deleted one went.


@lru_cache(maxsize=1)
def work_tree(corpus: Corpus) -> git.Uncommitted:
    """Asked once for a corpus: in a large repository it is the slowest step of a warm run."""
    return git.uncommitted(corpus.project.root)


class Repository:
    """The work tree or, given `revision`, that commit. Use it in a `with` block.

    Nothing is read until it is needed, so any attribute may raise `GitError`.
    """

    def __init__(self, corpus: Corpus, revision: str | None = None) -> None:
        self.corpus = corpus
        self.root = corpus.project.root
        self.revision = revision
        self.objects = git.Objects(self.root)
        self.sightings = Sightings(corpus.project)
        self._disk = DiskTree(corpus.project)
        self._notes_folder = corpus.path("")
        self._successors: dict[str, str | None] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.objects.close()

    @cached_property
    def _ends(self) -> git.HistoryEnds:
        return git.history_ends(self.root, self.revision or "HEAD")

    def refusal(self) -> str:
        """Why git gives no history here, in its own words. Empty if it does."""
        try:
            _ = self.head
        except git.GitError as error:
            return error.cause
        return ""

    @property
    def prefix(self) -> str:
        """The project's folder within the repository."""
        return self._ends.prefix

    @property
    def head(self) -> str:
        return self._ends.head

    @cached_property
    def ledger(self) -> Ledger:
        boundary = self._ends.boundary
        return self.corpus.cache.latest(
            "ledger",
            " ".join((self.head, *boundary)),
            lambda previous: read_ledger(self.root, self.head, boundary, previous),
            Ledger,
        )

    @cached_property
    def uncommitted(self) -> git.Uncommitted:
        return git.Uncommitted(self.head) if self.revision else work_tree(self.corpus)

    @cached_property
    def dirty(self) -> frozenset[str]:
        """Every path at which the work tree differs from the head."""
        return self.uncommitted.changed | self.uncommitted.deleted | self.uncommitted.untracked

    @cached_property
    def added(self) -> list[str]:
        """The files that are not committed yet."""
        written = self.uncommitted.changed | self.uncommitted.untracked
        return sorted(path for path in written if not self.is_committed(path))

    @cached_property
    def gone(self) -> set[str]:
        """The files that once were, and are not now."""
        return (self.ledger.removed | self.uncommitted.deleted).difference(self.added)

    @cached_property
    def paths(self) -> list[str]:
        """Every file outside the notes' folder, present or past, in order."""
        known = [*self.ledger.touched, *set(self.added).difference(self.ledger.touched)]
        return sorted(path for path in known if not path.startswith(self._notes_folder))

    @cached_property
    def files(self) -> list[str]:
        """Those of `paths` that exist now."""
        return [path for path in self.paths if path not in self.gone]

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """`paths`, by the name of the file."""
        return globs.by_name(self.paths)

    @cached_property
    def numbers(self) -> dict[str | None, int]:
        """Each commit's number in the ledger."""
        return {commit.sha: number for number, commit in enumerate(self.ledger.commits)}

    @property
    def holds_only_notes(self) -> bool:
        return all(path.startswith(self._notes_folder) for path in self.ledger.touched)

    @property
    def may_have_lost_names(self) -> bool:
        """Not if its code has only ever been added to it, or it has none."""
        if self.ledger.has_edited_code or not self.ledger.has_code:
            return self.ledger.has_edited_code
        return any(map(self.is_code, self.uncommitted.changed | self.uncommitted.deleted))

    def knows(self, path: str) -> bool:
        """Whether there is, or ever was, such a file."""
        return path in self.ledger.touched or path in self.dirty

    def is_committed(self, path: str) -> bool:
        return path in self.ledger.touched and path not in self.ledger.removed

    def is_gone(self, path: str) -> bool:
        if path not in self.gone:
            return False
        # A file that git now ignores may still be there.
        return bool(self.revision) or not os.path.lexists(self.root / path)

    def ignored(self, paths: Sequence[str]) -> set[str]:
        """Those of `paths` that `.gitignore` names."""
        return git.matching_ignore_rules(self.root, paths)

    def is_code(self, path: str) -> bool:
        return file_kinds.is_code(path) and not path.startswith(self._notes_folder)

    def last_commit(self, path: str) -> Commit | None:
        number = self.ledger.touched.get(path)
        return None if number is None else self.ledger.commits[number]

    def read(self, path: str) -> bytes:
        """A file as it is now. Empty if it is absent, too large, or a link out of the project."""
        if self.revision:
            return self.read_at(self.head, path)
        try:
            return self._disk.read(path, LARGEST_FILE) or b""
        except UnreadableError:
            return b""

    def read_at(self, commit: str, path: str) -> bytes:
        return self.objects.read(f"{commit}:./{path}", LARGEST_FILE) or b""

    def stamp(self, path: str) -> str:
        """Differs from the last one whenever the file's content may."""
        signature = state.settled_signature(self.root / path)
        return f"unsettled at {time.time_ns()}" if signature is None else signature

    def saved_at(self, path: str) -> float:
        """When a file was last written or, if it is absent, the nearest folder above it."""
        file = self.root / path
        for place in (file, *file.parents):
            try:
                return place.stat().st_mtime
            except OSError:
                continue
        return 0

    def successor(self, path: str) -> str | None:
        """Where a file that is gone went, through any number of renames."""
        if path not in self._successors:
            self._successors[path] = self._follow_renames(path)
        return self._successors[path]

    def unchanged_from(self, path: str) -> str | None:
        """The deleted file that an uncommitted document is an exact copy of."""
        return self._deleted_documents.get(self.read(path)) if self._deleted_documents else None

    @cached_property
    def _deleted_documents(self) -> dict[bytes, str]:
        deleted = filter(file_kinds.is_markdown, self.uncommitted.deleted)
        return {self.read_at(self.head, path): path for path in deleted}

    def _follow_renames(self, path: str) -> str | None:
        seen = set()
        while path and path not in seen and self.is_gone(path):
            seen.add(path)
            if path in self.uncommitted.deleted:
                path = self._moved_to(path)
            else:
                path = self.ledger.renamed.get(path, "")
        return path if path and path not in seen else None

    def _moved_to(self, deleted: str) -> str:
        """The new file that is most like a deleted one. Git looks only among staged files."""
        old_lines = self.read_at(self.head, deleted).splitlines()
        best, best_share = "", _SAME_FILE
        for path in _likeliest(deleted, self.added) if old_lines else ():
            share = SequenceMatcher(None, old_lines, self.read(path).splitlines()).quick_ratio()
            if share > best_share:
                best, best_share = path, share
        return best


def _likeliest(deleted: str, added: Sequence[str]) -> list[str]:
    name, extension = posixpath.basename(deleted), posixpath.splitext(deleted)[1]
    ranked = sorted(
        added, key=lambda path: (posixpath.basename(path) != name, not path.endswith(extension))
    )
    return ranked[:_MOST_COMPARED]


def last_changes(corpus: Corpus) -> dict[str, Commit]:
    """By key, the commit that changed each note last. A note is absent if git cannot tell."""
    try:
        ledger = Repository(corpus).ledger
    except git.GitError:
        return {}
    masked = lru_cache(maxsize=None)(credentials.mask)
    changes = {}
    for key, note in corpus.notes.items():
        if note.path not in ledger.touched:
            continue
        commit = ledger.commits[ledger.touched[note.path]]
        # The oldest commit of a shallow clone seems to have written every file.
        if commit.sha not in ledger.boundary:
            changes[key] = replace(commit, author=masked(commit.author))
    return changes
