"""What one file of code says about a name, in any language and without parsing it.

There are two questions, and a finding needs a clear answer to both. Did the repository *define*
the name, rather than merely call an outside API? And does any code still *hold* it, in any way?
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import PurePosixPath

from pensieve_docs.staleness import file_kinds
from pensieve_docs.staleness.mentioned_names import LITERAL, Name, NameKind, plain_value, words_in
from pensieve_docs.staleness.spellings import ENVIRONMENT_READERS, spellings
from pensieve_docs.system import utf8
from pensieve_docs.text import definitions

# A comment counts only at the start of a line or after a space, which spares URLs and globs.
_SLASHES = r"(?<!\S)//.*|^[ \t]*+/\*(?s:.*?)(?:\*/|\Z)"
_HASH = r"(?<!\S)#.*"
_DOCSTRING = r'(?:\A|(?<=:\n))\s*+r?"""(?s:.*?)(?:"""|\Z)'
_COMMENTS = {
    _SLASHES: "c cc cpp cs css dart go h hpp java js jsx kt mjs php proto rs scala swift ts tsx",
    f"{_HASH}|{_DOCSTRING}": "py pyi",
    _HASH: "bash cfg ex exs ini pl r rb sh tf toml yaml yml zsh Dockerfile Makefile",
    r"(?<!\S);.*": "clj el il lisp scm",
    r"(?<!\S)-- .*": "hs lua sql",
}
_COMMENT_BY_EXTENSION = {
    extension: pattern for pattern, listed in _COMMENTS.items() for extension in listed.split()
}

# What stands before a name on the line that declares it, and what stands after.
_KEYWORD_BEFORE = re.compile(
    r"(?:\b(?:class|def|defun|define|enum|fn|fun|func|function|interface|macro_rules!|message|mod"
    r"|module|namespace|object|procedure|record|struct|sub|trait|type|union)[ *(]+"
    r"|(?i:\bcreate (?:table|view|index) (?:if not exists )?)"
    r"|\bfunc \([^()]*\) "  # A method in Go.
    r"|^(?:export |pub\S* )?(?:const|let|static|val|var) (?:mut )?"
    r"|^\s*(?:public|private|protected|internal|static) [^=(]*[ *&])$"
)
_NOT_DECLARING = re.compile(r"""^\s*import |^[^"'`]*["'`][^"'`]*$""")  # Or inside a string.
_TYPE_BEFORE = re.compile(r"(?!return\b)\w[\w:<>, ]*[ *&]+")  # A function in C, at the margin.
_METHOD_AFTER = re.compile(
    r"\??(?:<[^()]*>)?\([^()]*\)"
    r"(?:(?::[^=;]*)? ?\{(?:.*\})?\s*$"  # With a body, which may end on the same line.
    r"|: [^=;?]+(?:;|\}\s*$))"  # With only a type, as in an interface.
)
_STATEMENT = re.compile(r"\s*(?:if|else|for|while|switch|case|match|return|new)\b")
# A type whose members follow on the same line, up to the start of one of them.
_ONE_LINE_TYPE = re.compile(
    r"^\s*(?:\w+ )*(?:class|enum|interface|struct|type) [^{]*\{(?:[^()]*,|.*[;}])?"
)
_ASSIGNED_AFTER = re.compile(r"""["']?\??\s*(?:[:?+]?=(?!=)|:(?!:))""")
_MODIFIERS = re.compile(r"""\s*(?:-\s|#define\s|[\w()<>]+\s+)*(?:self\.|this\.)?["']?""")
_VARIANT_AFTER = re.compile(r"(?:\(.*\)|\s*\{.*)?,?\s*|\s+[\w.*\[\]]+(?:\s+`.*`)?\s*")
_SHELL_CASE = re.compile(r"\s*[\w|=*-]*")  # `-n|--dry-run)`, less the flag and the bracket.
_PARSING = r"(?i:option|argument|argv|flag|\barg\b|\bcase\b|==|\bin args)"
_STRING = re.compile(r"""["](?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'""")
_IMPORT = re.compile(r"""\s*(?:import |from \S+ import |(?:pub )?use |"(?:[\w.-]+/)+$)""")
_QUALIFIER = re.compile(r"(\w+)(?:\.|::)$")
_LITERAL = re.compile(rf"(?<![\w.])(?:{LITERAL})")
_VERSION = re.compile(r"""["']?\s*[:=]?\s*(?:\{\s*version\s*=\s*)?["']?[=^~v]*(\d+(?:\.\d+)*)""")

# Libraries and options that derive `--no-x` from `x`.
_NEGATING = r"\b(?:typer|cyclopts|yargs|minimist|meow|allowNo|negatable|BooleanOptionalAction)\b"

# Any program, and any example, may have a variable `user_id` or `pr_url` of its own.
_COMMON_VARIABLE = re.compile(r"[a-z]+_(?:data|dir|file|id|list|name|number|path|type|url)s?")

_COMMAND_MARKS = {b"command", b"add_command", b"add_parser", b"add_typer", b"cobra", b"Subcommand"}
_COMMAND = (
    r"(?:(?:command|add_parser|add_typer)\((?:[\w.]+,)?\s*(?:name=)?|\bUse: +)[\"']([\w-]+)"
    r"|@[\w.]+\.(?:command|group)\b(?!\(\s*(?:name=)?[\"'])(?s:.*?)\bdef (\w+?)(?:_cmd|_command)?\("
)

_LONGEST_LINE = 500  # Characters on either side of a name. Longer lines are generated.
_LONGEST_WORD = 100
_MOST_PLACES = 200  # Of one name in one file.
_EARLY_PLACES = 2  # An import comes before the uses.


class SourceFile:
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
        return re.sub(comment, "", text, flags=re.MULTILINE) if comment else text

    @cached_property
    def is_test(self) -> bool:
        return file_kinds.is_test(self.path)

    @property
    def _is_settings(self) -> bool:
        return file_kinds.is_settings(self.path)

    def holds(self, name: Name) -> bool:
        """Tell whether this file has the name as a note would mean it, and not only a namesake."""
        match name.kind:
            case NameKind.SYMBOL:
                is_here = self._is_at(name.detail) and any(self.own_places(name.text))
                return is_here and not self._imports(name.text)
            case NameKind.NEAR_FILE:
                return self._is_at(name.detail) and self._uses(name.text)
            case NameKind.MEMBER:
                return self._has_member(name) or (self._calls(name) and not self.is_test)
            case NameKind.COMMAND:
                return self.defines(name)
            case NameKind.IDENTIFIER | NameKind.WORD if name.may_have_namesakes:
                if file_kinds.is_data(self.path) or not any(self.own_places(name.text)):
                    return False
        return self.may_hold(name)

    def may_hold(self, name: Name) -> bool:
        """Tell whether this file gives any reason to think that the name is still true."""
        match name.kind:
            case NameKind.SYMBOL | NameKind.NEAR_FILE:
                return self.holds(name)
            case NameKind.VERSION:
                return self.defines(name)
            case NameKind.VALUE:
                return not self.is_test and name.detail in self._values_beside(name.text)
            case NameKind.MEMBER:
                return self.declares(name.text) or self.holds(name)
            case NameKind.TARGET:
                return self._has_target(name)
            case NameKind.COMMAND:  # A table of commands or of aliases may be anywhere.
                return not self.is_test and bool(re.search(rf"[\"']{name.text}[\"']", self.code))
        if self.is_test:
            # A test sets a variable of the environment for whoever reads it, perhaps a library.
            is_variable = name.text.isupper() and not file_kinds.is_data(self.path)
            return self.defines(name) or (is_variable and self._sets(name.text))
        if name.text.startswith("--no-"):
            return self._holds_negated_flag(name)
        return any(map(self._uses, spellings(name))) or self._reads_into_field(name.text)

    def defines(self, name: Name) -> bool:
        """Tell whether the name is surely this repository's own."""
        if name.kind is NameKind.SYMBOL:
            return self.holds(name)
        if name.kind is NameKind.NEAR_FILE:
            return self._is_at(name.detail) and self.declares(name.text)
        if file_kinds.is_borrowed(self.path):
            return False
        if self.is_test:
            declared = (_KEYWORD_BEFORE.search(before) for before, _ in self.places(name.text))
            return name.kind is NameKind.IDENTIFIER and any(declared)
        return self._defines_outside_tests(name)

    def _defines_outside_tests(self, name: Name) -> bool:
        match name.kind:
            case NameKind.VERSION:
                return any(_is_release(name.detail, each) for each in self.values(name))
            case NameKind.VALUE:
                return name.detail in map(plain_value, self.values(name))
            case NameKind.MEMBER:
                return self._has_member(name)
            case NameKind.FLAG:
                return self._defines_flag(name)
            case NameKind.TARGET:
                return self._defines_target(name)
            case NameKind.COMMAND:
                return self._defines_command(name.text)
            case NameKind.WORD:
                return self.declares(name.text) or self.depends_on(name.text)
        return self.declares(name.text) or self._sets(name.text) or self.depends_on(name.text)

    def defines_beyond_doubt(self, name: Name) -> bool:
        """Tell whether a namesake elsewhere cannot be what this file `defines`.

        A function is not a string or a library's function. A setting may well live on as either,
        and a method may come from a base class.
        """
        if self.is_test:
            return False
        if name.kind is NameKind.MEMBER:
            derived = rf"(?i)\b(?:class|interface) \w*{re.escape(name.detail)}\b(?! ?(?:\{{|:$))"
            return not re.search(derived, self.code, re.MULTILINE)
        return name.may_have_namesakes and self.declares(name.text)

    def values(self, name: Name) -> list[str]:
        """List the literals assigned to a constant, or the versions of a dependency."""
        if name.kind is NameKind.VERSION:
            return self._versions(name.text.lower())
        found = []
        for before, after in self.places(name.text):
            is_assigned = _ASSIGNED_AFTER.match(after) or before.endswith("#define ")
            literals = _LITERAL.findall(after.lstrip("\"'"))
            if is_assigned and _MODIFIERS.fullmatch(before) and len(literals) == 1:
                found.append(literals[0])
        return found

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
            if _TYPE_BEFORE.fullmatch(before) and after.startswith("("):
                return True
            opens_member = _MODIFIERS.fullmatch(_ONE_LINE_TYPE.sub("", before))
            if opens_member and _METHOD_AFTER.match(after) and not _STATEMENT.match(before):
                return True
        return False

    def _sets(self, text: str) -> bool:
        """Tell whether it is set as a field, variable, key, variant or environment variable."""
        if _COMMON_VARIABLE.fullmatch(text) and not self._is_settings:
            return False
        if ".github/workflows/" in self.path and not text.isupper():
            return False  # Those keys belong to GitHub, or to the actions that it calls.
        for before, after in self.places(text):
            if _ONE_LINE_TYPE.fullmatch(before.rstrip()) and re.match(r"\s*[,}]", after):
                return True
            is_quoted = before[-1:] in ("'", '"') and after[:1] == before[-1:]
            opens_member = _MODIFIERS.fullmatch(_ONE_LINE_TYPE.sub("", before))
            is_assigned = bool(opens_member and _ASSIGNED_AFTER.match(after))
            is_listed = before.isspace() and text[0].isupper() and _VARIANT_AFTER.fullmatch(after)
            if self._is_settings:  # There, only a key is the repository's own.
                is_quoted = is_listed = False
            if before.endswith('": "'):  # So it is in JSON, wherever that stands.
                is_quoted = False
            if text[0].isupper() and not text.isupper():  # As data, `TypeScript` is a proper noun.
                is_quoted = is_assigned = False
            if is_quoted or is_assigned or is_listed or before.endswith(("$", "${", "env.")):
                return True
        return False

    def depends_on(self, text: str) -> bool:
        if not file_kinds.is_manifest(self.path):
            return False
        for before, after in self.places(text):
            opens_an_entry = before.strip() in ("", "require") or before[-1] in "\"'>/"
            if opens_an_entry and not re.match(r"[-.]| (?:[-a-uw-z]|@\w)", after):
                return True
        return False

    def _reads_into_field(self, variable: str) -> bool:
        """Tell whether a library fills a field from this variable, perhaps less a prefix."""
        if not variable.isupper() or self.words.isdisjoint(ENVIRONMENT_READERS):
            return False
        prefix, _, rest = variable.lower().partition("_")
        has_prefix = re.search(rf"""(?i)["']{re.escape(prefix)}_?["']""", self.code)
        return self._uses(variable.lower()) or bool(rest and has_prefix and self._uses(rest))

    def _has_target(self, target: Name) -> bool:
        """Look for a task in its runner's own files, since the word may live on elsewhere."""
        if not file_kinds.lists_tasks(self.path, target.detail):
            return False
        return self._uses(target.text) or self._has_pattern_for(target.text)

    def _defines_target(self, target: Name) -> bool:
        if not file_kinds.lists_tasks(self.path, target.detail):
            return False
        rule = rf"""^(?:@?|\s*"){re.escape(target.text)}(?:"|[ \t][^:\n]*)?:(?![=\w])"""
        return bool(re.search(rule, self.code, re.MULTILINE)) or self._has_pattern_for(target.text)

    def _defines_command(self, word: str) -> bool:
        """Look for a subcommand of argparse, click, typer, commander, cobra or clap."""
        if self.words.isdisjoint(_COMMAND_MARKS):
            return False
        return word.replace("-", "") in self._commands

    @cached_property
    def _commands(self) -> set[str]:
        found = ["".join(match) for match in re.findall(_COMMAND, self.code)]
        if b"Subcommand" in self.words:
            found += re.findall(r"\n +([A-Z]\w+) *[,({]", self.code)
        return {re.sub("[-_]", "", word.lower()) for word in found}

    def _has_pattern_for(self, target: str) -> bool:
        """Tell whether a pattern offers the task, as make's `test-%:` offers `test-unit`."""
        return target.startswith(tuple(re.findall(r"^([\w-]+)%:", self.code, re.MULTILINE)))

    def _holds_negated_flag(self, flag: Name) -> bool:
        """Look for `--no-color`. A variable `color` counts only where it may make a flag."""
        for spelling in filter(self._uses, spellings(flag)):
            is_negative = re.match(r"(?:--)?[Nn]o(?:[-_]|[A-Z])", spelling)
            if is_negative or self._derives_flag(spelling) or re.search(_NEGATING, self.code):
                return True
        return self._uses(flag.text.replace("no-", "", 1)) or "--[no-]" in self.code

    def _defines_flag(self, flag: Name) -> bool:
        if self._is_settings:  # They pass flags to other programs.
            return False
        return self._parses(flag.text) or any(map(self._derives_flag, spellings(flag)[1:]))

    def _parses(self, flag: str) -> bool:
        """Tell whether the flag is parsed here, rather than passed to another program."""
        if flag not in self.code:
            return False
        for before, after in self.places(flag):
            alternatives, bracket, _ = after.partition(")")
            if bracket and _SHELL_CASE.fullmatch(before + alternatives):
                return True
        quoted = rf"""["'](?:-\w, )?{flag}(?![\w-])"""
        led_in = rf"{_PARSING}.{{0,80}}\n?[ \t]*{quoted}"
        return bool(re.search(rf"{led_in}|{quoted}.{{0,80}}{_PARSING}", self.code))

    def _derives_flag(self, spelling: str) -> bool:
        """Tell whether a Go or Rust library makes the flag from a bare name or a field."""
        for before, after in self.places(spelling):
            if re.search(r'(?i:flags?\b.*|long ?[=(] ?)"$', before) and after.startswith('"'):
                return True
        field = rf"#\[(?:arg|clap)\(.*\blong\b.*\n\s*(?:pub )?{spelling}:"
        return self.path.endswith(".rs") and bool(re.search(field, self.code))

    def _calls(self, member: Name) -> bool:
        owner = member.detail.lower()
        places = self.places(member.text)
        return any(before.lower().rstrip(".:").endswith(owner) for before, _ in places)

    def _has_member(self, member: Name) -> bool:
        """Tell whether `engine.run()` is declared here: in an `Engine`, or else in engine.py."""
        if not self.declares(member.text):
            return False
        owner = member.detail.lower()
        file = PurePosixPath(self.path.lower())
        if file.stem == owner and not self.declares(owner[0].upper() + member.detail[1:]):
            return True
        lines = list(filter(str.strip, self.code.split("\n")))
        for number, line in enumerate(lines):
            if member.text in line and SourceFile(self.path, line.encode()).declares(member.text):
                scope = definitions.with_enclosing_line(lines, number).rpartition(member.text)[0]
                is_in_package = file.parent.name == owner and not line[0].isspace()
                if is_in_package or re.search(rf"{re.escape(owner)}\b", scope.lower()):
                    return True
        return False

    def _is_at(self, cited: str) -> bool:
        return f"/{self.path}".endswith(f"/{cited}")

    def _values_beside(self, text: str) -> Iterator[str]:
        for _, after in self.places(text):
            for literal in _LITERAL.findall(after.lstrip("\"'")):
                yield plain_value(literal)
                if "*" in literal:  # A note may give `30 * 1000` milliseconds as 30 seconds.
                    yield from (plain_value(factor.strip()) for factor in literal.split("*"))

    def _versions(self, package: str) -> list[str]:
        if not file_kinds.is_manifest(self.path):
            return []
        versions = []
        for before, after in self.places(package):
            if before.strip() in ("", '"', "'") and (match := _VERSION.match(after)):
                versions.append(match[1])
        return versions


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


def _is_release(cited: str, version: str) -> bool:
    """Tell whether both agree on the part that breaks compatibility: 7 of 7.1, 0.29 of 0.29.1."""
    cited_parts = cited.split(".")[: 2 if cited.startswith("0") else 1]
    return version.split(".")[: len(cited_parts)] == cited_parts
