"""What a shell command that has ended read and edited, and why it failed."""

import os
import re
from collections.abc import Iterable

from pensieve_docs.text.command_line import SimpleCommand, commands_in, runners, written_files

_READERS = {"awk", "bat", "cat", "get-content", "grep", "head", "less", "more", "nl", "rg", "sed"}
_READERS |= {"gc", "select-string", "tac", "tail", "type"}
# When one of these fails it only means "no", and when it works nothing was solved.
_CHORES = _READERS | {"[", "[[", ":", "cd", "cmp", "diff", "echo", "export", "find", "ls", "set"}
_CHORES |= {"command", "mkdir", "pwd", "sleep", "test", "true", "wc", "which"}
_CHORES |= written_files.PROGRAMS - {"perl", "ruby"}

_MOST_FILES = 20  # Of one command.
_ERROR_WORD = "error|fail|fatal|panic|exception|cannot|not found|denied|错误|失败"
_ERROR_LINES = 4  # The rest of a log only dilutes them.
_LONGEST_LINE = 300


def finished_commands(line: str, folder: str, is_powershell: bool) -> list[SimpleCommand]:
    """Read a line that has run. Some agents name the `folder` it began in, some where it ended."""
    commands = commands_in(line, powershell=is_powershell)
    for command in commands:
        is_known = not command.folder.startswith("~") and "$" not in command.folder
        if is_known and not os.path.isdir(os.path.join(folder, command.folder)):
            command.folder = "."
    return commands


def working_steps(commands: Iterable[SimpleCommand]) -> list[tuple[str, ...]]:
    """Return each program that does real work, with its operands."""
    steps = []
    for command in commands:
        is_sourced = command.layers[0][0] in (".", "source")
        moves_files = command.program == "git" and command.operands[:1] in (["mv"], ["rm"])
        is_shell = command.program in runners.SHELLS
        if not (command.program in _CHORES or is_sourced or moves_files or is_shell):
            steps.append((command.program, *command.operands))
    return steps


def touched_files(commands: Iterable[SimpleCommand], folder: str) -> tuple[list[str], list[str]]:
    """Return the absolute paths of the files that are read, and of those edited or removed."""
    read, edited = [], []
    for command in commands:
        where = os.path.join(folder, os.path.expanduser(command.folder))
        written = written_files.written_by(command, folder)
        edited += [path for path in written if os.path.isfile(path) or not os.path.exists(path)]
        if command.program in _READERS:
            named = written_files.paths_named(command.operands, where)
            files = [path for path in named if os.path.isfile(path) and path not in written]
            read += files[:_MOST_FILES]
    return read, edited


def error_lines(output: str) -> str:
    """Return the lines of a failed command's output that name an error, or else its last."""
    plain = re.sub(r"\AExit code \d+|\x1b\[[\d;]*m", "", output)
    lines = [line.strip()[:_LONGEST_LINE] for line in plain.split("\n") if line.strip()]
    if len(lines) > _ERROR_LINES:
        naming_error = re.compile(_ERROR_WORD, re.IGNORECASE).search
        # The first errors cause the later ones.
        errors = list(dict.fromkeys(filter(naming_error, lines)))[:_ERROR_LINES]
        lines = errors or lines[-_ERROR_LINES:]
    return "\n".join(lines)
