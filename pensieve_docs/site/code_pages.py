"""A page for each source file that notes cite, and a tree of them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from pensieve_docs.corpus import Corpus, Note, hidden_text
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.corpus.markdown import Document
from pensieve_docs.site.guard_states import GuardState
from pensieve_docs.site.rows import Mention, Row
from pensieve_docs.site.sanitiser import plain_text
from pensieve_docs.site.site_contents import Lazy, Page, Site
from pensieve_docs.staleness import FileCitation, Reason, Scan
from pensieve_docs.text import globs

_FOLDER = "code"
_SPARE_FOLDER = "pages/code"  # For a site whose other docs have a `code` of their own.

_DECIDING_LAYERS = ("maxim", "decision")
_MOST_THROUGH_PATTERNS = 20  # Notes that cite only `src/**` must not swamp every file's page.
_MOST_FILES_UNFOLDED = 150  # A longer tree opens with its folders closed.

_LONGEST_QUOTATION = 400  # Characters: a long sentence, not a whole paragraph on one line.
_CODE_SPAN = re.compile(r"<code>(.*?)</code>", re.DOTALL)
_CELL_BORDER = re.compile(r"\s*(?<!\\)\|\s*")


class CodeLink(NamedTuple):
    """A citation, as its note's page shows it."""

    text: str
    page: str  # The path of the file's page, if it has one.
    source_url: str
    is_untrue: bool


class _Item(NamedTuple):
    """One note on a file's page."""

    citation: FileCitation
    row: Row
    is_untrue: bool
    revision: str  # The page quotes the note, so it depends on its text.


class _CitedFile(NamedTuple):
    """All that the page of a file, folder or glob shows."""

    path: str
    is_gone: bool
    source_url: str
    items: list[_Item]
    more: int
    guards: list[tuple[Mention, list[GuardState]]]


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


def _page_name(citation: FileCitation) -> str:
    """Return the path, below the tree's, of the page about what `citation` names."""
    if citation.is_pattern:  # A glob is no file name on every system.
        return f"~{digest(citation.path)[:10]}"
    parts = []
    for part in citation.path.split("/"):
        # Hosts drop hidden files, and `index.html` is the page of the folder above.
        needs_escape = part.startswith((".", "~")) or part.lower() == "index.html"
        parts.append(f"~{part}" if needs_escape else part)
    return "/".join(parts)


class CodePages:
    """The notes' citations of code, and the pages made from them."""

    def __init__(self, site: Site, stale: Mapping[str, Sequence[Reason]]) -> None:
        self._site = site
        self._publication = publication = site.publication
        self._stale = stale
        self._top = _SPARE_FOLDER if site.host_uses(_FOLDER) else _FOLDER
        self._by_key: dict[str, list[FileCitation]] = {}
        self._by_path: dict[str, list[FileCitation]] = {}
        for citation in Scan(publication.corpus).file_citations():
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
        """Return the items of the note's `sources`, as they were typed."""
        if not note.has_field("sources"):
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
        """List each file, folder and glob that the note cites, once."""
        links: dict[str, CodeLink] = {}
        for citation in self.citations_of(note):
            links.setdefault(citation.path, self._link(citation.path, citation))
        return list(links.values())

    def add_all(self, rows: Mapping[str, Row], guards: Mapping[str, Sequence[GuardState]]) -> None:
        if not self._by_path:
            return
        covering = self._covering_patterns()
        for path, citations in self._by_path.items():
            direct = self._best_of_each_note(citations)
            broader = self._best_of_each_note(covering.get(path, ()))
            others = [citation for key, citation in broader.items() if key not in direct]
            shown = [*direct.values(), *others[:_MOST_THROUGH_PATTERNS]]
            subject = citations[0]
            file = _CitedFile(
                path=path,
                is_gone=path in self._gone,
                source_url=self._link(path, subject).source_url,
                items=[self._item(citation, rows) for citation in shown],
                more=len(others[_MOST_THROUGH_PATTERNS:]),
                guards=[] if subject.is_pattern else _guards_of(path, guards, rows),
            )
            page = self._page_of(subject)
            html = Lazy(file, partial(self._render, page, file))
            self._site.add_page(Page(page, path, html, parent=self._top, wide=True))
        self._add_tree()

    def _covering_patterns(self) -> dict[str, list[FileCitation]]:
        """Map each cited file to the cited folders and globs that cover it, narrowest first."""
        files = sorted(path for path, cited in self._by_path.items() if not cited[0].is_pattern)
        covering: dict[str, list[FileCitation]] = {}
        for path, citations in self._by_path.items():
            if citations[0].is_pattern:
                for file in globs.covered(path, files):
                    covering.setdefault(file, []).extend(citations)
        return covering

    def _best_of_each_note(self, citations: Iterable[FileCitation]) -> dict[str, FileCitation]:
        """Pick one citation of each note: the first, unless a later one is no longer true."""
        best: dict[str, FileCitation] = {}
        for citation in citations:
            if citation.key not in best or self._is_untrue(citation):
                best[citation.key] = citation
        return best

    def _item(self, citation: FileCitation, rows: Mapping[str, Row]) -> _Item:
        revision = self._publication.notes[citation.key].revision
        return _Item(citation, rows[citation.key], self._is_untrue(citation), revision)

    def _render(self, page: str, file: _CitedFile) -> str:
        corpus = self._publication.corpus
        sections: dict[str, list[tuple[_Item, str]]] = {"decided": [], "known": []}
        for item in file.items:
            quotation = ""
            if not item.citation.declared:
                quotation = quoted_line(corpus, corpus.notes[item.citation.key], item.citation.line)
            section = "decided" if item.row.layer in _DECIDING_LAYERS else "known"
            sections[section].append((item, quotation))
        return self._site.render(
            "code/file.html", page, file=file, sections=sections, tree=self._top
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
            page = self._page_of(first)
            folder.files.append(_Leaf(name, page, notes, path in self._gone, has_untrue))
        total = len(self._by_path)
        is_open = total <= _MOST_FILES_UNFOLDED
        html = self._site.render("code/tree.html", self._top, top=top, total=total, is_open=is_open)
        title = self._publication.strings["code"]
        self._site.add_page(Page(self._top, title, html, nav=25, wide=True))

    def _page_of(self, citation: FileCitation) -> str:
        return f"{self._top}/{_page_name(citation)}"

    def _link(self, text: str, citation: FileCitation) -> CodeLink:
        is_at_the_host = citation.path not in self._gone and not set(citation.path) & set("*?[{")
        url = self._publication.source_url(citation.path) if is_at_the_host else ""
        page = self._page_of(self._by_path[citation.path][0])
        return CodeLink(text, page, url, self._is_untrue(citation))

    def _is_untrue(self, citation: FileCitation) -> bool:
        """Tell whether the doctor found the path, or the symbol that goes with it, to be gone."""
        for reason in self._stale.get(citation.key, ()):
            is_on_the_line = citation.line in (reason.line, *reason.lines)
            if (
                is_on_the_line
                and reason.typed
                and reason.typed in (citation.typed, citation.symbol)
            ):
                return True
        return False


def _guards_of(
    path: str, guards: Mapping[str, Sequence[GuardState]], rows: Mapping[str, Row]
) -> list[tuple[Mention, list[GuardState]]]:
    """List the enforced guards that cover a file, under their notes."""
    found = []
    for key, states in guards.items():
        covering = []
        for state in states:
            if state.guard and state.guard.kind != "forbid_command" and _covers(state, path):
                covering.append(_in_file(state, path))
        if covering:
            found.append((rows[key].mention, covering))
    return found


def _covers(state: GuardState, path: str) -> bool:
    return bool(state.guard and state.verdict != "inactive" and state.guard.covers(path))


def _in_file(state: GuardState, path: str) -> GuardState:
    """Narrow the state of a guard to one file."""
    breaches = [place for place in state.breaches if place[0] == path]
    verdict = "holds" if state.verdict == "broken" and not breaches else state.verdict
    return GuardState(state.guard, verdict, breaches)


def quoted_line(corpus: Corpus, note: Note, number: int) -> Markup:
    """Render a note's line, with code as code. Empty for frontmatter and comments."""
    body = hidden_text.blanked(corpus.body(note))
    lines = body.split("\n")
    line = lines[number - 1].strip() if 0 < number <= len(lines) else ""
    if len(line) > _LONGEST_QUOTATION:
        line = f"{line[:_LONGEST_QUOTATION]}…"
    if any(first <= number <= last for first, last in note.code_lines):
        return Markup("<code>%s</code>") % line
    if line.startswith("|"):
        line = _CELL_BORDER.sub(" · ", line.strip("| "))
    # Prose and code alternate.
    pieces = [escape(plain_text(piece)) for piece in _CODE_SPAN.split(Document(line).html())]
    pieces[1::2] = [f"<code>{piece}</code>" for piece in pieces[1::2]]
    return Markup("".join(pieces).strip())
