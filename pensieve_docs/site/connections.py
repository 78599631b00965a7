"""How one note is tied to the others, in lists that stay short for a hub."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from pensieve_docs.corpus import Note
from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.entries import Entry, Mention
from pensieve_docs.site.publication import Publication

BACKLINKS_SHOWN = 20
_IN_A_GROUP = 12

# What a link says about its target, seen from there.
_INVERSE = {"based-on": "leads-to", "leads-to": "based-on", "related": "related"}


class Group(Struct, frozen=True, gc=False):
    relation: str
    notes: list[Mention]
    more: int


def groups_of(publication: Publication, note: Note, entries: Mapping[str, Entry]) -> list[Group]:
    """All of the note's own links by relation, and then some that others made to it."""
    own: dict[str, dict[str, None]] = {relation: {} for relation in SCHEMA.relations}
    for reference in publication.corpus.graph.outgoing(note):
        if (target := reference.target) and target is not note and target.key in entries:
            own[reference.link.relation][target.key] = None
    theirs: dict[str, dict[str, None]] = {relation: {} for relation in SCHEMA.relations}
    for reference in publication.backlinks(note):
        relation = _INVERSE.get(reference.link.relation)
        if relation and reference.source.key not in own[relation]:
            theirs[relation][reference.source.key] = None
    typed = {key for relation in _INVERSE for key in own[relation]}
    own["mentions"] = {key: None for key in own["mentions"] if key not in typed}

    groups = []
    for relation, keys in own.items():
        others = _foremost(theirs[relation], entries)
        shown = [*keys, *others[: max(_IN_A_GROUP - len(keys), 0)]]
        if shown:
            more = len(keys) + len(others) - len(shown)
            groups.append(Group(relation, [entries[key].mention for key in shown], more))
    return groups


def linking_to(publication: Publication, note: Note, entries: Mapping[str, Entry]) -> list[str]:
    """The keys of the notes that link to `note`."""
    return _foremost(
        dict.fromkeys(each.source.key for each in publication.backlinks(note)), entries
    )


def _foremost(keys: Iterable[str], entries: Mapping[str, Entry]) -> list[str]:
    """Current notes before retired ones, and the newest first."""
    return sorted(
        keys, key=lambda key: (not entries[key].marks, entries[key].updated), reverse=True
    )
