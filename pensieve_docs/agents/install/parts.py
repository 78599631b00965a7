"""The kinds of file that we wire. Each turns a file's bytes into those with or without our part."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pensieve_docs.agents.install.json_file import JsonFile, Pointer
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.errors import PensieveError
from pensieve_docs.tools import generated

SERVER = "pensieve"

_HOOK_COMMAND = re.compile(r"pensieve-hook\b")
_SERVER_TABLE = re.compile(
    rb"(?:\r?\n)?^\[mcp_servers\.%b(?:\.[^]\n]+)?\].*\n(?:[^[#\r\n].*\n?)*" % SERVER.encode(),
    re.MULTILINE,
)


class TheirsError(Exception):
    """What stands in our place is the user's, so it stays. The argument says why."""


class Skill(NamedTuple):
    """A whole file of ours."""

    path: str
    text: str | None

    def applied(self, data: bytes | None) -> bytes | None:
        old = None if data is None else decode(data, self.path)
        if old == self.text:
            return data
        if old is None or generated.is_unedited(old):
            return None if self.text is None else self.text.encode()
        if generated.is_ours(old):
            raise TheirsError("it was edited. Delete it to drop the edits")
        if self.text:
            raise TheirsError("another skill has this name. Delete it to have ours")
        return data


class Hooks(NamedTuple):
    path: str
    entries: Mapping[str, dict[str, Any]]  # By event. Empty to have no hooks.
    required: Mapping[str, Any] = {}  # Members that the file's format asks for.

    def applied(self, data: bytes | None) -> bytes | None:
        file = JsonFile(self.path, data)
        # Hooks that run the right command stay as they are, with whatever the user tuned.
        wanted = JsonFile(self.path, json.dumps({"hooks": _listed(self.entries)}).encode())
        if _commands(file) == _commands(wanted):
            return data
        for pointer, _ in reversed(list(_our_hooks(file))):
            alone = len(pointer) > 3 and len(file.get(pointer[:-1])) == 1
            file.remove(pointer[:3] if alone else pointer)
        if file.data and self.required and file.get([]) == self.required:
            file.remove([])
        for name, value in self.required.items():
            if self.entries and file.get([name]) is None:
                file.add([], {name: value})
        for event, entry in self.entries.items():
            file.add(["hooks", event], [entry])
        return file.data


class JsonServer(NamedTuple):
    path: str
    command: Sequence[str]  # Empty to have no server.

    def applied(self, data: bytes | None) -> bytes | None:
        file = JsonFile(self.path, data)
        old = file.get(["mcpServers", SERVER])
        if not _differs(old, self.command):
            return data
        if old is not None:
            file.remove(["mcpServers", SERVER])
        if self.command:
            file.add(["mcpServers"], {SERVER: (old or {}) | _server(self.command)})
        return file.data


class TomlServer(NamedTuple):
    path: str
    command: Sequence[str]

    def applied(self, data: bytes | None) -> bytes | None:
        settings, old = self._read(data or b"")
        if not _differs(old, self.command):
            return data
        if old and self.command and old.keys() - {"command", "args"}:
            raise TheirsError(f"its `{SERVER}` server has settings of yours. Edit it by hand")
        new = _SERVER_TABLE.sub(b"", data or b"")
        if self.command:
            values = (f"{k} = {json.dumps(v)}" for k, v in _server(self.command).items())
            lines = [*[""] * bool(new), f"[mcp_servers.{SERVER}]", *values, ""]
            new += ("\r\n" if b"\r\n" in new else "\n").join(lines).encode()
        # TOML has many ways to write a table, so the result is checked and not assumed.
        try:
            sound = self._read(new) == (settings, _server(self.command) if self.command else None)
        except PensieveError:
            sound = False
        if not sound:
            raise TheirsError("its `mcp_servers` are written in a form that we do not edit")
        return new or None

    def _read(self, data: bytes) -> tuple[dict[str, Any], Any]:
        """All that is the user's, and our server."""
        try:
            settings = tomllib.loads(decode(data, self.path))
        except tomllib.TOMLDecodeError as error:
            raise PensieveError(
                f"It is not valid TOML: {error}.", "Correct it.", path=self.path
            ) from None
        servers = settings.setdefault("mcp_servers", {})
        return settings, servers.pop(SERVER, None) if isinstance(servers, dict) else None


def _server(command: Sequence[str]) -> dict[str, Any]:
    return {"command": command[0], "args": list(command[1:])}


def _differs(server: object, command: Sequence[str]) -> bool:
    """Whether the server that has our name is ours to change, and needs changing."""
    match server:
        case None:
            return bool(command)
        case {"command": str(program), "args": list(arguments)}:
            words = [program, *map(str, arguments)]
            if "mcp" in words[1:] and SERVER in words[words.index("mcp", 1) - 1]:
                return words != list(command)
    if command:
        raise TheirsError(f"another server is named `{SERVER}`. Rename it to have ours")
    return False


def _listed(entries: Mapping[str, dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    return {event: [entry] for event, entry in entries.items()}


def _commands(file: JsonFile) -> set[tuple[str | int, str]]:
    return {(pointer[1], command) for pointer, command in _our_hooks(file)}


def _our_hooks(file: JsonFile) -> Iterator[tuple[Pointer, str]]:
    return _hooks_in(file.get(["hooks"]), ("hooks",))


def _hooks_in(value: object, pointer: tuple[str | int, ...]) -> Iterator[tuple[Pointer, str]]:
    match value:
        case {"command": str(command)} if _HOOK_COMMAND.search(command) and pointer[2:]:
            yield pointer, command
        case dict() | list():
            for name, item in value.items() if isinstance(value, dict) else enumerate(value):
                yield from _hooks_in(item, (*pointer, name))
