"""Answers for an agent at work: the right notes, in few tokens."""

from pensieve_docs.recall.answer import Answer
from pensieve_docs.recall.answer_question import recall
from pensieve_docs.recall.check_plan import check
from pensieve_docs.recall.impacts import Impact, impact
from pensieve_docs.recall.show_note import Shown, show

__all__ = ["Answer", "Impact", "Shown", "check", "impact", "recall", "show"]
