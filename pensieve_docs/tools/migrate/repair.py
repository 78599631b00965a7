"""Bringing notes into today's format where they stand: names, frontmatter and commands."""

import posixpath
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

from pensieve_docs.corpus import Corpus, Note, seeds
from pensieve_docs.corpus.layout import fold
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import REQUIRED_FIELDS, SCHEMA
from pensieve_docs.store import Change
from pensieve_docs.store.change import unified_diff
from pensieve_docs.tools.migrate import scripts
from pensieve_docs.tools.migrate.migration import Action, MigrationStep
from pensieve_docs.tools.migrate.sources import MOVING_FOLDERS, NOTE_FOLDERS
from pensieve_docs.tools.shared import editor, relocation
from pensieve_docs.tools.shared.note_names import PIPELINE_PREFIX


@dataclass
class Repair:
    """A migration so far: each stage reads the notes as the stage before left them."""

    corpus: Corpus  # As it is after `files` are written.
    files: dict[str, bytes | None] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)
    steps: list[MigrationStep] = field(default_factory=list)

    @property
    def own_notes(self) -> list[Note]:
        """The notes that a tool may rewrite, which included documents are not."""
        return [note for note in self.corpus.files if not note.included]

    def write(self, files: Mapping[str, bytes | None]) -> None:
        if files:
            self.files |= files
            self.corpus = self.corpus.with_changes(files)


def repaired(corpus: Corpus, dates: Mapping[str, editor.Dates], *, legacy: bool) -> Repair:
    """Repair the notes' names, frontmatter and commands.

    In a `legacy` folder every pipeline gets a valid name; elsewhere only the known old ones.
    """
    repair = Repair(corpus)
    _rename_pipelines(repair, legacy)
    moved_dates = {repair.renamed.get(path, path): days for path, days in dates.items()}
    _fill_frontmatter(repair, {**dates, **moved_dates})
    _replace_scripts(repair, MOVING_FOLDERS if legacy else NOTE_FOLDERS)
    return repair


def names_for(path: str) -> Iterator[str]:
    """Yield `path`, then the names under which the other side of a conflict may stand beside it."""
    stem, suffix = posixpath.splitext(path)
    # A note's own folder is renamed with it, but a layer's folder is not.
    if stem.endswith("/content") and stem.count("/") > 2:
        stem, suffix = posixpath.dirname(stem), f"/content{suffix}"
    yield path
    yield f"{stem}-legacy{suffix}"
    yield from (f"{stem}-legacy-{number}{suffix}" for number in count(2))


def _rename_pipelines(repair: Repair, legacy: bool) -> None:
    corpus = repair.corpus
    pipelines = [note for note in repair.own_notes if note.layer == "pipeline"]
    holders = {fold(note.name): note for note in pipelines}
    for note in pipelines:
        wanted = _standard_name(f"{note.name}.md", legacy).removesuffix(".md")
        if wanted == note.name or not note.readable:
            continue
        holder = holders.get(fold(wanted))
        if holder is None:
            action, name = Action.RENAMED, wanted
        elif holder.path not in repair.renamed and seeds.is_unedited(corpus, holder.key):
            repair.write({holder.path: None})
            action, name = Action.REPLACED_SEED, wanted
        else:
            action, name = Action.CONFLICT, _free_name(wanted, holders)
        holders[fold(name)] = note
        repair.renamed[note.path] = f"{posixpath.dirname(note.path)}/{name}.md"
        repair.steps.append(MigrationStep(action, note.path, repair.renamed[note.path]))
    if repair.renamed:
        repair.write(relocation.relocate(repair.corpus, repair.renamed))


def _free_name(wanted: str, taken: Container[str]) -> str:
    names = (file.removesuffix(".md") for file in names_for(f"{wanted}.md"))
    return next(name for name in names if fold(name) not in taken)


def _standard_name(name: str, legacy: bool) -> str:
    bare = name.removeprefix(SCHEMA.legacy.pipeline_prefix)
    bare = SCHEMA.legacy.renamed_pipelines.get(bare.lower(), bare)
    needs_prefix = (legacy or bare != name) and not bare.lower().startswith(PIPELINE_PREFIX)
    return PIPELINE_PREFIX + bare if needs_prefix else bare


def _fill_frontmatter(repair: Repair, dates: Mapping[str, editor.Dates]) -> None:
    corpus, files = repair.corpus, {}
    ids = {note.id for note in corpus.files}
    for note in repair.own_notes:
        if not note.readable or all(map(note.fields.get, REQUIRED_FIELDS)):
            continue
        old = corpus.data(note)
        with suppress(PensieveError):  # Too broken to edit, which the doctor explains.
            days = dates.get(note.path)
            new = editor.fill_frontmatter(old, note.path, note.place, dates=days, taken_ids=ids)
            if new != old:
                files[note.path] = new
                ids.add(str(editor.fields_of(new, note.path).get("id")))
                repair.steps.append(MigrationStep(Action.COMPLETED, note.path))
    repair.write(files)


def _replace_scripts(repair: Repair, moved: set[str]) -> None:
    corpus, files = repair.corpus, {}
    for note in repair.own_notes:
        if note.layer == "pipeline" and note.readable:
            old = corpus.data(note)
            new = scripts.modernised(old.decode(), corpus.path(""), moved).encode()
            if new != old:
                files[note.path] = new
                diff = unified_diff([Change(note.path, old, new)])
                repair.steps.append(MigrationStep(Action.REWRITTEN, note.path, diff=diff))
    repair.write(files)
