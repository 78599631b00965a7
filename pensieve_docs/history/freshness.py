"""Which notes may no longer be true, and why."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.standing import is_archived
from pensieve_docs.history.citations import Citation, citations
from pensieve_docs.history.dependents import resting_on
from pensieve_docs.history.drift import Drift, Reason
from pensieve_docs.history.repository import Repository
from pensieve_docs.system import clock, git

_NOT_CHECKED = "Cited code was not checked (CODE-001, CODE-002)"
_NO_HISTORY = f"{_NOT_CHECKED}: there is no git history here."
_DISTRUSTED = (  # Usual in a container.
    f"{_NOT_CHECKED}: another user owns this repository, so git refuses to read it. "
    "Add it to git's `safe.directory`."
)
_SHALLOW = (
    "Cited code was checked (CODE-001, CODE-002) only as far back as this shallow clone goes. "
    "Run `git fetch --unshallow`."
)


@dataclass(frozen=True, eq=False)
class Freshness:
    corpus: Corpus
    reasons: Mapping[str, Sequence[Reason]]  # By key, for the stale notes only.
    unchecked: str = ""  # What git could not tell, as a sentence.

    @cached_property
    def inherited(self) -> Mapping[str, Sequence[str]]:
        """By key, the stale notes that a note is directly based on."""
        inherited: dict[str, list[str]] = {}
        for key in self.reasons:
            resting = resting_on(self.corpus, self.corpus.notes[key])
            for heir in dict.fromkeys(note.key for note in resting if not is_archived(note)):
                inherited.setdefault(heir, []).append(key)
        return inherited

    def explain(self, key: str) -> list[str]:
        """Why a note is stale, in sentences. Empty if it is not."""
        return [
            *(reason.message for reason in self.reasons.get(key, ())),
            *(f"It is based on `{base}`, which is stale." for base in self.inherited.get(key, ())),
        ]


def freshness(corpus: Corpus) -> Freshness:
    """Judge the work tree's notes, less the retired ones and the rules that are turned off."""

    def is_current(note: Note) -> bool:
        return corpus.standing.is_current(note)

    codes = {"CODE-001", "CODE-002", "CODE-003"}
    codes -= {code for code, level in corpus.config.rules.items() if level == "off"}
    cited = citations(corpus) if codes - {"CODE-003"} else {}
    drifted, unchecked = _drifted(corpus, {n: own for n, own in cited.items() if is_current(n)})
    reasons: dict[str, list[Reason]] = {}
    for note, reason in (*drifted, *_overdue(corpus)):
        if reason.code in codes and is_current(note):
            reasons.setdefault(note.key, []).append(reason)
    return Freshness(corpus, reasons, unchecked)


def _overdue(corpus: Corpus) -> Iterator[tuple[Note, Reason]]:
    today = clock.today()
    for note in corpus.notes.values():
        # In short-term, `review_by` is the due date, which STM-001 reports.
        if note.review_by and note.review_by < today and not corpus.due_date(note):
            message = f"Its review was due on {note.review_by}."
            yield note, Reason("CODE-003", note.line_of("review_by"), message)


def _drifted(
    corpus: Corpus, cited: Mapping[Note, list[Citation]]
) -> tuple[list[tuple[Note, Reason]], str]:
    def admit(gap: str) -> str:
        return gap if _cites_code(corpus, cited) else ""

    if not cited:
        return [], ""
    try:
        repository = Repository.read(corpus)
    except git.GitError as error:
        return [], admit(_DISTRUSTED if "safe.directory" in error.cause else _NO_HISTORY)
    try:
        # Most of what looks like a file's name is `object.method`, so this drops most notes.
        known = {note: own for note, own in cited.items() if any(map(repository.may_hold, own))}
        drift = Drift(corpus, repository, known)
        found = [(note, each) for note in known for each in drift.reasons(note)]
    except git.GitError as error:
        return [], admit(f"{_NOT_CHECKED}: {error.cause}")
    return found, admit(_SHALLOW) if repository.ledger.boundary else ""


def _cites_code(corpus: Corpus, cited: Mapping[Note, list[Citation]]) -> bool:
    """Without history, `e.g` and `and/or` cannot be told from files that are gone."""
    at_root = {entry.name for entry in corpus.project.root.iterdir()}
    return any(
        each.declared or each.path in at_root or "." in each.path.partition("/")[2]
        for own in cited.values()
        for each in own
    )
