"""Code blocks, in the markup that Material styles."""

import html
import re
from functools import cache, lru_cache
from itertools import groupby
from typing import TYPE_CHECKING

from pensieve_docs.site.mathml import typeset

if TYPE_CHECKING:
    from pygments.lexer import Lexer
    from pygments.token import _TokenType

_CODE = re.compile(r'<pre><code(?: class="language-([^"]+)")?>(.*?)</code></pre>', re.DOTALL)
_LONGEST = 20_000  # Some lexers are quadratic, so longer blocks stay plain.
_PLAIN_LANGUAGES = ("", "text", "txt", "plain", "plaintext")
# Names, punctuation and spaces: half of all tokens, in a colour that is hardly another.
_UNCOLOURED = ("n", "nx", "p", "w", "err")


def highlight_blocks(sanitised: str) -> str:
    """Replace each fenced block with its highlighted code, diagram or formula."""
    return _CODE.sub(lambda block: code_block(block[1] or "", block[2]), sanitised)


@lru_cache(maxsize=256)  # Teams repeat their commands from note to note.
def code_block(language: str, escaped: str) -> str:
    language = language.partition(",")[0].lower()  # As in Rust's `rust,no_run`.
    if language == "mermaid":
        # Not the class `mermaid`: for that, Material loads the library from an address of its own.
        return f'<div class="pv-mermaid"><pre><code>{escaped}</code></pre></div>'
    has_typed_tags = "<" in escaped
    if language == "math" and not has_typed_tags:
        return f"<p>{typeset(escaped, is_display=True)}</p>"
    if len(escaped) <= _LONGEST and not has_typed_tags and (lexer := _lexer(language)):
        escaped = _highlight(lexer, html.unescape(escaped))
    return f'<div class="highlight"><pre><code>{escaped}</code></pre></div>'


def _highlight(lexer: "Lexer", code: str) -> str:
    """Colour the code. Neighbouring tokens of one colour share a span."""
    pieces = []
    for name, tokens in groupby(lexer.get_tokens(code), key=lambda token: _class_of(token[0])):
        text = html.escape("".join([text for _, text in tokens]), quote=False)
        pieces.append(f'<span class="{name}">{text}</span>' if name else text)
    return "".join(pieces)


@lru_cache(maxsize=512)
def _class_of(token: "_TokenType") -> str:
    from pygments.token import STANDARD_TYPES

    known = next(each for each in reversed(token.split()) if each in STANDARD_TYPES)
    name = STANDARD_TYPES[known]
    return "" if name in _UNCOLOURED else name


@lru_cache(maxsize=256)
def _lexer(language: str) -> "Lexer | None":
    # For a name that it lacks, Pygments would search every installed package for a plugin.
    if language in _PLAIN_LANGUAGES or language not in _known_languages():
        return None
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(language, stripnl=False)


@cache
def _known_languages() -> set[str]:
    from pygments.lexers import get_all_lexers

    names: set[str] = set()
    for _, aliases, _, _ in get_all_lexers(plugins=False):
        names.update(aliases)
    return names
