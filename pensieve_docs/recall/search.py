"""What `recall` and `check` both start from: the current notes that match a text."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pensieve_docs.corpus import Note
from pensieve_docs.recall.answer import Candidate
from pensieve_docs.recall.hits import Hit, distinct_in_order, read_leaders
from pensieve_docs.recall.index import Index
from pensieve_docs.recall.library import Filter, Library
from pensieve_docs.recall.query import Query, read_query
from pensieve_docs.recall.rank import page_scores

# Reading more notes closely than this finds no better first ones.
_FEWEST_PLACES = 10
# How the notices open that tell of the words of a question.
CORRECTED, UNKNOWN = "Read ", "No note mentions: "


class SearchMatches(NamedTuple):
    query: Query
    leading: list[Candidate]  # The strong first, and then by score.
    others: list[Note]  # Those that share a word, and were not read closely. The best first.
    notices: list[str]


def search(
    library: Library, index: Index, notes: Mapping[int, Note], text: str, passes: Filter, limit: int
) -> SearchMatches:
    """Rank the current notes for `text`. A retired note gives its place to its successor."""
    query = read_query(index, text)
    places = max(limit, _FEWEST_PLACES)
    eligible, retired = [], []
    filtered_out = 0
    for place, (number, score) in enumerate(page_scores(query)):
        if not library.is_current(notes[number]):
            if place < places:
                retired.append(Hit(query, number, index.profile(number), score))
        elif passes(notes[number]):
            eligible.append((number, score))
        else:
            filtered_out += 1

    hits = distinct_in_order(read_leaders(index, query, eligible, places))
    leading = {hit.key: Candidate.of(library.notes[hit.key], hit) for hit in hits}
    for hit in retired:
        _give_place_to_successor(library, hit, leading, passes)

    notices = _retired_leader(library, retired, hits)
    if filtered_out:
        notices.append(f"Outside the layers or tags: {filtered_out}.")
    if query.corrected:
        changes = (f"{typo} as {word}" for typo, word in query.corrected.items())
        notices.append(f"{CORRECTED}{', '.join(changes)}.")

    seen = set(leading).union(*(hit.repeated_by for hit in hits))
    others = [notes[number] for number, _ in eligible if notes[number].key not in seen]
    return SearchMatches(query, sorted(leading.values(), key=Candidate.order), others, notices)


def _give_place_to_successor(
    library: Library, retired: Hit, leading: dict[str, Candidate], passes: Filter
) -> None:
    successor = library.current_form(library.notes[retired.key])
    if not successor or not passes(successor):
        return
    own = leading.get(successor.key) or Candidate(successor, reason=f"replaces {retired.key}")
    leading[successor.key] = own._replace(
        score=max(own.score, retired.score), strong=own.strong or retired.is_strong
    )


def _retired_leader(library: Library, retired: Sequence[Hit], hits: Sequence[Hit]) -> list[str]:
    """Return a notice, if a note that no longer holds would have led the answer."""
    to_beat = hits[0].score if hits and hits[0].is_strong else 0
    leaders = [hit for hit in retired if hit.is_strong and hit.score > to_beat]
    if not leaders:
        return []
    note = library.notes[max(leaders, key=lambda hit: hit.score).key]
    own_word = f" ({note.status_word})" if note.status_word else ""
    return [f"Archived or superseded, so not offered: {note.key}{own_word}."]
