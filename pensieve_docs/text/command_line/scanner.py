"""Splitting a line of Bash or PowerShell into commands and their words, in one pass."""

import re

_DEEPEST = 30  # Of brackets and substitutions.
_PLAIN = re.compile(r"""[^\s'"\\`$;&|<>(){}@]+""")
_PLAIN_IN_QUOTES = re.compile(r"""[^"\\`$]+""")
_OPERATOR = re.compile(r"\d?(?:<<<|<<-?|[<>]&|>[>|]?|<>?)(?!\()|[&*]>>?|&&|\|[|&]?|;;&?|;&?|[&\n]")
_OPEN_A_BLOCK = ("{", "then", "do")
_CLOSE_A_BLOCK = ("}", "fi", "done")
_LEAD_IN = ("if", "elif", "else", "while", "until", "!", *_OPEN_A_BLOCK, *_CLOSE_A_BLOCK)
UNKNOWN = "$?"  # Stands in a word for the output of a command.


class UnreadableLineError(ValueError):
    """A quote or bracket is not closed, or they are nested too deeply."""


class TypedCommand:
    """A command as it stands in the line. Its words have lost their quotes."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.written: list[str] = []  # What its output is redirected to.
        self.stdin = ""  # Its here-document or here-string.
        self.then = ""  # The operator after it, as in `SimpleCommand`.


# These two stand around the commands of a subshell, whose `cd` ends with it.
ENTER, LEAVE = TypedCommand(), TypedCommand()


def scan(line: str, *, powershell: bool = False) -> list[TypedCommand]:
    """Return the commands in the order in which they run. May raise `UnreadableLineError`."""
    scanner = _Scanner(line.replace("\r\n", "\n"), powershell, [], depth=0)
    scanner.read_commands("")
    return scanner.found


class _Nesting:
    """The compound commands that are open between two brackets."""

    def __init__(self, blocks: int) -> None:
        self.blocks = blocks
        self.cases = 0
        self.in_pattern = False  # Of a `case`, up to its `)`.


class _Scanner:
    def __init__(self, text: str, powershell: bool, found: list[TypedCommand], depth: int) -> None:
        self.found = found
        self._text = text
        self._at = 0
        self._powershell = powershell
        self._escape = "`" if powershell else "\\"
        self._depth = depth
        self._last = TypedCommand()  # The one that the next operator follows.
        self._documents: list[tuple[TypedCommand, str, bool]] = []  # They begin on the next line.

    def read_commands(self, closer: str) -> None:
        """Read up to the bracket `closer`, or to the end of the text."""
        self._depth += 1
        if self._depth > _DEEPEST:
            raise UnreadableLineError
        command, nesting = TypedCommand(), _Nesting(blocks=int(bool(closer)))
        while (character := self._next_character()) and (character != closer or nesting.in_pattern):
            in_test = command.words[:1] == ["[["] and command.words[-1] != "]]"
            if (nesting.in_pattern and character in "(|)") or (in_test and character in "(|)&<>"):
                self._at += 1
                nesting.in_pattern = nesting.in_pattern and character != ")"
            elif operator := self._take(_OPERATOR):
                nesting.in_pattern |= nesting.cases > 0 and operator.startswith((";;", ";&"))
                command = self._read_operator(command, operator, is_in_block=nesting.blocks > 0)
            elif character == "(" or (self._powershell and character == "{"):
                command = self._read_group(command)
            else:
                start = self._at
                self._place_word(self._read_word(), command.words, nesting)
                if self._at == start:  # Such as a bracket that closes nothing.
                    raise UnreadableLineError
        if character != closer:
            raise UnreadableLineError
        self._keep(command)
        self._at += 1
        self._depth -= 1

    def _place_word(self, word: str, words: list[str], nesting: _Nesting) -> None:
        """Add a word to a command's, unless it belongs to the shell's grammar."""
        if not words and word == "esac":
            nesting.cases, nesting.in_pattern = nesting.cases - 1, False
        elif not words and word in _LEAD_IN:
            nesting.blocks += (word in _OPEN_A_BLOCK) - (word in _CLOSE_A_BLOCK)
            if word == "then":
                self._last.then = "&&"
        elif word == "in" and words[:1] == ["case"]:
            words.clear()
            nesting.cases, nesting.in_pattern = nesting.cases + 1, True
        elif word == "{" and words[:1] in (["function"], ["time"]):
            words.clear()
            nesting.blocks += 1
        elif not nesting.in_pattern:
            words.append(word)

    def _next_character(self) -> str:
        """Move past blanks and comments, and return what follows. Empty at the end."""
        while character := self._text[self._at : self._at + 1]:
            if character != "\n" and character.isspace():
                self._at += 1
            elif self._skip(f"{self._escape}\n"):
                continue
            elif character == "#":
                end = self._text.find("\n", self._at)
                self._at = end if end >= 0 else len(self._text)
            elif self._powershell and self._skip("<#"):
                self._read_until("#>")
            else:
                break
        return character

    def _keep(self, command: TypedCommand) -> None:
        if command.words or command.written:
            self.found.append(command)
            self._last = command

    def _read_operator(
        self, command: TypedCommand, operator: str, *, is_in_block: bool
    ) -> TypedCommand:
        """Return the command that goes on after the operator, which is mostly a new one."""
        if "<" in operator or ">" in operator:
            self._read_redirection(operator, command)
            return command
        if self._powershell and operator == "&" and not command.words:  # It calls what follows.
            return command
        self._keep(command)
        if operator in ("&&", "||", "|", "&", "|&"):
            self._last.then = operator.replace("|&", "|")
        elif not self._last.then:
            self._last.then = "," if is_in_block else ";"
        if operator == "\n":
            self._read_documents()
        return TypedCommand()

    def _read_group(self, command: TypedCommand) -> TypedCommand:
        """Read what is in brackets, and return the command that goes on after them."""
        if self._powershell:
            self._at += 1
            self.read_commands(")" if self._text[self._at - 1] == "(" else "}")
            if command.words:
                command.words.append(UNKNOWN)
            return command
        if self._text.startswith("((", self._at):
            self._skip_brackets("(", ")")
        elif not self._skip("()"):  # These follow the name of a function that is being defined.
            self._at += 1
            self._read_subshell()
        return TypedCommand()

    def _read_subshell(self) -> None:
        self.found.append(ENTER)
        self.read_commands(")")
        self.found.append(LEAVE)

    def _read_substitution(self) -> str:
        before = self._last
        self._read_subshell()
        if self._last is not before:
            self._last.then = ","
        self._last = before
        return UNKNOWN

    def _read_redirection(self, operator: str, command: TypedCommand) -> None:
        self._next_character()
        start = self._at
        target = self._read_word()
        if operator.endswith("<<<"):
            command.stdin = target
        elif "<<" in operator:
            is_quoted = self._text[start : self._at] != target
            self._documents.append((command, target, is_quoted))
        elif ">" in operator and not (operator.endswith("&") and target.strip("-012") == ""):
            command.written.append(target)

    def _read_documents(self) -> None:
        documents, self._documents = self._documents, []
        for command, delimiter, is_quoted in documents:
            lines = []
            while self._at < len(self._text):
                end = self._text.find("\n", self._at)
                end = end if end >= 0 else len(self._text)
                line = self._text[self._at : end]
                if line.lstrip("\t").startswith(f"{delimiter})") and self._depth > 1:
                    self._at += line.index(")")
                    break
                self._at = end + 1
                if line.lstrip("\t") == delimiter:
                    break
                lines.append(line)
            command.stdin = "\n".join(lines)
            if not is_quoted:  # The shell runs the substitutions in it.
                command.stdin = self._inner(command.stdin)._read_quoted("")

    def _read_word(self) -> str:
        pieces: list[str] = []
        while character := self._text[self._at : self._at + 1]:
            if plain := self._take(_PLAIN):
                pieces.append(plain)
            elif (quoted := self._read_string()) is not None:
                pieces.append(quoted)
            elif self._skip("<(") or self._skip(">("):
                pieces.append(self._read_substitution())
            elif self._skip(self._escape):
                pieces.append(self._read_character().strip("\n"))
            elif character == "(" and pieces and pieces[-1][-1:] in tuple("=@!*+?"):
                self._skip_brackets("(", ")")  # An array, or an extended glob.
            elif character in "$`":
                pieces.append(self._read_expansion())
            elif character in ("@\\" if self._powershell else "@{}"):
                pieces.append(self._read_character())
            else:
                break
        return "".join(pieces)

    def _read_string(self) -> str | None:
        """Read what is in any kind of quotes. None if no quote opens here."""
        if self._skip("'"):
            return self._read_until("'")
        if self._skip('"'):
            return self._read_quoted('"')
        if self._powershell and (self._skip("@'\n") or self._skip('@"\n')):
            return self._read_until(f"\n{self._text[self._at - 2]}@")
        if not self._powershell and self._skip("$'"):
            return self._read_escaped_until("'")
        return None

    def _read_quoted(self, closer: str) -> str:
        """Read text in double quotes or, with no `closer`, a whole here-document."""
        pieces = []
        while (character := self._text[self._at : self._at + 1]) != closer:
            if not character:
                raise UnreadableLineError
            if plain := self._take(_PLAIN_IN_QUOTES):
                pieces.append(plain)
            elif self._skip(self._escape):
                escaped = self._read_character()
                is_special = self._powershell or escaped in '$`"\\\n'
                pieces.append(escaped.strip("\n") if is_special else f"\\{escaped}")
            elif character in "$`":
                pieces.append(self._read_expansion())
            else:
                pieces.append(self._read_character())
        self._at += 1
        return "".join(pieces)

    def _read_expansion(self) -> str:
        """Read what starts with a `$` or a backtick. A variable stays as it is typed."""
        start = self._at
        if self._skip("`"):
            inner = self._inner(f"{self._read_escaped_until('`')}\n)")
            return inner._read_substitution()
        self._at += 1
        if self._text.startswith("((", self._at):
            self._skip_brackets("(", ")")
        elif self._skip("("):
            return self._read_substitution()
        elif self._text.startswith("{", self._at):
            self._skip_brackets("{", "}")
        return self._text[start : self._at]

    def _inner(self, text: str) -> "_Scanner":
        return _Scanner(text, self._powershell, self.found, self._depth)

    def _skip_brackets(self, opener: str, closer: str) -> None:
        depth = 0
        while character := self._read_character():
            depth += (character == opener) - (character == closer)
            if not depth:
                return
        raise UnreadableLineError

    def _read_until(self, closer: str) -> str:
        start, end = self._at, self._text.find(closer, self._at)
        if end < 0:
            raise UnreadableLineError
        self._at = end + len(closer)
        return self._text[start:end]

    def _read_escaped_until(self, closer: str) -> str:
        pieces = []
        while (character := self._read_character()) != closer:
            if not character:
                raise UnreadableLineError
            if character == "\\":
                character = self._read_character().replace("n", "\n")
            pieces.append(character)
        return "".join(pieces)

    def _read_character(self) -> str:
        self._at += 1
        return self._text[self._at - 1 : self._at]

    def _skip(self, expected: str) -> bool:
        is_there = self._text.startswith(expected, self._at)
        self._at += len(expected) * is_there
        return is_there

    def _take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self._text, self._at)
        if not match:
            return ""
        self._at = match.end()
        return match[0]
