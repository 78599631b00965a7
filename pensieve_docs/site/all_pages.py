"""Everything that `pensieve-pages` adds to a site, and notices about what it leaves out."""

import shlex
from collections import Counter
from collections.abc import Iterator

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.publishing.policy import Withheld, withheld_by_setting
from pensieve_docs.site import health
from pensieve_docs.site.code_pages import CodePages
from pensieve_docs.site.excerpts import Excerpts
from pensieve_docs.site.indexes import add_indexes
from pensieve_docs.site.machine_files import add_files_for_machines
from pensieve_docs.site.note_pages import NoteFacts, NotePages
from pensieve_docs.site.rows import rows_of
from pensieve_docs.site.site_contents import Site, source_of
from pensieve_docs.staleness import last_changes


def add_pages(site: Site) -> None:
    """Add the notes' pages, the code pages, the indexes, Health and the files for machines."""
    for name in ("assets/note.css", "assets/lists.css", "code/code.css"):
        site.add_stylesheet(name)
    scripts = ("previews.js", "lists.js", "diagrams.js", "note.js")
    sources = [source_of(f"assets/{name}") for name in scripts]
    site.add_script("site.js", *sources, source_of("code/tree.js"))

    announce_left_out(site)
    publication = site.publication
    findings = health.publishable(publication, site.examine().findings)
    stale = health.stale_reasons(publication, findings)
    excerpts = Excerpts(publication)
    changes = last_changes(publication.corpus)
    broken = set()
    for key, states in site.code_map.guards.items():
        if any(state.verdict == "broken" for state in states):
            broken.add(key)
    rows = rows_of(publication, excerpts, stale, broken, changes)
    code = CodePages(site, health.untrue_lines(findings, stale))

    note_pages = NotePages(site, NoteFacts(rows, excerpts, changes, stale, code))
    for note in publication.notes.values():
        note_pages.add(note)
    code.add_all(rows)
    add_files_for_machines(site, rows)
    add_indexes(site, rows)
    health.add_health_page(site, findings, stale)


def announce_left_out(site: Site) -> None:
    """Mark the notes that only this machine sees, or else name the folders that are left out."""
    corpus = site.publication.corpus
    if not site.publication.is_local:
        site.notices += _left_out_notices(corpus)
        return
    paths = {collection.name: collection.path for collection in corpus.collections}

    def banner(note: Note) -> str:
        if corpus.policy.allows(note):
            return ""
        command = _publish_command(paths[note.included]) if note.included else ""
        return site.render("local_only.html", note.key, command=command)

    site.fill("banner", banner)


def _left_out_notices(corpus: Corpus) -> Iterator[str]:
    own = next((note for note in corpus.files if not note.included), None)
    if own and Withheld.NOTES_IGNORED in corpus.policy.reasons(own.path):
        yield f"{corpus.project.data_path} is left out, since git ignores it."
    for collection in corpus.collections:
        path, setting = collection.path, withheld_by_setting(collection)
        if not collection.documents:
            continue
        if setting is Withheld.UNCHOSEN:
            yield (
                f"{path} is left out. To publish it, run `{_publish_command(path)}`; "
                "`--no-publish` keeps it private."
            )
        elif not setting and not any(map(corpus.policy.allows, collection.documents)):
            reasons = Counter(min(corpus.policy.reasons(each)) for each in collection.documents)
            yield f"All of {path} is left out: {reasons.most_common(1)[0][0]}."


def _publish_command(path: str) -> str:
    return f"pensieve include {shlex.quote(path)} --publish"
