"""`%%comments%%`, those of other generators and hidden elements, which no output may hold.

Where it is doubtful how the marks pair up, we hide more rather than less.
A text without marks costs one scan, and does not load the parser.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from pensieve_docs.corpus.file_text import line_at
from pensieve_docs.text import lazy_re

HIDDEN = "\0"  # No note holds it: see `file_text.decode`.

_MARK = lazy_re.compile(r"(?<!\\)%{2,}")
# The comments of Liquid, MDX, Jinja, kramdown and Logseq, which their own sites leave out.
_OTHER_MARK = lazy_re.compile(
    r"\{%-? *(?:end)?comment *-?%\}|\{/\*|\*/\}|\{#(?=\s)|#\}|\{::comment\}|\{:/(?:comment)?\}"
    r"|#\+(?:BEGIN|END)_COMMENT"
)
_CLOSING_OF = {"{%": "endcomment", "{/": "*/}", "{#": "#}", "{:": "{:/", "#+": "END_"}
_TAG = lazy_re.compile(
    r"""<(?<!\\<)(/?)([a-z][a-z1-6]*+)(?=[\s>])((?>(?:"[^"<]*+"|'[^'<]*+'|[^<>])*))>"""
)
_ATTRIBUTE = lazy_re.compile(r"""([^\s=]++)(?:\s*+=\s*+("[^"]*"|'[^']*'|\S*))?""")
_MAY_HIDE = lazy_re.compile(r"<[a-z][^<>]*?(?:\shidden|display: ?none)")
_IN_A_VALUE = lazy_re.compile(r"%{2,}+(?>(?:[^%\n]|%(?!%)|\n(?![\w-]+:))*)%{2,}")
_CODE = r"<(?:code|pre)(?: [^<>]*)?>[^<]*</(?:code|pre)>"
_CODE_OR_HTML_COMMENT = rf"{_CODE}|<!--(?s:.*?)(?:-->|\Z)"
# Line ends, and the quote marks and indents after them, hold the text around a comment together.
_LINE_OF_COMMENT = lazy_re.compile(r"(\n[ \t>]*)|[^\n]+")
_OPENS_A_BLOCK = lazy_re.compile(r"[ \t>]*%%+(?:\s|$)")
_MORE_ON_THE_LINE = lazy_re.compile(r"[ \t]*\S")
_STARTS_A_WORD = lazy_re.compile(r"[A-Za-z0-9~]")
# A backtick in one comment can make the next one look like code until the first is gone.
_PASSES = 4


def blanked(body: str) -> str:
    """Return `body` with spaces in place of its comments, so that lines and columns still hold."""
    return hidden(body).replace(HIDDEN, " ")


def without_hidden(text: str) -> str:
    """Take out each `HIDDEN`. So goes a line that held nothing else."""
    if HIDDEN not in text:
        return text
    lines = text.split("\n")
    kept = (line for line in lines if HIDDEN not in line or line.strip(f"{HIDDEN} \t>"))
    return "\n".join(kept).replace(HIDDEN, "")


def strays(body: str) -> list[tuple[int, int]]:
    """Find the first and last line of each comment whose marks seem to mean something else."""
    found = []
    for start, end in _find(body) if "%%" in body else ():
        if not _is_deliberate(body, start, end):
            found.append((line_at(body, start), line_at(body, len(body[:end].rstrip()))))
    return found


def _is_deliberate(body: str, start: int, end: int) -> bool:
    comment = body[start:end]
    marks = _MARK.findall(comment)
    if len(marks) % 2 or not comment.endswith("%%"):
        return False
    if _STARTS_A_WORD.match(body, end) and _STARTS_A_WORD.match(comment, len(marks[0])):
        return False  # As in `%%i` and `%%j`.
    if body[start - 1 : start].isdigit() and comment.rstrip("%")[-1:].isdigit():
        return False  # As in `50%%` and `70%%`.
    if not re.search(r"\n[ \t>]*\n", comment):
        return True
    # One that takes whole paragraphs stands apart from the text around it.
    opens_line = not body[body.rfind("\n", 0, start) + 1 : start].strip(" \t>")
    return opens_line and not _MORE_ON_THE_LINE.match(body, end)


def removed_from_value(value: str) -> str:
    """Remove the comments from a value of the frontmatter, which is not Markdown."""
    return _IN_A_VALUE.sub("", value)


def hidden_in_line(line: str) -> str:
    """Put `HIDDEN` in place of the comments in a line of the frontmatter."""
    return _IN_A_VALUE.sub(lambda comment: HIDDEN * len(comment[0]), line)


def hidden(body: str) -> str:
    """Return `body` with `HIDDEN` in place of each character of its comments."""
    body = _hide_marked(hide(body, _of_other_generators(body)))
    return hide(body, _hidden_elements(body))  # Last, since a tag in a comment is no tag.


def _hide_marked(body: str) -> str:
    """Put `HIDDEN` in place of each `%%comment%%`."""
    for _ in range(_PASSES):
        spans = _find(body) if "%%" in body else []
        if not spans:
            return body
        body = hide(body, spans)
    remaining = _find(body)
    return hide(body, [(remaining[0][0], len(body))]) if remaining else body


def _of_other_generators(body: str) -> list[tuple[int, int]]:
    """Find each such comment that opens outside code, and is closed."""
    is_likely = "{" in body or "#+" in body  # Far quicker than the pattern.
    marks = list(_OTHER_MARK.finditer(body)) if is_likely else []
    if len(marks) < 2:
        return []
    in_code = _marks_within(_CODE, body, [mark.span() for mark in marks])
    spans = []
    starts: dict[str, int] = {}  # Of the open comments, by what would close them.
    for mark in marks:
        if closing := next((each for each in _CLOSING_OF.values() if each in mark[0]), None):
            if closing in starts:
                spans.append((starts.pop(closing), mark.end()))
        elif mark.span() not in in_code:
            starts.setdefault(_CLOSING_OF[mark[0][:2]], mark.start())
    return sorted(spans)


def _hidden_elements(body: str) -> list[tuple[int, int]]:
    """Find each closed HTML element that a browser would not show, unless it is empty."""
    is_likely = "hidden" in body or "display:" in body  # Far quicker than the pattern.
    if not (is_likely and _MAY_HIDE.search(body)):
        return []
    tags = list(_TAG.finditer(body))
    mere_text = _marks_within(_CODE_OR_HTML_COMMENT, body, [tag.span() for tag in tags])
    spans = []
    unclosed: dict[str, list[re.Match[str]]] = {}
    for tag in tags:
        if tag.span() in mere_text:
            continue
        openings = unclosed.setdefault(tag[2], [])
        if not tag[1]:
            openings.append(tag)
        elif openings:
            opening = openings.pop()
            is_empty = opening.end() == tag.start()  # It may be the target of a link.
            if _hides(opening[3]) and not is_empty:
                spans.append((opening.start(), tag.end()))
    return sorted(spans)


def _hides(attributes: str) -> bool:
    values = dict(_ATTRIBUTE.findall(attributes))
    return "hidden" in values or "display:none" in values.get("style", "").replace(" ", "")


def _find(body: str) -> list[tuple[int, int]]:
    """Return the start and end of each comment, in order. They may overlap."""
    spans: list[tuple[int, int]] = []
    unpaired: list[tuple[int, int]] = []
    for marks in _marks_by_line(body):
        if len(marks) % 2:
            unpaired.append((marks[0][0], marks[-1][1]))
            if len(marks) > 1:
                spans.append(unpaired[-1])
        else:
            spans += _in_pairs(marks)

    if len(unpaired) % 2 == 0:
        return sorted(spans + _in_pairs(unpaired))
    # One mark is a stray, and we cannot tell which.
    start, end = unpaired[0][0], unpaired[-1][1]
    if len(unpaired) > 1:
        spans.append((start, end))
    elif _OPENS_A_BLOCK.match(body, body.rfind("\n", 0, start) + 1):
        spans.append((start, len(body)))
    return sorted(spans)


def _in_pairs(marks: list[tuple[int, int]]) -> list[tuple[int, int]]:
    pairs = zip(marks[::2], marks[1::2], strict=True)
    return [(opening[0], closing[1]) for opening, closing in pairs]


def _marks_by_line(body: str) -> Iterator[list[tuple[int, int]]]:
    """Yield the marks that open or close a comment."""
    marks = [mark.span() for mark in _MARK.finditer(body)]
    in_code = _marks_within(_CODE, body, marks)
    line_of, line, done = {}, 0, 0
    for mark in marks:
        line += body.count("\n", done, mark[0])
        line_of[mark], done = line, mark[0]
    for _, group in groupby(marks, key=line_of.__getitem__):
        on_line = list(group)
        in_prose = [mark for mark in on_line if mark not in in_code]
        if len(in_prose) % 2:
            # The closing mark may only seem to be in code, after a backtick in the comment.
            yield on_line[on_line.index(in_prose[0]) :]
        elif in_prose:
            yield in_prose


def _marks_within(pattern: str, body: str, marks: list[tuple[int, int]]) -> set[tuple[int, int]]:
    """Find the marks that end up where `pattern` matches the HTML, by rendering a word for each."""
    from pensieve_docs.corpus import callouts, commonmark

    pieces: list[str] = []
    done = 0
    for number, (start, end) in enumerate(marks):
        pieces += body[done:start], f"%{commonmark.TOKEN}{number}%"
        done = end
    probed = "".join([*pieces, body[done:]])
    rendered = commonmark.render(callouts.prepare(probed.replace(HIDDEN, "")))
    matched = "".join(re.findall(pattern, rendered))
    return {marks[int(number)] for number in re.findall(rf"{commonmark.TOKEN}(\d+)%", matched)}


def hide(body: str, spans: list[tuple[int, int]]) -> str:
    """Put `HIDDEN` in place of each of the spans, which are in order."""
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        if end > done:
            comment = body[max(start, done) : end]
            pieces += body[done:start], _LINE_OF_COMMENT.sub(_hide_line, comment)
            done = end
    return "".join([*pieces, body[done:]])


def _hide_line(part: re.Match[str]) -> str:
    return part[1] or HIDDEN * len(part[0])
