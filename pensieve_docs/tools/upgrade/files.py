"""Refreshing the seeds and generated files that nobody has edited."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pensieve_docs.corpus import Corpus, Note, seeds
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.layout import path_of
from pensieve_docs.corpus.seeds import SeedState
from pensieve_docs.errors import PensieveError, UnreadableError
from pensieve_docs.store import Change
from pensieve_docs.system import clock, origin
from pensieve_docs.tools import editor, generated, launcher, project_files, skill, sync_instructions
from pensieve_docs.tools.plan import Plan
from pensieve_docs.tools.sync_instructions import block
from pensieve_docs.tools.sync_instructions.files import marked_files


class _Offer(NamedTuple):
    change: Change
    accepted: bool


def plan(corpus: Corpus, reset: Sequence[str] = ()) -> Plan[list[Change]]:
    """The result is what was not done: the changes that would make each edited file ours.

    `reset` names the seeds that become ours even if they are edited or absent.
    """
    keys = seed_keys(corpus, reset)
    offers = [*_seeds(corpus, keys), *_project_files(corpus), *_blocks(corpus)]
    offers = [offer for offer in offers if offer.change.before != offer.change.after]
    files = {change.path: change.after for change, accepted in offers if accepted}
    if keys:
        files |= sync_instructions.refreshed(corpus.with_changes(files))
    kept = [change for change, _ in offers if change.path not in files]
    return Plan(kept, files, refresh_state=True)


def seed_keys(corpus: Corpus, names: Sequence[str]) -> set[str]:
    return {_seed_key(corpus, name) for name in names}


def _seed_key(corpus: Corpus, name: str) -> str:
    by_name = {form: key for key in seeds.KEYS for form in (key, key.rpartition("/")[2])}
    found = (note.key for note in corpus.resolver.resolve(name.replace("\\", "/")))
    if key := by_name.get(name) or by_name.get(next(found, "")):
        return key
    raise PensieveError(f"`{name}` is not a seed.", f"Name one of: {', '.join(seeds.KEYS)}.")


def _seeds(corpus: Corpus, reset: Collection[str]) -> Iterator[_Offer]:
    for key in seeds.KEYS:
        state, note = seeds.state_of(corpus, key), corpus.notes.get(key)
        if note is None and key in reset:
            new = seeds.planted(key, clock.today()).encode()
            yield _Offer(Change(corpus.path(path_of(key)), None, new), True)
        elif note and state != SeedState.CURRENT and (note.readable or key in reset):
            change = Change(note.path, corpus.data(note), _replanted(corpus, note))
            yield _Offer(change, state == SeedState.OLDER or key in reset)


def _replanted(corpus: Corpus, note: Note) -> bytes:
    """Our text, with the dates and line ends of the copy that is there."""
    today = clock.today()
    created = note.created or today
    data = _overwritten(
        corpus.data(note) if note.readable else b"", seeds.planted(note.key, created)
    )
    dates = {"updated": today if today > created else None, "review_by": note.review_by}
    return editor.set_fields(data, dates, note.path)


def _project_files(corpus: Corpus) -> Iterator[_Offer]:
    for path in (launcher.NOXFILE, *project_files.MKDOCS_FILES, *skill.PATHS.values()):
        try:
            data = corpus.tree.read(path) or b""
            text = decode(data, path)
        except UnreadableError:
            continue  # Then it is not one that we wrote.
        if generated.is_ours(text) and (new := _regenerated(corpus, path, text)):
            yield _Offer(Change(path, data, _overwritten(data, new)), generated.is_unedited(text))


def _regenerated(corpus: Corpus, path: str, text: str) -> str | None:
    if path in skill.PATHS.values():
        return skill.regenerated(corpus, path, text)
    if path in project_files.MKDOCS_FILES:
        return project_files.mkdocs(corpus, generated.own_lines(text))
    # An address that the whole team can reach is worth more than one on this machine.
    source = origin.shareable()
    return (
        project_files.noxfile(source)
        if source and (not source.is_local or "file:" in text)
        else None
    )


def _blocks(corpus: Corpus) -> Iterator[_Offer]:
    for path, data, inside in marked_files(corpus):
        if generated.is_ours(inside):
            new = block.splice(data, path, block.render(corpus, generated.own_lines(inside)))
            yield _Offer(Change(path, data, new), generated.is_unedited(inside))


def _overwritten(data: bytes, text: str) -> bytes:
    return editor.replace_lines(data, 1, len(data.splitlines()), text)
