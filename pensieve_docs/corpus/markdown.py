"""The one reading of a note's body, shared by the doctor, the site, recall and rename.

Each candidate link is swapped for an inert marker, comrak renders the result as GitHub would, and
the HTML shows which markers are real links. So the links that we check are the links that we
publish, each has an exact place in the source, and `|` in a wikilink cannot split a table cell.
"""

import html
import re
import secrets

import comrak

from pensieve_docs.corpus import links
from pensieve_docs.corpus.html_cursor import HtmlCursor
from pensieve_docs.corpus.note import Heading, Link
from pensieve_docs.corpus.sections import slug
from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import SCHEMA

# GitHub's tag filter is left out: comrak's is quadratic, and the site's sanitiser does its job.
_EXTENSIONS = comrak.ExtensionOptions()
for _name in (
    "alerts", "autolink", "cjk_friendly_emphasis", "footnotes", "strikethrough", "table",
    "tasklist",
):  # fmt: skip
    setattr(_EXTENSIONS, _name, True)
_RENDERING = comrak.RenderOptions()
_RENDERING.unsafe_ = True  # Raw HTML is kept here, and sanitised by the site.
_RENDERING.sourcepos = True
_RENDERING.tasklist_classes = True

_PREFIX = f"q{secrets.token_hex(6)}"  # No note can hold it, and no output does.
_MARKER = re.compile(rf"{_PREFIX}(\d+)z")
_HEADING = re.compile(
    r'<h([1-6])( data-sourcepos="(\d{1,9})[^<>]*>)((?>(?:[^<]++|<(?!/?h\d))*))</h\1>'
)
_CODE_BLOCK = re.compile(r'<pre data-sourcepos="(\d{1,7}):\d+-(\d{1,7})')
_ANCHOR = re.compile(r"""<(?:a|span|div|h\d) (?!data-sourcepos)[^<>]*?\b(?:id|name)=["']([^"']+)""")
_URL_OPENING = re.compile(r"""<(?:a\s[^<>]*?(?<=\s)href|(img)\s[^<>]*?(?<=\s)src)=["']""")
_TAG = re.compile(r"<[^<>]*>")
_TYPED_TAG = re.compile(r"<[A-Za-z]")


class Document:
    """A parsed body. May raise `UnreadableError` when it is past a limit."""

    def __init__(self, body: str) -> None:
        self.headings: list[Heading] = []
        self.links: list[Link] = []

        self._candidates: list[tuple[re.Match[str], int]] = []
        self._link_at: dict[int, int] = {}  # A marker's offset in the HTML -> its index in `links`.
        self._heading_at: dict[int, str] = {}
        self._rendered = comrak.render_markdown(self._mark(body), _EXTENSIONS, None, _RENDERING)
        self._find_links()
        self._find_headings()
        # The site's HTML parser takes quadratic time on some malformed pages.
        if self._rendered.count("<") > SCHEMA.limits.tags_with_html and _TYPED_TAG.search(body):
            cause = (
                f"The note's page has over {SCHEMA.limits.tags_with_html:,} tags, "
                "the limit for a note that holds anything like an HTML tag, even in code."
            )
            raise UnreadableError(cause, "Split it into several notes.", line=1)
        self.anchors: list[str] = _ANCHOR.findall(self._rendered) if "<" in body else []
        self.code_lines = [(int(a), int(b)) for a, b in _CODE_BLOCK.findall(self._rendered)]

    def html(self) -> str:
        """Unsanitised HTML in which headings have ids and `links[n]` has the URL `link:n`."""

        def finish(match: re.Match[str]) -> str:
            if match[1] is None:
                anchor = self._heading_at.get(match.start())
                return f' id="{anchor}"' if anchor else ""
            index = self._link_at.get(match.start())
            if index is None:
                return html.escape(self._typed(int(match[1])))
            link = self.links[index]
            if not link.wiki:
                return f"link:{index}"
            text = html.escape(link_text(link))
            if link.embed:
                return f'<img src="link:{index}" alt="{text}">'
            text = re.sub(r"`([^`]+)`", r"<code>\1</code>", text)
            return f'<a href="link:{index}">{text}</a>'

        return re.sub(rf'{_MARKER.pattern}| data-sourcepos="[\d:-]+"', finish, self._rendered)

    def _mark(self, body: str) -> str:
        pieces: list[str] = []
        done, line = 0, 1
        for match in filter(links.is_candidate, links.CANDIDATE.finditer(body)):
            start, end = links.span_of(match)
            line += body.count("\n", done, start)
            if len(self._candidates) == SCHEMA.limits.links:
                cause = f"The note has more than the limit of {SCHEMA.limits.links:,} links."
                raise UnreadableError(cause, "Split it into several notes.", line=line)
            pieces += body[done:start], f"{_PREFIX}{len(self._candidates)}z"
            self._candidates.append((match, line))
            done = end
        return "".join([*pieces, body[done:]])

    def _typed(self, number: int) -> str:
        match, _ = self._candidates[number]
        return match.string[slice(*links.span_of(match))]

    def _find_links(self) -> None:
        cursor = HtmlCursor(self._rendered)
        for marker in _MARKER.finditer(self._rendered):
            position, number = marker.start(), int(marker[1])
            match, line = self._candidates[number]
            cursor.move_to(position)
            if match["wiki"] and cursor.in_prose:
                embed = self._typed(number)[0] == "!"
            elif not match["wiki"] and (opening := _URL_OPENING.fullmatch(cursor.open_tag)):
                embed = bool(opening[1])
            else:
                continue
            labels = (links.relation_at(self._rendered, start) for start in cursor.openings())
            self._link_at[position] = len(self.links)
            self.links.append(
                links.to_link(match, line, next(filter(None, labels), "mentions"), embed=embed)
            )
        cursor.check_nesting()

    def _find_headings(self) -> None:
        taken: dict[str, int] = {}
        for match in _HEADING.finditer(self._rendered):
            text = match[4]
            if "<" in text or "&" in text or _PREFIX in text:
                text = _MARKER.sub(self._marker_text, html.unescape(_TAG.sub("", text)))
            base = anchor = slug(text) or "section"
            while anchor in taken:
                taken[base] += 1
                anchor = f"{base}-{taken[base]}"
            taken[anchor] = 0
            self._heading_at[match.start(2)] = anchor
            self.headings.append(
                Heading(int(match[1]), " ".join(text.split()), anchor, int(match[3]))
            )

    def _marker_text(self, marker: re.Match[str]) -> str:
        match, _ = self._candidates[int(marker[1])]
        return match["label"] or match["wiki"] or self._typed(int(marker[1]))


def link_text(link: Link) -> str:
    """What a wikilink says by itself: its label, else its target as typed."""
    return link.label or "#".join(filter(None, (link.target, link.fragment)))
