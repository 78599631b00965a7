"""Formulas typeset while the site is built, as MathML, which browsers show with no script."""

import html
import re
from functools import lru_cache
from xml.etree import ElementTree

import nh3

_FORMULA = re.compile(r'<span class="math-(inline|display)">([^<]*)</span>')
_LONGEST = 10_000  # Characters of TeX.
_DEFINES_A_MACRO = re.compile(r"\\(?:[gex]?def|(?:re)?new(?:command|environment))(?![A-Za-z])")
_DEFINITION_LIMIT = 3  # Each macro can double the work of the one before it.

_TAGS = (
    "math|menclose|mfrac|mi|mmultiscripts|mn|mo|mover|mpadded|mphantom|mprescripts|mroot|mrow|ms|"
    "mspace|msqrt|mstyle|msub|msubsup|msup|mtable|mtd|mtext|mtr|munder|munderover"
)
# None of these links, fetches, or moves a formula over the rest of the page.
_ATTRIBUTES = (
    "accent|accentunder|columnalign|columnspan|display|displaystyle|fence|form|largeop|"
    "linethickness|mathcolor|mathvariant|maxsize|minsize|movablelimits|notation|rowspan|"
    "scriptlevel|separator|stretchy|symmetric|width"
)
_CLEANER = nh3.Cleaner(tags=set(_TAGS.split("|")), attributes={"*": set(_ATTRIBUTES.split("|"))})
# The converter leaves the text of `\text{a<b}` as it is.
_NOT_MATHML = re.compile(rf"<(?!/?(?:{_TAGS})[\s/>])")
_ALIGNED = re.compile(r"(?<=\\begin\{)aligned(?=\})|(?<=\\end\{)aligned(?=\})")
_COMMENT = re.compile(r"(?<!\\)%.*")
_SIGNS_BETWEEN = {
    "mfrac": "/", "msqrt": "", "msub": "_", "munder": "_", "msup": "^", "mover": "^",
    "msubsup": "_^", "munderover": "_^",
}  # fmt: skip
_RELATIONS = frozenset("=<>≤≥≠≈→∈")
_ONE_TERM = re.compile(r"[\d.]+|[A-Za-z]{3,}|.?|\([^()]*\)")


def typeset_formulas(sanitised: str) -> str:
    if 'class="math-' not in sanitised:
        return sanitised
    return _FORMULA.sub(lambda span: typeset(span[2], is_display=span[1] == "display"), sanitised)


def formulas_as_text(rendered: str) -> str:
    """Write each formula on one line, as in `(a+b)/2`, for a place that shows no markup."""
    if 'class="math-' not in rendered:
        return rendered

    def as_text(span: re.Match[str]) -> str:
        mathml = _convert(html.unescape(span[2]), is_display=False)
        try:
            root = ElementTree.fromstring(_NOT_MATHML.sub("&lt;", mathml or ""))
            return html.escape(_on_one_line(root))
        except (ElementTree.ParseError, RecursionError):
            return "…"

    return _FORMULA.sub(as_text, rendered)


def _on_one_line(element: ElementTree.Element) -> str:
    tag = element.tag.rpartition("}")[2]
    parts = [_on_one_line(child) for child in element]
    if tag not in _SIGNS_BETWEEN:
        text = (element.text or "") + ("; " if tag == "mtable" else "").join(parts)
        if tag == "mspace" or (tag == "mi" and len(text) > 1):
            return f" {text} "
        return f" {text} " if tag == "mo" and text in _RELATIONS else text
    grouped = [each if _ONE_TERM.fullmatch(each) else f"({each})" for each in map(str.strip, parts)]
    if tag == "msqrt":
        return "√" + "".join(grouped)
    signs = ("", *_SIGNS_BETWEEN[tag])
    text = "".join(sign + part for sign, part in zip(signs, grouped, strict=False))
    return f"{text} " if len(parts) > 2 else text


@lru_cache(maxsize=1024)
def typeset(escaped: str, *, is_display: bool) -> str:
    """Return sanitised MathML for some TeX, or the TeX as code if it cannot be read."""
    mathml = _convert(html.unescape(escaped), is_display)
    if not mathml:
        return f'<code class="pv-tex">{escaped}</code>'
    cleaned = _CLEANER.clean(_NOT_MATHML.sub("&lt;", mathml))
    # A wide one scrolls, by keyboard too.
    return f'<span class="pv-math" tabindex="0">{cleaned}</span>' if is_display else cleaned


def _convert(tex: str, is_display: bool) -> str | None:
    from latex2mathml.converter import convert

    if len(tex) > _LONGEST or len(_DEFINES_A_MACRO.findall(tex)) > _DEFINITION_LIMIT:
        return None
    tex = _ALIGNED.sub("align*", _COMMENT.sub("", tex))
    if is_display and "\\\\" in tex and "\\begin" not in tex:
        # Browsers break a formula's lines only between the rows of a table.
        rows = "align*" if "&" in tex else "matrix"
        tex = f"\\begin{{{rows}}}{tex}\\end{{{rows}}}"
    try:
        return convert(tex, display="block" if is_display else "inline")
    except Exception:  # Its errors have no common base, and bad TeX raises built-in ones too.
        return None
