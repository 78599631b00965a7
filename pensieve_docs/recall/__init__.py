"""Answers for an agent at work: the right notes, in few tokens."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pensieve_docs.recall.answer import Answer
    from pensieve_docs.recall.answer_question import recall
    from pensieve_docs.recall.check_plan import check
    from pensieve_docs.recall.impacts import Impact, impact
    from pensieve_docs.recall.show_note import Shown, show

__all__ = ["Answer", "Impact", "Shown", "check", "impact", "recall", "show"]

_MODULE_OF = {
    "Answer": "answer",
    "Impact": "impacts",
    "Shown": "show_note",
    "check": "check_plan",
    "impact": "impacts",
    "recall": "answer_question",
    "show": "show_note",
}


def __getattr__(name: str) -> object:
    # On first use, because the hooks import a few light modules of this package on every call.
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
