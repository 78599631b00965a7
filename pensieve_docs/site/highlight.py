"""Code blocks, in the markup that Material styles."""

import html
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pygments.lexer import Lexer
    from pygments.token import _TokenType

_LONGEST = 20_000  # Some lexers are quadratic, so longer blocks stay plain.


def code_block(language: str, escaped: str) -> str:
    if language.lower() == "mermaid":
        # Not the class `mermaid`: for that, Material loads the library from an address of its own.
        return f'<div class="pv-mermaid"><pre><code>{escaped}</code></pre></div>'
    if len(escaped) <= _LONGEST and "<" not in escaped and (lexer := _lexer(language)):
        escaped = _highlight(lexer, html.unescape(escaped))
    return f'<div class="highlight"><pre><code>{escaped}</code></pre></div>'


def _highlight(lexer: "Lexer", code: str) -> str:
    spans = []
    for token, text in lexer.get_tokens(code):
        name, escaped = _class_of(token), html.escape(text, quote=False)
        spans.append(f'<span class="{name}">{escaped}</span>' if name else escaped)
    return "".join(spans)


@lru_cache(maxsize=512)
def _class_of(token: "_TokenType") -> str:
    from pygments.token import STANDARD_TYPES, Whitespace

    known = next(each for each in reversed(token.split()) if each in STANDARD_TYPES)
    return "" if known is Whitespace else STANDARD_TYPES[known]


@lru_cache(maxsize=256)
def _lexer(language: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language.partition(",")[0], stripnl=False) if language else None
    except ClassNotFound:
        return None
