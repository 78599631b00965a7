"""The languages that ast-grep reads, and which of them a file is written in."""

import posixpath
import re
from typing import NamedTuple


class Language(NamedTuple):
    name: str  # As ast-grep spells it. It panics on any other.
    extensions: str
    contexts: tuple[str, ...] = ()  # Code in which `@` stands for the pattern.
    macro: str = ""  # The kind of node that holds code which the grammar leaves unparsed.

    @property
    def has_two_quotes(self) -> bool:
        """Whether `'a'` and `"a"` are the same string."""
        return self.name in _WITH_TWO_QUOTES


_WITH_TWO_QUOTES = {
    "bash", "css", "html", "javascript", "lua", "php", "python", "ruby", "solidity", "tsx",
    "typescript", "yaml",
}  # fmt: skip
_IN_C = ("void f() { @; }", "void f() { @ }", "void f() { x = @; }")
_IN_CLASS = ("class C { @ }", "class C { void f() { @; } }", "class C { void f() { @ } }")
_IN_JAVASCRIPT = ("class C { @ }", "x = { @ }")
_IN_TYPESCRIPT = (*_IN_JAVASCRIPT, "let @", "function f(@) {}", "type T = @")
LANGUAGES = (
    Language("bash", "sh bash"),
    Language("c", "c", _IN_C, macro="preproc_arg"),
    Language("cpp", "cc cpp cxx h hh hpp hxx cu inl ipp", _IN_C, macro="preproc_arg"),
    Language("csharp", "cs", _IN_CLASS),
    Language("css", "css", ("a { @ }",)),
    Language("elixir", "ex exs"),
    Language("go", "go", ("func f() {\n@\n}", "func f() { x = @ }")),
    Language("haskell", "hs", ("x = @",)),
    Language("hcl", "tf tfvars hcl", ("x = @",)),
    Language("html", "html htm"),
    Language("java", "java", _IN_CLASS),
    Language("javascript", "js jsx mjs cjs", _IN_JAVASCRIPT),
    Language("json", "json", ("{@}",)),
    Language("kotlin", "kt kts", ("fun f() {\n@\n}",)),
    Language("lua", "lua", ("x = @",)),
    Language("nix", "nix", ("{ @ }",)),
    Language("php", "php", ("<?php @;", "<?php @")),
    Language("python", "py pyi pyw", ("try: x\n@", "@\ndef f(): x")),
    Language("ruby", "rb rake gemspec"),
    Language("rust", "rs", ("fn f() { @ }", "type T = @;", "@\nfn f() {}"), macro="token_tree"),
    Language("scala", "scala sc"),
    Language("solidity", "sol", ("contract C { function f() { @; } }",)),
    Language("swift", "swift"),
    Language("tsx", "tsx", _IN_TYPESCRIPT),
    Language("typescript", "ts mts cts", _IN_TYPESCRIPT),
    Language("yaml", "yaml yml"),
)
_BY_EXTENSION = {
    f".{extension}": language for language in LANGUAGES for extension in language.extensions.split()
}

_BY_INTERPRETER = {"sh": ".sh", "bash": ".sh", "node": ".js", "python": ".py", "ruby": ".rb"}
_SHEBANG = re.compile(rf"#!.*?\b({'|'.join(_BY_INTERPRETER)})[\d.]*\b")

_OTHER_PROGRAMS = (
    ".astro", ".clj", ".cshtml", ".dart", ".ejs", ".erb", ".erl", ".fs", ".gradle", ".groovy",
    ".ipynb", ".jl", ".jsp", ".m", ".mm", ".pl", ".pm", ".ps1", ".pyx", ".r", ".razor", ".svelte",
    ".vb", ".zig", ".zsh",
)  # fmt: skip

_PAGES = (".html", ".htm", ".vue")
_SCRIPT_LANGUAGE = re.compile(r"""<script\b[^<>]*\blang=["']?(tsx?)\b""", re.IGNORECASE)
# A page's comment, or else its code: a script, `{{ code }}`, or a handler or directive.
_CODE_IN_PAGE = re.compile(
    r"""<!--.*?(?:-->|\Z)
    | <script\b(?>(?:"[^"]*"|'[^']*'|[^<>"'])*)>(.*?)(?:</script|\Z)
    | \{\{(.*?)(?:\}\}|\Z)
    | \s(?:on|v-|[@:])[\w.:\[\]-]*+\s*=\s*(?:"([^"]*)"|'([^']*)')""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)


def parts_of(path: str, text: str) -> list[tuple[Language, str]]:
    """Return the file's code in each of its languages, on the lines where it stands.

    Empty if ast-grep cannot read such a file.
    """
    extension = posixpath.splitext(path)[1].lower()
    if extension in _PAGES:
        stated = _SCRIPT_LANGUAGE.search(text)
        script = _BY_EXTENSION[f".{stated[1].lower()}" if stated else ".js"]
        return [(_BY_EXTENSION[".html"], text), (script, _code_in_page(text))]
    if extension not in _BY_EXTENSION and (shebang := _SHEBANG.match(text)):
        extension = _BY_INTERPRETER[shebang[1]]
    return [(_BY_EXTENSION[extension], text)] if extension in _BY_EXTENSION else []


def is_other_program(path: str) -> bool:
    """Tell whether it is a program in a language that ast-grep lacks, and not prose or data."""
    return path.lower().endswith(_OTHER_PROGRAMS)


def _code_in_page(text: str) -> str:
    pieces, done = [], 0
    for match in _CODE_IN_PAGE.finditer(text):
        if match.lastindex:
            start, end = match.span(match.lastindex)
            pieces += ["\n" * text.count("\n", done, start), text[start:end], ";"]
            done = end
    return "".join(pieces)
