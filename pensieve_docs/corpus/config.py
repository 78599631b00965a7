"""`config.toml`: the team's optional settings."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from pensieve_docs.corpus.file_text import decode, line_at
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import CONFIG_SCHEMA, SCHEMA

FILE_NAME = "config.toml"

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class ShortTermConfig(Struct, frozen=True):
    review_days: int = SCHEMA.short_term.review_days


class SiteConfig(Struct, frozen=True):
    name: str | None = None
    url: str | None = None
    language: str | None = None
    mermaid_url: str | None = None
    learnings: bool = False


class IncludeConfig(Struct, frozen=True):
    """One `[[include]]` table. What is None follows from the documents."""

    path: str
    layer: str | None = None
    name: str | None = None
    exclude: tuple[str, ...] = ()
    publish: bool | None = None
    deliver: bool | None = None


class HooksConfig(Struct, frozen=True):
    files: bool = True
    prompts: bool = True
    edits: bool = True
    capture: bool = True
    actions: bool = True


class Config(Struct, frozen=True):
    seeds: bool = True
    rules: dict[str, str] = {}  # A code -> must-fix, should-fix, info or off.
    short_term: ShortTermConfig = ShortTermConfig()
    site: SiteConfig = SiteConfig()
    include: tuple[IncludeConfig, ...] = ()
    guards: tuple[dict[str, Any], ...] = ()
    hooks: HooksConfig = HooksConfig()


def read_config(data: bytes, path: str) -> Config:
    text = decode(data, path)
    settings = _as_schema_wants(_with_standard_rules(_parse(text, path)), CONFIG_SCHEMA)
    if problem := _later_version(settings) or _against_schema(settings) or _unknown_rule(settings):
        raise PensieveError(
            problem.cause, problem.remedy, path=path, line=_line_of(problem.place, text)
        )
    return msgspec.convert(settings, Config, strict=False)


class _Problem(NamedTuple):
    cause: str
    remedy: str
    place: Sequence[str | int]  # The way to the setting, as in ("include", 1, "layer").


def _parse(text: str, path: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        at = re.search(r"at line (\d+)", str(error))
        line = int(at[1]) if at else line_at(text, len(text.rstrip()))
        cause = f"It is not valid TOML: {error}."
        remedy = 'Write each setting as `name = "value"`, with straight quotes.'
        raise PensieveError(cause, remedy, path=path, line=line) from None


def _with_standard_rules(settings: dict[str, Any]) -> dict[str, Any]:
    """Accept a severity as the doctor prints it (MUST_FIX) and as `--fail-on` takes it."""
    rules = settings.get("rules")
    if not isinstance(rules, dict):
        return settings
    standard = {}
    for code, level in rules.items():
        word = "off" if level is False else str(level)
        standard[code.upper()] = word.lower().replace("_", "-")
    return settings | {"rules": standard}


def _as_schema_wants(value: Any, schema: dict[str, Any]) -> Any:
    """Return `value` with the slips undone that can mean only one thing, such as "14" for 14."""
    kind = schema.get("type")
    if kind == "array" and isinstance(value, str | dict):
        value = [value]  # Such as `[include]` for `[[include]]`.
    if isinstance(value, list):
        return [_as_schema_wants(item, schema.get("items", {})) for item in value]
    if isinstance(value, dict):
        known = schema.get("properties", {})
        return {name: _as_schema_wants(item, known.get(name, {})) for name, item in value.items()}
    if not isinstance(value, str):
        return value
    word = value.strip().lower()
    if (kind == "integer" or "const" in schema) and re.fullmatch(r"\d{1,9}", word):
        return int(word)
    if kind == "boolean":
        return _BOOLEANS.get(word, value)
    for choice in schema.get("enum", ()):
        if word in (choice, f"{choice}s"):  # A layer is often given by its folder's name.
            return choice
    return value


def _later_version(settings: dict[str, Any]) -> _Problem | None:
    """Report a version that is too new, which would explain every other problem."""
    version = settings.get("version")
    readable = CONFIG_SCHEMA["properties"]["version"]["const"]
    if isinstance(version, int) and version > readable:
        cause = f"It has version {version}, and this release reads version {readable}."
        return _Problem(cause, "Run `pensieve upgrade`.", ["version"])
    return None


def _against_schema(settings: dict[str, Any]) -> _Problem | None:
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    error = best_match(Draft202012Validator(CONFIG_SCHEMA).iter_errors(settings))
    if error is None:
        return None
    if error.validator == "additionalProperties":
        known = list(error.schema["properties"])
        name = next(name for name in error.instance if name not in known)
        return _Problem(f"`{name}` is not a setting.", _hint(name, known), [*error.path, name])
    name = next(step for step in reversed(error.path) if isinstance(step, str))
    remedy = "Correct the value, or delete the line."
    if error.validator == "required":
        remedy = "Add that setting."
    return _Problem(f"`{name}`: {error.message}.", remedy, error.path)


def _unknown_rule(settings: dict[str, Any]) -> _Problem | None:
    for code in settings.get("rules", {}):
        if code not in SCHEMA.rules:
            return _Problem(f"`{code}` is not a rule.", _hint(code, list(SCHEMA.rules)), [code])
    return None


def _line_of(place: Sequence[str | int], text: str) -> int:
    """Look for each name below the one before it. An index skips that many namesakes."""
    matches: list[re.Match[str]] = []
    position = 0
    for step in place:
        if isinstance(step, str):
            name = re.compile(rf"""^[\w \t\["'.]*?{re.escape(step)}\b""", re.I | re.M)
            matches = list(name.finditer(text, position))
        index = step if isinstance(step, int) else 0
        if index < len(matches):
            position = matches[index].start()
    return line_at(text, position)


def _hint(name: str, known: list[str]) -> str:
    from pensieve_docs.text.likeness import closest

    if close := closest(name, known):
        return f"Did you mean `{close[0]}`?"
    return f"Use one of: {', '.join(known)}."
