"""The one word of caution that a search result or a node has room for."""

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.standing import is_archived, is_reviewed

STATES = ("superseded", "archived", "unreviewed")  # Also the names of their interface strings.


def state_of(corpus: Corpus, note: Note) -> str:
    """The first of `STATES` that holds, if any does."""
    if corpus.standing.is_superseded(note):
        return "superseded"
    if is_archived(note):
        return "archived"
    return "" if is_reviewed(note) else "unreviewed"
