"""The cited files and folders that are gone."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from pensieve_docs.corpus import Note
from pensieve_docs.history import located
from pensieve_docs.history.citations import Citation
from pensieve_docs.history.file_kinds import is_markdown
from pensieve_docs.history.loss import Loss
from pensieve_docs.history.reason import since
from pensieve_docs.history.repository import Repository
from pensieve_docs.text import globs

_MOST_FILES = 200  # Of a folder that is gone, when looking for where it went.
# A place that a tool looks in, such as `.github/prompts`, means the same in every repository.
_TOOL_FOLDER = re.compile(r"\.[\w-]+/[\w-]+")


def lost_paths(repository: Repository, cited: Mapping[Note, list[Citation]]) -> list[Loss]:
    if not cited or not repository.gone:
        return []
    losses = list(_Search(repository, cited).losses())
    # What git has been told to ignore is usually still made by a build, or on each machine.
    ignored = repository.ignored([loss.path for loss in losses if not loss.renamed_to])
    return [loss for loss in losses if loss.renamed_to or loss.path not in ignored]


class _Search:
    def __init__(self, repository: Repository, cited: Mapping[Note, list[Citation]]) -> None:
        self._repository = repository
        self._cited = cited
        # Only what ends like something that is gone needs a closer look.
        self._gone_parts = {part for path in repository.gone for part in path.split("/")}

    def losses(self) -> Iterator[Loss]:
        for note, own in self._cited.items():
            for citation in own:
                if loss := self._loss(note, citation):
                    yield loss

    def _loss(self, note: Note, citation: Citation) -> Loss | None:
        repository = self._repository
        is_glob = citation.declared and globs.is_glob(citation.path)
        if not is_glob and posixpath.basename(citation.path) not in self._gone_parts:
            return None
        if "/" not in citation.path and is_markdown(citation.path) and not citation.declared:
            return None  # A bare `plan.md` is more often a file to write than one that was here.
        if not is_glob or repository.knows(citation.path):
            files = located.files_meant(repository, note, citation)
        else:
            files = []
        if files:
            if not all(map(repository.is_gone, files)):
                return None
            last = max(files, key=self._removed_at)
            return self._describe(note, citation, last, last, repository.successor(last))
        if is_glob and not self._may_be_empty(citation.path):
            return None
        return self._loss_of_pattern(note, citation)

    def _loss_of_pattern(self, note: Note, citation: Citation) -> Loss | None:
        repository = self._repository
        for pattern in located.readings(repository, note, citation):
            if files := globs.covered(pattern, repository.paths):
                return self._loss_of_all(note, citation, pattern, files)
        return None

    def _loss_of_all(
        self, note: Note, citation: Citation, pattern: str, files: list[str]
    ) -> Loss | None:
        repository = self._repository
        if not all(map(repository.is_gone, files)):
            return None
        last = max(files, key=self._removed_at)
        if globs.is_glob(pattern):
            return self._describe(note, citation, pattern, last, None)
        if _TOOL_FOLDER.fullmatch(pattern) and not citation.declared:
            return None
        # A bare `build/` may be any folder of that name, here or on the reader's machine.
        if "/" not in pattern and not citation.declared and self._has_folder_named(pattern):
            return None
        return self._describe(note, citation, pattern, last, self._new_folder(pattern, files))

    def _describe(
        self, note: Note, citation: Citation, subject: str, last: str, successor: str | None
    ) -> Loss:
        repository = self._repository
        removed_in = (
            None if last in repository.uncommitted.deleted else repository.last_commit(last)
        )
        commit = removed_in.sha if removed_in else None
        fate = f": it is now `{successor}`" if successor else ""
        message = f"`{subject}` is gone {since(commit)}{fate}."
        return Loss(
            note, citation.typed, None, subject, message, commit, last, successor, citation.declared
        )

    def _removed_at(self, path: str) -> int:
        ledger = self._repository.ledger
        if path in self._repository.uncommitted.deleted:
            return len(ledger.commits)
        return ledger.touched[path]

    def _new_folder(self, folder: str, files: list[str]) -> str | None:
        """Where a folder went, if its files kept their places within it."""
        places = set()
        for path in files[:_MOST_FILES]:
            if successor := self._repository.successor(path):
                inner = path.removeprefix(folder)
                places.add(successor.removesuffix(inner) if successor.endswith(inner) else None)
        return places.pop() if len(places) == 1 else None

    def _has_folder_named(self, name: str) -> bool:
        return any(f"/{name}/" in path for path in self._repository.files)

    def _may_be_empty(self, glob: str) -> bool:
        coverage = self._globs.get(glob)
        return not coverage or self._repository.uncommitted.deleted.issuperset(coverage.present)

    @cached_property
    def _globs(self) -> dict[str, located.Coverage]:
        """The globs in `sources` that cover anything. `app/[id]/page.tsx` is a file's name."""
        patterns: set[str] = set()
        for own in self._cited.values():
            patterns.update(each.path for each in own if each.declared and globs.is_glob(each.path))
        patterns = {each for each in patterns if not self._repository.knows(each)}
        return located.coverages(self._repository, sorted(patterns))
