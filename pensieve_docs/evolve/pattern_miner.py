"""What the finished runs of each type of task have in common. Every claim carries its counts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import comb
from statistics import fmean, median
from typing import Literal

from msgspec import Struct

from pensieve_docs.corpus.layout import fold
from pensieve_docs.evolve import step_order
from pensieve_docs.evolve.journal import Journal, checked_type
from pensieve_docs.evolve.projects import ProjectLike
from pensieve_docs.evolve.records import Run
from pensieve_docs.evolve.values import signature

MIN_RUNS = 5
COMMON_PERCENT = 30
SLOW_SECONDS = 300
SLOW_PERCENT = 30
UNRELIABLE_PERCENT = 20
_CHANCE = 0.05


class Issue(Struct, frozen=True):
    issue: str
    runs: int


class RiskyStep(Struct, frozen=True):
    step: str
    failed_runs: int  # The failed runs that have it.
    successful_runs: int


class Recommendation(Struct, frozen=True):
    kind: Literal["slow", "unreliable"]
    message: str
    runs: int  # How many were slow, or failed.
    issues: tuple[Issue, ...] = ()  # Those common among the failed runs.


class Pattern(Struct, frozen=True):
    type: str
    runs: int
    successes: int
    success_rate: float  # From 0 to 1.
    mean_duration: float  # Seconds.
    median_duration: float
    best_practice: tuple[str, ...]  # Empty unless the successful runs share an order.
    followed_by: int  # The successful runs that have all of those steps, in that order.
    best_practice_evidence: str
    step_runs: dict[str, int]  # For each usual step, placed or not, the successful runs with it.
    common_issues: tuple[Issue, ...]
    failure_steps: tuple[RiskyStep, ...]
    recommendations: tuple[Recommendation, ...]


class Shortfall(Struct, frozen=True):
    type: str
    runs: int
    needed: int = MIN_RUNS


class Patterns(Struct, frozen=True):
    patterns: tuple[Pattern, ...]
    too_few_runs: tuple[Shortfall, ...]


def patterns(type: str | None = None, *, project: ProjectLike = None) -> Patterns:
    """The patterns in the project's finished tasks, of every type or of one."""
    runs = Journal(project).runs()
    if type is None:
        return mine(runs)
    wanted = checked_type(type)
    chosen = [run for run in runs if run.type == wanted]
    return mine(chosen) if chosen else Patterns((), (Shortfall(wanted, 0),))


def mine(runs: Iterable[Run]) -> Patterns:
    """The most frequent type comes first."""
    by_type = defaultdict[str, list[Run]](list)
    for run in runs:
        by_type[run.type].append(run)
    groups = sorted(by_type.items(), key=lambda group: (-len(group[1]), group[0]))
    return Patterns(
        tuple(_pattern(name, found) for name, found in groups if len(found) >= MIN_RUNS),
        tuple(Shortfall(name, len(found)) for name, found in groups if len(found) < MIN_RUNS),
    )


def _pattern(name: str, runs: list[Run]) -> Pattern:
    steps = _in_one_spelling([run.steps for run in runs], _step_signature)
    good = [found for run, found in zip(runs, steps, strict=True) if run.success]
    bad = [found for run, found in zip(runs, steps, strict=True) if not run.success]
    order = step_order.usual_order(good)
    durations = [run.duration for run in runs]
    return Pattern(
        type=name,
        runs=len(runs),
        successes=len(good),
        success_rate=round(len(good) / len(runs), 4),
        mean_duration=round(fmean(durations), 3),
        median_duration=round(median(durations), 3),
        best_practice=order.steps,
        followed_by=order.followed,
        best_practice_evidence=_evidence(order, len(good)),
        step_runs={step: sum(step in run for run in good) for step in order.steps + order.unplaced},
        common_issues=_common_issues(runs),
        failure_steps=_risky_steps(good, bad),
        recommendations=tuple(_recommendations(runs)),
    )


def _step_signature(step: str) -> str:
    return fold(step).replace("_", " ").replace("-", " ")


def _in_one_spelling(runs: list[tuple[str, ...]], same: Callable[[str], str]) -> list[list[str]]:
    """Each run's items once each, and spelled as they most often are."""
    spellings = Counter(item for run in runs for item in run)
    commonest: dict[str, str] = {}
    usual = {item: commonest.setdefault(same(item), item) for item, _ in spellings.most_common()}
    return [list(dict.fromkeys(usual[item] for item in run)) for run in runs]


def _evidence(order: step_order.Order, successes: int) -> str:
    if order.steps:
        return f"{order.followed} of {successes} successful runs did all of these in this order."
    if successes < step_order.MIN_RUNS:
        needed = step_order.MIN_RUNS
        return f"Too little data: an order takes {needed} successful runs, not {successes}."
    return f"No order of steps stands out from chance in {successes} successful runs."


def _common_issues(runs: Sequence[Run]) -> tuple[Issue, ...]:
    issues = _in_one_spelling([run.issues for run in runs], signature)
    met = Counter(issue for run in issues for issue in run).most_common()
    return tuple(Issue(issue, n) for issue, n in met if 100 * n >= COMMON_PERCENT * len(runs))


def _risky_steps(good: list[list[str]], bad: list[list[str]]) -> tuple[RiskyStep, ...]:
    """The steps that failed runs have more often than chance explains, by Fisher's exact test."""
    in_good, in_bad = (Counter(step for run in runs for step in run) for runs in (good, bad))
    suspects = [
        RiskyStep(step, count, in_good[step])
        for step, count in in_bad.most_common(step_order.MAX_STEPS)
        if count > 1 and count * len(good) > in_good[step] * len(bad)
    ]

    def chance(suspect: RiskyStep) -> float:
        having = suspect.failed_runs + suspect.successful_runs
        as_many = range(suspect.failed_runs, min(having, len(bad)) + 1)
        ways = sum(comb(len(bad), n) * comb(len(good), having - n) for n in as_many)
        return ways / comb(len(bad) + len(good), having)

    return tuple(suspect for suspect in suspects if chance(suspect) * len(suspects) <= _CHANCE)


def _recommendations(runs: list[Run]) -> Iterator[Recommendation]:
    slow = sum(run.duration > SLOW_SECONDS for run in runs)
    if 100 * slow > SLOW_PERCENT * len(runs):
        message = (
            f"{slow} of {len(runs)} runs took more than {SLOW_SECONDS // 60} minutes."
            " Split the task, or script its longest step."
        )
        yield Recommendation("slow", message, slow)
    failed = [run for run in runs if not run.success]
    if 100 * len(failed) >= UNRELIABLE_PERCENT * len(runs):
        issues = _common_issues(failed)
        causes = "; ".join(f"{issue.issue} ({issue.runs} of {len(failed)})" for issue in issues)
        advice = f"Check first for: {causes}." if issues else "They have no logged issue in common."
        message = f"{len(failed)} of {len(runs)} runs failed. {advice}"
        yield Recommendation("unreliable", message, len(failed), issues)
