"""One guard, and how it is read from the fields that a user wrote."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple
from unicodedata import normalize

from pensieve_docs.errors import PensieveError
from pensieve_docs.text import globs

KINDS = ("forbid", "require", "forbid_code", "forbid_file")
_FIELDS = (*KINDS, "in", "except", "message")
_ESCAPED_BRACKETS = re.compile(r"\\(\[[^\\/]*)\\\]")  # `\[id\]`. Other backslashes are Windows's.
_STARS_IN_A_NAME = re.compile(r"(?<![^/])\*\*+(?=[^/*])")  # `**.js` is `**/*.js` to GitHub.
_PLACES = re.compile(r"(?:[^*?{]|\{[^*?{}]*\})*")  # What comes before the first wildcard.
_NO_PATH = re.compile(r"[,|]|^\.\.(?:/|$)|^~/")


class GuardError(PensieveError):
    """A guard cannot be checked, and so could never fail."""


class Guard(NamedTuple):
    """Plain data, which survives a round trip through JSON."""

    key: str  # Of the note that it enforces.
    kind: str  # One of KINDS.
    pattern: str  # For `forbid_file`, a glob.
    within: Sequence[str]  # Globs, each of which must match some file.
    excepted: Sequence[str]
    message: str  # The guard's own, else the note's conclusion.
    path: str  # Where it is written: the note, or config.toml.
    line: int

    def __str__(self) -> str:
        return f"{self.kind}: {self.pattern}"

    @property
    def scope(self) -> tuple[object, ...]:
        """What decides which files it covers."""
        forbidden = self.pattern if self.kind == "forbid_file" else ""
        return tuple(self.within), tuple(self.excepted), forbidden

    @property
    def rule(self) -> tuple[object, ...]:
        """What it asks of the code. That stays the same if its note is edited or moved."""
        return self.kind, self.pattern, self.scope

    def covers(self, path: str) -> bool:
        return any_covers(self.within, path) and not self.leaves_out(path)

    def leaves_out(self, path: str) -> bool:
        """Tell whether a path that is within the guard's `in` is none of its business after all."""
        if self.kind == "forbid_file" and not any_covers([self.pattern], path):
            return True
        return any_covers(self.excepted, path)

    def names(self, path: str) -> bool:
        """Tell whether `in` asks for this file by its name or type, and not just by its folder."""
        name = path.rpartition("/")[2]
        for glob in self.within:
            for pattern in _choices(glob):
                last = pattern.rpartition("/")[2]
                is_specific = last != "." and not last.endswith("*")
                if is_specific and any_covers([last], name) and any_covers([pattern], path):
                    return True
        return False


def any_covers(patterns: Sequence[str], path: str) -> bool:
    """Tell whether one of a guard's globs covers the path. `*.sql` also covers `A.SQL`."""
    for glob in patterns:
        for pattern in _choices(glob):
            for spelling in _spellings(path):
                if globs.covers(pattern, spelling):
                    return True
    return False


def _spellings(path: str) -> tuple[str, ...]:
    path = normalize("NFC", path)
    stem, dot, extension = path.rpartition(".")
    if not dot or "/" in extension or extension.islower():
        return (path,)
    return path, f"{stem}.{extension.lower()}"


@cache
def _choices(glob: str) -> list[str]:
    return [posixpath.normpath(each).lstrip("/") or "." for each in globs.expanded(glob)]


def read_guards(fields: object, *, key: str, conclusion: str, path: str, line: int) -> list[Guard]:
    """Return a guard for each pattern in one item of `guards`. May raise `GuardError`."""
    if not isinstance(fields, Mapping):
        remedy = "Write it as `- forbid: 'PATTERN'`, and below that, indented, `in: ['GLOB']`."
        raise GuardError("A guard is not a set of fields.", remedy)
    _require_known_fields(fields)
    within, excepted = _globs(fields, "in"), tuple(_globs(fields, "except"))
    message = " ".join(" ".join(_texts(fields, "message")).split()) or conclusion

    guards = []
    for kind in KINDS:
        for pattern in _patterns(fields, kind):
            if not within and kind != "forbid_file":
                remedy = "Say which files it is about, as in `in: ['src/**']`."
                raise GuardError(f"The guard `{kind}: {pattern}` has no `in`.", remedy)
            if within and kind == "forbid_file":
                _require_overlap(pattern, within)
            scope = tuple(within or [pattern])
            guards.append(Guard(key, kind, pattern, scope, excepted, message, path, line))
    if not guards:
        raise GuardError("A guard has no pattern.", f"Give it one of: {', '.join(KINDS)}.")
    return guards


def _require_overlap(forbidden: str, within: Sequence[str]) -> None:
    """Raise `GuardError` if no path can match both `forbid_file` and `in`.

    `*.js` in `src` reads well, but both start at the root, so no path can match the two.
    """
    top = forbidden.partition("/")[0]
    for pattern in within:
        folder = pattern.partition("/")[0]
        if folder == "." or "{" in folder or globs.is_glob(folder) or globs.covers(top, folder):
            return
    raise GuardError(
        f"The guard `forbid_file: {forbidden}` could never fail: no such file can be in its `in`.",
        f"Globs start at the project's root. For any folder, write `**/{forbidden}`.",
    )


def _require_known_fields(fields: Mapping[str, object]) -> None:
    for name in fields:
        if name not in _FIELDS:
            remedy = f"Use only these: {', '.join(_FIELDS)}."
            raise GuardError(f"`{name}` is not a field of a guard.", remedy)


def _patterns(fields: Mapping[str, object], kind: str) -> list[str]:
    if kind == "forbid_file":
        return _forbidden_files(fields)
    if kind not in fields:
        return []
    pattern = fields[kind]
    # YAML reads an unquoted `[^ -~]` as a list, so a list is never taken for several patterns.
    if not isinstance(pattern, str) or not pattern.strip():
        remedy = "Give one pattern, in single quotes."
        raise GuardError(f"A guard's `{kind}` is empty, or is not text.", remedy)
    if "\b" in pattern:
        raise GuardError(
            f"A guard's `{kind}` holds a backspace, which is what `\\b` means in double quotes.",
            "Put the pattern in single quotes.",
        )
    return [normalize("NFC", pattern.strip("\n"))]


def _forbidden_files(fields: Mapping[str, object]) -> list[str]:
    """Return the globs of `forbid_file`. They should match nothing, so no slip would show."""
    patterns = []
    for glob in _globs(fields, "forbid_file"):
        patterns += _choices(glob)
    for pattern in patterns:
        if _NO_PATH.search(pattern):
            raise GuardError(
                f"The guard `forbid_file: {pattern}` could never fail: it is not one glob inside "
                "the project.",
                "Write several as a list, or as `*.{a,b}`. For a `,` or `|` in a name, write `?`.",
            )
    return patterns


def _globs(fields: Mapping[str, object], name: str) -> list[str]:
    """Return a field's globs from the project's root.

    `{src,lib}/**` names two places, and becomes two globs. `*.{ts,tsx}` stays one: it is no fault
    if a project has only one of the two.
    """
    patterns = []
    for typed in _texts(fields, name):
        glob = normalize("NFC", typed.strip())
        if glob.startswith("!"):
            remedy = "List what the guard leaves out under `except`, without the `!`."
            raise GuardError(f"A guard's `{name}` cannot negate a glob, as `{typed}` does.", remedy)
        if len(_choices(glob)) == globs.MOST_EXPANSIONS:
            raise GuardError(f"`{typed}` has too many choices.", "Use wildcards in their place.")
        glob = _ESCAPED_BRACKETS.sub(r"\1]", glob).replace("\\", "/")
        glob = _STARS_IN_A_NAME.sub("**/*", glob)
        places = _PLACES.match(glob)
        assert places
        for place in globs.expanded(places[0]):
            patterns.append(posixpath.normpath(place + glob[places.end() :]).lstrip("/") or ".")
    return patterns


def _texts(fields: Mapping[str, object], name: str) -> list[str]:
    value = fields.get(name) or []
    texts = []
    for item in value if isinstance(value, list) else [value]:
        if not isinstance(item, str) or not item.strip():
            raise GuardError(f"A guard's `{name}` is not text.", "Put each value in single quotes.")
        texts.append(item)
    return texts
