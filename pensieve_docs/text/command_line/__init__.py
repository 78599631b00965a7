"""What a line of Bash or PowerShell runs, as far as that shows without running it.

The hooks read a line before each tool call, so this imports next to nothing.
"""

import posixpath
import re
from collections.abc import Sequence

from pensieve_docs.text.command_line import runners, scanner
from pensieve_docs.text.command_line.scanner import TypedCommand

_MOST_LAYERS = 12  # Of runners and shells around one command. Each reads the words again.
_LONGEST_VALUE = 500  # Of a variable or a folder that is kept track of.
_LONGEST_BLOCK = 10  # Of commands between `||` and `exit`.
_VARIABLE = r"\$\{(\w+)\}|\$(\w+)"
_CHANGE_FOLDER = ("cd", "pushd", "chdir", "set-location", "sl", "push-location")


class SimpleCommand:
    """One command of a line.

    `then` says how the next command depends on it: `&&` if that runs only after its success, `||`
    only after its failure, `|` beside it in a pipe, and `&` without waiting for it. After `;` the
    next one runs whatever has happened. So it does after `,`, but within the same block.
    """

    def __init__(self, layers: list[Sequence[str]], typed: TypedCommand, folder: str) -> None:
        self.layers = layers  # The words of each runner around it, outermost first, then its own.
        self.program = runners.program_name(layers[-1][0])
        self.arguments = layers[-1][1:]
        self.written = typed.written
        self.stdin = typed.stdin
        self.then = typed.then
        self.folder = folder  # Where `cd` has led, from where the line began.

    @property
    def operands(self) -> list[str]:
        return [word for word in self.arguments if not word.startswith("-")]


def commands_in(line: str, *, powershell: bool = False) -> list[SimpleCommand]:
    """Return a line's commands in the order in which they run. None, if it cannot be read."""
    reader = _Reader(powershell, folder=".", outer=[])
    return reader.read(line)


class _Reader:
    """Follows what one shell keeps between its commands."""

    def __init__(self, powershell: bool, folder: str, outer: list[Sequence[str]]) -> None:
        self._powershell = powershell
        self._folders = [folder]  # One for each subshell.
        self._previous_folder = folder
        self._outer = outer
        self._variables = {"PWD": "."}
        self._operators: dict[str, str] = {}  # Those that now act as another, as after `set -e`.
        self._commands: list[SimpleCommand] = []

    def read(self, line: str) -> list[SimpleCommand]:
        try:
            found = scanner.scan(line, powershell=self._powershell)
        except scanner.UnreadableLineError:
            return []
        for typed in found:
            if typed is scanner.ENTER:
                self._folders.append(self._folders[-1])
            elif typed is scanner.LEAVE:
                self._folders.pop()
            else:
                self._read_command(typed)
        return self._commands

    def _read_command(self, typed: TypedCommand) -> None:
        typed.written = list(map(self._expanded, typed.written))
        words = self._without_assignments(list(map(self._expanded, typed.words)))
        last = self._commands[-1] if self._commands else None
        if last and last.then == "|" and not typed.stdin:
            is_text = last.program in ("echo", "printf")
            is_copy = last.program == "cat" and not last.operands
            typed.stdin = " ".join(last.operands) if is_text else last.stdin * is_copy
        if words[:1] in (["exit"], ["return"]) and (tested := self._before_block()):
            tested.then, typed.then = "&&", ","
            self._operators.setdefault(";", ",")  # All the rest depends on that command.
        typed.then = self._operators.get(typed.then, typed.then)
        if words or typed.written:
            self._add(self._outer, words or [":"], typed)
            self._follow(self._commands[-1])

    def _before_block(self) -> SimpleCommand | None:
        """Return the command whose failure led here, as in `A || { echo failed; exit 1; }`."""
        for command in reversed(self._commands[-_LONGEST_BLOCK:]):
            if command.then != ",":
                return command if command.then == "||" else None
        return None

    def _expanded(self, word: str) -> str:
        if self._powershell:
            word = word.replace("\\", "/")
        if "$" not in word:
            return word
        return re.sub(_VARIABLE, lambda use: self._variables.get(use[1] or use[2], use[0]), word)

    def _without_assignments(self, words: list[str]) -> list[str]:
        if self._powershell and words[1:2] == ["="]:
            return words[2:]
        if words[:1] == ["for"] and words[3:]:  # The first round stands for them all.
            words = [f"{words[1]}={words[3]}"]
        if words[:1] == ["export"] and all(map(runners.is_assignment, words[1:])):
            words = words[1:]
        for position, word in enumerate(words):
            if not runners.is_assignment(word):
                return words[position:]
        for word in words:
            name, _, value = word.partition("=")
            self._variables[name] = value if len(value) < _LONGEST_VALUE else scanner.UNKNOWN
        return []

    def _add(self, outer: list[Sequence[str]], words: Sequence[str], typed: TypedCommand) -> None:
        """Add a command, after those that it hands to a shell or to `find`."""
        layers = [*outer, words]
        while len(layers) < _MOST_LAYERS and (inner := runners.wrapped_command(layers[-1])):
            if runners.script_of(layers[-1], ""):
                break
            layers.append(inner)
        command = SimpleCommand(layers, typed, self._folders[-1])
        if len(layers) < _MOST_LAYERS and command.program == "find":
            for found in filter(None, runners.found_commands(layers[-1])):
                self._add([each[:1] for each in layers], found, TypedCommand())
                self._commands[-1].then = ","
        elif len(layers) < _MOST_LAYERS and (script := runners.script_of(layers[-1], typed.stdin)):
            self._add_script(script, command)
        self._commands.append(command)

    def _add_script(self, script: str, shell: SimpleCommand) -> None:
        is_windows = shell.program in (*runners.POWERSHELLS, "cmd", "invoke-expression", "iex")
        # Only the shell's name is a layer of each command: its other words may be very many.
        outer = [*(words[:_MOST_LAYERS] for words in shell.layers[:-1]), shell.layers[-1][:1]]
        commands = _Reader(is_windows, shell.folder, outer).read(script)
        for command in commands:
            command.then = command.then.replace(";", ",")
        if commands and commands[-1].then in ("", ","):
            commands[-1].then = "&&"  # The shell ends as its last command does.
        self._commands += commands

    def _follow(self, command: SimpleCommand) -> None:
        """Take note of a change of folder, and of `set -e` and `set -o pipefail`."""
        if command.program in (*_CHANGE_FOLDER, "popd", "pop-location"):
            goes_back = command.program not in _CHANGE_FOLDER or "-" in command.arguments
            target = "".join(command.operands[:1]) or "~"
            is_absolute = target.startswith("~") or target[1:2] == ":"
            folder = posixpath.normpath(
                posixpath.join("" if is_absolute else command.folder, target)
            )
            folder = folder if len(folder) < _LONGEST_VALUE else scanner.UNKNOWN
            self._folders[-1] = self._previous_folder if goes_back else folder
            self._previous_folder = command.folder
        elif command.program == "set":
            if any(word.startswith("-") and "e" in word for word in command.arguments):
                self._operators |= {";": "&&", ",": "&&"}
            if "pipefail" in command.arguments:
                self._operators["|"] = "&&"
