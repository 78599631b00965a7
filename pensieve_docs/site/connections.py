"""How one note is tied to the others, in lists that stay short for a hub."""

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


def groups_of(publication: Publication, note: Note, rows: Mapping[str, Row]) -> list[Group]:
    """All of the note's own links by relation, and then some that others made to it."""
    own = _own_links(publication, note)
    theirs: dict[str, dict[str, None]] = {relation: {} for relation in SCHEMA.relations}
    for reference in publication.backlinks(note):
        relation = _INVERSE.get(reference.link.relation)
        if relation and reference.source.key not in own[relation]:
            theirs[relation][reference.source.key] = None

    groups = []
    for relation, keys in own.items():
        others = _foremost(theirs[relation], rows)
        room = max(_IN_A_GROUP - len(keys), 0)
        shown = [rows[key].mention for key in (*keys, *others[:room])]
        if shown:
            groups.append(Group(relation, shown, more=len(others[room:])))
    return groups


def linking_to(publication: Publication, note: Note, rows: Mapping[str, Row]) -> list[str]:
    """The keys of the notes that link to `note`."""
    keys = dict.fromkeys(each.source.key for each in publication.backlinks(note))
    return _foremost(keys, rows)


def links_out(publication: Publication, note: Note) -> bool:
    """Whether `note` links to another published note."""
    return any(
        _leads_elsewhere(publication, each) for each in publication.corpus.graph.outgoing(note)
    )


def overflows(publication: Publication, note: Note, rows: Mapping[str, Row]) -> bool:
    """Whether more notes link to `note` than its page has room for."""
    linked = rows[note.key].linked
    if linked > BACKLINKS_SHOWN:
        return True
    if linked + len(note.links) <= _IN_A_GROUP:  # Most notes, and quick to tell.
        return False
    return any(group.more for group in groups_of(publication, note, rows))


def _own_links(publication: Publication, note: Note) -> dict[str, dict[str, None]]:
    """The keys that `note` links to, by relation. A typed link makes a mention needless."""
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


def _foremost(keys: Iterable[str], rows: Mapping[str, Row]) -> list[str]:
    """Notes without a mark of caution before the others, and the newest first."""
    return sorted(keys, key=lambda key: (not rows[key].marks, rows[key].updated), reverse=True)
