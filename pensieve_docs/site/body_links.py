"""What the links, pictures and embeds in a note's text become on a page."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from html import escape, unescape
from urllib.parse import quote

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.destinations import AUDIO, VIDEO
from pensieve_docs.corpus.graph import Reference
from pensieve_docs.corpus.layout import fold
from pensieve_docs.corpus.note import Heading
from pensieve_docs.corpus.sections import anchor_in, lacks_place, title_heading
from pensieve_docs.site.publication import Publication, tag_path
from pensieve_docs.site.sanitiser import safe_html, sanitise, with_code

# These read sanitised HTML only.
_IMAGE = re.compile(r'<img\b(?P<before>[^<>]*?) src="(?P<src>[^"]*)"(?P<after>[^<>]*)>')
_LINK_OR_IMAGE = re.compile(
    rf'<a\b([^<>]*?) href="([^"]*)"([^<>]*)>(.*?)</a>|{_IMAGE.pattern}', re.DOTALL
)
_ALT = re.compile(r' alt="([^"]*)"')
_SIZE = re.compile(r"(?:\A|\s*\|\s*)(?P<width>\d{1,4})(?:x(?P<height>\d{1,4}))?\Z")
_HASHTAG = re.compile(r'<span class="tag">#([^<]*)</span>')
ID_ATTRIBUTE = re.compile(r' (?:id|name)="[^"<>]*"(?=[^<>]*>)')
_EMPTY_PARAGRAPH = re.compile(r"<p>\s*</p>")
_OURS = re.compile(r"link:(\d{1,9})")
_ELSEWHERE = re.compile(r"(?:https?:|ftp:|mailto:|tel:|//|#).", re.IGNORECASE)

EMBED_DEPTH = 3  # An embed inside so many others is shown as a link.
MOST_EMBEDS = 100  # Ten embeds in each of three notes would otherwise make a thousand.

_HEADING = re.compile(r"<h([1-6]) id=")
_FOOTNOTES = '<section class="footnotes"'


def repeated_title(note: Note) -> Heading | None:
    """Return the opening H1, if it says no more than the title that the page shows anyway."""
    heading = title_heading(note)
    if heading and fold(heading.text) in fold(note.title.replace("`", "")):
        return heading
    return None


def shown_as(publication: Publication, reference: Reference) -> str | None:
    """Return the words for a wikilink without a label: its target's title, if that is published."""
    link, target = reference.link, reference.target
    if not link.wiki or link.label or not link.target or not target:
        return None
    if not publication.shows(target):
        return None
    name = publication.title_of(target)
    if target.aliases and fold(link.target) in map(fold, target.aliases):
        name = link.target  # The author chose that word for the sentence.
    if not link.fragment or link.fragment.startswith("^"):
        return name
    return f"{name} › {_place_name(target, link.fragment)}"


def _place_name(note: Note, fragment: str) -> str:
    """Write `Limits#Per host` as `Limits › Per host`, unless one heading has that `#`."""
    fragment = fragment.replace("`", "")
    if "#" not in fragment or any(heading.text == fragment for heading in note.headings):
        return fragment
    return fragment.replace("#", " › ")


def sanitised_text(publication: Publication, note: Note) -> str:
    """Return a note's sanitised HTML, without the H1 that repeats the title."""
    html = safe_html(publication.corpus.rendering(note))
    title = repeated_title(note)
    if not title:
        return html
    before, opening, rest = html.partition(f'<h1 id="{title.anchor}">')
    heading, closing, after = rest.partition("</h1>")
    if not (opening and closing):
        return html
    # Links and pictures in the heading, such as badges, are all that stays of it.
    kept = " ".join(match[0] for match in _LINK_OR_IMAGE.finditer(heading))
    return f"{before}<p>{kept}</p>{after}" if kept else before + after


@dataclass
class BodyPage:
    """What the note and those that it embeds have in common."""

    publication: Publication
    root: str
    pages: Container[str]
    attachments: Mapping[str, str]
    embeds_left: int = MOST_EMBEDS
    texts: dict[str, str] = field(default_factory=dict)  # Of embedded notes, by path.

    def url_of(self, path: str) -> str:
        return self.root + self.publication.url(path)

    def attachment_url(self, reference: Reference) -> str | None:
        path = self.attachments.get(reference.file)
        return path and self.root + self.publication.file_url(path)


class LinkRenderer:
    """Gives the links of one note their addresses.

    `trail` has the path and anchor of the page's note, and of each embed down to this one.
    """

    def __init__(self, page: BodyPage, note: Note | None, trail: list[tuple[str, str]]) -> None:
        self._page = page
        self._publication = page.publication
        self._note = note
        self._references = page.publication.corpus.graph.outgoing(note) if note else ()
        self._trail = trail
        # Where an embedded note's own anchors are.
        self._home = page.url_of(note.key) if note and len(trail) > 1 else ""
        self._has_split_a_paragraph = False

    def render(self, sanitised: str) -> str:
        html = _LINK_OR_IMAGE.sub(self._link_or_image, sanitised)
        if self._has_split_a_paragraph:
            html = _EMPTY_PARAGRAPH.sub("", html)
        if self._note and self._note.in_vault:
            html = _HASHTAG.sub(self._tag, html)
        return html

    def _link_or_image(self, match: re.Match[str]) -> str:
        reference = self._reference(match["src"] or match[2] or "")
        if reference and reference.link.embed and (shown := self._in_place(reference, match)):
            return shown
        if match["src"] is not None:
            return self._image(match)
        before, url, after, text = match.group(1, 2, 3, 4)
        if "<img" in text:
            text = _IMAGE.sub(lambda image: self._image(image, in_a_link=True), text)
        if _ELSEWHERE.match(url):
            url = self._home + url if url.startswith("#") else url
            return f'<a{before} href="{url}"{after}>{text}</a>'
        if not reference:
            return self._mark(text, "unresolved")
        if reference.target:
            return self.link_to_note(reference, reference.target, text)
        if file_url := reference.address or self._url_of_file(reference):
            return f'<a{before} href="{escape(file_url)}"{after}>{text}</a>'
        if reference.address == "" or reference.may_be_served or reference.leaves_project:
            return text
        return self._mark(text, _why_absent(reference))

    def _url_of_file(self, reference: Reference) -> str | None:
        url = self._page.attachment_url(reference)
        if not url and (reference.kind == "file" or reference.leaves_project):
            url = self._publication.source_url(reference.file)
        if url and (fragment := reference.link.fragment):
            return f"{url}#{quote(fragment, safe='=')}"  # Such as `#L12` or `#page=3`.
        return url

    def link_to_note(self, reference: Reference, target: Note, text: str) -> str:
        fragment = reference.link.fragment
        anchor = anchor_in(target, fragment) if fragment else None
        hash_ = f"#{quote(anchor)}" if anchor else ""
        if not reference.link.target:
            if fragment and lacks_place(target, fragment):
                return self._mark(text, "unresolved")
            if reference.link.wiki and not reference.link.label:
                text = escape(_place_name(target, fragment))
            return f'<a href="{self._home}{hash_ or "#"}">{text}</a>'
        if target.key not in self._page.pages:
            return self._mark(text, "not_published")
        if title := shown_as(self._publication, reference):
            text = with_code(title)
        return f'<a class="pv-link" href="{self._page.url_of(target.key)}{hash_}">{text}</a>'

    def _in_place(self, reference: Reference, match: re.Match[str]) -> str | None:
        """Render an embedded note, audio or video. None for a picture, or if a link must do."""
        name = reference.file.lower()
        if name.endswith((*AUDIO, *VIDEO)) and (url := self._page.attachment_url(reference)):
            tag = "audio" if name.endswith(AUDIO) else "video"
            return f'<{tag} controls preload="metadata" src="{url}"></{tag}>'
        target = embedded_note(self._publication, reference)
        if not target or target.key not in self._page.pages:
            return None
        html = self._embedded(target, reference.link.fragment)
        if html is None:
            return None
        source = self.link_to_note(
            reference, target, with_code(reference.link.label or self._publication.title_of(target))
        )
        box = f'<div class="pv-embed"><p class="pv-embed-source">{source}</p>{html}</div>'
        text, position = match.string, match.start()
        opened = max(text.rfind("<p>", 0, position), text.rfind("<p ", 0, position))
        if opened > text.rfind("</p>", 0, position):  # A paragraph cannot hold blocks.
            self._has_split_a_paragraph = True
            return f"</p>{box}<p>"
        return box

    def _embedded(self, note: Note, fragment: str) -> str | None:
        page = self._page
        anchor = anchor_in(note, fragment) if fragment else ""
        if anchor is None or (note.path, anchor) in self._trail:
            return None
        if len(self._trail) > EMBED_DEPTH or not page.embeds_left:
            return None
        page.embeds_left -= 1
        if note.path not in page.texts:
            page.texts[note.path] = sanitised_text(self._publication, note)
        part: str | None = page.texts[note.path]
        title = repeated_title(note)
        if anchor and not (title and title.anchor == anchor):
            part = part_of(page.texts[note.path], anchor)
        if part is None:
            return None
        # The part is cut from a page, so its tags must be balanced again. Its ids stay there.
        renderer = LinkRenderer(page, note, [*self._trail, (note.path, anchor)])
        return renderer.render(ID_ATTRIBUTE.sub("", sanitise(part) if anchor else part))

    def _image(self, match: re.Match[str], *, in_a_link: bool = False) -> str:
        url, reference = match["src"], self._reference(match["src"])
        is_wikilink = reference is not None and reference.link.wiki
        alt, attributes = _alt_and_size(match[0], is_wikilink)
        if reference:
            name = alt or escape(reference.link.target)
            if reference.target and not in_a_link:
                return self.link_to_note(reference, reference.target, name)
            url = self._page.attachment_url(reference)
            if not url:
                return self._mark(name, _why_absent(reference))
            if is_wikilink and reference.link.fragment == "icon":
                attributes += ' class="pv-icon"'  # So vaults mark a picture in a line of text.
        elif not url.lower().startswith("data:image/"):
            # A link in its place, since showing it would tell another site who reads the page.
            if in_a_link or not _ELSEWHERE.match(url):
                return f'<span class="pv-image">{alt or url}</span>'
            return f'<a class="pv-image" href="{url}">{alt or url}</a>'
        attributes += _ALT.sub("", match["before"] + match["after"])
        return f'<img src="{url}" alt="{alt}"{attributes} loading="lazy">'

    def _tag(self, span: re.Match[str]) -> str:
        tag = unescape(span[1])
        if not self._note or tag not in self._note.tags or self._note.key not in self._page.pages:
            return span[0]
        return f'<a class="pv-tag" href="{self._page.url_of(tag_path(tag))}">#{span[1]}</a>'

    def _reference(self, url: str) -> Reference | None:
        # A note's own HTML can imitate these URLs, and then gets one of its own links at most.
        match = _OURS.fullmatch(url)
        if match and int(match[1]) < len(self._references):
            return self._references[int(match[1])]
        return None

    def _mark(self, text: str, reason: str) -> str:
        name = reason.replace("_", "-")
        return f'<span class="pv-{name}" title="{self._publication.strings[reason]}">{text}</span>'


def _alt_and_size(image: str, is_wikilink: bool) -> tuple[str, str]:
    """Split a picture's alt text from the `|200` or `|200x100` that may end it, as attributes."""
    typed = _ALT.search(image)
    alt = typed[1] if typed else ""
    size = _SIZE.search(alt)
    if not size or not (is_wikilink or "|" in alt):  # In `![2024](a.png)`, that is a year.
        return alt, ""
    attributes = f' width="{size["width"]}"'
    if size["height"]:
        attributes += f' height="{size["height"]}"'
    return alt[: size.start()], attributes


def _why_absent(reference: Reference) -> str:
    exists = reference.target or reference.kind in ("attachment", "file", "inherited")
    return "not_published" if exists else "unresolved"


def embedded_note(publication: Publication, reference: Reference) -> Note | None:
    """Return the note that a link embeds, if readers may see it."""
    target = reference.target
    return target if reference.link.embed and target and publication.shows(target) else None


def embedded_in(publication: Publication, note: Note) -> list[Note]:
    """Find every other note of which the page of `note` may show a part."""
    found, level = {note.path: note}, [note]
    for _ in range(EMBED_DEPTH):
        deeper = []
        for outer in level:
            for reference in publication.corpus.graph.outgoing(outer):
                inner = embedded_note(publication, reference)
                if inner and inner.path not in found:
                    found[inner.path] = inner
                    deeper.append(inner)
        level = deeper
    return list(found.values())[1:]


def part_of(html: str, anchor: str) -> str | None:
    """Cut the section or block with this id out of a note's sanitised HTML."""
    opening = re.search(rf'<(\w+)[^<>]*? id="{re.escape(anchor)}"[^<>]*>', html)
    if not opening:
        return None
    if heading := _HEADING.match(html, opening.start()):
        following = re.compile(rf"<h[1-{heading[1]}] id=|{_FOOTNOTES}").search(html, opening.end())
        return html[opening.start() : following.start() if following else None]
    block = html[opening.start() : _end_of_element(html, opening)]
    return f"<ul>{block}</ul>" if opening[1] == "li" else block


def _end_of_element(html: str, opening: re.Match[str]) -> int:
    depth = 0
    for tag in re.compile(rf"<(/?){opening[1]}\b[^<>]*>").finditer(html, opening.start()):
        depth += -1 if tag[1] else 1
        if depth == 0:
            return tag.end()
    return opening.end()
