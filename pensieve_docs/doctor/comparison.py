"""Comparing two sets of findings, such as those before and after a change."""

from collections import Counter
from collections.abc import Iterable, Mapping

from pensieve_docs.doctor.findings import Finding, Identity
from pensieve_docs.schema import Severity

_Name = tuple[Identity, Severity]
_NO_MOVES: Mapping[str, str] = {}


def added(
    before: Iterable[Finding], after: Iterable[Finding], moved: Mapping[str, str] = _NO_MOVES
) -> list[Finding]:
    """The findings that only `after` has. `moved` maps notes' old keys to their new ones."""
    return _unmatched(after, _NO_MOVES, before, moved)


def removed(
    before: Iterable[Finding], after: Iterable[Finding], moved: Mapping[str, str] = _NO_MOVES
) -> list[Finding]:
    """The findings that only `before` has."""
    return _unmatched(before, moved, after, _NO_MOVES)


def _unmatched(
    findings: Iterable[Finding],
    moved: Mapping[str, str],
    others: Iterable[Finding],
    others_moved: Mapping[str, str],
) -> list[Finding]:
    """A finding follows its note, and has no fixed line. Each of `others` matches only once."""
    spare = Counter[_Name]()
    for other in others:
        spare.update(_names(other, others_moved))
    unmatched = []
    for finding in findings:
        names = _names(finding, moved)
        spare.subtract(names)
        if any(spare[name] < 0 for name in names):
            unmatched.append(finding)
    return unmatched


def _names(finding: Finding, moved: Mapping[str, str]) -> list[_Name]:
    return [(part.after(moved), finding.severity) for part in finding.parts]
