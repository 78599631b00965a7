"""Syntax patterns, matched by ast-grep.

ast-grep parses a pattern as if it were a whole file. There, Go reads `pkg.Call(x)` as a type
conversion and C reads `call(x)` as a declaration, and the pattern silently matches no call. So we
also parse it in the places where code usually stands, and keep each reading that matches an
example made from the pattern itself. A pattern with no such reading is an error.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from itertools import islice, product
from typing import TYPE_CHECKING, Any, NamedTuple

from pensieve_docs.guards.guard import GuardError
from pensieve_docs.guards.languages import Language, parts_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Span = tuple[int, int]  # The first and last line of a match.

_VARIABLE = re.compile(r"(\$\$\$[A-Z_0-9]*|\$[A-Z_][A-Z_0-9]*)")
_MOST_EXAMPLES = 64  # Every combination for a pattern with six variables.
_WORD = re.compile(r"\w+")
_STRING = re.compile(r"""("[^"'\\\n]+"|'[^"'\\\n]+')""")
_MOST_QUOTINGS = 16
_DEEPEST_MACRO = 8


class Matches(NamedTuple):
    """By pattern."""

    spans: dict[str, list[Span]]
    unparsed: dict[str, int]  # A line with a syntax error, in which a match may be hidden.


def require_installed() -> None:
    if find_spec("ast_grep_py") is None:
        raise GuardError(
            "`forbid_code` cannot be checked, because ast-grep is not installed.",
            "Install Pensieve Docs with its `syntax` extra, or run `pip install ast-grep-py`.",
        )


def is_code_in(pattern: str, path: str, text: str) -> bool:
    """Tell whether the pattern is code in a language of the file, so that it could match there."""
    return any(_readings(pattern, language) for language, _ in parts_of(path, text))


def has_words(pattern: str, text: str) -> bool:
    """Tell whether the text has each of the pattern's plain words. Without them it cannot match."""
    return all(word in text and whole.search(text) for word, whole in _plain_words(pattern))


def find_matches(patterns: Sequence[str], path: str, text: str) -> Matches:
    """Match all the patterns in one walk of the file. It is parsed only if one may match."""
    found = Matches({}, {})
    for language, code in parts_of(path, text):
        _search(patterns, language, code, found)
    return found


def _search(
    patterns: Sequence[str],
    language: Language,
    code: str,
    found: Matches,
    lines_above: int = 0,
    depth: int = 0,  # How many macros the code is inside.
) -> None:
    likely = [each for each in _likely(patterns, language, code) if _readings(each, language)]
    if not likely:
        return
    rules = [reading for pattern in likely for reading in _readings(pattern, language)]
    rules.append({"kind": "ERROR"})
    if language.macro:
        rules.append({"kind": language.macro, "not": {"inside": {"kind": language.macro}}})

    errors = []
    for node in _parse(code, language).find_all({"rule": {"any": rules}}):
        kind, text = node.kind(), node.text()
        first, last = _span_of(node, lines_above)
        for pattern in _likely(likely, language, text):
            if kind == "ERROR":
                errors.append((pattern, text, first))
            elif node.matches(any=_readings(pattern, language)):
                found.spans.setdefault(pattern, []).append((first, last))
        if kind == language.macro and depth < _DEEPEST_MACRO:
            body = language.places[0].replace("@", text)
            _search(likely, language, body, found, first - 1, depth + 1)
    if not depth:  # What a macro holds need not be whole code.
        _note_hidden_matches(errors, found)


def _likely(patterns: Sequence[str], language: Language, code: str) -> list[str]:
    if language.name == "php":  # Its keywords have no case.
        return [pattern for pattern in patterns if _has_words_in_any_case(pattern, code)]
    return [pattern for pattern in patterns if has_words(pattern, code)]


def _has_words_in_any_case(pattern: str, code: str) -> bool:
    lower = code.lower()
    return all(word.lower() in lower for word, _ in _plain_words(pattern))


def _note_hidden_matches(errors: list[tuple[str, str, int]], found: Matches) -> None:
    """Note where code that did not parse has the pattern's own text, and no match was found."""
    for pattern, text, first_line in errors:
        plain = max(_VARIABLE.split(pattern)[::2], key=len).strip()
        spans = found.spans.get(pattern, [])
        for number, line in enumerate(text.split("\n"), first_line):
            is_suspect = plain in line and has_words(plain, line)
            if is_suspect and not any(first <= number <= last for first, last in spans):
                found.unparsed.setdefault(pattern, number)


def _span_of(node: "SgNode", lines_above: int) -> Span:
    place = node.range()
    first, last = place.start.line, place.end.line
    if last > first and not place.end.column:  # Some nodes take in their line end.
        last -= 1
    return lines_above + first + 1, lines_above + last + 1


@cache
def _plain_words(pattern: str) -> list[tuple[str, re.Pattern[str]]]:
    """Return each word, the longest first, with an expression that finds it as a whole word."""
    words = sorted(set(_WORD.findall(_VARIABLE.sub(" ", pattern))), key=len, reverse=True)
    # With the word first, `re` looks for it as plain text, which is many times quicker.
    return [(word, re.compile(rf"{word}(?!\w)(?<!\w{word})")) for word in words]


@cache
def _readings(pattern: str, language: Language) -> list[Any]:
    """Return the ast-grep rules that the pattern can stand for."""
    require_installed()
    readings = []
    for quoted in islice(_quotings(pattern.strip(), language), _MOST_QUOTINGS):
        for place in ("@", *language.places):
            for example in islice(_examples(quoted), _MOST_EXAMPLES):
                if reading := _reading(quoted, example, place, language):
                    readings.append(reading)
                    break
    return readings


def _quotings(pattern: str, language: Language) -> Iterator[str]:
    """Yield the pattern with its strings in each kind of quotes, which ast-grep tells apart."""
    choices = []
    for number, part in enumerate(_STRING.split(pattern)):
        if number % 2 and language.has_two_quotes:
            other = "'" if part[0] == '"' else '"'
            choices.append([part, f"{other}{part[1:-1]}{other}"])
        else:
            choices.append([part])
    return map("".join, product(*choices))


def _examples(pattern: str) -> Iterator[str]:
    """Code that the pattern should match. What a variable may stand for depends on its place."""
    choices = []
    for part in _VARIABLE.split(pattern):
        if part.startswith("$$$"):
            choices.append(["v", ""])
        elif _VARIABLE.fullmatch(part):
            choices.append(["v", '"v"'])
        else:
            choices.append([part])
    return ("".join(parts).strip() for parts in product(*choices))


def _reading(pattern: str, example: str, place: str, language: Language) -> Any:
    """The rule for the pattern as it reads in `place`, if that rule matches the example there."""
    code = _parse(place.replace("@", example) + "\n", language)
    if code.find(kind="ERROR") or not (node := _node_of(example, code)):
        return None
    rule: Any = {"pattern": {"context": place.replace("@", pattern), "selector": node.kind()}}
    try:
        match = code.find({"rule": rule})
    except RuntimeError:  # How ast-grep refuses a rule.
        return None
    # The selector takes the first node of its kind, which may be part of the place.
    return rule if match and match.text() == node.text() else None


def _node_of(example: str, code: "SgNode") -> "SgNode | None":
    """The smallest node that is the whole example. The root would match only whole files."""
    smallest = None
    pending = code.children()
    while pending:
        node = pending.pop()
        if node.is_named() and node.text().strip() == example:
            smallest = node
        if example in node.text():
            pending += node.children()
    return smallest


def _parse(text: str, language: Language) -> "SgNode":
    from ast_grep_py import SgRoot

    return SgRoot(text, language.name).root()
