"""`recall`: the passages that answer a question."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.recall import words
from pensieve_docs.recall.answer import Answer, Result, room_for_results
from pensieve_docs.recall.budget import DEFAULT_BUDGET, DEFAULT_LIMIT, shortened, tokens
from pensieve_docs.recall.excerpts import excerpt
from pensieve_docs.recall.index import Index, consult
from pensieve_docs.recall.library import LEARNING, Filter, Library
from pensieve_docs.recall.passages import gist, passages
from pensieve_docs.recall.rank import Hit, rank
from pensieve_docs.recall.ties import GOVERNING, ties
from pensieve_docs.text import credentials

MAX_QUESTION = 20_000  # Characters. The rest is not read.

_LEADING = 3  # The hits whose maxims and decisions are brought in, and how many of those.
_SHORTEST = 12  # The fewest tokens that make an excerpt worth showing.
_USUAL = 50  # The fewest that we aim at.


class _Candidate(NamedTuple):
    note: Note
    score: float
    reason: str = ""
    passages: Sequence[tuple[float, int]] = ()


def recall(
    corpus: Corpus,
    question: str,
    *,
    budget: int = DEFAULT_BUDGET,
    limit: int = DEFAULT_LIMIT,
    layers: Iterable[str] = (),
    tags: Iterable[str] = (),
) -> Answer:
    """One result for each note, best first. Any text is a valid question."""
    library, passes = Library(corpus), Filter(layers, tags)
    query = words.read_question(credentials.mask(question[:MAX_QUESTION]))
    hits, weights, unknown = consult(library, lambda index: _search(index, query))
    current, retired = _current(library, hits)
    found = [each for each in current if passes(each.note)]

    results: dict[str, Result] = {}
    room = room_for_results(budget)
    candidates = _with_ties(library, found, passes)
    for candidate in candidates[:limit]:
        result = _fitted(library, candidate, weights, room)
        if not result:
            break
        results[candidate.note.key] = result
        room -= result.cost

    notices = {
        shortened(f"No note mentions: {', '.join(unknown)}.", 30): unknown,
        f"Archived or superseded, so not offered: {retired}.": retired,
        f"Outside the layers or tags: {len(current) - len(found)}.": len(current) > len(found),
        library.freshness.unchecked: results and library.freshness.unchecked,
    }
    return Answer(
        sorted(results.values(), key=lambda result: -result.score),
        [each.note.key for each in candidates if each.note.key not in results],
        budget,
        [*library.notices, *(notice for notice, applies in notices.items() if applies)],
    )


def _search(index: Index, query: words.Query) -> tuple[list[Hit], dict[str, float], list[str]]:
    """The hits, the weight of each of the query's stems, and the words that no note holds."""
    weights = {stem: index.rarity(stem) for stem in words.stems([" ".join(query.words)])[0]}
    spaced = (word for word in query.words if not words.is_unspaced(word))
    unknown = [
        word
        for word in spaced
        if not index.holds(word) and not index.holds(" ".join(words.parts_of(word)))
    ]
    return rank(index, query), weights, unknown


def _current(library: Library, hits: Iterable[Hit]) -> tuple[list[_Candidate], int]:
    """A superseded note gives its place to its successor. Also counts the retired notes."""
    current: dict[str, _Candidate] = {}
    retired = 0
    for key, score, matching in hits:
        note = library.current_form(library.notes[key])
        if note and note.key == key:
            known = current.get(key) or _Candidate(note, score)
            current[key] = known._replace(passages=matching)
            continue
        retired += 1
        if note:
            current.setdefault(note.key, _Candidate(note, score, "replaces a note that matches"))
    return list(current.values()), retired


def _with_ties(library: Library, found: list[_Candidate], passes: Filter) -> list[_Candidate]:
    """In order of their claim on the budget: the leading hits, their ties, then the other hits."""
    leading = {each.note.key: each for each in found[:_LEADING]}
    others = {each.note.key: each for each in found[_LEADING:]}
    tied: dict[str, _Candidate] = {}
    for hit in leading.values():
        for note in filter(passes, ties(library, hit.note)):
            if note.key not in leading and note.key not in tied and len(tied) < _LEADING:
                own = others.pop(note.key, _Candidate(note, 0))
                tied[note.key] = own._replace(reason=f"tied to {hit.note.key}", passages=())
    return [*leading.values(), *tied.values(), *others.values()]


def _fitted(
    library: Library, candidate: _Candidate, weights: Mapping[str, float], room: int
) -> Result | None:
    """Each result takes a quarter of the room that is left, so the best are told most fully."""
    note = candidate.note
    result = Result.of(library, note, candidate.score, candidate.reason)
    available = room - result.cost - 2  # For a longer line number, and the break before the text.
    if available < _SHORTEST:
        return None
    allowance = min(available, max(_USUAL, room // 4))
    body = library.body(note)
    conclusion = shortened(gist(note, body), min(allowance, _USUAL))
    if not candidate.passages:
        return replace(result, excerpt=conclusion)

    every = passages(note, body)
    ranked = sorted(candidate.passages, key=lambda pair: (-pair[0], pair[1]))
    good = [every[place] for score, place in ranked if score >= ranked[0][0] * 0.75]
    part = excerpt(body, good, weights, allowance)
    text = part.text
    # A passage of a decision may describe the very option that lost.
    is_unsaid = note.layer in GOVERNING and conclusion[:40] not in " ".join(text.split())
    if is_unsaid and tokens(fuller := f"> {conclusion}\n{text}") <= available:
        text = fuller
    line = note.line_of("title") if note.layer == LEARNING else part.line
    return replace(result, excerpt=text, line=line, anchor=part.anchor)
