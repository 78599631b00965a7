"""sync-instructions: route agents to the binding pipelines, from CLAUDE.md and AGENTS.md."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from pensieve_docs.corpus import Corpus, Project, routes
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.markers import find_markers
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.store import Change
from pensieve_docs.text.escape import terminal_line
from pensieve_docs.tools.shared.apply import apply
from pensieve_docs.tools.shared.plan import Outcome, Plan
from pensieve_docs.tools.sync_instructions import block, memory

_CLAUDE, _AGENTS = SCHEMA.instruction_files["claude"], SCHEMA.instruction_files["agents"]


class Synced(NamedTuple):
    path: str
    action: str  # created, updated or unchanged

    @classmethod
    def of(cls, change: Change) -> Self:
        return cls(change.path, "unchanged" if change.before == change.after else change.action)


class SyncedFiles(list[Synced]):
    @property
    def out_of_date(self) -> list[str]:
        return [path for path, action in self if action != "unchanged"]

    def as_json(self) -> dict[str, Any]:
        return {"files": [file._asdict() for file in self]}

    def as_text(self) -> str:
        return "\n".join(f"{action} {terminal_line(path)}" for path, action in self)


class Marked(NamedTuple):
    """An instruction file that has a block."""

    path: str
    data: bytes
    inside: str


def plan(
    corpus: Corpus, target: str = "all", files: Sequence[str | Path] = (), *, force: bool = False
) -> Plan[SyncedFiles]:
    """Give `files`, or else those of `target`, right routes. `force` rewrites right ones too."""
    names = [_named(corpus, file) for file in files] or _targeted(corpus, target)
    changes = []
    for path in _real_paths(corpus, names):
        old = corpus.tree.read(path)
        if old is not None and _is_served_by_import(corpus, path, old, names):
            new = old
        else:
            new = _with_right_routes(corpus, path, old, force=force)
        changes.append(Change(path, old, new))
    result = SyncedFiles(map(Synced.of, changes))
    return Plan(result, {change.path: change.after for change in changes})


def refreshed(corpus: Corpus) -> dict[str, bytes]:
    """Return the instruction files whose routes no longer match `corpus`, corrected.

    It is for tools that change pipelines, so it touches only routes, and objects to nothing.
    """
    files = {}
    for path, data, inside in marked_files(corpus):
        corrected = block.corrected(corpus, inside)
        if corrected != inside:
            files[path] = block.splice(data, path, f"{corrected}\n")
    return files


def marked_files(corpus: Corpus) -> Iterator[Marked]:
    """Yield each instruction file that has a sound block."""
    for path in _real_paths(corpus, [_CLAUDE, _AGENTS]):
        with suppress(PensieveError):  # The doctor reports it.
            data = corpus.tree.read(path) or b""
            if (inside := _inside(data, path)) is not None:
                yield Marked(path, data, inside)


def _with_right_routes(corpus: Corpus, path: str, data: bytes | None, *, force: bool) -> bytes:
    if data is None:
        data = _opening(corpus, path)
    inside = _inside(data, path)
    if inside is None or force:
        return block.splice(data, path, block.render(corpus))
    if repaired := block.repaired(corpus, inside):
        return block.splice(data, path, repaired)
    return data


def _targeted(corpus: Corpus, target: str) -> list[str]:
    if target in SCHEMA.instruction_files:
        return [SCHEMA.instruction_files[target]]
    present = [name for name in (_CLAUDE, _AGENTS) if corpus.tree.locate(name)]
    return present if present and target == "auto" else [_CLAUDE, _AGENTS]


def _named(corpus: Corpus, file: str | Path) -> str:
    project = corpus.project
    if not project.contains(project.root / file):
        remedy = "Name a file in the project, and not in .git/."
        raise PensieveError("The file is outside the project.", remedy, path=str(file))
    path = project.relative((project.root / file).resolve())
    if corpus.place(path):
        raise PensieveError("The file is a note.", "Name an instruction file.", path=path)
    return path


def _real_paths(corpus: Corpus, names: list[str]) -> list[str]:
    """Resolve the names, each file once: one is often a symlink to the other."""
    return list(dict.fromkeys(corpus.tree.locate(name) or name for name in names))


def _inside(data: bytes, path: str) -> str | None:
    text = decode(data, path)
    marked = find_markers(text, block.MARKERS, path)
    return marked.inside(text) if marked else None


def _opening(corpus: Corpus, path: str) -> bytes:
    """Return a new file's first line, which keeps it from hiding the other file.

    Claude Code stops reading AGENTS.md once there is a CLAUDE.md, unless that imports it.
    OpenCode stops reading CLAUDE.md once there is an AGENTS.md, and has no imports.
    """
    if path == _CLAUDE and corpus.tree.locate(_AGENTS):
        return f"@{_AGENTS}\n".encode()
    if path == _AGENTS and corpus.tree.locate(_CLAUDE):
        return f"Read `{_CLAUDE}` too, unless you have it already.\n".encode()
    return b""


def _is_served_by_import(corpus: Corpus, path: str, data: bytes, names: list[str]) -> bool:
    """Return whether this CLAUDE.md needs no block, because it imports the one in AGENTS.md."""
    if path != _CLAUDE or corpus.tree.locate(_AGENTS) == path:
        return False
    if _inside(data, path) is not None or not routes.imports_file(decode(data, path), _AGENTS):
        return False
    return _AGENTS in names or any(file.path != path for file in marked_files(corpus))


def run(
    project: Project,
    target: str = "all",
    files: Sequence[str] = (),
    *,
    force: bool = False,
    with_memory: bool = False,
    dry_run: bool = False,
) -> Outcome[SyncedFiles]:
    """Sync the routes and, with `with_memory`, the pointer in Claude Code's memory."""
    # Prepared first, so that malformed markers there refuse the whole run.
    pointer = memory.prepare(Corpus.load(project)) if with_memory else None
    tool = partial(plan, target=target, files=files, force=force)
    outcome = apply(project, "sync-instructions", tool, dry_run=dry_run)
    if pointer is None:
        return outcome
    outcome.result.append(Synced.of(pointer))
    if pointer.before == pointer.after:
        return outcome
    notices = list(outcome.notices)
    if not dry_run and (backup := memory.write(project, pointer)):
        notices.append(f"The previous memory file is in {project.relative(backup)}.")
    return replace(outcome, changes=[*outcome.changes, pointer], notices=notices)
