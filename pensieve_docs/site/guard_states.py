"""Each published note's guards, and whether the code obeys them."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.doctor.examination import still_open
from pensieve_docs.doctor.rules.code import breach_finding
from pensieve_docs.guards import declared
from pensieve_docs.guards.breaches import Breach
from pensieve_docs.guards.declared import Problem
from pensieve_docs.guards.guard import Guard
from pensieve_docs.site.publication import Publication
from pensieve_docs.text import credentials


class BreachPlace(NamedTuple):
    """Only the place of a breach is shown: the site may be more public than the code."""

    path: str
    line: int
    is_accepted: bool  # By the baseline.
    url: str  # Of the line at the repository's host, in the commit that was built.
    page: str = ""  # Stands in where there is no `url`.


class GuardState(NamedTuple):
    guard: Guard | None  # None if it is so malformed that there is nothing to show.
    role: Literal["checks", "inactive", "refuses", "refuses_once"] = "checks"
    places: Sequence[BreachPlace] = ()  # The open ones first.
    problems: Sequence[tuple[str, str]] = ()  # The doctor's words, and the file that is unread.

    @property
    def is_enforced(self) -> bool:
        return self.role != "inactive"

    @property
    def verdict(self) -> str:
        if not all(place.is_accepted for place in self.places):
            return "broken"
        if self.problems:
            return "unchecked"
        if self.places:
            return "accepted"
        return "holds" if self.role == "checks" else self.role

    def at(self, path: str) -> Self:
        """Narrow the state to one file or folder."""

        def is_inside(file: str) -> bool:
            return path == "." or f"{file}/".startswith(f"{path}/")

        places = [place for place in self.places if is_inside(place.path)]
        problems = [(words, file) for words, file in self.problems if is_inside(file or path)]
        return self._replace(places=places, problems=problems)


def guard_states(publication: Publication) -> dict[str, list[GuardState]]:
    """Check the published notes' guards, and return their states by the note's key."""
    corpus = publication.corpus
    keys = sorted(declared.guarded_keys(corpus) & publication.notes.keys())
    if not keys:
        return {}
    from pensieve_docs.guards import work_tree

    checked = work_tree.check(corpus, declared.binding(corpus))
    is_on = corpus.config.rules.get("GUARD-001") != "off"
    states = {}
    for key in keys:
        note = publication.notes[key]
        own = declared.of_note(corpus, note)
        states[key] = [GuardState(None, problems=_shown([each])) for each in own.problems]
        for guard in own.guards:
            state = GuardState(_masked(corpus, note, guard), "inactive")
            if is_on and corpus.standing.is_binding(note):
                places = _places(publication, [b for b in checked.breaches if b.guard == guard])
                problems = _shown([each for each in checked.problems if each.guard == guard])
                state = GuardState(state.guard, "checks", places, problems)
            states[key].append(state)
        for guard in own.actions:
            problems = _shown([each for each in checked.problems if each.guard == guard])
            states[key].append(_of_actions(corpus, note, guard)._replace(problems=problems))
    return states


def _of_actions(corpus: Corpus, note: Note, guard: Guard) -> GuardState:
    shown, is_draft = _masked(corpus, note, guard), declared.refuses_once(corpus, note)
    if not corpus.config.hooks.actions or not (is_draft or corpus.standing.is_binding(note)):
        return GuardState(shown, "inactive")
    return GuardState(shown, "refuses_once" if is_draft or guard.once else "refuses")


def _places(publication: Publication, breaches: list[Breach]) -> list[BreachPlace]:
    findings = [breach_finding(breach) for breach in breaches]
    still = {finding.identity for finding in still_open(publication.corpus, findings)}
    places = []
    for finding in findings:
        path = credentials.mask(finding.path)
        url = publication.built_url(path, finding.line) if path == finding.path else ""
        places.append(BreachPlace(path, finding.line, finding.identity not in still, url))
    return sorted(places, key=lambda place: place.is_accepted)


def _shown(problems: list[Problem]) -> list[tuple[str, str]]:
    return [(credentials.mask(f"{each.message} {each.fix}"), each.unread) for each in problems]


def _masked(corpus: Corpus, note: Note, guard: Guard) -> Guard:
    """Keep only the guard's own message, masked: config.toml is not masked as notes are."""
    message = "" if guard.message == declared.short_conclusion(corpus, note) else guard.message
    pattern, message = credentials.mask(guard.pattern), credentials.mask(message)
    return guard._replace(pattern=pattern, message=message)
