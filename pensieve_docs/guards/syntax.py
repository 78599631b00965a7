"""Syntax patterns, matched by ast-grep.

ast-grep parses a pattern as if it were a whole file. There, Go reads `pkg.Call(x)` as a type
conversion and C reads `call(x)` as a declaration, and the pattern silently matches no call. So we
also parse it in the places where code usually stands, and keep each reading that matches an
example made from the pattern itself. A pattern with no such reading is an error.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from itertools import islice, product
from typing import TYPE_CHECKING, Any, NamedTuple

from pensieve_docs.guards.guard import GuardError

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class _Language(NamedTuple):
    name: str  # As ast-grep spells it. It panics on any other.
    extensions: str
    places: tuple[str, ...] = ()  # Code in which `@` stands for the pattern.


_IN_C = ("void f() { @; }", "void f() { @ }", "void f() { x = @; }")
_IN_CLASS = ("class C { @ }", "class C { void f() { @; } }", "class C { void f() { @ } }")
_IN_JAVASCRIPT = ("class C { @ }", "x = { @ }")
_IN_TYPESCRIPT = (*_IN_JAVASCRIPT, "let @", "function f(@) {}", "type T = @")
_LANGUAGES = (
    _Language("bash", "sh bash"),
    _Language("c", "c", _IN_C),
    _Language("cpp", "cc cpp cxx h hh hpp hxx", _IN_C),
    _Language("csharp", "cs", _IN_CLASS),
    _Language("css", "css", ("a { @ }",)),
    _Language("elixir", "ex exs"),
    _Language("go", "go", ("func f() {\n@\n}", "func f() { x = @ }")),
    _Language("haskell", "hs", ("x = @",)),
    _Language("hcl", "tf tfvars hcl", ("x = @",)),
    _Language("html", "html htm"),
    _Language("java", "java", _IN_CLASS),
    _Language("javascript", "js jsx mjs cjs", _IN_JAVASCRIPT),
    _Language("json", "json", ("{@}",)),
    _Language("kotlin", "kt kts", ("fun f() {\n@\n}",)),
    _Language("lua", "lua", ("x = @",)),
    _Language("nix", "nix", ("{ @ }",)),
    _Language("php", "php", ("<?php @;", "<?php @")),
    _Language("python", "py pyi", ("try: x\n@", "@\ndef f(): x")),
    _Language("ruby", "rb"),
    _Language("rust", "rs", ("fn f() { @ }", "type T = @;", "@\nfn f() {}")),
    _Language("scala", "scala sc"),
    _Language("solidity", "sol", ("contract C { function f() { @; } }",)),
    _Language("swift", "swift"),
    _Language("tsx", "tsx", _IN_TYPESCRIPT),
    _Language("typescript", "ts mts cts", _IN_TYPESCRIPT),
    _Language("yaml", "yaml yml"),
)
_BY_EXTENSION = {
    f".{extension}": language
    for language in _LANGUAGES
    for extension in language.extensions.split()
}

_VARIABLE = re.compile(r"(\$\$\$[A-Z_0-9]*|\$[A-Z_][A-Z_0-9]*)")
_MOST_EXAMPLES = 64  # Every combination for a pattern with six variables.


def require_installed() -> None:
    if find_spec("ast_grep_py") is None:
        raise GuardError(
            "`forbid_code` cannot be checked, because ast-grep is not installed.",
            "Install Pensieve Docs with its `syntax` extra, or run `pip install ast-grep-py`.",
        )


def can_check(pattern: str, path: str) -> bool:
    """Whether the file is in a language that ast-grep reads, and the pattern is code in it."""
    language = _language_of(path)
    return language is not None and bool(_readings(pattern, language))


def matching_lines(pattern: str, path: str, text: str) -> list[int]:
    """The number of each line on which a match starts."""
    language = _language_of(path)
    if language is None or not (readings := _readings(pattern, language)):
        return []
    matches = _parse(text, language).find_all({"rule": {"any": readings}})
    return sorted({node.range().start.line + 1 for node in matches})


def _language_of(path: str) -> _Language | None:
    return _BY_EXTENSION.get(posixpath.splitext(path)[1].lower())


@cache
def _readings(pattern: str, language: _Language) -> list[Any]:
    """The ast-grep rules that the pattern can stand for."""
    require_installed()
    pattern = pattern.strip()
    readings = []
    for place in ("@", *language.places):
        for example in islice(_examples(pattern), _MOST_EXAMPLES):
            if reading := _reading(pattern, example, place, language):
                readings.append(reading)
                break
    return readings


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


def _reading(pattern: str, example: str, place: str, language: _Language) -> Any:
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


def _parse(text: str, language: _Language) -> "SgNode":
    from ast_grep_py import SgRoot

    return SgRoot(text, language.name).root()
