"""What a preview adds to the site: the Changes pages, and a banner on each changed note."""

import math
from collections.abc import Container, Iterator
from typing import NamedTuple

from markupsafe import Markup

from pensieve_docs.changes.comparison import Comparison
from pensieve_docs.changes.marked_texts import MarkedTexts, marked_fields
from pensieve_docs.changes.neighbourhood import neighbourhood
from pensieve_docs.changes.note_changes import NoteChange
from pensieve_docs.changes.outline import outline, reading_order
from pensieve_docs.changes.phrases import MOST_QUOTED_LINES
from pensieve_docs.changes.redaction import redact_findings
from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.site import Site
from pensieve_docs.site.graph_page import embed_graph
from pensieve_docs.site.network import NetworkEdge, NetworkNode
from pensieve_docs.site.quoted_sentences import quote
from pensieve_docs.site.site_contents import Page
from pensieve_docs.staleness import Reason

PATH = "changes"

_NAV_RANK = 5  # Before every other page but the home page.
_NOTES_ON_A_PAGE = 40  # Each is shown in full, so more would make the page slow to open.
_MOST_ROWS = 100  # In one list of the summary.
_GRAPH_NOTES, _GRAPH_EDGES = 200, 600  # Past this the graph shows nothing but a tangle.


class _Address(NamedTuple):
    """Where on the Changes pages a change is shown in full."""

    page: str
    anchor: str


def add_changes(site: Site, comparison: Comparison) -> None:
    """Add the Changes pages and banners. `comparison` must be public, and its head the site's."""
    pages = _ChangesPages(site, comparison)
    site.add_stylesheet("changes/changes.css")
    site.fill("banner", pages.banner)
    pages.add()


class _ChangesPages:
    def __init__(self, site: Site, comparison: Comparison) -> None:
        self._site = site
        self._comparison = comparison
        # The keys that have a page of their own.
        self._linkable: Container[str] = site.publication.notes if site.has_note_pages else ()
        self._addresses: dict[NoteChange, _Address] = {}
        for index, change in enumerate(reading_order(comparison)):
            anchor = f"c-{revision_of(change.note.path.encode())[:10]}"
            self._addresses[change] = _Address(_page_path(index // _NOTES_ON_A_PAGE + 1), anchor)
        self._by_path = {change.new.path: change for change in self._addresses if change.new}

    def banner(self, note: Note) -> str:
        change = self._by_path.get(note.path)
        if not change:
            return ""
        address = self._addresses[change]
        return self._site.render("changes/banner.html", note.key, change=change, address=address)

    def add(self) -> None:
        site, title = self._site, self._site.publication.strings["changes"]
        texts = MarkedTexts(site, self._comparison, self._linkable)
        page_count = max(1, math.ceil(len(self._addresses) / _NOTES_ON_A_PAGE))
        pager = [(number, _page_path(number)) for number in range(1, page_count + 1)]
        for number, path in pager:
            articles = []
            for change, address in self._addresses.items():
                if address.page == path:
                    text = texts.text_of(change, path)
                    fields = marked_fields(change, site.publication.strings)
                    articles.append((change, address.anchor, fields, text))
            html = site.render(
                "changes/page.html",
                path,
                summary=self._summary() if path == PATH else "",
                articles=articles,
                followers=self._comparison.followers,
                pages=self._linkable,
                pager=pager,
                number=number,
            )
            if path == PATH:
                site.add_page(Page(path, title, html, wide=True, nav=_NAV_RANK))
            else:
                site.add_page(Page(path, title, html, wide=True, parent=PATH))

    def _summary(self) -> Markup:
        comparison, report = self._comparison, self._site.examine()
        # The branch's own breaches open the page, so they need no second mention.
        listed = {finding.identity for finding, _ in comparison.code.broken_guards}
        failures = [each for each in report.failures("must-fix") if each.identity not in listed]
        failures = redact_findings(failures, comparison.before, comparison.after)
        notes = {change.note.key: change.note for change in comparison.changes}
        notes.update(self._site.publication.notes)
        graph, left_out = self._graph()
        html = self._site.render(
            "changes/summary.html",
            PATH,
            comparison=comparison,
            sections=outline(comparison),
            addresses=self._addresses,
            status=report.status,
            failures=list(dict.fromkeys(failures)),
            graph=graph,
            left_out=left_out,
            notes=notes,
            pages=self._linkable,
            most=_MOST_ROWS,
            address_of=self._address_of,
            untrue_lines=self._untrue_lines,
        )
        return Markup(html)

    def _address_of(self, path: str, line: int) -> str:
        """Return where a line of code can be read: at the host, or else on its file's page."""
        site, publication = self._site, self._site.publication
        url = publication.built_url(path, line)
        if not url and site.has_note_pages and path in site.code_map.paths:
            return publication.root_from(PATH) + publication.url(site.code_map.page_of(path))
        return url

    def _untrue_lines(self, reason: Reason) -> Iterator[tuple[int, str, Markup]]:
        """Yield each line's number, its address and its words."""
        publication = self._site.publication
        note = publication.notes[reason.key]
        for line in reason.lines[:MOST_QUOTED_LINES]:
            address = publication.built_url(note.path, line)
            if not address and note.key in self._linkable:
                above = [each.anchor for each in note.headings if each.line <= line]
                section = f"#{above[-1]}" if above else ""
                address = publication.root_from(PATH) + publication.url(note.key) + section
            yield line, address, quote(publication, note, line, reason.typed).html

    def _graph(self) -> tuple[Markup, int]:
        """Render the graph around the change, and how many notes it leaves out."""
        notes, edges, left_out = neighbourhood(self._comparison, _GRAPH_NOTES, _GRAPH_EDGES)
        if not notes:
            return Markup(), left_out
        nodes = []
        for note, mark in notes.items():
            url = self._site.publication.url(note.key) if note.key in self._linkable else ""
            nodes.append(NetworkNode(note.key, note.title, note.layer, url, note.tags, change=mark))
        lines = [NetworkEdge(*edge, mark) for edge, mark in edges.items()]
        return Markup(embed_graph(self._site, PATH, nodes, lines)), left_out


def _page_path(number: int) -> str:
    return PATH if number == 1 else f"{PATH}/{number}"
