"""What git knows about the notes and the code that they cite, and what depends on what."""

from pensieve_docs.history.cited_by import FileCitation, citing, file_citations, notes_about
from pensieve_docs.history.dependents import dependents
from pensieve_docs.history.freshness import Freshness, freshness
from pensieve_docs.history.ledger import Commit
from pensieve_docs.history.moves import Move, moved_citations, with_moves
from pensieve_docs.history.outdated import made_untrue, outdated, watched_words
from pensieve_docs.history.reason import Reason
from pensieve_docs.history.repository import last_changes, work_tree
from pensieve_docs.history.unverified import Unverified, unverified

__all__ = [
    "Commit",
    "FileCitation",
    "Freshness",
    "Move",
    "Reason",
    "Unverified",
    "citing",
    "dependents",
    "file_citations",
    "freshness",
    "last_changes",
    "made_untrue",
    "moved_citations",
    "notes_about",
    "outdated",
    "unverified",
    "watched_words",
    "with_moves",
    "work_tree",
]
