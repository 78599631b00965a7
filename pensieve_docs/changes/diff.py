"""The result of `pensieve diff`, and its text for a terminal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from click import style

from pensieve_docs.changes.comparison import Comparison
from pensieve_docs.changes.note_changes import ChangeKind, NoteChange, Retirement
from pensieve_docs.changes.outline import Section, outline
from pensieve_docs.changes.phrases import MOST_QUOTED_LINES, Phrases, headline
from pensieve_docs.doctor import Finding
from pensieve_docs.doctor.formats.text import describe
from pensieve_docs.staleness import Reason
from pensieve_docs.staleness.doubts import Doubt, quoted_prose
from pensieve_docs.text.budget import and_more
from pensieve_docs.text.escape import terminal_line

_COLOURS = {ChangeKind.ADDED: "green", ChangeKind.REMOVED: "red", ChangeKind.EDITED: "yellow"}
# A section fills about a screen, and one that only follows from the others half of that.
_MOST_ROWS, _MOST_FOLDED_ROWS = 25, 10


@dataclass(frozen=True)
class Diff:
    comparison: Comparison

    @property
    def notices(self) -> Sequence[str]:
        return self.comparison.notices

    def as_json(self) -> dict[str, Any]:
        return self.comparison.as_json()

    def as_text(self) -> str:
        return render_text(self.comparison)

    def as_markdown(self) -> str:
        """Render a pull request comment. Unlike the others, it shows nothing that is withheld."""
        from pensieve_docs.changes import comment  # It loads the site's code.

        return comment.render_comment(self.comparison)


def render_text(comparison: Comparison) -> str:
    since = f"Since {comparison.base[:10]}: {headline(comparison)}."
    if not comparison.is_empty:
        since += f" Doctor: {comparison.report.status}."
    rows = _Rows(comparison)
    return "\n\n".join([since, *map(rows.section, outline(comparison))])


class _Rows:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._phrases = phrases = Phrases(comparison, terminal_line)
        self._row_of: dict[str, Callable[[Any], str]] = {
            "broken_guards": lambda broken: _finding(broken.finding),
            "waived": phrases.waiver,
            "outdated": self._outdated,
            "in_doubt": self._doubt,
            "governing": self._governing,
            "new_findings": _finding,
            "first": self._change,
            "notes": self._change,
            "settings": terminal_line,
            "unread_submodules": terminal_line,
            "affected": phrases.affected,
            "citing": phrases.citing,
            "fixed_findings": _fixed_finding,
            "links_gained": phrases.link,
            "links_lost": phrases.link,
        }

    def section(self, section: Section) -> str:
        most = _MOST_FOLDED_ROWS if section.is_folded else _MOST_ROWS
        rows = list(map(self._row_of[section.name], section.items[:most]))
        rows += [f"{more}; the JSON lists all." for more in and_more(len(section.items) - most)]
        return "\n".join([style(section.title, bold=True), *rows]).replace("\n", "\n  ")

    def _change(self, change: NoteChange | Retirement) -> str:
        worst: str | None
        if isinstance(change, Retirement):
            kind, worst = style("replaced", fg="red"), change.alert
            details = [f"superseded by {terminal_line(change.successor.note.key)}"]
        else:
            kind = style(f"{change.kind:8}", fg=_COLOURS.get(change.kind, "cyan"))
            worst, details = change.own_alert, list(self._phrases.details(change))
        alert = style(f"  [{worst}]", fg="red", bold=True) if worst else ""
        about = " · ".join([terminal_line(change.note.title), *details])
        return f"{kind}  {terminal_line(change.note.key)}{alert}\n{'':10}{about}"

    def _outdated(self, reason: Reason) -> str:
        corpus, cause = self._comparison.after, self._comparison.code.causes.get(reason)
        note = corpus.notes[reason.key]
        lines = corpus.body(note).split("\n")
        rows = [f"{cause[0]}:{cause[1]}: {reason.message}" if cause else reason.message]
        for line in reason.lines[:MOST_QUOTED_LINES]:
            quoted = quoted_prose(lines[line - 1], reason.typed) or reason.typed
            rows.append(f"{note.key}, line {line}: {quoted}")
        rows += and_more(len(reason.lines) - MOST_QUOTED_LINES)
        return "\n  ".join(map(terminal_line, rows))

    def _doubt(self, doubt: Doubt) -> str:
        rows = [self._phrases.doubt(doubt)]
        for sign, line in ((">", doubt.text), ("-", doubt.was), ("+", doubt.now)):
            if line:
                rows.append(f"{sign} {terminal_line(line)}")
        return "\n  ".join(rows)

    def _governing(self, key: str) -> str:
        title = self._comparison.after.notes[key].title
        paths = self._phrases.names(self._comparison.code.governing[key])
        return f"{terminal_line(key)}: {terminal_line(title)}\n  for {paths}"


def _finding(finding: Finding) -> str:
    accepted = " (Accepted in the baseline.)" if finding.baselined else ""
    return describe([finding]) + accepted


def _fixed_finding(finding: Finding) -> str:
    return terminal_line(f"{finding.path}: {finding.code} {finding.message}")
