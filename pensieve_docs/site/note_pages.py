"""The page of each note.

Most pages of most builds are unchanged. So a build works out only what a page depends on, which is
quick, and leaves all else until the page turns out to be needed.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from markupsafe import Markup
from msgspec import Struct

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.corpus.note import Heading
from pensieve_docs.corpus.routes import triggers_of
from pensieve_docs.schema import SCHEMA
from pensieve_docs.site import connections
from pensieve_docs.site.attachments import add_attachments
from pensieve_docs.site.body import body_html, description_html, inputs_of_body
from pensieve_docs.site.body_links import repeated_title
from pensieve_docs.site.code_pages import CodeLink, CodePages
from pensieve_docs.site.connections import BACKLINKS_SHOWN
from pensieve_docs.site.excerpts import Excerpts
from pensieve_docs.site.guard_states import GuardState
from pensieve_docs.site.indexes import Listing, add_listing
from pensieve_docs.site.publication import tag_path
from pensieve_docs.site.rows import Mention, Row
from pensieve_docs.site.site_contents import Lazy, Page, Site
from pensieve_docs.staleness import Commit, FileCitation, Reason

DEFAULT_MERMAID_URL = "https://cdn.jsdelivr.net/npm/mermaid@11/dist/mermaid.min.js"

_CONNECTIONS_ID = "pv-connections"
_DEEPEST_IN_CONTENTS = 3  # The level of a heading.


class NoteFacts(NamedTuple):
    """What a build has found out about the notes. Mappings are by key."""

    rows: Mapping[str, Row]
    excerpts: Excerpts
    changes: Mapping[str, Commit]
    stale: Mapping[str, Sequence[Reason]]
    code: CodePages


class _PageFacts(Struct, frozen=True, array_like=True, gc=False):
    """What a note's page shows that is neither in its own file nor in those that link to it."""

    row: Row
    all_backlinks: str  # The path of their listing, if only some are shown.
    supersedes: Sequence[Mention]
    stale: Sequence[Reason]
    guards: Sequence[GuardState]
    citations: Sequence[FileCitation]
    sources: Sequence[CodeLink]
    cited: Sequence[CodeLink]
    change: Commit | None


class NotePages:
    def __init__(self, site: Site, known: NoteFacts) -> None:
        self._site = site
        self._known = known
        self._publication = publication = site.publication
        corpus = publication.corpus
        self._attachments = add_attachments(site)
        self._text_digests = {
            key: self._text_digest(note) for key, note in publication.notes.items()
        }
        self._superseded: dict[str, list[Mention]] = {}
        for key, note in publication.notes.items():
            for successor in corpus.standing.successors(note):
                self._superseded.setdefault(successor.key, []).append(known.rows[key].mention)
        address = corpus.config.site.mermaid_url
        self._mermaid_url = DEFAULT_MERMAID_URL if address is None else address

    def add(self, note: Note) -> None:
        around = self._page_facts(note)
        banners = [fill(note) for fill in self._site.slots["banner"]]
        inputs = (
            self._text_digests[note.key],
            [
                self._text_digests[key]
                for key in self._publication.link_summary.by_key[note.key].sources
            ],
            around,
            banners,
            len(self._site.slots["aside"]),
            self._mermaid_url,
        )
        page = Page(
            note.key,
            note.title,
            Lazy(inputs, partial(self._render, note, around, banners)),
            parent=SCHEMA.layers[note.layer].folder,
            description=around.row.summary,
            toc=partial(self._headings, note, around),
        )
        self._site.add_page(page)

    def _text_digest(self, note: Note) -> str:
        """Digest all that decides how the note's text, or a backlink from it, renders."""
        body = inputs_of_body(self._publication, note, self._attachments)
        return digest((body, self._known.rows[note.key].marks))

    def _page_facts(self, note: Note) -> _PageFacts:
        known, key = self._known, note.key
        overflows = connections.overflows(self._publication, note)
        return _PageFacts(
            row=known.rows[key],
            all_backlinks=self._list_backlinks(note) if overflows else "",
            supersedes=self._superseded.get(key, ()),
            stale=known.stale.get(key, ()),
            guards=known.code.guards_of(note),
            citations=known.code.citations_of(note),
            sources=known.code.sources_of(note),
            cited=known.code.cited_by(note),
            change=known.changes.get(key),
        )

    def _list_backlinks(self, note: Note) -> str:
        rows = self._known.rows
        path = f"pages/backlinks/{note.key}"
        title = self._publication.strings["backlinks_of"].format(title=note.title)
        listed = [rows[key] for key in connections.linking_to(self._publication, note, rows)]
        parent = SCHEMA.layers[note.layer].folder
        add_listing(self._site, Listing(path, title, listed, parent=parent, has_filter=False))
        return path

    def _headings(self, note: Note, around: _PageFacts) -> list[Heading]:
        title = repeated_title(note)
        shown = []
        for heading in note.headings:
            if heading is not title and heading.level <= _DEEPEST_IN_CONTENTS:
                shown.append(heading)
        # A lone first H1 stands for the whole note, and would only indent the rest.
        if shown and shown[0].level == 1 and all(each.level > 1 for each in shown[1:]):
            del shown[0]
        if around.row.linked or around.cited or connections.links_out(self._publication, note):
            level = min((each.level for each in shown), default=2)
            label = self._publication.strings["connections"]
            shown.append(Heading(level, label, _CONNECTIONS_ID, 0))
        return shown

    def _render(self, note: Note, around: _PageFacts, banners: Sequence[str]) -> str:
        publication, rows = self._publication, self._known.rows
        backlinks = []
        for key in connections.linking_to(publication, note, rows)[:BACKLINKS_SHOWN]:
            sentence = self._known.excerpts.sentence(publication.notes[key], note)
            backlinks.append((rows[key], sentence))
        body = body_html(
            publication,
            note,
            attachments=self._attachments,
            citations=around.citations,
            outdated=around.stale,
        )
        asides = [fill(note) for fill in self._site.slots["aside"]]
        title = repeated_title(note)
        return self._site.render(
            "note.html",
            note.key,
            note=note,
            around=around,
            row=around.row,
            folder=SCHEMA.layers[note.layer].folder,
            anchor=title.anchor if title else "",
            tags={tag_path(tag): tag for tag in note.tags},
            triggers=triggers_of(note) if note.layer == "pipeline" else (),
            lead=Markup(description_html(publication, note)) if note.description else "",
            body=Markup(body),
            groups=connections.groups_of(publication, note, rows),
            backlinks=backlinks,
            banners=Markup("".join(banners)),
            asides=Markup("".join(asides)),
            edit_url=publication.edit_url(note.path),
            mermaid_url=self._mermaid_url,
            connections_id=_CONNECTIONS_ID,
        )
