"""What became of the code that a note cites: gone, changed since, or neither."""

import posixpath
from collections.abc import Mapping, Sequence
from datetime import date

from msgspec import Struct

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.history.citations import Citation
from pensieve_docs.history.ledger import Commit
from pensieve_docs.history.repository import Repository
from pensieve_docs.history.symbols import lost_symbols
from pensieve_docs.text import credentials


class Reason(Struct, frozen=True, gc=False):
    code: str  # CODE-001, CODE-002 or CODE-003.
    line: int
    message: str  # One sentence, with paths and names in backticks.
    subject: str = ""  # The path, or `path::symbol`.


class _Code(Struct, frozen=True, gc=False):
    """The state of the files that one citation names."""

    files: Sequence[str]
    gone: bool
    edited: str  # One of them with uncommitted changes.
    newest: str  # The one that was committed last.


class Drift:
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
        fate = "was removed" if code.newest in repository.ledger.removed else "changed"
        return f"`{code.newest}` {fate} on {commit.date} ({commit.sha[:7]}), after the note did."

    def _day_saved(self, note: Note) -> date:
        """When a note that git does not track was last changed."""
        try:
            return date.fromtimestamp((self._repository.root / note.path).stat().st_mtime)
        except OSError:  # It is only planned.
            return date.max
