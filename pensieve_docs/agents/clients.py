"""The agents that we support, a row for each: its files, its events and the replies that it takes.

Every hook loads this, so it imports little. `autoload` has what each agent reads by itself.
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

Kind = Literal["start", "compaction", "prompt", "before_tool", "tool", "stop"]
Fields = dict[str, Any]
ReplyForm = Callable[[str, str], Fields]  # From the event's name and our text.


def _nested_context(event: str, text: str) -> Fields:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _context_twice(event: str, text: str) -> Fields:
    """Copilot reads the outer one. VS Code, whose events may look the same, reads the inner."""
    return {"additionalContext": text, **_nested_context(event, text)}


def _cursor_context(event: str, text: str) -> Fields:
    return {"followup_message" if event.lower() == "stop" else "additional_context": text}


def _block(_event: str, reason: str) -> Fields:
    return {"decision": "block", "reason": reason}


def _nested_block(event: str, reason: str) -> Fields:
    return {"hookSpecificOutput": {"hookEventName": event, **_block(event, reason)}}


def _deny(event: str, reason: str) -> Fields:
    """Refuse in two forms at once. With `permissionDecision` at the top too, Codex would run it."""
    denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": event, **denial}, **_block(event, reason)}


def _cursor_deny(_event: str, reason: str) -> Fields:
    return {"permission": "deny", "agent_message": reason, "user_message": reason}


def _transcript(fields: Fields) -> str:
    return str(fields.get("transcript_path")).replace("\\", "/")


def _is_codex(fields: Fields) -> bool:
    return "turn_id" in fields or _transcript(fields).rpartition("/")[2].startswith("rollout-")


def _is_cursor(fields: Fields) -> bool:
    return "cursor_version" in fields or str(fields.get("hook_event_name"))[:1].islower()


def _is_gemini(fields: Fields) -> bool:
    is_its_event = str(fields.get("hook_event_name")).startswith(("Before", "After"))
    return is_its_event or "/chats/session-" in _transcript(fields)


def _is_copilot(fields: Fields) -> bool:
    """Tell it from VS Code, which names each tool call and sends a transcript of its own."""
    has_no_other_transcript = "transcript_path" not in fields or "stop_reason" in fields
    return "timestamp" in fields and "tool_use_id" not in fields and has_no_other_transcript


class Wiring(NamedTuple):
    """Where `agents install` puts an agent's parts. Agents may share a skill or a server's file."""

    skill_file: str
    hooks_file: str
    hooks_format: Literal[
        "groups", "groups in milliseconds", "flat", "flat without types", "plugin"
    ]
    server_file: str
    server_format: Literal["json", "toml", "opencode"]
    events: Mapping[str, str]  # Each with the tools that it is for, or "" if it is not about tools.
    first_use: str  # What the user must approve.
    signs: tuple[str, ...] = ()  # If it has any, it is wired unasked only where one of them exists.
    allows_comments: bool = False  # In its JSON files.


class AgentProfile(NamedTuple):
    """One agent. The defaults are Claude Code's ways."""

    sent: Callable[[Fields], bool]  # Whether an event is this agent's, if no row above claims it.
    wiring: Wiring | None
    context: ReplyForm = _nested_context
    call_refusal: ReplyForm = _deny
    stop_refusal: ReplyForm = _block
    mute: tuple[Kind, ...] = ()  # Events at which context does not reach the model.
    tells_user: bool = False  # Whether it shows a `systemMessage` at those.
    repeats: bool = False  # It runs Claude Code's hooks as well as its own.
    starts_after_compaction: bool = True
    exit_code: str = ""  # Finds a failed command's code in the text of its result.


_SHARED_SKILL = ".agents/skills/pensieve/SKILL.md"
_CLAUDE_SHELLS = "Bash|PowerShell"
_CLAUDE_ACTIONS = f"Edit|MultiEdit|Write|NotebookEdit|{_CLAUDE_SHELLS}"
_CLAUDE_EVENTS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "PreToolUse": _CLAUDE_ACTIONS,
    "PostToolUse": f"Read|{_CLAUDE_ACTIONS}",
    "PostToolUseFailure": _CLAUDE_SHELLS,
    "PreCompact": "",
    "Stop": "",
}

CLIENTS = {
    "opencode": AgentProfile(
        lambda fields: fields.get("client") == "opencode",
        Wiring(
            _SHARED_SKILL,
            ".opencode/plugins/pensieve.js",
            "plugin",
            "opencode.json",
            "opencode",
            {},  # The plugin turns OpenCode's into Claude Code's.
            "OpenCode loads the plugin and the MCP server when it next starts.",
            signs=(".opencode", "opencode.json", "opencode.jsonc"),
            allows_comments=True,
        ),
        mute=("stop",),
        starts_after_compaction=False,
    ),
    "cursor": AgentProfile(
        _is_cursor,
        Wiring(
            ".cursor/rules/pensieve.mdc",
            ".cursor/hooks.json",
            "flat without types",
            ".cursor/mcp.json",
            "json",
            {
                "sessionStart": "",
                "beforeSubmitPrompt": "",
                "preToolUse": "Write|Delete|Shell",
                "postToolUse": "Read|Write|Delete|Shell",
                "postToolUseFailure": "Shell",
                "preCompact": "",
                "stop": "",
            },
            "Cursor runs the hooks in a trusted workspace, and asks you to enable the MCP server.",
        ),
        context=_cursor_context,
        call_refusal=_cursor_deny,
        stop_refusal=_cursor_context,
        mute=("prompt",),
        repeats=True,
        starts_after_compaction=False,
    ),
    "codex": AgentProfile(
        _is_codex,
        Wiring(
            _SHARED_SKILL,
            ".codex/hooks.json",
            "groups",
            ".codex/config.toml",
            "toml",
            {
                "SessionStart": "",
                "UserPromptSubmit": "",
                "PreToolUse": "apply_patch|Edit|Write|Bash",
                "PostToolUse": "apply_patch|Edit|Write|Bash",
                "PreCompact": "",
                "Stop": "",
            },
            "Codex ignores .codex/ until you trust this project, and runs no hook until you "
            "approve it: start `codex` here, trust the project, and approve each `pensieve-hook` "
            "in `/hooks`. Each person does so once, and again when a hook changes.",
        ),
        mute=("stop",),
        tells_user=True,
    ),
    "gemini": AgentProfile(
        _is_gemini,
        Wiring(
            _SHARED_SKILL,
            ".gemini/settings.json",
            "groups in milliseconds",
            ".gemini/settings.json",
            "json",
            {  # Not PreCompress, which comes before every call of the model.
                "SessionStart": "",
                "BeforeAgent": "",
                "BeforeTool": "^(replace|write_file|run_shell_command)$",
                "AfterTool": "^(read_file|replace|write_file|run_shell_command)$",
                "AfterAgent": "",
            },
            "Gemini CLI runs the hooks and the MCP server once you trust this folder.",
            signs=(".gemini", "GEMINI.md"),
            allows_comments=True,
        ),
        mute=("stop",),
        tells_user=True,
        exit_code=r"^Exit Code: (-?\d+)(?:\n(?:Signal|Background PIDs|Process Group|</).*)*\s*\Z",
    ),
    "copilot": AgentProfile(
        _is_copilot,
        Wiring(
            _SHARED_SKILL,
            ".github/hooks/pensieve.json",
            "flat",
            ".mcp.json",
            "json",
            _CLAUDE_EVENTS,  # Under these names it sends Claude Code's fields and tools.
            "Copilot CLI runs the hooks and the MCP server once you trust this folder.",
            signs=(
                ".github/copilot-instructions.md",
                ".github/copilot",
                ".github/instructions",
                ".github/hooks",
                ".github/agents",
                ".github/prompts",
                ".github/skills",
            ),
        ),
        context=_context_twice,
        mute=("stop",),
        repeats=True,
        starts_after_compaction=False,
        exit_code=r"<[^<\n]*exit code (-?\d+)>\s*\Z",
    ),
    "vscode": AgentProfile(
        lambda fields: "timestamp" in fields,
        None,  # It reads Copilot's files and Claude Code's.
        stop_refusal=_nested_block,
        mute=("prompt", "stop"),
        repeats=True,
        starts_after_compaction=False,
        exit_code=r"^Command exited with code (-?\d+)\s*\Z",
    ),
    "claude": AgentProfile(
        lambda _fields: True,
        Wiring(
            ".claude/skills/pensieve/SKILL.md",
            ".claude/settings.json",
            "groups",
            ".mcp.json",
            "json",
            _CLAUDE_EVENTS,
            "Claude Code asks you to trust this folder, and to approve its MCP server.",
        ),
    ),
}
