"""Which notes are no longer true, and why."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pensieve_docs import git
from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.history import loss, lost_names
from pensieve_docs.history.changed_sources import changed_sources
from pensieve_docs.history.citations import Citation, citations
from pensieve_docs.history.installed_skills import without_installed_skills
from pensieve_docs.history.lost_paths import lost_paths
from pensieve_docs.history.reason import Reason
from pensieve_docs.history.remembered import remembered
from pensieve_docs.history.repository import Repository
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

Cited = Mapping[Note, list[Citation]]


@dataclass(frozen=True, eq=False)
class Freshness:
    corpus: Corpus
    reasons: Mapping[str, Sequence[Reason]]  # By key, for the notes that have any.
    unchecked: str = ""  # What git could not tell, as a sentence.

    def explain(self, key: str) -> list[str]:
        """Why a note is stale, in sentences. Empty if it is not."""
        sentences = []
        for reason in self.reasons.get(key, ()):
            if reason.code == "CODE-001":
                sentences.append(f"Line {reason.line}: {reason.message}")
            elif reason.code == "CODE-003":
                sentences.append(reason.message)
        return sentences


def freshness(
    corpus: Corpus,
    keys: Iterable[str] | None = None,
    *,
    codes: Iterable[str] = ("CODE-001", "CODE-002", "CODE-003"),
) -> Freshness:
    """Judge the current notes, or those of `keys`, by each of `codes` that is not turned off."""
    codes = {code for code in codes if corpus.config.rules.get(code) != "off"}
    notes = current_notes(corpus, keys)
    found: list[Reason] = []
    unchecked = ""
    if notes and codes & {"CODE-001", "CODE-002"}:
        found, unchecked = _against_code(corpus, notes, codes)
    if "CODE-003" in codes:
        found += _overdue(corpus, notes)
    reasons: dict[str, list[Reason]] = {}
    for reason in found:
        reasons.setdefault(reason.key, []).append(reason)
    return Freshness(corpus, reasons, unchecked)


def current_notes(corpus: Corpus, keys: Iterable[str] | None = None) -> list[Note]:
    """What is archived, superseded or installed from elsewhere says nothing of today's code."""
    notes: Iterable[Note] = corpus.notes.values()
    if keys is not None:
        notes = [corpus.notes[key] for key in dict.fromkeys(keys) if key in corpus.notes]
    return without_installed_skills(corpus, filter(corpus.standing.is_current, notes))


def untrue_lines(
    repository: Repository, notes: Sequence[Note], cited: Cited, *, with_kept: bool = False
) -> list[Reason]:
    """CODE-001. May raise `GitError`."""
    losses = lost_paths(repository, cited)
    if repository.may_have_lost_names:
        mentioned = lost_names.mentions(repository.corpus, notes, cited)
        losses += lost_names.lost_names(repository, mentioned)
    return loss.reasons(repository, [each for each in losses if with_kept or not each.is_kept])


def claims_to_keep(corpus: Corpus, notes: Sequence[Note]) -> dict[str, list[str]]:
    """By key, what each note's `kept` must list to accept all that is gone now, and no more."""
    claims = {note.key: list(note.listed(loss.KEPT_FIELD)) for note in notes}
    with Repository(corpus) as repository:
        try:
            found = untrue_lines(repository, notes, citations(corpus, notes), with_kept=True)
        except git.GitError:
            return claims
        # With all of the history at hand, an entry that accepts nothing any more can go.
        if not repository.ledger.boundary and not repository.ledger.is_partial:
            claims = {key: [] for key in claims}
    for reason in found:
        if reason.claim not in claims[reason.key]:
            claims[reason.key].append(reason.claim)
    return claims


def _against_code(corpus: Corpus, notes: list[Note], codes: set[str]) -> tuple[list[Reason], str]:
    """The reasons, and what could not be checked."""
    found: list[Reason] = []
    with Repository(corpus) as repository:
        if refusal := repository.refusal():
            gap = _DISTRUSTED if "safe.directory" in refusal else _NO_HISTORY
            return [], gap if _cites_files(corpus, citations(corpus, notes)) else ""
        try:
            if repository.holds_only_notes:
                return [], ""
            cited = citations(corpus, notes)
            if "CODE-001" in codes:
                found += _untrue(repository, notes, cited)
            if "CODE-002" in codes:
                found += _unless_explained(changed_sources(repository, cited), found)
        except git.GitError as error:
            return [], f"{_NOT_CHECKED}: {error.cause}"
        return found, _gap(repository, notes, cited)


def _untrue(repository: Repository, notes: Sequence[Note], cited: Cited) -> list[Reason]:
    def judge(some: Sequence[Note]) -> list[Reason]:
        return untrue_lines(repository, some, {note: cited[note] for note in some if note in cited})

    return remembered(repository, notes, judge)


def _unless_explained(changes: Iterable[Reason], untrue: list[Reason]) -> list[Reason]:
    gone = {(reason.key, reason.subject) for reason in untrue}
    return [change for change in changes if (change.key, change.subject) not in gone]


def _gap(repository: Repository, notes: list[Note], cited: Cited) -> str:
    ledger, corpus = repository.ledger, repository.corpus
    if not ledger.boundary and not ledger.is_partial:
        return ""
    if not _cites_files(corpus, cited) and not lost_names.mentions(corpus, notes, cited):
        return ""
    return _SHALLOW if ledger.boundary else _PARTIAL


def _overdue(corpus: Corpus, notes: list[Note]) -> Iterator[Reason]:
    today = clock.today()
    for note in notes:
        # In short-term, `review_by` is the due date, which STM-001 reports.
        if note.review_by and note.review_by < today and not corpus.due_date(note):
            message = f"Its review was due on {note.review_by}."
            yield Reason("CODE-003", note.line_of("review_by"), message, key=note.key)


def _cites_files(corpus: Corpus, cited: Cited) -> bool:
    """Without history, `e.g` and `and/or` cannot be told from files that are gone."""
    at_root = {entry.name for entry in corpus.project.root.iterdir()}
    for own in cited.values():
        for each in own:
            is_file_in_folder = "." in each.path.partition("/")[2]
            if each.declared or each.path in at_root or is_file_in_folder:
                return True
    return False
