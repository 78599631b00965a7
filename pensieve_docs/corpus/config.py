"""`config.toml`: the team's optional settings."""

import re
from difflib import get_close_matches
from typing import Any

import msgspec
from msgspec import Struct

from pensieve_docs.corpus.file_text import decode, line_at
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import CONFIG_SCHEMA, SCHEMA

FILE_NAME = "config.toml"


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


class HooksConfig(Struct, frozen=True):
    files: bool = True
    prompts: bool = True
    edits: bool = True
    capture: bool = True


class Config(Struct, frozen=True):
    rules: dict[str, str] = {}  # A code -> must-fix, should-fix, info or off.
    short_term: ShortTermConfig = ShortTermConfig()
    site: SiteConfig = SiteConfig()
    include: tuple[IncludeConfig, ...] = ()
    guards: tuple[dict[str, Any], ...] = ()
    hooks: HooksConfig = HooksConfig()


def read_config(data: bytes, path: str) -> Config:
    import tomllib

    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    text = decode(data, path)

    def refuse(cause: str, remedy: str, name: str) -> PensieveError:
        found = re.search(rf"""^[\w \t\["'.]*?{re.escape(name)}\b""", text, re.I | re.M)
        line = line_at(text, found.start()) if found else 1
        return PensieveError(cause, remedy, path=path, line=line)

    try:
        settings = _with_standard_rules(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        at = re.search(r"at line (\d+)", str(error))
        line = int(at[1]) if at else line_at(text, len(text.rstrip()))
        remedy = 'Write each setting as `name = "value"`, with straight quotes.'
        raise PensieveError(
            f"It is not valid TOML: {error}.", remedy, path=path, line=line
        ) from None

    version, readable = settings.get("version"), CONFIG_SCHEMA["properties"]["version"]["const"]
    if isinstance(version, int) and version > readable:  # It explains every other problem.
        cause = f"It has version {version}, and this release reads version {readable}."
        raise refuse(cause, "Run `pensieve upgrade`.", "version")
    if problem := best_match(Draft202012Validator(CONFIG_SCHEMA).iter_errors(settings)):
        if problem.validator == "additionalProperties":
            known = list(problem.schema["properties"])
            name = next(name for name in problem.instance if name not in known)
            raise refuse(f"`{name}` is not a setting.", _hint(name, known), name)
        name = str(problem.path[-1])
        raise refuse(
            f"`{name}`: {problem.message}.", "Correct the value, or delete the line.", name
        )
    for code in settings.get("rules", {}):
        if code not in SCHEMA.rules:
            raise refuse(f"`{code}` is not a rule.", _hint(code, list(SCHEMA.rules)), code)
    return msgspec.convert(settings, Config, strict=False)


def _with_standard_rules(settings: dict[str, Any]) -> dict[str, Any]:
    """Accept a severity as the doctor prints it (MUST_FIX) and as `--fail-on` takes it."""
    if isinstance(rules := settings.get("rules"), dict):
        settings["rules"] = {
            code.upper(): "off" if level is False else str(level).lower().replace("_", "-")
            for code, level in rules.items()
        }
    return settings


def _hint(name: str, known: list[str]) -> str:
    close = get_close_matches(name, known, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."
