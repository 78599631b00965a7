"""Search as a part of the site: its interface, and the index of notes and host pages."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import json

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.corpus.markdown import Document
from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.contents import ASSETS, Site
from pensieve_docs.site.publication import SITE_TEMPLATES
from pensieve_docs.site.sanitiser import plain_text
from pensieve_docs.site.search.host_pages import content_of
from pensieve_docs.site.search.index import index_files
from pensieve_docs.site.search.postings import Content, Entry
from pensieve_docs.site.states import STATES, state_of

_FOLDER = f"{ASSETS}/search"


class HostPage(NamedTuple):
    url: str
    title: str
    html: str
    tags: tuple[str, ...] = ()


def add_interface(site: Site) -> None:
    strings = site.publication.strings
    names = (*SCHEMA.layers, *STATES)
    words = {name: text for name, text in strings.items() if name in names or "search_" in name}
    dialog = site.render("search/dialog.html", _FOLDER, layers=SCHEMA.layers, words=words)
    # As a script, the dialog is downloaded once and not with every page.
    script = f'document.body.insertAdjacentHTML("beforeend", {json.encode(dialog).decode()});\n'
    site.add_file(f"{_FOLDER}/markup.js", script)
    site.scripts.append(site.publication.file_url(f"{_FOLDER}/markup.js"))
    for file in sorted((SITE_TEMPLATES / "search").glob("*.js")):
        site.add_asset(f"search/{file.name}")
    site.add_script("search/search.js")
    site.add_stylesheet("search/search.css")
    button = site.render("search/button.html", "")
    site.add_to_header(lambda _: button)


def add_index(site: Site, host_pages: Sequence[HostPage]) -> None:
    publication, corpus = site.publication, site.publication.corpus
    shown = publication.notes.values() if site.has_note_pages else ()
    notes = {publication.url(note.key): note for note in shown}
    html = {page.url: page.html for page in host_pages}
    entries = [
        Entry(url, note.title, note.revision, note.layer, note.tags, state_of(corpus, note))
        for url, note in notes.items()
    ] + [
        Entry(page.url, page.title, revision_of(page.html.encode()), tags=page.tags)
        for page in host_pages
    ]

    def read(entry: Entry) -> Content:
        return _content(corpus, notes[entry.url]) if entry.layer else content_of(html[entry.url])

    for path, data in index_files(entries, read, corpus.cache).items():
        site.add_file(f"{_FOLDER}/{path}", data)


def _content(corpus: Corpus, note: Note) -> Content:
    """Without the targets of links, or a search for a hub would find all that link to it."""
    lines = corpus.body(note).split("\n")
    for link in note.links:
        line = lines[link.line - 1]
        lines[link.line - 1] = line[: link.start].ljust(link.end) + line[link.end :]
    text = "\n".join(lines)
    # Markdown's own syntax is all punctuation, so only HTML calls for the parser.
    if "<!--" in text or "</" in text:
        text = plain_text(Document(text).html())
    names = (note.name, note.description, *(heading.text for heading in note.headings))
    return Content(text, " ".join(names))
