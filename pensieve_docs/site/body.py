"""A note's text as the HTML that we publish."""

import re
from collections.abc import Container, Mapping, Sequence
from html import escape
from urllib.parse import quote

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.graph import Reference
from pensieve_docs.corpus.layout import fold
from pensieve_docs.corpus.markdown import Document
from pensieve_docs.corpus.note import Heading
from pensieve_docs.corpus.sections import anchor_in, title_heading
from pensieve_docs.site import steps
from pensieve_docs.site.highlight import code_block
from pensieve_docs.site.publication import Publication
from pensieve_docs.site.sanitiser import sanitise

# These read sanitised HTML only.
_CODE = re.compile(r'<pre><code(?: class="language-([^"]+)")?>(.*?)</code></pre>', re.DOTALL)
_IMAGE = re.compile(r'<img\b(?P<before>[^<>]*?) src="(?P<src>[^"]*)"(?P<after>[^<>]*)>')
_LINK_OR_IMAGE = re.compile(
    rf'<a\b([^<>]*?) href="([^"]*)"([^<>]*)>(.*?)</a>|{_IMAGE.pattern}', re.DOTALL
)
_HEADING = re.compile(r'(<h([1-6]) id="([^"]+)">.*?)(</h\2>)', re.DOTALL)
_ALT = re.compile(r' alt="([^"]*)"')
_OURS = re.compile(r"link:(\d{1,9})")
_ELSEWHERE = re.compile(r"(?:https?:|ftp:|mailto:|tel:|//|#).", re.IGNORECASE)


def body_html(
    publication: Publication,
    note: Note,
    *,
    at: str | None = None,
    pages: Container[str] | None = None,
    attachments: Mapping[str, str] | None = None,
) -> str:
    """For the page at the path `at`, by default the note's own. The title's H1 is left out.

    `pages` holds the keys that have a page, by default all that are published. `attachments` maps
    a file to its path on the site; any other file is marked as not published.
    """
    references = publication.corpus.graph.outgoing(note)
    here = note.key if at is None else at
    renderer = _Renderer(publication, here, references, pages, attachments or {})
    html = renderer.render(publication.rendered(note))
    if title := repeated_title(note):
        html = _without_title(html, title)
    return steps.marked(html, note) if note.layer == "pipeline" else html


def markdown_html(publication: Publication, text: str, *, at: str) -> str:
    """Markdown that is not a note. Its relative links show as text."""
    return _Renderer(publication, at, (), None, {}).render(Document(text).html())


def repeated_title(note: Note) -> Heading | None:
    """The opening H1, if it says no more than the title that the page shows anyway."""
    heading = title_heading(note)
    is_repeat = heading and fold(heading.text) in fold(note.title.replace("`", ""))
    return heading if is_repeat else None


def shown_as(publication: Publication, reference: Reference) -> str | None:
    """What a wikilink without a label says: its target's title, if readers may see that."""
    link, target = reference.link, reference.target
    if not link.wiki or link.label or not link.target or not target:
        return None
    if not publication.shows(target):
        return None
    return f"{target.title} › {link.fragment}" if link.fragment else target.title


class _Renderer:
    def __init__(
        self,
        publication: Publication,
        here: str,
        references: Sequence[Reference],
        pages: Container[str] | None,
        attachments: Mapping[str, str],
    ) -> None:
        self._publication = publication
        self._strings = publication.strings
        self._root = publication.root_from(here)
        self._references = references
        self._pages = publication.notes if pages is None else pages
        self._attachments = attachments

    def render(self, rendered: str) -> str:
        html = _LINK_OR_IMAGE.sub(self._link_or_image, sanitise(rendered))
        html = _CODE.sub(lambda match: code_block(match[1] or "", match[2]), html)
        permalink = f'<a class="headerlink" href="#\\3" title="{self._strings["permalink"]}">¶</a>'
        html = _HEADING.sub(rf"\1{permalink}\4", html)
        html = html.replace("<table", '<table tabindex="0"')  # A wide one scrolls by keyboard.
        return html.replace("<input", f'<input disabled aria-label="{self._strings["task"]}"')

    def _link_or_image(self, match: re.Match[str]) -> str:
        if match["src"] is not None:
            return self._image(match)
        before, url, after, text = match.group(1, 2, 3, 4)
        text = _IMAGE.sub(lambda image: self._image(image, in_a_link=True), text)
        if _ELSEWHERE.match(url):
            return f'<a{before} href="{url}"{after}>{text}</a>'
        reference = self._reference(url)
        if not reference:
            return self._mark(text, "unresolved")
        if reference.target:
            return self._link_to_note(reference, reference.target, text)
        if path := self._attachments.get(reference.file):
            url = self._root + self._publication.file_url(path)
        elif reference.kind == "file" and self._publication.edit_base:
            url = self._publication.edit_url(reference.file).replace("/edit/", "/blob/", 1)
        else:
            return self._mark(text, _why_absent(reference))
        return f'<a{before} href="{escape(url)}"{after}>{text}</a>'

    def _link_to_note(self, reference: Reference, target: Note, text: str) -> str:
        fragment = reference.link.fragment
        anchor = anchor_in(target, fragment) if fragment else None
        hash_ = f"#{quote(anchor)}" if anchor else ""
        if not reference.link.target:
            if fragment and not anchor:
                return self._mark(text, "unresolved")
            return f'<a href="{hash_ or "#"}">{text}</a>'
        if target.key not in self._pages:
            return self._mark(text, "not_published")
        title = shown_as(self._publication, reference)
        url = self._root + self._publication.url(target.key) + hash_
        return f'<a class="pv-link" href="{url}">{escape(title) if title else text}</a>'

    def _image(self, match: re.Match[str], *, in_a_link: bool = False) -> str:
        before, url, after = match.group("before", "src", "after")
        alt = _ALT.search(match[0])
        reference = self._reference(url)
        if reference and (path := self._attachments.get(reference.file)):
            url = self._root + self._publication.file_url(path)
        elif reference:
            text = (alt and alt[1]) or escape(reference.link.target)
            return self._mark(text, _why_absent(reference))
        elif not url.lower().startswith("data:image/"):
            # A link in its place, since showing it would tell another site who reads the page.
            text = (alt and alt[1]) or url
            if in_a_link or not _ELSEWHERE.match(url):
                return f'<span class="pv-image">{text}</span>'
            return f'<a class="pv-image" href="{url}">{text}</a>'
        attributes = f'{before} src="{url}"{after}' + ("" if alt else ' alt=""')
        return f'<img{attributes} loading="lazy">'

    def _reference(self, url: str) -> Reference | None:
        # A note's own HTML can imitate these URLs, and then gets one of its own links at most.
        match = _OURS.fullmatch(url)
        if match and int(match[1]) < len(self._references):
            return self._references[int(match[1])]
        return None

    def _mark(self, text: str, reason: str) -> str:
        name = reason.replace("_", "-")
        return f'<span class="pv-{name}" title="{self._strings[reason]}">{text}</span>'


def _without_title(html: str, title: Heading) -> str:
    """Links and pictures in the heading, such as badges, are all that stays of it."""

    def extras(heading: re.Match[str]) -> str:
        found = (match[0] for match in _LINK_OR_IMAGE.finditer(heading[1]))
        kept = " ".join(each for each in found if 'class="headerlink"' not in each)
        return kept and f"<p>{kept}</p>"

    return re.sub(rf'<h1 id="{title.anchor}">(.*?)</h1>', extras, html, count=1, flags=re.DOTALL)


def _why_absent(reference: Reference) -> str:
    return "not_published" if reference.kind in ("attachment", "file") else "unresolved"
