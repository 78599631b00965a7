"""Comparing: what a branch does to the notes, for a reviewer."""

from pensieve_docs.changes.comparison import Comparison, compare

__all__ = ["Comparison", "compare"]
