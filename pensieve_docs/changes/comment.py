"""The comparison as a pull request comment: safe to publish, and never too long."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from pensieve_docs.changes.code_effects import BrokenGuard
from pensieve_docs.changes.comparison import Comparison
from pensieve_docs.changes.neighbourhood import neighbourhood
from pensieve_docs.changes.note_changes import ChangeKind, NoteChange, Retirement
from pensieve_docs.changes.outline import Section, outline
from pensieve_docs.changes.phrases import MOST_QUOTED_LINES, Phrases, headline
from pensieve_docs.changes.redaction import public
from pensieve_docs.doctor import Finding
from pensieve_docs.schema import Severity
from pensieve_docs.site.publication import Publication
from pensieve_docs.site.quoted_sentences import quote
from pensieve_docs.site.repository_links import RepositoryLinks
from pensieve_docs.staleness import Reason
from pensieve_docs.staleness.doubts import Doubt
from pensieve_docs.text import credentials
from pensieve_docs.text.budget import and_more
from pensieve_docs.text.escape import markdown_code, markdown_message, markdown_text, mermaid_label
from pensieve_docs.tools.admin.ci_pipeline import COMMENT_BYTES, UNCHANGED

_ROW_LIMITS = range(40, -1, -5)  # For each section. They are tried until the comment fits.
_PICTURE_NOTES, _PICTURE_EDGES = 16, 24  # With more, its labels are too small in a comment.
# In characters, so that one long text cannot crowd out the other rows.
_LONGEST_LABEL, _LONGEST_TITLE, _LONGEST_NAME, _LONGEST_MESSAGE = 32, 120, 200, 400

_UNPUBLISHED = "(in unpublished notes: `pensieve doctor` says where)"
_COLOURS = {"added": "#1a7f37", "removed": "#cf222e", "changed": "#9a6700"}
_SIGNS = {"added": "+ ", "removed": "− ", "changed": "~ ", "": ""}
_ARROWS = {"added": "==>", "removed": "-.->", "changed": "-->", "": "-->"}


def render_comment(comparison: Comparison) -> str:
    """Render the public part of a comparison, with as many rows as a comment has room for."""
    comment = _Comment(public(comparison))
    for most_rows in _ROW_LIMITS:
        text = "\n\n".join(comment.blocks(most_rows))
        if len(text.encode(errors="replace")) < COMMENT_BYTES:
            break
    return text


class _Comment:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._sections = outline(comparison)
        self._picture = _picture(comparison)
        self._phrases = phrases = Phrases(comparison, _code)
        self._row_of: dict[str, Callable[[Any], str]] = {
            "broken_guards": self._breach,
            "waived": phrases.waiver,
            "outdated": self._outdated,
            "in_doubt": self._doubt,
            "governing": self._governing,
            "new_findings": _finding,
            "first": self._change,
            "notes": self._change,
            "settings": _code,
            "unread_submodules": _code,
            "affected": phrases.affected,
            "citing": phrases.citing,
            "fixed_findings": _finding,
            "links_gained": phrases.link,
            "links_lost": phrases.link,
        }

    def blocks(self, most_rows: int) -> Iterator[str]:
        yield f"## Knowledge: {headline(self._comparison)}"
        yield _verdict(self._comparison)
        if self._comparison.is_empty:
            yield UNCHANGED
        for section in self._sections:
            if not section.is_folded:
                yield f"### {section.title}"
                yield self._list(section, most_rows)
        if self._picture:
            yield self._picture
        for section in self._sections:
            if section.is_folded:
                yield f"<details><summary>{section.title} ({len(section.items):,})</summary>"
                yield self._list(section, most_rows)
                yield "</details>"

    def _list(self, section: Section, most_rows: int) -> str:
        rows = list(map(self._row_of[section.name], section.items[:most_rows]))
        rows += and_more(len(section.items) - most_rows)
        return "\n".join(f"- {row}" for row in rows)

    def _change(self, change: NoteChange | Retirement) -> str:
        if isinstance(change, Retirement):
            old, new = change.note, change.successor.note
            named = f"**{change.alert.capitalize()}:** {_title(old.title)} · {_code(old.key)}"
            return f"{named} · superseded by {_title(new.title)} · {_code(new.key)}"
        what: str = change.own_alert or change.kind
        if change.kind != ChangeKind.EDITED and change.kind not in what:
            what += f" ({change.kind})"
        named = f"**{what.capitalize()}:** {_title(change.note.title)}"
        return " · ".join([named, _code(change.note.key), *self._phrases.details(change)])

    def _breach(self, broken: BrokenGuard) -> str:
        finding = broken.finding
        place = self._place(finding.path, finding.line)
        return f"{place} {_message(finding.message)}\\\n  {_message(finding.fix)}"

    def _outdated(self, reason: Reason) -> str:
        corpus, cause = self._comparison.after, self._comparison.code.causes.get(reason)
        note = corpus.notes[reason.key]
        account = _message(reason.message)
        rows = [f"{self._place(*cause)} {account}" if cause else account]
        for line in reason.lines[:MOST_QUOTED_LINES]:
            quoted = quote(self._publication, note, line, reason.typed)
            words = _code(quoted.markdown) if quoted.is_code else _message(quoted.text)
            rows.append(f"{self._place(note.path, line)}: {words or _code(reason.typed)}")
        rows += and_more(len(reason.lines) - MOST_QUOTED_LINES)
        return "\\\n  ".join(rows)

    def _place(self, path: str, line: int) -> str:
        """Name a line, with a link to it at the repository's host if that has it."""
        publication, head = self._publication, self._comparison.head
        if head:
            url = publication.repository.commit_url(head, path, line)
        else:
            url = publication.built_url(path, line)
        place = _code(f"{path}:{line}")
        return f"[{place}]({url})" if url and credentials.mask(path) == path else place

    @cached_property
    def _publication(self) -> Publication:
        corpus = self._comparison.after
        return Publication(corpus, repository=RepositoryLinks.find(corpus.project.root))

    def _doubt(self, doubt: Doubt) -> str:
        return f"{self._phrases.doubt(doubt)}:\\\n  {_message(doubt.text)}"

    def _governing(self, key: str) -> str:
        title = _title(self._comparison.after.notes[key].title)
        paths = self._phrases.names(self._comparison.code.governing[key])
        return f"{title} · {_code(key)} · for {paths}"


def _verdict(comparison: Comparison) -> str:
    report = comparison.report
    status = f"**{report.status}**"
    if failing := report.counts[Severity.MUST_FIX]:
        status += f" ({failing:,} must fix)"
    code = comparison.code
    new = len(comparison.new_findings) + len(code.broken_guards) + len(code.outdated)
    fixed = len(comparison.fixed_findings)
    sentences = [
        f"Doctor: {status}.",
        f"Findings: {new:,} new, {fixed:,} fixed.",
        f"Compared with `{comparison.base[:10]}`.",
    ]
    if comparison.withheld:
        sentences.append("Notes that are withheld before or after the change are only counted.")
    return " ".join(sentences)


def _finding(finding: Finding) -> str:
    place = _code(f"{finding.path}:{finding.line}") if finding.path else _UNPUBLISHED
    accepted = " *Accepted in the baseline.*" if finding.baselined else ""
    return f"**{finding.severity} {finding.code}** {place} {_message(finding.message)}{accepted}"


def _picture(comparison: Comparison) -> str:
    """Draw a Mermaid graph of the notes around the change. Empty if it would have no link."""
    notes, edges, left_out = neighbourhood(comparison, _PICTURE_NOTES, _PICTURE_EDGES)
    if not edges:
        return ""
    ids = {note.key: f"n{number}" for number, note in enumerate(notes)}
    lines = ["graph LR"]
    for note, mark in notes.items():
        label = mermaid_label(_SIGNS[mark] + _clipped(note.title, _LONGEST_LABEL))
        style = f":::{mark}" if mark else ""
        lines.append(f"{ids[note.key]}[{label}]{style}")
    for number, (edge, mark) in enumerate(edges.items()):
        lines.append(f"{ids[edge.source]} {_ARROWS[mark]}|{edge.relation}| {ids[edge.target]}")
        if mark:
            lines.append(f"linkStyle {number} stroke:{_COLOURS[mark]}")
    for name, colour in _COLOURS.items():
        lines.append(f"classDef {name} fill:{colour},stroke:{colour},color:#fff")

    picture = "```mermaid\n" + "\n  ".join(lines) + "\n```"
    if left_out:
        picture += f"\n\nThe picture leaves out {left_out:,} more."
    return picture


def _code(text: str) -> str:
    # Notes are masked as they are read, but this may be a file's name.
    return markdown_code(_clipped(credentials.mask(text), _LONGEST_NAME))


def _title(title: str) -> str:
    return markdown_text(_clipped(title, _LONGEST_TITLE))


def _message(message: str) -> str:
    return markdown_message(_clipped(message, _LONGEST_MESSAGE))


def _clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
