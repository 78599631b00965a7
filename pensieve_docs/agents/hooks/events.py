"""Claude Code, Codex and Cursor: their events in one form, our replies, and what each loads."""

import json
import os
import re
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from pensieve_docs.corpus import Note

Client = Literal["claude", "codex", "cursor"]
Kind = Literal["start", "compaction", "prompt", "tool", "stop"]

_KINDS: dict[str, Kind] = {
    "sessionstart": "start",
    "precompact": "compaction",
    "userpromptsubmit": "prompt",
    "beforesubmitprompt": "prompt",
    "posttooluse": "tool",
    "posttoolusefailure": "tool",
    "stop": "stop",
}
_EDITING_TOOL = re.compile("edit|write|replace|delete|patch|^$", re.IGNORECASE)
_PATCHED_FILE = re.compile(
    r"^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+?)\r?$", re.MULTILINE
)
_SLASH_BEFORE_DRIVE = re.compile(r"^/(?=[A-Za-z]:[/\\])")
_TRANSCRIPT_TAIL_BYTES = 256 * 1024  # Codex caps a command's recorded output well below this.

# Who loads an instruction file, by its name or a folder on its path.
# CLAUDE.md usually imports AGENTS.md, and Claude Code reads that where there is no CLAUDE.md.
_LOADED_BY: dict[str, tuple[Client, ...]] = {
    "/CLAUDE.md/": ("claude", "cursor"),
    "/CLAUDE.local.md/": ("claude",),
    "/AGENTS.md/": ("claude", "codex", "cursor"),
    "/.claude/rules/": ("claude",),
    "/.cursor/rules/": ("cursor",),
    "/.cursorrules/": ("cursor",),
}


class FinishedCommand(NamedTuple):
    """A shell command that has ended."""

    working_steps: list[tuple[str, ...]]  # Each program that does real work, with its operands.
    failed: bool
    error: str  # The telling lines of its output, if it failed.


class Event:
    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.name = str(fields.get("hook_event_name", ""))
        self.kind = _KINDS.get(self.name.lower())
        self.client = _client(self.name, fields)
        self.folders = _folders(fields)
        self.read: list[str] = []  # These two hold absolute paths.
        self.edited: list[str] = []
        self.run: FinishedCommand | None = None
        if self.kind == "tool":
            self._read_tool_call()

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        return value if isinstance(value, str) else ""

    @property
    def conversation(self) -> str:
        """Names the conversation, or the subagent in it. Empty if the event does not say."""
        session = self.text("conversation_id") or self.text("session_id")
        subagent = self.text("agent_id") or self.text("subagent_id")
        return f"{subagent}-{session}" if session and subagent else session

    @property
    def reaches_model(self) -> bool:
        """Whether the client passes a reply to this event on to the model, without blocking."""
        mute = (self.client, self.kind) in (("cursor", "prompt"), ("codex", "stop"))
        return self.kind != "compaction" and not mute

    def reply(self, text: str) -> dict[str, Any] | None:
        if not text:
            return None
        if not self.reaches_model:
            return {"systemMessage": text} if self.client == "codex" else None  # For the user.
        if self.client == "cursor":
            return {"followup_message" if self.kind == "stop" else "additional_context": text}
        return {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": text}}

    def _read_tool_call(self) -> None:
        has_failed = self.name.lower().endswith("failure")
        match self.fields.get("tool_input"):
            case {"command": str(patch)} if patch.lstrip().startswith("*** Begin Patch"):
                self.edited = [self._absolute(path) for path in _PATCHED_FILE.findall(patch)]
            case {"command": str(command), **rest}:
                folder = self._absolute(str(rest.get("working_directory") or "."))
                self._read_command(command, folder, has_failed)
            case {"file_path": str(path)} | {"path": str(path)} | {"notebook_path": str(path)}:
                if not has_failed:
                    is_edit = _EDITING_TOOL.search(self.text("tool_name"))
                    files = self.edited if is_edit else self.read
                    files.append(self._absolute(path))

    def _read_command(self, command: str, folder: str, has_failed: bool) -> None:
        from pensieve_docs.agents.hooks import shell

        if self.fields.get("is_interrupt") or self.text("failure_type") == "permission_denied":
            return
        steps = shell.steps(command)
        self.read, self.edited = shell.touched_files(steps, folder)
        working = [(step.program, *step.operands) for step in steps if not step.is_chore]
        if not working:
            return
        if has_failed:
            output = self.text("error") or self.text("error_message")
            self.run = FinishedCommand(working, True, shell.error_lines(output))
        else:
            code, output = self._exit_code_and_output()
            self.run = FinishedCommand(
                working, code != 0, shell.error_lines(output) if code else ""
            )

    def _exit_code_and_output(self) -> tuple[int, str]:
        """Read a command's result. Codex and Cursor report a failure as a tool that worked."""
        match self.fields.get("tool_response") or _json_or_none(self.text("tool_output")):
            case {"exitCode": int(code), **rest} | {"exit_code": int(code), **rest}:
                streams = (rest.get(name) for name in ("output", "stdout", "stderr"))
                return code, "\n".join(str(stream) for stream in streams if stream)
        if self.client == "codex":
            return self._recorded_exit_code(), self.text("tool_response")
        return 0, ""

    def _recorded_exit_code(self) -> int:
        """Read the exit code from Codex's transcript, since its event has none."""
        call = self.text("tool_use_id").encode()
        try:
            with open(self.text("transcript_path"), "rb") as file:
                file.seek(max(os.fstat(file.fileno()).st_size - _TRANSCRIPT_TAIL_BYTES, 0))
                lines = file.readlines()
        except OSError:
            return 0
        for line in reversed(lines):
            if call and b'"%b"' % call in line:
                match _json_or_none(line):
                    case {"payload": {"item": {"exit_code": int(code)}}}:
                        return code
        return 0

    def _absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.folders[0], native_path(path)))


def native_path(path: str) -> str:
    """Remove the slash that Cursor puts before a Windows drive, as in `/c:/repo`."""
    return _SLASH_BEFORE_DRIVE.sub("", path)


def _client(event_name: str, fields: dict[str, Any]) -> Client:
    if "cursor_version" in fields or event_name[:1].islower():
        return "cursor"
    transcript = os.path.basename(str(fields.get("transcript_path")))
    is_codex = "turn_id" in fields or transcript.startswith("rollout-")
    return "codex" if is_codex else "claude"


def _folders(fields: dict[str, Any]) -> list[str]:
    """Return the agent's current folder if it says one, then each root of its workspace."""
    named = [fields.get("cwd"), *(fields.get("workspace_roots") or ())]
    folders = [native_path(folder) for folder in named if folder and isinstance(folder, str)]
    return [os.path.abspath(folder) for folder in folders or ["."]]


def _json_or_none(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return None


def clients_that_load(note: "Note") -> tuple[Client, ...]:
    """Return the agents that read this file by themselves, and need not hear of it from us."""
    for part, clients in _LOADED_BY.items():
        if note.included and part in f"/{note.path}/":
            return clients
    return ()
