"""Statements about which files there are: drawn trees, globs and `@imports`."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from pensieve_docs.autoload.imports import imports_in
from pensieve_docs.autoload.rule_scope import RuleScope
from pensieve_docs.statements.instruction_text import (
    Fence,
    Instructions,
    Role,
    Untrue,
    is_placeholder,
)
from pensieve_docs.statements.present_files import PresentFiles
from pensieve_docs.text import globs

_BRANCH = re.compile(r"[├└]─|[|`+]-- ")
_PLAIN_TEXT = ("", "text", "txt")
_ENTRY = re.compile(r"([\s│├└─|`+-]*+)(?:[📁📂📄] ?)?(\S+)(.*)")
_PLAIN_PATH = re.compile(r"[\w.@+-]*\w(?:/[\w.@+-]*\w)*/?", re.ASCII)
_REMARK = re.compile(r"\s*$|\s{2}|\s*(?:#|//|[-–—←→(（]|<-)")
_NOT_ALWAYS_THERE = re.compile(
    r"(?i)\b(?:optional|generated|created|ignored|gitignored|planned|future|todo|new|if|e\.g)\b"
    r"|可选|生成|计划|新增"
)
_FEWEST_PRESENT = 2  # Entries, for a tree to be a drawing of this repository.
_GLOB = re.compile(r"((?:[\w.@-]+/)+)[\w./*{},-]*", re.ASCII)
_ANY_NAME = re.compile(r"\{\w+\}")  # As in `locales/{locale}/app.json`.
_IMPORTED_FILE = re.compile(r"[\w./ -]+\.(?:mdc?|txt)\b|\.\.?/[\w./ -]+\.\w+")


class _TreeEntry(NamedTuple):
    line: int
    typed: str
    path: str  # From the top of the drawing.
    parent: "_TreeEntry | None"


def wrong_tree_entries(document: Instructions, repository: PresentFiles) -> Iterator[Untrue]:
    """Find the entries that are absent from a drawing of folders which are otherwise there."""
    for fence in document.fences:
        entries = list(_entries(fence))
        is_indented = any(each.parent and each.parent.typed.endswith("/") for each in entries)
        if any(_BRANCH.search(text) for _, text in fence.lines) or (
            is_indented and fence.language in _PLAIN_TEXT
        ):
            yield from _absent_entries(document, repository, entries)


def _entries(fence: Fence) -> Iterator[_TreeEntry]:
    """Yield the entries that are plain paths, and lie below such entries only."""
    above: list[tuple[int, _TreeEntry | None]] = []  # Each open entry, with its indent.
    for number, text in fence.lines:
        parts = _ENTRY.match(text)
        if not parts or parts[2].startswith("#"):
            continue
        indent, typed, rest = len(parts[1]), parts[2], parts[3]
        while above and above[-1][0] >= indent:
            above.pop()
        parent = above[-1][1] if above else None
        name = typed.removeprefix("./") or "."
        is_plain = _PLAIN_PATH.fullmatch(name) and _REMARK.match(rest)
        entry = None
        if not above and (name == "." or name == "/"):
            entry = _TreeEntry(number, typed, "", None)
        elif is_plain and (parent or not above) and not _NOT_ALWAYS_THERE.search(rest):
            path = posixpath.join(parent.path if parent else "", name.rstrip("/"))
            entry = _TreeEntry(number, typed, path, parent)
            yield entry
        above.append((indent, entry))


def _absent_entries(
    document: Instructions, repository: PresentFiles, entries: list[_TreeEntry]
) -> Iterator[Untrue]:
    if not entries:
        return
    readings = [
        {each: posixpath.join(base, each.path) for each in entries} for base in document.bases
    ]
    # The top may also be a name for the repository, or for the file's own folder.
    top = f"{entries[0].path}/"
    inner = [each for each in entries[1:] if each.path.startswith(top)]
    if len(inner) == len(entries) - 1 and top != "project/" and not is_placeholder(top):
        for base in document.bases:
            readings.append({each: posixpath.join(base, each.path[len(top) :]) for each in inner})
    paths = max(readings, key=lambda reading: sum(map(repository.has, reading.values())))

    lacking = repository.lacking(paths.values())
    first_absent: dict[_TreeEntry, _TreeEntry] = {}  # On the way to each entry that is absent.
    for entry, path in paths.items():
        is_in_folder = entry.parent not in paths or paths[entry.parent] in repository.folders
        if entry.parent in first_absent:
            first_absent[entry] = first_absent[entry.parent]
        elif path in lacking and _looks_like_path(entry.typed) and is_in_folder:
            first_absent[entry] = entry
    present = sum(map(repository.has, paths.values()))
    absent = len(set(first_absent.values()))
    if present < _FEWEST_PRESENT or (document.role is Role.RULE and present <= 2 * absent):
        return
    for entry, first in first_absent.items():
        message = f"The tree shows `{paths[first]}`, which does not exist."
        yield Untrue(paths[first], message, entry.line, entry.typed)


def _looks_like_path(typed: str) -> bool:
    return ("/" in typed or "." in typed) and not is_placeholder(typed)


def empty_globs(document: Instructions, repository: PresentFiles) -> Iterator[Untrue]:
    """Find the globs that start in a folder of the project, and match nothing."""
    for number, span in document.spans():
        pattern = _ANY_NAME.sub("*", span)
        start = _GLOB.fullmatch(pattern)
        if not start or "*" not in pattern or is_placeholder(span):
            continue
        meant = []
        for base in document.bases:
            if posixpath.normpath(posixpath.join(base, start[1])) in repository.folders:
                meant += globs.expanded(posixpath.normpath(posixpath.join(base, pattern)))
        # It may also give only the last parts of its paths.
        anywhere = [f"**/{each.rstrip('/')}" for each in globs.expanded(pattern)]
        if meant and _match_nothing(repository, meant) and not _match_any(repository, anywhere):
            yield Untrue(span, f"`{span}` matches no file.", number, span)


def idle_rule(document: Instructions, repository: PresentFiles) -> Iterator[Untrue]:
    """Find a rule that never loads, because none of its globs matches a file."""
    note = document.note
    entries = list(note.listed("sources")) if document.role is Role.RULE else []
    if not entries or note.fields.get("alwaysApply") == "true":
        return
    scope = RuleScope(note.path, entries)
    patterns = [pattern for entry in entries for pattern in scope.patterns(entry)]
    if not any(map(scope.covers, repository.files)) and _match_nothing(repository, patterns):
        message = f"No file matches `{'`, `'.join(entries)}`, so no file brings in this rule."
        yield Untrue(entries[0], message, note.line_of("sources"), "")


def _match_any(repository: PresentFiles, patterns: list[str]) -> bool:
    return any(any(globs.matching(pattern, repository.files)) for pattern in patterns)


def _match_nothing(repository: PresentFiles, patterns: list[str]) -> bool:
    """Tell whether no file matches, and none that git ignores would."""
    if _match_any(repository, patterns):
        return False
    samples = {re.sub(r"\*+", "x", pattern) for pattern in patterns}
    return repository.lacking(samples) == samples


def dead_imports(document: Instructions, repository: PresentFiles) -> Iterator[Untrue]:
    """Find the `@imports` of files that are absent. Other `@words` are people or packages."""
    for each in imports_in(document.body, document.path):
        file = _IMPORTED_FILE.match(each.typed)
        if not file or is_placeholder(file[0]) or "path/to" in file[0]:
            continue
        meant = [posixpath.normpath(posixpath.join(base, file[0])) for base in document.bases]
        if not any(map(repository.has, meant)) and repository.lacking(meant[:1]):
            message = f"`@{file[0]}` imports nothing: there is no `{meant[0]}`."
            yield Untrue(meant[0], message, each.line, f"@{file[0]}")
