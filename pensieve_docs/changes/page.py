"""What a preview adds to the site: the Changes page, and a banner on each changed note."""

import re
from collections.abc import Container, Sequence
from dataclasses import replace
from html import escape
from typing import Any, NamedTuple

from markupsafe import Markup

from pensieve_docs.changes.comparison import Comparison
from pensieve_docs.changes.neighbourhood import neighbourhood
from pensieve_docs.changes.notes import NoteChange
from pensieve_docs.changes.redaction import discreet
from pensieve_docs.changes.redline import redline
from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.schema import FIELD_SCHEMAS
from pensieve_docs.site import Site
from pensieve_docs.site.attachments import add_attachments
from pensieve_docs.site.body import body_html
from pensieve_docs.site.contents import Page
from pensieve_docs.site.graph import Edge, Node, embed_graph
from pensieve_docs.site.publication import Publication

PATH = "changes"

_NAV_RANK = 5
_PER_PAGE = 40
_SHOWN_FIELDS = FIELD_SCHEMAS.keys() - {"supersedes"}
_MOST_ROWS = 100
_GRAPH_NOTES, _GRAPH_EDGES = 200, 600
# Many notes share the page, so their ids would clash. This reads sanitised HTML only.
_ANCHORS = re.compile(
    r'<a class="headerlink"[^<>]*>¶</a>| (?:id="|name="|href="#)[^"<>]*"(?=[^<>]*>)'
)
_HEADING = re.compile(r"(?<=<h)[1-6]\b|(?<=</h)[1-6]\b")


class _Entry(NamedTuple):
    """A change, and where on the Changes pages it is shown in full."""

    change: NoteChange
    page: str
    anchor: str


def add_changes(site: Site, comparison: Comparison) -> None:
    """`comparison` must be public, and its head the site's corpus."""
    entries = [
        _Entry(change, _page_path(index // _PER_PAGE + 1), f"c-{_name(change.note)}")
        for index, change in enumerate(comparison.changes)
    ]
    by_path = {entry.change.new.path: entry for entry in entries if entry.change.new}

    def banner(note: Note) -> str:
        entry = by_path.get(note.path)
        return site.render("changes/banner.html", note.key, entry=entry) if entry else ""

    site.fill("banner", banner)
    site.add_stylesheet("changes/changes.css")

    texts = _Texts(site, comparison)
    pager = [(n, _page_path(n)) for n in range(1, max(len(entries) - 1, 0) // _PER_PAGE + 2)]
    for number, path in pager:
        own = entries[(number - 1) * _PER_PAGE : number * _PER_PAGE]
        html = site.render(
            "changes/page.html",
            path,
            summary=_summary(site, comparison, entries) if number == 1 else "",
            articles=[(e, _fields(e.change), texts.of(e.change, path)) for e in own],
            pages=_pages(site),
            pager=pager,
            number=number,
        )
        place: dict[str, Any] = {"nav": _NAV_RANK} if number == 1 else {"parent": PATH}
        site.add_page(Page(path, site.publication.strings["changes"], html, wide=True, **place))


def _summary(site: Site, comparison: Comparison, entries: Sequence[_Entry]) -> Markup:
    report, publication = site.examine(), site.publication
    notes, edges, left_out = neighbourhood(comparison, _GRAPH_NOTES, _GRAPH_EDGES)
    urls = {note: publication.url(note.key) for note in notes if note.key in _pages(site)}
    nodes = [
        Node(note.key, note.title, note.layer, urls.get(note, ""), note.tags, change=mark)
        for note, mark in notes.items()
    ]
    lines = [Edge(*edge, mark) for edge, mark in edges.items()]
    return Markup(
        site.render(
            "changes/summary.html",
            PATH,
            comparison=comparison,
            entries=entries,
            status=report.status,
            failures=discreet(report.failures("must-fix"), comparison.before, comparison.after),
            graph=Markup(embed_graph(site, PATH, nodes, lines)) if nodes else "",
            left_out=left_out,
            notes={e.change.note.key: e.change.note for e in entries} | dict(publication.notes),
            pages=_pages(site),
            most=_MOST_ROWS,
        )
    )


class _Texts:
    """Renders a note's body before and after. Only what the head publishes can be linked to."""

    def __init__(self, site: Site, comparison: Comparison) -> None:
        self._after = site.publication
        self._before = replace(site.publication, corpus=comparison.before)
        self._attachments = add_attachments(site)
        self._pages = _pages(site)

    def of(self, change: NoteChange, at: str) -> Markup:
        """Empty if a note that is on both sides reads the same."""
        old, new = self._body(self._before, change.old, at), self._body(self._after, change.new, at)
        if change.old and change.new:
            return Markup(redline(old, new, self._after.strings["changes_unchanged"]))
        return Markup(old or new)

    def _body(self, publication: Publication, note: Note | None, at: str) -> str:
        if not note:
            return ""
        html = body_html(publication, note, at=at, pages=self._pages, attachments=self._attachments)
        return _HEADING.sub(lambda level: str(min(int(level[0]) + 2, 6)), _ANCHORS.sub("", html))


def _fields(change: NoteChange) -> dict[str, Markup]:
    """Only the values that a note's page could show. `supersedes` may name a withheld note."""

    def html(value: object) -> str:
        return escape(", ".join(map(str, value)) if isinstance(value, list) else str(value or ""))

    return {
        name: Markup(redline(html(old), html(new), "") if name in _SHOWN_FIELDS else "")
        for name, (old, new) in change.fields.items()
    }


def _pages(site: Site) -> Container[str]:
    """The keys that have a page."""
    return site.publication.notes if site.has_note_pages else ()


def _page_path(number: int) -> str:
    return PATH if number == 1 else f"{PATH}/{number}"


def _name(note: Note) -> str:
    return revision_of(note.path.encode())[:10]
