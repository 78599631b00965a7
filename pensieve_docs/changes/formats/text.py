"""The comparison for a terminal."""

from click import style

from pensieve_docs.changes.comparison import Comparison
from pensieve_docs.changes.formats import phrases
from pensieve_docs.changes.notes import Kind, NoteChange
from pensieve_docs.doctor.formats.text import describe
from pensieve_docs.text.escape import terminal_text
from pensieve_docs.text.lists import and_more

_COLOURS = {Kind.ADDED: "green", Kind.REMOVED: "red", Kind.EDITED: "yellow"}
_MOST_ROWS = 25  # Of what follows from the changes. The changes themselves are all listed.


def render(comparison: Comparison) -> str:
    since = f"Since {comparison.base[:10]}: {phrases.headline(comparison)}."
    if comparison.is_empty:
        return since
    changes = comparison.changes
    sections = {
        "Read first": [_change(change) for change in changes if change.alert],
        "Notes": [_change(change) for change in changes if not change.alert],
        "New findings": [
            describe([finding]) + " (Accepted in the baseline.)" * finding.baselined
            for finding in comparison.new_findings
        ],
        "Fixed findings": _few(
            [f"{f.path}: {f.code} {f.message}" for f in comparison.fixed_findings]
        ),
        "Links gained": _few([" ".join(link) for link in comparison.links_gained]),
        "Links lost": _few([" ".join(link) for link in comparison.links_lost]),
        "Notes that depend on what changed": _few(
            [f"{key} {phrases.route(via, str)}" for key, via in comparison.affected.items()]
        ),
        "Notes that cite changed code": _few(
            [f"{key} cites {phrases.names(paths, str)}" for key, paths in comparison.citing.items()]
        ),
    }
    parts = [
        "\n  ".join([style(title, bold=True), *(row.replace("\n", "\n  ") for row in rows)])
        for title, rows in sections.items()
        if rows
    ]
    return "\n\n".join([f"{since} Doctor: {comparison.report.status}.", *parts])


def _change(change: NoteChange) -> str:
    kind = style(f"{change.kind:8}", fg=_COLOURS.get(change.kind, "cyan"))
    alert = style(f"  [{change.alert}]", fg="red", bold=True) if change.alert else ""
    about = " · ".join([change.note.title, *phrases.details(change, str)])
    return f"{kind}  {terminal_text(change.note.key)}{alert}\n{'':10}{terminal_text(about)}"


def _few(rows: list[str]) -> list[str]:
    more = (f"{line}; `--format json` lists all." for line in and_more(len(rows) - _MOST_ROWS))
    return [*map(terminal_text, rows[:_MOST_ROWS]), *more]
