"""Everything that `pensieve-pages` adds to a site."""

from pensieve_docs.site.contents import Site
from pensieve_docs.site.entries import entries_of
from pensieve_docs.site.excerpts import Excerpts
from pensieve_docs.site.health import add_health_page
from pensieve_docs.site.indexes import add_indexes
from pensieve_docs.site.machines import add_files_for_machines
from pensieve_docs.site.note_pages import NotePages


def add_pages(site: Site) -> None:
    for name in ("note.css", "lists.css"):
        site.add_stylesheet(f"assets/{name}")
    for name in ("previews.js", "lists.js", "diagrams.js"):
        site.add_script(f"assets/{name}")

    excerpts = Excerpts(site.publication)
    entries = entries_of(site.publication, excerpts)
    note_pages = NotePages(site, entries, excerpts)
    for note in site.publication.notes.values():
        note_pages.add(note)
    add_files_for_machines(site, entries)
    add_indexes(site, entries)
    add_health_page(site)
