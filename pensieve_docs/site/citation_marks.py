"""In a note's body: links from cited files to the repository, and marks on what is outdated."""

import re
from collections.abc import Sequence
from html import escape, unescape

from pensieve_docs.site.publication import Publication
from pensieve_docs.staleness import FileCitation, Reason

# These read sanitised HTML only. A link, a code block and a formula are passed over whole.
_INLINE_CODE = re.compile(r"<a\b.*?</a>|<pre\b.*?</pre>|<code>([^<]*)</code>", re.DOTALL)
_TEXT = re.compile(
    r'<div class="pv-mermaid">.*?</div>|<math\b.*?</math>|<[^<>]*>|([^<]+)', re.DOTALL
)
# What may follow a path: `:12`, `:12-20`, `#L12`, or a symbol.
_PLACE_IN_FILE = re.compile(r"(?::|#L?)(?P<line>\d{1,9})?\S*\Z")


def link_citations(publication: Publication, html: str, citations: Sequence[FileCitation]) -> str:
    """Inline code that names a file or folder becomes a link to it at the repository's host."""
    paths = {}
    for citation in citations:
        is_glob = any(sign in citation.path for sign in "*?{")
        if not citation.gone and not is_glob:
            paths[_PLACE_IN_FILE.sub("", citation.typed)] = citation.path

    def link(code: re.Match[str]) -> str:
        typed, line = unescape(code[1] or ""), 0
        if place := _PLACE_IN_FILE.search(typed):
            typed, line = typed[: place.start()], int(place["line"] or 0)
        if typed in paths and (url := publication.source_url(paths[typed], line)):
            return f'<a class="pv-cited" href="{escape(url)}">{code[0]}</a>'
        return code[0]

    return _INLINE_CODE.sub(link, html) if paths else html


def mark_outdated(publication: Publication, html: str, outdated: Sequence[Reason]) -> str:
    """Wherever the text has a name that the code has lost, it says so."""
    strings = publication.strings
    explanations = {}
    for each in outdated:
        explanation = strings["body_outdated"]
        if each.renamed_to:
            explanation = strings["body_renamed"].format(name=each.renamed_to)
        if name := each.typed or each.subject:
            explanations[escape(name, quote=False)] = escape(explanation)
    if not explanations:
        return html
    longest_first = sorted(explanations, key=len, reverse=True)
    names = re.compile(
        rf"(?<![\w&#-])(?:{'|'.join(map(re.escape, longest_first))})(?!\w)", re.ASCII
    )

    def mark(name: re.Match[str]) -> str:
        return f'<span class="pv-outdated" title="{explanations[name[0]]}">{name[0]}</span>'

    return _TEXT.sub(lambda text: names.sub(mark, text[1]) if text[1] else text[0], html)
