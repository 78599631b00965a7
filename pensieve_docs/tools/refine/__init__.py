"""refine: reviewing captures, and what a review decides about them."""

from pensieve_docs.tools.refine.actions import Action, run
from pensieve_docs.tools.refine.deletion import consequences, delete
from pensieve_docs.tools.refine.merge_notes import merge
from pensieve_docs.tools.refine.move_notes import move, promote
from pensieve_docs.tools.refine.result import Refined, RefinedNotes
from pensieve_docs.tools.refine.verdicts import archive, keep
from pensieve_docs.tools.refine.worklist import Item, Queue, questions, queue

__all__ = [
    "Action",
    "Item",
    "Queue",
    "Refined",
    "RefinedNotes",
    "archive",
    "consequences",
    "delete",
    "keep",
    "merge",
    "move",
    "promote",
    "questions",
    "queue",
    "run",
]
