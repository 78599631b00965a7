"""One guard, and how it is read from the fields that a user wrote."""

import posixpath
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pensieve_docs.errors import PensieveError
from pensieve_docs.text import globs

KINDS = ("forbid", "require", "forbid_code", "forbid_file")
_FIELDS = (*KINDS, "in", "except", "message")


class GuardError(PensieveError):
    """A guard cannot be checked, and so could never fail."""


class Guard(NamedTuple):
    """Plain data, which survives a round trip through JSON."""

    key: str  # Of the note that it enforces.
    kind: str  # One of KINDS.
    pattern: str  # For `forbid_file`, a glob.
    within: Sequence[str]
    excepted: Sequence[str]
    message: str  # The guard's own, else the note's conclusion.
    path: str  # Where it is written: the note, or config.toml.
    line: int

    def __str__(self) -> str:
        return f"{self.kind}: {self.pattern}"

    def covers(self, path: str) -> bool:
        return _any_covers(self.within, path) and not self.leaves_out(path)

    def leaves_out(self, path: str) -> bool:
        """Whether a path that is within the guard's `in` is none of its business after all."""
        if self.kind == "forbid_file" and not globs.covers(self.pattern, path):
            return True
        return _any_covers(self.excepted, path)


def read_guards(fields: object, *, key: str, conclusion: str, path: str, line: int) -> list[Guard]:
    """A guard for each pattern in one item of `guards`. May raise `GuardError`."""
    if not isinstance(fields, Mapping):
        remedy = "Write it as `- forbid: 'PATTERN'`, and below that, indented, `in: ['GLOB']`."
        raise GuardError("A guard is not a set of fields.", remedy)
    _require_known_fields(fields)
    within, excepted = _globs(fields, "in"), _globs(fields, "except")
    message = " ".join(" ".join(_texts(fields, "message")).split()) or conclusion

    guards = []
    for kind in KINDS:
        for pattern in _patterns(fields, kind):
            if not within and kind != "forbid_file":
                remedy = "Say which files it is about, as in `in: ['src/**']`."
                raise GuardError(f"The guard `{kind}: {pattern}` has no `in`.", remedy)
            if within and kind == "forbid_file":
                _require_overlap(pattern, within)
            scope = within or [pattern]
            guards.append(Guard(key, kind, pattern, scope, excepted, message, path, line))
    if not guards:
        raise GuardError("A guard has no pattern.", f"Give it one of: {', '.join(KINDS)}.")
    return guards


def _any_covers(patterns: Sequence[str], path: str) -> bool:
    return any(globs.covers(pattern, path) for pattern in patterns)


def _require_overlap(forbidden: str, within: Sequence[str]) -> None:
    """`*.js` in `src` reads well, but both start at the root, so no path can match the two."""
    top = forbidden.partition("/")[0]
    for pattern in within:
        folder = pattern.partition("/")[0]
        if folder == "." or globs.is_glob(folder) or globs.covers(top, folder):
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
        return _globs(fields, kind)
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
    return [pattern.strip("\n")]


def _globs(fields: Mapping[str, object], name: str) -> list[str]:
    patterns = []
    for typed in _texts(fields, name):
        if typed.startswith("!"):
            remedy = "List what the guard leaves out under `except`, without the `!`."
            raise GuardError(f"A guard's `{name}` cannot negate a glob, as `{typed}` does.", remedy)
        from_root = posixpath.normpath(typed.strip().replace("\\", "/")).lstrip("/")
        patterns += globs.expanded(from_root or ".")
    return patterns


def _texts(fields: Mapping[str, object], name: str) -> list[str]:
    value = fields.get(name) or []
    texts = []
    for item in value if isinstance(value, list) else [value]:
        if not isinstance(item, str) or not item.strip():
            raise GuardError(f"A guard's `{name}` is not text.", "Put each value in single quotes.")
        texts.append(item)
    return texts
