"""The kinds of file that we wire. Each turns a file's bytes into those with or without our part."""

import json
import re
import tomllib
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import tomlkit

from pensieve_docs.agents.clients import Wiring
from pensieve_docs.agents.install.json_file import JsonFile, Pointer
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.errors import PensieveError
from pensieve_docs.tools.shared import generated_text
from pensieve_docs.tools.shared.toml_tables import split_tables, values_in, without_tables

SERVER = "pensieve"

_HOOK_COMMAND = re.compile(r"pensieve-hook\b")
# An earlier release's, which leave out tools that the hook now needs. Any other is the user's.
_EARLIER_MATCHERS = (
    ("posttooluse", "Edit|MultiEdit|Write"),
    ("posttooluse", "apply_patch|Edit|Write"),
    ("posttooluse", "Write"),
    ("posttooluse", "Read|Edit|MultiEdit|Write|NotebookEdit|Bash"),
    ("posttoolusefailure", "Bash"),
)
_HOOK_SECONDS = 30
_PLUGIN_COMMAND = re.compile(r'^const COMMAND = (".*");', re.MULTILINE)


class UserOwnedError(Exception):
    """What stands in our place is the user's, so it stays. The argument says why."""


class _Handler(NamedTuple):
    """A hook of ours in a file."""

    pointer: Pointer  # `hooks`, the event, a position, and in a group `hooks` and a position more.
    command: str

    @property
    def event(self) -> str:
        return str(self.pointer[1])

    @property
    def entry(self) -> Pointer:
        """The item of the event's list: the handler itself, or its group."""
        return self.pointer[:3]


class Skill(NamedTuple):
    """A whole file of ours."""

    path: str
    text: str | None
    kind: str = "skill"

    def applied(self, data: bytes | None) -> bytes | None:
        old = None if data is None else decode(data, self.path)
        if old == self.text:
            return data
        if old is None or generated_text.is_unedited(old):
            return None if self.text is None else self.text.encode()
        if generated_text.is_ours(old):
            raise UserOwnedError("it was edited. Delete it to drop the edits")
        if self.text:
            raise UserOwnedError(f"another {self.kind} has this name. Delete it to have ours")
        return data


class Plugin(NamedTuple):
    """A script that runs our hook, for an agent that has plugins and no hooks."""

    path: str
    command: str  # Empty to have none.

    def installed(self, data: bytes | None) -> str | None:
        text = decode(data or b"", self.path)
        found = _PLUGIN_COMMAND.search(text) if generated_text.is_ours(text) else None
        with suppress(ValueError):
            return str(json.loads(found[1])) if found else None
        return None

    def applied(self, data: bytes | None) -> bytes | None:
        values = {"command": json.dumps(self.command), "milliseconds": str(_HOOK_SECONDS * 1000)}
        text = generated_text.render("agents/opencode.js", **values) if self.command else None
        return Skill(self.path, text, "plugin").applied(data)


class Hooks(NamedTuple):
    path: str
    entries: Mapping[str, dict[str, Any]]  # By event. Empty to have no hooks.
    required: Mapping[str, Any] = {}  # Members that the file's format asks for.
    allows_comments: bool = False

    def installed(self, data: bytes | None) -> str | None:
        """Return the command of our hooks in the file, if it has any."""
        handlers = _our_handlers(JsonFile(self.path, data, self.allows_comments).get(["hooks"]))
        return handlers[0].command if handlers else None

    def applied(self, data: bytes | None) -> bytes | None:
        file = JsonFile(self.path, data, self.allows_comments)
        handlers = _our_handlers(file.get(["hooks"]))
        # One that is in the right place stays, with whatever the user tuned.
        right = [handler for handler in handlers if handler.event in self.entries]
        for handler in right:
            self._update(file, handler)
        right = [handler for handler in right if not _has_earlier_matcher(file, handler)]
        wired = {handler.event for handler in right}
        missing = [event for event in self.entries if event not in wired]
        if right == handlers and not missing:
            return file.data

        for handler in reversed(handlers):  # From the end, so that positions stay valid.
            if handler not in right:
                is_alone = len(file.get(handler.pointer[:-1])) == 1
                file.remove(handler.entry if is_alone else handler.pointer)
        if file.data and self.required and file.get([]) == self.required:
            file.remove([])  # Nothing is left but what the format asks for.
        for name, value in self.required.items():
            if self.entries and file.get([name]) is None:
                file.add([], {name: value})
        for event in missing:
            file.add(["hooks", event], [self.entries[event]])
        return file.data

    def _update(self, file: JsonFile, handler: _Handler) -> None:
        """Give a handler today's command, and today's matcher unless it shares an earlier one."""
        entry = self.entries[handler.event]
        (wanted,) = _our_handlers({handler.event: [entry]})
        if handler.command != wanted.command:
            file.replace([*handler.pointer, "command"], wanted.command)
        is_alone = handler.pointer == handler.entry or len(file.get(handler.pointer[:-1])) == 1
        if is_alone and "matcher" in entry and _has_earlier_matcher(file, handler):
            file.replace([*handler.entry, "matcher"], entry["matcher"])


class JsonServer(NamedTuple):
    path: str
    command: Sequence[str]  # Empty to have no server.
    allows_comments: bool = False
    is_for_opencode: bool = False

    @property
    def _table(self) -> str:
        return "mcp" if self.is_for_opencode else "mcpServers"

    def installed(self, data: bytes | None) -> list[str] | None:
        file = JsonFile(self.path, data, self.allows_comments)
        return _our_command(file.get([self._table, SERVER]))

    def applied(self, data: bytes | None) -> bytes | None:
        file = JsonFile(self.path, data, self.allows_comments)
        old = file.get([self._table, SERVER])
        if not _differs(old, self.command):
            return data
        if old is not None:
            file.remove([self._table, SERVER])
        if self.command:
            local = {"type": "local", "command": list(self.command)}
            new = local if self.is_for_opencode else _server(self.command)
            file.add([self._table], {SERVER: (old or {}) | new})
        return file.data


class TomlServer(NamedTuple):
    path: str
    command: Sequence[str]

    def installed(self, data: bytes | None) -> list[str] | None:
        return _our_command(self._read(data or b"")[1])

    def applied(self, data: bytes | None) -> bytes | None:
        settings, old = self._read(data or b"")
        if not _differs(old, self.command):
            return data
        if old and self.command and old.keys() - {"command", "args"}:
            raise UserOwnedError(f"its `{SERVER}` server has settings of yours. Edit it by hand")
        new = _without_our_tables(data or b"")
        if self.command:
            new += self._table_below(new)
        if not self._reads_as_intended(new, settings):
            raise UserOwnedError("its `mcp_servers` are written in a form that we do not edit")
        return new or None

    def _table_below(self, data: bytes) -> bytes:
        newline = "\r\n" if b"\r\n" in data else "\n"
        table = tomlkit.dumps({"mcp_servers": {SERVER: _server(self.command)}})
        gap = "\n" if data else ""
        return (gap + table).replace("\n", newline).encode()

    def _reads_as_intended(self, data: bytes, settings: dict[str, Any]) -> bool:
        """Check the result by parsing it, since TOML has many ways to write a table."""
        server = _server(self.command) if self.command else None
        try:
            return self._read(data) == (settings, server)
        except PensieveError:
            return False

    def _read(self, data: bytes) -> tuple[dict[str, Any], Any]:
        """Return all that is the user's, and our server."""
        try:
            settings = tomllib.loads(decode(data, self.path))
        except tomllib.TOMLDecodeError as error:
            raise PensieveError(
                f"It is not valid TOML: {error}.", "Correct it.", path=self.path
            ) from None
        servers = settings.setdefault("mcp_servers", {})
        if not isinstance(servers, dict):
            return settings, None
        return settings, servers.pop(SERVER, None)


def hooks_part(wiring: Wiring, command: str) -> Hooks | Plugin:
    """Return the part that installs an agent's hooks or, with no command, takes them out."""
    if wiring.hooks_format == "plugin":
        return Plugin(wiring.hooks_file, command)
    is_flat = wiring.hooks_format.startswith("flat")
    unit = 1000 if wiring.hooks_format == "groups in milliseconds" else 1
    handler = {"command": command, "timeout": _HOOK_SECONDS * unit}
    if wiring.hooks_format != "flat without types":
        handler = {"type": "command", **handler}
    entries: dict[str, dict[str, Any]] = {}
    for event, tools in wiring.events.items() if command else ():
        matcher = {"matcher": tools} if tools else {}
        entries[event] = handler | matcher if is_flat else {**matcher, "hooks": [handler]}
    required = {"version": 1} if is_flat else {}
    return Hooks(wiring.hooks_file, entries, required, wiring.allows_comments)


def server_part(wiring: Wiring, command: Sequence[str]) -> JsonServer | TomlServer:
    if wiring.server_format == "toml":
        return TomlServer(wiring.server_file, command)
    is_for_opencode = wiring.server_format == "opencode"
    return JsonServer(wiring.server_file, command, wiring.allows_comments, is_for_opencode)


def _has_earlier_matcher(file: JsonFile, handler: _Handler) -> bool:
    return (handler.event.lower(), file.get([*handler.entry, "matcher"])) in _EARLIER_MATCHERS


def _without_our_tables(data: bytes) -> bytes:
    bom = BOM_UTF8 if data.startswith(BOM_UTF8) else b""
    pieces = split_tables(data.removeprefix(bom).decode())
    ours = set()
    for position, piece in enumerate(pieces):
        match values_in(piece):
            case {"mcp_servers": dict(servers), **others} if not others and [*servers] == [SERVER]:
                ours.add(position)
    return bom + without_tables(pieces, ours).encode()


def _server(command: Sequence[str]) -> dict[str, Any]:
    return {"command": command[0], "args": list(command[1:])}


def _our_command(server: object) -> list[str] | None:
    """Return the program and arguments of a server's entry, if they run `pensieve mcp`."""
    match server:
        case {"command": str(program), "args": list(arguments)} | {
            "command": [str(program), *arguments]
        } if "mcp" in arguments:
            words = [program, *map(str, arguments)]
            before_mcp = words[words.index("mcp", 1) - 1]
            if SERVER in before_mcp:
                return words
    return None


def _differs(server: object, command: Sequence[str]) -> bool:
    """Tell whether the server that has our name is ours to change, and needs changing."""
    if server is None:
        return bool(command)
    if installed := _our_command(server):
        return installed != list(command)
    if command:
        raise UserOwnedError(f"another server is named `{SERVER}`. Rename it to have ours")
    return False


def _our_handlers(hooks: object) -> list[_Handler]:
    """Find our handlers in the value of a file's `hooks` member."""
    return list(_handlers_in(hooks, ("hooks",)))


def _handlers_in(value: object, pointer: tuple[str | int, ...]) -> Iterator[_Handler]:
    is_below_an_event = len(pointer) > 2
    match value:
        case {"command": str(command)} if is_below_an_event and _HOOK_COMMAND.search(command):
            yield _Handler(pointer, command)
        case dict():
            for name, item in value.items():
                yield from _handlers_in(item, (*pointer, name))
        case list():
            for position, item in enumerate(value):
                yield from _handlers_in(item, (*pointer, position))
