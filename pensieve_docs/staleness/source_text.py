"""Where one file of code has a word, and whether it declares, sets or merely uses it there.

It goes by the shape of each line, which works in any language and needs no parser.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from pensieve_docs.staleness import file_kinds
from pensieve_docs.staleness.mentioned_names import words_in
from pensieve_docs.system import utf8
from pensieve_docs.text import lazy_re

# A comment counts only at the start of a line or after a space, which spares URLs and globs.
# Each pattern opens with a plain character, to which `re` can skip. One that must start a line
# therefore takes the line break before it, which `_without` puts back.
_SLASHES = r"//(?<!\S//).*|\n[ \t]*+/\*(?s:.*?)(?:\*/|\Z)"
_HASH = r"#(?<!\S#).*"
_DOCSTRING = r'\n(?<![^:]\n)\s*+r?"""(?s:.*?)(?:"""|\Z)'
_COMMENTS = {
    _SLASHES: "c cc cpp cs css dart go h hpp java js jsx kt mjs php proto rs scala swift ts tsx",
    f"{_HASH}|{_DOCSTRING}": "py pyi",
    _HASH: "bash cfg ex exs ini pl r rb sh tf toml yaml yml zsh Dockerfile Makefile",
    r";(?<!\S;).*": "clj el il lisp scm",
    r"-- (?<!\S-- ).*": "hs lua sql",
}
_COMMENT_BY_EXTENSION = {
    extension: pattern for pattern, listed in _COMMENTS.items() for extension in listed.split()
}

# What stands before a name on the line that declares it, and what stands after.
_KEYWORD_BEFORE = lazy_re.compile(
    r"(?:\b(?:class|def|defun|define|enum|fn|fun|func|function|interface|macro_rules!|message|mod"
    r"|module|namespace|object|procedure|record|struct|sub|trait|type|union)[ *(]+"
    r"|(?i:\bcreate (?:table|view|index) (?:if not exists )?)"
    r"|\bfunc \([^()]*\) "  # A method in Go.
    r"|^(?:export |pub\S* )?(?:const|let|static|val|var) (?:mut )?"
    r"|^\s*(?:public|private|protected|internal|static) [^=(]*[ *&])$"
)
_NOT_DECLARING = lazy_re.compile(r"""^\s*import |^[^"'`]*["'`][^"'`]*$""")  # Or inside a string.
_TYPE_BEFORE = lazy_re.compile(r"(?!return\b)\w[\w:<>, ]*[ *&]+")  # A function in C, at the margin.
_METHOD_AFTER = lazy_re.compile(
    r"\??(?:<[^()]*>)?\([^()]*\)"
    r"(?:(?::[^=;]*)? ?\{(?:.*\})?\s*$"  # With a body, which may end on the same line.
    r"|: [^=;?]+(?:;|\}\s*$))"  # With only a type, as in an interface.
)
_STATEMENT = lazy_re.compile(r"\s*(?:if|else|for|while|switch|case|match|return|new)\b")
# A type whose members follow on the same line, up to the start of one of them.
_ONE_LINE_TYPE = lazy_re.compile(
    r"^\s*(?:\w+ )*(?:class|enum|interface|struct|type) [^{]*\{(?:[^()]*,|.*[;}])?"
)
_ASSIGNED_AFTER = lazy_re.compile(r"""["']?\??\s*(?:[:?+]?=(?!=)|:(?!:))""")
_MODIFIERS = lazy_re.compile(r"""\s*(?:-\s|#define\s|[\w()<>]+\s+)*(?:self\.|this\.)?["']?""")
_VARIANT_AFTER = lazy_re.compile(r"(?:\(.*\)|\s*\{.*)?,?\s*|\s+[\w.*\[\]]+(?:\s+`.*`)?\s*")
_STRING = lazy_re.compile(r"""["](?>(?:\\.|[^"\\])*)"|'(?>(?:\\.|[^'\\])*)'""")
_IMPORT = lazy_re.compile(r"""\s*(?:import |from \S+ import |(?:pub )?use |"(?:[\w.-]+/)+$)""")
_QUALIFIER = lazy_re.compile(r"(\w+)(?:\.|::)$")


# As data, `TypeScript` and `gpt-4o` are other people's products, which outlive any list of them.
_PROPER_NOUN = lazy_re.compile(r"[A-Z].*[a-z]|(?=.*-).*\d")

_LONGEST_LINE = 500  # Characters on either side of a name. Longer lines are generated.
_FEW_LINES = 20  # A small file may have a long line or two, and still be written by hand.
_SAMPLED_PART = 10
_LONGEST_WORD = 100
_MOST_PLACES = 200  # Of one name in one file.
_EARLY_PLACES = 2  # An import comes before the uses.


class SourceText:
    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        # Frontmatter in a file with no extension shows a note that has lost its `.md`.
        is_prose = content.startswith(b"---") and "." not in path.rpartition("/")[2]
        self._content = b"" if is_prose or b"\0" in content else content

    @cached_property
    def words(self) -> set[bytes]:
        return words_in(self._content)

    @cached_property
    def code(self) -> str:
        """The text without its comments."""
        text = utf8.text_of(self._content)
        extension = self.path.rpartition("/")[2].rpartition(".")[2]
        comment = _COMMENT_BY_EXTENSION.get(extension)
        return _without(comment, text) if comment else text

    @cached_property
    def is_test(self) -> bool:
        return file_kinds.is_test(self.path)

    @cached_property
    def _is_manifest(self) -> bool:
        return file_kinds.is_manifest(self.path)

    @cached_property
    def _in_lower_case(self) -> bytes:
        return self._content.lower()

    def _mentions(self, text: str) -> bool:
        """Tell at a glance whether `text` is anywhere in the file, in any case."""
        return text.encode().lower() in self._in_lower_case

    @property
    def _is_minified(self) -> bool:
        """Whether it is a bundle, which has the names of every library in it."""
        content = self._content
        fewest_lines = len(content) / _LONGEST_LINE - _FEW_LINES
        # Counting is slow, and the start of a file that a person wrote has lines enough.
        ends = (len(content) // _SAMPLED_PART, len(content))
        return all(content.count(b"\n", 0, end) < fewest_lines for end in ends)

    @property
    def _is_settings(self) -> bool:
        return file_kinds.is_settings(self.path)

    def places(self, text: str) -> Iterator[tuple[str, str]]:
        """Yield what stands before and after `text` on its line, wherever it is a whole word."""
        code = self.code
        end = 0
        for _ in range(_MOST_PLACES):
            start = code.find(text, end)
            if start < 0:
                return
            end = start + len(text)
            before = code[max(0, start - _LONGEST_LINE) : start].rpartition("\n")[2]
            after = code[end : end + _LONGEST_LINE].partition("\n")[0]
            if not _continues(before[-1:], text) and not _continues(after[:1], text):
                yield before, after

    def own_places(self, text: str) -> Iterator[tuple[str, str]]:
        """Yield the `places` that are neither part of a longer string nor a library's name."""
        for before, after in self.places(text):
            if not _is_within_string(before, text, after) and not self.library_before(before):
                yield before, after

    def library_before(self, before: str) -> str:
        """Return the imported module, such as `ssl.`, with which `before` ends. Else empty."""
        qualifier = _QUALIFIER.search(before[-_LONGEST_WORD:])
        return qualifier[0] if qualifier and self._imports(qualifier[1]) else ""

    def _imports(self, text: str) -> bool:
        for before, after in islice(self.places(text), _EARLY_PLACES):
            if _IMPORT.match(before) or after.startswith(" = require("):
                return True
        return False

    def _uses(self, text: str) -> bool:
        # Past the limit nobody has looked, and doubt means that it is still there.
        return any(self.places(text)) or self.code.count(text) > _MOST_PLACES

    def declares(self, text: str) -> bool:
        """Tell whether it is declared as a function, a type or a constant of the whole file."""
        for before, after in self.places(text):
            if _KEYWORD_BEFORE.search(before) and not _NOT_DECLARING.search(before):
                return True
            if not before and _ASSIGNED_AFTER.match(after) and not self._is_settings:
                return True
            if after.startswith("(") and _TYPE_BEFORE.fullmatch(before):
                return True
            if (
                _METHOD_AFTER.match(after)
                and _opens_member(before)
                and not _STATEMENT.match(before)
            ):
                return True
        return False

    def _follows_keyword(self, text: str) -> bool:
        return any(_KEYWORD_BEFORE.search(before) for before, _ in self.places(text))

    def _sets(self, text: str) -> bool:
        """Tell whether it is set as a field, variable, key, variant or environment variable."""
        if ".github/workflows/" in self.path and not text.isupper():
            return False  # Those keys belong to GitHub, or to the actions that it calls.
        for before, after in self.places(text):
            if _ONE_LINE_TYPE.fullmatch(before.rstrip()) and re.match(r"\s*[,}]", after):
                return True
            is_quoted = before[-1:] in ("'", '"') and after[:1] == before[-1:]
            is_assigned = bool(_ASSIGNED_AFTER.match(after)) and _opens_member(before)
            is_listed = before.isspace() and text[0].isupper() and _VARIANT_AFTER.fullmatch(after)
            if self._is_settings:  # There, only a key is the repository's own.
                is_quoted = is_listed = False
            if before.endswith('": "'):  # So it is in JSON, wherever that stands.
                is_quoted = False
            if _PROPER_NOUN.match(text):
                is_quoted = is_assigned = False
            if is_quoted or is_assigned or is_listed or before.endswith(("$", "${", "env.")):
                return True
        return False

    def depends_on(self, text: str) -> bool:
        if not self._is_manifest:
            return False
        for before, after in self.places(text):
            opens_an_entry = before.strip() in ("", "require") or before[-1] in "\"'>/"
            if opens_an_entry and not re.match(r"[-.]| (?:[-a-uw-z]|@\w)", after):
                return True
        return False

    def _assignments(self, text: str) -> Iterator[str]:
        """Yield the rest of each line that gives `text` a value."""
        for before, after in self.places(text):
            is_assigned = _ASSIGNED_AFTER.match(after) or before.endswith("#define ")
            if is_assigned and _MODIFIERS.fullmatch(before):
                yield after.lstrip("\"'")


def _opens_member(before: str) -> bool:
    return bool(_MODIFIERS.fullmatch(_ONE_LINE_TYPE.sub("", before)))


def _without(comment: str, text: str) -> str:
    return re.sub(comment, lambda match: "\n" if match[0][0] == "\n" else "", f"\n{text}")[1:]


def _is_within_string(before: str, text: str, after: str) -> bool:
    if '"' not in before and "'" not in before:
        return False
    for string in _STRING.finditer(before + text + after):
        if string.start() < len(before) < string.end():
            return string[0][1:-1] != text
    return False


def _continues(neighbour: str, text: str) -> bool:
    """Tell whether `text` is only part of a longer name, given the character beside it."""
    if neighbour == "-":
        return "-" in text
    return neighbour == "_" or (neighbour.isascii() and neighbour.isalnum())
