"""Search as a part of the site: its interface, and the index of notes and host pages."""

import re
from collections.abc import Iterable
from copy import copy
from html.parser import HTMLParser
from typing import NamedTuple

from msgspec import json

from pensieve_docs.corpus import Corpus, Note, hidden_text
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.recall import index, passages, query, rank
from pensieve_docs.recall.passages import labels_of, visible
from pensieve_docs.schema import SCHEMA
from pensieve_docs.site import search_index
from pensieve_docs.site.code_map import ROOT
from pensieve_docs.site.publication import SITE_TEMPLATES, STATES, state_of
from pensieve_docs.site.sanitiser import plain_text, without_code
from pensieve_docs.site.search_index import FindablePage, PageText, index_files
from pensieve_docs.site.site_contents import ASSETS, Site, source_of
from pensieve_docs.text import words

FOLDER = f"{ASSETS}/search"
_WIKILINK = r"\[\[[^\[\]]*\]\]"

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_INLINE = {"a", "b", "code", "em", "i", "mark", "span", "strong"}
_VOID = {"br", "hr", "img", "input"}


class HostPage(NamedTuple):
    """A page of the site's other docs, which is searched along with the notes."""

    url: str
    title: str
    html: str
    tags: tuple[str, ...] = ()


_FRAGMENT = re.compile(r"""#[^|\])>"']*""")
_HTML_TAG = re.compile(r"</|<[A-Za-z]\w*\s[^<>]*=")


def add_interface(site: Site) -> None:
    """Add the search button, the dialog, and their scripts and styles."""
    strings = site.publication.strings
    names = (*SCHEMA.layers, *STATES)
    words = {name: text for name, text in strings.items() if name in names or "search_" in name}
    dialog = site.render("search/dialog.html", FOLDER, layers=SCHEMA.layers, words=words)
    # As a script, the dialog is downloaded once and not with every page.
    markup = f'document.body.insertAdjacentHTML("beforeend", {json.encode(dialog).decode()});'
    site.add_file(f"{FOLDER}/settings.js", settings_script())
    for file in sorted((SITE_TEMPLATES / "search").glob("*.js")):
        if file.name != "search.js":  # Every page loads that one, and it imports the others.
            site.add_asset(f"search/{file.name}")
    site.add_script("search/search.js", markup, source_of("search/search.js"))
    site.add_stylesheet("search/search.css")
    button = site.render("search/button.html", "")
    site.add_to_header(lambda _: button)
    if site.has_note_pages:  # Here, since the index may be built in another process.
        site.findable_paths = sorted(site.code_map.paths - {ROOT})


def index_of(site: Site, host_pages: Iterable[HostPage] = ()) -> dict[str, bytes]:
    """Build the files of the index, by their paths in `site`."""
    publication, corpus = site.publication, site.publication.corpus
    notes: dict[str, Note] = {}
    pages = []
    for note in publication.notes.values() if site.has_note_pages else ():
        url, state = publication.url(note.key), state_of(corpus, note)
        notes[url] = note
        title = without_code(note.title)
        pages.append(
            FindablePage(url, title, note.revision, note.layer, note.tags, state, note.aliases)
        )
    for path in site.findable_paths:
        url = publication.url(site.code_map.page_of(path))
        pages.append(FindablePage(url, path, "", is_path=True))
    html: dict[str, str] = {}
    for host in host_pages:
        html[host.url] = host.html
        pages.append(FindablePage(host.url, host.title, digest(host.html), tags=host.tags))

    def read(page: FindablePage) -> PageText:
        if page.layer:
            # A copy, or a helper would keep the unpacked details of every note in memory.
            return _content(corpus, copy(notes[page.url]))
        return PageText("") if page.is_path else content_of(html[page.url])

    files = index_files(pages, read, corpus.cache)
    return {f"{FOLDER}/{path}": data for path, data in files.items()}


def _content(corpus: Corpus, note: Note) -> PageText:
    """Return a note's searchable text, without the targets of its links.

    They may be withheld, and a hub would match all its spokes.
    """
    lines = hidden_text.blanked(corpus.body(note)).split("\n")
    for link in note.links:
        line = lines[link.line - 1]
        fragment = _FRAGMENT.match(line, link.end)
        end = fragment.end() if fragment else link.end
        lines[link.line - 1] = line[: link.start].ljust(end) + line[end:]
    text = "\n".join(lines)
    # Markdown's own syntax is all punctuation, so only HTML calls for the parser.
    if _HTML_TAG.search(text):
        from pensieve_docs.corpus.markdown import Document

        text = plain_text(Document(text).html())
    names = " ".join((*labels_of(note), *(heading.text for heading in note.headings)))
    return PageText(visible(text), re.sub(_WIKILINK, " ", names))


def settings_script() -> str:
    """Write recall's word lists and weights as a script, so that each has one definition."""
    settings = {
        "UNSPACED": words.UNSPACED,
        "STOP_WORDS": words.STOP_WORDS.split(),
        "CHINESE_STOP_WORDS": words.CHINESE_STOP_WORDS.split(),
        "EVERYDAY_WORDS": words.EVERYDAY_WORDS.split(),
        "DERIVATIONS": words.DERIVATIONS,
        "SHORTEST_ROOT": words.SHORTEST_ROOT,
        "LONGEST_TERM": words.LONGEST_TERM,
        "SHORTEST_TYPO": query.SHORTEST_TYPO,
        "LONG_WORD": query.LONG_WORD,
        "MAX_CORRECTIONS": query.MAX_CORRECTIONS,
        "PART_SHARE": query.PART_SHARE,
        "CORRECTED_SHARE": query.CORRECTED_SHARE,
        "EVERYDAY_SHARE": query.EVERYDAY_SHARE,
        "IMAGINED_NOTES": query.IMAGINED_NOTES,
        "SATURATION": index.SATURATION,
        "LENGTH_EFFECT": index.LENGTH_EFFECT,
        "LEVEL_SCORES": index.LEVEL_SCORES,
        "TITLE_LEVEL": index.TITLE_LEVEL,
        "TITLE_MENTIONS": index.TITLE_MENTIONS,
        "HEADING_MENTIONS": index.HEADING_MENTIONS,
        "PAIR_BONUS": rank.PAIR_BONUS,
        "DRAFT_SHARE": rank.DRAFT_SHARE,
        "USUAL_PASSAGE_LENGTH": rank.USUAL_PASSAGE_LENGTH,
        "PASSAGE_LENGTH": passages.PASSAGE_LENGTH,
        "PREFIX_LENGTH": search_index.PREFIX_LENGTH,
        "FIRST_CODE": search_index.FIRST_CODE,
    }
    return "".join(
        f"export const {name} = {json.encode(value).decode()};\n"
        for name, value in settings.items()
    )


def content_of(html: str) -> PageText:
    """Return the searchable text of a host site's own page."""
    reader = _PageReader()
    reader.feed(html)
    reader.close()
    return PageText("".join(reader.text), "".join(reader.headings))


class _PageReader(HTMLParser):
    """Leaves out what Material's search would: an element marked `data-search-exclude` and, if
    that is a heading, its section."""

    def __init__(self) -> None:
        super().__init__()
        self.text: list[str] = []
        self.headings: list[str] = []
        self._in_heading = False
        self._excluded: list[str] = []  # The excluded element, once for each open one of its kind.
        self._excluded_section = ""  # Its heading's tag.

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._separate(tag)
        is_excluded = tag in ("script", "style") or "data-search-exclude" in dict(attrs)
        if tag in _HEADINGS:
            self._in_heading = True
            ends_exclusion = tag <= self._excluded_section  # It is of the same level, or higher.
            if not self._excluded_section or ends_exclusion:
                self._excluded_section = tag if is_excluded else ""
        elif tag in self._excluded:
            self._excluded.append(tag)  # So that its end is not taken for the excluded one's.
        elif is_excluded and not self._excluded and tag not in _VOID:
            self._excluded.append(tag)

    def handle_endtag(self, tag: str) -> None:
        self._separate(tag)
        if tag in _HEADINGS:
            self._in_heading = False
        elif tag in self._excluded:
            self._excluded.pop()

    def handle_data(self, data: str) -> None:
        if self._excluded or self._excluded_section:
            return
        if self._in_heading:
            self.headings.append(data)
        else:
            self.text.append(data)

    def _separate(self, tag: str) -> None:
        if tag not in _INLINE:
            self.text.append(" ")
            self.headings.append(" ")
