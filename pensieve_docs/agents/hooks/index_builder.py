"""Building the hooks' index from the corpus. A hook starts this module as a process."""

import json
import re
import sqlite3
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

import msgspec
from filelock import FileLock

from pensieve_docs import git
from pensieve_docs.agents.hooks import conversation, hook_index, quotations, relevance
from pensieve_docs.agents.hooks.hook_index import HookIndex, IndexedNote, Summary
from pensieve_docs.agents.hooks.quotations import Paragraph
from pensieve_docs.corpus import Corpus, Project, config, genres, standing
from pensieve_docs.doctor import baseline
from pensieve_docs.doctor.examination import stale_notes
from pensieve_docs.errors import PensieveError
from pensieve_docs.guards import declared
from pensieve_docs.recall import indexer as search_indexer
from pensieve_docs.recall.library import Library
from pensieve_docs.schema import SCHEMA
from pensieve_docs.staleness import Scan, doubts
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.note_vocabulary import is_described, vocabulary_of
from pensieve_docs.system import state, utf8
from pensieve_docs.system.roots import Roots
from pensieve_docs.text.budget import shortened
from pensieve_docs.text.lost_phrases import LARGEST_FILE, NoteParagraph, distinct_words
from pensieve_docs.tools.shared import launcher

# Of a large folder's notes and their folders. Each costs every hook about 4 µs.
_MOST_WATCHED = 100
_STORED_CODE_BYTES = 4 << 20  # All of most projects. Each build of the index reads them.
_CHANGED_MEANWHILE = "changed"  # Equals no signature, so the next hook starts another build.
_LONG_HISTORY = 300  # Commits. More take about a second or longer to check the notes against.
_UNCHECKED = "not yet checked against the code"

_TITLE_TOKENS, _STALE_REASON_TOKENS = 25, 30
_WILDCARD = re.compile(r"[*?\[{]")


class Watch:
    """The files whose change tells a hook that its index is behind."""

    def __init__(self, project: Project, started_ns: int) -> None:
        self._project = project
        self.roots = _roots_of(project)
        self._started_ns = started_ns  # When the indexer began to read.

    def signatures(self, note_paths: list[str], included_paths: list[str]) -> dict[str, str]:
        """Return the paths to watch, with signatures. Of many notes, only the latest to change."""
        paths = set(note_paths)
        for path in note_paths:
            paths.update(map(str, PurePosixPath(path).parents[:-1]))
        if len(note_paths) > hook_index.FEW_NOTES:
            # A signature starts with the time of the last change.
            paths = set(sorted(paths, key=self.signature, reverse=True)[:_MOST_WATCHED])
        watched = {*self._always(), *included_paths, *paths} - {"."}
        return {path: self.signature(path) for path in sorted(watched)}

    def signature(self, path: str) -> str:
        """Return the file's signature as we read it, which is unknown if it has changed since."""
        signature = hook_index.signature(self.roots, path)
        changed_ns = int(signature.partition(" ")[0] or 0)
        if self._started_ns < changed_ns <= time.time_ns():
            return _CHANGED_MEANWHILE
        return signature

    def _always(self) -> list[str]:
        """List the settings, the folders that a new note would appear in, and git's reflog."""
        root, data_root = self._project.root, self._project.data_root
        files = [data_root, data_root / config.FILE_NAME, data_root / baseline.FILE_NAME]
        files += data_root.glob("[!.]*/")
        files += data_root.glob(f"{SCHEMA.short_term.folder}/*/")
        if reflog := git.internal_file(root, hook_index.REFLOG):
            files.append(reflog)
        return list(map(self._project.relative, files))


def build(project: Project, *, with_history: bool = True) -> None:
    """Write a new index beside the old one, and put it in its place.

    Without history it serves files, prompts and guards. It counts as behind, so that hooks keep
    the edits for the next index to judge.
    """
    watch = Watch(project, started_ns=time.time_ns())

    def fill(database: sqlite3.Connection) -> None:
        for statement in hook_index.TABLES.split(";"):
            database.execute(statement)
        summary = _fill(database, project, watch, with_history)
        if not with_history:
            summary.watched[project.relative(project.data_root)] = _CHANGED_MEANWHILE
        database.execute("INSERT INTO summary VALUES (?)", (json.dumps(summary),))

    with state.replacing(project.state_path(hook_index.FILE_NAME)) as temporary:
        state.open_cache(temporary, hook_index.version(), fill).close()
    conversation.delete_old(watch.roots)


def _fill(
    database: sqlite3.Connection, project: Project, watch: Watch, with_history: bool
) -> Summary:
    try:
        corpus = Corpus.load(project)
        switches = msgspec.structs.asdict(corpus.config.hooks)
        library = Library(corpus)
        search_indexer.refresh(corpus)
        lessons = _paragraphs_of_lessons(library)
        scan = Scan(corpus)
        if with_history:
            doubts_about = _stale_marks(corpus)
            _insert(database, "watched", _watched_lines(corpus))
            _store_vocabulary(database, corpus)
            _insert(database, "source", _watched_sources(corpus))
        else:
            scan.codebase.skip_history()
            doubts_about = {note.key: _UNCHECKED for note in (*scan.cited, *scan.mentioned)}
        _insert(database, "note", _indexed_notes(library, lessons, doubts_about, watch))
        _insert(database, "passages", _passages(lessons))
        _store_citations(database, scan, lessons)
        guards, accepted = _guards(corpus)
    except PensieveError:
        # Such as a broken config.toml, which the brief reports. Be silent until a file changes.
        watched = watch.signatures([], [])
        return Summary(0, launcher.PLAIN, {}, watched, guards=[], accepted_breaches=[])
    note_paths = [note.path for note in library.notes.values()]
    watched = watch.signatures(note_paths, [each.path for each in corpus.collections])
    return Summary(len(corpus.files), launcher.command(corpus), switches, watched, guards, accepted)


def _insert(database: sqlite3.Connection, table: str, rows: Iterable[Sequence[object]]) -> None:
    for row in rows:
        with suppress(UnicodeError):  # A file's name that is not UTF-8.
            marks = ", ".join("?" * len(row))
            database.execute(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", row)


def _paragraphs_of_lessons(library: Library) -> dict[str, list[Paragraph]]:
    """Return, by key, the paragraphs of each note that may be delivered."""
    return {
        note.key: quotations.paragraphs_of(note, library.body(note))
        for note in library.notes.values()
        if library.is_current(note) and genres.is_deliverable(library.corpus, note)
    }


def _passages(lessons: Mapping[str, list[Paragraph]]) -> Iterator[tuple[str, str]]:
    for key, paragraphs in lessons.items():
        quotable = [(each.line, each.whole_text) for each in paragraphs if not each.is_option]
        yield key, json.dumps(quotable)


def _indexed_notes(
    library: Library,
    lessons: Mapping[str, list[Paragraph]],
    doubts_about: Mapping[str, str],
    watch: Watch,
) -> Iterator[IndexedNote]:
    for note in library.notes.values():
        if not library.is_current(note) or note.has_masked_name:
            continue
        is_deliverable = note.key in lessons
        title = shortened(note.title, _TITLE_TOKENS)
        lesson = ""
        if is_deliverable and genres.is_one_lesson(library.corpus, note):
            lesson = quotations.lesson_of(note, library.body(note), lessons[note.key])
        draft = "" if standing.is_reviewed(note) else "unreviewed draft"
        marks = "; ".join(filter(None, [draft, doubts_about.get(note.key)]))
        signature = watch.signature(note.path)
        yield IndexedNote(note.key, note.path, signature, title, lesson, marks, is_deliverable)


def _stale_marks(corpus: Corpus) -> dict[str, str]:
    stale = stale_notes(corpus)
    return {
        key: f"stale: {shortened(reasons[0], _STALE_REASON_TOKENS)}"
        for key in stale.reasons
        if (reasons := stale.explain(key))
    }


def _store_vocabulary(database: sqlite3.Connection, corpus: Corpus) -> None:
    """Store what tells an edit hook which paragraphs have the words that it took away."""
    scan = Scan(corpus)
    numbers: dict[NoteParagraph, int] = {}
    words = []
    with scan.codebase as codebase, suppress(git.GitError):
        if not doubts.is_on(corpus) or not codebase.history.has_code:
            return
        code = dict(_latest_code(codebase))
        wanted = distinct_words("\n".join(code.values()))
        vocabulary = vocabulary_of(codebase, scan.notes, codebase.head, wanted)
        _insert(database, "code", code.items())
        for word in vocabulary.words:
            paragraphs = vocabulary.paragraphs_with(word)
            own = [numbers.setdefault(paragraph, len(numbers)) for paragraph in paragraphs]
            words.append((word, vocabulary.weight(word), json.dumps(own)))
    _insert(database, "word", words)
    _insert(database, "paragraph", ((number, *each) for each, number in numbers.items()))


def _latest_code(codebase: Codebase) -> Iterator[tuple[str, str]]:
    """Yield committed files with their text, the latest to change first, while there is room.

    With these a hook sees what an edit removed, at half the cost of asking git.
    """
    history, room = codebase.history, _STORED_CODE_BYTES
    paths = [path for path in history.touched if codebase.is_committed(path)]
    if history.is_partial:  # What is not checked out would have to be downloaded.
        paths = [path for path in paths if path not in codebase.left_out]
    paths.sort(key=lambda path: (path not in codebase.dirty, -history.touched[path]))
    for path in paths:
        content = codebase.read_at(codebase.head, path) if is_described(codebase, path) else b""
        if 0 < len(content) <= LARGEST_FILE and "\0" not in (text := utf8.text_of(content)):
            yield path, text
            room -= len(content)
            if room <= 0:
                return


def _watched_sources(corpus: Corpus) -> Iterator[tuple[object, ...]]:
    for each in Scan(corpus).watched_sources():
        symbol = each.source.partition("::")[2] if each.is_symbol else ""
        yield each.key, each.path, symbol, each.has_changed, json.dumps(each.fingerprints)


def _watched_lines(corpus: Corpus) -> Iterator[tuple[str, str, str]]:
    for path, starts, keys in Scan(corpus).watched_lines():
        yield path, json.dumps(starts), json.dumps(keys)


def _store_citations(
    database: sqlite3.Connection, scan: Scan, lessons: Mapping[str, list[Paragraph]]
) -> None:
    corpus = scan.corpus
    citations = scan.file_citations()
    _insert(database, "citation", ((each.path, each.key) for each in citations))
    for concern in relevance.concerns(scan, citations, lessons):
        key = concern.note.key
        _insert(
            database, "concern", [(concern.path, key, *concern.quotation(corpus, lessons[key]))]
        )
        if concern.is_pattern:
            _insert(database, "pattern", [(_fixed_folder(concern.path), concern.path)])


def _fixed_folder(pattern: str) -> str:
    """Return a folder that holds all that it covers: `src` for `src/*.py` and `src/auth`."""
    return _WILDCARD.split(pattern)[0].rpartition("/")[0]


def _guards(corpus: Corpus) -> tuple[list[list[object]], list[list[str]]]:
    """Return the binding guards, and the breaches of them that the baseline accepts."""
    if corpus.config.rules.get("GUARD-001") == "off":
        return [], []
    guards = [list[object](guard) for guard in declared.binding(corpus).guards]
    if not guards:
        return [], []
    accepted = []
    for finding in baseline.accepted(corpus):
        if finding.code == "GUARD-001":
            accepted.append([finding.key, finding.subject])
    return guards, accepted


class _DeletableProject(Project):
    """Someone may delete the project while we work. Writing our state must not bring it back."""

    def state_path(self, name: str) -> Path:
        if not self.state_root.is_dir():
            sys.exit()
        return super().state_path(name)


def _has_index(project: Project) -> bool:
    index = HookIndex.open(_roots_of(project))
    if index:
        index.close()
    return index is not None


def _roots_of(project: Project) -> Roots:
    return Roots(str(project.root), str(project.data_root), str(project.state_root))


def run(root: Path, data_root: Path, state_root: Path) -> None:
    project = _DeletableProject(root, data_root, state_root)
    try:
        with FileLock(project.state_path(hook_index.LOCK)):
            if not _has_index(project) and git.has_more_commits(root, _LONG_HISTORY):
                build(project, with_history=False)
                project.state_path(hook_index.MARKER).write_bytes(b"Reading the history.")
            build(project)
    except Exception as error:
        # The marker stays, so that every hook does not start another indexer.
        project.state_path(hook_index.MARKER).write_text(ascii(error), encoding="ascii")
    else:
        project.state_path(hook_index.MARKER).unlink(missing_ok=True)


if __name__ == "__main__":
    run(*map(Path, sys.argv[1:]))
