"""Syntax patterns, matched by ast-grep.

ast-grep parses a pattern as if it were a whole file. There, Go reads `pkg.Call(x)` as a type
conversion and C reads `call(x)` as a declaration, and the pattern silently matches no call. So we
also parse it in the places where code usually stands, and keep each reading that matches an
example made from the pattern itself. A pattern with no such reading is an error.

Parsing is most of the cost, so a file is first searched as text: for the pattern's words, and then
for those of its tokens that must stand side by side.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from itertools import islice, product
from typing import TYPE_CHECKING, Any, NamedTuple

import re2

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
# What ast-grep may skip between two siblings: punctuation, keywords and comments.
_SKIPPED = r"(?:\W|[a-z]|(?:#|//|--).*|(?:/\*|\{-|<!--|--\[|=begin)(?s:.*))*"


class _Reading(NamedTuple):
    rule: Any
    shape: tuple[str, ...]  # The kind and text of each node. Readings of one shape match alike.
    neighbours: list[Any]  # Expressions that any matching code must match.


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
    rules_by_pattern = _possible_rules(patterns, language, code)
    if not rules_by_pattern:
        return
    likely = list(rules_by_pattern)
    rules = [rule for own in rules_by_pattern.values() for rule in own]
    rules.append({"kind": "ERROR"})
    if language.macro:
        rules.append({"kind": language.macro, "not": {"inside": {"kind": language.macro}}})

    broken_lines: set[int] = set()
    for node in _parse(code, language).find_all({"rule": {"any": rules}}):
        kind, text = node.kind(), node.text()
        if kind == "ERROR":  # It may hold whole statements too, which are matched as usual.
            loose = [child for child in node.children() if child.is_leaf()] or [node]
            broken_lines.update(_span_of(child, 0)[0] for child in loose)
            continue
        first, last = _span_of(node, lines_above)
        for pattern in _likely(likely, language, text):
            if node.matches(any=rules_by_pattern[pattern]):
                found.spans.setdefault(pattern, []).append((first, last))
        if kind == language.macro and depth < _DEEPEST_MACRO:
            body = language.contexts[0].replace("@", text)
            _search(likely, language, body, found, first - 1, depth + 1)
    if broken_lines and not depth:  # What a macro holds need not be whole code.
        _note_hidden_matches(likely, code.split("\n"), sorted(broken_lines), found)


def _possible_rules(patterns: Sequence[str], language: Language, code: str) -> dict[str, list[Any]]:
    """Return each pattern's rules, less those that the code's text alone rules out."""
    rules: dict[str, list[Any]] = {}
    data = code.encode(errors="replace")
    for pattern in _likely(patterns, language, code):
        for reading in _readings(pattern, language):
            if all(pair.search(data) for pair in reading.neighbours):
                rules.setdefault(pattern, []).append(reading.rule)
    return rules


def _likely(patterns: Sequence[str], language: Language, code: str) -> list[str]:
    if language.name == "php":  # Its keywords have no case.
        return [pattern for pattern in patterns if _has_words_in_any_case(pattern, code)]
    return [pattern for pattern in patterns if has_words(pattern, code)]


def _has_words_in_any_case(pattern: str, code: str) -> bool:
    lower = code.lower()
    return all(word.lower() in lower for word, _ in _plain_words(pattern))


def _note_hidden_matches(
    patterns: list[str], lines: list[str], broken: list[int], found: Matches
) -> None:
    """Note where a line that did not parse has a pattern's own text, and no match was found."""
    for pattern in patterns:
        plain = max(_VARIABLE.split(pattern)[::2], key=len).strip()
        spans = found.spans.get(pattern, [])
        for number in broken:
            is_suspect = plain in lines[number - 1] and has_words(pattern, lines[number - 1])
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
def _readings(pattern: str, language: Language) -> list[_Reading]:
    """Return the ast-grep rules that the pattern can stand for."""
    require_installed()
    readings: dict[tuple[str, ...], _Reading] = {}
    for quoted in islice(_quotings(pattern.strip(), language), _MOST_QUOTINGS):
        for context in ("@", *language.contexts):
            for example in islice(_examples(quoted), _MOST_EXAMPLES):
                if reading := _reading(quoted, example, context, language):
                    readings.setdefault(reading.shape, reading)
                    break
    return list(readings.values())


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
    """Yield code that the pattern should match. What a variable stands for depends on context."""
    choices = []
    for part in _VARIABLE.split(pattern):
        if part.startswith("$$$"):
            choices.append(["v", ""])
        elif _VARIABLE.fullmatch(part):
            choices.append(["v", '"v"'])
        else:
            choices.append([part])
    return ("".join(parts).strip() for parts in product(*choices))


def _reading(pattern: str, example: str, context: str, language: Language) -> _Reading | None:
    """Make the rule for the pattern as it reads in `context`, if it matches the example there."""
    code = _parse(context.replace("@", example) + "\n", language)
    if code.find(kind="ERROR") or not (node := _node_of(example, code)):
        return None
    rule: Any = {"pattern": {"context": context.replace("@", pattern), "selector": node.kind()}}
    try:
        match = code.find({"rule": rule})
    except RuntimeError:  # How ast-grep refuses a rule.
        return None
    # The selector takes the first node of its kind, which may be part of the place.
    if not match or match.text() != node.text():
        return None
    nodes = _descendants(node)
    shape = tuple(f"{each.kind()} {each.text()}" for each in nodes)
    neighbours = [] if language.name == "php" else list(_neighbours(pattern, nodes))
    return _Reading(rule, shape, neighbours)


def _descendants(node: "SgNode") -> list["SgNode"]:
    nodes = [node]
    for each in nodes:
        nodes += each.children()
    return nodes


def _neighbours(pattern: str, nodes: list["SgNode"]) -> Iterator[Any]:
    """Yield an expression for each token of the pattern and the start of its next sibling.

    After a last child, ast-grep may skip anything: `import { a }` matches `import { a as B }`.
    """
    plain_parts = ["".join(part.split()) for part in _VARIABLE.split(pattern)[::2]]
    for node in nodes[1:]:
        following = node.next()
        if not node.is_leaf() or not following:
            continue
        while first_child := following.child(0):
            following = first_child
        pair = node.text(), following.text()
        is_plain = any("".join(pair) in part for part in plain_parts)
        if is_plain and {"", ",", ";"}.isdisjoint(pair):  # A list may have no separator.
            yield re2.compile(_SKIPPED.join(map(re2.escape, pair)).encode(errors="replace"))


def _node_of(example: str, code: "SgNode") -> "SgNode | None":
    """Find the smallest node that is the whole example. The root would match only whole files."""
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
