"""What a rule reports, and which findings a change adds or removes."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec import Struct

from pensieve_docs.corpus import Note
from pensieve_docs.schema import SCHEMA, Severity

_Name = tuple["Identity", Severity]
_NO_MOVES: Mapping[str, str] = {}


class Identity(NamedTuple):
    """What makes two findings the same one, however the lines around them shift."""

    code: str
    key: str
    subject: str

    def after(self, moved: Mapping[str, str]) -> "Identity":
        """Return the same finding after notes were moved from old keys to new ones."""
        key, subject = moved.get(self.key, self.key), moved.get(self.subject, self.subject)
        return Identity(self.code, key, subject)


class Finding(Struct, frozen=True, gc=False):
    code: str
    severity: Severity
    path: str
    line: int
    message: str
    fix: str
    key: str  # The note's key, or the path of a file that is not a note.
    subject: str = ""  # Which of a note's links, fields or secrets it is about.
    baselined: bool = False
    commit: str | None = None  # The one that took away what the note names.
    renamed_to: str | None = None
    lines: tuple[int, ...] = ()  # For CODE-001 and CODE-004: each that makes the statement.

    @property
    def identity(self) -> Identity:
        # A repeated id is about the id: which of its notes reports it depends on all the others.
        return Identity(self.code, "" if self.code == "FM-206" else self.key, self.subject)

    @property
    def parts(self) -> list[Identity]:
        """What the baseline and comparisons match, one by one, so that none hides another."""
        if self.code != "FM-405":
            return [self.identity]
        return [Identity(self.code, self.key, section) for section in self.subject.split(", ")]

    @property
    def blames_code(self) -> bool:
        return SCHEMA.rules[self.code].blames_code

    @property
    def fixable(self) -> bool:
        return SCHEMA.rules[self.code].fixable


class Unchecked(NamedTuple):
    """Something that a rule could not look at, such as history in a shallow clone."""

    reason: str
    family: str = "CODE-"  # How the codes of those rules start.


def in_note(
    code: str, note: Note, line: int, message: str, *, subject: str = "", fix: str = ""
) -> Finding:
    """Make a finding in a note, with the severity that the rule has for such a note."""
    fix = fix or SCHEMA.rules[code].fix
    return Finding(code, _severity(code, note), note.path, line, message, fix, note.key, subject)


def _severity(code: str, note: Note) -> Severity:
    rule = SCHEMA.rules[code]
    if not note.included:
        return Severity.MUST_FIX if note.layer in rule.must_fix_in else rule.severity
    # Including a team's documents must not fail its CI, unless they would publish a credential.
    if rule.severity == Severity.MUST_FIX and code != "SEC-001":
        return Severity.SHOULD_FIX
    return rule.severity


def in_file(
    code: str, path: str, message: str, *, line: int | None = 1, subject: str = "", fix: str = ""
) -> Finding:
    """Make a finding in a file that is not a note."""
    rule = SCHEMA.rules[code]
    return Finding(code, rule.severity, path, line or 1, message, fix or rule.fix, path, subject)


def added_findings(
    before: Iterable[Finding], after: Iterable[Finding], moved: Mapping[str, str] = _NO_MOVES
) -> list[Finding]:
    """Return the findings that only `after` has. `moved` maps notes' old keys to their new ones."""
    return _unmatched(after, _NO_MOVES, before, moved)


def removed_findings(
    before: Iterable[Finding], after: Iterable[Finding], moved: Mapping[str, str] = _NO_MOVES
) -> list[Finding]:
    """Return the findings that only `before` has."""
    return _unmatched(before, moved, after, _NO_MOVES)


def _unmatched(
    findings: Iterable[Finding],
    moved: Mapping[str, str],
    others: Iterable[Finding],
    others_moved: Mapping[str, str],
) -> list[Finding]:
    """Return the `findings` that `others` lack, on whatever line. Each other matches once."""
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
