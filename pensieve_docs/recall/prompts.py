"""The notes that clearly cover a prompt or a failed command, for a hook that must not wait."""

# ruff: noqa: PTH118
# Importing pathlib would take a good part of the hook's time.

import os
import sqlite3
from contextlib import closing

from pensieve_docs.recall import index
from pensieve_docs.recall.hits import distinct_in_order, read_leaders
from pensieve_docs.recall.query import read_query
from pensieve_docs.recall.rank import page_scores
from pensieve_docs.recall.strength import CERTAIN
from pensieve_docs.system import state

_MAX_TEXT = 4000  # Characters. The rest is not read.
_MAX_POSTINGS = 3000  # So that the cost does not grow with the number of notes.
_EXAMINED = 3
_DELIVERED = 2
_RUNNER_UP_SHARE = 0.8  # A second note is given only if it is nearly as good as the first.


def covering(state_folder: str, text: str) -> list[str] | None:
    """The keys of current notes as of the last `indexer.refresh`, best first.

    None means that there is no usable index. This never builds one, and never raises.
    """
    database = state.read_cache(os.path.join(state_folder, index.FILE_NAME), index.VERSION)
    if database is None:
        return None
    try:
        with closing(database):  # The checksums catch a write in progress.
            return _covering(index.Index(database), text[:_MAX_TEXT])
    except (OSError, UnicodeError, sqlite3.DatabaseError):
        return None


def _covering(stored: index.Index, text: str) -> list[str]:
    query = read_query(stored, text)
    hits = read_leaders(stored, query, page_scores(query, _MAX_POSTINGS), _EXAMINED)
    if all(hit.strength < CERTAIN for hit in hits):
        return []  # The usual case, which must be quick.
    hits = distinct_in_order(hits)
    keys = []
    for hit in hits[:_DELIVERED]:
        if hit.strength >= CERTAIN and hit.score >= _RUNNER_UP_SHARE * hits[0].score:
            keys.append(hit.key)
    return keys
