"""Building the hooks' index from the corpus. `refresh` runs this module as a process."""

import json
import os
import re
import sqlite3
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from pensieve_docs import history
from pensieve_docs.agents.hooks import conversation, index, refresh
from pensieve_docs.agents.hooks.index import IndexedNote, Summary
from pensieve_docs.agents.hooks.own_files import clients_that_load
from pensieve_docs.agents.hooks.watch import Watch
from pensieve_docs.corpus import Corpus, Note, Project, standing
from pensieve_docs.corpus.conclusion import conclusion_of
from pensieve_docs.doctor import baseline
from pensieve_docs.doctor.staleness import stale_notes
from pensieve_docs.errors import PensieveError
from pensieve_docs.guards import declared
from pensieve_docs.recall import indexer as search_indexer
from pensieve_docs.recall.library import Library
from pensieve_docs.text.budget import shortened, tokens
from pensieve_docs.tools import launcher

# In tokens. With these, three notes fit in one hook's budget.
_CONCLUSION, _CITING_LINE, _STALE_REASON = 55, 35, 30
_BROAD_FILES = 20  # A glob or folder that covers more says little about any one of its files.
_WILDCARD = re.compile(r"[*?\[{]")


def build(project: Project) -> None:
    """Write a new index beside the old one, and put it in its place."""
    watch = Watch(project, started_ns=time.time_ns())
    scratch = project.state_path(f"{index.FILE_NAME}.{os.getpid()}")
    scratch.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(scratch)) as database:
            database.executescript(f"PRAGMA synchronous = OFF; {index.TABLES}")
            database.execute(f"PRAGMA user_version = {index.stamp(str(scratch))}")
            summary = _fill(database, project, watch)
            database.execute("INSERT INTO summary VALUES (?)", (json.dumps(summary),))
            database.commit()
        scratch.replace(project.state_path(index.FILE_NAME))
    finally:
        scratch.unlink(missing_ok=True)
    conversation.delete_old(watch.roots)


def _fill(database: sqlite3.Connection, project: Project, watch: Watch) -> Summary:
    try:
        corpus = Corpus.load(project)
        switches = msgspec.structs.asdict(corpus.config.hooks)
        library = Library(corpus)
        search_indexer.refresh(corpus)
        _insert(database, "note", _indexed_notes(library, watch))
        _store_citations(database, corpus)
        _insert(database, "code_line", _code_lines(corpus))
        guards, accepted = _guards(corpus)
    except PensieveError:
        # Such as a broken config.toml, which the brief reports. Be silent until a file changes.
        return Summary(0, launcher.PLAIN, {}, watch.signatures([], []), [], [])
    note_paths = [note.path for note in library.notes.values()]
    watched = watch.signatures(note_paths, [each.path for each in corpus.collections])
    return Summary(len(corpus.files), launcher.command(corpus), switches, watched, guards, accepted)


def _insert(database: sqlite3.Connection, table: str, rows: Iterable[Sequence[object]]) -> None:
    for row in rows:
        with suppress(UnicodeError):  # A file's name that is not UTF-8.
            marks = ", ".join("?" * len(row))
            database.execute(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", row)


def _indexed_notes(library: Library, watch: Watch) -> Iterator[IndexedNote]:
    stale = stale_notes(library.corpus)
    for note in library.notes.values():
        if not library.is_current(note) or note.has_masked_name:
            continue
        conclusion = shortened(conclusion_of(note, library.body(note)), _CONCLUSION)
        marks = _marks(note, stale.explain(note.key))
        signature = watch.signature(note.path)
        loaded_by = " ".join(clients_that_load(note))
        yield IndexedNote(note.key, note.path, signature, conclusion, marks, loaded_by)


def _marks(note: Note, stale_reasons: list[str]) -> str:
    marks = []
    if not standing.is_reviewed(note):
        marks.append("unreviewed draft")
    if stale_reasons:
        marks.append(f"stale: {shortened(stale_reasons[0], _STALE_REASON)}")
    return "; ".join(marks)


def _code_lines(corpus: Corpus) -> Iterator[tuple[str, str, str]]:
    for path, lines in history.watched_words(corpus).items():
        for text, keys in lines.items():
            for key in keys:
                yield path, key, text


def _store_citations(database: sqlite3.Connection, corpus: Corpus) -> None:
    for citation in history.file_citations(corpus):
        text = shortened(_around(citation.typed, citation.text), _CITING_LINE)
        row = citation.path, citation.key, citation.line, text, _is_broad(citation)
        _insert(database, "citation", [row])
        if citation.is_pattern:
            _insert(database, "pattern", [(_fixed_folder(citation.path), citation.path)])


def _is_broad(citation: history.FileCitation) -> bool:
    """Whether it covers many files, or all below a top folder, as `src/**` does."""
    if not citation.is_pattern:
        return False
    is_all_below_top = "**" in citation.path and "/" not in _fixed_folder(citation.path)
    return is_all_below_top or citation.breadth > _BROAD_FILES


def _around(name: str, line: str) -> str:
    """The line, less as much of its start as would push `name` out of the quotation."""
    line = " ".join(line.split()).lstrip("-*>| ")
    position = line.find(name)
    if position < 0 or tokens(line[: position + len(name)]) < _CITING_LINE:
        return line
    lead = line[:position]
    while tokens(lead) > _CITING_LINE // 3:
        lead = lead[len(lead) // 4 + 1 :]
    return f"…{lead.partition(' ')[2] or lead}{line[position:]}"


def _fixed_folder(pattern: str) -> str:
    """A folder that holds all that the pattern covers: `src` for `src/*.py` and `src/auth`."""
    return _WILDCARD.split(pattern)[0].rpartition("/")[0]


def _guards(corpus: Corpus) -> tuple[list[list[object]], list[list[str]]]:
    if corpus.config.rules.get("GUARD-001") == "off":
        return [], []
    guards = [list[object](guard) for guard in declared.binding(corpus).guards]
    entries = baseline.accepted(corpus) if guards else ()
    return guards, [[each.key, each.subject] for each in entries if each.code == "GUARD-001"]


def run(root: Path, data_root: Path, state_root: Path) -> None:
    project = Project(root, data_root, state_root)
    build(project)
    # After a crash the marker stays, so that every hook does not start another.
    project.state_path(refresh.MARKER).unlink(missing_ok=True)


if __name__ == "__main__":
    run(*map(Path, sys.argv[1:]))
