"""Each agent's events in one form, and our replies in its own."""

import json
import os
import re
from typing import Any, NamedTuple

from pensieve_docs.agents.clients import CLIENTS, Kind

Client = str  # A key of CLIENTS.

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
_SHELL_TOOL = re.compile("bash|shell|terminal|^$", re.IGNORECASE)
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
        self.client = next(name for name, profile in CLIENTS.items() if profile.sent(fields))
        self.profile = CLIENTS[self.client]
        self.folders = _folders(fields)
        self.read: list[str] = []  # These two hold absolute paths.
        self.edited: list[str] = []  # Before a call: what an edit tool or a patch would change.
        self.command = ""  # The line that a shell tool is given.
        self.command_folder = self.folders[0]
        # On Windows, only Claude Code has a shell that is not PowerShell, whatever its name.
        is_default = os.name == "nt" and self.client != "claude"
        self.is_powershell = is_default or self.text("tool_name").lower() == "powershell"
        self.has_succeeded = False  # Whether `command` has ended, and with 0.
        self.opened: list[str] = []  # The files that a tool other than the shell has read.
        self.run: FinishedCommand | None = None
        if self.kind in ("before_tool", "tool"):
            self._read_tool_call()
        elif self.text("prompt").startswith("<hook_context>"):  # Gemini puts our brief before it.
            self.fields = fields | {"prompt": fields["prompt"].rpartition("</hook_context>")[2]}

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
    def identity(self) -> str:
        """What is the same in both runs, if the client runs two hooks for this event. Or empty."""
        if not self.profile.repeats:
            return ""
        if call := self.text("tool_use_id"):
            return f"{self.kind} {call}"
        if self.client == "copilot":
            import zlib

            return str(zlib.crc32(json.dumps(self.fields, sort_keys=True).encode()))
        return "start" if self.kind == "start" else ""

    @property
    def was_cut_short(self) -> bool:
        """Whether the user or an error ended the turn."""
        return self.text("status") in ("aborted", "error")

    @property
    def is_follow_up(self) -> bool:
        """Whether the turn that ends was itself started by a hook's reply."""
        return bool(self.fields.get("stop_hook_active") or self.fields.get("loop_count"))

    @property
    def reaches_model(self) -> bool:
        """Whether the client passes a reply to this event on to the model, without blocking."""
        return self.kind not in ("compaction", *self.profile.mute)

    def reply(self, text: str) -> dict[str, Any] | None:
        if not text:
            return None
        if not self.reaches_model:
            return {"systemMessage": text} if self.profile.tells_user else None
        return self.profile.context(self.name, text)

    def refusal(self, reason: str) -> dict[str, Any]:
        """Return the reply that refuses a tool call, or the end of a turn."""
        form = self.profile.stop_refusal if self.kind == "stop" else self.profile.call_refusal
        return form(self.name, reason)

    def _read_tool_call(self) -> None:
        tool, arguments = self.text("tool_name"), self.fields.get("tool_input")
        if isinstance(arguments, str):  # Some of Copilot's models send a bare patch.
            arguments = {"input": arguments}
        # VS Code ignores matchers, and a server's `path` or `command` may mean anything.
        if not isinstance(arguments, dict) or tool.lower().startswith("mcp"):
            return
        has_failed = self.name.lower().endswith("failure")
        match self.fields.get("tool_response"):
            case {"error": error} if error:
                has_failed = True
        command = _first_text(arguments, ("command",))
        patch = command or _first_text(arguments, ("input", "patch", "patchText"))
        if patch.lstrip().startswith("*** Begin Patch"):
            self.edited = [self._absolute(path) for path in _PATCHED_FILE.findall(patch)]
        elif paths := _named_files(arguments):
            if not has_failed:
                is_edit = _EDITING_TOOL.search(tool) and command != "view"
                files = self.edited if is_edit else self.read
                files += map(self._absolute, paths)
                if not _NEW_FILE_TOOL.search(tool):  # An edit follows a read.
                    self.opened = files
        elif command and _SHELL_TOOL.search(tool):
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
        steps = shell.finished_commands(self.command, self.command_folder, self.is_powershell)
        self.read, self.edited = shell.touched_files(steps, self.command_folder)
        if working := shell.working_steps(steps):
            error = shell.error_lines(output) if code else ""
            self.run = FinishedCommand(working, code != 0, error)

    def _exit_code_and_output(self) -> tuple[int, str]:
        """Read a command's result. Most agents report a failure as a tool that worked."""
        result = self.fields.get("tool_response") or self.fields.get("tool_result")
        match result or _json_or_none(self.text("tool_output")):
            case {"exitCode": int(code), **rest} | {"exit_code": int(code), **rest}:
                streams = (rest.get(name) for name in ("output", "stdout", "stderr"))
                return code, "\n".join(str(stream) for stream in streams if stream)
            case {"llmContent": str(text)} | {"text_result_for_llm": str(text)} | str(text):
                pattern = self.profile.exit_code
                if pattern and (ending := re.search(pattern, text, re.MULTILINE)):
                    output = text[: ending.start()].removeprefix("<untrusted_context>\n")
                    return int(ending[1]), output.removeprefix("Output: ")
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


def _folders(fields: dict[str, Any]) -> list[str]:
    """Return the agent's current folder if it says one, then each root of its workspace."""
    named = [fields.get("cwd"), *(fields.get("workspace_roots") or ())]
    folders = [native_path(folder) for folder in named if folder and isinstance(folder, str)]
    return [os.path.abspath(folder) for folder in folders or ["."]]


def _named_files(arguments: dict[str, Any]) -> list[str]:
    """Return the files that a tool's arguments name. Two tools of VS Code take a list."""
    listed = arguments.get("files") or arguments.get("replacements")
    items = [arguments, *listed] if isinstance(listed, list) else [arguments]
    paths = [_first_text(item, _FILE_FIELDS) if isinstance(item, dict) else item for item in items]
    return list(dict.fromkeys(path for path in paths if path and isinstance(path, str)))


def _first_text(arguments: dict[str, Any], names: tuple[str, ...]) -> str:
    values = map(arguments.get, names)
    return next((value for value in values if value and isinstance(value, str)), "")


def _json_or_none(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return None
