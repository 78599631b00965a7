"""The one reading of a note's body, shared by the doctor, the site, recall and rename.

Each candidate for a link, formula or tag is swapped for an inert marker, comrak renders the result
as GitHub would, and the HTML shows which markers stand in prose. So the links that we check are the
links that we publish, each has an exact place in the source, and `|` in a wikilink cannot split a
table cell.
"""

import html
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from pensieve_docs.corpus import block_ids, callouts, comments, commonmark, links
from pensieve_docs.corpus.commonmark import TOKEN
from pensieve_docs.corpus.html_cursor import HtmlCursor
from pensieve_docs.corpus.layout import is_image
from pensieve_docs.corpus.note import VAULT_DIALECTS, Heading, Link, Note, Rendering
from pensieve_docs.corpus.sections import slug
from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import SCHEMA

_MARKER = re.compile(rf"{TOKEN}(\d+)z")
_SOURCE_POSITION = re.compile(r' data-sourcepos="[0-9:-]++"')
_HEADING = re.compile(
    r'<h([1-6])( data-sourcepos="(\d{1,9})[^<>]*>)((?>(?:[^<]++|<(?!/?h\d))*))</h\1>'
)
_OWN_ID = re.compile(r"\{:? ?#([^\W_][\w.:-]{0,99}+)(?: \.[\w-]+){0,9} ?\}\Z")
_ANCHOR = re.compile(
    r"""<[A-Za-z]\w*+\s(?![^<>]*?data-(?:sourcepos|footnote))[^<>]*?(?<=\s)(?:id|name)=["']?([^"'\s<>]+)"""
)
_URL_OPENING = re.compile(r"""<(?:a\s[^<>]*?(?<=\s)href|(img)\s[^<>]*?(?<=\s)src)=["']""")
_TAG = re.compile(r"<[^<>]*>")
_EMPTY_PARAGRAPH = re.compile(r"<p>\s*</p>\n")
_TYPED_TAG = re.compile(r"<[A-Za-z]")
# A vault's tag follows a space, and is not a number such as `#12`.
_HASHTAG = re.compile(r"#(?<!\S#)(?=[\d/-]*+[^\W\d])(\w[\w/-]{0,99}+)(?<!/)")
_LINE_OF_FORMULA = re.compile(r"[^\s>][^\n]*")

# In `$5 or $6` and `$HOME/$USER`, the second sign follows a space or precedes a word.
_FORMULA = re.compile(
    r"""
    \$(?<![A-Za-z0-9_\\$]\$)
    (?:
        \$(?P<display>(?>(?:[^$`\n\\]|\\.|\n(?![ \t>]*~~~)){1,10000}))\$\$
      | `(?P<ticked>[^`\s][^`\n]{0,1000}+)`\$
      | (?!\s)(?P<inline>(?>(?:[^$`\n\\]|\\[^\n]){1,1000}))(?<!\s)\$
    )
    (?![A-Za-z0-9${(])
    """,
    re.VERBOSE | re.DOTALL,
)
_TEX = re.compile(r"[\\^_={+]")
_EMPTY_LINE = re.compile(r"\n[ \t>]*\n")
_END_OF_LINE = re.compile(r"[ \t]*(?:\n|\Z)")
_LINE_PREFIX = re.compile(r"\n[ \t\n>]*")
_LONGEST_LOOK_BACK = 2000  # Keeps the search linear in one very long line.


class _Candidate(NamedTuple):
    """A stretch of one line, which a marker stands in for."""

    start: int
    end: int
    kind: Literal["link", "formula", "tag"]
    match: re.Match[str]


class Document:
    """A parsed body. May raise `UnreadableError` when it is past a limit.

    `dialect` turns on what only one tool means: a vault has tags, "serena" has `mem:name`, and
    "dendron" puts a wikilink's label first.
    `known` is the note that was read from this very body, whose links need not be found again.
    """

    def __init__(self, body: str, dialect: str = "", known: Note | None = None) -> None:
        self.headings: list[Heading] = []
        self.links: list[Link] = []
        self.tags: list[str] = []

        self._text = comments.hidden(body)
        self._candidates: list[_Candidate] = []
        self._lines: list[int] = []  # The line of each candidate.
        # By offset in the HTML: the link, formula or tag that a marker there has turned out to be.
        self._meanings: dict[int, int | str] = {}

        self._dialect = dialect
        in_vault = dialect in VAULT_DIALECTS
        self._marked = callouts.prepare(self._mark(dialect, known.code_lines if known else ()))
        rendered = commonmark.render(self._marked, in_vault=in_vault)
        self.anchors: list[str] = []
        if "<" in body and _TYPED_TAG.search(body):
            _limit_tags(rendered)
            self.anchors += _ANCHOR.findall(rendered)
        if "^" in body:
            rendered, ids = block_ids.attach(rendered, in_vault=in_vault)
            self.anchors += ids
        self.labels: list[str] = []
        if ")=" in body:
            rendered, self.labels = block_ids.attach_labels(rendered)
            self.anchors += self.labels
        self._rendered = callouts.finish(rendered)
        self._heading_matches = list(_HEADING.finditer(self._rendered))
        if known and len(known.headings) == len(self._heading_matches):
            self.headings += known.headings
        else:
            self._read_headings()
        if not (known and self._adopt_links(known)):
            self._read_markers()

    @cached_property
    def code_lines(self) -> list[tuple[int, int]]:
        return commonmark.code_lines(self._rendered)

    def html(self) -> str:
        """Return unsanitised HTML, with ids on headings and the URL `link:n` on `links[n]`."""
        edits = []
        for marker in _MARKER.finditer(self._rendered):
            edits.append((marker.start(), marker.end(), self._html_of(marker)))
        for match, heading in zip(self._heading_matches, self.headings, strict=True):
            edits.append((match.start(2), match.end(2), f' id="{heading.anchor}">'))
            if match[4].endswith("}") and (own_id := _OWN_ID.search(match[4])):
                text_length = len(match[4][: own_id.start()].rstrip())
                edits.append((match.start(4) + text_length, match.end(4), ""))
        pieces: list[str] = []
        done = 0
        for start, end, replacement in sorted(edits):
            pieces += self._rendered[done:start], replacement
            done = end
        pieces.append(self._rendered[done:])
        # A macro, or the later lines of a formula, may have been all that a paragraph held.
        return _EMPTY_PARAGRAPH.sub("", _SOURCE_POSITION.sub("", "".join(pieces)))

    def rendering(self) -> Rendering:
        return Rendering(self.html().encode(), commonmark.has_typed_html(self._marked))

    def _mark(self, dialect: str, code_lines: Iterable[tuple[int, int]]) -> str:
        """Return the text without comments, and with markers for candidates outside known code."""
        text = self._text
        pieces: list[str] = []
        in_code = set[int]()
        for first, last in code_lines:
            in_code.update(range(first, last + 1))
        done, counted_to, line = 0, 0, 1
        link_count = 0
        for candidate in _candidates(text, dialect):
            if candidate.start < done:
                continue  # It is part of the one before, like `[[1, 2]]` in a formula.
            line += text.count("\n", counted_to, candidate.start)
            counted_to = candidate.start
            if line in in_code and candidate.kind == "link":
                continue
            link_count += candidate.kind == "link"
            if link_count > SCHEMA.limits.links:
                cause = f"The note has more than the limit of {SCHEMA.limits.links:,} links."
                raise UnreadableError(cause, "Split it into several notes.", line=line)
            pieces += text[done : candidate.start], f"{TOKEN}{len(self._candidates)}z"
            self._candidates.append(candidate)
            self._lines.append(line)
            done = candidate.end
        pieces.append(text[done:])
        return "".join(pieces).replace(comments.HIDDEN, "")

    def _adopt_links(self, known: Note) -> bool:
        """Take the note's links if every candidate turned out to be one, as is usual."""
        in_body = [link for link in known.links if link.line > known.block_lines[1]]
        markers = list(_MARKER.finditer(self._rendered))
        # Then no definition is unused or used twice, and so each marker can be one link at most.
        numbers = {marker[1] for marker in markers}
        if not len(in_body) == len(markers) == len(numbers) == len(self._candidates):
            return False
        self.links += in_body
        self._meanings = {marker.start(): index for index, marker in enumerate(markers)}
        return True

    def _read_markers(self) -> None:
        cursor = HtmlCursor(self._rendered)
        unseen = set(range(len(self._candidates)))
        for marker in _MARKER.finditer(self._rendered):
            position, number = marker.start(), int(marker[1])
            unseen.discard(number)
            candidate = self._candidates[number]
            cursor.move_to(position)
            if cursor.in_prose and links.is_macro(candidate.match):
                self._meanings[position] = ""  # Every page has a table of contents.
            elif candidate.kind == "link":
                if link := self._link_at(cursor, number):
                    self._meanings[position] = len(self.links)
                    self.links.append(link)
            elif candidate.kind == "formula":
                if cursor.in_text:
                    self._meanings[position] = _formula_html(candidate)
            elif cursor.in_prose:
                self._meanings[position] = f'<span class="tag">{candidate.match[0]}</span>'
                if candidate.match[1] not in self.tags:
                    self.tags.append(candidate.match[1])
        cursor.check_nesting()
        for number in sorted(unseen):
            self._add_unused_definition(number)

    def _link_at(self, cursor: HtmlCursor, number: int) -> Link | None:
        match = self._candidates[number].match
        if links.is_wikilink(match):
            if not cursor.in_prose:
                return None
            embed = links.is_embed(match)
        elif opening := _URL_OPENING.fullmatch(cursor.open_tag):
            embed = bool(opening[1])
        else:
            return None
        relation = "mentions"
        for start in cursor.openings():
            if labelled := links.relation_at(self._rendered, start):
                relation = labelled
                break
        return links.to_link(
            match, self._lines[number], relation, embed=embed, dialect=self._dialect
        )

    def _add_unused_definition(self, number: int) -> None:
        """Add `[a]: a.md` as a link though nothing uses it. `[TODO]: later` is only a comment."""
        match = self._candidates[number].match
        if links.is_definition(match):
            link = links.to_link(match, self._lines[number], "mentions", embed=False)
            if link.target.lower().endswith(".md"):
                self.links.append(link)

    def _read_headings(self) -> None:
        taken: dict[str, int] = {}
        for match in self._heading_matches:
            text = match[4]
            own_id = _OWN_ID.search(text) if text.endswith("}") else None
            if own_id:
                text = text[: own_id.start()]
            if "<" in text or "&" in text or TOKEN in text:
                text = _MARKER.sub(self._words_of, html.unescape(_TAG.sub("", text)))
            base = anchor = own_id[1] if own_id else slug(text) or "section"
            while anchor in taken:
                taken[base] += 1
                anchor = f"{base}-{taken[base]}"
            taken[anchor] = 0
            self.headings.append(
                Heading(int(match[1]), " ".join(text.split()), anchor, int(match[3]))
            )

    def _html_of(self, marker: re.Match[str]) -> str:
        meaning = self._meanings.get(marker.start())
        if meaning is None:
            return html.escape(self._typed(int(marker[1])))
        if isinstance(meaning, str):
            return meaning
        link = self.links[meaning]
        if not link.wiki:
            return f"link:{meaning}"
        text = html.escape(link_text(link))
        if link.embed and is_image(link.target):
            return f'<img src="link:{meaning}" alt="{html.escape(link.label or link.target)}">'
        _, label = links.parts_of(self._candidates[int(marker[1])].match, self._dialect)
        if emphasised := commonmark.emphasised(label.replace(comments.HIDDEN, "")):
            text = emphasised
        elif "`" in text:
            text = re.sub(r"`([^`]+)`", r"<code>\1</code>", text)
        return f'<a href="link:{meaning}">{text}</a>'

    def _words_of(self, marker: re.Match[str]) -> str:
        """Return what a marker in a heading says."""
        match = self._candidates[int(marker[1])].match
        if not links.is_wikilink(match):
            return self._typed(int(marker[1]))
        if links.is_embed(match) and is_image(match["wiki"].partition("#")[0].strip()):
            return ""
        return links.unescape(links.parts_of(match, self._dialect)[1] or match["wiki"])

    def _typed(self, number: int) -> str:
        start, end, _, _ = self._candidates[number]
        return self._text[start:end].replace(comments.HIDDEN, "")


def link_text(link: Link) -> str:
    """Return what a wikilink says by itself: its label, else its target as typed."""
    return link.label or "#".join(filter(None, (link.target, link.fragment)))


def _candidates(text: str, dialect: str) -> list[_Candidate]:
    found = [_Candidate(*links.span_of(match), "link", match) for match in links.find(text)]
    link_count = len(found)
    if "$" in text:
        for match in _find_formulas(text):
            # A marker for each line keeps the numbers of the lines below.
            found += [_Candidate(*span, "formula", match) for span in _lines_of_formula(match)]
    if dialect in VAULT_DIALECTS:
        found += [_Candidate(*match.span(), "tag", match) for match in _HASHTAG.finditer(text)]
    elif dialect == "serena":
        found += [_Candidate(*match.span(), "link", match) for match in links.find_memories(text)]
    if len(found) > link_count:
        found.sort(key=lambda candidate: (candidate.start, candidate.kind != "formula"))
    return found


def _lines_of_formula(match: re.Match[str]) -> Iterator[tuple[int, int]]:
    """Yield each line's span, with the indent that after an empty line would make it code."""
    text = match.string
    margin = match.start() - text.rfind("\n", 0, match.start()) - 1 if "\n" in match[0] else 0
    for line in _LINE_OF_FORMULA.finditer(text, *match.span()):
        start = line.start()
        if start > match.start():
            start = min(start, text.rfind("\n", 0, start) + 1 + margin)
        yield start, line.end()


def _formula_html(line: _Candidate) -> str:
    """Return the TeX in an element that the site typesets.

    The first line stands for all of them.
    """
    if line.start != line.match.start():
        return ""
    style = "display" if line.match["display"] else "inline"
    tex = _tex_of(line.match).replace(comments.HIDDEN, "")
    return f'<span class="math-{style}">{html.escape(tex)}</span>'


def _limit_tags(rendered: str) -> None:
    """Raise on too many tags: the site's HTML parser is quadratic on some malformed pages."""
    if rendered.count("<") > SCHEMA.limits.tags_with_html:
        cause = (
            f"The note's page has over {SCHEMA.limits.tags_with_html:,} tags, "
            "the limit for a note that holds anything like an HTML tag, even in code."
        )
        raise UnreadableError(cause, "Split it into several notes.", line=1)


def _find_formulas(text: str) -> Iterator[re.Match[str]]:
    """Find what looks like math, not prices or shell variables. It may yet stand in code."""
    position = counted_to = marks_before = 0
    while match := _FORMULA.search(text, position):
        position = match.end()
        before = text[max(match.start() - _LONGEST_LOOK_BACK, 0) : match.start()]
        before = before.rpartition("\n")[2]
        if _EMPTY_LINE.search(match[0]):
            # Only a block of its own has one. Else this is the text between two other `$$`.
            marks_before += text.count("$$", counted_to, match.start())
            counted_to = match.start()
            stands_alone = not before.strip(" \t>") and _END_OF_LINE.match(text, match.end())
            if marks_before % 2 or not stands_alone:
                position = match.start() + len("$$")
                continue
        if before.count("`") % 2 == 0 and _is_formula(match, before):
            yield match


def _tex_of(match: re.Match[str]) -> str:
    """Return the formula without its dollar signs, or the `>` of a quote around it."""
    return _LINE_PREFIX.sub("\n", match[match.lastgroup or 0]).strip()


def _is_formula(match: re.Match[str], before: str) -> bool:
    tex = _tex_of(match)
    if not tex or "](" in tex:
        return False
    if match["display"]:
        # `$$` is also a shell's process id, and a price in a table.
        is_tight = tex == match["display"]
        opens_the_line = not before.strip(" \t>")
        return is_tight or opens_the_line or bool(_TEX.search(tex))
    # "$5, or 4$" starts with a price and goes on in words.
    starts_with_price = re.match(r"\d[\d.,]*[kKM]?\W{0,3}(?:\s[A-Za-z]{2}|[^\x00-\x7f])", tex)
    return not starts_with_price or bool(_TEX.search(tex))
