"""The comments `pensieve:allow KEY: reason` in a file."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from pensieve_docs.text import lazy_re

if TYPE_CHECKING:
    from pygments.lexer import Lexer

ALLOW = "pensieve:allow"

_ALLOWANCE = lazy_re.compile(
    rf"{ALLOW}[ \t]++(?P<name>[^:：\n]{{1,300}}+)[:：]?(?P<reason>(?:(?!{ALLOW}).)*)"
)
_COMMENT_END = lazy_re.compile(r"\*/|-->|#>|#\}|%>")
_COMMENT_SIGNS = " \t#/*<!-;%{}:."
_DATE = lazy_re.compile(r"^\d{4}-\d\d-\d\d-")
_WORD = lazy_re.compile(r"\w")
# The start of a line, up to a sign that opens a comment in some language and is not in quotes.
_OPENS_COMMENT = lazy_re.compile(
    r"""\s*(?:[;%*!]|(?i:rem)\s|::|\.\.\s)
    | (?:"(?>(?:\\.|[^"\\])*)" | (?<!\w)'(?>(?:\\.|[^'\\])*)' | (?<=\w)' | [^"'])*?
      (?:\#|(?<!:)//|/\*|<!--|--\s|\s;)""",
    re.VERBOSE,
)
_LONGEST_LINE = 2000  # Of those that `_OPENS_COMMENT` reads. Nobody comments a minified file.


class AllowComment(NamedTuple):
    line: int
    name: str
    reason: str
    is_alone: bool  # On a line with no code.


def names_for(key: str) -> tuple[str, ...]:
    """Return the names by which a comment may call a note."""
    name = key.rpartition("/")[2]
    return key, name, _DATE.sub("", name)


def find_allow_comments(path: str, text: str) -> list[AllowComment]:
    """Return those that give a reason. The same words in a string or in prose allow nothing."""
    if ALLOW not in text:
        return []
    tokens = _tokens(path, text)
    token_end, verdict = 0, None
    comments = []
    for allowance in _ALLOWANCE.finditer(text):
        start = allowance.start()
        while token_end <= start:
            token_end, verdict = next(tokens, (len(text), None))
        before = text[text.rfind("\n", 0, start) + 1 : start]
        is_comment = _opens_comment(before) if verdict is None else verdict
        reason, *after = _COMMENT_END.split(allowance["reason"], maxsplit=1)
        if is_comment and _WORD.search(reason):
            name = allowance["name"].strip().strip("[]`").removesuffix(".md")
            line = text.count("\n", 0, start) + 1
            is_alone = not "".join([before, *after]).strip(_COMMENT_SIGNS)
            comments.append(AllowComment(line, name, reason.strip(), is_alone))
    return comments


def _opens_comment(line: str) -> bool:
    return len(line) <= _LONGEST_LINE and bool(_OPENS_COMMENT.match(line))


def _tokens(path: str, text: str) -> Iterator[tuple[int, bool | None]]:
    """Yield where each token ends, and whether it is a comment. None if the lexer cannot tell."""
    from pygments.token import Comment, String, is_token_subtype

    lexer = lexer_for(path, text)
    end = 0
    for kind, token in lexer.get_tokens(text) if lexer else ():
        end += len(token)
        if is_token_subtype(kind, Comment) and kind != Comment.Preproc:
            yield end, True
        elif is_token_subtype(kind, String) and not _is_doubtful_string(token):
            yield end, False
        else:  # Such as a shell comment in a workflow's YAML.
            yield end, None


def _is_doubtful_string(token: str) -> bool:
    """Tell whether it is Rust's `///`, or may have been opened by the `'` of `<p>Don't</p>`."""
    runs_on = token.startswith("'") and not token.startswith("'" * 3) and "\n" in token
    return runs_on or token.startswith(("//", "/*"))


def lexer_for(path: str, text: str = "") -> "Lexer | None":
    """Return Pygments's lexer for a file of this name, if it is a kind of text that it knows."""
    from pygments.lexers import find_lexer_class_for_filename

    name = path.rpartition("/")[2]
    for spelling in (name, name.lower()):
        if lexer_class := find_lexer_class_for_filename(spelling, text):
            lexer: Lexer = lexer_class(stripnl=False)
            return lexer
    return None
