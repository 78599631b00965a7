"""The commands that start our hook and our server, from whichever folder the agent is in."""

import re
import shlex
from collections.abc import Sequence
from pathlib import PureWindowsPath

from pensieve_docs.errors import PensieveError
from pensieve_docs.tools import launcher

_FROM_CLAUDES_ROOT = '"$CLAUDE_PROJECT_DIR"/'
_PLAIN_HOOK = re.compile(r"(?:[\w./-]*|'[^']*)pensieve-hook'?")


def words_of(command: str) -> list[str]:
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


def hook(words: Sequence[str], agent: str) -> str:
    """A shell command. `words` run `pensieve`."""
    words = [*words[:-1], f"{words[-1]}-hook"]
    command = shlex.join(words)
    if len(words) > 1:
        command += " || exit 1"  # A launcher such as uv fails with 2, which would block the agent.
    if not _is_relative(words[0]):
        return command
    if _is_for_windows(words[0]):
        return _FROM_CLAUDES_ROOT + command if agent == "claude" else command
    # Claude Code runs a hook wherever its shell last went, which may be outside the project.
    start = 'cd "${CLAUDE_PROJECT_DIR:-.}"; ' if agent == "claude" else ""
    return "sh -c " + shlex.quote(f"{start}{_climb_to(words[0])}; {command}")


def server(words: Sequence[str], arguments: Sequence[str]) -> list[str]:
    """A program and its arguments: clients start a server without a shell."""
    if not _is_relative(words[0]) or _is_for_windows(words[0]):
        return [*words, *arguments]
    script = f'{_climb_to(words[0])}; exec {shlex.join(words)} "$@"'
    return ["sh", "-c", script, launcher.PLAIN, *arguments]


def updated_hook(command: str, agent: str) -> str:
    """An installed hook's command as we would write it now. The user's own stays as it is."""
    program = command.removeprefix(_FROM_CLAUDES_ROOT)
    if not _PLAIN_HOOK.fullmatch(program):
        return command
    return hook([shlex.split(program)[0].removesuffix("-hook")], agent)


def updated_server(command: Sequence[str]) -> list[str]:
    position = command.index("mcp", 1)
    return server(command[:position], command[position:])


def _is_relative(program: str) -> bool:
    return "/" in program and not PureWindowsPath(program).anchor


def _is_for_windows(program: str) -> bool:
    """Only there has an environment a Scripts folder, and there may be no `sh`."""
    return "Scripts" in program.split("/")


def _climb_to(program: str) -> str:
    """Shell code that goes up until it finds `program`, but never out of the work tree."""
    at_root = '[ -e .git ] || [ "$PWD" = / ]'
    return f"until [ -x {shlex.quote(program)} ] || {at_root}; do cd ..; done"
