"""All that can be recalled: the notes, and the entries in `.learnings/` in the form of notes."""

from collections.abc import Iterable, Iterator, Sequence

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.corpus.layout import LAYER_OF_FOLDER, fold
from pensieve_docs.corpus.note import Details
from pensieve_docs.doctor.examination import stale_notes
from pensieve_docs.errors import PensieveError, UnreadableError
from pensieve_docs.evolve.learnings.kinds import KINDS
from pensieve_docs.schema import SCHEMA
from pensieve_docs.staleness import Freshness, Scan
from pensieve_docs.staleness.changed_sources import ChangedSource

GOVERNING = ("maxim", "decision")  # The layers that bind a plan.
LEARNING = "learning"  # The layer of every entry.

_Learnings = list[tuple[Note, str]]  # Each with its text.


class Library:
    """`notes` are the readable ones by key. `notices` tell of what could not be read."""

    def __init__(self, corpus: Corpus) -> None:
        corpus.require_folder()
        self.corpus = corpus
        self.notices: list[str] = []
        self.notes = {key: note for key, note in corpus.notes.items() if note.readable}
        if unreadable := len(corpus.notes) - len(self.notes):
            self.notices.append(f"Unreadable notes: {unreadable}. `pensieve doctor` says why.")
        self._learning_texts: dict[str, str] = {}
        for note, text in self._read_learnings():
            self.notes[note.key] = note
            self._learning_texts[note.key] = text

    def stale_notes(self, keys: Sequence[str]) -> Freshness:
        """Find why each of these notes is no longer true, if it is not."""
        return stale_notes(self.corpus, keys)

    def changed_sources(self, keys: Sequence[str]) -> dict[str, list[ChangedSource]]:
        """Find, by key, what has changed in these notes' `sources` since they were written."""
        return Scan(self.corpus, keys).changed_sources(with_commits=True)

    def body(self, note: Note) -> str:
        """Return the masked text. Empty lines stand for frontmatter, so that line numbers hold."""
        if note.layer == LEARNING:
            return self._learning_texts[note.key]
        return self.corpus.body(note)

    def is_current(self, note: Note) -> bool:
        if note.layer == LEARNING:
            return not self.successors(note)
        return self.corpus.standing.is_current(note)

    def governs(self, note: Note) -> bool:
        return note.layer in GOVERNING and self.is_current(note)

    def successors(self, note: Note) -> list[Note]:
        """Return what supersedes a note, or what an entry was promoted to."""
        if note.layer != LEARNING:
            return list(self.corpus.standing.successors(note))
        key = note.fields["promoted_to"]
        return list(self.corpus.resolver.resolve(key)[:1]) if key else []

    def partial_successors(self, note: Note) -> Sequence[Note]:
        return self.corpus.standing.partial_successors(note)

    def current_form(self, note: Note) -> Note | None:
        """Return the note, or what replaces it now. None if it is retired and nothing does."""
        chain, seen = [note], {note.key}
        for each in chain:
            if self.is_current(each):
                return each
            for later in self.successors(each):
                if later.key not in seen:
                    seen.add(later.key)
                    chain.append(later)
        return None

    def _read_learnings(self) -> Iterator[tuple[Note, str]]:
        for name, kind in KINDS.items():
            try:
                if data := self.corpus.tree.read(kind.path):
                    yield from self._cached_learnings(name, revision_of(data))
            except UnreadableError as error:
                self.notices.append(f"{kind.path} was not searched: {error.cause}")

    def _cached_learnings(self, kind: str, revision: str) -> _Learnings:
        return self.corpus.cache.latest(
            f"recall {kind}", revision, lambda _: _learnings(self.corpus, kind), _Learnings
        )


def _learnings(corpus: Corpus, kind: str) -> _Learnings:
    from pensieve_docs.evolve.learnings.parser import read_kind

    learnings = []
    for entry in read_kind(corpus.tree, kind):
        note = Note(
            entry.path,
            entry.key,
            LEARNING,
            short_term=False,
            revision=revision_of(f"{entry.title}\n{entry.body}".encode()),
            title=entry.title,
            tags=(kind,),
            packed=Details({"promoted_to": entry.promoted_to}, {"title": entry.line}).packed(),
        )
        learnings.append((note, entry.body))
    return learnings


class Filter:
    """A note passes if it is in one of the layers and has all of the tags."""

    def __init__(self, layers: Iterable[str] = (), tags: Iterable[str] = ()) -> None:
        self._layers = set(map(_layer_named, layers))
        self._tags = set(map(fold, tags))

    def __call__(self, note: Note) -> bool:
        if self._layers and note.layer not in self._layers:
            return False
        return not self._tags or self._tags <= set(map(fold, note.tags))


def _layer_named(name: str) -> str:
    layers = [*SCHEMA.layers, LEARNING]
    layer_of_plural = LAYER_OF_FOLDER | {f"{LEARNING}s": LEARNING}
    layer = layer_of_plural.get(name.lower(), name.lower())
    if layer not in layers:
        raise PensieveError(f"`{name}` is not a layer.", f"Use one of: {', '.join(layers)}.")
    return layer
