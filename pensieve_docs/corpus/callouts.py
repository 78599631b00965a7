"""Callouts: `> [!type]- Title`, the `!!!` and `???` admonitions of MkDocs, and `:::` containers.

The latter two are rewritten as such a quote. The quote's first line then becomes a heading, so
that the parser reads it as a block of its own, and `finish` turns the result into a box. Every line
keeps its number.
"""

import re

from pensieve_docs.corpus import commonmark

_HEADING = f"###### {commonmark.TOKEN}c"
_TYPE = r"\[!(?P<type>[\w-]{1,50})(?:\|[^\[\]<>\n]{0,100})?\]"
_FIRST_LINE = re.compile(
    rf"^(?>(?:[ \t>]|[-*+] |\d{{1,9}}[.)] )*)(?<=[> \t])(?={_TYPE}(?![(\[:]))", re.MULTILINE
)
_QUOTE_OR_TITLE = re.compile(
    rf"""
      <blockquote(?P<attributes>[^<>]*)>
    | </blockquote>
    | <h6[^<>]*>{commonmark.TOKEN}c{_TYPE}(?P<fold>[-+]?)(?P<title>[^\n]*)</h6>
    """,
    re.VERBOSE,
)
_UNUSED_HEADING = re.compile(rf"(?:###### )?{commonmark.TOKEN}c")
_ID = re.compile(r' id="[^"]*"')

_ADMONITION = re.compile(
    r"(?P<prefix>[ \t>]*+)(?P<sign>!!!|\?\?\?\+?) ?(?P<type>[A-Za-z][\w-]{0,49}+)(?P<rest>.*)"
)
_QUOTED_TITLE = re.compile(r"""[ a-z-]*["“'](.*)["”']\s*""")
_PLACEMENT = re.compile(r"(?: inline)?(?: end)?\s*")
_FOLD_OF_SIGN = {"!!!": "", "???": "-", "???+": "+"}
_DEEPEST_ADMONITION = 8  # Each level costs one more parse.

# `::: tip Title` in VitePress, `:::tip[Title]` in Docusaurus, `:::{tip} Title` in Sphinx.
_CONTAINER = re.compile(
    r"(?P<indent> *+):{3,} ?\{?(?P<type>[A-Za-z][\w-]{0,49}+)\}?"
    r"(?:\[(?P<label>.*)\]\s*|(?P<title>\s.*)?)"
)
_END_OF_CONTAINER = re.compile(r" *+:{3,}\s*")
_SPHINX_OPTION = re.compile(r" *+:[a-z-]+:(?:\s.*)?")


def prepare(text: str) -> str:
    """Rewrite each callout in the form that the parser and `finish` expect."""
    if ":::" in text:
        text = _quote_containers(text)
    if "!!!" in text or "???" in text:
        text = _quote_admonitions(text)
    if "[!" in text:
        text = _FIRST_LINE.sub(_start_heading, text)
    return text


def finish(rendered: str) -> str:
    """Turn the callouts in the HTML of a prepared text into boxes."""
    if f"{commonmark.TOKEN}c" not in rendered:
        return rendered
    pieces: list[str] = []
    closings: list[str] = []  # The tag that will close each open quote or box.
    done = 0
    quote_attributes = None  # Of the tag before this one, if that opened a quote.
    for tag in _QUOTE_OR_TITLE.finditer(rendered):
        between = rendered[done : tag.start()]
        done = tag.end()
        if tag["attributes"] is not None:
            pieces += between, tag[0]
            closings.append("</blockquote>")
        elif not tag["type"]:
            closing = closings.pop() if closings else tag[0]
            pieces += between, closing
        elif closings:  # A title, inside the quote that is to become its box.
            if quote_attributes is not None and not between.strip():
                pieces.pop()  # The box takes the place of the quote that has just opened.
            else:
                pieces += between, closings[-1]  # Two callouts with no blank line between them.
            opening, closings[-1] = _box(tag, quote_attributes or "")
            pieces.append(opening)
        else:
            pieces += between, tag[0]
        quote_attributes = tag["attributes"]
    return _UNUSED_HEADING.sub("", "".join(pieces) + rendered[done:])


def _start_heading(prefix: re.Match[str]) -> str:
    is_quoted = prefix[0].rstrip().endswith(">")
    return prefix[0] + _HEADING if is_quoted else prefix[0]


def _box(heading: re.Match[str], quote_attributes: str) -> tuple[str, str]:
    """Return the HTML that opens and closes a callout. The classes are those of GitHub's alerts."""
    kind = heading["type"].lower()
    title = heading["title"].strip() or kind.capitalize()
    style = kind if kind.isascii() and kind.isalpha() else "note"
    attributes = f'class="markdown-alert markdown-alert-{style}"'
    attributes += "".join(_ID.findall(quote_attributes))
    if not heading["fold"]:
        return f'<div {attributes}>\n<p class="markdown-alert-title">{title}</p>', "</div>"
    if heading["fold"] == "+":
        attributes += ' open=""'
    summary = f'<summary class="markdown-alert-title">{title}</summary>'
    return f"<details {attributes}>\n{summary}", "</details>"


def _indexes_of_code(text: str) -> set[int]:
    indexes: set[int] = set()
    for first, last in commonmark.code_lines(commonmark.render(text)):
        indexes.update(range(first - 1, last))
    return indexes


def _quote_containers(text: str) -> str:
    """Rewrite `:::` containers as quotes. One that is never closed stays text."""
    lines = text.split("\n")
    in_code = _indexes_of_code(text)
    unclosed: list[tuple[int, re.Match[str]]] = []
    for number, line in enumerate(lines):
        if number in in_code:
            continue
        if header := _CONTAINER.fullmatch(line):
            unclosed.append((number, header))
        elif unclosed and _END_OF_CONTAINER.fullmatch(line):
            first, header = unclosed.pop()
            if len(unclosed) < _DEEPEST_ADMONITION:
                lines[first : number + 1] = _quoted_container(header, lines[first + 1 : number])
    return "\n".join(lines)


def _quoted_container(header: re.Match[str], content: list[str]) -> list[str]:
    indent, kind = header["indent"], header["type"]
    title = (header["label"] or header["title"] or "").strip()
    fold = "-" if kind in ("details", "dropdown") else ""
    quoted = [f"{indent}> [!{kind}]{fold} {title}"]
    is_option = "{" in header[0]
    for line in content:
        is_option = is_option and bool(_SPHINX_OPTION.fullmatch(line))
        shown = "" if is_option else line.removeprefix(indent)
        quoted.append(f"{indent}> {shown}")
    return [*quoted, indent]


def _quote_admonitions(text: str) -> str:
    """Rewrite admonitions as quotes, outermost first: the parser takes their content for code."""
    lines = text.split("\n")
    for _ in range(_DEEPEST_ADMONITION):
        headers = [number for number, line in enumerate(lines) if _ADMONITION.match(line)]
        if not headers:
            break
        in_code = _indexes_of_code(text)
        end = 0
        for number in headers:
            if number >= end and number not in in_code:
                end = max(end, _quote(lines, number))
        if not end:
            break
        text = "\n".join(lines)
    return text


def _quote(lines: list[str], first: int) -> int:
    """Rewrite the admonition that starts at an index. Returns the index after it, or 0 if none."""
    header = _ADMONITION.match(lines[first])
    if not header:
        return 0
    prefix = header["prefix"]
    end = _end_of_content(lines, first, prefix)
    title = header["rest"].strip()
    if quoted := _QUOTED_TITLE.fullmatch(header["rest"]):
        title = quoted[1]
    elif end == first + 1:
        return 0  # Only an exclamation, such as "!!! Do not edit".
    elif _PLACEMENT.fullmatch(header["rest"]):
        title = ""
    lines[first] = f"{prefix}> [!{header['type']}]{_FOLD_OF_SIGN[header['sign']]} {title}"
    for number in range(first + 1, end):
        content = lines[number][len(prefix) :]
        indent = "\t" if content.startswith("\t") else "    "
        lines[number] = f"{prefix}> {content.removeprefix(indent)}"
    return end


def _end_of_content(lines: list[str], first: int, prefix: str) -> int:
    indents = (f"{prefix}    ", f"{prefix}\t")
    end = first + 1
    for number in range(first + 1, len(lines)):
        if lines[number].rstrip() == prefix.rstrip():
            continue
        if not lines[number].startswith(indents):
            break
        end = number + 1
    return end
