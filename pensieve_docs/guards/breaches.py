"""What one file makes of its guards: where it breaks them, and which cannot check it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize

from pensieve_docs.guards.allow_comments import (
    ALLOW,
    AllowComment,
    find_allow_comments,
    lexer_for,
    names_for,
)
from pensieve_docs.guards.guard import Guard
from pensieve_docs.system import utf8

PROBE_BYTES = 8000  # As far as git looks for a NUL.
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x1a]")
_QUOTED_CHARACTERS = 120  # A minified file is one line.
_TO_UTF8 = "Save it as UTF-8"

_Span = tuple[int, int]  # The first and last line of a match.


class Breach(NamedTuple):
    """A place where the code does not obey a guard."""

    guard: Guard
    path: str
    line: int
    text: str = ""  # The line, masked. Empty if the whole file is at fault.
    repeat: int = 0  # How many breaches above it in the file have the same text.
    reason: str = ""  # What the comment that allows it says, masked.

    @property
    def key(self) -> str:
        return self.guard.key

    @property
    def subject(self) -> str:
        """What tells it from the note's other breaches, however the lines around it shift."""
        subject = f"{self.path}: {self.text or self.guard}"
        return without_code(f"{subject} ({self.repeat + 1})" if self.repeat else subject)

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
            f"Fix the code; or allow it with the comment `{ALLOW} {name}: REASON` {place}; "
            "or supersede the note with a new decision."
        )


class Unread(NamedTuple):
    """A file that a guard should check, and cannot."""

    guard: Guard
    path: str
    cause: str
    remedy: str  # What to do, if not to leave the file out. It has no full stop.


class Verdict(NamedTuple):
    """What checking some files against guards has found."""

    breaches: list[Breach]
    allowed: list[Breach]  # By a comment.
    unread: list[Unread]


def without_code(subject: str) -> str:
    """Replace the line in `path: line` with a short digest, since any line may hold a password."""
    path, _, line = subject.partition(": ")
    import hashlib  # Only for a breach: loading OpenSSL would slow every silent hook.

    return f"{path}: {hashlib.sha256(line.encode(errors='replace')).hexdigest()[:8]}"


def require_valid_pattern(guard: Guard) -> None:
    """Raise `GuardError` for what is wrong whatever the files hold."""
    # Here and below, each engine is imported only for a guard that needs it.
    if guard.kind == "forbid_code":
        from pensieve_docs.guards import syntax

        syntax.require_installed()
    elif guard.kind != "forbid_file":
        from pensieve_docs.guards import expressions

        expressions.require_valid(guard.pattern)


def is_binary(data: bytes) -> bool:
    if data.startswith(utf8.UTF16_BOMS):
        return "\0" in utf8.text_of(data[:PROBE_BYTES])
    return b"\0" in data[:PROBE_BYTES]


def can_break(guard: Guard, path: str, data: bytes) -> bool:
    """Tell whether a file of this kind could break the guard, which covers it."""
    if is_binary(data):
        return False
    if guard.kind == "forbid_code":
        from pensieve_docs.guards import syntax

        return syntax.is_code_in(guard.pattern, path, utf8.text_of(data))
    return True


def check_file(guards: Sequence[Guard], path: str, data: bytes) -> Verdict:
    """Check a file against the guards that cover it. It is decoded and parsed once at most."""
    check = _FileCheck(path, data)
    check.run(guards)
    return check.verdict


def added_breaches(
    breaches: Iterable[Breach], earlier: Iterable[Breach], moved: Mapping[str, str] | None = None
) -> list[Breach]:
    """Return the breaches that `earlier` ones do not account for. `moved` has files' old paths."""
    counts = Counter((each.path, each.key, str(each.guard), each.text) for each in earlier)
    added = []
    for each in breaches:
        old_path = (moved or {}).get(each.path, each.path)
        if each.repeat >= counts[old_path, each.key, str(each.guard), each.text]:
            added.append(each)
    return added


class _FileCheck:
    def __init__(self, path: str, data: bytes) -> None:
        self.verdict = Verdict([], [], [])
        self._path = path
        self._data = data
        self._is_binary = is_binary(data)

    def run(self, guards: Sequence[Guard]) -> None:
        readers = [each for each in guards if each.kind != "forbid_file" and self._can_read(each)]
        matches = self._match_expressions(readers) + self._match_code(readers)
        for guard, spans in matches:
            if guard.kind == "require" and not spans:
                self._blame_file(guard)
            elif guard.kind != "require" and spans:
                of_note = [each for other, own in matches if other.key == guard.key for each in own]
                self._blame_lines(guard, spans, of_note)
        for guard in guards:
            if guard.kind == "forbid_file":
                self._blame_file(guard)

    @cached_property
    def _text(self) -> str:
        text = "" if self._is_binary else utf8.text_of(self._data)
        # Among LFs, a lone CR ends no line for git, and so must not shift our numbers.
        return text if "\n" in text else text.replace("\r", "\n")

    @cached_property
    def _composed(self) -> str:
        """The text with its accents spelled as those of the patterns are."""
        return normalize("NFC", self._text)

    @cached_property
    def _masked_lines(self) -> list[str]:
        from pensieve_docs.text import credentials

        # Stored baselines hold digests of lines that were masked in just this way.
        return credentials.find_and_mask(self._text, names_too=True)[0].split("\n")

    @cached_property
    def _comments(self) -> list[AllowComment]:
        return find_allow_comments(self._path, self._composed)

    @cached_property
    def _is_in_another_encoding(self) -> bool:
        return self._text.count("\ufffd") > self._data.count("\ufffd".encode())

    def _can_read(self, guard: Guard) -> bool:
        """Tell whether the guard can read the file's bytes. If it should and cannot, note why."""
        if self._is_binary:
            is_text = not _CONTROL.search(self._data, 0, PROBE_BYTES) and lexer_for(self._path)
            if is_text or guard.names(self._path):
                self._give_up(guard, "it holds NUL bytes, as a binary file does", _TO_UTF8)
            return False
        if self._is_in_another_encoding:
            from pensieve_docs.guards import expressions

            if expressions.needs_unicode(guard.pattern):
                self._give_up(guard, "it is not UTF-8, and the pattern is not ASCII", _TO_UTF8)
                return False
        return True

    def _match_expressions(self, guards: list[Guard]) -> list[tuple[Guard, list[_Span]]]:
        matches = []
        for guard in guards:
            if guard.kind != "forbid_code":
                from pensieve_docs.guards import expressions

                lines = expressions.matching_lines(guard.pattern, self._composed)
                matches.append((guard, [(line, line) for line in lines]))
        return matches

    def _match_code(self, guards: list[Guard]) -> list[tuple[Guard, list[_Span]]]:
        guards = [guard for guard in guards if guard.kind == "forbid_code"]
        if not guards:
            return []
        from pensieve_docs.guards import languages, syntax

        if not languages.parts_of(self._path, self._text):
            is_program = languages.is_other_program(self._path)
            for guard in guards:
                may_match = is_program and syntax.has_words(guard.pattern, self._text)
                if may_match or guard.names(self._path):
                    cause = "`forbid_code` does not know its language"
                    self._give_up(guard, cause, "Use `forbid` for it")
            return []
        patterns = list(dict.fromkeys(guard.pattern for guard in guards))
        found = syntax.find_matches(patterns, self._path, self._composed)
        for guard in guards:
            if line := found.unparsed.get(guard.pattern):
                cause = f"ast-grep cannot parse line {line}"
                self._give_up(guard, cause, "Correct the code, use `forbid` for it")
        return [(guard, found.spans.get(guard.pattern, [])) for guard in guards]

    def _give_up(self, guard: Guard, cause: str, remedy: str) -> None:
        self.verdict.unread.append(Unread(guard, self._path, cause, remedy))

    def _blame_file(self, guard: Guard) -> None:
        comments = [each for each in self._comments if each.name in names_for(guard.key)]
        self._add(Breach(guard, self._path, 1), comments)

    def _blame_lines(self, guard: Guard, spans: list[_Span], of_note: list[_Span]) -> None:
        """Add a breach for each line on which a match starts. `of_note` has all of its note's."""
        own = [each for each in self._comments if each.name in names_for(guard.key)]
        # A comment at the end of a breach excuses that one, and not the next one too.
        ends = {last for _, last in of_note}
        unspent = [each for each in own if each.is_alone or each.line not in ends]
        seen = Counter[str]()
        for first, last in dict(sorted(spans)).items():
            comments = [each for each in own if first <= each.line <= last]
            if first == last and any(each.is_alone for each in comments):
                continue  # The comment's own words have matched.
            comments += [each for each in unspent if each.line == first - 1]
            quoted = " ".join(self._masked_lines[first - 1].split())[:_QUOTED_CHARACTERS]
            self._add(Breach(guard, self._path, first, quoted, seen[quoted]), comments)
            seen[quoted] += not comments

    def _add(self, breach: Breach, comments: list[AllowComment]) -> None:
        if comments:
            from pensieve_docs.text import credentials

            reason = credentials.mask_code(comments[0].reason)
            self.verdict.allowed.append(breach._replace(reason=reason))
        else:
            self.verdict.breaches.append(breach)
