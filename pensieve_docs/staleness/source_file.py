"""What one file of code says about a name, in any language and without parsing it.

There are two questions, and a finding needs a clear answer to both. Did the repository *define*
the name, rather than merely call an outside API? And does any code still *hold* it, in any way?
"""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePosixPath

from pensieve_docs.staleness import file_kinds
from pensieve_docs.staleness.mentioned_names import LITERAL, Name, NameKind, plain_value
from pensieve_docs.staleness.source_text import SourceText
from pensieve_docs.staleness.spellings import ENVIRONMENT_READERS, spellings
from pensieve_docs.text import definitions, lazy_re

_SHELL_CASE = lazy_re.compile(r"\s*[\w|=*-]*")  # `-n|--dry-run)`, less the flag and the bracket.
_PARSING = r"(?i:option|argument|argv|flag|\barg\b|\bcase\b|==|\bin args)"
_PARSING_BEFORE = lazy_re.compile(rf"{_PARSING}.{{0,80}}\n?[ \t]*\Z")
_PARSING_AFTER = lazy_re.compile(rf".{{0,80}}{_PARSING}")
_LITERAL = lazy_re.compile(rf"(?<![\w.])(?:{LITERAL})")
_VERSION = lazy_re.compile(
    r"""["']?\s*[:=]?\s*(?:\{\s*version\s*=\s*)?["']?[=^~v]*(\d+(?:\.\d+)*)"""
)

# Libraries and options that derive `--no-x` from `x`.
_NEGATING = r"\b(?:typer|cyclopts|yargs|minimist|meow|allowNo|negatable|BooleanOptionalAction)\b"

_COMMAND_MARKS = {b"command", b"add_command", b"add_parser", b"add_typer", b"cobra", b"Subcommand"}
# Apart, each opens with plain text, to which `re` can skip.
_COMMAND_PATTERNS = (
    r"command\((?:[\w.]+,)?\s*(?:name=)?[\"']([\w-]+)",
    r"add_(?:parser|typer)\((?:[\w.]+,)?\s*(?:name=)?[\"']([\w-]+)",
    r"Use(?<!\wUse): +[\"']([\w-]+)",
    r"@[\w.]+\.(?:command|group)\b(?!\(\s*(?:name=)?[\"'])(?s:.*?)\bdef (\w+?)(?:_cmd|_command)?\(",
)


class SourceFile(SourceText):
    """Adds what each kind of `Name` needs: a flag, a task, a member or a value."""

    def holds(self, name: Name) -> bool:
        """Tell whether this file has the name as a note would mean it, and not only a namesake."""
        match name.kind:
            case NameKind.SYMBOL:
                is_here = self._is_at(name.detail) and any(self.own_places(name.text))
                return is_here and not self._imports(name.text)
            case NameKind.NEAR_FILE:
                return self._is_at(name.detail) and self._uses(name.text)
            case NameKind.MEMBER:
                if not self.names_owner(name):
                    return False
                return self._has_member(name) or (not self.is_test and self._calls(name))
            case NameKind.VERSION if not self._is_manifest:
                return False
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
                return not self.is_test and self._has_value(name)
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
        if self._is_foreign:
            return False
        if name.text.isupper() and not name.is_valued and file_kinds.sets_environment(self.path):
            return False
        if self.is_test:
            return name.kind is NameKind.IDENTIFIER and self._follows_keyword(name.text)
        return self._defines_outside_tests(name)

    def may_define_any(self, names: Iterable[Name]) -> bool:
        """Tell at a glance. In others' code, only a name that is cited with its file counts."""
        return not self._is_foreign or any(
            name.kind in (NameKind.SYMBOL, NameKind.NEAR_FILE) and self._is_at(name.detail)
            for name in names
        )

    def names_owner(self, member: Name) -> bool:
        """Tell at a glance whether the text or the path has the `engine` of `engine.run()`."""
        return self._mentions(member.detail) or member.detail.lower() in self.path.lower()

    @cached_property
    def _is_foreign(self) -> bool:
        return file_kinds.is_borrowed(self.path) or self._is_minified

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
        for assigned in self._assignments(name.text):
            literals = _LITERAL.findall(assigned)
            if len(literals) == 1:
                found.append(literals[0])
        return found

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
        found = [name for pattern in _COMMAND_PATTERNS for name in re.findall(pattern, self.code)]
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
        code = self.code
        for quoted in re.finditer(rf"""["'](?:-\w, )?{flag}(?![\w-])""", code):
            start, end = quoted.span()
            line_above = code.rfind("\n", 0, max(code.rfind("\n", 0, start), 0)) + 1
            if _PARSING_BEFORE.search(code, line_above, start) or _PARSING_AFTER.match(code, end):
                return True
        return False

    def _derives_flag(self, spelling: str) -> bool:
        """Tell whether a Go or Rust library makes the flag from a bare name or a field."""
        for before, after in self.places(spelling):
            if after.startswith('"') and re.search(r'(?i:flags?\b.*|long ?[=(] ?)"$', before):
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
            if member.text in line and SourceText(self.path, line.encode()).declares(member.text):
                scope = definitions.with_enclosing_line(lines, number).rpartition(member.text)[0]
                is_in_package = file.parent.name == owner and not line[0].isspace()
                if is_in_package or re.search(rf"{re.escape(owner)}\b", scope.lower()):
                    return True
        return False

    def _is_at(self, cited: str) -> bool:
        return f"/{self.path}".endswith(f"/{cited}")

    def _has_value(self, name: Name) -> bool:
        """Tell whether the value follows the name on some line. A number has many spellings."""
        is_number = name.detail.removeprefix("-")[:1].isdigit()
        if not is_number and not self._mentions(name.detail):
            return False
        for _, after in self.places(name.text):
            for literal in _LITERAL.findall(after.lstrip("\"'")):
                # A note may give `30 * 1000` milliseconds as 30 seconds.
                factors = map(str.strip, literal.split("*"))
                if name.detail in map(plain_value, {literal, *factors}):
                    return True
        return False

    def _versions(self, package: str) -> list[str]:
        if not self._is_manifest:
            return []
        versions = []
        for before, after in self.places(package):
            if before.strip() in ("", '"', "'") and (match := _VERSION.match(after)):
                versions.append(match[1])
        return versions


def _is_release(cited: str, version: str) -> bool:
    """Tell whether both agree on the part that breaks compatibility: 7 of 7.1, 0.29 of 0.29.1."""
    cited_parts = cited.split(".")[: 2 if cited.startswith("0") else 1]
    return version.split(".")[: len(cited_parts)] == cited_parts
