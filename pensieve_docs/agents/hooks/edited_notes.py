"""What an agent is told when it has edited a note by hand."""

import re
from contextlib import suppress
from pathlib import Path

from pensieve_docs import git, store
from pensieve_docs.agents.hooks.session_brief import section
from pensieve_docs.corpus import Corpus, Note, Project
from pensieve_docs.doctor import Report, examine, state_files
from pensieve_docs.errors import PensieveError
from pensieve_docs.staleness import Scan
from pensieve_docs.staleness.unknown_names import Unverified
from pensieve_docs.system import utf8
from pensieve_docs.system.roots import Roots
from pensieve_docs.text import credentials
from pensieve_docs.text.budget import shortened
from pensieve_docs.tools.shared import launcher, state_file

# In tokens: the whole message, and each list's share of it.
BUDGET = 800
_FINDINGS = 520
_NAMES = 180
_LOCK_SECONDS = 1


def findings(roots: Roots, paths: list[str]) -> str:
    """Refresh what is derived from the notes, and say what is wrong with those among `paths`."""
    corpus = Corpus.load(Project(*map(Path, roots)))
    notes = list(filter(None, (corpus.note_at(credentials.mask(path)) for path in paths)))
    if not notes:
        return ""
    report = examine(corpus)
    notices: list[str] = []
    with suppress(OSError, PensieveError):  # The findings matter more, and the next write does it.
        _refresh(report, notices)

    edited = {note.path for note in notes}
    found = [finding for finding in report.open if finding.path in edited]
    lines = [f"{f.path}:{f.line}: {f.severity} {f.code} {f.message} Fix: {f.fix}" for f in found]
    # A name that the code once had is among the findings already.
    reported = {finding.subject for finding in found}
    names = [name.as_text() for name in _unknown_names(corpus, notes) if name.name not in reported]
    command = launcher.command(corpus)
    parts = [
        *notices,
        section(f"`{command} doctor` finds this in the edited note:", lines, _FINDINGS),
        section("These are not in the repository, which is fine for outside APIs:", names, _NAMES),
    ]
    return shortened(credentials.mask("\n".join(filter(None, parts))), BUDGET)


def _unknown_names(corpus: Corpus, notes: list[Note]) -> list[Unverified]:
    """Find the names that the repository lacks. Of an included document, only uncommitted ones."""
    scan = Scan(corpus, [note.key for note in notes], current_only=False)
    unknown = scan.unknown_names()
    committed = dict.fromkeys((note.key for note in notes), "")
    with scan.codebase as codebase, suppress(git.GitError):
        for note in notes:
            if note.included and unknown and codebase.is_committed(note.path):
                committed[note.key] = utf8.text_of(codebase.read_at(codebase.head, note.path))
    return [each for each in unknown if not _holds(committed[each.key], each.name)]


def _holds(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?![\w-])", text, re.ASCII))


def _refresh(report: Report, notices: list[str]) -> None:
    state_files.GRAPH.write(report)
    corpus = report.corpus
    old = corpus.tree.read(corpus.path(state_file.FILE_NAME))
    for path, new in state_file.refreshed(corpus, report.state_of_notes).items():
        store.refuse_placeholders(corpus.project, [path])
        with store.writer(corpus.project, timeout=_LOCK_SECONDS) as writer:
            notices += writer.notices
            writer.commit("hook", [store.Change(path, old, new)])  # `undo` passes over this name.
