"""Every link resolved, and the relations between notes that the links come to."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from pensieve_docs.corpus.destinations import Destinations, IncludedFolder, Reference
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.corpus.note import Note
from pensieve_docs.corpus.resolver import Resolver
from pensieve_docs.corpus.tree import Tree

if TYPE_CHECKING:
    from pensieve_docs.corpus.corpus import Corpus

__all__ = ["Edge", "Graph", "Reference", "as_edges", "without_repeats"]


class Edge(NamedTuple):
    """A relation between two keys. "B leads-to A" is stored as "A based-on B" if both are said."""

    source: str
    relation: str
    target: str


class Graph:
    def __init__(
        self,
        notes: Sequence[Note],
        resolver: Resolver,
        tree: Tree,
        folder: str,
        collections: Sequence[IncludedFolder],
        follow_upward: Callable[[Reference], Reference],
    ) -> None:
        self._follow_upward = follow_upward
        self._notes = notes
        self._destinations = Destinations(resolver, tree, folder, collections)
        self._outgoing: dict[str, list[Reference]] = {}

    def outgoing(self, note: Note) -> Sequence[Reference]:
        """Return one reference for each of `note.links`, in the same order."""
        references = self._outgoing.get(note.path)
        if references is None:
            references = self._outgoing[note.path] = self.links_from(note)
        return references

    def links_from(self, note: Note) -> list[Reference]:
        """Resolve the links of a note that need not be in the corpus as it is given."""
        destination_of = self._destinations.of
        found = [destination_of(note, link) for link in note.links]
        return [each if each.target else self._follow_upward(each) for each in found]

    def incoming(self, note: Note) -> Sequence[Reference]:
        """Return the links to `note` from other notes."""
        return self._incoming.get(note.key, ())

    def references(self) -> Iterator[Reference]:
        return chain.from_iterable(map(self.outgoing, self._notes))

    @cached_property
    def revision(self) -> str:
        """A hash that changes whenever a link could lead elsewhere. Most edits leave it alone."""
        outlines = [
            (note.path, note.key, note.dialect, note.block_revision, note.outline_revision)
            for note in self._notes
        ]
        return digest(outlines)

    @cached_property
    def edges(self) -> list[Edge]:
        """Each relation between two notes once, in the order of the notes."""
        return without_repeats(as_edges(self.references()))

    @cached_property
    def _incoming(self) -> dict[str, list[Reference]]:
        incoming: dict[str, list[Reference]] = {}
        for reference in self.references():
            if reference.target and reference.target.key != reference.source.key:
                incoming.setdefault(reference.target.key, []).append(reference)
        return incoming


def as_edges(references: Iterable[Reference]) -> Iterator[Edge]:
    """Yield an edge for each link that leads to another note."""
    for reference in references:
        source, target = reference.source, reference.target
        if target and target.key != source.key:
            yield Edge(source.key, reference.link.relation, target.key)


def without_repeats(links: Iterable[Edge]) -> list[Edge]:
    """Leave out what is said twice, or by the other note too, and a mention beside a typed link."""
    said = dict.fromkeys(links)
    edges = []
    typed = {(source, target) for source, relation, target in said if relation != "mentions"}
    for edge in said:
        source, relation, target = edge
        if relation == "leads-to":
            repeats = (target, "based-on", source) in said
        elif relation == "related":
            repeats = target < source and (target, relation, source) in said
        else:
            repeats = relation == "mentions" and (source, target) in typed
        if not repeats:
            edges.append(edge)
    return edges


def dependents(corpus: "Corpus", keys: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Find the notes that depend on any of `keys`, nearest first, without the archived ones.

    Each comes with a shortest chain of keys, which starts at one of `keys` and ends at itself.
    """
    chains: dict[str, tuple[str, ...]] = {key: (key,) for key in keys if key in corpus.notes}
    waiting = deque(chains)
    while waiting:
        key = waiting.popleft()
        for note in direct_dependents(corpus, corpus.notes[key]):
            if note.key not in chains:
                chains[note.key] = (*chains[key], note.key)
                waiting.append(note.key)
    found = {}
    for key, its_chain in chains.items():
        if len(its_chain) > 1 and corpus.standing.is_current(corpus.notes[key]):
            found[key] = its_chain
    return found


def direct_dependents(corpus: "Corpus", note: Note) -> Iterator[Note]:
    """Yield the notes that are based on `note`, or that it leads to."""
    for reference in corpus.graph.incoming(note):
        # Nothing may be "based on" a maxim, so any link to one is how a note says it follows it.
        follows = note.layer == "maxim" and reference.source.layer != "maxim"
        if follows or reference.link.relation == "based-on":
            yield reference.source
    for reference in corpus.graph.outgoing(note):
        target = reference.target
        if reference.link.relation == "leads-to" and target and target.key != note.key:
            yield target
