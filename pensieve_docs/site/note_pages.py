"""The page of each note."""

from collections.abc import Mapping, Sequence
from functools import partial

from markupsafe import Markup
from msgspec import Struct

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.corpus.graph import Reference
from pensieve_docs.corpus.note import Heading
from pensieve_docs.corpus.routes import triggers_of
from pensieve_docs.history import Freshness, Reason, last_changes
from pensieve_docs.schema import SCHEMA
from pensieve_docs.site import connections
from pensieve_docs.site.attachments import add_attachments
from pensieve_docs.site.body import body_html, repeated_title
from pensieve_docs.site.connections import BACKLINKS_SHOWN, Group
from pensieve_docs.site.contents import Lazy, Page, Site, inputs_of, made
from pensieve_docs.site.entries import Entry, Mention
from pensieve_docs.site.excerpts import Excerpts
from pensieve_docs.site.listings import Listing, add_listing
from pensieve_docs.site.tags import tag_path

DEFAULT_MERMAID_URL = "https://cdn.jsdelivr.net/npm/mermaid@11/dist/mermaid.min.js"
_CONNECTIONS = "pv-connections"
_STALE_BASES_SHOWN = 5


class _Surroundings(Struct, frozen=True, gc=False):
    """What a note's page shows that is not in the note's own file."""

    entry: Entry
    groups: list[Group]
    backlinks: list[str]  # Keys.
    all_backlinks: str  # The path of their listing, if only some are shown.
    supersedes: list[Mention]
    stale: list[str]
    stale_bases: list[Mention]
    author: str
    changed: str


class NotePages:
    def __init__(self, site: Site, entries: Mapping[str, Entry], excerpts: Excerpts) -> None:
        self._site = site
        self._excerpts = excerpts
        self._publication = publication = site.publication
        self._corpus = corpus = publication.corpus
        self._entries = entries
        self._attachments = add_attachments(site)
        self._changes = last_changes(corpus)
        self._freshness = _freshness(site)
        self._wordings = {key: self._wording(note) for key, note in publication.notes.items()}
        self._superseded: dict[str, list[Mention]] = {}
        for key, note in publication.notes.items():
            for successor in publication.successors(note):
                self._superseded.setdefault(successor.key, []).append(entries[key].mention)
        address = corpus.config.site.mermaid_url
        self._mermaid_url = DEFAULT_MERMAID_URL if address is None else address

    def add(self, note: Note) -> None:
        around = self._surroundings(note)
        banners, asides = (
            [fill(note) for fill in self._site.slots[slot]] for slot in ("banner", "aside")
        )
        inputs = (
            self._wordings[note.key],
            [(self._wordings[key], self._entries[key].marks) for key in around.backlinks],
            around,
            [inputs_of(each) for each in (*banners, *asides)],
            self._mermaid_url,
        )
        html = Lazy(inputs, partial(self._render, note, around, banners, asides))
        title = repeated_title(note)
        toc = [each for each in note.headings if each is not title and each.level <= 3]
        if toc and toc[0].level == 1 and all(each.level > 1 for each in toc[1:]):
            del toc[0]
        if around.groups or around.backlinks:
            level = min((each.level for each in toc), default=2)
            toc.append(Heading(level, self._publication.strings["connections"], _CONNECTIONS, 0))
        parent = SCHEMA.layers[note.layer].folder
        self._site.add_page(
            Page(note.key, note.title, html, None, parent, around.entry.summary, toc)
        )

    def _wording(self, note: Note) -> str:
        """Changes whenever the note's text would render differently."""

        def outcome(reference: Reference) -> object:
            target = reference.target
            if not target:
                return reference.kind, self._attachments.get(reference.file)
            anchors = target.revision if reference.link.fragment else ""
            return target.key, target.title, target.key in self._entries, anchors

        return digest(
            (note.path, note.revision, list(map(outcome, self._corpus.graph.outgoing(note))))
        )

    def _surroundings(self, note: Note) -> _Surroundings:
        entries = self._entries
        sources = connections.linking_to(self._publication, note, entries)
        groups = connections.groups_of(self._publication, note, entries)
        is_cut = len(sources) > BACKLINKS_SHOWN or any(group.more for group in groups)
        bases = (key for key in self._freshness.inherited.get(note.key, ()) if key in entries)
        change = self._changes.get(note.key)
        return _Surroundings(
            entry=entries[note.key],
            groups=groups,
            backlinks=sources[:BACKLINKS_SHOWN],
            all_backlinks=self._list_backlinks(note, sources) if is_cut else "",
            supersedes=self._superseded.get(note.key, []),
            stale=[reason.message for reason in self._freshness.reasons.get(note.key, ())],
            stale_bases=[entries[key].mention for key in sorted(bases)[:_STALE_BASES_SHOWN]],
            author=change.author if change else "",
            changed=change.date.isoformat() if change else "",
        )

    def _list_backlinks(self, note: Note, sources: Sequence[str]) -> str:
        path = f"pages/backlinks/{note.key}"
        title = self._publication.strings["backlinks_of"].format(title=note.title)
        listed = [self._entries[key] for key in sources]
        add_listing(
            self._site, Listing(path, title, listed, parent=SCHEMA.layers[note.layer].folder)
        )
        return path

    def _render(
        self,
        note: Note,
        around: _Surroundings,
        banners: Sequence[str | Lazy[str]],
        asides: Sequence[str | Lazy[str]],
    ) -> str:
        publication = self._publication
        title = repeated_title(note)
        sources = (publication.notes[key] for key in around.backlinks)
        return self._site.render(
            "note.html",
            note.key,
            note=note,
            around=around,
            entry=around.entry,
            layer=SCHEMA.layers[note.layer],
            anchor=title.anchor if title else "",
            tags={tag_path(tag): tag for tag in note.tags},
            triggers=triggers_of(note) if note.layer == "pipeline" else (),
            body=Markup(body_html(publication, note, attachments=self._attachments)),
            backlinks=[
                (self._entries[source.key], self._excerpts.sentence(source, note))
                for source in sources
            ],
            banners=Markup("".join(map(made, banners))),
            asides=Markup("".join(map(made, asides))),
            edit_url=publication.edit_url(note.path),
            mermaid_url=self._mermaid_url,
            connections_id=_CONNECTIONS,
        )


def _freshness(site: Site) -> Freshness:
    """From the doctor's findings, which spares a second comparison with the code."""
    reasons: dict[str, list[Reason]] = {}
    for finding in site.examine().findings:
        if finding.code.startswith("CODE-"):
            reason = Reason(finding.code, finding.line, finding.message, finding.subject)
            reasons.setdefault(finding.key, []).append(reason)
    return Freshness(site.publication.corpus, reasons)
