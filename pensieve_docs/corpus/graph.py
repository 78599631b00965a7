"""Every link resolved: to a note, to a file, or to nothing."""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Literal, NamedTuple

from msgspec import Struct

from pensieve_docs.corpus.layout import is_image, place_of
from pensieve_docs.corpus.note import Link, Note
from pensieve_docs.corpus.resolver import Resolver
from pensieve_docs.corpus.tree import Tree


class Reference(Struct, frozen=True, gc=False):
    """Where one link leads.

    - `note`: to `target`. With no target it is unresolved, or ambiguous among `candidates`.
    - `attachment`: to a `file` that may be published with the note.
    - `file`: to another `file` or folder of the project, which is never published.
    - `missing`: to a `file` that does not exist.
    """

    source: Note
    link: Link
    kind: Literal["note", "attachment", "file", "missing"]
    target: Note | None = None
    candidates: Sequence[Note] = ()
    file: str = ""


class Edge(NamedTuple):
    """A relation between two keys. "B leads-to A" is stored as "A based-on B" if both are said."""

    source: str
    relation: str
    target: str


class Graph:
    def __init__(self, notes: Sequence[Note], resolver: Resolver, tree: Tree, folder: str) -> None:
        self._resolver = resolver
        self._tree = tree
        self._folder = f"{folder}/"
        self._outgoing = {
            note.path: [self._resolve(note, link) for link in note.links] for note in notes
        }

    def outgoing(self, note: Note) -> Sequence[Reference]:
        """One reference for each of `note.links`, in the same order."""
        return self._outgoing[note.path]

    def incoming(self, note: Note) -> Sequence[Reference]:
        """The links to `note` from other notes."""
        return self._incoming.get(note.key, ())

    def references(self) -> Iterator[Reference]:
        return chain.from_iterable(self._outgoing.values())

    @cached_property
    def edges(self) -> list[Edge]:
        """Each relation between two notes once, in the order of the notes."""
        said = dict.fromkeys(
            [
                (reference.source.key, reference.link.relation, reference.target.key)
                for reference in self.references()
                if reference.target and reference.target.key != reference.source.key
            ]
        )
        return list(map(Edge._make, _without_repeats(said)))

    @cached_property
    def _incoming(self) -> dict[str, list[Reference]]:
        incoming: dict[str, list[Reference]] = {}
        for reference in self.references():
            if reference.target and reference.target.key != reference.source.key:
                incoming.setdefault(reference.target.key, []).append(reference)
        return incoming

    def _resolve(self, source: Note, link: Link) -> Reference:
        if not link.target:
            return Reference(source, link, "note", source)
        if not link.wiki or link.embed or link.target.startswith("../"):
            return self._resolve_path(source, link)
        hits = self._resolver.resolve(link.target)
        if len(hits) == 1:
            return Reference(source, link, "note", hits[0])
        if not hits and (beside := self._resolve_path(source, link)).kind != "missing":
            return beside if beside.target or beside.kind == "attachment" else _to(source, link, ())
        return _to(source, link, hits)

    def _resolve_path(self, source: Note, link: Link) -> Reference:
        folder = posixpath.dirname(source.path)
        joined = link.target[1:] if link.target[0] == "/" else f"{folder}/{link.target}"
        path = posixpath.normpath(joined)
        is_explicit = not link.wiki or link.target.startswith(".")
        if is_explicit and path.startswith(self._folder):
            inner = path.removeprefix(self._folder)
            place = place_of(inner) or (
                None if posixpath.splitext(inner)[1] else place_of(f"{inner}.md")
            )
            hits = self._resolver.resolve(place.key) if place else ()
            if hits:
                return _to(source, link, hits)
        if real := self._tree.locate(path):
            publishable = self._is_attachment(real)
            return Reference(source, link, "attachment" if publishable else "file", file=path)
        if not link.embed and self._means_a_note(link, path):
            return _to(source, link, self._resolver.resolve(_without_parents(link.target)))
        return Reference(source, link, "missing", file=path)

    def _means_a_note(self, link: Link, path: str) -> bool:
        """Whether a path that leads nowhere was meant for a note, perhaps from its former place."""
        if link.wiki:
            return link.target.startswith("../")
        inner = path.removeprefix(self._folder)
        return bool(place_of(inner) or place_of(_without_parents(link.target)))

    def _is_attachment(self, real: str) -> bool:
        inside = real.startswith(self._folder)
        inner = real.removeprefix(self._folder)
        if "/." in f"/{inner}" or self._tree.has_folder(real):
            return False
        # The folder's top level holds settings and the baseline, which names withheld notes.
        return is_image(inner) or (inside and "/" in inner and not place_of(inner))


def _without_repeats(said: Collection[tuple[str, str, str]]) -> Iterator[tuple[str, str, str]]:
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
            yield edge


def _to(source: Note, link: Link, hits: Sequence[Note]) -> Reference:
    if len(hits) == 1:
        return Reference(source, link, "note", hits[0])
    return Reference(source, link, "note", candidates=hits)


def _without_parents(target: str) -> str:
    return posixpath.normpath(f"/{target}").lstrip("/")
