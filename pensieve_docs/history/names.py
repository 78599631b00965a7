"""What a note's text names besides files: identifiers, flags, settings, dependencies and values.

Looking like a name is enough here. What the repository never had is dropped later.
"""

import re
from collections.abc import Iterator
from enum import StrEnum, auto
from typing import NamedTuple


class Kind(StrEnum):
    IDENTIFIER = auto()  # Shaped like code, and in backticks: `TuiState`, `max_retries`.
    WORD = auto()  # Only one of the two, and so more easily a coincidence: `Engine`, TuiState.
    MEMBER = auto()  # `engine.shutdown()`. The detail is the owner.
    SYMBOL = auto()  # `verify` in `src/auth.rs`. The detail is that path.
    SETTING = auto()  # `max-retries`, `@scope/package`.
    FLAG = auto()  # --dry-run
    VALUE = auto()  # MAX_RETRIES = 3. The detail is the value.
    VERSION = auto()  # React 18. The detail is the version.


class Name(NamedTuple):
    kind: Kind
    text: str
    detail: str = ""

    @property
    def subject(self) -> str:
        """How a finding calls it."""
        return f"{self.detail}.{self.text}" if self.kind is Kind.MEMBER else self.text

    @property
    def is_valued(self) -> bool:
        return self.kind in (Kind.VALUE, Kind.VERSION)


class Mention(NamedTuple):
    name: Name
    typed: str  # What to search the note for.


_SHORTEST = 3  # Shorter names are everywhere, in code and in prose.
_LONGEST = 100

_WORD_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_SPACED = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256))

_NAME = r"[A-Za-z_][A-Za-z0-9_]{0,99}+"
_CODE_SHAPE = re.compile(r"[A-Za-z0-9]_+[A-Za-z0-9]|[a-z][0-9]*[A-Z]|[A-Z]{2}[a-z]{2}|^_+[A-Za-z]")
_SPAN = re.compile(r"`([^`\n]{1,400}+)`")
_REFERENCE = re.compile(rf"[@$]?(?:(?:{_NAME}(?:\.|::))*?({_NAME})(\.|::))?({_NAME})!?(\(.*\))?")
_METHOD_CALL = re.compile(rf"\.({_NAME})\(")
_OWNER = re.compile(rf"\b{_NAME}$", re.ASCII)
_SETTING = re.compile(r"@[a-z][\w.-]*/[\w.-]+|[a-z][a-z0-9]*(?:-[a-z0-9]+)+", re.ASCII)
_FLAG = re.compile(r"--(?<![\w-]--)[a-z][a-z0-9]++(?:-[a-z0-9]++)*+", re.ASCII)

NUMBER = r"-?\d++(?:[_,]\d{3}(?!\d))*+(?:\.\d++)?"
LITERAL = rf"""{NUMBER}|"[^"\n]{{1,80}}"|'[^'\n]{{1,80}}'|[Tt]rue\b|[Ff]alse\b"""
_CONNECTOR = r"[=:：(（|,]|(?:is|of|to|set|defaults?|currently|now)\b|默认值?|设置?为|等于|为|是"
_VALUE_AFTER = re.compile(
    rf"""(?::\ ?[&\w.\[\]]+(?=\ ?=))?     # A type.
    (?:[`*\s]*+(?:{_CONNECTOR})){{1,4}}[`*\s]*+
    ({LITERAL})(?!\.\d|\s?[-+*/<]\s?\d)   # The whole value, not the start of a sum or a version.
    """,
    re.VERBOSE,
)
_VERSION_AFTER = re.compile(r"[`*]*+[ @]\(?v?(\d{1,3}(?:\.\d{1,3})?)(?![\d+%-]|\.\d+\+| or | and )")
_VERSIONED = re.compile(r"(?<![\w./-])([A-Za-z][\w-]{1,40}+)(?=[`*]*+[ @]\(?v?\d)", re.ASCII)


def words_in(content: bytes) -> set[bytes]:
    """The runs of ASCII letters, digits and underscores. Ten times as fast as any pattern."""
    return set(content.translate(_SPACED).split())


def is_code_shaped(word: str) -> bool:
    return bool(_CODE_SHAPE.search(word)) and not word[0].isdigit()


def plain_value(literal: str) -> str:
    """The one spelling of a value: `10_000`, `"10000"` and `10,000.0` are the same."""
    value = literal.strip("\"'")
    if re.fullmatch(NUMBER, value):
        return re.sub(r"[_,]|\.0+$", "", value)
    return value.lower() if value in ("True", "False") else value


def value_after(kind: Kind, text: str, position: int) -> str | None:
    """The value or version that `text` gives to the name that ends at `position`."""
    if kind is Kind.VERSION:
        match = _VERSION_AFTER.match(text, position)
        return match[1] if match else None
    match = _VALUE_AFTER.match(text, position)
    return plain_value(match[1]) if match else None


def mentions_in(text: str) -> list[Mention]:
    """Each name once, in an order that depends on the text alone."""
    shaped = _code_shaped_words(text)
    ticked = set()
    found: list[Mention] = []
    for span in dict.fromkeys(_SPAN.findall(text)):
        ticked.update(words_in(span.encode()))
        found += _in_span(span)
    for word in shaped:
        kind = Kind.IDENTIFIER if word.encode() in ticked else Kind.WORD
        found.append(Mention(Name(kind, word), word))
        found += _values_of(word, text)
    found += (Mention(Name(Kind.FLAG, flag), flag) for flag in _FLAG.findall(text))
    for match in _METHOD_CALL.finditer(text):
        owner = _OWNER.search(text, max(0, match.start() - _LONGEST), match.start())
        if owner and owner[0] not in ("self", "this", "cls") and not is_code_shaped(match[1]):
            found.append(Mention(Name(Kind.MEMBER, match[1], owner[0]), f"{owner[0]}.{match[1]}"))
    for match in _VERSIONED.finditer(text):
        if version := value_after(Kind.VERSION, text, match.end()):
            found.append(Mention(Name(Kind.VERSION, match[1], version), match[1]))
    return [each for each in dict.fromkeys(found) if _SHORTEST <= len(each.name.text) <= _LONGEST]


def _code_shaped_words(text: str) -> list[str]:
    shaped = []
    for word in words_in(text.encode()):
        is_ordinary = word.isalpha() and word[1:].islower()
        if not is_ordinary and is_code_shaped(word.decode()):
            shaped.append(word.decode())
    return sorted(shaped)


def _in_span(span: str) -> Iterator[Mention]:
    """A plain word counts only if it is all that stands between the backticks."""
    typed = f"`{span}`"
    if _SETTING.fullmatch(span):
        yield Mention(Name(Kind.SETTING, span), typed)
    reference = _REFERENCE.fullmatch(span)
    if not reference:
        return
    owner, separator, word, call = reference.groups()
    if is_code_shaped(word):
        return
    if not owner:
        yield Mention(Name(Kind.WORD, word), typed)
    elif call or separator == "::":  # Without either, `state.rs` is as likely a file.
        yield Mention(Name(Kind.MEMBER, word, owner), f"{owner}{separator}{word}")


def _values_of(word: str, text: str) -> Iterator[Mention]:
    end = text.find(word) + len(word)
    while end >= len(word):
        if value := value_after(Kind.VALUE, text, end):
            yield Mention(Name(Kind.VALUE, word, value), word)
        end = text.find(word, end) + len(word)
