"""A page for each source file that notes cite, and a tree of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from pensieve_docs import history
from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.history import FileCitation, Reason
from pensieve_docs.site.contents import Lazy, Page, Site
from pensieve_docs.site.guard_states import GuardState
from pensieve_docs.site.quotations import quoted_line
from pensieve_docs.site.rows import Row
from pensieve_docs.text import globs

PATH = "code"

_DECIDING_LAYERS = ("maxim", "decision")
_MOST_FILES_UNFOLDED = 150  # A longer tree opens with its folders closed.


class CodeLink(NamedTuple):
    """A citation, as its note's page shows it."""

    text: str
    page: str  # The path of the file's page, if it has one.
    source_url: str
    is_untrue: bool


class _Leaf(NamedTuple):
    name: str
    page: str
    notes: int
    is_gone: bool
    has_untrue: bool


@dataclass
class _Folder:
    folders: dict[str, "_Folder"] = field(default_factory=dict)
    files: list[_Leaf] = field(default_factory=list)


def page_of(citation: FileCitation) -> str:
    """The path of the page about what `citation` names."""
    if citation.is_pattern:  # A glob is no file name on every system.
        return f"{PATH}/~{digest(citation.path)[:10]}"
    parts = []
    for part in citation.path.split("/"):
        # Hosts drop hidden files, and `index.html` is the page of the folder above.
        needs_escape = part.startswith((".", "~")) or part.lower() == "index.html"
        parts.append(f"~{part}" if needs_escape else part)
    return "/".join([PATH, *parts])


class CodePages:
    def __init__(self, site: Site, stale: Mapping[str, Sequence[Reason]]) -> None:
        self._site = site
        self._publication = publication = site.publication
        self._stale = stale
        self._by_key: dict[str, list[FileCitation]] = {}
        self._by_path: dict[str, list[FileCitation]] = {}
        for citation in history.file_citations(publication.corpus):
            if citation.key in publication.notes and citation.path.isprintable():
                self._by_key.setdefault(citation.key, []).append(citation)
                self._by_path.setdefault(citation.path, []).append(citation)
        # A citation of a file that has moved is gone too, but its path is where the file is now.
        self._gone = set()
        for path, citations in self._by_path.items():
            if all(each.gone for each in citations) and not publication.corpus.tree.locate(path):
                self._gone.add(path)

    def citations_of(self, note: Note) -> Sequence[FileCitation]:
        return self._by_key.get(note.key, ())

    def sources_of(self, note: Note) -> list[CodeLink]:
        """The items of the note's `sources`, as they were typed."""
        if "sources" not in note.fields:
            return []
        declared = {each.typed: each for each in self.citations_of(note) if each.declared}
        links = []
        for typed in note.listed("sources"):
            if citation := declared.get(typed.strip()):
                links.append(self._link(typed, citation))
            else:
                is_untrue = any(each.typed == typed for each in self._stale.get(note.key, ()))
                links.append(CodeLink(typed, "", "", is_untrue))
        return links

    def cited_by(self, note: Note) -> list[CodeLink]:
        """Each file, folder and glob that the note cites, once."""
        links: dict[str, CodeLink] = {}
        for citation in self.citations_of(note):
            links.setdefault(citation.path, self._link(citation.path, citation))
        return list(links.values())

    def add_all(self, rows: Mapping[str, Row], guards: Mapping[str, Sequence[GuardState]]) -> None:
        if not self._by_path:
            return
        files = sorted(path for path, cited in self._by_path.items() if not cited[0].is_pattern)
        covering: dict[str, list[FileCitation]] = {}
        for path, citations in self._by_path.items():
            if citations[0].is_pattern:
                for file in globs.covered(path, files):
                    covering.setdefault(file, []).extend(citations)
        for path, citations in self._by_path.items():
            self._add_page([*citations, *covering.get(path, ())], rows, guards)
        self._add_tree()

    def _add_page(
        self,
        citations: Sequence[FileCitation],
        rows: Mapping[str, Row],
        guards: Mapping[str, Sequence[GuardState]],
    ) -> None:
        """The first of `citations` names the page's subject. Broader ones follow."""
        subject = citations[0]
        best: dict[str, FileCitation] = {}
        for citation in citations:
            if citation.key not in best or self._is_untrue(citation):
                best[citation.key] = citation
        items = [(each, rows[each.key], self._is_untrue(each)) for each in best.values()]
        guarding = []
        for key, states in guards.items():
            if own := [state for state in states if _guards(state, subject)]:
                guarding.append(
                    (rows[key].mention, [_in_file(state, subject.path) for state in own])
                )
        revisions = [self._publication.notes[key].revision for key in best]
        make = partial(self._render, subject, items, guarding)
        html = Lazy((subject.path in self._gone, items, guarding, revisions), make)
        self._site.add_page(Page(page_of(subject), subject.path, html, parent=PATH, wide=True))

    def _render(
        self,
        subject: FileCitation,
        items: Sequence[tuple[FileCitation, Row, bool]],
        guarding: object,
    ) -> str:
        corpus = self._publication.corpus
        sections: dict[str, list[object]] = {"decided": [], "known": []}
        for citation, row, is_untrue in items:
            quotation = quoted_line(corpus, corpus.notes[citation.key], citation.line)
            section = "decided" if row.layer in _DECIDING_LAYERS else "known"
            sections[section].append((citation, row, quotation, is_untrue))
        return self._site.render(
            "code/file.html",
            page_of(subject),
            subject=subject,
            is_gone=subject.path in self._gone,
            link=self._link(subject.path, subject).source_url,
            sections=sections,
            guarding=guarding,
        )

    def _add_tree(self) -> None:
        top = _Folder()
        for path, citations in sorted(self._by_path.items()):
            first = citations[0]
            *folders, name = path.removesuffix("/").split("/")
            folder = top
            for part in folders:
                folder = folder.folders.setdefault(part, _Folder())
            notes = len({citation.key for citation in citations})
            has_untrue = any(map(self._is_untrue, citations))
            folder.files.append(_Leaf(name, page_of(first), notes, path in self._gone, has_untrue))
        total = len(self._by_path)
        is_open = total <= _MOST_FILES_UNFOLDED
        html = self._site.render("code/tree.html", PATH, top=top, total=total, is_open=is_open)
        self._site.add_page(Page(PATH, self._publication.strings["code"], html, nav=25, wide=True))

    def _link(self, text: str, citation: FileCitation) -> CodeLink:
        is_at_the_host = citation.path not in self._gone and not set(citation.path) & set("*?[{")
        url = self._publication.source_url(citation.path) if is_at_the_host else ""
        return CodeLink(text, page_of(citation), url, self._is_untrue(citation))

    def _is_untrue(self, citation: FileCitation) -> bool:
        """Whether the doctor found the path, or the symbol that goes with it, to be gone."""
        for reason in self._stale.get(citation.key, ()):
            is_on_the_line = citation.line in (reason.line, *reason.lines)
            if (
                is_on_the_line
                and reason.typed
                and reason.typed in (citation.typed, citation.symbol)
            ):
                return True
        return False


def _guards(state: GuardState, subject: FileCitation) -> bool:
    if not state.guard or state.verdict == "inactive" or subject.is_pattern:
        return False
    return state.guard.covers(subject.path)


def _in_file(state: GuardState, path: str) -> GuardState:
    """The state of a guard as far as one file goes."""
    breaches = [place for place in state.breaches if place[0] == path]
    verdict = "holds" if state.verdict == "broken" and not breaches else state.verdict
    return GuardState(state.guard, verdict, breaches)
