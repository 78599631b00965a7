"""`check`: the maxims and decisions that govern a plan or a diff. The caller judges."""

import math
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.errors import PensieveError
from pensieve_docs.history import citing
from pensieve_docs.history.dependents import resting_on
from pensieve_docs.recall import words
from pensieve_docs.recall.answer import Answer, Evidence, Result, room_for_results
from pensieve_docs.recall.budget import DEFAULT_BUDGET, DEFAULT_LIMIT, shortened
from pensieve_docs.recall.index import Index, consult
from pensieve_docs.recall.library import Filter, Library
from pensieve_docs.recall.objections import Objection, objections
from pensieve_docs.recall.passages import gist
from pensieve_docs.recall.proposal import Proposal, read_proposal, telling_words
from pensieve_docs.recall.ranking import rank
from pensieve_docs.recall.ties import GOVERNING, ties
from pensieve_docs.schema import SCHEMA

_EXAMINED = 200  # The closest notes, whose alternatives and conditions are read.
_RELEVANT = 0.25  # Of the best score. Below it, a note needs evidence to be listed.
_QUOTE, _QUOTES = 60, 3  # The tokens of one quotation, and how many a result holds.


class _Candidate(NamedTuple):
    note: Note
    score: float = 0
    reason: str = ""
    evidence: tuple[Evidence, ...] = ()


def check(
    corpus: Corpus,
    text: str,
    *,
    budget: int = DEFAULT_BUDGET,
    limit: int = DEFAULT_LIMIT,
    layers: Iterable[str] = (),
    tags: Iterable[str] = (),
) -> Answer:
    """First come the notes whose rejected alternatives or invalidation conditions it mentions."""
    if len(text) > SCHEMA.limits.input_bytes:
        cause = f"The text is larger than the limit of {SCHEMA.limits.input_bytes / 2**20:g} MiB."
        raise PensieveError(cause, "Check it in parts, and leave out generated files.")
    library, passes = Library(corpus), Filter(layers, tags)
    if not text.strip():
        return Answer([], [], budget, nothing="The plan or diff is empty, so nothing was checked.")
    proposal = read_proposal(text)
    close = consult(library, lambda index: _Reader(library, index, proposal).closest())
    candidates = [each for each in _in_order(library, close, proposal) if passes(each.note)]

    results: list[Result] = []
    room = room_for_results(budget)
    for note, score, reason, evidence in candidates[:limit]:
        result = replace(
            Result.of(library, note, score, reason),
            excerpt=shortened(gist(note, library.body(note)), _QUOTE),
            evidence=evidence[:_QUOTES],
            line=evidence[0].line if evidence else 1,
        )
        briefer = replace(result, excerpt="", evidence=evidence[:1])
        result = result if result.cost <= room else briefer
        if result.cost > room:
            break
        results.append(result)
        room -= result.cost
    left_out = [each.note.key for each in candidates[len(results) :]]
    return Answer(results, left_out, budget, library.notices, "No maxim or decision governs this.")


def _in_order(library: Library, close: list[_Candidate], proposal: Proposal) -> list[_Candidate]:
    """By mention, by cited code, by likeness and by link; then the maxims, which always hold."""
    by_key = {each.note.key: each for each in close}
    cited = citing(library.corpus, proposal.paths)
    chosen: dict[str, _Candidate] = {}

    def choose(claims: Iterable[tuple[Note, str]]) -> None:
        for note, reason in claims:
            if note.key not in chosen and _governs(library, note):
                _, score, _, evidence = by_key.get(note.key, _Candidate(note))
                if paths := cited.get(note.key):
                    evidence = (*evidence[: _QUOTES - 1], Evidence("code", 1, "", paths[:_QUOTES]))
                chosen[note.key] = _Candidate(note, score, reason, evidence)

    citers = [library.notes[key] for key in (*filter(cited.get, by_key), *cited)]
    choose((each.note, "") for each in close if each.evidence)
    choose((note, "") for note in citers)
    choose(
        (note, f"based on {base.key}, which cites {cited[base.key][0]}")
        for base in citers
        for note in resting_on(library.corpus, base)
    )
    choose((each.note, "") for each in close if each.score >= _RELEVANT)
    choose(
        (note, f"tied to {each.note.key}")
        for each in list(chosen.values())[:DEFAULT_LIMIT]
        for note in ties(library, each.note)
        if note.layer == "maxim"
    )
    remaining = (*(each.note for each in close), *library.notes.values())
    choose((note, "holds everywhere") for note in remaining if note.layer == "maxim")
    return list(chosen.values())


def _governs(library: Library, note: Note) -> bool:
    return note.layer in GOVERNING and library.is_current(note)


class _Reader:
    """Reads a proposal against the index, which knows how rare each word is."""

    def __init__(self, library: Library, index: Index, proposal: Proposal) -> None:
        self._library = library
        self._index = index
        self._proposal = proposal
        self._frequency = cache(index.frequency)
        self._rarity = cache(index.rarity)
        self._stems = _stems_of(proposal.topic)
        self._proposed = {self._stems[word]: word for word in proposal.proposed}

    def closest(self) -> list[_Candidate]:
        hits = rank(self._index, words.Query(self._keywords()))
        notes = ((self._library.notes[hit.key], hit.score) for hit in hits)
        governing = [pair for pair in notes if _governs(self._library, pair[0])][:_EXAMINED]
        raised = {note: objections(note, self._library.body(note)) for note, _ in governing}
        subjects = (each.subject for own in raised.values() for each in own)
        self._stems |= _stems_of(telling_words("\n".join(subjects)))
        return [
            _Candidate(note, score / governing[0][1], evidence=tuple(self._evidence(raised[note])))
            for note, score in governing
        ]

    def _keywords(self) -> list[str]:
        """The words that set the proposal apart: frequent in it, and rare in the notes."""
        counts = self._proposal.topic
        known = {stem: word for word, stem in self._stems.items() if self._frequency(stem)}
        weight = {w: self._rarity(stem) * (1 + math.log(counts[w])) for stem, w in known.items()}
        return sorted(weight, key=lambda word: -weight[word])[: words.MAX_WORDS]

    def _evidence(self, raised: Iterable[Objection]) -> Iterator[Evidence]:
        for objection in raised:
            named = dict.fromkeys(self._stems[word] for word in telling_words(objection.subject))
            shared = [stem for stem in named if stem in self._proposed]
            if shared and self._is_mention(objection, shared, named):
                matched = [self._proposed[stem] for stem in shared[:5]]
                text = shortened(objection.text, _QUOTE)
                yield Evidence(objection.kind, objection.line, text, matched)

    def _is_mention(self, objection: Objection, shared: list[str], named: Iterable[str]) -> bool:
        """Most of its words by weight, or rare words: one of a name, two of a whole sentence."""
        share = sum(map(self._rarity, shared)) / sum(map(self._rarity, named))
        rare = sum(
            self._frequency(stem) <= max(2, len(self._library.notes) / 10) for stem in shared
        )
        if objection.kind == "alternative":
            return share > 0.5 or (rare > 0 and share >= 0.2)
        return share > 0.5 or rare > 1 or (len(shared) > 1 and share >= 0.25)


def _stems_of(every: Iterable[str]) -> dict[str, str]:
    """Each word's stem. In lower case, so that camelCase stays whole."""
    distinct = list(dict.fromkeys(every))
    found = words.stems([word.lower() for word in distinct])
    return {
        word: max(sorted(stems), key=len, default=word)
        for word, stems in zip(distinct, found, strict=True)
    }
