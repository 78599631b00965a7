"""`check`: the maxims and decisions that govern a plan or a diff. The caller judges."""

from collections.abc import Iterable

from msgspec.structs import replace

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.history import citing
from pensieve_docs.history.dependents import resting_on
from pensieve_docs.recall.answer import Answer, Evidence, Result, room_for_results
from pensieve_docs.recall.budget import DEFAULT_BUDGET, DEFAULT_LIMIT, shortened
from pensieve_docs.recall.index import consult
from pensieve_docs.recall.library import Filter, Library
from pensieve_docs.recall.mentions import QUOTE, Candidate, Reader
from pensieve_docs.recall.passages import gist
from pensieve_docs.recall.proposal import Proposal, read_proposal
from pensieve_docs.recall.ties import governs, ties

_RELEVANT = 0.1  # Below this score, a note needs evidence to be listed.
_QUOTES = 3  # In one result.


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
    library, passes = Library(corpus), Filter(layers, tags)
    if not text.strip():
        return Answer([], [], budget, nothing="The plan or diff is empty, so nothing was checked.")
    proposal = read_proposal(text)
    close = consult(library, lambda index: Reader(library, index, proposal).closest())
    candidates = [each for each in _in_order(library, close, proposal) if passes(each.note)]

    results: list[Result] = []
    room = room_for_results(budget)
    for note, score, reason, evidence in candidates[:limit]:
        result = replace(
            Result.of(library, note, score, reason),
            excerpt=shortened(gist(note, library.body(note)), QUOTE),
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


def _in_order(library: Library, close: list[Candidate], proposal: Proposal) -> list[Candidate]:
    """By mention, by cited code, by likeness and by link; then the maxims, which always hold."""
    by_key = {each.note.key: each for each in close}
    cited = citing(library.corpus, proposal.paths)
    chosen: dict[str, Candidate] = {}

    def choose(claims: Iterable[tuple[Note, str]]) -> None:
        for note, reason in claims:
            if note.key not in chosen and governs(library, note):
                _, score, _, evidence = by_key.get(note.key, Candidate(note))
                if paths := cited.get(note.key):
                    evidence = (*evidence[: _QUOTES - 1], Evidence("code", 1, "", paths[:_QUOTES]))
                chosen[note.key] = Candidate(note, score, reason, evidence)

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
