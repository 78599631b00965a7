"""refine: reviewing captures, and what a review decides about them."""

from pensieve_docs.tools.refine.deletion import consequences, delete
from pensieve_docs.tools.refine.merging import merge
from pensieve_docs.tools.refine.moving import move, promote
from pensieve_docs.tools.refine.result import Refined
from pensieve_docs.tools.refine.reviewing import Item, Queue, questions, queue
from pensieve_docs.tools.refine.verdicts import archive, keep

__all__ = [
    "Item",
    "Queue",
    "Refined",
    "archive",
    "consequences",
    "delete",
    "keep",
    "merge",
    "move",
    "promote",
    "questions",
    "queue",
]
