"""The text that Markdown and HTML leave out of a page, such as comments and unused definitions.

We do not repeat the parser's rules. A numbered word goes into each stretch that may be hidden, and
the stretches whose word is missing from the rendered page are.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pensieve_docs.corpus import comments
from pensieve_docs.text import lazy_re

_COMMENT_OPENING = lazy_re.compile(r"<(?:!--|\?|!\[CDATA\[|![A-Za-z])")
_COMMENT_CLOSINGS = {"<!--": "-->", "<?": "?>", "<![CDATA[": "]]>"}
_RENDERED_COMMENT = lazy_re.compile(r"<!--.*?(?:-->|\Z)|<[!?][^>]*", re.DOTALL)
_TAG = lazy_re.compile(r"""<[A-Za-z][\w-]*+\s(?>(?:"[^"]*+"|'[^']*+'|[^<>]){1,2000})>""")
_ATTRIBUTE = lazy_re.compile(r"""\s[\w:@.-]++\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")

_CONTAINERS = r"(?>(?:[ \t>]|[-*+] |\d{1,9}[.)] )*)"
_LABEL = r"\[(?>(?:[^\[\]\\]|\\.){1,1000})\]"
# To the end of its paragraph, and on through the indented ones that a footnote may have.
_DEFINITION = lazy_re.compile(
    rf"^{_CONTAINERS}{_LABEL}:.*"
    r"(?:\n[ \t]*+\S.*|(?:\n[ \t]*+(?=\n)){1,20}\n(?: {4}|\t)[ \t]*+\S.*)*",
    re.MULTILINE,
)
_LINE = lazy_re.compile(r"^[ \t>]*+(\S.*)", re.MULTILINE)
_BRACKETS_OR_WORD = lazy_re.compile(rf"{_LABEL}|(\w+)")
_AFTER_A_LANGUAGE = lazy_re.compile(
    r"(?:```|~~~)[ \t]*+[^\s`]++([ \t][^`\n]*\w[^`\n]*)$", re.MULTILINE
)
_TABLE = lazy_re.compile(
    r"^(?P<rule>[ \t>|:]*+-[-|: \t]*+)\n(?P<rows>(?:.*\S.*\n?)+)", re.MULTILINE
)
_BORDER = lazy_re.compile(r"\[\[[^\[\]\n]*\]\]|\$[^$\s][^$\n]*(?<!\s)\$|\\.|(\|)")

_Sanitiser = Callable[[str], str]


class _Stretch(NamedTuple):
    start: int
    end: int
    probe: int  # Where its word goes.


def blanked(body: str) -> str:
    """Put spaces in place of what the page leaves out, so that lines and columns still hold."""
    return hidden(body).replace(comments.HIDDEN, " ")


def uncommented(body: str) -> str:
    """Blank only what its author put aside. A cell too many is a slip, and still says something."""
    stretches = [*_comments(body), *_definitions(body)]
    return _hide_unless_shown(body, stretches, None).replace(comments.HIDDEN, " ")


def hidden(body: str, sanitise: _Sanitiser | None = None) -> str:
    """Put `HIDDEN` in place of what the page leaves out, `%%comments%%` too.

    With the page's `sanitise`, that includes the attributes that it takes out of tags.
    """
    body = comments.hidden(body)
    text = body.replace(comments.HIDDEN, " ")
    stretches = [*_comments(text), *_definitions(text), *_surplus_cells(text), *_fences(text)]
    if sanitise:
        stretches += _attributes(text)
    return _hide_unless_shown(body, stretches, sanitise)


def _hide_unless_shown(body: str, stretches: list[_Stretch], sanitise: _Sanitiser | None) -> str:
    if not stretches:
        return body
    shown = _shown(body, stretches, sanitise)
    spans: list[tuple[int, int]] = []
    for number, stretch in sorted(enumerate(stretches), key=lambda pair: pair[1]):
        # A `<!--` in hidden text opens nothing.
        if number not in shown and (not spans or stretch.start >= spans[-1][1]):
            spans.append((stretch.start, stretch.end))
    return comments.hide(body, spans)


def _shown(body: str, stretches: list[_Stretch], sanitise: _Sanitiser | None) -> set[int]:
    """Return the numbers of the stretches whose word reaches the page."""
    from pensieve_docs.corpus import callouts, commonmark

    pieces: list[str] = []
    done = 0
    for number, stretch in sorted(enumerate(stretches), key=lambda pair: pair[1].probe):
        pieces += body[done : stretch.probe], f"{commonmark.TOKEN}{number}z"
        done = stretch.probe
    probed = "".join([*pieces, body[done:]]).replace(comments.HIDDEN, "")
    rendered = commonmark.render(callouts.prepare(probed))
    page = sanitise(rendered) if sanitise else _RENDERED_COMMENT.sub("", rendered)
    return {int(number) for number in re.findall(rf"{commonmark.TOKEN}(\d+)z", page)}


def _comments(text: str) -> Iterator[_Stretch]:
    """Find HTML comments, and what a browser takes for one. An unclosed one runs to the end."""
    ends: dict[str, int] = {}  # Many openings may share one, which is sought only once.
    for opening in _COMMENT_OPENING.finditer(text):
        closing = _COMMENT_CLOSINGS.get(opening[0], ">")
        if ends.get(closing, 0) < opening.end():
            position = text.find(closing, opening.start() + len("<!"))
            ends[closing] = position + len(closing) if position >= 0 else len(text)
        yield _Stretch(opening.start(), ends[closing], opening.end())


def _definitions(text: str) -> Iterator[_Stretch]:
    """Find each line of a link's or footnote's definition, such as `[//]: # (a comment)`."""
    for definition in _DEFINITION.finditer(text) if "]:" in text else ():
        for line in _LINE.finditer(text, *definition.span()):
            pieces = list(_BRACKETS_OR_WORD.finditer(text, *line.span()))
            # A word in brackets may be a label, and to change that would break a reference.
            if words := [piece for piece in pieces if piece[1]]:
                yield _Stretch(*line.span(1), words[-1].end())
            elif pieces:
                yield _Stretch(*line.span(1), line.start(1) + len(line[1].rstrip(" \t\"')")))


def _surplus_cells(text: str) -> Iterator[_Stretch]:
    """Find the cells that a row has beyond its table's columns."""
    for table in _TABLE.finditer(text) if "|" in text else ():
        if "|" not in table["rule"]:
            continue
        columns = len(re.findall("-+", table["rule"]))
        for row in _LINE.finditer(text, *table.span("rows")):
            if row[1].rstrip(" \t|").count("|", 1) < columns:
                continue
            found = _BORDER.finditer(text, row.start(1) + row[1].startswith("|"), row.end())
            borders = [border.end() for border in found if border[1]]
            if len(borders) >= columns and text[borders[columns - 1] : row.end()].strip(" \t|"):
                yield _Stretch(borders[columns - 1], row.end(), borders[columns - 1])


def _fences(text: str) -> Iterator[_Stretch]:
    """Find what follows the language of a code block."""
    for fence in _AFTER_A_LANGUAGE.finditer(text):
        yield _Stretch(*fence.span(1), fence.end())


def _attributes(text: str) -> Iterator[_Stretch]:
    for tag in _TAG.finditer(text):
        for attribute in _ATTRIBUTE.finditer(text, *tag.span()):
            yield _Stretch(*attribute.span(), attribute.end(attribute.lastindex or 0))
