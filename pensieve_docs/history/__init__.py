"""What git knows about the notes and the code that they cite, and what depends on what."""

from pensieve_docs.history.cited_by import citing
from pensieve_docs.history.dependents import dependents
from pensieve_docs.history.drift import Reason
from pensieve_docs.history.freshness import Freshness, freshness
from pensieve_docs.history.ledger import Commit
from pensieve_docs.history.repository import last_changes

__all__ = ["Commit", "Freshness", "Reason", "citing", "dependents", "freshness", "last_changes"]
