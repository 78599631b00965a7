"""In a note's body: links from cited files to the repository, and marks on what is outdated."""

import re
from collections.abc import Sequence
from html import escape, unescape
from typing import Protocol

from pensieve_docs.site.publication import Publication

# These read sanitised HTML only. A link, a code block and a formula are passed over whole.
_INLINE_CODE = re.compile(r"<a\b.*?</a>|<pre\b.*?</pre>|<code>([^<]*)</code>", re.DOTALL)
_TEXT = re.compile(
    r'<div class="pv-mermaid">.*?</div>|<math\b.*?</math>|<[^<>]*>|([^<]+)', re.DOTALL
)
# What may follow a path: `:12`, `:12-20`, `#L12`, or a symbol.
_PLACE_IN_FILE = re.compile(r"(?::|#L?)(?P<line>\d+)?\S*\Z")


class Citation(Protocol):
    @property
    def path(self) -> str: ...
    @property
    def typed(self) -> str: ...
    @property
    def gone(self) -> bool: ...


class Outdated(Protocol):
    @property
    def subject(self) -> str: ...
    @property
    def renamed_to(self) -> str | None: ...


def link_citations(publication: Publication, html: str, citations: Sequence[Citation]) -> str:
    """Inline code that names a file or folder becomes a link to it at the repository's host."""
    paths = {}
    for citation in citations:
        is_glob = any(sign in citation.path for sign in "*?{")
        if not citation.gone and not is_glob:
            paths[_PLACE_IN_FILE.sub("", citation.typed)] = citation.path

    def link(code: re.Match[str]) -> str:
        typed = unescape(code[1] or "")
        place = _PLACE_IN_FILE.search(typed)
        path = paths.get(typed[: place.start()] if place else typed) if typed else None
        line = int(place["line"][:9]) if place and place["line"] else 0
        url = path and publication.source_url(path, line)
        return f'<a class="pv-cited" href="{escape(url)}">{code[0]}</a>' if url else code[0]

    return _INLINE_CODE.sub(link, html) if paths else html


def mark_outdated(publication: Publication, html: str, outdated: Sequence[Outdated]) -> str:
    """Wherever the text has a name that the code has lost, it says so."""
    strings = publication.strings
    explanations = {}
    for each in outdated:
        explanation = strings["body_outdated"]
        if each.renamed_to:
            explanation = strings["body_renamed"].format(name=each.renamed_to)
        if each.subject:
            explanations[escape(each.subject, quote=False)] = escape(explanation)
    if not explanations:
        return html
    longest_first = sorted(explanations, key=len, reverse=True)
    names = re.compile(
        rf"(?<![\w&#-])(?:{'|'.join(map(re.escape, longest_first))})(?!\w)", re.ASCII
    )

    def mark(name: re.Match[str]) -> str:
        return f'<span class="pv-outdated" title="{explanations[name[0]]}">{name[0]}</span>'

    return _TEXT.sub(lambda text: names.sub(mark, text[1]) if text[1] else text[0], html)
