"""Where a text has math between dollar signs, and where those are prices or shell variables."""

import re
from collections.abc import Iterator

# In `$5 or $6` and `$HOME/$USER`, the second sign follows a space or precedes a word.
_FORMULA = re.compile(
    r"""
    \$(?<![A-Za-z0-9_\\$]\$)
    (?:
        \$(?P<display>(?>(?:[^$`\n\\]|\\.|\n(?![ \t>]*(?:\n|~~~))){1,10000}))\$\$
      | `(?P<ticked>[^`\s][^`\n]{0,1000}+)`\$
      | (?!\s)(?P<inline>(?>(?:[^$`\n\\]|\\[^\n]){1,1000}))(?<!\s)\$
    )
    (?![A-Za-z0-9${(])
    """,
    re.VERBOSE | re.DOTALL,
)
_TEX = re.compile(r"[\\^_={+]")
_LINE_PREFIX = re.compile(r"\n[ \t>]*")
_LONGEST_LOOK_BACK = 2000  # Keeps the search linear in one very long line.


def find(text: str) -> Iterator[re.Match[str]]:
    """The candidates. The parser has the last word, since they may stand in code."""
    for match in _FORMULA.finditer(text):
        before = text[max(match.start() - _LONGEST_LOOK_BACK, 0) : match.start()]
        before = before.rpartition("\n")[2]
        if before.count("`") % 2 == 0 and _is_formula(match, before):
            yield match


def tex_of(match: re.Match[str]) -> str:
    """The formula without its dollar signs, and without the `>` of a quote that it stands in."""
    return _LINE_PREFIX.sub("\n", match[match.lastgroup or 0]).strip()


def _is_formula(match: re.Match[str], before: str) -> bool:
    tex = tex_of(match)
    if not tex or "](" in tex:
        return False
    if match["display"]:
        # `$$` is also a shell's process id, and a price in a table.
        is_tight = tex == match["display"]
        opens_the_line = not before.strip(" \t>")
        return is_tight or opens_the_line or bool(_TEX.search(tex))
    # "$5, or 4$" starts with a price and goes on in words.
    starts_with_price = re.match(r"\d[\d.,]*[kKM]?\W{0,3}(?:\s[A-Za-z]{2}|[^\x00-\x7f])", tex)
    return not starts_with_price or bool(_TEX.search(tex))
