"""`recall`: the passages that answer a question."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial

from msgspec.structs import replace

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.conclusion import conclusion_of
from pensieve_docs.corpus.layout import fold
from pensieve_docs.recall.answer import Answer, Candidate, Result, compose
from pensieve_docs.recall.indexer import consult
from pensieve_docs.recall.inherited import with_inherited
from pensieve_docs.recall.library import GOVERNING, LEARNING, Filter, Library
from pensieve_docs.recall.passages import Passage, excerpt, passages, visible
from pensieve_docs.recall.search import UNKNOWN, search
from pensieve_docs.text import credentials
from pensieve_docs.text.budget import DEFAULT_LIMIT, shortened, tokens

MAX_QUESTION = 20_000  # Characters. The rest is not read.

_MOST_LINKED = 3  # The strong results whose maxims and decisions are named, and how many of those.
_SHORTEST_EXCERPT = 12  # Tokens. Less says nothing.
_USUAL_EXCERPT = 50  # Tokens: two or three sentences.
_NEARLY_AS_GOOD = 0.75  # The share of the best passage's score that makes another worth quoting.
_NOTICE_TOKENS = 30
_ROOM_DIVISOR = 4  # Each result may take a quarter of the room that is left.
_OPENING_LENGTH = 40  # Characters of a conclusion that show that an excerpt holds it.


def recall(
    corpus: Corpus,
    question: str,
    *,
    budget: int | None = None,
    limit: int = DEFAULT_LIMIT,
    layers: Iterable[str] = (),
    tags: Iterable[str] = (),
) -> Answer:
    """Find the passages that answer a question: one for each note, the strong first."""
    text = credentials.mask(question[:MAX_QUESTION])
    ask = partial(_recall_in, text=text, passes=Filter(layers, tags), budget=budget, limit=limit)
    return with_inherited(corpus, ask, budget, limit)


def _recall_in(corpus: Corpus, text: str, passes: Filter, budget: int | None, limit: int) -> Answer:
    library = Library(corpus)
    matches = consult(library, partial(search, library, text=text, passes=passes, limit=limit))

    linked = _linked_notes(library, matches.leading, passes)
    notices = [*matches.notices, *(each.as_pointer() for each in linked)]
    if unknown := matches.query.unknown:
        notices.append(shortened(f"{UNKNOWN}{', '.join(unknown)}.", _NOTICE_TOKENS))

    linked_keys = {each.note.key for each in linked}
    return compose(
        library,
        _with_linked_notes(matches.leading, linked, limit),
        partial(_with_excerpt, library, matches.query.weights),
        others=[note for note in matches.others if note.key not in linked_keys],
        notices=notices,
        budget=budget,
        limit=limit,
    )


def _linked_notes(
    library: Library, leading: Sequence[Candidate], passes: Filter
) -> list[Candidate]:
    """Find the maxims and decisions that are linked with the best answers, and are not answers."""
    by_key = {each.note.key: each for each in leading}
    answers = [each.note for each in leading if each.strong]
    links = _GoverningLinks(library)
    linked: dict[str, Candidate] = {}
    for answer in answers[:_MOST_LINKED]:
        for note in links.of(answer):
            own = by_key.get(note.key, Candidate(note))
            if passes(note) and not own.strong:
                linked.setdefault(note.key, own._replace(reason=f"tied to {answer.key}"))
    return list(linked.values())[:_MOST_LINKED]


def _with_linked_notes(
    leading: Sequence[Candidate], linked: Sequence[Candidate], limit: int
) -> list[Candidate]:
    """Give linked notes the last places of weak matches, but never the first few."""
    linked_keys = {each.note.key for each in linked}
    unlinked = [each for each in leading if each.note.key not in linked_keys]
    places = max(limit - len(linked), _MOST_LINKED, sum(each.strong for each in unlinked))
    return [*sorted([*unlinked[:places], *linked], key=Candidate.order), *unlinked[places:]]


def _with_excerpt(
    library: Library, weights: Mapping[str, float], candidate: Candidate, bare: Result, room: int
) -> Result | None:
    """Add an excerpt that takes a share of the room left, so the best are quoted most fully."""
    available = room - bare.cost - 2  # For a longer line number, and the break before the text.
    if available < _SHORTEST_EXCERPT:
        return None
    allowance = min(available, max(_USUAL_EXCERPT, room // _ROOM_DIVISOR))
    note = candidate.note
    body = library.body(note)
    conclusion = shortened(visible(conclusion_of(note, body)), min(allowance, _USUAL_EXCERPT))
    if not candidate.passage_scores:
        return replace(bare, excerpt=conclusion)

    best = _best_passages(passages(note, body), candidate.passage_scores)
    part = excerpt(body, best, weights, allowance)
    text = part.text
    # A passage of a decision may describe the very option that lost, so its conclusion goes first.
    has_conclusion = (
        conclusion[:_OPENING_LENGTH] in " ".join(text.split()) or conclusion == note.title
    )
    if note.layer in GOVERNING and not has_conclusion:
        fuller = f"> {conclusion}\n{text}"
        if tokens(fuller) <= available:
            text = fuller
    line = note.line_of("title") if note.layer == LEARNING else part.line
    return replace(bare, excerpt=text or conclusion, line=line, anchor=part.anchor)


def _best_passages(every: Sequence[Passage], scores: Sequence[float]) -> list[Passage]:
    """Return the passages that score nearly as well as the best, in order of score and place."""
    places = sorted(range(len(every)), key=lambda place: -scores[place])
    # Every passage scores for the title, so only what it adds to that tells them apart.
    baseline = min(scores) if len(scores) > 1 else 0
    floor = baseline + (max(scores) - baseline) * _NEARLY_AS_GOOD
    return [every[place] for place in places if scores[place] >= floor]


class _GoverningLinks:
    """The maxims and decisions that notes link to, or are linked from."""

    def __init__(self, library: Library) -> None:
        self._library = library

    def of(self, note: Note) -> list[Note]:
        """List dependencies, then related notes, then mentions, each in its current form."""
        if note.layer == LEARNING:
            return []
        linked = []
        for reference in self._library.corpus.graph.outgoing(note):
            if reference.target and reference.target.layer in GOVERNING:
                linked.append((reference.link.relation, reference.target))
        linked += self._links_to(note)
        linked.sort(key=lambda pair: (pair[0] == "mentions", pair[0] == "related"))

        current = dict.fromkeys(self._library.current_form(other) for _, other in linked)
        return [other for other in current if other and other.key != note.key]

    def _links_to(self, note: Note) -> Iterator[tuple[str, Note]]:
        """Yield the relation and source of each link. `Graph.incoming` would resolve all links."""
        names = [fold(name) for name in (note.name, note.id, *note.aliases) if name]
        any_name = re.compile("|".join(map(re.escape, names)))
        for source, targets in self._link_targets:
            if not any_name.search(targets):
                continue
            for reference in self._library.corpus.graph.outgoing(source):
                if reference.target and reference.target.key == note.key:
                    yield reference.link.relation, source

    @cached_property
    def _link_targets(self) -> list[tuple[Note, str]]:
        """Each maxim and decision, with the targets of its links as one text."""
        found = []
        for note in self._library.notes.values():
            if note.layer in GOVERNING:
                found.append((note, fold(" ".join([link.target for link in note.links]))))
        return found
