"""`check`: the notes that govern a plan or a diff, with evidence. The caller judges."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.conclusion import conclusion_of
from pensieve_docs.corpus.graph import direct_dependents
from pensieve_docs.errors import PensieveError
from pensieve_docs.guards.patches import paths_in_diff, undecorated
from pensieve_docs.recall.answer import Answer, Candidate, Evidence, Result, compose
from pensieve_docs.recall.index import Index
from pensieve_docs.recall.indexer import consult
from pensieve_docs.recall.inherited import with_inherited
from pensieve_docs.recall.library import Filter, Library
from pensieve_docs.recall.objections import QUOTE_TOKENS, Mentions
from pensieve_docs.recall.passages import visible
from pensieve_docs.recall.search import SearchMatches, search
from pensieve_docs.schema import SCHEMA
from pensieve_docs.staleness import Scan
from pensieve_docs.staleness.cited_paths import paths_in
from pensieve_docs.text import credentials
from pensieve_docs.text.budget import DEFAULT_LIMIT, and_more, listed, shortened
from pensieve_docs.text.words import telling_terms, terms

_EXAMINED = 200  # The closest maxims and decisions, whose alternatives and conditions are read.
_QUOTES = 3  # In one result.
_MAXIMS_NAMED = 8
_RESTING = "based on"  # Opens the reason of a decision that rests on a note which is quoted.

EvidenceByKey = dict[str, list[Evidence]]

_DIFF_START = re.compile(r"^(?:diff --(?:git|cc) |--- .*\n\+\+\+ .*\n@@ -\d|@@ -\d)", re.MULTILINE)
_ADDED_LINE = re.compile(r"^\+(?!\+\+ )(.*)", re.MULTILINE)
_REMOVED_LINE = re.compile(r"^-(?!-- )(.*)", re.MULTILINE)

# Beyond these, a diff is mostly generated files. Guards are still checked on all of it.
_MAX_TEXT = 500_000  # Characters.
_MAX_PATHS = 2000


class Proposal(NamedTuple):
    """A plan or a diff, as the text that it proposes and the files that it touches."""

    proposed: str  # Of a diff, the added lines only: removing a thing is not proposing it.
    topic: str  # Also the removed lines, and the names of the files.
    paths: list[str]
    diff: str  # Empty for a plan. Not masked, since guards must see the code as it is.


def check(
    corpus: Corpus,
    text: str,
    *,
    budget: int | None = None,
    limit: int = DEFAULT_LIMIT,
    layers: Iterable[str] = (),
    tags: Iterable[str] = (),
) -> Answer:
    """Find the notes that govern a plan or diff: broken guards first, then objections."""
    corpus.require_folder()
    passes = Filter(layers, tags)
    if not text.strip():
        return Answer(nothing="The plan or diff is empty, so nothing was checked.")
    proposal = _read_proposal(text)

    def ask(other: Corpus) -> Answer:
        return _check_in(other, _with_paths_from(other, corpus, proposal), passes, budget, limit)

    return with_inherited(corpus, ask, budget, limit)


def _with_paths_from(other: Corpus, corpus: Corpus, proposal: Proposal) -> Proposal:
    """Give the files of `corpus` from the root of `other`, which may be a project above it."""
    if other is corpus:
        return proposal
    folder = other.project.relative(corpus.project.root)
    paths = []
    for path in proposal.paths:
        is_inside = corpus.tree.locate(path) or path.startswith("../")
        paths.append(posixpath.normpath(f"{folder}/{path}") if is_inside else path)
    return proposal._replace(paths=paths)


def _check_in(
    corpus: Corpus, proposal: Proposal, passes: Filter, budget: int | None, limit: int
) -> Answer:
    library = Library(corpus)
    matches, objections = consult(
        library, partial(_search_with_objections, library, proposal, passes, limit)
    )

    candidates = {each.note.key: each for each in matches.leading}
    broken, unchecked = _check_guards(corpus, proposal)
    for evidence in (broken, objections):
        _add_evidence(library, candidates, evidence)
    _add_citing_notes(library, candidates, proposal.paths)
    ordered = [each for each in candidates.values() if passes(each.note)]
    ordered.sort(key=lambda each: (_urgency(library, each), each.order()))

    # Maxims always hold, so those that the plan has nothing to do with are still named.
    quoted = {each.note.key for each in ordered if each.strong}
    maxims = [note for note in _binding_maxims(library) if passes(note) and note.key not in quoted]
    notices = [*unchecked, *matches.notices]
    resting = [each for each in ordered if each.reason.startswith(_RESTING) and not each.strong]
    notices += [each.as_pointer() for each in resting[:_QUOTES]]
    if maxims:
        names = listed([note.name for note in maxims], _MAXIMS_NAMED)
        notices.append(f"Maxims that hold everywhere: {names}.")
    for note in maxims:
        if note.key not in candidates:
            ordered.append(Candidate(note, reason="holds everywhere"))

    listed_keys = {each.note.key for each in ordered}
    return compose(
        library,
        ordered,
        partial(_with_conclusion, library),
        others=[note for note in matches.others if note.key not in listed_keys],
        notices=notices,
        budget=budget,
        limit=limit,
    )


def _search_with_objections(
    library: Library,
    proposal: Proposal,
    passes: Filter,
    limit: int,
    index: Index,
    notes: Mapping[int, Note],
) -> tuple[SearchMatches, EvidenceByKey]:
    """Return the notes that match, and the objections of theirs that the proposal mentions."""
    matches = search(library, index, notes, proposal.topic, passes, limit)
    closest = [*(each.note for each in matches.leading), *matches.others]
    governing = [note for note in closest if library.governs(note)]
    mentions = Mentions(index, proposal.proposed, matches.query.corrected)
    found = {note.key: mentions.of(note, library.body(note)) for note in governing[:_EXAMINED]}
    return matches, found


def _check_guards(corpus: Corpus, proposal: Proposal) -> tuple[EvidenceByKey, list[str]]:
    """Return the breaches that a diff makes, and notices of what could not be checked."""
    if not proposal.diff:
        return {}, []
    from pensieve_docs.doctor.examination import still_open
    from pensieve_docs.doctor.rules.code import breach_finding, problem_finding
    from pensieve_docs.guards import declared, diff_check, work_tree

    binding = declared.binding(corpus)
    verdict = diff_check.in_diff(corpus, binding.guards, proposal.diff)
    found: EvidenceByKey = defaultdict(list)
    for finding in still_open(corpus, map(breach_finding, verdict.breaches)):
        text = f"{finding.message} {finding.fix}"
        found[finding.key].append(Evidence("guard", finding.line, text, [finding.path]))
    problems = dict.fromkeys([*map(work_tree.unread_problem, verdict.unread), *binding.problems])
    unchecked = still_open(corpus, map(problem_finding, problems))
    notices = [f"Not checked for {each.key}: {each.message}" for each in unchecked[:_QUOTES]]
    return found, [*notices, *and_more(len(unchecked) - _QUOTES)]


def _add_evidence(library: Library, candidates: dict[str, Candidate], found: EvidenceByKey) -> None:
    for key, evidence in found.items():
        if evidence and key in library.notes:
            own = candidates.get(key, Candidate(library.notes[key]))
            candidates[key] = own._replace(strong=True, evidence=[*own.evidence, *evidence])


def _add_citing_notes(
    library: Library, candidates: dict[str, Candidate], paths: Sequence[str]
) -> None:
    """Add the notes that cite a file of the proposal, and the decisions that rest on those."""
    cited = Scan(library.corpus).notes_citing(paths)
    evidence = {key: [Evidence("code", 1, "", files[:_QUOTES])] for key, files in cited.items()}
    _add_evidence(library, candidates, evidence)
    for key, files in cited.items():
        for note in direct_dependents(library.corpus, library.corpus.notes[key]):
            own = candidates.get(note.key, Candidate(note))
            if library.governs(note) and not own.strong:
                reason = f"{_RESTING} {key}, which cites {files[0]}"
                candidates[note.key] = own._replace(reason=reason)


def _urgency(library: Library, candidate: Candidate) -> int:
    """Rank a candidate by its kind of evidence. The lowest comes first."""
    kinds = {each.kind for each in candidate.evidence}
    if "guard" in kinds:
        return 0
    if kinds <= {"code"}:
        return 3
    # Of two notes that rejected a thing, the one whose conclusion is about it comes first.
    note = candidate.note
    mentioned = " ".join(word for each in candidate.evidence for word in each.matched)
    concluded = set(terms(conclusion_of(note, library.body(note))))
    return 2 if concluded.isdisjoint(telling_terms(mentioned)) else 1


def _binding_maxims(library: Library) -> list[Note]:
    maxims = (note for note in library.notes.values() if note.layer == "maxim")
    return list(filter(library.corpus.standing.is_binding, maxims))


def _with_conclusion(
    library: Library, candidate: Candidate, bare: Result, room: int
) -> Result | None:
    """Add the evidence and conclusion or, short of room, one piece of evidence."""
    note = candidate.note
    guards = [each for each in candidate.evidence if each.kind == "guard"]
    quotations = [each for each in candidate.evidence if each.kind != "guard"]
    full = replace(
        bare,
        excerpt=shortened(visible(conclusion_of(note, library.body(note))), QUOTE_TOKENS),
        evidence=[*guards, *quotations[:_QUOTES]],
        line=quotations[0].line if quotations else 1,
    )
    brief = replace(full, excerpt="", evidence=candidate.evidence[:1])
    return next((result for result in (full, brief) if result.cost <= room), None)


def _read_proposal(text: str) -> Proposal:
    """Parse a plan, a diff, or a plan and then a diff."""
    if len(text) > (limit := SCHEMA.limits.input_bytes):
        cause = f"The plan or diff is larger than the limit of {limit / 2**20:g} MiB."
        raise PensieveError(cause, "Check it in parts, and leave out generated files.")
    text = undecorated(text)
    diff_start = _DIFF_START.search(text)
    boundary = diff_start.start() if diff_start else len(text)
    plan, diff = credentials.mask(text[:boundary]), credentials.mask(text[boundary:])

    touched = paths_in_diff(diff)
    proposed = "\n".join([plan, *_ADDED_LINE.findall(diff)])
    topic = "\n".join([*touched, proposed, *_REMOVED_LINE.findall(diff)])
    paths = list(dict.fromkeys([*touched, *paths_in(plan)]))
    return Proposal(proposed[:_MAX_TEXT], topic[:_MAX_TEXT], paths[:_MAX_PATHS], text[boundary:])
