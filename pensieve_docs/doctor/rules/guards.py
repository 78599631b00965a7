"""GUARD-001 and 002: code that breaks a guard, and guards that cannot be checked."""

from collections.abc import Iterator

from pensieve_docs.corpus import Corpus
from pensieve_docs.doctor.findings import Finding, Unchecked
from pensieve_docs.guards import declared
from pensieve_docs.guards.breaches import Breach
from pensieve_docs.schema import SCHEMA


def check(corpus: Corpus) -> Iterator[Finding | Unchecked]:
    binding = declared.binding(corpus)
    if not (binding.guards or binding.problems):
        return
    from pensieve_docs.guards import work_tree

    checked = work_tree.check(corpus, binding)
    yield from map(breach_finding, checked.breaches)
    yield from map(problem_finding, checked.problems)
    if checked.unfetched:
        yield Unchecked(
            f"Guards did not check {checked.unfetched:,} file(s) that this sparse checkout of a "
            "partial clone lacks. Run `git sparse-checkout disable` to check them.",
            family="GUARD-",
        )


def breach_finding(breach: Breach) -> Finding:
    return Finding(
        "GUARD-001",
        SCHEMA.rules["GUARD-001"].severity,
        breach.path,
        breach.line,
        breach.message,
        breach.fix,
        breach.key,
        breach.subject,
    )


def problem_finding(problem: declared.Problem) -> Finding:
    return Finding(
        "GUARD-002",
        SCHEMA.rules["GUARD-002"].severity,
        problem.path,
        problem.line,
        problem.message,
        problem.fix,
        problem.key,
        subject=problem.message,
    )
