"""Search as a part of the site: its interface, and the index of notes and host pages."""

import re
from collections.abc import Iterable
from copy import copy
from typing import NamedTuple

from msgspec import json

from pensieve_docs.corpus import Corpus, Note, hidden_text
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.recall.passages import labels_of, visible
from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.contents import ASSETS, Site, source_of
from pensieve_docs.site.publication import SITE_TEMPLATES
from pensieve_docs.site.search.host_pages import content_of
from pensieve_docs.site.search.index import index_files
from pensieve_docs.site.search.postings import Content, FindablePage
from pensieve_docs.site.search.settings import settings_script
from pensieve_docs.site.states import STATES, state_of

FOLDER = f"{ASSETS}/search"
_WIKILINK = r"\[\[[^\[\]]*\]\]"


class HostPage(NamedTuple):
    url: str
    title: str
    html: str
    tags: tuple[str, ...] = ()


_FRAGMENT = re.compile(r"""#[^|\])>"']*""")
_HTML_TAG = re.compile(r"</|<[A-Za-z]\w*\s[^<>]*=")


def add_interface(site: Site) -> None:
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


def index_of(site: Site, host_pages: Iterable[HostPage] = ()) -> dict[str, bytes]:
    """The files of the index, by their paths in `site`."""
    publication, corpus = site.publication, site.publication.corpus
    notes: dict[str, Note] = {}
    pages = []
    for note in publication.notes.values() if site.has_note_pages else ():
        url, state = publication.url(note.key), state_of(corpus, note)
        notes[url] = note
        pages.append(
            FindablePage(url, note.title, note.revision, note.layer, note.tags, state, note.aliases)
        )
    html: dict[str, str] = {}
    for host in host_pages:
        html[host.url] = host.html
        pages.append(FindablePage(host.url, host.title, digest(host.html), tags=host.tags))

    def read(page: FindablePage) -> Content:
        if page.layer:
            # A copy, or a helper would keep the unpacked details of every note in memory.
            return _content(corpus, copy(notes[page.url]))
        return content_of(html[page.url])

    files = index_files(pages, read, corpus.cache)
    return {f"{FOLDER}/{path}": data for path, data in files.items()}


def _content(corpus: Corpus, note: Note) -> Content:
    """Without the targets of links: they may be withheld, and a hub would match all its spokes."""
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
        from pensieve_docs.site.sanitiser import plain_text

        text = plain_text(Document(text).html())
    names = " ".join((*labels_of(note), *(heading.text for heading in note.headings)))
    return Content(visible(text), re.sub(_WIKILINK, " ", names))
