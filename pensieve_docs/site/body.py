"""A note's text as the HTML that we publish."""

import re
from collections.abc import Container, Mapping, Sequence
from html import escape, unescape

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.markdown import Document, link_text
from pensieve_docs.site import embeds, steps
from pensieve_docs.site.body_links import BodyPage, LinkRenderer, repeated_title, sanitised_text
from pensieve_docs.site.citation_marks import link_citations, mark_outdated
from pensieve_docs.site.highlight import highlight_blocks
from pensieve_docs.site.mathml import typeset_formulas
from pensieve_docs.site.publication import Publication
from pensieve_docs.site.sanitiser import safe_html
from pensieve_docs.staleness import FileCitation, Reason

__all__ = ["body_html", "description_html", "inputs_of_body", "markdown_html", "repeated_title"]

# Its group is the label, or else the target.
WIKILINK_IN_A_FIELD = re.compile(r"\[\[(?:[^\[\]|]*+\|)?([^\[\]]+)\]\]")

_TYPE_AS_TITLE = re.compile(r'(?<=class="markdown-alert-title">)[A-Z][a-z]+(?=</)')


def body_html(
    publication: Publication,
    note: Note,
    *,
    at: str | None = None,
    pages: Container[str] | None = None,
    attachments: Mapping[str, str] | None = None,
    citations: Sequence[FileCitation] = (),
    outdated: Sequence[Reason] = (),
) -> str:
    """For the page at the path `at`, by default the note's own. The title's H1 is left out.

    `pages` holds the keys that have a page, by default all that are published. `attachments` maps
    a file to its path on the site; any other file is marked as not published. `citations` are the
    files that the note cites, and `outdated` what it names that the code has lost.
    """
    page = BodyPage(
        publication,
        root=publication.root_from(note.key if at is None else at),
        pages=publication.notes if pages is None else pages,
        attachments=attachments or {},
    )
    links = LinkRenderer(page, note, trail=[(note.path, "")])
    html = _finished(publication, links.render(sanitised_text(publication, note)))
    html = mark_outdated(publication, link_citations(publication, html, citations), outdated)
    if note.layer == "pipeline":
        html = steps.marked(html, note)
    if at is None and ("<img" in html or 'class="pv-mermaid"' in html):
        # The words that note.js needs to enlarge them.
        enlarge, close = publication.strings["body_enlarge"], publication.strings["body_close"]
        html += f'<template data-enlarge="{enlarge}" data-close="{close}"></template>'
    return html


def description_html(publication: Publication, note: Note) -> str:
    """The `description` field, which is plain text but for its wikilinks."""
    description = escape(note.description, quote=False)
    if "[[" not in description:
        return description
    references = {}
    for reference in publication.corpus.graph.outgoing(note):
        if reference.link.wiki and reference.link.line <= note.block_lines[1]:
            references[link_text(reference.link)] = reference
    page = BodyPage(publication, publication.root_from(note.key), publication.notes, {})
    renderer = LinkRenderer(page, note, trail=[(note.path, "")])

    def link(wikilink: re.Match[str]) -> str:
        words = wikilink[1].strip()
        reference = references.get(unescape(words))
        if reference and reference.target:
            return renderer.link_to_note(reference, reference.target, words)
        return words if reference else wikilink[0]

    return WIKILINK_IN_A_FIELD.sub(link, description)


def inputs_of_body(publication: Publication, note: Note, attachments: Mapping[str, str]) -> object:
    """Plain data that changes whenever the note's text would render differently."""
    inputs = [_own_inputs(publication, note, attachments)]
    if publication.ties.by_key[note.key].has_embeds:
        for embedded in embeds.embedded_in(publication, note):
            inputs.append(_own_inputs(publication, embedded, attachments))
    return inputs


def markdown_html(publication: Publication, text: str, *, at: str) -> str:
    """Markdown that is not a note. Its relative links show as text."""
    page = BodyPage(publication, publication.root_from(at), publication.notes, {})
    html = safe_html(Document(text).rendering())
    return _finished(publication, LinkRenderer(page, None, []).render(html))


def _own_inputs(publication: Publication, note: Note, attachments: Mapping[str, str]) -> object:
    ties = publication.ties.by_key[note.key]
    return note.path, note.revision, ties.outcomes, list(map(attachments.get, ties.attachments))


def _finished(publication: Publication, html: str) -> str:
    html = highlight_blocks(typeset_formulas(html))

    def translate(title: re.Match[str]) -> str:
        return publication.strings.get(f"callout_{title[0].lower()}", title[0])

    if "markdown-alert-title" in html:
        html = _TYPE_AS_TITLE.sub(translate, html)
    html = html.replace("<table", '<table tabindex="0"')  # A wide one scrolls by keyboard.
    return html.replace("<input", f'<input disabled aria-label="{publication.strings["task"]}"')
