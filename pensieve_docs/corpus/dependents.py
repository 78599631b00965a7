"""Which notes rest on which."""

from collections import deque
from collections.abc import Iterable, Iterator

from pensieve_docs.corpus import Corpus, Note


def dependents(corpus: Corpus, keys: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Find the notes that depend on any of `keys`, nearest first, without the archived ones.

    Each comes with a shortest chain of keys, which starts at one of `keys` and ends at itself.
    """
    chains: dict[str, tuple[str, ...]] = {key: (key,) for key in keys if key in corpus.notes}
    waiting = deque(chains)
    while waiting:
        key = waiting.popleft()
        for note in resting_on(corpus, corpus.notes[key]):
            if note.key not in chains:
                chains[note.key] = (*chains[key], note.key)
                waiting.append(note.key)
    found = {}
    for key, chain in chains.items():
        if len(chain) > 1 and corpus.standing.is_current(corpus.notes[key]):
            found[key] = chain
    return found


def resting_on(corpus: Corpus, note: Note) -> Iterator[Note]:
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
