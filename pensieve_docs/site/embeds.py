"""What `![[note]]`, `![[note#Section]]` and `![[note#^block]]` show in place."""

import re

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.graph import Reference
from pensieve_docs.site.publication import Publication

DEPTH = 3  # An embed inside so many others is shown as a link.
MOST_ON_A_PAGE = 100  # Ten embeds in each of three notes would otherwise make a thousand.

_HEADING = re.compile(r"<h([1-6]) id=")
_FOOTNOTES = '<section class="footnotes"'


def embedded_note(publication: Publication, reference: Reference) -> Note | None:
    """The note that a link shows in place, if it is an embed and readers may see that note."""
    target = reference.target
    return target if reference.link.embed and target and publication.shows(target) else None


def embedded_in(publication: Publication, note: Note) -> list[Note]:
    """Every other note of which the page of `note` may show a part."""
    found, level = {note.path: note}, [note]
    for _ in range(DEPTH):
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
    """The section or block with this id, in a note's sanitised HTML."""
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
