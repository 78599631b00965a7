"""What to know before changing a file or folder: a page for each, and a tree of them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from posixpath import basename
from typing import NamedTuple

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.graph import dependents
from pensieve_docs.site.code_map import ROOT, folders_above
from pensieve_docs.site.guard_states import GuardState
from pensieve_docs.site.quoted_sentences import QuotedSentences, quote
from pensieve_docs.site.rows import Mention, Row
from pensieve_docs.site.site_contents import Lazy, Page, Site
from pensieve_docs.staleness import FileCitation, Reason

_DECIDING_LAYERS = ("maxim", "decision")
_MOST_THROUGH_PATTERNS = 20  # Notes that cite only `src/**` must not swamp every file's page.
_MOST_RESTING = 20
_MOST_UNFOLDED = 150  # A longer tree opens with its folders closed.


class CodeLink(NamedTuple):
    """A citation, as its note's page shows it."""

    text: str
    page: str  # The path of the file's page, if it has one.
    source_url: str
    is_untrue: bool


class _Untrue(NamedTuple):
    quoted: QuotedSentences
    reasons: list[Reason]


class _Item(NamedTuple):
    """One note on a file's page."""

    citation: FileCitation
    row: Row
    untrue: list[_Untrue]
    version: object  # The page quotes the note, so it depends on its text and its links.


class _Node(NamedTuple):
    """A file or folder in the tree."""

    path: str
    name: str
    page: str
    notes: int
    marks: list[str]  # Names of interface strings. A folder is untrue if its files are.
    inside: list["_Node"] | None  # None for a file.


class _Knowledge(NamedTuple):
    """All that the page of a file or folder shows."""

    entry: _Node
    source_url: str
    items: list[_Item]
    more: int
    resting: list[tuple[Mention, Mention]]  # A note, and the one on which it rests.
    more_resting: int
    guards: list[tuple[Row, list[GuardState]]]


class CodePages:
    """The notes' citations of code, and the pages made from them."""

    def __init__(self, site: Site, untrue: Mapping[str, Sequence[Reason]]) -> None:
        self._site = site
        self._publication = site.publication
        self._map = site.code_map
        self._untrue = untrue
        self._by_key: dict[str, list[FileCitation]] = {}
        for citation in self._map.citations:
            self._by_key.setdefault(citation.key, []).append(citation)

    def citations_of(self, note: Note) -> Sequence[FileCitation]:
        return self._by_key.get(note.key, ())

    def sources_of(self, note: Note) -> list[CodeLink]:
        """Return the items of the note's `sources`, as they were typed."""
        if not note.has_field("sources"):
            return []
        declared = {each.typed: each for each in self.citations_of(note) if each.declared}
        links = []
        for typed in note.listed("sources"):
            if citation := declared.get(typed.strip()):
                links.append(self._link(typed, citation))
            else:
                is_untrue = any(each.typed == typed for each in self._untrue.get(note.key, ()))
                links.append(CodeLink(typed, "", "", is_untrue))
        return links

    def cited_by(self, note: Note) -> list[CodeLink]:
        """List each file, folder and glob that the note cites, once."""
        links: dict[str, CodeLink] = {}
        for citation in self.citations_of(note):
            link = self._link(citation.path, citation)
            # Only the path is shown here, and that is still right if a name in the file has gone.
            is_untrue = link.is_untrue and citation.gone
            links.setdefault(citation.path, link._replace(is_untrue=is_untrue))
        return list(links.values())

    def guards_of(self, note: Note) -> list[GuardState]:
        return list(map(self._linked, self._map.guards.get(note.key, ())))

    def add_all(self, rows: Mapping[str, Row]) -> None:
        inside: dict[str, list[_Node]] = {}
        for path in sorted(self._map.paths - {ROOT}, reverse=True):  # A folder after its files.
            known = self._gather(path, inside.get(path, []), rows)
            inside.setdefault(next(folders_above(path)), []).append(known.entry)
            page = known.entry.page
            html = Lazy(known, partial(self._render, "code/file.html", page, known))
            self._site.add_page(Page(page, path, html, parent=self._map.top, wide=True))
        if self._map.paths:
            known = self._gather(ROOT, inside.get(ROOT, []), rows)
            tree = self._render("code/tree.html", self._map.top, known)
            title = self._publication.strings["code"]
            self._site.add_page(Page(self._map.top, title, tree, nav=25, wide=True))

    def _gather(self, path: str, inside: list[_Node], rows: Mapping[str, Row]) -> _Knowledge:
        by_note: dict[str, list[FileCitation]] = {}
        for citation in self._map.citations_at(path):
            by_note.setdefault(citation.key, []).append(citation)
        items = [self._item(path, citations, rows) for citations in by_note.values()]
        own = [item for item in items if self._map.place_of(item.citation) == path]
        wider = [item for item in items if self._map.place_of(item.citation) != path]
        wider.sort(key=lambda item: not item.untrue)
        guards = self._map.guards_at(path)
        states = [state for of_note in guards.values() for state in of_note]

        exists, is_folder = self._map.exists(path), path in self._map.folders or path == ROOT
        marks = [] if exists else ["code_gone"]
        has_untrue_files = any("code_untrue" in entry.marks for entry in inside)
        if any(state.verdict == "broken" for state in states):
            marks.append("broken")
        if exists and (has_untrue_files or any(item.untrue for item in items)):
            marks.append("code_untrue")
        inside.sort(key=lambda entry: (entry.inside is None, entry.name))
        page = self._map.page_of(path)
        entry = _Node(path, basename(path), page, len(own), marks, inside if is_folder else None)

        source_url = self._publication.source_url(path) if exists else ""
        if not is_folder and any(state.places for state in states):
            source_url = self._publication.built_url(path)  # The main branch may lack the file.
        resting = self._resting_on(by_note, rows)
        return _Knowledge(
            entry,
            source_url,
            items=own + wider[:_MOST_THROUGH_PATTERNS],
            more=len(wider[_MOST_THROUGH_PATTERNS:]),
            resting=resting[:_MOST_RESTING],
            more_resting=len(resting[_MOST_RESTING:]),
            guards=[(rows[key], list(map(self._linked, each))) for key, each in guards.items()],
        )

    def _resting_on(
        self, keys: Iterable[str], rows: Mapping[str, Row]
    ) -> list[tuple[Mention, Mention]]:
        """List what `impact` adds to the notes that cite the code, through published notes."""
        chains = dependents(self._publication.corpus, keys).values()
        shown = [chain for chain in chains if all(key in rows for key in chain)]
        return [(rows[chain[-1]].mention, rows[chain[-2]].mention) for chain in shown]

    def _item(self, path: str, citations: list[FileCitation], rows: Mapping[str, Row]) -> _Item:
        note = self._publication.notes[citations[0].key]
        version = note.revision, self._publication.link_summary.by_key[note.key].outcomes
        return _Item(citations[0], rows[note.key], self._untrue_of(note, path, citations), version)

    def _untrue_of(self, note: Note, path: str, citations: list[FileCitation]) -> list[_Untrue]:
        """Find the untrue sentences that cite the file, or name something that it has lost."""
        reasons = self._untrue.get(note.key, ())
        if not reasons:
            return []
        quote_at = partial(quote, self._publication, note)
        citing = [quote_at(each.line, each.typed) for each in citations if not each.declared]
        listed = {name for each in citations if each.declared for name in (each.typed, each.symbol)}
        found: dict[QuotedSentences, list[Reason]] = {}
        for reason in reasons:
            for line in reason.lines:
                quoted = quote_at(line, reason.typed)
                cites = any(line in each.lines and reason.typed in each.markdown for each in citing)
                is_listed = bool(reason.typed) and reason.typed in listed
                if cites or is_listed or path in (reason.path, reason.new_value):
                    found.setdefault(quoted, []).append(reason)
        return [_Untrue(quoted, list(dict.fromkeys(own))) for quoted, own in found.items()]

    def _render(self, template: str, page: str, known: _Knowledge) -> str:
        sections: dict[str, list[tuple[_Item, list[_Untrue]]]] = {"decided": [], "known": []}
        for item in known.items:
            citation, quotations = item.citation, item.untrue
            if not citation.declared:
                note = self._publication.notes[citation.key]
                quoted = quote(self._publication, note, citation.line, citation.typed)
                if not any(each.quoted.markdown in quoted.markdown for each in _worded(quotations)):
                    quotations = [_Untrue(quoted, []), *quotations]
            section = "decided" if item.row.layer in _DECIDING_LAYERS else "known"
            sections[section].append((item, quotations))
        above = reversed(list(folders_above(known.entry.path))[:-1])
        return self._site.render(
            template,
            page,
            known=known,
            sections=sections,
            tree=self._map.top,
            above=[(basename(folder), self._map.page_of(folder)) for folder in above],
            is_open=_count(known.entry) <= _MOST_UNFOLDED,
        )

    def _linked(self, state: GuardState) -> GuardState:
        places = [each._replace(page=self._map.page_of(each.path)) for each in state.places]
        return state._replace(places=places)

    def _link(self, text: str, citation: FileCitation) -> CodeLink:
        place = self._map.place_of(citation)
        is_at_the_host = place == citation.path and self._map.exists(place)
        url = self._publication.source_url(place) if is_at_the_host else ""
        return CodeLink(text, self._map.page_of(place), url, self._is_untrue(citation))

    def _is_untrue(self, citation: FileCitation) -> bool:
        """Tell whether the doctor found the path, or the symbol that goes with it, to be gone."""
        names = {citation.typed, citation.symbol} - {""}
        reasons = self._untrue.get(citation.key, ())
        return any(citation.line in each.lines and each.typed in names for each in reasons)


def _worded(quotations: list[_Untrue]) -> list[_Untrue]:
    """Leave out the entries of `sources`, which have no sentence."""
    return [each for each in quotations if each.quoted.markdown]


def _count(entry: _Node) -> int:
    return 1 + sum(map(_count, entry.inside or ()))
