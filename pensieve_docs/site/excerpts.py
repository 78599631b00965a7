"""Short quotations from a note: its summary, and the sentence around each of its links."""

import re
from collections.abc import Iterator
from functools import partial
from html import escape

from markupsafe import Markup
from msgspec import Struct

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.links import relation_at
from pensieve_docs.corpus.sections import find_section
from pensieve_docs.site.body import shown_as
from pensieve_docs.site.publication import Publication
from pensieve_docs.site.sanitiser import plain_text

_SUMMARY_LENGTH = 180
_CONTEXT_LENGTH = 120  # On each side of a link.

_LINK = re.compile(r'<a href="link:(\d{1,9})"[^<>]*>([^\0]{0,2000}?)</a>')
_BLOCK = re.compile(r"<(?:/?(?:p|li|[uo]l|tr|div|blockquote)\b[^<>]*|/h\d|/pre)>")
_HEADING_OR_CODE = re.compile(r"<(?=h[1-6]\b|pre\b)")
_NOT_PROSE = re.compile(r'<!--.*?(?:-->|\Z)|<sup class="footnote-ref"><a [^<>]*>\d+', re.DOTALL)
# In plain text, a link is its number and its words between NULs, which no note holds.
_MARKED = re.compile("\0(\\d+):([^\0]*)\0")
_SENTENCE = re.compile("(?>(?:\0[^\0]*\0|[^\0.!?。！？]++|[.!?](?! ))+)[.!?。！？]*")


class _Passages(Struct, array_like=True, gc=False):
    summary: str
    sentences: dict[int, str]  # By the link's position in `Note.links`.


class Excerpts:
    def __init__(self, publication: Publication) -> None:
        self._publication = publication
        notes, read = publication.notes, partial(_read, publication)
        found = publication.corpus.derive("excerpts", read, _Passages, notes.values())
        self._passages = dict(zip(notes, found, strict=True))

    def summary(self, note: Note) -> str:
        """One line of plain text about a published note."""
        pieces = _pieces(self._publication, note, self._passages[note.key].summary)
        return "".join(text for text, _ in pieces)

    def sentence(self, source: Note, target: Note) -> Markup:
        """Where `source` links to `target`: in running text if it does, else in its list."""
        references = self._publication.corpus.graph.outgoing(source)
        sentences = self._passages[source.key].sentences
        found = (text for n, text in sentences.items() if references[n].target is target)
        best = max(found, key=lambda text: len(_MARKED.sub("", text)), default="")
        return Markup(
            "".join(
                f"<mark>{escape(text)}</mark>" if linked is target else escape(text)
                for text, linked in _pieces(self._publication, source, best)
            )
        )


def _pieces(publication: Publication, note: Note, text: str) -> Iterator[tuple[str, Note | None]]:
    """Text, with each link worded as on the note's page and paired with its target."""
    references = publication.corpus.graph.outgoing(note)
    first, *rest = _MARKED.split(text)
    yield first, None
    for number, words, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        reference = references[int(number)]
        yield shown_as(publication, reference) or words, reference.target
        yield after, None


def _read(publication: Publication, note: Note) -> _Passages:
    def mark(link: re.Match[str]) -> str:
        words = escape(plain_text(link[2]))
        return f"\0{link[1]}:{words}\0" if int(link[1]) < len(note.links) else words

    html = _LINK.sub(mark, _NOT_PROSE.sub("", publication.corpus.document(note).html()))
    # Headings and code keep their opening tag, by which the summary tells them from prose.
    blocks = _BLOCK.split(_HEADING_OR_CODE.sub("<p><", html).replace("</td>\n<td", " · <td"))
    sentences = {
        int(link[1]): _around(link)
        for block in blocks
        if "\0" in block
        for text in _SENTENCE.findall(_text(block))
        for link in _MARKED.finditer(text.strip())
    }
    return _Passages(_summary(note, blocks), sentences)


def _summary(note: Note, blocks: list[str]) -> str:
    """The description, else the conclusion or summary section, else the first words."""
    if note.description:
        return _opening(" ".join(note.description.replace("\0", "").split()), _SUMMARY_LENGTH)
    heading = find_section(note, "conclusion") or find_section(note, "summary")
    opening = f'<h{heading.level} id="{heading.anchor}"' if heading else ""
    start = next((n for n, block in enumerate(blocks) if block.startswith(opening)), 0)
    prose = (block for block in blocks[start:] if not _HEADING_OR_CODE.match(block))
    texts = (_text(block) for block in prose if not relation_at(block, 0))
    return _opening(next(filter(None, texts), ""), _SUMMARY_LENGTH)


def _text(block: str) -> str:
    return " ".join(plain_text(block).split())


def _around(link: re.Match[str]) -> str:
    # Only a window is read, so that a sentence with many links does not take quadratic time.
    text, start, end = link.string, link.start(), link.end()
    before = text[max(start - _CONTEXT_LENGTH, 0) : start]
    if before.count("\0") % 2:
        before = before.partition("\0")[2]
    after = _opening(text[end : end + _CONTEXT_LENGTH + 1], _CONTEXT_LENGTH)
    return ("…" if start > _CONTEXT_LENGTH else "") + before + link[0] + after


def _opening(text: str, length: int) -> str:
    """At most `length` characters, cut between words and never inside a link."""
    if len(text) <= length:
        return text
    cut = text[:length]
    if cut.count("\0") % 2:
        cut = cut.rpartition("\0")[0]
    return re.sub(r" [A-Za-z]{0,20}$", "", cut) + "…"
