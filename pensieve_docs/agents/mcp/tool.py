"""A function as a tool: its signature is the schema, and its docstring the description.

The SDK can derive schemas too, but with titles and defaults that would treble what the list of
tools costs an agent in every conversation.
"""

import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.recall.budget import shortened
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text import credentials
from pensieve_docs.tools.plan import Outcome

ANSWER_BUDGET = 20_000  # Tokens. Claude Code drops an answer of more than 25,000.


@dataclass(frozen=True)
class Tool:
    function: Callable[..., object]  # Takes the project, then the arguments.
    writes: bool = False

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @property
    def schema(self) -> dict[str, Any]:
        fields = msgspec.structs.fields(self._arguments)
        properties = {field.name: _schema_of(field.type) for field in fields}
        required = [field.name for field in fields if field.required]
        schema = {"type": "object", "properties": properties}
        return schema | {"required": required} if required else schema

    def call(self, project: Project, arguments: Mapping[str, Any]) -> str:
        """The answer as masked text. Raises `PensieveError` for what the caller can put right."""
        if len(json.dumps(arguments)) > SCHEMA.limits.input_bytes:
            limit = f"{SCHEMA.limits.input_bytes / 2**20:g} MiB"
            raise PensieveError(f"The arguments are over the limit of {limit}.", "Send less.")
        answer = self.function(project, **self._checked(arguments))
        if not isinstance(answer, str):
            answer = json.dumps(_masked(msgspec.to_builtins(answer)), ensure_ascii=False)
        return presentable(answer)

    def _checked(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        # Models often send null for what they mean to leave out.
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            return msgspec.structs.asdict(msgspec.convert(given, self._arguments, strict=False))
        except msgspec.ValidationError as error:
            remedy = f"`{self.name}` takes: {json.dumps(self.schema)}"
            raise PensieveError(f"{error}.", remedy) from None

    @cached_property
    def _arguments(self) -> type[msgspec.Struct]:
        _, *parameters = inspect.signature(self.function).parameters.values()
        fields = [
            (p.name, p.annotation, msgspec.NODEFAULT if p.default is p.empty else p.default)
            for p in parameters
        ]
        return msgspec.defstruct(self.name, fields, forbid_unknown_fields=True)


def presentable(text: str) -> str:
    sendable = credentials.mask(text).encode(errors="backslashreplace").decode()
    return shortened(sendable, ANSWER_BUDGET)


def written(outcome: Outcome[Any], data: Mapping[str, Any]) -> dict[str, Any]:
    """What the command prints under `--format json`, and what it says on stderr."""
    return with_notices({**outcome.as_json(), **data}, list(outcome.notices))


def with_notices(data: dict[str, Any], notices: list[str]) -> dict[str, Any]:
    return data | {"notices": notices} if notices else data


def require(action: str, **arguments: object) -> None:
    """Refuse an action that lacks one of the arguments that only it needs."""
    if absent := [name for name, value in arguments.items() if not value]:
        raise PensieveError(f"`{action}` needs `{absent[0]}`.", "Call again with that argument.")


def _schema_of(type_: object) -> dict[str, Any]:
    schema = msgspec.json.schema(type_)
    return {"type": "string", **schema} if "enum" in schema else schema  # Some clients insist.


def _masked(value: object) -> object:
    """Before it is JSON, in which the `n` of `\\n` would hide the start of a credential."""
    match value:
        case str():
            return credentials.mask(value)
        case dict():
            return {_masked(key): _masked(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_masked, value))
    return value
