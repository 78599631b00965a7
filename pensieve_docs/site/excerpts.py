"""Short quotations from a note: its summary, and the sentence around each of its links."""

import re
from collections.abc import Iterator
from functools import partial
from html import escape

from markupsafe import Markup
from msgspec import Struct

from pensieve_docs.corpus import Corpus, Note, hidden_text
from pensieve_docs.corpus.conclusion import concluding_paragraph
from pensieve_docs.corpus.markdown import Document
from pensieve_docs.corpus.note import Link
from pensieve_docs.site.body import WIKILINK_IN_A_FIELD
from pensieve_docs.site.body_links import shown_as
from pensieve_docs.site.mathml import formulas_as_text
from pensieve_docs.site.publication import Publication
from pensieve_docs.site.sanitiser import plain_text, without_code

_SUMMARY_LENGTH = 180
_CONTEXT_LENGTH = 120  # On each side of a link.

_LINK = re.compile(r'<a href="link:(\d{1,9})"[^<>]*>([^\0]{0,2000}?)</a>')
_BLOCK_TAG = re.compile(r"</?(?:p|li|[uo]l|tr|div|blockquote|details|summary|h\d|pre)\b[^<>]*>")
_NOT_PROSE = re.compile(r'<(?:!--.*?(?:-->|\Z)|sup class="footnote-ref"><a [^<>]*>\d+)', re.DOTALL)
_MAY_BE_MARKUP = re.compile(r"[`*_\[<&\\~=$|^]|^\W|^\d+[.)]", re.MULTILINE)
_DEFINITION = re.compile(r"^ {0,3}\[[^\[\]]+\]:.*", re.MULTILINE)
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
        """Return one line of plain text about a published note."""
        summary = self._passages[note.key].summary
        if "\0" not in summary:  # It holds no link.
            return summary
        return "".join(text for text, _ in _pieces(self._publication, note, summary))

    def sentence(self, source: Note, target: Note) -> Markup:
        """Quote the sentence in which `source` links to `target`, preferring prose to a list."""
        references = self._publication.corpus.graph.outgoing(source)
        found = []
        for number, text in self._passages[source.key].sentences.items():
            if references[number].target is target:
                found.append(text)
        wordiest = max(found, key=lambda text: len(_MARKED.sub("", text)), default="")
        pieces = []
        for text, linked in _pieces(self._publication, source, wordiest):
            pieces.append(f"<mark>{escape(text)}</mark>" if linked is target else escape(text))
        return Markup("".join(pieces))


def _pieces(publication: Publication, note: Note, text: str) -> Iterator[tuple[str, Note | None]]:
    """Yield the text in pieces, each link worded as on the note's page and with its target."""
    references = publication.corpus.graph.outgoing(note)
    first, *rest = _MARKED.split(text)  # Then a number, its words and the text after, in turn.
    yield first, None
    for number, words, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        reference = references[int(number)]
        title = shown_as(publication, reference)
        yield without_code(title) if title else words, reference.target
        yield after, None


def _read(publication: Publication, note: Note) -> _Passages:
    html = _NOT_PROSE.sub("", publication.corpus.rendering(note).html)
    sentences = {}
    for block in _blocks_with_links(html):
        for sentence in _SENTENCE.findall(_text(block, note)):
            for link in _MARKED.finditer(sentence.strip()):
                sentences[int(link[1])] = _around(link)
    return _Passages(_opening(_summary(publication.corpus, note), _SUMMARY_LENGTH), sentences)


def _blocks_with_links(html: str) -> Iterator[str]:
    """Yield the blocks that hold a link. They are a small part of most notes."""
    done = 0
    while (link := html.find('<a href="link:', done)) >= 0:
        # The parser starts a line for each block, so the block's tag is the last such one.
        start = max(done, *(html.rfind(f"\n<{tag}", done, link) for tag in ("p", "li", "tr", "h")))
        for tag in _BLOCK_TAG.finditer(html, start, link):
            start = tag.end()
        closing = _BLOCK_TAG.search(html, link)
        done = closing.start() if closing else len(html)
        yield html[start:done]


def _summary(corpus: Corpus, note: Note) -> str:
    """Return the note's conclusion as plain text, with its links marked."""
    body = corpus.body(note)
    paragraph = concluding_paragraph(note, body)
    if paragraph == note.description:  # It is not Markdown.
        return " ".join(WIKILINK_IN_A_FIELD.sub(r"\1", paragraph.replace("\0", "")).split())
    if not _MAY_BE_MARKUP.search(paragraph):
        return " ".join(paragraph.split())
    definitions = "\n".join(_DEFINITION.findall(hidden_text.blanked(body))) if "]:" in body else ""
    document = Document(f"{paragraph}\n\n{definitions}", note.dialect)
    numbers = {_as_typed(link): number for number, link in enumerate(note.links)}

    def renumber(link: re.Match[str]) -> str:
        own = document.links[int(link[1]) :][:1]
        number = numbers.get(_as_typed(own[0])) if own else None
        return link[2] if number is None else f'<a href="link:{number}">{link[2]}</a>'

    html = _NOT_PROSE.sub("", document.html()).partition('<section class="footnotes"')[0]
    return _text(_LINK.sub(renumber, html), note)


def _as_typed(link: Link) -> tuple[object, ...]:
    return link.target, link.fragment, link.label, link.wiki


def _text(block: str, note: Note) -> str:
    """Turn a block into one line of plain text, with its links marked."""

    def mark(link: re.Match[str]) -> str:
        return f"\0{link[1]}:{link[2]}\0" if int(link[1]) < len(note.links) else link[2]

    marked = _LINK.sub(mark, formulas_as_text(block).replace("</td>\n<td", " · <td"))
    return " ".join(plain_text(marked).split())


def _around(link: re.Match[str]) -> str:
    # Only a window is read, so that a sentence with many links does not take quadratic time.
    text, start, end = link.string, link.start(), link.end()
    before = text[max(start - _CONTEXT_LENGTH, 0) : start]
    if before.count("\0") % 2:
        before = before.partition("\0")[2]
    after = _opening(text[end : end + _CONTEXT_LENGTH + 1], _CONTEXT_LENGTH)
    return ("…" if start > _CONTEXT_LENGTH else "") + before + link[0] + after


def _opening(text: str, length: int) -> str:
    """Cut text to at most `length` characters, between words and never inside a link."""
    if len(text) <= length:
        return text
    cut = text[:length]
    if cut.count("\0") % 2:
        cut = cut.rpartition("\0")[0]
    return re.sub(r" [A-Za-z]{0,20}$", "", cut) + "…"
