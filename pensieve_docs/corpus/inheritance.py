"""The projects above one in a monorepo, whose notes it can find and link to.

Their notes never join its corpus, so that none can reach its site or be changed by its tools.
"""

import posixpath
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pensieve_docs.corpus.destinations import Reference, without_parents
from pensieve_docs.corpus.note import Note
from pensieve_docs.corpus.project import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.system.roots import Roots

if TYPE_CHECKING:
    from pensieve_docs.corpus.corpus import Corpus


class Lineage:
    """Ask `Corpus.lineage` for it."""

    def __init__(self, corpus: "Corpus") -> None:
        self._corpus = corpus
        self._root = str(corpus.project.root)
        self.notices: list[str] = []  # Of the projects above that cannot be read.

    @cached_property
    def above(self) -> list["Corpus"]:
        """The nearest first, as they are on the disk."""
        found = []
        for roots in _roots_of(self._corpus).above():
            try:
                found.append(self._corpus.load(Project(*map(Path, roots))))
            except PensieveError as error:
                self.report(roots.data_root, error)
        return found

    def report(self, folder: str | Path, error: PensieveError) -> None:
        path = self._corpus.project.relative(Path(folder))
        self.notices.append(f"The notes in {path} were not read. {error.cause}")

    def path_of(self, other: "Corpus", path: str) -> str:
        """Return another project's path from our root."""
        return _roots_of(other).path_from(self._root, path)

    def key_of(self, other: "Corpus", key: str) -> str:
        """Return another project's key as we name it. It is plain unless a nearer note has it."""
        for corpus in (self._corpus, *self.above):
            if corpus is other:
                return key
            if key in corpus.notes:
                break
        return _roots_of(other).key_from(self._root, key)

    def note_at(self, other: "Corpus", path: str) -> Note | None:
        """Return another project's note at a path from our root."""
        ours = other.project.relative(self._corpus.project.root)
        return other.note_at(posixpath.normpath(f"{ours}/{path}"))

    def followed(self, reference: Reference) -> Reference:
        """Follow a link that leads nowhere in this project to a note above, if it names one."""
        is_unresolved = reference.kind == "note" and not (reference.target or reference.candidates)
        if not is_unresolved and not reference.file.startswith("../"):
            return reference
        for corpus in self.above:
            if note := self._linked(corpus, reference):
                named = replace(note, key=self.key_of(corpus, note.key))
                return replace(reference, kind="inherited", above=named)
        return reference

    def _linked(self, other: "Corpus", reference: Reference) -> Note | None:
        if reference.file:
            return self.note_at(other, reference.file)
        hits = other.resolver.resolve(without_parents(reference.link.target))
        return hits[0] if len(hits) == 1 else None


def _roots_of(corpus: "Corpus") -> Roots:
    project = corpus.project
    return Roots(str(project.root), str(project.data_root), str(project.state_root))
