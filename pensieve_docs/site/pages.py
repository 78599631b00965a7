"""Everything that `pensieve-pages` adds to a site."""

from pensieve_docs.site import health
from pensieve_docs.site.code_pages import CodePages
from pensieve_docs.site.contents import Site, source_of
from pensieve_docs.site.excerpts import Excerpts
from pensieve_docs.site.guard_states import guard_states
from pensieve_docs.site.indexes import add_indexes
from pensieve_docs.site.left_out import announce_left_out
from pensieve_docs.site.machines import add_files_for_machines
from pensieve_docs.site.note_pages import Knowledge, NotePages
from pensieve_docs.site.rows import rows_of
from pensieve_docs.staleness import last_changes


def add_pages(site: Site) -> None:
    for name in ("assets/note.css", "assets/lists.css", "code/code.css"):
        site.add_stylesheet(name)
    scripts = ("previews.js", "lists.js", "diagrams.js", "note.js")
    site.add_script("site.js", *(source_of(f"assets/{name}") for name in scripts))

    announce_left_out(site)
    publication = site.publication
    findings = health.publishable(publication, site.examine().findings)
    stale = health.stale_reasons(publication, findings)
    excerpts = Excerpts(publication)
    changes = last_changes(publication.corpus)
    rows = rows_of(publication, excerpts, stale, changes)
    guards = guard_states(publication)
    code = CodePages(site, stale)

    note_pages = NotePages(site, Knowledge(rows, excerpts, changes, stale, guards, code))
    for note in publication.notes.values():
        note_pages.add(note)
    code.add_all(rows, guards)
    add_files_for_machines(site, rows)
    add_indexes(site, rows)
    health.add_health_page(site, findings, stale)
