"""The links between the published notes.

Following every link again would be a third of a rebuild, though most edits change no link. So the
outcome is cached, and only the notes whose pages must be written have their links followed.
"""

from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.corpus.graph import Edge, as_edges, without_repeats
from pensieve_docs.doctor.rules.links import doubtful_notes


class NoteLinks(Struct, frozen=True, array_like=True, gc=False):
    """One note's links and backlinks, as far as its page depends on them."""

    outcomes: str  # Changes whenever one of the note's links would show differently.
    link_count: int
    has_embeds: bool
    attachments: tuple[str, ...]
    sources: dict[str, tuple[str, ...]]  # The notes that link here, in key order, and how.


class _Summary(Struct, frozen=True, array_like=True):
    by_key: dict[str, NoteLinks]
    edge_count: int
    edges_revision: str


class LinkSummary:
    def __init__(self, corpus: Corpus, published: Mapping[str, Note]) -> None:
        self._corpus = corpus
        self._published = published
        summary = corpus.cache.latest("ties", self._revision(), self._summarise, _Summary)
        self.by_key: Mapping[str, NoteLinks] = summary.by_key
        self.edge_count = summary.edge_count
        self.edges_revision = summary.edges_revision

    @cached_property
    def edges(self) -> list[Edge]:
        """Each relation between two published notes once, in the order of the notes."""
        return without_repeats(self._every_link)

    def edges_at(self, note: Note) -> list[Edge]:
        """Return those of `edges` that start or end at `note`, in the same order."""
        links = self._links_from(note)
        for source, relations in self.by_key[note.key].sources.items():
            links += [Edge(source, relation, note.key) for relation in relations]
        return without_repeats(sorted(links, key=lambda link: link.source))

    @cached_property
    def _every_link(self) -> list[Edge]:
        return [link for note in self._published.values() for link in self._links_from(note)]

    def _links_from(self, note: Note) -> list[Edge]:
        links = as_edges(self._corpus.graph.outgoing(note))
        return [link for link in links if link.target in self._published]

    def _revision(self) -> str:
        """Return a digest that changes whenever the summary could.

        The graph's revision covers where links between notes lead. Add which notes are published
        and under what titles, and the links that depend on other files, such as attachments.
        """
        titles = [(note.path, note.title) for note in self._published.values()]
        doubtful = list(map(self._outcomes, doubtful_notes(self._corpus)))
        return digest([self._corpus.graph.revision, titles, doubtful])

    def _summarise(self, _: object) -> _Summary:
        sources: dict[str, dict[str, tuple[str, ...]]] = {key: {} for key in self._published}
        for source, relation, target in self._every_link:
            relations = sources[target].get(source, ())
            if relation not in relations:
                sources[target][source] = (*relations, relation)
        by_key = {}
        for key, note in self._published.items():
            references = self._corpus.graph.outgoing(note)
            by_key[key] = NoteLinks(
                outcomes=digest(self._outcomes(note)),
                link_count=len(references),
                has_embeds=any(link.embed for link in note.links),
                attachments=tuple(each.file for each in references if each.kind == "attachment"),
                sources=sources[key],
            )
        return _Summary(by_key, len(self.edges), digest(self.edges))

    def _outcomes(self, note: Note) -> list[object]:
        outcomes: list[object] = []
        for reference in self._corpus.graph.outgoing(note):
            target = reference.target
            if not target:
                outcomes.append((reference.kind, reference.file))
                continue
            anchors = target.outline_revision if reference.link.fragment else ""
            is_shown = target.key in self._published
            outcomes.append((target.key, target.title, target.aliases, is_shown, anchors))
        return outcomes
