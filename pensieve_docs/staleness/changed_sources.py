"""CODE-002: files in a note's `sources` that changed after the note did."""

from collections.abc import Iterator

from pensieve_docs.corpus import Note
from pensieve_docs.staleness import line_dates, path_lookup
from pensieve_docs.staleness.cited_paths import Cited, CitedPath
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.reasons import Reason
from pensieve_docs.text import credentials, globs


def changed_sources(codebase: Codebase, cited: Cited) -> Iterator[Reason]:
    """Yield a reason for each entry of `sources` that covers a changed file, naming one."""
    declared: list[tuple[Note, str]] = []
    for note, own in cited.items():
        declared += ((note, _entry_path(codebase, note, each)) for each in own if each.declared)
    if not declared:
        return
    patterns = sorted({entry for _, entry in declared if not codebase.knows(entry)})
    coverages = path_lookup.coverages(codebase, patterns)
    edited = sorted(
        path for path in codebase.edited if not path.startswith(codebase.corpus.path(""))
    )

    for note, entry in dict.fromkeys(declared):
        committed = coverages[entry].newest if entry in coverages else [entry]
        message = _committed_change(codebase, note, committed)
        message = message or _uncommitted_change(codebase, note, entry, edited)
        if message:
            message, subject = credentials.mask(message), credentials.mask(entry)
            yield Reason("CODE-002", note.line_of("sources"), message, subject, key=note.key)


def _uncommitted_change(codebase: Codebase, note: Note, entry: str, edited: list[str]) -> str:
    if not edited or note.path in codebase.dirty or not codebase.is_committed(note.path):
        return ""  # The note is part of the same work.
    paths = globs.covered(entry, edited)
    return f"`{paths[0]}` has uncommitted changes." if paths else ""


def _entry_path(codebase: Codebase, note: Note, citation: CitedPath) -> str:
    """Return the file that an entry names, else the folder or glob as it stands."""
    if codebase.knows(citation.path) or globs.is_glob(citation.path):
        return citation.path
    files = path_lookup.files_meant(codebase, note, citation) if "." in citation.path else []
    return files[0] if len(files) == 1 else citation.path.removeprefix(codebase.prefix)


def _committed_change(codebase: Codebase, note: Note, paths: list[str]) -> str:
    history = codebase.history
    if not paths:
        return ""
    written = line_dates.last_edit(codebase, note)
    for path in paths:
        number = history.touched.get(path)
        if number is None or (written >= 0 and history.is_ancestor(number, written)):
            continue
        commit = history.commits[number]
        if commit.sha not in history.boundary:
            fate = "was removed" if path in history.removed else "changed"
            return f"`{path}` {fate} on {commit.date} ({commit.sha[:7]}), after the note did."
    return ""
