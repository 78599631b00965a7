"""The project's files as git knows them: the commit index, with uncommitted changes on top."""

import os
import posixpath
import re
import time
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from typing import Self

import msgspec
from msgspec.structs import replace

from pensieve_docs import git
from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.tree import DiskTree
from pensieve_docs.errors import UnreadableError
from pensieve_docs.staleness import file_kinds
from pensieve_docs.staleness.commit_index import Commit, CommitIndex, index_commits, index_head
from pensieve_docs.staleness.source_file import SourceFile
from pensieve_docs.system import state, utf8
from pensieve_docs.text import credentials, globs

LARGEST_FILE = 2**22  # Bytes. What is larger is data, not code that a person wrote.
_SAME_FILE = 0.5  # The share of lines at which git, too, calls a new file a renamed one.
_MOST_COMPARED = 50  # New files, when looking for where a deleted one went.
_LANGUAGES = {  # By the file that declares a program.
    "pyproject.toml": (".py",),
    "package.json": (".js", ".ts", ".mjs", ".cjs"),
    "Cargo.toml": (".rs",),
    "main.go": (".go",),
}


@lru_cache(maxsize=1)
def uncommitted_files(corpus: Corpus) -> git.Uncommitted:
    """Ask git once for a corpus: in a large repository it is the slowest step of a warm run."""
    return git.uncommitted(corpus.project.root)


class Codebase:
    """The work tree or, given `revision`, that commit. Use it in a `with` block.

    Nothing is read until it is needed, so any attribute may raise `GitError`.
    """

    def __init__(self, corpus: Corpus, revision: str | None = None) -> None:
        self.corpus = corpus
        self.root = corpus.project.root
        self.revision = revision
        self.objects = git.Objects(self.root)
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
        """Return git's reason for giving no history here. Empty if it gives one."""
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
    def history(self) -> CommitIndex:
        boundary = self._ends.boundary
        return self.corpus.cache.latest(
            "commit index",
            " ".join((self.head, *boundary)),
            lambda previous: index_commits(self.root, self.head, boundary, previous),
            CommitIndex,
        )

    def skip_history(self) -> None:
        """Know only the files of the head. That can place a citation, but not judge one."""
        self.history = index_head(self.root, self.head)

    @cached_property
    def uncommitted(self) -> git.Uncommitted:
        return git.Uncommitted(self.head) if self.revision else uncommitted_files(self.corpus)

    @cached_property
    def edited(self) -> frozenset[str]:
        """The tracked files that are changed or deleted, and not committed yet."""
        return self.uncommitted.changed | self.uncommitted.deleted

    @cached_property
    def dirty(self) -> frozenset[str]:
        """Every path at which the work tree differs from the head."""
        return self.edited | self.uncommitted.untracked

    @cached_property
    def added(self) -> list[str]:
        """The files that are not committed yet."""
        written = self.uncommitted.changed | self.uncommitted.untracked
        return sorted(path for path in written if not self.is_committed(path))

    @cached_property
    def gone(self) -> set[str]:
        """The files that once were, and are not now."""
        return (self.history.removed | self.uncommitted.deleted).difference(self.added)

    @cached_property
    def paths(self) -> list[str]:
        """Every file outside the notes' folder, present or past, in order."""
        known = [*self.history.touched, *set(self.added).difference(self.history.touched)]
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
    def programs(self) -> dict[str, tuple[str, ...]]:
        """The programs that the project installs, each with the extensions of its source."""
        return self.programs_among(self.by_name)

    def programs_among(self, by_name: dict[str, list[str]]) -> dict[str, tuple[str, ...]]:
        """Return the programs that these files declare. This needs no history."""
        found: dict[str, tuple[str, ...]] = {}
        for name, extensions in _LANGUAGES.items():
            for path in by_name.get(name, ()):
                if not file_kinds.is_test(path) and self.read(path):
                    found |= dict.fromkeys(_programs_in(path, self.read(path)), extensions)
        return found

    @cached_property
    def numbers(self) -> dict[str | None, int]:
        """Each commit's number in the commit index."""
        return {commit.sha: number for number, commit in enumerate(self.history.commits)}

    @cached_property
    def left_out(self) -> set[str]:
        """The committed files that a sparse checkout does not have on disk."""
        return git.placeholders(self.root, ["."]).hidden

    @property
    def reads_from_head(self) -> bool:
        """Whether the files that are left out can be read, without downloading them."""
        return bool(self.left_out) and not self.history.is_partial

    @property
    def has_only_notes(self) -> bool:
        return all(path.startswith(self._notes_folder) for path in self.history.touched)

    @property
    def may_have_lost_names(self) -> bool:
        """False if code has only ever been added, or there is none."""
        if self.history.has_edited_code or not self.history.has_code:
            return self.history.has_edited_code
        return any(map(self.is_code, self.edited))

    def knows(self, path: str) -> bool:
        """Tell whether there is, or ever was, such a file."""
        return path in self.history.touched or path in self.dirty

    def is_committed(self, path: str) -> bool:
        return path in self.history.touched and path not in self.history.removed

    def is_gone(self, path: str) -> bool:
        if path not in self.gone:
            return False
        # A file that git now ignores may still be there.
        return bool(self.revision) or not os.path.lexists(self.root / path)

    def is_code(self, path: str) -> bool:
        return file_kinds.is_code(path) and not path.startswith(self._notes_folder)

    def last_commit(self, path: str) -> Commit | None:
        number = self.history.touched.get(path)
        return None if number is None else self.history.commits[number]

    def read(self, path: str) -> bytes:
        """Return a file's content. Empty if it is absent, too large, or outside the project."""
        if self.revision:
            return self.read_at(self.head, path)
        try:
            content = self._disk.read(path, LARGEST_FILE)
        except UnreadableError:
            return b""
        if content is None and path not in self.dirty and self.reads_from_head:
            return self.read_at(self.head, path)
        return content or b""

    def source(self, path: str) -> SourceFile:
        return SourceFile(path, self.read(path))

    def read_at(self, commit: str, path: str) -> bytes:
        return self.objects.read(f"{commit}:./{path}", LARGEST_FILE) or b""

    def stamp(self, path: str) -> str:
        """Return a value that changes whenever the file's content may have."""
        signature = state.settled_signature(self.root / path)
        return f"unsettled at {time.time_ns()}" if signature is None else signature

    def saved_at(self, path: str) -> float:
        """Return when a file was last written or, if it is absent, its nearest folder."""
        file = self.root / path
        for place in (file, *file.parents):
            try:
                return place.stat().st_mtime
            except OSError:
                continue
        return 0

    def successor(self, path: str) -> str | None:
        """Return where a file that is gone went, through any number of renames."""
        if path not in self._successors:
            self._successors[path] = self._follow_renames(path)
        return self._successors[path]

    def present_path(self, path: str) -> str:
        """Return where a file is now, or `path` itself if it has not moved."""
        return self.successor(path) or path

    def _follow_renames(self, path: str) -> str | None:
        seen = set()
        while path and path not in seen and self.is_gone(path):
            seen.add(path)
            if path in self.uncommitted.deleted:
                path = self._moved_to(path)
            else:
                path = self.history.renamed.get(path, "")
        return path if path and path not in seen else None

    def _moved_to(self, deleted: str) -> str:
        """Find the new file that is most like a deleted one. Git looks only among staged files."""
        old_lines = self.read_at(self.head, deleted).splitlines()
        best, best_share = "", _SAME_FILE
        for path in _likeliest(deleted, self.added) if old_lines else ():
            share = SequenceMatcher(None, old_lines, self.read(path).splitlines()).quick_ratio()
            if share > best_share:
                best, best_share = path, share
        return best


def _programs_in(path: str, content: bytes) -> list[str]:
    if path.endswith(".go"):
        return re.findall(r"(?:^|/)cmd/([^/]+)/main\.go", path)
    text = utf8.text_of(content)
    if path.endswith("Cargo.toml"):
        return re.findall(r'\[(?:\[bin\]|package)\]\s+name *= *"(.*?)"', text)
    try:
        if path.endswith(".json"):
            return list(msgspec.json.decode(text)["bin"].keys())
        return list(msgspec.toml.decode(text)["project"]["scripts"].keys())
    except (msgspec.DecodeError, LookupError, TypeError, AttributeError, RecursionError):
        return []  # It declares none, or is broken, which its own tools will say.


def _likeliest(deleted: str, added: Sequence[str]) -> list[str]:
    name, extension = posixpath.basename(deleted), posixpath.splitext(deleted)[1]
    ranked = sorted(
        added, key=lambda path: (posixpath.basename(path) != name, not path.endswith(extension))
    )
    return ranked[:_MOST_COMPARED]


def last_changes(corpus: Corpus) -> dict[str, Commit]:
    """Return, by key, the commit that last changed each note, where git can tell."""
    try:
        history = Codebase(corpus).history
    except git.GitError:
        return {}
    masked = lru_cache(maxsize=None)(credentials.mask)
    changes = {}
    for key, note in corpus.notes.items():
        if note.path not in history.touched:
            continue
        commit = history.commits[history.touched[note.path]]
        # The oldest commit of a shallow clone seems to have written every file.
        if commit.sha not in history.boundary:
            changes[key] = replace(commit, author=masked(commit.author))
    return changes
