"""Two versions of a rendered note as one, with `<ins>` and `<del>` around what differs.

Blocks are aligned first and words only inside a pair of blocks, so a deleted row stays a row, and
the result is well formed whatever changed. A difference that has no text of its own, such as a
link's address or a line break, gets a label. Both versions must already be sanitised.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import groupby, islice
from typing import Literal

from rapidfuzz.distance import Indel

from pensieve_docs.changes.alignment import align
from pensieve_docs.changes.blocks import BLOCKS, HEADINGS, HtmlBlock, HtmlTag, Word, parse

_Pair = tuple[HtmlBlock | None, HtmlBlock | None]
_Mark = Literal["ins", "del", ""]

_ALIKE = 0.3  # Blocks with a smaller share of their words in common are replaced whole.
_LOOK_AHEAD = 8  # How many blocks are tried as the counterpart of one.
_SAMPLE_WORDS = 2000  # Enough to tell whether two blocks are alike. The cost is its square.
_FEW_BLOCKS = 2  # So many unchanged blocks take no more room than a fold.
# However little two of these share, they stay paired: a new cell would shift the columns.
_FIXED_IN_PLACE = ("", "td", "th", "thead", "tbody")
_CALLOUT = "markdown-alert markdown-alert-"  # Its classes, up to its type.
_LEADING_BLOCK_TAGS = re.compile(rf"(?:<(?:{'|'.join(BLOCKS)})\b[^>]*>)*")


def redline(
    old_html: str, new_html: str, unchanged: str, strings: Mapping[str, str] | None = None
) -> str:
    """Merge two versions, with unchanged stretches folded under the label `unchanged`.

    The result is empty if both read the same. `strings` has the site's names for callouts.
    """
    if old_html == new_html:
        return ""
    old_blocks, new_blocks = parse(old_html), parse(new_html)
    if old_blocks == new_blocks:
        return ""
    parts: list[str] = []
    same: list[HtmlBlock] = []
    for old, new in _pairs(old_blocks, new_blocks):
        if new and old == new:
            same.append(new)
            continue
        # The heading above a change says where it is, so it stays out of the fold.
        heading = [same.pop()] if same and same[-1].name in HEADINGS else []
        parts += _folded(same, unchanged), _folded(heading, unchanged)
        parts.append(_merged(old, new, strings or {}))
        same = []
    return "".join(parts) + _folded(same, unchanged)


def _folded(blocks: Sequence[HtmlBlock], summary: str) -> str:
    html = "".join(_whole(block, "") for block in blocks)
    if len(blocks) <= _FEW_BLOCKS:
        return html
    return f'<details class="pv-unchanged"><summary>{escape(summary)}</summary>{html}</details>'


def _pairs(old: Sequence[HtmlBlock], new: Sequence[HtmlBlock]) -> Iterator[_Pair]:
    """Pair each block with its counterpart, or with None."""
    for stretch in align(old, new):
        olds, news = old[stretch.old], new[stretch.new]
        if stretch.is_same or _stay_in_place(olds, news):
            yield from zip(olds, news, strict=True)
        else:
            yield from _pairs_by_likeness(olds, news)


def _stay_in_place(olds: Sequence[HtmlBlock], news: Sequence[HtmlBlock]) -> bool:
    names = [block.name for block in olds]
    return names == [block.name for block in news] and set(names) <= set(_FIXED_IN_PLACE)


def _pairs_by_likeness(olds: Sequence[HtmlBlock], news: Sequence[HtmlBlock]) -> Iterator[_Pair]:
    samples = list(map(_sample, news))
    done = 0  # How many of `news` have their place.
    for old in olds:
        sample = _sample(old)
        likeness = {}
        for index in range(done, min(done + _LOOK_AHEAD, len(news))):
            if news[index].name == old.name:
                likeness[index] = Indel.normalized_similarity(sample, samples[index])
        best = max(likeness, key=likeness.__getitem__, default=None)
        if best is None or likeness[best] < _ALIKE:
            yield old, None
            continue
        yield from ((None, skipped) for skipped in news[done:best])
        yield old, news[best]
        done = best + 1
    yield from ((None, new) for new in news[done:])


def _sample(block: HtmlBlock) -> list[str]:
    return list(islice(_plain_words(block), _SAMPLE_WORDS))


def _plain_words(block: HtmlBlock) -> Iterator[str]:
    yield from (word.html for word in block.words if word.html[:1].isalnum())
    for inner in block.blocks:
        yield from _plain_words(inner)


def _merged(old: HtmlBlock | None, new: HtmlBlock | None, strings: Mapping[str, str]) -> str:
    if not new:
        return _whole(old, "del") if old else ""
    if not old:
        return _whole(new, "ins")
    if old == new:
        return _whole(new, "")
    if not old.tag or not new.tag:
        return _merged_words(old.words, new.words)
    html = "".join(_merged(*pair, strings) for pair in _pairs(old.blocks, new.blocks))
    labels = []
    if old.tag.classes != new.tag.classes:
        was, now = _kind_of(old.tag, strings), _kind_of(new.tag, strings)
        if new.tag.classes.startswith(_CALLOUT):
            is_shown = _is_titled(old, was) and _is_titled(new, now)
        else:
            is_shown = "</ins>" in html or "</del>" in html
        if not is_shown:
            labels.append((was, now))
    if old.tag.look != new.tag.look:  # Such as the number at which a list starts.
        labels.append((old.tag.look, new.tag.look))
    marks = [_mark(_label(was), "del") + _mark(_label(now), "ins") for was, now in labels]
    return _opened(new.tag, _led_by("".join(marks), html))


def _kind_of(tag: HtmlTag, strings: Mapping[str, str]) -> str:
    """Name what its classes make of a block, such as a warning or a Mermaid diagram."""
    kind = tag.classes.rpartition("-")[2]
    return strings.get(f"callout_{kind}", kind.capitalize())


def _is_titled(callout: HtmlBlock, title: str) -> bool:
    return bool(callout.blocks) and "".join(_plain_words(callout.blocks[0])) == title


def _whole(block: HtmlBlock, mark: _Mark) -> str:
    if not block.tag:
        return _marked_words(block.words, mark)
    html = "".join(_whole(inner, mark) for inner in block.blocks)
    if not mark:
        return block.tag.around(html)
    return _opened(block.tag, html or _mark(_label(f"<{block.name}>"), mark))


def _opened(tag: HtmlTag, html: str) -> str:
    """Wrap `html` in an element so that the change in it stays in view."""
    if tag.name == "hr":
        return html + tag.around("")
    if tag.name == "details":
        others = tag.attributes.replace(' open=""', "")
        return f"<details open{others}>{html}</details>"
    return tag.around(html)


def _led_by(labels: str, html: str) -> str:
    """Put the labels where the text of `html` begins: a list or table holds no text itself."""
    opening = _LEADING_BLOCK_TAGS.match(html)
    start = opening.end() if opening else 0
    return html[:start] + labels + html[start:]


def _merged_words(old: Sequence[Word], new: Sequence[Word]) -> str:
    stretches = list(align(old, new))
    html = ""
    deleted: list[Word] = []
    inserted: list[Word] = []
    for number, stretch in enumerate(stretches):
        is_between_changes = 0 < number < len(stretches) - 1
        if stretch.is_same and not (is_between_changes and _is_stray(new[stretch.new])):
            html += _marked_words(deleted, "del") + _marked_words(inserted, "ins")
            html += _marked_words(new[stretch.new], "")
            deleted, inserted = [], []
        else:
            deleted += old[stretch.old]
            inserted += new[stretch.new]
    return html + _marked_words(deleted, "del") + _marked_words(inserted, "ins")


def _is_stray(words: Sequence[Word]) -> bool:
    """Tell whether a match is only a space or a sign, which would cut up a rewritten phrase."""
    text = "".join(word.html for word in words)
    return len(text.strip(" ")) < 2 and "\n" not in text and not any(w.label for w in words)


def _marked_words(words: Sequence[Word], mark: _Mark) -> str:
    if not mark or not words:
        return _with_inline_tags(words, 0)
    html = _with_inline_tags(list(_labelled(words)), 0)
    text = "".join(word.html + word.label for word in words)
    if not text.strip():
        html = _label("↵" if "\n" in text else "␣") + html
    return _mark(html, mark)


def _labelled(words: Sequence[Word]) -> Iterator[Word]:
    """Yield the words with their labels in view."""
    previous = None
    for word in words:
        if word.html.startswith("<img"):
            picture = f'<span class="pv-picture">{word.html}{_label(word.label)}</span>'
            yield word._replace(html=picture)
        elif not word.html and previous and _is_in_a_link_of_ours(previous):
            yield word  # The link's text is marked too, and is the title of where it leads.
        else:
            yield word._replace(html=_label(word.label) + word.html)
        previous = word


def _is_in_a_link_of_ours(word: Word) -> bool:
    return any(tag.name == "a" and tag.classes for tag in word.inside)  # Only ours have a class.


def _with_inline_tags(words: Sequence[Word], depth: int) -> str:
    """Wrap the words in the inline elements that they have from `depth` inward."""
    parts = []
    for tags, run in groupby(words, lambda word: word.inside[depth : depth + 1]):
        if tags:
            parts.append(tags[0].around(_with_inline_tags(list(run), depth + 1)))
        else:
            parts += (word.html for word in run)
    return "".join(parts)


def _mark(html: str, mark: _Mark) -> str:
    return f'<{mark} class="pv-{mark}">{html}</{mark}>' if html else ""


def _label(text: str) -> str:
    return f'<span class="pv-label">{escape(text)}</span>' if text.strip() else ""
