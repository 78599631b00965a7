"""The places where one file breaks one guard."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pensieve_docs.guards.guard import Guard
from pensieve_docs.system import utf8

_ALLOW = "pensieve:allow"
_ALLOWANCE = re.compile(rf"{_ALLOW}[ \t]++(?P<name>[^:：\n]{{1,300}}+)[:：]?(?P<reason>.*)")
_DATE = re.compile(r"^\d{4}-\d\d-\d\d-")
_WORD = re.compile(r"\w")
_BINARY_PROBE_BYTES = 8000  # As far as git looks for a NUL.
_QUOTED_CHARACTERS = 120  # A minified file is one line.


class Breach(NamedTuple):
    guard: Guard
    path: str
    line: int
    text: str = ""  # The line, masked. Empty if the whole file is at fault.
    repeat: int = 0  # How many breaches above it in the file have the same text.

    @property
    def key(self) -> str:
        return self.guard.key

    @property
    def subject(self) -> str:
        """Tells it from the note's other breaches, however the lines around it shift."""
        subject = f"{self.path}: {self.text or self.guard}"
        return f"{subject} ({self.repeat + 1})" if self.repeat else subject

    @property
    def message(self) -> str:
        match self.guard.kind:
            case "require":
                fault = f"No line of this file matches `{self.guard.pattern}`, which breaks"
            case "forbid_file":
                fault = "This file breaks"
            case _:
                fault = "This line breaks"
        return f'{fault} `{self.key}`: "{self.guard.message}"'

    @property
    def fix(self) -> str:
        name = self.key.rpartition("/")[2]
        place = "on this line or the one above" if self.text else "in the file"
        return (
            f"Fix the code; or allow it with the comment `{_ALLOW} {name}: REASON` {place}; "
            f"or supersede `{self.key}` with a new decision."
        )


def require_valid_pattern(guard: Guard) -> None:
    """Raises `GuardError` for what is wrong whatever the files hold."""
    # Here and below, each engine is imported only for a guard that needs it.
    if guard.kind == "forbid_code":
        from pensieve_docs.guards import syntax

        syntax.require_installed()
    elif guard.kind != "forbid_file":
        from pensieve_docs.guards import expressions

        expressions.require_valid(guard.pattern)


def can_break(guard: Guard, path: str, data: bytes) -> bool:
    """Whether the guard can judge a file that it covers."""
    if guard.kind == "forbid_file":
        return True
    if _is_binary(data):
        return False
    if guard.kind == "forbid_code":
        from pensieve_docs.guards import syntax

        return syntax.can_check(guard.pattern, path)
    return True


def breaches_in(guard: Guard, path: str, data: bytes) -> list[Breach]:
    """The breaches in a file that the guard covers, less those that a comment allows."""
    if not can_break(guard, path, data):
        return []
    text = utf8.text_of(data)
    if guard.kind in ("forbid", "forbid_code"):
        return _forbidden_lines(guard, path, text)
    if guard.kind == "require" and any(_matching_lines(guard, path, text)):
        return []
    return [] if _allows(text, guard.key) else [Breach(guard, path, 1)]


def beyond(breaches: Sequence[Breach], old_data: bytes | None) -> list[Breach]:
    """Of one guard's breaches in one file, those that the file's earlier content lacked."""
    if not breaches or old_data is None:
        return list(breaches)
    earlier = breaches_in(breaches[0].guard, breaches[0].path, old_data)
    counts = Counter(breach.text for breach in earlier)
    return [breach for breach in breaches if breach.repeat >= counts[breach.text]]


def _is_binary(data: bytes) -> bool:
    return b"\0" in data[:_BINARY_PROBE_BYTES]


def _matching_lines(guard: Guard, path: str, text: str) -> Iterable[int]:
    if guard.kind == "forbid_code":
        from pensieve_docs.guards import syntax

        return syntax.matching_lines(guard.pattern, path, text)
    from pensieve_docs.guards import expressions

    return expressions.matching_lines(guard.pattern, text)


def _forbidden_lines(guard: Guard, path: str, text: str) -> list[Breach]:
    numbers = list(_matching_lines(guard, path, text))
    if not numbers:
        return []
    from pensieve_docs.text import credentials

    lines = ["", *credentials.mask(text).split("\n")]  # Numbered from 1, and each has one above.
    matched = set(numbers)
    seen = Counter[str]()
    breaches = []
    for number in numbers:
        above = lines[number - 1]
        # A comment at the end of a breach excuses that one, and not the next one too.
        is_spent = number - 1 in matched and _WORD.search(above.partition(_ALLOW)[0])
        if _allows(lines[number], guard.key) or (not is_spent and _allows(above, guard.key)):
            continue
        quoted = " ".join(lines[number].split())[:_QUOTED_CHARACTERS]
        breaches.append(Breach(guard, path, number, quoted, seen[quoted]))
        seen[quoted] += 1
    return breaches


def _allows(text: str, key: str) -> bool:
    """Whether `text` holds a comment that names the note and gives a reason."""
    if _ALLOW not in text:
        return False
    name = key.rpartition("/")[2]
    names = key, name, _DATE.sub("", name)
    for allowance in _ALLOWANCE.finditer(text):
        named = allowance["name"].strip().strip("[]`").removesuffix(".md")
        # The `*/` or `-->` that closes a comment is no reason.
        if named in names and _WORD.search(allowance["reason"]):
            return True
    return False
