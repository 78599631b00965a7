"""A project's guards on actions, as its files state them at this moment.

The index may lag, and a rule may not. So each call looks at the times of the files that
can hold a rule. If one differs it searches the notes' bytes, and parses only the few that matter.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from typing import Any
from zlib import crc32

from pensieve_docs.errors import PensieveError
from pensieve_docs.guards.guard import ACTION_KINDS, Guard
from pensieve_docs.system.roots import Roots

FILE_NAME = "rules.json"
# No program can set the change time back. Windows has none: there it is the time of creation.
_CHANGED_AT = attrgetter("st_mtime_ns" if os.name == "nt" else "st_ctime_ns")
_CONFIG = "config.toml"
_GUARD_FOLDERS = ("maxims", "decisions", "short-term/maxims", "short-term/decisions")
_KINDS = [kind.encode() for kind in ACTION_KINDS]
_SUPERSEDES = b"upersedes"  # With either letter case at its start.
_READ_BYTES = 128 * 1024  # Frontmatter comes first, and is shorter.
_TICK_NANOSECONDS = 2 * 10**9  # As in `system.state`, which loads SQLite.


def guards_of(roots: Roots, *, thorough: bool = False) -> list[Guard]:
    """Return the guards in force. `thorough` also sees a note of any layer that retires one."""
    kept = _load(roots)
    if thorough or not kept or kept["signature"] != _signature(kept["watched"])[0]:
        kept = _refresh(roots, kept)
    return list(map(Guard._make, kept["guards"]))


def _version(roots: Roots) -> str:
    """Name our code and this very folder, which a cache that came with a clone cannot know."""
    return f"{os.stat(__file__).st_mtime_ns} {os.stat(roots.data_root).st_ino} {roots.data_root}"


def _load(roots: Roots) -> dict[str, Any]:
    with suppress(OSError, PensieveError, ValueError, LookupError, TypeError, RecursionError):
        with open(roots.state_path(FILE_NAME), "rb") as file:
            kept = json.loads(file.read())
        if kept["version"] == _version(roots):
            return dict(kept)
    return {}


def _refresh(roots: Roots, kept: dict[str, Any]) -> dict[str, Any]:
    config = os.path.join(roots.data_root, _CONFIG)
    settings = _read(config)
    included = _included_places(roots, settings)
    watched = [config, *_guard_folders(roots.data_root), *included]
    started = time.time_ns()
    signature, latest = _signature(watched)

    notes = _notes_that_matter(roots, settings, has_included=bool(included))
    # A note elsewhere that retires a rule may change its mind.
    if others := [file for file in notes if not file.startswith(tuple(watched))]:
        watched += others
        signature, latest = _signature(watched)
    content = crc32(settings + ascii(sorted(notes.items())).encode())
    for file in _files(included):
        content = crc32(os.fsencode(file) + _read(file), content)
    guards = kept.get("guards", [])
    if content != kept.get("content"):
        may_have_rules = notes or included or _names_a_kind(settings)
        guards = _parse(roots, list(notes), with_included=bool(included)) if may_have_rules else []

    # A file that has only just changed could change again, and keep its times.
    is_settled = not started - _TICK_NANOSECONDS <= latest <= time.time_ns()
    fresh = {"version": _version(roots), "watched": watched, "content": content, "guards": guards}
    fresh["signature"] = signature if is_settled else None
    if fresh != kept:
        from pensieve_docs.system import state

        with suppress(OSError, PensieveError):
            state.replace(roots.state_path(FILE_NAME), [json.dumps(fresh).encode()])
    return fresh


def _guard_folders(notes_folder: str) -> list[str]:
    return [os.path.join(notes_folder, *name.split("/")) for name in _GUARD_FOLDERS]


def _included_places(roots: Roots, settings: bytes) -> list[str]:
    """Return the included files and folders that rules depend on."""
    if b"include" not in settings:
        return []
    import tomllib

    places = []
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        tables = tomllib.loads(settings.decode("utf-8-sig"))["include"]
        for table in tables if isinstance(tables, list) else [tables]:
            place = os.path.normpath(os.path.join(roots.root, table["path"]))
            if not roots.contains(place):
                continue
            if _names_a_kind(settings):  # A document's status decides whether its guard binds.
                places.append(place)
            elif os.path.basename(place) == os.path.basename(roots.data_root):
                places += _guard_folders(place)
    return places


def _notes_that_matter(roots: Roots, settings: bytes, *, has_included: bool) -> dict[str, int]:
    """Return, with checksums, the notes that have a rule and those that may retire one."""
    has_own_tables = _names_a_kind(settings)
    with_rules, successors, seen = {}, {}, set()
    for file in _files(_guard_folders(roots.data_root)):
        seen.add(file)
        data = _read(file)
        if _names_a_kind(data) or (has_own_tables and _short_name(file) in settings):
            with_rules[file] = crc32(data)
        elif _SUPERSEDES in data:
            successors[file] = crc32(data)
    if not with_rules and not has_included:
        return {}
    for file in _files([roots.data_root]):
        if file not in seen and _SUPERSEDES in (data := _read(file)):
            successors[file] = crc32(data)
    return with_rules | successors


def _short_name(file: str) -> bytes:
    """Return what each name of a note holds: its file's name, less the date and the ending."""
    return os.fsencode(os.path.splitext(os.path.basename(file))[0]).lstrip(b"0123456789-")


def _names_a_kind(data: bytes) -> bool:
    return any(kind in data for kind in _KINDS)


def _parse(roots: Roots, notes: list[str], *, with_included: bool) -> list[list[Any]]:
    """Read the guards from a corpus of only these notes, by the rules that the doctor follows."""
    from pathlib import Path

    from pensieve_docs.corpus import Corpus, Project
    from pensieve_docs.corpus.tree import DiskTree
    from pensieve_docs.guards import declared

    project = Project(*map(Path, roots))
    empty = Corpus(project, DiskTree(project))
    paths = [project.relative(Path(file)) for file in notes]
    files = {}
    for path in [*paths, empty.path(_CONFIG)] if with_included else paths:
        with suppress(PensieveError):
            files[path] = empty.tree.read(path)
    try:
        guards = declared.on_actions(empty.with_changes(files))
    except PensieveError:  # Such as a broken config.toml, which the brief reports.
        return []
    return list(map(list, guards))


def _signature(places: list[str]) -> tuple[int, int]:
    """Return a number that changes when one of the files does, and the time of the last change."""
    times: list[int] = []
    for place in places:
        with suppress(OSError):
            times += map(_CHANGED_AT, _statuses(place))
    # Unlike text, numbers hash alike in every process.
    return hash(tuple(times)), max(times, default=0)


def _statuses(place: str) -> list[os.stat_result]:
    """Return the status of a file, or of all that a folder holds. This is most of a hook's time."""
    if not os.path.isdir(place):
        return [os.stat(place)]
    found = [os.stat(place)]  # It changes when a file is renamed.
    # With a descriptor, the system need not follow each file's whole path.
    folder = os.open(place, os.O_RDONLY) if os.scandir in os.supports_fd else place
    try:
        for entry in os.scandir(folder):
            if entry.is_file():
                found.append(entry.stat())
            elif entry.name[0] != "." and entry.is_dir(follow_symlinks=False):
                found += _statuses(os.path.join(place, entry.name))
    finally:
        if isinstance(folder, int):
            os.close(folder)
    return found


def _files(places: list[str]) -> Iterator[str]:
    """Yield the places that are files, and the Markdown files in those that are folders."""
    for place in places:
        try:
            entries = list(os.scandir(place))
        except NotADirectoryError:
            yield place
        except OSError:
            continue
        else:
            for entry in entries:
                if entry.name.endswith((".md", ".MD", ".mdx")):
                    yield entry.path
                elif entry.name[0] != "." and entry.is_dir(follow_symlinks=False):
                    yield from _files([entry.path])


def _read(file: str) -> bytes:
    """Return the start of a regular file, in which ASCII words can be found even in UTF-16."""
    if os.path.isfile(file):
        with suppress(OSError), open(file, "rb", buffering=0) as opened:
            return (opened.read(_READ_BYTES) or b"").replace(b"\0", b"")
    return b""
