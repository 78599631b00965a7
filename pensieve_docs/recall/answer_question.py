"""`recall`: the passages that answer a question."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.conclusion import conclusion_of
from pensieve_docs.recall.answer import Answer, Candidate, Result, compose
from pensieve_docs.recall.excerpts import excerpt
from pensieve_docs.recall.indexer import consult
from pensieve_docs.recall.library import LEARNING, Filter, Library
from pensieve_docs.recall.passages import Passage, passages, visible
from pensieve_docs.recall.search import search
from pensieve_docs.recall.ties import GOVERNING, Ties
from pensieve_docs.text import credentials
from pensieve_docs.text.budget import DEFAULT_LIMIT, shortened, tokens

MAX_QUESTION = 20_000  # Characters. The rest is not read.

_TIED = 3  # The strong results whose maxims and decisions are named, and how many of those.
_SHORTEST_EXCERPT = 12  # Tokens. Less says nothing.
_USUAL_EXCERPT = 50  # Tokens: two or three sentences.
_NEARLY_AS_GOOD = 0.75  # The share of the best passage's score that makes another worth quoting.
_NOTICE_TOKENS = 30


def recall(
    corpus: Corpus,
    question: str,
    *,
    budget: int | None = None,
    limit: int = DEFAULT_LIMIT,
    layers: Iterable[str] = (),
    tags: Iterable[str] = (),
) -> Answer:
    """One result for each note: the strong first, each kind by score. Any text is a question."""
    library, passes = Library(corpus), Filter(layers, tags)
    text = credentials.mask(question[:MAX_QUESTION])
    matches = consult(library, partial(search, library, text=text, passes=passes, limit=limit))

    tied = _tied_notes(library, matches.leading, passes)
    notices = [*matches.notices, *(each.as_pointer() for each in tied)]
    if unknown := matches.query.unknown:
        notices.append(shortened(f"No note mentions: {', '.join(unknown)}.", _NOTICE_TOKENS))

    tied_keys = {each.note.key for each in tied}
    return compose(
        library,
        _with_ties(matches.leading, tied, limit),
        partial(_with_excerpt, library, matches.query.weights),
        others=[note for note in matches.others if note.key not in tied_keys],
        notices=notices,
        budget=budget,
        limit=limit,
    )


def _tied_notes(library: Library, leading: Sequence[Candidate], passes: Filter) -> list[Candidate]:
    """The maxims and decisions that the best answers are linked with, and that are not answers."""
    by_key = {each.note.key: each for each in leading}
    answers = [each.note for each in leading if each.strong]
    ties = Ties(library)
    tied: dict[str, Candidate] = {}
    for answer in answers[:_TIED]:
        for note in ties.of(answer):
            own = by_key.get(note.key, Candidate(note))
            if passes(note) and not own.strong:
                tied.setdefault(note.key, own._replace(reason=f"tied to {answer.key}"))
    return list(tied.values())[:_TIED]


def _with_ties(
    leading: Sequence[Candidate], tied: Sequence[Candidate], limit: int
) -> list[Candidate]:
    """Tied notes take the last places from weak matches, but never the first few."""
    tied_keys = {each.note.key for each in tied}
    untied = [each for each in leading if each.note.key not in tied_keys]
    places = max(limit - len(tied), _TIED, sum(each.strong for each in untied))
    return [*sorted([*untied[:places], *tied], key=Candidate.order), *untied[places:]]


def _with_excerpt(
    library: Library, weights: Mapping[str, float], candidate: Candidate, bare: Result, room: int
) -> Result | None:
    """Each result takes a quarter of the room that is left, so the best are told most fully."""
    available = room - bare.cost - 2  # For a longer line number, and the break before the text.
    if available < _SHORTEST_EXCERPT:
        return None
    allowance = min(available, max(_USUAL_EXCERPT, room // 4))
    note = candidate.note
    body = library.body(note)
    conclusion = shortened(visible(conclusion_of(note, body)), min(allowance, _USUAL_EXCERPT))
    if not candidate.passage_scores:
        return replace(bare, excerpt=conclusion)

    best = _best_passages(passages(note, body), candidate.passage_scores)
    part = excerpt(body, best, weights, allowance)
    text = part.text
    # A passage of a decision may describe the very option that lost, so its conclusion goes first.
    has_conclusion = conclusion[:40] in " ".join(text.split()) or conclusion == note.title
    if note.layer in GOVERNING and not has_conclusion:
        fuller = f"> {conclusion}\n{text}"
        if tokens(fuller) <= available:
            text = fuller
    line = note.line_of("title") if note.layer == LEARNING else part.line
    return replace(bare, excerpt=text or conclusion, line=line, anchor=part.anchor)


def _best_passages(every: Sequence[Passage], scores: Sequence[float]) -> list[Passage]:
    """The best first, and of equals the earlier."""
    places = sorted(range(len(every)), key=lambda place: -scores[place])
    # Every passage scores for the title, so only what it adds to that tells them apart.
    baseline = min(scores) if len(scores) > 1 else 0
    floor = baseline + (max(scores) - baseline) * _NEARLY_AS_GOOD
    return [every[place] for place in places if scores[place] >= floor]
