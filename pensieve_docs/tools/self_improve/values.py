"""Checking the values in a request, and giving each one spelling."""

import re
from collections.abc import Collection, Mapping
from datetime import date

from pensieve_docs.corpus.dates import date_readings
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text.likeness import closest

_NOT_TEXT = re.compile(r"[\x00\ud800-\udfff]")
_LINK = re.compile(r"(?:\[\[)?([^\[\]`\n]+)(?:\]\])?")  # A key, with or without its brackets.
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_COMMA_SEPARATED = ("tags", "triggers", "signals")  # In any other list, a comma may be content.
_QUOTED_CHARACTERS = 80  # Of a bad value, in its error.


def one_of(word: str, choices: Collection[str], what: str) -> str:
    """The choice that `word` spells, in any letter case and with `-` for `_`."""
    spelling = word.strip().lower().replace("-", "_")
    if spelling in choices:
        return spelling
    remedy = f"Use: {', '.join(choices)}."
    if close := closest(spelling, choices):
        remedy = f"Did you mean `{close[0]}`? {remedy}"
    raise PensieveError(f"There is no {what} `{word[:_QUOTED_CHARACTERS]}`.", remedy)


def text(key: str, value: object) -> str:
    if not isinstance(value, str):
        raise PensieveError(f"`{key}` must be text.", "Put its value in double quotes.")
    if _NOT_TEXT.search(value):
        raise PensieveError(f"`{key}` holds a NUL or bytes that are not UTF-8.", "Remove them.")
    return value


def line(key: str, value: object) -> str:
    return " ".join(text(key, value).split())


def markdown(key: str, value: object) -> str:
    """Without a BOM, CRs and blank lines at its ends. The first line keeps its indent."""
    plain = re.sub(r"\r\n?", "\n", text(key, value).removeprefix("\ufeff"))
    return re.sub(r"\A\s*\n", "", plain.rstrip())


def truth(key: str, value: object) -> bool:
    word = str(value).lower()
    if not isinstance(value, str | bool) or word not in _TRUTH:
        raise PensieveError(f"`{key}` is neither true nor false.", "Give true or false.")
    return _TRUTH[word]


def day(key: str, value: object) -> date:
    readings = date_readings(text(key, value).strip())
    if len(readings) != 1:
        raise PensieveError(f"`{key}` is not one clear date.", SCHEMA.rules["FM-204"].fix)
    return readings[0]


def lines(key: str, value: object) -> list[str]:
    """A list of text without blanks and repeats. One string will do for a list of one."""
    if isinstance(value, str):
        value = re.split("[,，、]", value) if key in _COMMA_SEPARATED else [value]
    if not isinstance(value, list | tuple) or not all(isinstance(each, str) for each in value):
        raise PensieveError(f"`{key}` must be a list of text.", 'Write it as ["first", "second"].')
    items = [line(key, each) for each in value]
    return list(dict.fromkeys(item for item in items if item))


def link_targets(key: str, value: object) -> list[str]:
    targets = []
    for typed in lines(key, value):
        match = _LINK.fullmatch(typed)
        if not match:
            cause = f"`{key}` holds `{typed[:_QUOTED_CHARACTERS]}`, which is not a note's key."
            raise PensieveError(cause, "Give one key in each item, such as knowledge/auth.")
        targets.append(match[1].strip())
    return targets


def guards(key: str, value: object) -> list[dict[str, object]]:
    """Only their shape is checked here. A guard that cannot work is reported, and not refused."""
    checked = []
    for guard in value if isinstance(value, list | tuple) else [value]:
        if not isinstance(guard, Mapping):
            remedy = 'Write it as [{"forbid": "PATTERN", "in": ["GLOB"]}].'
            raise PensieveError(f"`{key}` must be a list of objects.", remedy)
        fields: dict[str, object] = {}
        for name, each in guard.items():
            # A pattern's white space matters, so one that is text stays as it is.
            read = lines if isinstance(each, list | tuple) else text
            if each is not None:
                fields[text(key, name)] = read(f"{key}.{name}", each)
        checked.append(fields)
    return checked
