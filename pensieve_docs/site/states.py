"""The one word of caution that a search result or a node has room for."""

from pensieve_docs.corpus import Corpus, Note

STATES = ("superseded", "archived", "unreviewed")  # Also the names of their interface strings.


def state_of(corpus: Corpus, note: Note) -> str:
    """The first of `STATES` that holds, if any does."""
    if corpus.graph.successors(note):
        return "superseded"
    if note.status == "archived":
        return "archived"
    return "unreviewed" if note.unreviewed else ""
