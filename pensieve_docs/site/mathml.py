"""Formulas typeset while the site is built, as MathML, which browsers show with no script."""

import html
import re
from functools import lru_cache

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


def typeset_formulas(sanitised: str) -> str:
    if 'class="math-' not in sanitised:
        return sanitised
    return _FORMULA.sub(lambda span: typeset(span[2], is_display=span[1] == "display"), sanitised)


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
