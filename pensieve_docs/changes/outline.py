"""The order in which a reviewer reads a comparison, in the terminal, the comment or the preview."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pensieve_docs.changes.comparison import Comparison
from pensieve_docs.changes.note_changes import NoteChange, alerted
from pensieve_docs.doctor import Finding
from pensieve_docs.schema import Severity

_BROKEN_LINK_CODES = ("GRAPH-001", "GRAPH-005", "GRAPH-006")
_UNREAD = "Submodules that changed, and need checking out with their history to be compared"


class Section(NamedTuple):
    name: str  # The preview's heading is the string `changes_<name>`.
    title: str
    items: Sequence[Any]
    is_folded: bool = False  # It only follows from the other sections.


def outline(comparison: Comparison) -> list[Section]:
    """Return the sections that have items, the worst first."""
    code, changes = comparison.code, reading_order(comparison)
    of_code = [
        Section("broken_guards", "Guards that this branch breaks", code.broken_guards),
        Section("waived", "Breaches that this branch waives", comparison.waived),
        Section("outdated", "Lines of notes that it makes untrue", code.outdated),
        Section("in_doubt", "Paragraphs to check (advice only)", code.in_doubt),
        Section("governing", "Decisions that govern the changed files", list(code.governing)),
    ]
    of_notes = [
        Section("first", "Read first", alerted(changes)),
        Section("notes", "Notes", [change for change in changes if not change.own_alert]),
    ]

    distinct = dict.fromkeys(comparison.new_findings)  # Those of withheld notes read alike.
    findings = sorted(distinct, key=lambda finding: not _breaks_something(finding))
    new_findings = Section("new_findings", "New findings", findings)
    if any(map(_breaks_something, findings)):
        of_notes.insert(0, new_findings)
    else:
        of_notes.append(new_findings)

    named_above = {*code.governing, *(reason.key for reason in code.outdated)}
    named_above.update(doubt.key for doubt in code.in_doubt)
    citing = [key for key in comparison.citing if key not in named_above]
    others = [
        Section("settings", "Changed settings", comparison.settings),
        Section("unread_submodules", _UNREAD, comparison.unread_submodules),
        Section("affected", "Notes that depend on what changed", list(comparison.affected), True),
        Section("citing", "Notes that cite changed code", citing, True),
        Section("fixed_findings", "Fixed findings", comparison.fixed_findings, True),
        Section("links_gained", "Links gained", comparison.links_gained, True),
        Section("links_lost", "Links lost", comparison.links_lost, True),
    ]
    return [section for section in (*of_code, *of_notes, *others) if section.items]


def reading_order(comparison: Comparison) -> list[NoteChange]:
    """Sort the changes: those with an alert, those that break something, then the routine ones."""
    broken = {finding.path for finding in comparison.new_findings if _breaks_something(finding)}

    def is_routine(change: NoteChange) -> bool:
        return not change.alert and change.note.path not in broken

    return sorted(comparison.own_changes, key=is_routine)


def _breaks_something(finding: Finding) -> bool:
    return finding.severity == Severity.MUST_FIX or finding.code in _BROKEN_LINK_CODES
