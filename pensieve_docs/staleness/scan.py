"""One look at some notes and the code. It answers every question, and reads each thing once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, wraps
from typing import Concatenate, ParamSpec, TypeVar

from pensieve_docs import git
from pensieve_docs.corpus import Corpus, Note, genres
from pensieve_docs.staleness import (
    citing_notes,
    edit_effects,
    moved_paths,
    unknown_names,
    verify_evidence,
)
from pensieve_docs.staleness.changed_sources import (
    ChangedSource,
    WatchedSource,
    changed_source_reasons,
    changed_sources,
    watched_sources,
)
from pensieve_docs.staleness.cited_paths import Cited, paths_cited_by
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.current_notes import current_notes
from pensieve_docs.staleness.mentioned_names import Mentions, names_mentioned_by
from pensieve_docs.staleness.missing_names import missing_names
from pensieve_docs.staleness.missing_paths import missing_paths
from pensieve_docs.staleness.reasons import Freshness, Reason
from pensieve_docs.staleness.stale_lines import KEPT_FIELD, cached_reasons, stale_lines
from pensieve_docs.system import clock

_NOT_CHECKED = "Cited code was not checked (CODE-001, CODE-002)"
_NO_HISTORY = f"{_NOT_CHECKED}: there is no git history here."
_DISTRUSTED = (  # Usual in a container.
    f"{_NOT_CHECKED}: another user owns this repository, so git refuses to read it. "
    "Add it to git's `safe.directory`."
)
_SHALLOW = (
    "Cited code was checked (CODE-001, CODE-002) only as far back as this shallow clone goes: "
    "what was renamed or removed before that is not reported. Run `git fetch --unshallow`."
)
_PARTIAL = (
    "Cited files were checked (CODE-001), but not the names in them: this partial clone would have "
    "to download every old version. Clone without `--filter`."
)

_Arguments = ParamSpec("_Arguments")
_Item = TypeVar("_Item")
_Question = Callable[Concatenate["Scan", _Arguments], list[_Item]]


def _empty_without_git(question: _Question[_Arguments, _Item]) -> _Question[_Arguments, _Item]:
    """Make a question of `Scan` answer with nothing if git fails, and leave no git running."""

    @wraps(question)
    def ask(scan: "Scan", /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> list[_Item]:
        with scan.codebase, suppress(git.GitError):
            return question(scan, *args, **kwargs)
        return []

    return ask


class Scan:
    """The notes of `keys`, or all, against the work tree or the commit `revision`.

    Only current notes count, unless `current_only` is off. Nothing is read until it is needed.
    """

    def __init__(
        self,
        corpus: Corpus,
        keys: Iterable[str] | None = None,
        *,
        revision: str | None = None,
        current_only: bool = True,
    ) -> None:
        self.corpus = corpus
        self.codebase = Codebase(corpus, revision)
        self._keys = corpus.notes if keys is None else dict.fromkeys(keys)
        self._current_only = current_only

    @cached_property
    def notes(self) -> list[Note]:
        notes = [self.corpus.notes[key] for key in self._keys if key in self.corpus.notes]
        return current_notes(self.corpus, notes) if self._current_only else notes

    @cached_property
    def cited(self) -> Cited:
        return paths_cited_by(self.corpus, self.notes)

    @cached_property
    def mentioned(self) -> Mentions:
        return names_mentioned_by(self.corpus, self.notes, self.cited)

    def freshness(self, codes: Iterable[str] = ("CODE-001", "CODE-002", "CODE-003")) -> Freshness:
        """Judge the notes by each of `codes` that is not turned off."""
        codes = set(filter(self._is_on, codes))
        found: list[Reason] = []
        unchecked = ""
        if self.notes and codes & {"CODE-001", "CODE-002"}:
            with self.codebase:
                found, unchecked = self._check_against_code(codes)
        if "CODE-003" in codes:
            found += self._overdue_reviews()
        reasons: dict[str, list[Reason]] = {}
        for reason in found:
            reasons.setdefault(reason.key, []).append(reason)
        return Freshness(self.corpus, reasons, unchecked)

    def claims_to_keep(self) -> dict[str, list[str]]:
        """Return, by key, what `kept` must list to accept all that is gone now, and no more."""
        claims = {note.key: list(note.listed(KEPT_FIELD)) for note in self.notes}
        with self.codebase, suppress(git.GitError):
            found = self._stale_lines(self.notes, with_kept=True)
            # With all of the history at hand, an entry that accepts nothing any more can go.
            if self.codebase.history.is_complete:
                claims = {key: [] for key in claims}
            for reason in found:
                if reason.claim not in claims[reason.key]:
                    claims[reason.key].append(reason.claim)
        return claims

    def changed_sources(self, *, with_commits: bool = False) -> dict[str, list[ChangedSource]]:
        """Return, by key, the files and symbols in `sources` that changed after the note did."""
        with self.codebase, suppress(git.GitError):
            return changed_sources(self.codebase, self.cited, with_commits=with_commits)
        return {}

    @_empty_without_git
    def watched_sources(self) -> list[WatchedSource]:
        """List the files and symbols in `sources`, with what tells a hook that one has changed."""
        return watched_sources(self.codebase, self.cited)

    @_empty_without_git
    def outdated_since(self, base: str) -> list[Reason]:
        """Find the lines that the commits after `base`, or the work tree, have made untrue."""
        if not self._is_on("CODE-001") or self.codebase.has_only_notes:
            return []
        found = self._stale_lines(self.notes)
        if not found:
            return []
        on_branch = {None, *git.commits_between(self.codebase.root, base, self.codebase.head)}
        return [reason for reason in found if reason.commit in on_branch]

    @_empty_without_git
    def outdated_by_edits(self, paths: Iterable[str]) -> list[Reason]:
        """Find the lines that the uncommitted changes to `paths` have made untrue."""
        if not self._is_on("CODE-001"):
            return []
        return edit_effects.outdated_lines(self.codebase, self.cited, self.mentioned, set(paths))

    @_empty_without_git
    def watched_lines(self) -> list[edit_effects.WatchedLines]:
        """List the lines of code that an edit must change before it can take a name away."""
        if not self._is_on("CODE-001") or not self.codebase.history.has_code:
            return []
        return edit_effects.watched_lines(self.codebase, self.mentioned)

    @_empty_without_git
    def moved_citations(self) -> list[moved_paths.Move]:
        """Find the lines that cite a file or folder by a path that it has left."""
        return moved_paths.find_moves(self.codebase, self.cited, self.notes)

    @_empty_without_git
    def moved_globs(self, patterns: Iterable[str]) -> list[tuple[str, str]]:
        """Pair each path or glob whose file or folder has moved with what it must now say."""
        pairs = [(each, moved_paths.followed(self.codebase, each)) for each in patterns]
        return [(old, new) for old, new in pairs if new]

    @_empty_without_git
    def unknown_names(self) -> list[unknown_names.Unverified]:
        """Find the paths and names that the notes claim and the code lacks, whatever its past."""
        if not self.cited and not self.mentioned:
            return []
        return unknown_names.find_unknown(self.codebase, self.cited, self.mentioned)

    def file_citations(self) -> list[citing_notes.FileCitation]:
        """List every line that cites a file of the project, the most specific first."""
        with self.codebase:
            return citing_notes.file_citations(self.codebase, self.cited)

    def notes_citing(self, paths: Iterable[str]) -> dict[str, list[str]]:
        """Return, by key, which of `paths` each note cites.

        A path is a file or a folder, from the project root and with `/`. It need not exist.
        """
        asked = set(paths)
        if not asked:
            return {}
        with self.codebase:
            return citing_notes.cited_among(self.codebase, self.cited, asked)

    def anchors(self) -> dict[str, list[verify_evidence.Anchor]]:
        """Return, by key, the code that each line cites or names. May raise `GitError`."""
        current = set(current_notes(self.corpus, self.notes))
        cited = {note: own for note, own in self.cited.items() if note in current}
        with self.codebase:
            return verify_evidence.anchors(self.codebase, self.notes, cited, self.mentioned)

    def _check_against_code(self, codes: set[str]) -> tuple[list[Reason], str]:
        """Return CODE-001 and CODE-002, and a sentence on what could not be checked."""
        if refusal := self.codebase.refusal():
            gap = _DISTRUSTED if "safe.directory" in refusal else _NO_HISTORY
            return [], gap if self._surely_cites_files() else ""
        found: list[Reason] = []
        try:
            if self.codebase.has_only_notes:
                return [], ""
            if "CODE-001" in codes:
                found += cached_reasons(self.codebase, self.notes, self._stale_lines)
            if "CODE-002" in codes:
                gone = {(reason.key, reason.subject) for reason in found}
                changed = changed_source_reasons(self.codebase, self.cited)
                found += [each for each in changed if (each.key, each.subject) not in gone]
        except git.GitError as error:
            return [], f"{_NOT_CHECKED}: {error.cause}"
        history = self.codebase.history
        if history.is_complete or not (self._surely_cites_files() or self.mentioned):
            return found, ""
        return found, _SHALLOW if history.boundary else _PARTIAL

    def _stale_lines(self, notes: Sequence[Note], *, with_kept: bool = False) -> list[Reason]:
        """Take some of the notes through steps 3 and 4 of the package's docstring."""
        notes = [note for note in notes if not genres.is_record(self.corpus, note)]
        cited = {note: self.cited[note] for note in notes if note in self.cited}
        missing = missing_paths(self.codebase, cited)
        if self.codebase.may_have_lost_names:
            missing += missing_names(self.codebase, names_mentioned_by(self.corpus, notes, cited))
        unaccepted = [each for each in missing if with_kept or not each.is_kept]
        return stale_lines(self.codebase, unaccepted)

    def _overdue_reviews(self) -> Iterator[Reason]:
        today = clock.today()
        for note in self.notes:
            # In short-term, `review_by` is the due date, which STM-001 reports.
            if note.review_by and note.review_by < today and not self.corpus.due_date(note):
                message = f"Its review was due on {note.review_by}."
                yield Reason("CODE-003", note.line_of("review_by"), message, key=note.key)

    def _surely_cites_files(self) -> bool:
        """Tell without history, which alone can tell `e.g` and `and/or` from deleted files."""
        at_root = {entry.name for entry in self.corpus.project.root.iterdir()}
        for own in self.cited.values():
            for each in own:
                is_file_in_folder = "." in each.path.partition("/")[2]
                if each.declared or each.path in at_root or is_file_in_folder:
                    return True
        return False

    def _is_on(self, code: str) -> bool:
        return self.corpus.config.rules.get(code) != "off"
