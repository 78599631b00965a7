"""A function as a tool: its signature is the schema, and its docstring the description.

The schemas have no titles or defaults, which would treble what the list of tools costs an agent in
every conversation. An answer is masked, and short enough to arrive whole.
"""

import inspect
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text import credentials
from pensieve_docs.text.budget import shortened, tokens
from pensieve_docs.tools.shared.replies import Reply, notices_of

# Clients warn or cut at about 10,000 tokens, and JSON has more than our estimate gives it.
ANSWER_BUDGET = 8000
_NOTICE = 40  # Tokens that are kept for saying what was left out.
_WORTH_CUTTING = 100  # Tokens.


@dataclass(frozen=True)
class Tool:
    function: Callable[..., Reply]  # Takes the project, then the arguments.
    writes: bool = False
    format: str = "json"  # Unless the call gives `format`.
    only_adds: bool = False  # Whether its writes leave all that is there as it is.

    @property
    def name(self) -> str:
        return self.function.__name__

    def as_json(self) -> dict[str, Any]:
        description = " ".join((self.function.__doc__ or "").split())
        listing = {"name": self.name, "description": description, "inputSchema": self._schema()}
        effect = {"destructiveHint": not self.only_adds} if self.writes else {"readOnlyHint": True}
        return listing | {"annotations": effect | {"openWorldHint": False}}

    def call(self, project: Project, arguments: Mapping[str, Any]) -> str:
        """Return the answer as masked text. Raise `PensieveError` for what the caller can mend."""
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
            return text_answer("\n".join([*unsaid, text]))
        data = reply.as_json()
        return json_answer(data | {"notices": notices} if notices else data)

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


def text_answer(text: str) -> str:
    """Mask the text and cut it to the budget, saying how much was left out."""
    text = _sendable(credentials.mask(text))
    if tokens(text) <= ANSWER_BUDGET:
        return text
    start = shortened(text, ANSWER_BUDGET - _NOTICE)
    left_out = tokens(text) - tokens(start)
    return f"{start}\nAbout {left_out:,} more tokens were left out. The command line prints them."


def json_answer(data: dict[str, Any]) -> str:
    """Return valid, masked JSON. If it is cut, `left_out` says how much of which value is gone."""
    plain = _masked(msgspec.to_builtins(data, enc_hook=str))
    left_out: dict[str, int] = {}
    while tokens(_dumped(plain)) > ANSWER_BUDGET - _NOTICE:
        values = list(_cuttable(plain, ""))
        if not values:
            break
        _, name, parent, key = max(values, key=lambda value: value[0])
        whole = parent[key]
        parent[key] = _first_half(whole)
        left_out[name] = left_out.get(name, 0) + len(whole) - len(parent[key])
    return _sendable(_dumped(plain | {"left_out": left_out} if left_out else plain))


def _cuttable(parent: Any, prefix: str) -> Iterator[tuple[int, str, Any, Any]]:
    """Yield each long value that can be halved, as (tokens, dotted name, container, key).

    An object or a list of one item is searched for smaller values to cut, before it is cut itself.
    """
    members = parent.items() if isinstance(parent, dict) else enumerate(parent)
    for key, value in members:
        size, name = tokens(_dumped(value)), f"{prefix}{key}"
        if size < _WORTH_CUTTING or not isinstance(value, str | list | dict):
            continue
        inside = []
        if isinstance(value, dict) or (isinstance(value, list) and len(value) == 1):
            inside = list(_cuttable(value, f"{name}."))
        yield from inside or [(size, name, parent, key)]


def _first_half(value: Any) -> Any:
    if isinstance(value, dict):
        return dict(_first_half(list(value.items())))
    return value[: len(value) // 2]


def _dumped(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _sendable(text: str) -> str:
    """Replace what is not UTF-8, as in a file's name, or a client would refuse the message."""
    return text.encode(errors="replace").decode()


def _masked(value: Any) -> Any:
    """Mask each string. In JSON, the `n` of `\\n` would hide the start of a credential."""
    match value:
        case str():
            return credentials.mask(value)
        case dict():
            return {_masked(key): _masked(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_masked, value))
    return value
