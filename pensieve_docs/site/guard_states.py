"""Each published note's guards, and whether the code obeys them."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.doctor.examination import still_open
from pensieve_docs.doctor.rules.code import breach_finding
from pensieve_docs.guards import declared
from pensieve_docs.guards.breaches import Breach
from pensieve_docs.guards.guard import Guard
from pensieve_docs.site.publication import Publication
from pensieve_docs.text import credentials


class GuardState(NamedTuple):
    """Only the places of breaches are shown: the site may be more public than the code."""

    guard: Guard | None  # None if it is so malformed that there is nothing to show.
    verdict: Literal["holds", "broken", "unchecked", "inactive", "refuses", "refuses_once"]
    breaches: Sequence[tuple[str, int]] = ()  # Paths and lines.
    accepted: int = 0  # Further breaches, which are in the baseline.


def guard_states(publication: Publication) -> dict[str, list[GuardState]]:
    """Check the published notes' guards, and return their states by the note's key."""
    corpus = publication.corpus
    keys = sorted(declared.guarded_keys(corpus) & publication.notes.keys())
    if not keys:
        return {}
    from pensieve_docs.guards import work_tree

    checked = work_tree.check(corpus, declared.binding(corpus))
    states = {}
    for key in keys:
        note = publication.notes[key]
        own = declared.of_note(corpus, note)
        states[key] = [GuardState(None, "unchecked") for _ in own.problems]
        # A guard that could not be read has its own row, and casts no doubt on the others.
        problems = {problem for problem in checked.problems if problem.key == key}
        is_doubtful = bool(problems.difference(own.problems))
        for guard in own.guards:
            if corpus.standing.is_binding(note):
                breaches = [breach for breach in checked.breaches if breach.guard == guard]
                states[key].append(_judge(corpus, guard, breaches, is_doubtful))
            else:
                states[key].append(GuardState(_masked(guard), "inactive"))
        for guard in own.actions:
            states[key].append(_of_actions(corpus, note, guard))
    return states


def _of_actions(corpus: Corpus, note: Note, guard: Guard) -> GuardState:
    is_draft = declared.refuses_once(corpus, note)
    if not corpus.config.hooks.actions or not (is_draft or corpus.standing.is_binding(note)):
        return GuardState(_masked(guard), "inactive")
    return GuardState(_masked(guard), "refuses_once" if is_draft or guard.once else "refuses")


def _judge(corpus: Corpus, guard: Guard, breaches: list[Breach], is_doubtful: bool) -> GuardState:
    open_findings = still_open(corpus, [breach_finding(breach) for breach in breaches])
    places = [(credentials.mask(finding.path), finding.line) for finding in open_findings]
    accepted = len(breaches) - len(places)
    if places:
        return GuardState(_masked(guard), "broken", places, accepted)
    # A problem does not say which of a note's guards it is about, so none of them is said to hold.
    return GuardState(_masked(guard), "unchecked" if is_doubtful else "holds", (), accepted)


def _masked(guard: Guard) -> Guard:
    """Mask a guard's credentials: one in config.toml has not been masked as notes are."""
    return guard._replace(pattern=credentials.mask(guard.pattern), message="")
