"""A note's text as the HTML that we publish."""

import re
from collections.abc import Container, Mapping, Sequence
from html import escape, unescape

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.markdown import Document, link_text
from pensieve_docs.corpus.note import Heading
from pensieve_docs.corpus.sections import find_section, subsections
from pensieve_docs.site.body_links import (
    BodyPage,
    LinkRenderer,
    embedded_in,
    sanitised_text,
)
from pensieve_docs.site.highlight import highlight_blocks
from pensieve_docs.site.mathml import typeset_formulas
from pensieve_docs.site.publication import Publication
from pensieve_docs.site.sanitiser import safe_html
from pensieve_docs.staleness import FileCitation, Reason

# Its group is the label, or else the target.
WIKILINK_IN_A_FIELD = re.compile(r"\[\[(?:[^\[\]|]*+\|)?([^\[\]]+)\]\]")

_TYPE_AS_TITLE = re.compile(r'(?<=class="markdown-alert-title">)[A-Z][a-z]+(?=</)')

# These read sanitised HTML only. A link, a code block and a formula are passed over whole.
_INLINE_CODE = re.compile(r"<a\b.*?</a>|<pre\b.*?</pre>|<code>([^<]*)</code>", re.DOTALL)
_TEXT = re.compile(
    r'<div class="pv-mermaid">.*?</div>|<math\b.*?</math>|<[^<>]*>|([^<]+)', re.DOTALL
)
# What may follow a path: `:12`, `:12-20`, `#L12`, or a symbol.
_PLACE_IN_FILE = re.compile(r"(?::|#L?)(?P<line>\d{1,9})?\S*\Z")

_NUMBERED = re.compile(r"(?:task|step|phase|任务|步骤|阶段)\s*\d|第.{1,3}步", re.IGNORECASE)
_BEFORE_HEADING = re.compile(r'(?=<h[1-6] id=")')
_OPENING = re.compile(r'<h([1-6]) id="([^"]+)"')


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
    """Render a note's text, less its title, for the page at `at` (by default its own).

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
    html = _mark_outdated(publication, _link_citations(publication, html, citations), outdated)
    if note.layer == "pipeline":
        html = _mark_steps(html, note)
    if at is None and ("<img" in html or 'class="pv-mermaid"' in html):
        # The words that note.js needs to enlarge them.
        enlarge, close = publication.strings["body_enlarge"], publication.strings["body_close"]
        html += f'<template data-enlarge="{enlarge}" data-close="{close}"></template>'
    return html


def description_html(publication: Publication, note: Note) -> str:
    """Render the `description` field, which is plain text but for its wikilinks."""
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
    """Return plain data that changes whenever the note's text would render differently."""
    inputs = [_own_inputs(publication, note, attachments)]
    if publication.link_summary.by_key[note.key].has_embeds:
        for embedded in embedded_in(publication, note):
            inputs.append(_own_inputs(publication, embedded, attachments))
    return inputs


def markdown_html(publication: Publication, text: str, *, at: str) -> str:
    """Render Markdown that is not a note. Its relative links show as text."""
    page = BodyPage(publication, publication.root_from(at), publication.notes, {})
    html = safe_html(Document(text).rendering())
    return _finished(publication, LinkRenderer(page, None, []).render(html))


def _own_inputs(publication: Publication, note: Note, attachments: Mapping[str, str]) -> object:
    links = publication.link_summary.by_key[note.key]
    return note.path, note.revision, links.outcomes, list(map(attachments.get, links.attachments))


def _finished(publication: Publication, html: str) -> str:
    html = highlight_blocks(typeset_formulas(html))

    def translate(title: re.Match[str]) -> str:
        return publication.strings.get(f"callout_{title[0].lower()}", title[0])

    if "markdown-alert-title" in html:
        html = _TYPE_AS_TITLE.sub(translate, html)
    html = html.replace("<table", '<table tabindex="0"')  # A wide one scrolls by keyboard.
    return html.replace("<input", f'<input disabled aria-label="{publication.strings["task"]}"')


def _link_citations(publication: Publication, html: str, citations: Sequence[FileCitation]) -> str:
    """Link inline code that names a file or folder to it at the repository's host."""
    paths = {}
    for citation in citations:
        is_glob = any(sign in citation.path for sign in "*?{")
        if not citation.gone and not is_glob:
            paths[_PLACE_IN_FILE.sub("", citation.typed)] = citation.path

    def link(code: re.Match[str]) -> str:
        typed, line = unescape(code[1] or ""), 0
        if place := _PLACE_IN_FILE.search(typed):
            typed, line = typed[: place.start()], int(place["line"] or 0)
        if typed in paths and (url := publication.source_url(paths[typed], line)):
            return f'<a class="pv-cited" href="{escape(url)}">{code[0]}</a>'
        return code[0]

    return _INLINE_CODE.sub(link, html) if paths else html


def _mark_outdated(publication: Publication, html: str, outdated: Sequence[Reason]) -> str:
    """Mark each name in the text that the code has lost."""
    explanations = {}
    for each in outdated:
        explanation = each.account(publication.language).replace("`", "")
        if name := each.typed or each.subject:
            explanations[escape(name, quote=False)] = escape(explanation)
    if not explanations:
        return html
    longest_first = sorted(explanations, key=len, reverse=True)
    names = re.compile(
        rf"(?<![\w&#-])(?:{'|'.join(map(re.escape, longest_first))})(?!\w)", re.ASCII
    )

    def mark(name: re.Match[str]) -> str:
        return f'<span class="pv-outdated" title="{explanations[name[0]]}">{name[0]}</span>'

    return _TEXT.sub(lambda text: names.sub(mark, text[1]) if text[1] else text[0], html)


def _tasks_of(pipeline: Note) -> list[Heading]:
    """Return the subsections of its Task Blueprint, or else the headings like "Task 1"."""
    if blueprint := find_section(pipeline, "blueprint"):
        inside = subsections(pipeline.headings, blueprint)
        if inside:
            return [heading for heading in inside if heading.level == inside[0].level]
    return [heading for heading in pipeline.headings if _NUMBERED.match(heading.text)]


def _mark_steps(html: str, pipeline: Note) -> str:
    """Wrap each task in a numbered section. Without tasks, mark the blueprint's list as steps."""
    numbers = {task.anchor: number for number, task in enumerate(_tasks_of(pipeline), 1)}
    blueprint = find_section(pipeline, "blueprint")
    first, *sections = _BEFORE_HEADING.split(html)
    pieces = [first]
    task_level = 0  # Of the heading of the task that is open, if one is.
    for section in sections:
        opening = _OPENING.match(section)
        if not opening:
            pieces.append(section)
            continue
        level, anchor = int(opening[1]), opening[2]
        if task_level and (level <= task_level or anchor in numbers):
            pieces.append("</section>")
            task_level = 0
        if anchor in numbers:
            pieces.append(f'<section class="pv-step" data-step="{numbers[anchor]}">')
            task_level = level
        if not numbers and blueprint and anchor == blueprint.anchor:
            pieces.append(section.replace("<ol>", '<ol class="pv-steps">', 1))
        else:
            pieces.append(section)
    if task_level:
        pieces.append("</section>")
    return "".join(pieces)
