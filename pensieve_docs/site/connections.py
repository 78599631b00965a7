"""The links of one note, in lists that stay short for a hub."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.graph import Reference
from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.publication import Publication
from pensieve_docs.site.rows import Mention, Row

# About a screen of each.
BACKLINKS_SHOWN = 20
_IN_A_GROUP = 12

# What a link says about its target, seen from there.
_INVERSE = {"based-on": "leads-to", "leads-to": "based-on", "related": "related"}


class Group(NamedTuple):
    relation: str
    notes: list[Mention]
    more: int  # How many there was no room for.


class _Members(NamedTuple):
    """The keys that belong in one group."""

    relation: str
    own: list[str]  # Those that the note itself links to.
    theirs: list[str]

    @property
    def room(self) -> int:
        """How many of `theirs` fit."""
        return max(_IN_A_GROUP - len(self.own), 0)


def groups_of(publication: Publication, note: Note, rows: Mapping[str, Row]) -> list[Group]:
    """Group a note's links by relation: all of its own, then some that others made to it."""
    groups = []
    for members in _members(publication, note):
        others = _current_first(members.theirs, rows)[: members.room]
        shown = [rows[key].mention for key in (*members.own, *others)]
        if shown:
            groups.append(Group(members.relation, shown, more=len(members.theirs) - len(others)))
    return groups


def linking_to(publication: Publication, note: Note, rows: Mapping[str, Row]) -> list[str]:
    """Return the keys of the notes that link to `note`."""
    return _current_first(publication.link_summary.by_key[note.key].sources, rows)


def links_out(publication: Publication, note: Note) -> bool:
    """Tell whether `note` links to another published note."""
    return any(
        _leads_elsewhere(publication, each) for each in publication.corpus.graph.outgoing(note)
    )


def overflows(publication: Publication, note: Note) -> bool:
    """Tell whether more notes link to `note` than its page has room for."""
    links = publication.link_summary.by_key[note.key]
    if len(links.sources) > BACKLINKS_SHOWN:
        return True
    if len(links.sources) + links.link_count <= _IN_A_GROUP:  # Most notes, and quick to tell.
        return False
    return any(len(members.theirs) > members.room for members in _members(publication, note))


def _members(publication: Publication, note: Note) -> list[_Members]:
    own = _own_links(publication, note)
    theirs: dict[str, list[str]] = {relation: [] for relation in own}
    for source, relations in publication.link_summary.by_key[note.key].sources.items():
        for inverse in map(_INVERSE.get, relations):
            if inverse and source not in own[inverse]:
                theirs[inverse].append(source)
    return [_Members(relation, list(keys), theirs[relation]) for relation, keys in own.items()]


def _own_links(publication: Publication, note: Note) -> dict[str, dict[str, None]]:
    """Return the keys that `note` links to, by relation. A typed link makes a mention needless."""
    own: dict[str, dict[str, None]] = {relation: {} for relation in SCHEMA.relations}
    for reference in publication.corpus.graph.outgoing(note):
        if reference.target and _leads_elsewhere(publication, reference):
            own[reference.link.relation][reference.target.key] = None
    for relation in _INVERSE:
        for key in own[relation]:
            own["mentions"].pop(key, None)
    return own


def _leads_elsewhere(publication: Publication, reference: Reference) -> bool:
    target = reference.target
    if not target or target is reference.source:
        return False
    return target.key in publication.notes


def _current_first(keys: Iterable[str], rows: Mapping[str, Row]) -> list[str]:
    """Sort the notes without a mark of caution before the others, and the newest first."""
    return sorted(keys, key=lambda key: (not rows[key].marks, rows[key].updated), reverse=True)
