"""Each coding agent's files and events, and the commands that start our hook and server.

The commands work from whichever folder the agent is in.
"""

import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from pensieve_docs.agents.install.parts import Hooks, JsonServer, TomlServer
from pensieve_docs.errors import PensieveError
from pensieve_docs.tools.shared import launcher

_HOOK_SECONDS = 30

_FROM_CLAUDES_ROOT = '"$CLAUDE_PROJECT_DIR"/'
_PLAIN_HOOK = re.compile(r"(?:[\w./-]*|'[^']*)pensieve-hook'?")


class Client(NamedTuple):
    hooks_file: str
    server_file: str
    events: Mapping[str, str]  # Each with the tools that it is for, or "" if it is not about tools.
    first_use: str  # What the user must approve.
    is_flat: bool = False  # Whether an event lists handlers, and not groups of them.

    def hooks(self, command: str) -> Hooks:
        """Return the part that installs our hooks or, with no command, takes them out."""
        required = {"version": 1} if self.is_flat else {}
        events = self.events if command else {}
        entries = {event: self._entry(command, tools) for event, tools in events.items()}
        return Hooks(self.hooks_file, entries, required)

    def server(self, command: Sequence[str]) -> JsonServer | TomlServer:
        if self.server_file.endswith(".toml"):
            return TomlServer(self.server_file, command)
        return JsonServer(self.server_file, command)

    def _entry(self, command: str, tools: str) -> dict[str, Any]:
        matcher = {"matcher": tools} if tools else {}
        handler = {"command": command, "timeout": _HOOK_SECONDS}
        if self.is_flat:
            return handler | matcher
        return {**matcher, "hooks": [{"type": "command", **handler}]}


CLIENTS = {
    "claude": Client(
        ".claude/settings.json",
        ".mcp.json",
        {
            "SessionStart": "",
            "UserPromptSubmit": "",
            "PostToolUse": "Read|Edit|MultiEdit|Write|NotebookEdit|Bash",
            "PostToolUseFailure": "Bash",
            "PreCompact": "",
            "Stop": "",
        },
        "Claude Code asks you to trust this folder, and to approve its MCP server.",
    ),
    "codex": Client(
        ".codex/hooks.json",
        ".codex/config.toml",
        {
            "SessionStart": "",
            "UserPromptSubmit": "",
            "PostToolUse": "apply_patch|Edit|Write|Bash",
            "PreCompact": "",
            "Stop": "",
        },
        "Codex ignores .codex/ until you trust this project, and runs no hook until you approve "
        "it: start `codex` here, trust the project, and approve each `pensieve-hook` in `/hooks`. "
        "Each person does so once, and again when a hook changes.",
    ),
    "cursor": Client(
        ".cursor/hooks.json",
        ".cursor/mcp.json",
        {
            "sessionStart": "",
            "beforeSubmitPrompt": "",
            "postToolUse": "Read|Write|Delete|Shell",
            "postToolUseFailure": "Shell",
            "preCompact": "",
            "stop": "",
        },
        "Cursor runs the hooks in a trusted workspace, and asks you to enable the MCP server.",
        is_flat=True,
    ),
}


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


def hook_command(words: Sequence[str], agent: str) -> str:
    """Return the shell command that runs the hook. `words` run `pensieve`."""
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


def server_command(words: Sequence[str], arguments: Sequence[str]) -> list[str]:
    """Return a program and its arguments: clients start a server without a shell."""
    if not _is_relative(words[0]) or _is_for_windows(words[0]):
        return [*words, *arguments]
    script = f'{_climb_to(words[0])}; exec {shlex.join(words)} "$@"'
    return ["sh", "-c", script, launcher.PLAIN, *arguments]


def updated_hook(command: str, agent: str) -> str:
    """Rewrite an installed hook's command as we would now. The user's own stays as it is."""
    program = command.removeprefix(_FROM_CLAUDES_ROOT)
    if not _PLAIN_HOOK.fullmatch(program):
        return command
    return hook_command([shlex.split(program)[0].removesuffix("-hook")], agent)


def updated_server(command: Sequence[str]) -> list[str]:
    position = command.index("mcp", 1)
    return server_command(command[:position], command[position:])


def _is_relative(program: str) -> bool:
    return "/" in program and not PureWindowsPath(program).anchor


def _is_for_windows(program: str) -> bool:
    """Tell by its Scripts folder whether a program is for Windows, which may have no `sh`."""
    return "Scripts" in program.split("/")


def _climb_to(program: str) -> str:
    """Return shell code that goes up until it finds `program`, but never out of the work tree."""
    at_root = '[ -e .git ] || [ "$PWD" = / ]'
    return f"until [ -x {shlex.quote(program)} ] || {at_root}; do cd ..; done"
