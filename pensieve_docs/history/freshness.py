"""Which notes may no longer be true, and why."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from msgspec import Struct

from pensieve_docs import clock, credentials, git
from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.history.citations import Citation, citations
from pensieve_docs.history.dependents import resting_on
from pensieve_docs.history.ledger import Commit
from pensieve_docs.history.repository import Repository
from pensieve_docs.history.symbols import lost_symbols

_NO_HISTORY = "Cited code was not checked (CODE-001, CODE-002): there is no git history here."
_SHALLOW = (
    "Cited code was checked (CODE-001, CODE-002) only as far back as this shallow clone goes. "
    "Run `git fetch --unshallow`."
)


class Reason(Struct, frozen=True, gc=False):
    code: str  # CODE-001, CODE-002 or CODE-003.
    line: int
    message: str  # One sentence, with paths and names in backticks.
    subject: str = ""  # The path, or `path::symbol`.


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
            for heir in dict.fromkeys(note.key for note in resting if note.status != "archived"):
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
        return note.status != "archived" and not corpus.graph.successors(note)

    codes = {"CODE-001", "CODE-002", "CODE-003"}
    codes -= {code for code, level in corpus.config.rules.items() if level == "off"}
    cited = citations(corpus) if codes - {"CODE-003"} else {}
    drift, unchecked = _drift(corpus, {n: own for n, own in cited.items() if is_current(n)})
    reasons: dict[str, list[Reason]] = {}
    for note, reason in (*drift, *_overdue(corpus)):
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


def _drift(
    corpus: Corpus, cited: Mapping[Note, list[Citation]]
) -> tuple[list[tuple[Note, Reason]], str]:
    def admit(gap: str) -> str:
        surely = (_is_surely_code(corpus, each) for own in cited.values() for each in own)
        return gap if any(surely) else ""

    repository = Repository.open(corpus) if cited else None
    if not repository:
        return [], admit(_NO_HISTORY)
    try:
        comparison = _Comparison(corpus, repository, cited)
        found = [(note, each) for note in cited for each in comparison.reasons(note)]
    except git.GitError as error:
        return [], admit(f"Cited code was not checked (CODE-001, CODE-002): {error.cause}")
    return found, admit(_SHALLOW) if repository.ledger.boundary else ""


def _is_surely_code(corpus: Corpus, citation: Citation) -> bool:
    """Without history, `e.g` and `and/or` cannot be told from files that are gone."""
    folder, name = posixpath.split(citation.path)
    return citation.declared or bool(folder and "." in name) or bool(corpus.tree.locate(name))


class _Code(Struct, frozen=True, gc=False):
    """The state of the files that one citation names."""

    files: Sequence[str]
    gone: bool
    edited: str  # One of them with uncommitted changes.
    newest: str  # The one that was committed last.


class _Comparison:
    """Each citation against the repository."""

    def __init__(
        self, corpus: Corpus, repository: Repository, cited: Mapping[Note, list[Citation]]
    ) -> None:
        self._repository = repository
        self._cited = cited
        distinct = {each.anywhere() for own in cited.values() for each in own}
        self._code = {each: code for each in distinct if (code := self._look_up(each))}
        symbols = [(code.files[0], c.symbol) for c, code in self._code.items() if c.symbol]
        self._lost = lost_symbols(corpus, repository, symbols)

    def reasons(self, note: Note) -> list[Reason]:
        """One for each file or symbol that is gone, and for each other file that changed."""
        gone: dict[str, Reason] = {}
        present: dict[str, tuple[_Code, int]] = {}
        explained = set()
        for citation in self._cited[note]:
            if not (code := self._code.get(citation.anywhere())):
                continue
            subject = code.files[0] if len(code.files) == 1 else citation.path
            if loss := self._loss(citation, code, subject):
                gone.setdefault(loss.subject, loss)
                explained.add(subject)
            else:
                present.setdefault(subject, (code, citation.line))
        changed = (
            Reason("CODE-002", line, message, subject)
            for subject, (code, line) in present.items()
            if subject not in explained and (message := self._change(note, code))
        )
        return [*gone.values(), *changed]

    def _look_up(self, citation: Citation) -> _Code | None:
        repository = self._repository
        files = repository.files(citation)
        if not files:
            return None
        edited = next((path for path in files if path in repository.uncommitted), "")
        newest = max(files, key=lambda path: self._commit(path).order)
        return _Code(files, all(map(repository.is_gone, files)), edited, newest)

    def _commit(self, path: str) -> Commit:
        ledger = self._repository.ledger
        return ledger.commits[ledger.touched[path]]

    def _loss(self, citation: Citation, code: _Code, subject: str) -> Reason | None:
        if code.gone:
            moved = list(filter(None, map(self._repository.successor, code.files)))
            if len(code.files) > 1 and moved:
                moved = [posixpath.commonpath(moved)]
            fate = f": it is now `{moved[0]}`" if moved and moved[0] else ""
            message = credentials.mask(f"`{subject}` is gone{fate}.")
            return Reason("CODE-001", citation.line, message, subject)
        if (code.files[0], citation.symbol) in self._lost:
            message = f"`{citation.symbol}` is no longer in `{subject}`."
            return Reason("CODE-001", citation.line, message, f"{subject}::{citation.symbol}")
        return None

    def _change(self, note: Note, code: _Code) -> str:
        """How the code changed after the note did, if it did."""
        repository = self._repository
        pending = repository.uncommitted.get(note.path)
        if pending and pending.status != "R100":  # An edit confirms a note; a mere move does not.
            return ""
        commit = self._commit(code.newest)
        path = pending.old_path if pending else note.path
        written = repository.last_commit(path)
        if not written or path in repository.ledger.removed:
            if commit.date <= self._day_saved(note) or commit.sha in repository.ledger.boundary:
                return ""
        elif commit.order <= written.order:
            return code.edited and f"`{code.edited}` has uncommitted changes."
        return f"`{code.newest}` changed on {commit.date} ({commit.sha[:7]}), after the note did."

    def _day_saved(self, note: Note) -> date:
        """When a note that git does not track was last changed."""
        try:
            return date.fromtimestamp((self._repository.root / note.path).stat().st_mtime)
        except OSError:  # It is only planned.
            return date.max
