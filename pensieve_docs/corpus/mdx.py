"""MDX as Markdown: its imports, exports and components' tags are left out, and nothing is run.

What stands between a component's tags stays. Every line and column keeps its number.
"""

import re

from pensieve_docs.corpus import comments
from pensieve_docs.text import lazy_re

_Span = tuple[int, int]

_PIECE = lazy_re.compile(
    r"""
      ^[ \t>]*+(?P<fence>`{3,}+|~{3,}+)[^`\n]*+\n(?s:.*?)(?:^[ \t>]*+(?P=fence)|\Z)
    | (?P<ticks>`++)[^\n]{1,1000}?(?P=ticks)
    | \\.
    | ^(?P<statement>import[ ](?=[{*"']|[\w$]+(?:,|[ ]from\b)|type\b)
        |export[ ](?=[{*]|(?:const|let|var|default|function|async|class)\b))
    | (?P<tag></?(?:[A-Z][\w.]*+(?=[\s/>])|(?=>)))
    | (?P<attribute>(?<=\s)[\w-]++=)(?=\{)
    | ^[ \t]*+(?P<expression>)(?=\{(?![#:]))
    """,
    re.VERBOSE | re.MULTILINE,
)
_SCRIPT = lazy_re.compile(
    r"""/\*(?s:.*?)(?:\*/|\Z)|"[^"]{0,1000}"|'[^'\n]{0,1000}'|`[^`]{0,9999}`"""
    r"|\n[ \t]*+(?=\n)|[{}>]"
)
_NEXT_INDENT = lazy_re.compile(r"[ \t]*+\n(?>(?:[ \t]*+\n)*)([ \t]*+)")
_INDENT = lazy_re.compile(r"\n([ \t]++)")
_MOST_UNCLOSED = 20  # Each costs a search to the end of the text.
_DEEPEST = 20


def markdown_of(path: str, body: str) -> str:
    """Return `body` with `HIDDEN` in place of all that only MDX understands, if it is MDX."""
    if not path.lower().endswith(".mdx"):
        return body
    body = comments.hidden(body)  # Or a tag could take the closing mark of one.
    spans: list[_Span] = []
    opened: list[tuple[str, _Span]] = []
    position = unclosed = 0
    while (piece := _PIECE.search(body, position)) and unclosed < _MOST_UNCLOSED:
        position = max(piece.end(), piece.start() + 1)
        kind = piece.lastgroup or "fence"
        if kind in ("fence", "ticks"):
            continue
        closing = {"statement": "\n", "tag": ">"}.get(kind, "}")
        end = _end_of_script(body, piece.end(), closing)
        if end is None:
            unclosed += 1
            continue
        span, position = (piece.start(kind), end), end
        spans.append(span)
        name = piece[0].lstrip("</")
        if piece[0].startswith("</"):
            if opened and opened[-1][0] == name:
                spans += _indents_of_children(body, opened.pop()[1], piece.start())
        elif kind == "tag" and body[end - 2] != "/" and len(opened) < _DEEPEST:
            opened.append((name, span))
    return _hidden(body, spans)


def _hidden(body: str, spans: list[_Span]) -> str:
    """Hide the spans. Unlike in a comment, a `>` that opens a line goes too: it ends a tag."""
    characters = list(body)
    for start, end in spans:
        characters[start:end] = re.sub(r"[^\n]", comments.HIDDEN, body[start:end])
    return "".join(characters)


def _end_of_script(body: str, start: int, closing: str) -> int | None:
    """Find the end of `closing` outside braces and strings. A line break means an empty line."""
    depth = 0
    for token in _SCRIPT.finditer(body, start):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth <= 0 and token[0][0] == closing:
            return token.end()
    return len(body) if closing == "\n" and depth <= 0 else None


def _indents_of_children(body: str, tag: _Span, end: int) -> list[_Span]:
    """Find the spaces that set a component's children in, which Markdown would take for code."""
    before = body[body.rfind("\n", 0, tag[0]) + 1 : tag[0]]
    first = _NEXT_INDENT.match(body, tag[1])
    if before.strip() or not first:
        return []
    spans = []
    for indent in _INDENT.finditer(body, tag[1], end):
        start = indent.start(1)
        spans.append((start + len(before), start + min(len(first[1]), len(indent[1]))))
    return [(start, stop) for start, stop in spans if start < stop]
