"""The one reading of a note's body, shared by the doctor, the site, recall and rename.

Each candidate link is swapped for an inert marker, comrak renders the result as GitHub would, and
the HTML shows which markers are real links. So the links that we check are the links that we
publish, each has an exact place in the source, and `|` in a wikilink cannot split a table cell.
"""

import html
import re
import secrets
from collections import Counter

import comrak

from pensieve_docs.corpus import links
from pensieve_docs.corpus.note import Heading, Link
from pensieve_docs.corpus.sections import slug
from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import SCHEMA

_EXTENSIONS = comrak.ExtensionOptions()
for _name in (
    "alerts", "autolink", "cjk_friendly_emphasis", "footnotes", "strikethrough", "table",
    "tagfilter", "tasklist",
):  # fmt: skip
    setattr(_EXTENSIONS, _name, True)
_RENDERING = comrak.RenderOptions()
_RENDERING.unsafe_ = True  # Raw HTML is kept here, and sanitised by the site.
_RENDERING.sourcepos = True
_RENDERING.tasklist_classes = True

_PREFIX = f"q{secrets.token_hex(6)}"  # No note can hold it, and no output does.
_MARKER = re.compile(rf"{_PREFIX}(\d+)z")
_TOKEN = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(/?)(pre|code|li|blockquote|h[1-6]|a|img)(?=[\s/>])([^<>]*)>)"
    rf"|{_PREFIX}(\d+)z",
    re.DOTALL,
)
_LINES = re.compile(r' data-sourcepos="(\d+):\d+-(\d+):\d+"')
_DESTINATION = re.compile(rf"""(?:href|src)=["']{_PREFIX}(\d+)z["']""")
_ANCHOR = re.compile(r"""\s(?:id|name)=["']([^"']+)""")
_TAG = re.compile(r"<[^<>]*>")


class Document:
    """A parsed body. May raise `UnreadableError` when it is past a limit."""

    def __init__(self, body: str) -> None:
        self.headings: list[Heading] = []
        self.anchors: list[str] = []
        self.links: list[Link] = []
        self.code_lines: list[tuple[int, int]] = []

        self._candidates: list[tuple[re.Match[str], int]] = []
        self._link_at: dict[int, int] = {}  # A marker's offset in the HTML -> its index in `links`.
        self._heading_at: dict[int, str] = {}
        self._slugs = Counter[str]()
        self._rendered = comrak.render_markdown(self._mark(body), _EXTENSIONS, None, _RENDERING)
        self._scan()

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

    def _scan(self) -> None:
        containers: list[int] = []  # Where each open list item or quote starts.
        literal: list[str] = []  # The open elements in which a wikilink is only text.
        for token in _TOKEN.finditer(self._rendered):
            closing, tag, attributes, marker = token.groups()
            if marker:
                if not literal:
                    self._add_wikilink(token.start(), int(marker), containers)
            elif tag in ("li", "blockquote"):
                self._nest(token, containers)
            elif closing:
                if tag in literal:
                    del literal[literal.index(tag) :]
            elif tag:
                self._open(token, containers)
                if tag in ("pre", "code") or (tag == "a" and "href=" in attributes):
                    literal += [] if tag in literal else [tag]

    def _nest(self, token: re.Match[str], containers: list[int]) -> None:
        if token[1]:
            del containers[-1:]
            return
        containers.append(token.end() if token[2] == "li" else -1)
        if len(containers) > SCHEMA.limits.nesting:
            lines = _LINES.search(token[3])
            cause = f"Lists or quotes are nested more than {SCHEMA.limits.nesting} levels deep."
            raise UnreadableError(cause, "Flatten them.", line=int(lines[1]) if lines else 1)

    def _open(self, token: re.Match[str], containers: list[int]) -> None:
        tag, attributes = token[2], token[3]
        if tag == "code":
            return
        lines = _LINES.search(attributes)
        if tag in ("a", "img"):
            if destination := _DESTINATION.search(self._rendered, *token.span()):
                position = destination.start(1) - len(_PREFIX)
                self._add_link(position, int(destination[1]), containers, embed=tag == "img")
            elif not lines and "data-footnote" not in attributes:
                self.anchors += _ANCHOR.findall(attributes)
        elif lines and tag == "pre":
            self.code_lines.append((int(lines[1]), int(lines[2])))
        elif lines:
            self._add_heading(token, int(lines[1]), token.start(3) + lines.start())

    def _add_wikilink(self, position: int, number: int, containers: list[int]) -> None:
        in_a_tag = self._rendered.rfind("<", 0, position) > self._rendered.rfind(">", 0, position)
        if self._candidates[number][0]["wiki"] and not in_a_tag:
            self._add_link(position, number, containers, embed=self._typed(number)[0] == "!")

    def _add_link(self, position: int, number: int, containers: list[int], *, embed: bool) -> None:
        line_start = self._rendered.rfind("\n", 0, position) + 1
        openings = (start for start in (line_start, *reversed(containers)) if start >= 0)
        labelled = (links.relation_at(self._rendered, start) for start in openings)
        relation = next(filter(None, labelled), "mentions")
        self._link_at[position] = len(self.links)
        self.links.append(links.to_link(*self._candidates[number], relation, embed=embed))

    def _add_heading(self, token: re.Match[str], line: int, position: int) -> None:
        inner = self._rendered[token.end() : self._rendered.find(f"</{token[2]}>", token.end())]
        text = _MARKER.sub(self._marker_text, html.unescape(_TAG.sub("", inner)))
        base = anchor = slug(text) or "section"
        while anchor in self._slugs:
            self._slugs[base] += 1
            anchor = f"{base}-{self._slugs[base]}"
        self._slugs[anchor] = 0
        self._heading_at[position] = anchor
        self.headings.append(Heading(int(token[2][1]), " ".join(text.split()), anchor, line))

    def _marker_text(self, marker: re.Match[str]) -> str:
        match, _ = self._candidates[int(marker[1])]
        return match["label"] or match["wiki"] or self._typed(int(marker[1]))


def link_text(link: Link) -> str:
    """What a wikilink says by itself: its label, else its target as typed."""
    return link.label or "#".join(filter(None, (link.target, link.fragment)))
