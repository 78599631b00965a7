"""Sanitised HTML as a tree of blocks and words, in which whatever a reader could notice counts."""

import re
from dataclasses import dataclass, field
from html import escape
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import unquote

from pensieve_docs.schema import SCHEMA
from pensieve_docs.text.words import split_losslessly

HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
BLOCKS = HEADINGS | {
    "blockquote", "caption", "dd", "details", "div", "dl", "dt", "figcaption", "figure", "li", "ol",
    "p", "pre", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul",
}  # fmt: skip
_VOID = {"area", "br", "col", "hr", "img", "input", "source", "wbr"}
_INDIVISIBLE = {"audio", "math", "video"}  # A mark inside one would break it.
# Attributes that a reader never notices, or that we add ourselves.
_UNNOTICED = {"aria-label", "data-step", "id", "loading", "name", "tabindex"}
_WAY_TO_THE_ROOT = re.compile(r"^(?:\.\.?/)+")

_Attributes = dict[str, str]


@dataclass(frozen=True)
class HtmlTag:
    name: str
    look: str  # The attributes that tell it from another element of its name.
    attributes: str = field(compare=False)  # All of them, as HTML.
    classes: str = ""  # They tell it from others too, but are no words to show.

    def around(self, html: str) -> str:
        opening = f"<{self.name}{self.attributes}>"
        return opening if self.name in _VOID else f"{opening}{html}</{self.name}>"


class Word(NamedTuple):
    """A word, space, sign, picture or formula.

    What does not show in the text, such as a link's address, is a word too: one with only a label.
    """

    html: str
    inside: tuple[HtmlTag, ...]  # The inline elements around it.
    label: str = ""  # Plain text, which is shown only if the word changed.


class HtmlBlock(NamedTuple):
    """An element that holds blocks or, with no tag, a run of words."""

    tag: HtmlTag | None
    blocks: tuple["HtmlBlock", ...] = ()
    words: tuple[Word, ...] = ()

    @property
    def name(self) -> str:
        return self.tag.name if self.tag else ""


def parse(html: str) -> tuple[HtmlBlock, ...]:
    """Read sanitised HTML into its top-level blocks."""
    parser = _Parser()
    parser.feed(html)
    return parser.finish()


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._open_blocks: list[tuple[HtmlTag | None, list[HtmlBlock]]] = [(None, [])]
        self._inline: tuple[HtmlTag, ...] = ()
        self._labels: list[str] = []  # One for each of `_inline`.
        self._words: list[Word] = []
        self._too_deep = 0  # Open elements past the limit on nesting. Only their text is kept.
        self._indivisible = ""  # The name of such an element, while it is open.
        self._indivisible_html = ""

    def finish(self) -> tuple[HtmlBlock, ...]:
        self.close()
        while len(self._open_blocks) > 1:
            self._end_block()
        self._end_run()
        return tuple(self._open_blocks[0][1])

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if self._indivisible or tag in _INDIVISIBLE:
            self._indivisible = self._indivisible or tag
            self._indivisible_html += f"<{tag}{_as_html(attributes)}>"
        elif tag in _VOID:
            self._add_void(tag, attributes)
        elif len(self._open_blocks) + len(self._inline) > SCHEMA.limits.nesting:
            self._too_deep += 1
        elif tag in BLOCKS or (tag == "code" and self._innermost_block() == "pre"):
            self._end_run()
            self._open_blocks.append((_tag(tag, attributes), []))
        else:
            self._inline += (HtmlTag(tag, "", _as_html(attributes), attributes.get("class", "")),)
            self._labels.append(_label_of_inline(attributes))

    def handle_endtag(self, tag: str) -> None:
        if self._indivisible:
            self._indivisible_html += f"</{tag}>"
            if tag == self._indivisible:
                self._words.append(Word(self._indivisible_html, self._inline))
                self._indivisible = self._indivisible_html = ""
        elif tag in _VOID:
            pass
        elif self._too_deep:
            self._too_deep -= 1
        elif tag == self._innermost_block():
            self._end_block()
        elif self._inline:
            self._end_inline()

    def handle_data(self, data: str) -> None:
        if self._indivisible:
            self._indivisible_html += escape(data, quote=False)
            return
        in_code = self._is_in_code()
        for token in split_losslessly(data):
            # Wrapping a paragraph differently changes nothing that a reader sees.
            is_gap = not in_code and not token.strip(" \t\n")
            self._words.append(Word(" " if is_gap else escape(token, quote=False), self._inline))

    def _add_void(self, name: str, attributes: _Attributes) -> None:
        tag = _tag(name, attributes)
        if name == "hr":
            self._end_run()
            self._open_blocks[-1][1].append(HtmlBlock(tag))
        elif name == "input":  # A real checkbox takes no colour and no line through it.
            self._words.append(Word("☑" if "checked" in attributes else "☐", self._inline))
        elif name == "img":
            caption = " ".join(filter(None, (attributes.get("alt"), attributes.get("title"))))
            self._words.append(Word(tag.around(""), self._inline, caption))
        else:
            self._words.append(Word(tag.around(""), self._inline, "↵" if name == "br" else name))

    def _end_inline(self) -> None:
        label, closed = self._labels.pop(), self._inline
        self._inline = closed[:-1]
        if not label:
            return
        text = ""
        for word in reversed(self._words):
            if word.inside[: len(closed)] != closed:
                break
            text = word.html + text
        # A bare address says where it leads. Its label is a space, which still ends the link.
        is_said = text == escape(label, quote=False)
        self._words.append(Word("", self._inline, " " if is_said else label))

    def _end_block(self) -> None:
        self._end_run()
        tag, blocks = self._open_blocks.pop()
        self._open_blocks[-1][1].append(HtmlBlock(tag, tuple(blocks)))

    def _end_run(self) -> None:
        words, self._words = self._words, []
        if not self._is_in_code():
            # A browser drops the spaces at both ends.
            visible = [number for number, word in enumerate(words) if word.html != " "]
            words = words[visible[0] : visible[-1] + 1] if visible else []
        if words:
            self._open_blocks[-1][1].append(HtmlBlock(None, words=tuple(words)))

    def _innermost_block(self) -> str:
        tag = self._open_blocks[-1][0]
        return tag.name if tag else ""

    def _is_in_code(self) -> bool:
        return any(tag and tag.name == "pre" for tag, _ in self._open_blocks)


def _tag(name: str, attributes: _Attributes) -> HtmlTag:
    return HtmlTag(name, _described(attributes), _as_html(attributes), attributes.get("class", ""))


def _label_of_inline(attributes: _Attributes) -> str:
    """Describe where a link leads, and an element's tooltip, direction and language."""
    address = attributes.get("href", "")
    if _WAY_TO_THE_ROOT.match(address):  # A page of this site, so mostly a note's key.
        address = unquote(_WAY_TO_THE_ROOT.sub("", address)).removesuffix("/")
    tooltip = f"({attributes['title']})" if attributes.get("title") else ""
    others = {name: value for name, value in attributes.items() if name in ("dir", "lang")}
    return " ".join(filter(None, (address, tooltip, _described(others))))


def _described(attributes: _Attributes) -> str:
    parts = []
    for name, value in attributes.items():
        if name not in _UNNOTICED and name != "class":
            parts.append(f"{name}={value}" if value else name)
    return " ".join(parts)


def _as_html(attributes: _Attributes) -> str:
    return "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
