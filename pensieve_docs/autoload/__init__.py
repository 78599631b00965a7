"""Which files an agent loads by itself: instruction files, their imports, and rules.

Hooks ask this too, so it imports little. Paths start at the root of the `Files` that are given.
"""

import json
import os
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple, Protocol

from pensieve_docs.autoload.imports import imports_in
from pensieve_docs.autoload.rule_scope import RuleScope, field_items, without_frontmatter
from pensieve_docs.errors import UnreadableError
from pensieve_docs.system import roots, utf8

_MOST_HOPS = 5  # Of imports.
_LARGEST_BYTES = 4 << 20  # Claude Code skips a larger file.


class Habits(NamedTuple):
    """What one agent looks for in each folder, from the top down to where it starts."""

    title: str
    names: tuple[str, ...]
    only_first: bool = False  # Of the names in one folder.
    fallback: tuple[str, ...] = ()  # In place of `names`, if it finds none of those as it starts.
    follows_reads: bool = True  # It also looks on the way to a file that its own tools open.
    follows_imports: bool = False
    rules: str = ""  # The folder of its rule files.
    rule_ending: str = ".md"
    globs_field: str = ""
    always_field: str = ""  # If it has one, a rule with no globs loads only when that is true.
    most_bytes: int | None = None  # Of all its instruction files together.


HABITS = {
    "claude": Habits(
        "Claude Code",
        ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"),
        fallback=("AGENTS.md", ".claude/AGENTS.md"),
        follows_imports=True,
        rules=".claude/rules",
        globs_field="paths",
    ),
    "codex": Habits(
        "Codex",
        ("AGENTS.override.md", "AGENTS.md"),
        only_first=True,
        follows_reads=False,
        most_bytes=32 * 1024,
    ),
    "copilot": Habits(
        "Copilot",
        (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
        follows_imports=True,
        rules=".github/instructions",
        rule_ending=".instructions.md",
        globs_field="applyTo",
        always_field="applyTo",
    ),
    "cursor": Habits(
        "Cursor",
        ("AGENTS.md", "CLAUDE.md", ".cursorrules"),
        rules=".cursor/rules",
        rule_ending=".mdc",
        globs_field="globs",
        always_field="alwaysApply",
    ),
    "gemini": Habits("Gemini CLI", ("GEMINI.md",), follows_imports=True),
    "opencode": Habits("OpenCode", ("AGENTS.md", "CLAUDE.md"), only_first=True),
}
_SAME_AS = {"vscode": "copilot"}


class Files(Protocol):
    """The part of a `Tree` that is needed here."""

    def walk(self, folder: str) -> Iterator[str]: ...
    def read(self, path: str) -> bytes | None: ...
    def locate(self, path: str) -> str | None: ...


def instruction_files(client: str, files: Files, folder: str = ".") -> list[str]:
    """List the instruction files that an agent reads when it starts in `folder`, the top first."""
    return _found(_habits(client, files, folder), files, _way_to(folder))


def loaded_files(
    client: str, files: Files, start: str | None = ".", opened: Iterable[str] = ()
) -> set[str]:
    """Return all that an agent has loaded, once it has started in a folder and opened some files.

    A file that is reached through a symlink is there under both names. `start` is None for
    an agent that started outside these files.
    """
    habits = _habits(client, files, start or ".")
    opened = list(opened) if habits.follows_reads else []
    folders = _way_to(start) if start else []
    for path in opened:
        folders += _way_to(posixpath.dirname(path))
    folders = list(dict.fromkeys(folders))

    found = _found(habits, files, folders)
    for folder in folders if habits.rules else ():
        found += _rules_in(habits, files, folder, opened)
    if habits.follows_imports:
        found = _with_imports(files, found)
    return {*found, *filter(None, map(files.locate, found))}


def loaded_on_disk(client: str, root: str, start: str, opened: Iterable[str] = ()) -> set[str]:
    """Return `loaded_files` as paths from `root`, which may be below the repository's top.

    `root`, `start` and `opened` are absolute.
    """
    disk = _Disk(roots.repository_top(root) or root)
    inner = filter(None, map(disk.inner, opened))
    found = loaded_files(client, disk, disk.inner(start), inner)
    return {os.path.relpath(f"{disk.top}/{path}", root).replace(os.sep, "/") for path in found}


def is_copied(root: str, path: str, loaded: Iterable[str]) -> bool:
    """Tell whether a loaded file holds all of this one's text, as when ruler generated it."""
    disk = _Disk(roots.repository_top(root) or root)

    def words(name: str) -> str:
        inner = disk.inner(os.path.join(root, name))
        return " ".join(without_frontmatter(_text(disk, inner) if inner else "").split())

    text = words(path)
    return bool(text) and any(text in words(other) for other in loaded)


def _habits(client: str, files: Files, start: str) -> Habits:
    """Return the agent's habits with the names that it looks for in this project."""
    habits = HABITS[_SAME_AS.get(client, client)]
    if client == "gemini":
        return habits._replace(names=_gemini_names(files) or habits.names)
    if habits.fallback and not _found(habits, files, _way_to(start)):
        return habits._replace(names=(*habits.names, *habits.fallback), only_first=True)
    return habits


def _gemini_names(files: Files) -> tuple[str, ...]:
    with suppress(ValueError):
        match json.loads(_text(files, ".gemini/settings.json")):
            case {"context": {"fileName": str(name)}}:
                return (name,)
            case {"context": {"fileName": list(names)}}:
                return tuple(map(str, names))
    return ()


def _way_to(folder: str) -> list[str]:
    """Return the top and each folder down to this one, as prefixes: "", `a/`, `a/b/`."""
    way = [""]
    for name in folder.split("/"):
        if name not in ("", "."):
            way.append(f"{way[-1]}{name}/")
    return way


def _found(habits: Habits, files: Files, folders: list[str]) -> list[str]:
    found = []
    for folder in folders:
        present = [folder + name for name in habits.names if files.locate(folder + name)]
        found += present[:1] if habits.only_first else present
    return found


def _rules_in(habits: Habits, files: Files, folder: str, opened: list[str]) -> Iterator[str]:
    for path in files.walk(folder + habits.rules):
        if not path.endswith(habits.rule_ending):
            continue
        text = _text(files, path)
        globs = field_items(text, habits.globs_field)
        if habits.always_field:
            is_always = field_items(text, habits.always_field) in (["true"], ["**"])
        else:
            is_always = globs in ([], ["**"])
        if is_always or any(map(RuleScope(path, globs).covers, opened)):
            yield path


def _with_imports(files: Files, paths: list[str]) -> list[str]:
    found = dict.fromkeys(paths)
    for _ in range(_MOST_HOPS):
        named = [each.path for path in paths for each in imports_in(_text(files, path), path)]
        paths = [path for path in dict.fromkeys(named) if path not in found and files.locate(path)]
        found.update(dict.fromkeys(paths))
    return list(found)


def _text(files: Files, path: str) -> str:
    with suppress(OSError, UnreadableError):
        return utf8.text_of(files.read(path) or b"")
    return ""


class _Disk:
    """The files of a repository, for a hook, which has no time to import `DiskTree`."""

    def __init__(self, top: str) -> None:
        self.top = top
        self._roots = roots.Roots(top, top, top)

    def inner(self, path: str) -> str | None:
        return self._roots.relative(path) or self._roots.relative(os.path.realpath(path))

    def walk(self, folder: str) -> Iterator[str]:
        for parent, _, names in os.walk(os.path.join(self.top, folder)):
            yield from filter(None, (self.inner(os.path.join(parent, name)) for name in names))

    def read(self, path: str) -> bytes | None:
        file = os.path.join(self.top, path)
        if not self.locate(path) or not os.path.isfile(file):
            return None
        with open(file, "rb") as stream:
            return stream.read(_LARGEST_BYTES)

    def locate(self, path: str) -> str | None:
        file = os.path.join(self.top, path)
        return self._roots.relative(os.path.realpath(file)) if os.path.exists(file) else None
