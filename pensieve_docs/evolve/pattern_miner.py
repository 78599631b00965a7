"""What the finished runs of each type of task have in common. Every claim carries its counts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from math import comb
from statistics import fmean, median
from typing import Literal

from msgspec import Struct

from pensieve_docs.corpus.layout import fold
from pensieve_docs.corpus.project import ProjectLike
from pensieve_docs.evolve import step_order
from pensieve_docs.evolve.journal import Journal, checked_type
from pensieve_docs.evolve.records import RunSummary
from pensieve_docs.evolve.values import signature

MIN_RUNS = 5  # With fewer, one run moves a share by more than any threshold below.
COMMON_PERCENT = 30  # An issue is common if this share of the runs met it.
SLOW_SECONDS = 300
SLOW_PERCENT = 30  # A type is slow if more than this share of its runs are.
UNRELIABLE_PERCENT = 20  # It is unreliable if this share of them fail.
_SIGNIFICANCE = 0.05  # The customary level, shared among the steps that are tested.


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
    """Return the patterns in the project's finished tasks, of every type or of one."""
    runs = Journal(project).runs()
    if type is None:
        return mine(runs)
    wanted = checked_type(type)
    chosen = [run for run in runs if run.type == wanted]
    if not chosen:
        return Patterns((), (Shortfall(wanted, 0),))
    return mine(chosen)


def mine(runs: Iterable[RunSummary]) -> Patterns:
    """Find the pattern of each type of run, the most frequent type first."""
    by_type = defaultdict[str, list[RunSummary]](list)
    for run in runs:
        by_type[run.type].append(run)
    found, too_few = [], []
    for name, group in sorted(by_type.items(), key=lambda item: (-len(item[1]), item[0])):
        if len(group) >= MIN_RUNS:
            found.append(_pattern(name, group))
        else:
            too_few.append(Shortfall(name, len(group)))
    return Patterns(tuple(found), tuple(too_few))


def _pattern(name: str, runs: list[RunSummary]) -> Pattern:
    good: list[list[str]] = []  # The steps of each successful run.
    bad: list[list[str]] = []
    steps = _in_one_spelling([run.steps for run in runs], _step_signature)
    for run, its_steps in zip(runs, steps, strict=True):
        (good if run.success else bad).append(its_steps)
    runs_with = _runs_with(good)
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
        step_runs={step: runs_with[step] for step in order.steps + order.unplaced},
        common_issues=_common_issues(runs),
        failure_steps=_risky_steps(good, bad),
        recommendations=tuple(_recommendations(runs)),
    )


def _step_signature(step: str) -> str:
    return fold(step).replace("_", " ").replace("-", " ")


def _in_one_spelling(runs: list[tuple[str, ...]], same: Callable[[str], str]) -> list[list[str]]:
    """Return each run's items once each, and spelled as they most often are."""
    by_signature: dict[str, str] = {}
    usual = {}
    for item, _ in _runs_with(runs).most_common():
        usual[item] = by_signature.setdefault(same(item), item)
    respelled = []
    for run in runs:
        respelled.append(list(dict.fromkeys(usual[item] for item in run)))
    return respelled


def _runs_with(runs: Iterable[Sequence[str]]) -> Counter[str]:
    """Count the runs that have each item. No run has one twice."""
    return Counter(chain.from_iterable(runs))


def _evidence(order: step_order.Order, successes: int) -> str:
    if order.steps:
        return f"{order.followed} of {successes} successful runs did all of these in this order."
    if successes < step_order.MIN_RUNS:
        needed = step_order.MIN_RUNS
        return f"Too little data: an order takes {needed} successful runs, not {successes}."
    return f"No order of steps stands out from chance in {successes} successful runs."


def _common_issues(runs: Sequence[RunSummary]) -> tuple[Issue, ...]:
    issues = _in_one_spelling([run.issues for run in runs], signature)
    common = []
    for issue, count in _runs_with(issues).most_common():
        if 100 * count >= COMMON_PERCENT * len(runs):
            common.append(Issue(issue, count))
    return tuple(common)


def _risky_steps(good: list[list[str]], bad: list[list[str]]) -> tuple[RiskyStep, ...]:
    """Return the steps that failed runs have more often than chance explains."""
    in_good = _runs_with(good)
    suspects = []
    for step, failures in _runs_with(bad).most_common(step_order.MAX_STEPS):
        is_commoner_in_failures = failures * len(good) > in_good[step] * len(bad)
        if failures > 1 and is_commoner_in_failures:
            suspects.append(RiskyStep(step, failures, in_good[step]))
    risky = []
    for suspect in suspects:
        if _chance(suspect, len(good), len(bad)) * len(suspects) <= _SIGNIFICANCE:
            risky.append(suspect)
    return tuple(risky)


def _chance(suspect: RiskyStep, successes: int, failures: int) -> float:
    """Return the chance that this many runs with the step fail by luck: Fisher's test."""
    having = suspect.failed_runs + suspect.successful_runs
    as_many_or_more = range(suspect.failed_runs, min(having, failures) + 1)
    ways = sum(comb(failures, n) * comb(successes, having - n) for n in as_many_or_more)
    return ways / comb(failures + successes, having)


def _recommendations(runs: list[RunSummary]) -> Iterator[Recommendation]:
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
