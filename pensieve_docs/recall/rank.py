"""From a query to notes, best first. `templates/site/search/rank.js` does the same.

The postings give each note a BM25 score. Then the leading notes are read closely, since an answer
has the query's words in one passage, and side by side.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

from pensieve_docs.recall.index import (
    HEADING_MENTIONS,
    LEVEL_COUNT,
    LEVEL_SCORES,
    SATURATION,
    TITLE_MENTIONS,
    Profile,
    length_factor,
)
from pensieve_docs.recall.query import Query

PAIR_BONUS = 0.6  # For two of the query's terms side by side, as a share of their mean weight.
DRAFT_SHARE = 0.85  # An unreviewed note must be clearly the better match to come first.
RECORD_SHARE = 0.7  # So must a plan, which is long and says what was meant at one time.
USUAL_PASSAGE_LENGTH = 60  # In terms.

_LEADERS = 50  # The notes that stay in the race once the postings to be read have run out.


class Reading(NamedTuple):
    """What a close look at one note found."""

    score: float
    passage_scores: Sequence[float]
    pairs: set[tuple[str, str]]  # Those of the query that the note has side by side.


def page_scores(query: Query, most_postings: float = float("inf")) -> list[tuple[int, float]]:
    """Return the number and score of each note that holds a term of the query, best first.

    Terms too common for `most_postings` only add to the scores of the leading notes.
    """
    scores: dict[int, float] = defaultdict(float)
    leaders = None
    for term in sorted(query.terms, key=lambda term: len(term.postings)):
        earned = [term.weight * score for score in LEVEL_SCORES]
        most_postings -= len(term.postings)
        if most_postings >= 0:
            for posting in term.postings:
                scores[posting // LEVEL_COUNT] += earned[posting % LEVEL_COUNT]
            continue
        leaders = leaders or nlargest(_LEADERS, scores, key=scores.__getitem__)
        for number in leaders:
            if (level := term.level_in(number)) is not None:
                scores[number] += earned[level]
    return sorted(scores.items(), key=lambda pair: -pair[1])


def read_closely(query: Query, profile: Profile, page_score: float) -> Reading:
    """Score a note as its whole text plus its best passage."""
    title = profile.title.split()
    pairs_in_title = query.pairs.keys() & pairwise(title)
    # The title and labels describe every passage.
    standing_mentions = Counter(dict.fromkeys(title, TITLE_MENTIONS))
    standing_mentions.update(dict.fromkeys(profile.labels.split(), HEADING_MENTIONS))

    passage_scores = []
    pairs_in_note = set()
    for spelled_headings, spelled_text in profile.passages:
        headings, text = spelled_headings.split(), spelled_text.split()
        counts = Counter(text)
        dilution = length_factor(len(text), USUAL_PASSAGE_LENGTH)
        score = 0.0
        for term, weight in query.weights.items():
            mentions = counts.get(term, 0) / dilution + standing_mentions.get(term, 0)
            if term in headings:
                mentions += HEADING_MENTIONS
            score += weight * mentions / (mentions + SATURATION)
        pairs = query.pairs.keys() & {*pairs_in_title, *pairwise(headings), *pairwise(text)}
        score += PAIR_BONUS * sum(query.pairs[pair] for pair in sorted(pairs))
        passage_scores.append(score)
        pairs_in_note |= pairs

    score = page_score + max(passage_scores)
    if not profile.is_reviewed:
        score *= DRAFT_SHARE
    if profile.is_record:
        score *= RECORD_SHARE
    return Reading(score, passage_scores, pairs_in_note)
