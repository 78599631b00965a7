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
ACTION_KINDS = ("forbid_command", "forbid_edit", "require_command")
ALL_KINDS = (*KINDS, *ACTION_KINDS)
FINISH = "finish"  # As `before`, the end of a turn.
FIELDS = (*ALL_KINDS, "in", "except", "before", "once", "message")
_OF_FILES = ("forbid_file", "forbid_edit")  # Their patterns are globs.
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_MOST_COMMANDS = 100  # That the braces of one pattern make. Each is tried before a tool call.
# These four are compiled on first use: a hook needs none of them.
_ESCAPED_BRACKETS = r"\\(\[[^\\/]*)\\\]"  # `\[id\]`. Other backslashes are Windows's.
_STARS_IN_A_NAME = r"(?<![^/])\*\*+(?=[^/*])"  # `**.js` is `**/*.js` to GitHub.
_PLACES = r"(?:[^*?{]|\{[^*?{}]*\})*"  # What comes before the first wildcard.
_NO_PATH = r"[,|]|^\.\.(?:/|$)|^~/"


class GuardError(PensieveError):
    """A guard cannot be checked, and so could never fail."""


class Guard(NamedTuple):
    """Plain data, which survives a round trip through JSON."""

    key: str  # Of the note that it enforces.
    kind: str  # One of ALL_KINDS.
    pattern: str  # For `forbid_file` and `forbid_edit`, a glob.
    within: Sequence[str]  # Globs, each of which must match some file.
    excepted: Sequence[str]  # Globs or, for `forbid_command`, commands.
    message: str  # The guard's own, else the note's conclusion.
    path: str  # Where it is written: the note, or config.toml.
    line: int
    # Only a guard on actions has the rest.
    before: str = ""  # For `require_command`: a command, or FINISH.
    once: bool = False
    conclusion: str = ""

    def __str__(self) -> str:
        return f"{self.kind}: {self.pattern}"

    @property
    def scope(self) -> tuple[object, ...]:
        """What decides which files it covers."""
        forbidden = self.pattern if self.kind in _OF_FILES else ""
        return tuple(self.within), tuple(self.excepted), forbidden

    @property
    def rule(self) -> tuple[object, ...]:
        """What it asks of the code. That stays the same if its note is edited or moved."""
        return self.kind, self.pattern, self.scope, self.before

    def covers(self, path: str) -> bool:
        return any_covers(self.within, path) and not self.leaves_out(path)

    def leaves_out(self, path: str) -> bool:
        """Tell whether a path that is within the guard's `in` is none of its business after all."""
        if self.kind in _OF_FILES and not any_covers([self.pattern], path):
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
    spellings = _spellings(path)
    for glob in patterns:
        for pattern in _choices(glob):
            for _ in globs.matching(pattern, spellings):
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
    _require_fitting_fields(fields)
    within = _globs(fields, "in")
    excepted = tuple((_commands if "forbid_command" in fields else _globs)(fields, "except"))
    message = " ".join(" ".join(_texts(fields, "message")).split()) or conclusion

    guards = []
    for kind in ALL_KINDS:
        for pattern in _patterns(fields, kind):
            if not within and kind in KINDS and kind != "forbid_file":
                remedy = "Say which files it is about, as in `in: ['src/**']`."
                raise GuardError(f"The guard `{kind}: {pattern}` has no `in`.", remedy)
            if within and kind in _OF_FILES:
                _require_overlap(kind, pattern, within)
            scope = tuple(within or [pattern if kind in _OF_FILES else "."])
            guard = Guard(key, kind, pattern, scope, excepted, message, path, line)
            if kind in ACTION_KINDS:
                guard = guard._replace(once=_is_once(fields), conclusion=conclusion)
            for before in _commands(fields, "before") if kind == "require_command" else [""]:
                guards.append(guard._replace(before=before))
    if not guards:
        raise GuardError("A guard has no pattern.", f"Give it one of: {', '.join(ALL_KINDS)}.")
    return guards


def _require_fitting_fields(fields: Mapping[str, object]) -> None:
    """Raise `GuardError` for a field that this kind of guard lacks, or would ignore."""
    kinds = [kind for kind in ALL_KINDS if kind in fields]
    if "require_command" in kinds and not fields.get("before"):
        remedy = f"Say when it must have passed: `before: 'git commit'`, or `before: {FINISH}`."
        raise GuardError("A guard's `require_command` has no `before`.", remedy)
    if "before" in fields and "require_command" not in kinds:
        raise GuardError(
            "A guard has `before`, but no `require_command`.", "Add it, or remove both."
        )
    if "once" in fields and not set(kinds) & set(ACTION_KINDS):
        remedy = f"Remove it. It goes with {', '.join(ACTION_KINDS)}."
        raise GuardError("A guard has `once`, but refuses no action.", remedy)
    if kinds == ["forbid_command"] and "in" in fields:
        remedy = "Remove it. For a rule of one folder, give that folder a `.pensieve/` of its own."
        raise GuardError("A guard's `in` has no effect on `forbid_command`.", remedy)
    if "forbid_command" in kinds and len(kinds) > 1 and "except" in fields:
        remedy = "Write `forbid_command` as a guard of its own."
        raise GuardError("A guard's `except` would name both commands and files.", remedy)


def _is_once(fields: Mapping[str, object]) -> bool:
    word = str(fields.get("once", False)).lower()
    if word not in _TRUTH:
        raise GuardError("A guard's `once` is neither true nor false.", "Write `once: true`.")
    return _TRUTH[word]


def _commands(fields: Mapping[str, object], name: str) -> list[str]:
    from pensieve_docs.guards.command_patterns import choices

    patterns = [typed.strip() for typed in _texts(fields, name)]
    for pattern in patterns:
        commands = choices(pattern)
        if len(commands) > _MOST_COMMANDS:
            raise GuardError(f"`{pattern}` has too many choices.", "Use wildcards in their place.")
        has_open_brace = pattern.count("{") != pattern.count("}")
        if not commands or has_open_brace or any(words[0][:1] in "-^" for words in commands):
            raise GuardError(
                f"A guard's `{name}: {pattern}` is not one command, so it could never match.",
                "Write a program and its words, as in `git push {--force,-f}`, with no pipe, "
                "`&&`, redirection or `NAME=`. Write several commands as a list.",
            )
    return patterns


def _require_overlap(kind: str, forbidden: str, within: Sequence[str]) -> None:
    """Raise `GuardError` if no path can match both the forbidden glob and `in`.

    `*.js` in `src` reads well, but both start at the root, so no path can match the two.
    """
    top = forbidden.partition("/")[0]
    for pattern in within:
        folder = pattern.partition("/")[0]
        if folder == "." or "{" in folder or globs.is_glob(folder) or globs.covers(top, folder):
            return
    raise GuardError(
        f"The guard `{kind}: {forbidden}` could never fail: no such file can be in its `in`.",
        f"Globs start at the project's root. For any folder, write `**/{forbidden}`.",
    )


def _require_known_fields(fields: Mapping[str, object]) -> None:
    for name in fields:
        if name not in FIELDS:
            remedy = f"Use only these: {', '.join(FIELDS)}."
            raise GuardError(f"`{name}` is not a field of a guard.", remedy)


def _patterns(fields: Mapping[str, object], kind: str) -> list[str]:
    if kind not in fields:
        return []
    if kind in _OF_FILES:
        return _forbidden_files(fields, kind)
    if kind in ACTION_KINDS:
        return _commands(fields, kind)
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


def _forbidden_files(fields: Mapping[str, object], kind: str) -> list[str]:
    """Return the forbidden globs. They need not match a file, so no slip would show."""
    patterns = []
    for glob in _globs(fields, kind):
        patterns += _choices(glob)
    for pattern in patterns:
        if re.search(_NO_PATH, pattern):
            raise GuardError(
                f"The guard `{kind}: {pattern}` could never fail: it is not one glob inside "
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
        glob = re.sub(_ESCAPED_BRACKETS, r"\1]", glob).replace("\\", "/")
        glob = re.sub(_STARS_IN_A_NAME, "**/*", glob)
        places = re.match(_PLACES, glob)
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
