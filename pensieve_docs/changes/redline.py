"""Two versions of a rendered note as one, with `<ins>` and `<del>` around the words that differ.

Blocks are aligned first and words only inside a pair of blocks, so a deleted row stays a row, and
the result is well formed whatever changed. Both versions must already be sanitised.
"""

from collections.abc import Iterator, Sequence
from html import escape
from html.parser import HTMLParser
from itertools import groupby, islice
from typing import NamedTuple

from rapidfuzz.distance import Indel

from pensieve_docs.changes.words import TOKEN, WORD, align
from pensieve_docs.schema import SCHEMA

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | {
    "blockquote", "caption", "dd", "details", "div", "dl", "dt", "figcaption", "figure", "li", "ol",
    "p", "pre", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul",
}  # fmt: skip
_VOID = {"area", "br", "col", "hr", "img", "input", "source", "wbr"}
_ALIKE = 0.3  # Blocks with a smaller share of their words in common are replaced whole.
_LOOK_AHEAD = 8  # How many blocks are tried as the counterpart of one.
_SAMPLE_WORDS = 2000
_FEW = 2  # So many unchanged blocks are not worth folding.


class _Tag(NamedTuple):
    name: str
    attributes: str


class _Word(NamedTuple):
    """A word, a space, a sign or an image, with the inline elements around it."""

    html: str
    inside: tuple[_Tag, ...]


class _Block(NamedTuple):
    """An element that holds blocks or, with no tag, a run of words."""

    tag: _Tag | None
    blocks: tuple["_Block", ...] = ()
    words: tuple[_Word, ...] = ()


_Pair = tuple[_Block | None, _Block | None]


def redline(old_html: str, new_html: str, unchanged: str) -> str:
    """Empty if both read the same. Unchanged stretches are folded, under the label `unchanged`."""
    if old_html == new_html or (before := _parse(old_html)) == (after := _parse(new_html)):
        return ""
    parts = []
    pairs = _pairs(before, after)
    stretches = [(same, list(run)) for same, run in groupby(pairs, lambda p: p[0] == p[1])]
    for number, (same, stretch) in enumerate(stretches, 1):
        html = [_merged(old, new) for old, new in stretch]
        # The heading above a change says where it is.
        last = stretch[-1][1]
        is_heading = bool(last and last.tag and last.tag.name in _HEADINGS)
        heading = [html.pop()] if same and is_heading and number < len(stretches) else []
        if same and len(html) > _FEW:
            opening = f'<details class="pv-unchanged"><summary>{escape(unchanged)}</summary>'
            html = [opening, *html, "</details>"]
        parts += html + heading
    return "".join(parts)


def _pairs(old: Sequence[_Block], new: Sequence[_Block]) -> Iterator[_Pair]:
    for same, was, now in align(old, new):
        olds, news = old[was], new[now]
        if same or (len(olds) == len(news) and all(map(_in_one_place, olds, news))):
            yield from zip(olds, news, strict=True)
        else:
            yield from _pairs_by_likeness(olds, news)


def _pairs_by_likeness(old: Sequence[_Block], new: Sequence[_Block]) -> Iterator[_Pair]:
    samples, done = list(map(_sample, new)), 0
    for block, sample in zip(old, map(_sample, old), strict=True):
        scores = {
            index: Indel.normalized_similarity(sample, samples[index], score_cutoff=_ALIKE)
            for index in range(done, min(done + _LOOK_AHEAD, len(new)))
            if _name(new[index]) == _name(block)
        }
        if not any(scores.values()):
            yield block, None
            continue
        best = max(scores, key=scores.__getitem__)
        yield from ((None, skipped) for skipped in new[done:best])
        yield block, new[best]
        done = best + 1
    yield from ((None, block) for block in new[done:])


def _in_one_place(old: _Block, new: _Block) -> bool:
    """However little they share, a cell stays a cell, or the columns would shift."""
    return _name(old) == _name(new) and _name(old) in ("", "td", "th", "thead", "tbody")


def _sample(block: _Block) -> list[str]:
    return list(islice(_text(block), _SAMPLE_WORDS))


def _text(block: _Block) -> Iterator[str]:
    yield from (word.html for word in block.words if WORD.match(word.html))
    for inner in block.blocks:
        yield from _text(inner)


def _name(block: _Block) -> str:
    return block.tag.name if block.tag else ""


def _merged(old: _Block | None, new: _Block | None) -> str:
    if old and new and old != new:
        if not new.tag:
            return _merged_words(old.words, new.words)
        return _wrapped(new.tag, "".join(_merged(*pair) for pair in _pairs(old.blocks, new.blocks)))
    block = new or old
    assert block
    return _whole(block, "" if old and new else "ins" if new else "del")


def _whole(block: _Block, mark: str) -> str:
    if not block.tag:
        return _marked(block.words, mark)
    return _wrapped(block.tag, "".join(_whole(inner, mark) for inner in block.blocks))


def _merged_words(old: Sequence[_Word], new: Sequence[_Word]) -> str:
    stretches = list(align(old, new))
    parts: list[str] = []
    deleted: list[_Word] = []
    inserted: list[_Word] = []
    for number, (same, was, now) in enumerate(stretches):
        # A space or one sign that happens to match would cut a rewritten phrase into confetti.
        kept = "".join(word.html for word in new[now])
        is_stray = 0 < number < len(stretches) - 1 and len(kept.strip(" ")) < 2 and "\n" not in kept
        if same and not is_stray:
            parts += _marked(deleted, "del"), _marked(inserted, "ins"), _marked(new[now], "")
            deleted, inserted = [], []
        else:
            deleted += old[was]
            inserted += new[now]
    return "".join([*parts, _marked(deleted, "del"), _marked(inserted, "ins")])


def _marked(words: Sequence[_Word], mark: str) -> str:
    html = _inline(words, 0)
    return f'<{mark} class="pv-{mark}">{html}</{mark}>' if mark and html else html


def _inline(words: Sequence[_Word], depth: int) -> str:
    parts = []
    for tags, run in groupby(words, lambda word: word.inside[depth : depth + 1]):
        if tags:
            parts.append(_wrapped(tags[0], _inline(list(run), depth + 1)))
        else:
            parts += (word.html for word in run)
    return "".join(parts)


def _wrapped(tag: _Tag, html: str) -> str:
    opening = f"<{tag.name}{tag.attributes}>"
    return opening if tag.name in _VOID else f"{opening}{html}</{tag.name}>"


def _parse(html: str) -> tuple[_Block, ...]:
    parser = _Parser()
    parser.feed(f"{html}<hr>")  # The last block ends any run of words before it.
    return tuple(parser.open_blocks[0][1][:-1])


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open_blocks: list[tuple[_Tag | None, list[_Block]]] = [(None, [])]
        self._inline: tuple[_Tag, ...] = ()
        self._words: list[_Word] = []
        self._too_deep = 0  # Open elements past the limit on nesting. Only their text is kept.

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = (f' {name}="{escape(value or "")}"' for name, value in attrs)
        element = _Tag(tag, "".join(attributes))
        if tag == "hr":
            self._end_run()
            self.open_blocks[-1][1].append(_Block(element))
        elif tag in _VOID:
            self._words.append(_Word(_wrapped(element, ""), self._inline))
        elif len(self.open_blocks) + len(self._inline) > SCHEMA.limits.nesting:
            self._too_deep += 1
        elif tag in _BLOCKS or (tag == "code" and self._innermost() == "pre"):
            self._end_run()
            self.open_blocks.append((element, []))
        else:
            self._inline += (element,)

    def handle_endtag(self, tag: str) -> None:
        if tag in _VOID:
            return
        if self._too_deep:
            self._too_deep -= 1
        elif tag == self._innermost():
            self._end_run()
            element, blocks = self.open_blocks.pop()
            self.open_blocks[-1][1].append(_Block(element, tuple(blocks)))
        else:
            self._inline = self._inline[:-1]

    def handle_data(self, data: str) -> None:
        in_code = any(tag and tag.name == "pre" for tag, _ in self.open_blocks)
        for token in TOKEN.findall(data):
            # Wrapping a paragraph differently changes nothing that a reader sees.
            text = " " if token.isspace() and not in_code else escape(token, quote=False)
            self._words.append(_Word(text, self._inline))

    def _innermost(self) -> str:
        tag = self.open_blocks[-1][0]
        return tag.name if tag else ""

    def _end_run(self) -> None:
        if any(word.html != " " for word in self._words):
            self.open_blocks[-1][1].append(_Block(None, words=tuple(self._words)))
        self._words = []
