"""The comparison as a pull request comment: safe to publish, and never too long."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from pensieve_docs.changes.comparison import Comparison
from pensieve_docs.changes.formats import phrases
from pensieve_docs.changes.neighbourhood import neighbourhood
from pensieve_docs.changes.notes import Kind, NoteChange
from pensieve_docs.changes.redaction import public
from pensieve_docs.corpus.graph import Edge
from pensieve_docs.doctor import Finding
from pensieve_docs.schema import Severity
from pensieve_docs.text import credentials
from pensieve_docs.text.escape import markdown_code, markdown_message, markdown_text, mermaid_label
from pensieve_docs.text.lists import and_more
from pensieve_docs.tools.ci_contract import COMMENT_BYTES, UNCHANGED

Item = TypeVar("Item")

_MOST_ROWS = 40
_PICTURE_NOTES, _PICTURE_EDGES = 16, 24
_COLOURS = {"added": "#1a7f37", "removed": "#cf222e", "changed": "#9a6700"}
_SIGNS = {"added": "+ ", "removed": "− ", "changed": "~ ", "": ""}


def render(comparison: Comparison) -> str:
    comparison = public(comparison)
    picture = _picture(comparison)
    drafts = ("\n\n".join(_blocks(comparison, picture, rows)) for rows in range(_MOST_ROWS, -1, -5))
    return next(draft for draft in drafts if len(draft.encode(errors="replace")) < COMMENT_BYTES)


def _blocks(comparison: Comparison, picture: str, most_rows: int) -> Iterator[str]:
    def listed(items: Sequence[Item], row: Callable[[Item], str]) -> str:
        rows = [*map(row, items[:most_rows]), *and_more(len(items) - most_rows)]
        return "\n".join(f"- {each}" for each in rows)

    def shown(title: str, items: Sequence[Item], row: Callable[[Item], str]) -> list[str]:
        return [f"### {title}", listed(items, row)] if items else []

    def folded(title: str, items: Sequence[Item], row: Callable[[Item], str]) -> list[str]:
        opening = f"<details><summary>{title} ({len(items):,})</summary>"
        return [opening, listed(items, row), "</details>"] if items else []

    def affected(key: str) -> str:
        return f"{_code(key)} {phrases.route(comparison.affected[key], _code)}"

    def citing(key: str) -> str:
        return f"{_code(key)} cites {phrases.names(comparison.citing[key], _code)}"

    yield f"## Knowledge: {phrases.headline(comparison)}"
    yield _verdict(comparison)
    if comparison.is_empty:
        yield UNCHANGED
    yield from shown("Read first", [c for c in comparison.changes if c.alert], _change)
    yield from shown("Notes", [c for c in comparison.changes if not c.alert], _change)
    yield from shown("New findings", comparison.new_findings, _finding)
    yield from shown("Notes that cite changed code", list(comparison.citing), citing)
    if picture:
        yield picture
    yield from folded("Notes that depend on what changed", list(comparison.affected), affected)
    yield from folded("Fixed findings", comparison.fixed_findings, _finding)
    yield from folded("Links gained", comparison.links_gained, _link)
    yield from folded("Links lost", comparison.links_lost, _link)


def _verdict(comparison: Comparison) -> str:
    report = comparison.report
    failing = report.counts[Severity.MUST_FIX]
    withheld = " Notes with `publish: false` before or after the change are only counted."
    return (
        f"Doctor: **{report.status}**{f' ({failing:,} must fix)' if failing else ''}. "
        f"Findings: {len(comparison.new_findings):,} new, "
        f"{len(comparison.fixed_findings):,} fixed. "
        f"Compared with `{comparison.base[:10]}`.{withheld if comparison.withheld else ''}"
    )


def _change(change: NoteChange) -> str:
    what: str = change.alert or change.kind
    if change.kind != Kind.EDITED and change.kind not in what:
        what += f" ({change.kind})"
    named = f"**{what.capitalize()}:** {markdown_text(_clipped(change.note.title, 120))}"
    return " · ".join([named, _code(change.note.key), *phrases.details(change, _code)])


def _finding(finding: Finding) -> str:
    place = _code(f"{finding.path}:{finding.line}") if finding.path else "(in an unpublished note)"
    return (
        f"**{finding.severity} {finding.code}** {place} "
        f"{markdown_message(_clipped(finding.message, 400))}"
        f"{' *Accepted in the baseline.*' if finding.baselined else ''}"
    )


def _link(link: Edge) -> str:
    return f"{_code(link.source)} {link.relation} {_code(link.target)}"


def _picture(comparison: Comparison) -> str:
    notes, edges, left_out = neighbourhood(comparison, _PICTURE_NOTES, _PICTURE_EDGES)
    if not edges:
        return ""
    ids = {note.key: f"n{number}" for number, note in enumerate(notes)}
    lines = ["graph LR"]
    for note, mark in notes.items():
        label = mermaid_label(_SIGNS[mark] + _clipped(note.title, 32))
        lines.append(f"{ids[note.key]}[{label}]{f':::{mark}' if mark else ''}")
    for number, ((source, relation, target), mark) in enumerate(edges.items()):
        arrow = {"added": "==>", "removed": "-.->"}.get(mark, "-->")
        lines.append(f"{ids[source]} {arrow}|{relation}| {ids[target]}")
        lines += [f"linkStyle {number} stroke:{_COLOURS[mark]}"] if mark else []
    lines += (f"classDef {mark} fill:{c},stroke:{c},color:#fff" for mark, c in _COLOURS.items())
    more = f"\n\nThe picture leaves out {left_out:,} more." if left_out else ""
    return "```mermaid\n" + "\n  ".join(lines) + f"\n```{more}"


def _code(text: str) -> str:
    return markdown_code(_clipped(credentials.mask(text), 200))  # It may be a file's name.


def _clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
