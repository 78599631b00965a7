"""Tasks that survive a crash, and what can be learned from them.

These names are the Python API. Each is imported on first use, since hooks import this package.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pensieve_docs.evolve.brief import resume
    from pensieve_docs.evolve.buffer import Buffer, ConflictError
    from pensieve_docs.evolve.journal import Journal, Task, task
    from pensieve_docs.evolve.learned_pipeline import propose
    from pensieve_docs.evolve.learnings.parser import entries
    from pensieve_docs.evolve.learnings.writing import learn, promote
    from pensieve_docs.evolve.pattern_miner import patterns

__all__ = [
    "Buffer",
    "ConflictError",
    "Journal",
    "Task",
    "entries",
    "learn",
    "patterns",
    "promote",
    "propose",
    "resume",
    "task",
]

_MODULES = {
    "Buffer": "buffer",
    "ConflictError": "buffer",
    "Journal": "journal",
    "Task": "journal",
    "entries": "learnings.parser",
    "learn": "learnings.writing",
    "patterns": "pattern_miner",
    "promote": "learnings.writing",
    "propose": "learned_pipeline",
    "resume": "brief",
    "task": "journal",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
