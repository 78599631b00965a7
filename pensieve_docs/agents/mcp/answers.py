"""A tool's reply as the text that a client gets: masked, and short enough to arrive whole."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

from pensieve_docs.text import credentials
from pensieve_docs.text.budget import shortened, tokens

# Clients warn or cut at about 10,000 tokens, and JSON has more than our estimate gives it.
BUDGET = 8000
_NOTICE = 40  # Tokens that are kept for saying what was left out.
_WORTH_CUTTING = 100  # Tokens.


def as_text(text: str) -> str:
    text = _sendable(credentials.mask(text))
    if tokens(text) <= BUDGET:
        return text
    start = shortened(text, BUDGET - _NOTICE)
    left_out = tokens(text) - tokens(start)
    return f"{start}\nAbout {left_out:,} more tokens were left out. The command line prints them."


def as_json(data: dict[str, Any]) -> str:
    """Always valid JSON. If it is too long, `left_out` says how much of which value is missing."""
    plain = _masked(msgspec.to_builtins(data, enc_hook=str))
    left_out: dict[str, int] = {}
    while tokens(_dumped(plain)) > BUDGET - _NOTICE:
        values = list(_cuttable(plain, ""))
        if not values:
            break
        _, name, parent, key = max(values, key=lambda value: value[0])
        whole = parent[key]
        parent[key] = _first_half(whole)
        left_out[name] = left_out.get(name, 0) + len(whole) - len(parent[key])
    return _sendable(_dumped(plain | {"left_out": left_out} if left_out else plain))


def _cuttable(parent: Any, prefix: str) -> Iterator[tuple[int, str, Any, Any]]:
    """Each long value that can be halved, as (tokens, dotted name, container, key).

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
    """A file's name that is not UTF-8 would make a client refuse the whole message."""
    return text.encode(errors="replace").decode()


def _masked(value: Any) -> Any:
    """Before it is JSON, in which the `n` of `\\n` would hide the start of a credential."""
    match value:
        case str():
            return credentials.mask(value)
        case dict():
            return {_masked(key): _masked(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_masked, value))
    return value
