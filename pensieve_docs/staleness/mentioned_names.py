"""What a note's text names besides files: identifiers, flags, settings, dependencies and values.

Looking like a name is enough here. What the repository never had is dropped later.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum, auto
from itertools import filterfalse
from typing import NamedTuple

from pensieve_docs.corpus import Corpus, Note, hidden_text
from pensieve_docs.schema import SCHEMA
from pensieve_docs.staleness import note_cache
from pensieve_docs.staleness.cited_paths import Cited, paths_in
from pensieve_docs.text import lazy_re


class NameKind(StrEnum):
    IDENTIFIER = auto()  # Shaped like code, and in backticks: `RetryPolicy`, `max_retries`.
    WORD = auto()  # Only one of the two, and so more easily a coincidence: `Engine`, RetryPolicy.
    MEMBER = auto()  # `engine.shutdown()`. The detail is the owner.
    SYMBOL = auto()  # `verify` in `src/auth.rs`. The detail is that path.
    NEAR_FILE = auto()  # The same, where only its line or its heading gives the file.
    SETTING = auto()  # `max-retries`, `@scope/package`.
    TARGET = auto()  # `make ship`. The detail is the runner: make, just or npm.
    COMMAND = auto()  # `shop refund`. The detail is the program.
    FLAG = auto()  # --dry-run
    VALUE = auto()  # MAX_RETRIES = 3. The detail is the value.
    VERSION = auto()  # React 18. The detail is the version.


class Name(NamedTuple):
    kind: NameKind
    text: str
    detail: str = ""

    @property
    def subject(self) -> str:
        """How a finding calls it."""
        return f"{self.detail}.{self.text}" if self.kind is NameKind.MEMBER else self.text

    @property
    def is_valued(self) -> bool:
        return self.kind in (NameKind.VALUE, NameKind.VERSION)

    @property
    def may_have_namesakes(self) -> bool:
        """Whether it looks like a function or a type, which a mere string does not keep alive."""
        is_plain = self.kind in (NameKind.IDENTIFIER, NameKind.WORD)
        return is_plain and not self.text.isupper() and is_code_shaped(self.text)


class NameMention(NamedTuple):
    name: Name
    typed: str  # What to search the note for.


Mentions = Mapping[Note, Sequence[NameMention]]

_SHORTEST = 3  # Shorter names are everywhere, in code and in prose.
_LONGEST = 100
_MOST_WORDS = 2000  # Of one note. Each costs a search of its text, and more is a dump of data.

_WORD_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_SPACED = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256))

_NAME = r"[A-Za-z_][A-Za-z0-9_]{0,99}+"
_CODE_SHAPE = lazy_re.compile(
    r"[A-Za-z0-9]_+[A-Za-z0-9]|[a-z][0-9]*[A-Z]|[A-Z]{2}[a-z]{2}|^_+[A-Za-z]"
)
_SPAN = lazy_re.compile(r"`([^`\n]{1,400}+)`")
_REFERENCE = lazy_re.compile(
    rf"[@$]?(?:(?:{_NAME}(?:\.|::))*?({_NAME})(\.|::))?({_NAME})!?(\(.*\))?"
)
# A heading, or one with code.
_TELLING_LINE = lazy_re.compile(r"^(?:#+ |[^`\n]*+`).*", re.MULTILINE)
SOURCE_ENDING = r"\.(?:py|rs|go|[jt]sx?|java|kt|rb|cs|c|cpp|php|swift|sh)"
_SOURCE_FILE = lazy_re.compile(rf"{SOURCE_ENDING}$")
_METHOD_CALL = lazy_re.compile(rf"\.({_NAME})\(")
_WORD_BACKWARDS = lazy_re.compile(r"\w[\w-]*[A-Za-z_]", re.ASCII)
_DASHED = lazy_re.compile(r"[a-z][a-z0-9]*(?:-[a-z0-9]+)+")
_PACKAGE = lazy_re.compile(
    r"@[a-z][\w.-]*/[\w.-]+|[a-z]+\.(?:com|org|in|io|dev)/[\w./-]+", re.ASCII
)
_RUNNERS = {"make": "make", "just": "just"} | {
    f"{program} run": "npm" for program in ("npm", "pnpm", "yarn", "bun")
}
# What follows a target shows that it is a command, and not a sentence that opens with "make".
_TARGET = r"([A-Za-z][\w:-]{0,99}+)(?=`| *$| +(?:[-#&|]|\w+=))"
_SHELL_BLOCK = lazy_re.compile(r"```(?:sh|bash|zsh|shell|console)\s([^`]*+)")
_COMMAND_WORD = r"([a-z][a-z0-9-]*+)(?!\S)"
_COMMAND = lazy_re.compile(
    rf"[\s$]*+(?:uv run |npx )?{_COMMAND_WORD} {_COMMAND_WORD}(?: {_COMMAND_WORD})?"
)
_FLAG = lazy_re.compile(r"--(?<![\w-]--)[a-z][a-z0-9]++(?>(?:-[a-z0-9]++)*)", re.ASCII)

_DECIMAL = r"-?\d++(?>(?:[_,]\d{3}(?!\d))*)(?:\.\d++)?(?:e-?\d{1,2}\b)?"
_IN_OTHER_BASE = r"0x[0-9a-fA-F][0-9a-fA-F_]{0,20}|0o[0-7]{1,20}|0b[01]{1,64}"
NUMBER = f"{_IN_OTHER_BASE}|{_DECIMAL}"
_PRODUCT = r"\d[\d_]{0,20}+(?:[ ]?\*[ ]?\d[\d_]{0,20}+){1,8}(?![.\w])"  # 24 * 60 * 60
LITERAL = rf"""{_PRODUCT}|{NUMBER}|"[^"\n]{{1,80}}"|'[^'\n]{{1,80}}'|[Tt]rue\b|[Ff]alse\b"""
_CONNECTOR = (
    r"[=＝:：(（|,]|(?:is|of|to|set|defaults?|currently|now)\b"
    r"|的?(?:默认值?|值)|设置?为|等于|为|是"
)
_VALUE_AFTER = lazy_re.compile(
    rf"""(?::\ ?[&\w.\[\]]+(?=\ ?=))?     # A type.
    (?:[`*\s]*+(?:{_CONNECTOR})){{1,4}}[`*\s]*+
    ({LITERAL})(?!\.\d|\s?[-+*/<]\s?\d)   # The whole value, not the start of a sum or a version.
    """,
    re.VERBOSE,
)
_VERSION_AFTER = lazy_re.compile(
    r"[`*]*+[ @]\(?v?(\d{1,3}(?:\.\d{1,3})?)"
    r"(?![\d+%-]|\.\d+\+| or | and |[\d.`*]* ?(?:→|->|=>|to `?v?\d))"  # Not a range or a change.
)
_NUMBER_AFTER_SPACE = lazy_re.compile(r"[ @]\(?v?\d")


def names_mentioned_by(corpus: Corpus, notes: Sequence[Note], cited: Cited) -> Mentions:
    """Return the names in each of `notes`, with those that it places in a file."""

    def compute(note: Note) -> list[NameMention]:
        return _mentions_in(hidden_text.uncommented(corpus.body(note)))[: SCHEMA.limits.links]

    found = note_cache.per_note(corpus, "mentions", notes, compute, NameMention)
    for note, own in cited.items():
        placed = [each for each in own if each.symbol]
        if placed:
            symbols = [
                NameMention(Name(NameKind.SYMBOL, c.symbol, c.path), c.symbol) for c in placed
            ]
            found[note] = [*symbols, *found.get(note, ())]
    return found


def distinct_names(mentioned: Mentions) -> list[Name]:
    return list(dict.fromkeys(each.name for own in mentioned.values() for each in own))


def narrowed_to(mentioned: Mentions, names: set[Name]) -> dict[Note, list[NameMention]]:
    """Keep only the mentions of `names`, and the notes that have one."""
    kept = {}
    for note, own in mentioned.items():
        if wanted := [each for each in own if each.name in names]:
            kept[note] = wanted
    return kept


def words_in(content: bytes) -> set[bytes]:
    """Split into runs of ASCII letters, digits and `_`, ten times as fast as any pattern."""
    return set(content.translate(_SPACED).split())


def is_code_shaped(word: str) -> bool:
    return bool(_CODE_SHAPE.search(word)) and not word[0].isdigit()


def plain_value(literal: str) -> str:
    """Spell a value in one way, so that `10_000`, `"10000"`, `1e4` and `100 * 100` are equal."""
    value = literal.strip("\"'")
    if re.fullmatch(_PRODUCT, value):
        return str(math.prod(map(int, value.replace("_", "").split("*"))))
    if re.fullmatch(_IN_OTHER_BASE, value):
        return str(int(value.replace("_", ""), 0))
    if re.fullmatch(_DECIMAL, value):
        digits = re.sub(r"[_,]", "", value)
        if "e" in digits:
            digits = str(float(digits))
        return re.sub(r"\.0+$", "", digits)
    return value.lower() if value in ("True", "False") else value


def value_after(kind: NameKind, text: str, position: int) -> str | None:
    """Return the value or version that `text` gives to the name that ends at `position`."""
    if kind is NameKind.VERSION:
        match = _VERSION_AFTER.match(text, position)
        return match[1] if match else None
    match = _VALUE_AFTER.match(text, position)
    return plain_value(match[1]) if match else None


def _mentions_in(text: str) -> list[NameMention]:
    """List each name once, in an order that depends on the text alone."""
    spans = list(dict.fromkeys(_SPAN.findall(text)))
    ticked = words_in(" ".join(spans).encode())
    found: list[NameMention] = []
    for span in spans:
        found += _in_span(span)
    for word in code_shaped_words(text)[:_MOST_WORDS]:
        kind = NameKind.IDENTIFIER if word.encode() in ticked else NameKind.WORD
        found.append(NameMention(Name(kind, word), word))
        found += _values_of(word, text)
    found += (NameMention(Name(NameKind.FLAG, flag), flag) for flag in _FLAG.findall(text))
    found += _method_calls(text)
    found += _versions(text)
    found += _targets(text)
    found += _commands(spans, text)
    found += _near_files(text)
    return [each for each in dict.fromkeys(found) if _SHORTEST <= len(each.name.text) <= _LONGEST]


def code_shaped_words(text: str) -> list[str]:
    """List the words of a text that look like identifiers, in the order of the alphabet."""
    words = words_in(text.encode(errors="replace"))
    # Nearly all are in lower case or capitalised, and these filters run at the speed of C.
    unusual = set(filterfalse(bytes.istitle, filterfalse(bytes.islower, words)))
    unusual.update(filterfalse(bytes.isalpha, words))  # `max_idle`, and `Base64Reader`.
    return sorted(filter(is_code_shaped, map(bytes.decode, unusual)))


def _method_calls(text: str) -> Iterator[NameMention]:
    for match in _METHOD_CALL.finditer(text):
        owner, method = _word_before(text, match.start()), match[1]
        if owner and owner not in ("self", "this", "cls") and not is_code_shaped(method):
            yield NameMention(Name(NameKind.MEMBER, method, owner), f"{owner}.{method}")


def _versions(text: str) -> Iterator[NameMention]:
    for match in _NUMBER_AFTER_SPACE.finditer(text):
        end = match.start()
        while end and text[end - 1] in "`*":
            end -= 1
        package = _word_before(text, end)
        if package and (version := value_after(NameKind.VERSION, text, end)):
            yield NameMention(Name(NameKind.VERSION, package, version), package)


def _targets(text: str) -> Iterator[NameMention]:
    for command, runner in _RUNNERS.items():
        if command not in text:
            continue
        for match in re.finditer(f"{command} {_TARGET}", text, re.ASCII | re.MULTILINE):
            before = text[max(0, match.start() - _LONGEST) : match.start()].rpartition("\n")[2]
            if before.endswith(("`", "&& ")) or before.strip() in ("", "$"):
                yield NameMention(Name(NameKind.TARGET, match[1], runner), match[0])


def _commands(spans: list[str], text: str) -> Iterator[NameMention]:
    lines = "".join(_SHELL_BLOCK.findall(text)).splitlines()
    for match in filter(None, map(_COMMAND.match, [*spans, *lines])):
        for group in (2, 3) if match[3] else (2,):
            typed = match.string[match.start(1) : match.end(group)]
            yield NameMention(Name(NameKind.COMMAND, match[group], match[1]), typed)


def _near_files(text: str) -> Iterator[NameMention]:
    """Yield the names whose line, or else whose heading, cites just one file of code."""
    above: set[str] = set()
    for line in _TELLING_LINE.findall(text):
        paths = set(filter(_SOURCE_FILE.search, paths_in(line))) if "." in line else set()
        if line.startswith("#"):
            above = paths
        if len(paths or above) != 1:
            continue
        [path] = paths or above
        for span in _SPAN.findall(line):
            reference = _REFERENCE.fullmatch(span)
            if reference and not reference[1] and (reference[4] or is_code_shaped(reference[3])):
                yield NameMention(Name(NameKind.NEAR_FILE, reference[3], path), reference[3])


def _word_before(text: str, position: int) -> str:
    backwards = text[max(0, position - _LONGEST) : position][::-1]
    match = _WORD_BACKWARDS.match(backwards)
    return match[0][::-1] if match else ""


def _in_span(span: str) -> Iterator[NameMention]:
    """Yield the names in a code span. A plain word counts only if it is the whole span."""
    typed = f"`{span}`"
    if _DASHED.fullmatch(span) or _PACKAGE.fullmatch(span):
        yield NameMention(Name(NameKind.SETTING, span), typed)
    elif (key := _DASHED.match(span)) and (value := value_after(NameKind.VALUE, span, key.end())):
        yield NameMention(Name(NameKind.SETTING, key[0]), typed)
        yield NameMention(Name(NameKind.VALUE, key[0], value), key[0])
    reference = _REFERENCE.fullmatch(span)
    if not reference:
        return
    owner, separator, word, call = reference.groups()
    if not owner and not is_code_shaped(word):
        yield NameMention(Name(NameKind.WORD, word), typed)
    elif owner and (call or separator == "::"):  # Without either, `state.rs` is as likely a file.
        yield NameMention(Name(NameKind.MEMBER, word, owner), f"{owner}{separator}{word}")


def _values_of(word: str, text: str) -> Iterator[NameMention]:
    end = text.find(word) + len(word)
    while end >= len(word):
        if value := value_after(NameKind.VALUE, text, end):
            yield NameMention(Name(NameKind.VALUE, word, value), word)
        end = text.find(word, end) + len(word)
