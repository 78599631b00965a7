"""The names that the code has lost, of those that notes mention."""

from collections.abc import Mapping, Sequence

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.history import dating, holders, removals, sparse
from pensieve_docs.history.citations import Citation
from pensieve_docs.history.loss import Loss
from pensieve_docs.history.names import Kind, Mention, Name, mentions_in
from pensieve_docs.history.reason import since
from pensieve_docs.history.removals import Removal
from pensieve_docs.history.repository import Repository
from pensieve_docs.history.source import Source
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text import credentials

Mentions = Mapping[Note, Sequence[Mention]]

_MOST_RENAMES = 5  # Of one name, one after the other.


def mentions(
    corpus: Corpus, notes: Sequence[Note], cited: Mapping[Note, list[Citation]]
) -> dict[Note, list[Mention]]:
    """The names in each of `notes`, with those that it places in a file."""

    def compute(note: Note) -> list[Mention]:
        return mentions_in(corpus.body(note))[: SCHEMA.limits.links]

    found = sparse.derive(corpus, "mentions", notes, compute, Mention)
    for note, own in cited.items():
        placed = [each for each in own if each.symbol]
        if placed:
            symbols = [Mention(Name(Kind.SYMBOL, c.symbol, c.path), c.symbol) for c in placed]
            found[note] = [*symbols, *found.get(note, ())]
    return found


def lost_names(repository: Repository, mentioned: Mentions) -> list[Loss]:
    """Those that no code holds now, and that a commit or the work tree has taken away."""
    held = holders.holders(repository, distinct(mentioned))
    absent = only(mentioned, {name for name, paths in held.items() if not paths})
    if not absent:
        return []
    tracked = repository.uncommitted.changed | repository.uncommitted.deleted
    removed = removals.uncommitted_removals(repository, distinct(absent), tracked)
    if not repository.ledger.is_partial:
        earlier = only(absent, set(distinct(absent)).difference(removed))
        removed |= removals.committed_removals(repository, _written_since(repository, earlier))
    return losses(repository, absent, removed)


def losses(repository: Repository, absent: Mentions, removed: Mapping[Name, Removal]) -> list[Loss]:
    """What became of each absent name that has a removal."""
    new_names = {name: _present_name(repository, name, each) for name, each in removed.items()}
    found = []
    for note, own in only(absent, set(removed)).items():
        for name, typed in own:
            removal, new_name = removed[name], new_names[name]
            if message := _message(repository, name, removal, new_name):
                where = removal.commit, removal.path
                found.append(Loss(note, typed, name, name.subject, message, *where, new_name))
    return found


def distinct(mentioned: Mentions) -> list[Name]:
    return list(dict.fromkeys(each.name for own in mentioned.values() for each in own))


def only(mentioned: Mentions, names: set[Name]) -> dict[Note, list[Mention]]:
    kept = {}
    for note, own in mentioned.items():
        if wanted := [each for each in own if each.name in names]:
            kept[note] = wanted
    return kept


def _written_since(repository: Repository, mentioned: Mentions) -> dict[Name, int]:
    """For each name, the oldest commit that wrote a line about it. History before that is moot."""
    oldest: dict[Name, int] = {}

    def lower(name: Name, number: int) -> None:
        oldest[name] = min(number, oldest.get(name, number))

    edited = {}
    for note, own in mentioned.items():
        for name, _ in own:
            for sighting in repository.sightings.of(name.subject, note.path):
                lower(name, repository.ledger.last_before(sighting.saved))
        number = dating.only_version(repository, note)
        if number is None:
            edited[note] = [(each.typed, each.name) for each in own]
            continue
        for each in own:
            lower(each.name, number)
    for note, lines_of_each in dating.date_mentions(repository, edited).items():
        for mention, lines in zip(mentioned[note], lines_of_each, strict=True):
            for line in lines:
                lower(mention.name, _number(repository, note, line.commit))
    return oldest


def _number(repository: Repository, note: Note, commit: str | None) -> int:
    if commit:
        return repository.numbers[commit]
    return repository.ledger.last_before(repository.saved_at(note.path))


def _present_name(repository: Repository, name: Name, removal: Removal) -> str | None:
    """What a name is called now, through any further renames."""
    for _ in range(_MOST_RENAMES):
        if not removal.renamed_to:
            return None
        name = name._replace(text=removal.renamed_to)
        path = repository.successor(removal.path) or removal.path
        if Source(path, repository.read(path)).defines(name):
            return name.subject
        later = _next_removal(repository, name, removal)
        if not later or not later.renamed_to:  # It may have moved to another file.
            return name.subject if holders.holders(repository, [name])[name] else None
        removal = later
    return None


def _next_removal(repository: Repository, name: Name, last: Removal) -> Removal | None:
    if not last.commit:
        return None
    pending = removals.uncommitted_removals(repository, [name], repository.uncommitted.changed)
    since_then = {name: repository.numbers[last.commit]}
    return pending.get(name) or removals.committed_removals(repository, since_then).get(name)


def _message(repository: Repository, name: Name, removal: Removal, new_name: str | None) -> str:
    """Empty if another finding, about the file or the name itself, says it better."""
    when = since(removal.commit)
    if name.is_valued:
        path = repository.successor(removal.path) or removal.path
        values = set(Source(path, repository.read(path)).values(name))
        if len(values) != 1:
            return ""
        value = values.pop()
        if name.kind is Kind.VALUE and credentials.may_be_secret(name.text, value):
            return f"`{name.text}` has another value {when}."
        return f"`{name.text}` is no longer {name.detail} {when}: it is now {value}."
    fate = f": it is now `{new_name}`" if new_name else ""
    if name.kind is not Kind.SYMBOL:
        return f"`{name.subject}` is gone {when}{fate}."
    if repository.is_gone(removal.path):
        return ""
    return f"`{name.text}` is gone from `{removal.path}` {when}{fate}."
