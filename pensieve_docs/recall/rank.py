"""From a query to notes, best first."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from pensieve_docs.recall.index import Index
from pensieve_docs.recall.words import Query

Key = TypeVar("Key")

_HINT_WEIGHT = 0.25
_PAGE_WEIGHT = 0.5


class Hit(NamedTuple):
    key: str
    score: float  # 1 for the best.
    passages: list[tuple[float, int]]  # The score and place of each that matches, in no order.


def rank(index: Index, query: Query) -> list[Hit]:
    """A note counts by its best passage, which shows an answer, and by all of it, the topic."""
    pages = _scores(index.pages, query)
    matching: dict[str, list[tuple[float, int]]] = defaultdict(list)
    for (key, place), score in _scores(index.passages, query).items():
        matching[key].append((score, place))
    scores = {
        key: max(matching[key], default=(0, 0))[0] + _PAGE_WEIGHT * page
        for key, page in pages.items()
    }
    best = max(scores.values(), default=1)
    order = sorted(scores, key=lambda key: (-scores[key], key))
    return [Hit(key, scores[key] / best, matching[key]) for key in order]


def _scores(search: Callable[[Iterable[str]], dict[Key, float]], query: Query) -> dict[Key, float]:
    scores = search(query.words)
    for key, score in search(query.hints).items():
        scores[key] = scores.get(key, 0) + _HINT_WEIGHT * score
    return scores
