"""The commands that start our hook and server, from whichever folder or work tree the agent is in.

`words` run `pensieve`, and `prefix` is the way from the top of the repository to the project.
"""

import posixpath
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PureWindowsPath

from pensieve_docs.errors import PensieveError
from pensieve_docs.tools.shared import launcher

# Copilot and Gemini block a tool call if a hook fails, as where we are not installed. This reads
# the same in sh and PowerShell, and cmd passes it on as arguments, which the hook ignores.
_NEVER_FAIL = " ; exit 0"
_FROM_CLAUDES_ROOT = '"$CLAUDE_PROJECT_DIR"/'
_PLAIN_HOOK = re.compile(r"(?:[\w./-]*|'[^']*)pensieve-hook'?")
# What an earlier release's script ran, once it had climbed to the project.
_AFTER_CLIMBING = re.compile(r'(?:cd [^;]*; )?until \[ -x .*; done; (?:exec )?([^;]+?)(?: "\$@")?')
_EARLIER_ENDING = " || exit 1"


def split_command(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError:
        words = []
    if not words or not words[-1].endswith(launcher.PLAIN):
        raise PensieveError(
            f"`{command}` is not a command that ends in `pensieve`.",
            'Give it as you would type it, such as "poetry run pensieve".',
        )
    return words


def hook_command(words: Sequence[str], agent: str, prefix: str) -> str:
    """Return the shell command that runs the hook."""
    words = [*words[:-1], f"{words[-1]}-hook"]
    command = shlex.join(words)
    if _is_relative(words[0]) and not _is_for_windows(words[0]):
        # Claude Code runs a hook wherever its shell last went, which may be outside the project.
        start = 'cd "${CLAUDE_PROJECT_DIR:-.}"; ' if agent == "claude" else ""
        command = "sh -c " + shlex.quote(start + _find_and_run(words, prefix, is_optional=True))
    elif _is_relative(words[0]) and agent == "claude":
        command = _FROM_CLAUDES_ROOT + command
    return command + _NEVER_FAIL


def server_command(words: Sequence[str], arguments: Sequence[str], prefix: str) -> list[str]:
    """Return a program and its arguments: clients start a server without a shell."""
    if not _is_relative(words[0]) or _is_for_windows(words[0]):
        return [*words, *arguments]
    return ["sh", "-c", _find_and_run(words, prefix), launcher.PLAIN, *arguments]


def updated_hook(command: str, agent: str, prefix: str) -> str:
    """Rewrite an installed hook's command as we would now. The user's own only stops failing."""
    if command.endswith(_NEVER_FAIL):
        return command
    command = command.removesuffix(_EARLIER_ENDING)
    program = command.removeprefix(_FROM_CLAUDES_ROOT)
    with suppress(ValueError):
        words = shlex.split(program)
        if words := words if _PLAIN_HOOK.fullmatch(program) else _run_by_earlier_script(words):
            return hook_command([*words[:-1], words[-1].removesuffix("-hook")], agent, prefix)
    return command.rstrip("; \n") + _NEVER_FAIL


def updated_server(command: Sequence[str], prefix: str) -> list[str]:
    position = command.index("mcp", 1)
    words = _run_by_earlier_script(command) or command[:position]
    return server_command(words, command[position:], prefix)


def _run_by_earlier_script(words: Sequence[str]) -> list[str]:
    match words:
        case ["sh", "-c", script, *_] if found := _AFTER_CLIMBING.fullmatch(script):
            with suppress(ValueError):
                return shlex.split(found[1].removesuffix(_EARLIER_ENDING))
    return []


def _is_relative(program: str) -> bool:
    return "/" in program and not PureWindowsPath(program).anchor


def _is_for_windows(program: str) -> bool:
    """Tell by its Scripts folder whether a program is for Windows, which may have no `sh`."""
    return "Scripts" in program.split("/")


def _find_and_run(words: Sequence[str], prefix: str, *, is_optional: bool = False) -> str:
    """Return shell code that runs this work tree's program, else the main tree's, else PATH's.

    An optional one takes no arguments, and is passed over if it is nowhere.
    """
    program = shlex.quote(words[0])
    folder, name = posixpath.split(words[0])
    arguments = "" if is_optional else ' "$@"'
    in_main_tree = '"$(git rev-parse --git-common-dir 2>/dev/null)"/../'
    if_found = f"command -v {shlex.quote(name)} >/dev/null && " if is_optional else ""
    # Not $PWD, which Gemini replaces as it loads its settings.
    steps = [
        f"until [ -x {program} ] || [ -e .git ] || [ . -ef .. ]; do cd ..; done",
        f"[ -x {program} ] && exec {shlex.join(words)}{arguments}",
        *([f"cd ./{shlex.quote(prefix)}"] if prefix else []),
        f'PATH={in_main_tree}{shlex.quote(prefix + folder)}:"$PATH"',
        f"{if_found}exec {shlex.join([name, *words[1:]])}{arguments}",
    ]
    return "; ".join(steps)
