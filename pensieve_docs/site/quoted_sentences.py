"""A line of a note as another page quotes it: in whole sentences, however they are wrapped."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.markdown import Document
from pensieve_docs.site.markdown_copy import shown_lines
from pensieve_docs.site.publication import Publication
from pensieve_docs.site.sanitiser import plain_text, with_code

_LONGEST = 1000  # Characters. A longer run of words is no sentence.

_CODE_SPAN = re.compile(r"<code>(.*?)</code>", re.DOTALL)
_CELL_BORDER = re.compile(r"\s*(?<!\\)\|\s*")
_OWN_BLOCK = re.compile(r"[\s>]*(?:$|#+ |\||```|~~~|[-=]{3,}\s*$|\[!\w+\])")
_LIST_ITEM = re.compile(r"[\s>]*(?:[-*+]|\d+[.)]) ")
_MARGIN = re.compile(r"^[\s>]*(?:(?:[-*+]|\d+[.)]) )?")
# Code and links are matched only to pass over the full stops in them.
_SENTENCE_END = re.compile(
    r"`[^`]*`|\[[^\[\]]*\]"
    r"|(?P<end>(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?][*_)\"”]*\s+(?![a-z])|[。！？][*_）”]*\s*)"
)


class QuotedSentences(NamedTuple):
    markdown: str  # On one line. Empty for frontmatter and comments.
    lines: tuple[int, ...]  # Those of the note that it is taken from.
    is_code: bool = False

    @property
    def text(self) -> str:
        """The words as plain text, with code in backticks."""
        pieces = _CODE_SPAN.split(Document(self.markdown).html())  # Prose and code alternate.
        return "`".join(plain_text(piece).replace("`", "'") for piece in pieces).strip()

    @property
    def html(self) -> Markup:
        if self.is_code:
            return Markup("<code>%s</code>") % self.markdown
        return Markup(with_code(self.text))


def quote(publication: Publication, note: Note, number: int, name: str) -> QuotedSentences:
    """Quote the sentences that have `name` on a line, or all of that line's if none has."""
    lines, own = shown_lines(publication, note), (number,)
    if not note.block_lines[1] < number <= len(lines):
        return QuotedSentences("", own)
    line = lines[number - 1].strip()
    if any(first <= number <= last for first, last in note.code_lines):
        return QuotedSentences(_clipped(line), own, is_code=True)
    if _OWN_BLOCK.match(line):
        row = _CELL_BORDER.sub(" · ", line.strip("| ")) if line.startswith("|") else line
        return QuotedSentences(_clipped(row), own)

    paragraph = _paragraph_around(lines, number, note.block_lines[1] + 1)
    parts = [_MARGIN.sub("", lines[each - 1]).rstrip() for each in paragraph]
    text = "\n".join(parts)
    start = sum(len(part) + 1 for part in parts[: number - paragraph.start])
    on_line = parts[number - paragraph.start]
    if name and name in on_line:
        start, end = start + on_line.find(name), start + on_line.rfind(name) + len(name)
    else:
        end = start + len(on_line)
    breaks = [each.end() for each in _SENTENCE_END.finditer(text) if each["end"]]
    start = max((each for each in breaks if each <= start), default=0)
    end = min((each for each in breaks if each >= end), default=len(text))
    sentences, first = text[start:end].strip(), paragraph.start + text.count("\n", 0, start)
    taken = tuple(range(first, first + sentences.count("\n") + 1))
    return QuotedSentences(_clipped(" ".join(sentences.split())), taken)


def _paragraph_around(lines: Sequence[str], number: int, top: int) -> range:
    def continues(line: int) -> bool:
        """Tell whether a line goes on from the one above it."""
        above, text = lines[line - 2], lines[line - 1]
        return not (_OWN_BLOCK.match(above) or _OWN_BLOCK.match(text) or _LIST_ITEM.match(text))

    first = last = number
    while first > top and continues(first):
        first -= 1
    while last < len(lines) and continues(last + 1):
        last += 1
    return range(first, last + 1)


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
