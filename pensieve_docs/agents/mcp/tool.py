"""A function as a tool: its signature is the schema, and its docstring the description.

The schemas have no titles or defaults, which would treble what the list of tools costs an agent in
every conversation.
"""

import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from pensieve_docs.agents.mcp import answers
from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.tools.replies import Reply, notices_of


@dataclass(frozen=True)
class Tool:
    function: Callable[..., Reply]  # Takes the project, then the arguments.
    writes: bool = False
    format: str = "json"  # Unless the call gives `format`.

    @property
    def name(self) -> str:
        return self.function.__name__

    def as_json(self) -> dict[str, Any]:
        description = " ".join((self.function.__doc__ or "").split())
        listing = {"name": self.name, "description": description, "inputSchema": self._schema()}
        return listing if self.writes else listing | {"annotations": {"readOnlyHint": True}}

    def call(self, project: Project, arguments: Mapping[str, Any]) -> str:
        """The answer as masked text. Raises `PensieveError` for what the caller can put right."""
        if len(json.dumps(arguments)) > SCHEMA.limits.input_bytes:
            limit = f"{SCHEMA.limits.input_bytes / 2**20:g} MiB"
            raise PensieveError(f"The arguments are over the limit of {limit}.", "Send less.")
        # Models often send null for what they mean to leave out.
        given = {name: value for name, value in arguments.items() if value is not None}
        format_ = given.pop("format", self.format)
        if format_ not in ("text", "json"):
            raise PensieveError(f"`{format_}` is not a format.", "Give `text` or `json`.")

        reply = self.function(project, **self._checked(given))
        notices = list(notices_of(reply))
        if format_ == "text":
            text = reply.as_text()
            unsaid = [notice for notice in notices if notice not in text]
            return answers.as_text("\n".join([*unsaid, text]))
        data = reply.as_json()
        return answers.as_json(data | {"notices": notices} if notices else data)

    def _checked(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        try:
            return msgspec.structs.asdict(msgspec.convert(arguments, self._arguments, strict=False))
        except msgspec.ValidationError as error:
            remedy = f"`{self.name}` takes: {json.dumps(self._schema())}"
            raise PensieveError(f"{error}.", remedy) from None

    def _schema(self) -> dict[str, Any]:
        fields = msgspec.structs.fields(self._arguments)
        properties = {field.name: self._schema_of(field.type) for field in fields}
        schema = {"type": "object", "properties": properties}
        if required := [field.name for field in fields if field.required]:
            schema["required"] = required
        return schema

    def _schema_of(self, type_: object) -> dict[str, Any]:
        schema = msgspec.json.schema(type_)
        # Some clients insist on the type.
        return {"type": "string", **schema} if "enum" in schema else schema

    @cached_property
    def _arguments(self) -> type[msgspec.Struct]:
        _project, *parameters = inspect.signature(self.function).parameters.values()
        fields = []
        for parameter in parameters:
            is_required = parameter.default is parameter.empty
            default = msgspec.NODEFAULT if is_required else parameter.default
            fields.append((parameter.name, parameter.annotation, default))
        return msgspec.defstruct(self.name, fields, forbid_unknown_fields=True)


def require(action: str, **arguments: object) -> None:
    """Refuse an action that lacks one of the arguments that only it needs."""
    for name, value in arguments.items():
        if not value:
            raise PensieveError(f"`{action}` needs `{name}`.", "Call again with that argument.")
