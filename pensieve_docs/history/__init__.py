"""The former place of two functions, until their last callers have moved."""

from pensieve_docs.corpus.dependents import dependents
from pensieve_docs.staleness import last_changes

__all__ = ["dependents", "last_changes"]
