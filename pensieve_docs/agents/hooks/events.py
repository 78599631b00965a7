"""Each agent's events in one form, our replies, and what each agent loads."""

import json
import os
import re
from typing import Any, Literal, NamedTuple

Client = Literal["claude", "codex", "copilot", "cursor", "gemini", "opencode", "vscode"]
Kind = Literal["start", "compaction", "prompt", "before_tool", "tool", "stop"]

_KINDS: dict[str, Kind] = {
    "sessionstart": "start",
    "precompact": "compaction",
    "userpromptsubmit": "prompt",
    "beforesubmitprompt": "prompt",
    "beforeagent": "prompt",
    "pretooluse": "before_tool",
    "beforetool": "before_tool",
    "aftertool": "tool",
    "posttooluse": "tool",
    "posttoolusefailure": "tool",
    "stop": "stop",
    "afteragent": "stop",
}
_EDITING_TOOL = re.compile("edit|write|create|replace|delete|patch|^$", re.IGNORECASE)
_NEW_FILE_TOOL = re.compile("write|create", re.IGNORECASE)
_PATCHED_FILE = re.compile(
    r"^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+?)\r?$", re.MULTILINE
)
_FILE_FIELDS = ("file_path", "filePath", "path", "notebook_path")
_FOLDER_FIELDS = ("working_directory", "workdir", "dir_path", "cwd")
_SLASH_BEFORE_DRIVE = re.compile(r"^/(?=[A-Za-z]:[/\\])")
_TRANSCRIPT_TAIL_BYTES = 256 * 1024  # Codex caps a command's recorded output well below this.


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
        self.edited: list[str] = []  # Before a call: what an edit tool or a patch would change.
        self.command = ""  # The line that a shell tool is given.
        self.command_folder = self.folders[0]
        self.is_powershell = self.text("tool_name").lower() == "powershell"
        self.has_succeeded = False  # Whether `command` has ended, and with 0.
        self.opened: list[str] = []  # The files that a tool other than the shell has read.
        self.run: FinishedCommand | None = None
        if self.kind in ("before_tool", "tool"):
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
    def start_folder(self) -> str:
        """Where the agent was started. Claude Code's `cwd` follows each `cd`."""
        if self.client == "claude":
            return os.environ.get("CLAUDE_PROJECT_DIR") or self.folders[0]
        return self.folders[-1] if self.client == "cursor" else self.folders[0]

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
        if self.client == "copilot":
            return {"additionalContext": text}
        return {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": text}}

    def refusal(self, reason: str) -> dict[str, Any]:
        """Return the reply that refuses a tool call, or the end of a turn."""
        if self.client == "cursor":
            if self.kind == "stop":
                return {"followup_message": reason}
            return {"permission": "deny", "agent_message": reason, "user_message": reason}
        block = {"decision": "block", "reason": reason}
        if self.kind == "stop":
            if self.client == "vscode":
                return {"hookSpecificOutput": {"hookEventName": self.name, **block}}
            return block
        deny = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": self.name, **deny}, **block}

    def _read_tool_call(self) -> None:
        arguments = self.fields.get("tool_input")
        if isinstance(arguments, str):  # Some of Copilot's models send a bare patch.
            arguments = {"input": arguments}
        if not isinstance(arguments, dict):
            return
        has_failed = self.name.lower().endswith("failure")
        patch = _first_text(arguments, ("command", "input", "patch", "patchText"))
        if patch.lstrip().startswith("*** Begin Patch"):
            self.edited = [self._absolute(path) for path in _PATCHED_FILE.findall(patch)]
        elif path := _first_text(arguments, _FILE_FIELDS):
            if not has_failed:
                is_edit = _EDITING_TOOL.search(self.text("tool_name"))
                files = self.edited if is_edit else self.read
                files.append(self._absolute(path))
                if not _NEW_FILE_TOOL.search(self.text("tool_name")):  # An edit follows a read.
                    self.opened = files
        elif command := _first_text(arguments, ("command",)):
            self.command = command
            self.command_folder = self._absolute(_first_text(arguments, _FOLDER_FIELDS))
            if self.kind == "tool":
                self._read_finished_command(has_failed)

    def _read_finished_command(self, has_failed: bool) -> None:
        from pensieve_docs.agents.hooks import shell

        if self.fields.get("is_interrupt") or self.text("failure_type") == "permission_denied":
            return
        if has_failed:
            code, output = 1, self.text("error") or self.text("error_message")
        else:
            code, output = self._exit_code_and_output()
        self.has_succeeded = code == 0
        steps = shell.steps(self.command)
        self.read, self.edited = shell.touched_files(steps, self.command_folder)
        if working := [(step.program, *step.operands) for step in steps if not step.is_chore]:
            error = shell.error_lines(output) if code else ""
            self.run = FinishedCommand(working, code != 0, error)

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
    if event_name.startswith(("Before", "After")):
        return "gemini"
    if "timestamp" in fields:
        return "copilot"
    is_codex = "turn_id" in fields or transcript.startswith("rollout-")
    return "codex" if is_codex else "claude"


def _folders(fields: dict[str, Any]) -> list[str]:
    """Return the agent's current folder if it says one, then each root of its workspace."""
    named = [fields.get("cwd"), *(fields.get("workspace_roots") or ())]
    folders = [native_path(folder) for folder in named if folder and isinstance(folder, str)]
    return [os.path.abspath(folder) for folder in folders or ["."]]


def _first_text(arguments: dict[str, Any], names: tuple[str, ...]) -> str:
    values = map(arguments.get, names)
    return next((value for value in values if value and isinstance(value, str)), "")


def _json_or_none(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return None
