"""CODE-002: files in a note's `sources` that changed after the note did."""

from collections.abc import Iterator, Mapping

from pensieve_docs.corpus import Note
from pensieve_docs.history import dating, located
from pensieve_docs.history.citations import Citation
from pensieve_docs.history.reason import Reason
from pensieve_docs.history.repository import Repository
from pensieve_docs.text import credentials, globs


def changed_sources(
    repository: Repository, cited: Mapping[Note, list[Citation]]
) -> Iterator[Reason]:
    """One for each entry of `sources`, naming one file that it covers."""
    declared: list[tuple[Note, str]] = []
    for note, own in cited.items():
        declared += ((note, _meant(repository, note, each)) for each in own if each.declared)
    if not declared:
        return
    patterns = sorted({entry for _, entry in declared if not repository.knows(entry)})
    coverages = located.coverages(repository, patterns)
    tracked = repository.uncommitted.changed | repository.uncommitted.deleted
    edited = sorted(path for path in tracked if not path.startswith(repository.corpus.path("")))

    for note, entry in dict.fromkeys(declared):
        committed = coverages[entry].newest if entry in coverages else [entry]
        message = _committed_change(repository, note, committed)
        message = message or _uncommitted_change(repository, note, entry, edited)
        if message:
            message, subject = credentials.mask(message), credentials.mask(entry)
            yield Reason("CODE-002", note.line_of("sources"), message, subject, key=note.key)


def _uncommitted_change(repository: Repository, note: Note, entry: str, edited: list[str]) -> str:
    if not edited or note.path in repository.dirty or not repository.is_committed(note.path):
        return ""  # The note is part of the same work.
    paths = globs.covered(entry, edited)
    return f"`{paths[0]}` has uncommitted changes." if paths else ""


def _meant(repository: Repository, note: Note, citation: Citation) -> str:
    """The file that an entry names, else the folder or glob as it stands."""
    if repository.knows(citation.path) or globs.is_glob(citation.path):
        return citation.path
    files = located.files_meant(repository, note, citation) if "." in citation.path else []
    return files[0] if len(files) == 1 else citation.path.removeprefix(repository.prefix)


def _committed_change(repository: Repository, note: Note, paths: list[str]) -> str:
    ledger = repository.ledger
    if not paths:
        return ""
    written = dating.last_edit(repository, note)
    for path in paths:
        number = ledger.touched.get(path)
        if number is None or (written >= 0 and ledger.is_ancestor(number, written)):
            continue
        commit = ledger.commits[number]
        if commit.sha not in ledger.boundary:
            fate = "was removed" if path in ledger.removed else "changed"
            return f"`{path}` {fate} on {commit.date} ({commit.sha[:7]}), after the note did."
    return ""
