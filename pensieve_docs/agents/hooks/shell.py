"""What a plain shell command reads, edits and runs. Anything clever is passed over."""

import os
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

_READERS = {"awk", "bat", "cat", "get-content", "grep", "head", "less", "more", "nl", "rg", "sed"}
_READERS |= {"tac", "tail", "type"}
_WRITERS = {"mv", "rm", "set-content", "tee", "touch"}
_SHELLS = {"bash", "sh", "zsh"}
# When one of these fails it only means "no", and when it works nothing was solved.
_CHORES = _READERS | _WRITERS | {"[", "cd", "cmp", "cp", "diff", "echo", "export", "find", "ls"}
_CHORES |= {".", "command", "mkdir", "pwd", "sleep", "source", "test", "true", "wc", "which"}
_PREFIXES = {"env", "sudo", "time"}

_HERE_DOCUMENT = re.compile(r"""<<-?\s*["']?(\w+)["']?(.*)\n(?s:.*?)^\s*\1$""", re.MULTILINE)
_SEPARATOR = re.compile(r"[;&|()\n]+")
_ASSIGNMENT = re.compile(r"\w+=")
_IN_PLACE = re.compile(r"-[a-zA-Z]*i|--in-place")
_LONGEST = 20_000  # Characters. shlex reads about a million a second.
_MOST_MATCHES = 20  # Of one glob.
_ERROR_WORD = "error|fail|fatal|panic|exception|cannot|not found|denied|错误|失败"
_ERROR_LINES = 4  # The rest of a log only dilutes them.
_LONGEST_LINE = 300


class SimpleCommand(NamedTuple):
    """One simple command of a command line."""

    program: str
    arguments: list[str]
    written: list[str]  # What its output is redirected to.

    @property
    def operands(self) -> list[str]:
        return [word for word in self.arguments if not word.startswith("-")]

    @property
    def is_chore(self) -> bool:
        return self.program in _CHORES


def steps(command: str) -> list[SimpleCommand]:
    """Split a command line into its simple commands."""
    without_text = _HERE_DOCUMENT.sub(r"\2", command)[:_LONGEST].replace("\\\n", " ")
    lexer = shlex.shlex(without_text, posix=True, punctuation_chars=";&|()<>\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    groups: list[list[str]] = [[]]
    try:
        for word in lexer:
            if _SEPARATOR.fullmatch(word):
                groups.append([])
            else:
                groups[-1].append(word)
    except ValueError:  # An unclosed quote.
        return []
    return [step for words in groups for step in _parse(words)]


def touched_files(command_steps: list[SimpleCommand], folder: str) -> tuple[list[str], list[str]]:
    """Return the absolute paths of the files that are read, and of those edited or removed."""
    read, edited = [], []
    # Some agents name the folder that the command began in, and some the one that it ended in.
    folders = [folder]
    for step in command_steps:
        if step.program == "cd" and step.operands:
            folders.insert(0, os.path.join(folders[0], step.operands[0]))
        edited += _files(step.written, folders)
        if step.program in ("mv", "rm"):
            edited += _files(step.operands, folders, may_be_gone=True)
        elif step.program == "cp":
            edited += _files(step.operands[-1:], folders)
        elif step.program in _WRITERS or _edits_in_place(step):
            edited += _files(step.operands, folders)
        elif step.program in _READERS:
            read += _files(step.operands, folders)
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


def _parse(words: list[str]) -> Iterator[SimpleCommand]:
    plain: list[str] = []
    written = []
    remaining = iter(words)
    for word in remaining:
        if word in (">", ">>", "&>", ">&"):
            if plain and plain[-1] in ("1", "2"):  # As in `2>&1`.
                plain.pop()
            written.append(next(remaining, ""))
        elif plain or not (word in _PREFIXES or _ASSIGNMENT.match(word)):
            plain.append(word)
    if plain[:2] in (["git", "mv"], ["git", "rm"]):
        del plain[0]
    if not plain:
        return
    program, arguments = os.path.basename(plain[0]).lower(), plain[1:]
    if program in _SHELLS and len(arguments) == 2 and arguments[0] in ("-c", "-lc"):
        yield from steps(arguments[1])
    else:
        yield SimpleCommand(program, arguments, written)


def _edits_in_place(step: SimpleCommand) -> bool:
    return step.program in ("sed", "perl") and any(map(_IN_PLACE.match, step.arguments))


def _files(words: list[str], folders: list[str], *, may_be_gone: bool = False) -> list[str]:
    existing = [folder for folder in folders if os.path.isdir(folder)]
    files = []
    for word in words:
        paths = [os.path.normpath(os.path.join(folder, word)) for folder in existing]
        if found := [path for path in paths if os.path.isfile(path)]:
            files.append(found[0])
        elif paths and "*" in word:
            import glob
            from itertools import islice

            files += sorted(filter(os.path.isfile, islice(glob.iglob(paths[0]), _MOST_MATCHES)))
        elif paths and may_be_gone:
            files.append(paths[0])
    return files
