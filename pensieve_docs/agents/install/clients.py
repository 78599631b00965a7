"""Where each coding agent keeps its hooks and servers, and which events it has."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pensieve_docs.agents.install.parts import Hooks, JsonServer, TomlServer

_HOOK_SECONDS = 30


class Client(NamedTuple):
    hooks_file: str
    server_file: str
    events: Mapping[str, str]  # Each with the tools that it is for, or "" if it is not about tools.
    first_use: str  # What the user must approve.
    is_flat: bool = False  # Whether an event lists handlers, and not groups of them.

    def hooks(self, command: str) -> Hooks:
        """With no command, the part that takes our hooks out."""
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
