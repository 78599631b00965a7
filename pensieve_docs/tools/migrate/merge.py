"""Bringing one legacy folder's files into `.pensieve/`, and keeping both sides of a conflict."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from pensieve_docs.corpus import Corpus, Note, seeds
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.layout import fold, place_of
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.tools.migrate.migration import Action, MigrationStep
from pensieve_docs.tools.migrate.repair import Repair, names_for, repaired
from pensieve_docs.tools.migrate.sources import Source
from pensieve_docs.tools.shared import editor, note_names

_TOP_FOLDERS = re.compile(rf"^(?:{SCHEMA.short_term.folder}/)?[^/]+/", re.IGNORECASE)


def merge(work: Repair, source: Source) -> None:
    """Add a legacy folder's files to the migration, and record what was done with each."""
    converted = _converted(work.corpus, source)
    placer = _Placer(work.corpus)
    homes: dict[str, str] = {}  # From a converted file's path to the one that it was given.
    # Notes first, so that attachments can follow a note that had to take another folder.
    for inner in sorted(source.files, key=lambda inner: place_of(inner) is None):
        old = f"{source.folder}/{inner}"
        path = work.corpus.path(inner)
        path = converted.renamed.get(path, path)
        data = converted.files.get(path) or source.files[inner]
        action, home = placer.place(_in_lowercase_folders(work.corpus, path), data)
        homes[path] = home
        if old in source.removable and action != Action.DUPLICATE:
            work.renamed[old] = home
        elif action == Action.MOVED:
            action = Action.COPIED
        work.steps.append(MigrationStep(action, old, home))

    # Renames are reported above, and an edit of a file that was then skipped is no news.
    for step in converted.steps:
        if not step.destination and homes[step.path] in placer.files:
            work.steps.append(step._replace(path=homes[step.path]))
    work.steps += [MigrationStep(Action.RETIRED, path) for path in source.retired]
    work.steps += [MigrationStep(Action.LEFT, path) for path in source.left]
    deletions = dict.fromkeys((*source.removable, *source.retired))
    work.write(placer.files | deletions)


def _in_lowercase_folders(corpus: Corpus, path: str) -> str:
    """Lower the case of the layer's folder: Windows cannot hold `Maxims/` beside `maxims/`."""
    inner = path.removeprefix(corpus.path(""))
    return corpus.path(_TOP_FOLDERS.sub(lambda match: match[0].lower(), inner))


def _converted(corpus: Corpus, source: Source) -> Repair:
    """Convert the source's notes to today's format, as if they were alone in `.pensieve/`.

    What is there already has no say, so a note that was brought in before is recognised.
    """
    files = {corpus.path(inner): data for inner, data in source.files.items()}
    emptied = dict.fromkeys(note.path for note in corpus.files if not note.included)
    alone = Repair(corpus.with_changes(emptied | files))
    dates = {}
    if source.in_project:
        readable = (note for note in alone.own_notes if note.readable)
        alone.write({note.path: _rebased(alone.corpus, note, source) for note in readable})
        for path, days in editor.git_dates(corpus.project, source.folder).items():
            dates[corpus.path(path.removeprefix(f"{source.folder}/"))] = days
    staged = repaired(alone.corpus, dates, legacy=True)
    staged.files = alone.files | staged.files
    return staged


def _rebased(corpus: Corpus, note: Note, source: Source) -> bytes:
    """Rewrite the note's relative links to whatever stays behind, such as code."""
    inner_folder = posixpath.dirname(note.path.removeprefix(corpus.path("")))
    lines, spans = corpus.text(note).split("\n"), []
    for link in note.links:
        typed = lines[link.line - 1][link.start : link.end]
        target = posixpath.normpath(f"{inner_folder}/{typed}")
        stays = target.startswith("../") or f"{source.folder}/{target}" in source.left
        if not link.wiki and typed.startswith("../") and stays:
            new = posixpath.relpath(f"/{source.folder}/{target}", f"/{corpus.path(inner_folder)}")
            spans.append(editor.Span(link.line, link.start, link.end, new))
    return editor.replace_spans(corpus.data(note), spans)


class _Placer:
    """Finds each incoming file a place at which it overwrites nothing of the user's."""

    def __init__(self, corpus: Corpus) -> None:
        self.files: dict[str, bytes] = {}
        self._corpus = corpus
        self._paths = {
            self._slot(path): path for path in corpus.tree.walk(corpus.project.data_path)
        }
        self._seeds = {note.path for note in corpus.files if seeds.is_unedited(corpus, note.key)}
        self._folders: dict[str, str] = {}

    def place(self, path: str, data: bytes) -> tuple[Action, str]:
        """Place a file. Return what was done with it, and where its content now is."""
        for name in self._names(path):
            holder = self._paths.get(self._slot(name))
            if holder is None:
                break
            if _is_same(self._read(holder), data, is_note=bool(self._key(path))):
                self._follow(path, holder)
                return Action.DUPLICATE, holder
            if holder in self._seeds and holder not in self.files:
                self.files[holder] = data
                return Action.REPLACED_SEED, holder
        self._follow(path, name)
        self._paths[self._slot(name)] = name
        if name == path:
            self.files[name] = data
            return Action.MOVED, name
        self.files[name] = self._with_own_id(name, data)
        return Action.CONFLICT, name

    def _names(self, path: str) -> Iterator[str]:
        """Yield the paths to try, without end. An attachment starts in its note's new folder."""
        for old, new in self._folders.items():
            if path.startswith(old) and not self._key(path):
                return names_for(new + path.removeprefix(old))
        return names_for(path)

    def _follow(self, old: str, new: str) -> None:
        """Remember that a note took another folder, so that its attachments go there too."""
        if old != new and old.endswith("/content.md") and new.endswith("/content.md"):
            self._folders[old.removesuffix("content.md")] = new.removesuffix("content.md")

    def _key(self, path: str) -> str | None:
        place = self._corpus.place(path)
        return place.key if place else None

    def _slot(self, path: str) -> str:
        """Return what two files collide by: their key, or else their path, in any letter case."""
        return fold(self._key(path) or path)

    def _read(self, path: str) -> bytes | None:
        if path in self.files:
            return self.files[path]
        with suppress(PensieveError):
            return self._corpus.tree.read(path, SCHEMA.limits.attachment_bytes)
        return None

    def _with_own_id(self, path: str, data: bytes) -> bytes:
        with suppress(PensieveError):
            if key := self._key(path):
                taken = {note.id for note in self._corpus.files}
                return editor.set_fields(data, {"id": note_names.id_for(key, taken)}, path)
        return data


def _is_same(one: bytes | None, other: bytes, *, is_note: bool) -> bool:
    """Return whether two files are the same. Notes may differ in their id and dates."""
    if one is None or one == other or not is_note:
        return one == other
    try:
        texts = [re.sub(r"(?m)^id:.*\n", "", decode(data, ""), count=1) for data in (one, other)]
    except PensieveError:
        return False
    return seeds.digest(texts[0]) == seeds.digest(texts[1])
