"""What may be stored: short names and bounded JSON, with no credential in either."""

import json
import re
import unicodedata
from typing import Any

from pensieve_docs.corpus.layout import fold
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text import credentials

NAME_CHARACTERS = 200  # A key, a step or a title.
TEXT_BYTES = 64 * 2**10  # A goal or an error: room for a traceback.
VALUE_BYTES = 2**20

# What differs between two sightings of one problem. A bare number may be an error code, so stays.
_INCIDENTAL = re.compile(
    r"\b0x[\da-f]{9,}|\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\b\d{4}-\d\d-\d\dt?"
    r"|\d\d:\d\d:\d\d[\d.,]*z?|\b(?:line|pid) \d+"
    r"|(?<![\d.])[\d.]+ ?(?:(?:m?s|sec\w*|min(?:ute)?s?)\b|毫?秒)",
    re.ASCII,
)


def checked_name(typed: str, what: str, limit: int = NAME_CHARACTERS) -> str:
    """Validate a name, and put it on one line in one Unicode form, so that it is found again."""
    name = unicodedata.normalize("NFC", " ".join(checked_text(typed, what).split()))
    if not name or len(name) > limit or re.search(r"[\x00-\x1f\x7f-\x9f]", name):
        cause = f"The {what} must be 1 to {limit} printable characters."
        raise PensieveError(cause, "Give a short name, and put the details elsewhere.")
    return name


def checked_text(text: str, what: str) -> str:
    """Return `text`, or raise if it is too large, is not UTF-8 or holds a credential."""
    _refuse_unstorable(text, what, TEXT_BYTES)
    _refuse_credentials(text, what)
    return text


def checked_json(value: object, what: str) -> Any:
    """Return a copy of `value` as it will read back."""
    return json.loads(encode(value, what))


def encode(value: object, what: str) -> str:
    """Validate `value`, and encode it as compact JSON."""
    _refuse_deep(value, what)
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError) as error:
        remedy = "Use only text, finite numbers, true, false, null, lists and objects."
        raise PensieveError(f"The {what} is not JSON: {error}.", remedy) from None
    _refuse_unstorable(text, what, VALUE_BYTES)
    # An escape such as \n would otherwise pass for the first letter of the token after it.
    _refuse_credentials(re.sub(r"\\[nrt]", "\n", text).replace('\\"', '"'), what)
    return text


def decode(text: str, what: str) -> Any:
    """Parse JSON that a user typed."""
    try:
        return json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise PensieveError(
            f"The {what} is not valid JSON: {error}.",
            """Put names and text in double quotes, and all of it in single ones: '{"a": "b"}'.""",
        ) from None


def signature(problem: str) -> str:
    """Reduce a problem's wording to a form in which case, times and addresses don't count."""
    return " ".join(_INCIDENTAL.sub("#", fold(problem)).split()).rstrip(".。")


def _refuse_unstorable(text: str, what: str, limit: int) -> None:
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise PensieveError(f"The {what} is not UTF-8 text.", "Convert it to UTF-8.") from None
    if size > limit:
        cause = f"The {what} is larger than the limit of {limit // 2**10:,} KiB."
        raise PensieveError(cause, "Keep it in a file, and give the file's path.")


def _refuse_credentials(text: str, what: str) -> None:
    if found := credentials.find_and_mask(text)[1]:
        raise PensieveError(
            f"Nothing was stored: the {what} holds a credential (SEC-001: {found[0].kind}).",
            f"Leave it out. If it is not real, put `<!-- {SCHEMA.allow_secret} -->` on its line.",
        )


def _refuse_deep(value: object, what: str) -> None:
    level = [value]
    for _ in range(SCHEMA.limits.nesting + 1):
        # By identity, so that a value that holds itself twice cannot double at every level.
        containers = {id(item): item for item in level if isinstance(item, dict | list | tuple)}
        if not containers:
            return
        level = []
        for container in containers.values():
            level += container.values() if isinstance(container, dict) else container
    cause = f"The {what} is nested more than {SCHEMA.limits.nesting} levels deep."
    raise PensieveError(cause, "Flatten it.")
