"""STR: the folder, its seeds, state.md, the routes, and what the bash tool left behind."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from pensieve_docs.corpus import Corpus, config, routes, seeds, site_configs
from pensieve_docs.corpus.file_text import decode, line_at
from pensieve_docs.corpus.layout import legacy_folders, path_of
from pensieve_docs.corpus.markers import conflict_line, find_markers
from pensieve_docs.corpus.seeds import SeedState
from pensieve_docs.doctor.findings import Finding, in_file, in_note
from pensieve_docs.errors import PensieveError, UnreadableError
from pensieve_docs.schema import SCHEMA, Severity
from pensieve_docs.text.budget import counted, listed

_NOT_FOR_STATE_FILE = {
    "an inline graph": re.compile(r"^(?:```+|~~~+) ?mermaid", re.MULTILINE),
    "an absolute path": re.compile(
        r"(?<![\w./:~-])(?:/(?:home|Users|root|tmp|var|opt|mnt|srv|Volumes)/|[A-Za-z]:[\\/]\w)"
        r"|^- [\w ]*(?:Root|Data|State): `?/",
        re.MULTILINE,
    ),
}

_CLAUDE, _AGENTS = SCHEMA.instruction_files["claude"], SCHEMA.instruction_files["agents"]


def check(corpus: Corpus) -> Iterator[Finding]:
    for folder, notes in legacy_folders(corpus.tree, corpus.project.data_path):
        yield in_file("STR-101", folder, f"This legacy folder holds {counted(len(notes), 'note')}.")
    if not corpus.exists:
        yield _no_folder(corpus)
        return
    unreadable = {error.path: error for error in corpus.unreadable_folders if error.path}
    for path, error in unreadable.items():
        yield in_file("IO-001", path, error.cause, fix=error.remedy)
    yield from _state_file(corpus)
    yield from _absent_collections(corpus)
    yield from _exposing_settings(corpus)
    if not needs_scaffold(corpus):
        return
    for layer in SCHEMA.layers.values():
        path = corpus.path(layer.folder)
        if not corpus.tree.has_folder(path) and path not in unreadable:
            yield in_file("STR-002", path, f"The `{layer.folder}/` folder is absent.")
    yield from _seeds(corpus)


def _exposing_settings(corpus: Corpus) -> Iterator[Finding]:
    for path, line in site_configs.exposing_notes(corpus):
        message = "Without our plugin, as under Zensical, this publishes even withheld notes."
        own = [note for note in corpus.files if not note.included]
        if all(map(corpus.policy.allows, own)):
            yield in_file("STR-801", path, message, line=line)
        else:
            # With a subject of its own, a baseline from before there was a secret does not hide it.
            finding = in_file("STR-801", path, message, line=line, subject="withheld")
            yield replace(finding, severity=Severity.MUST_FIX)


def needs_scaffold(corpus: Corpus) -> bool:
    """Return whether the project should have the seeds, and a folder for each layer."""
    return corpus.config.seeds and not only_includes(corpus)


def only_includes(corpus: Corpus) -> bool:
    """Return whether every note is included. Such a project needs no seeds, folders or routes."""
    return bool(corpus.config.include) and all(note.included for note in corpus.files)


def _no_folder(corpus: Corpus) -> Finding:
    path = corpus.project.data_path
    try:
        corpus.tree.read(path)
    except UnreadableError as error:
        return in_file("IO-001", path, error.cause, fix=error.remedy)
    return in_file("STR-001", path, f"There is no `{path}/` folder.")


def _absent_collections(corpus: Corpus) -> Iterator[Finding]:
    path = corpus.path(config.FILE_NAME)
    for collection in corpus.collections:
        if collection.problem:
            text = decode(corpus.tree.read(path) or b"", path)
            named = re.search(rf"^[ \t]*path.*{re.escape(collection.path)}", text, re.MULTILINE)
            line = line_at(text, named.end()) if named else 1
            yield in_file("STR-003", path, collection.problem, line=line, subject=collection.path)


def _seeds(corpus: Corpus) -> Iterator[Finding]:
    for key in SCHEMA.seeds.critical:
        match seeds.state_of(corpus, key):
            case SeedState.ABSENT:
                yield in_file("STR-201", corpus.path(path_of(key)), f"The seed `{key}` is absent.")
            case SeedState.OLDER:
                message = "This seed is an unedited older version of our template."
                fix = "Run `pensieve upgrade` to refresh it."
                yield in_note("STR-202", corpus.notes[key], 1, message, fix=fix)
            case SeedState.EDITED if corpus.notes[key].readable:
                message = (
                    "This seed was edited, or came from another tool, so it is not our template."
                )
                yield in_note("STR-202", corpus.notes[key], 1, message)


def _state_file(corpus: Corpus) -> Iterator[Finding]:
    path = corpus.path("state.md")
    try:
        text = decode(corpus.tree.read(path) or b"", path)
    except UnreadableError as error:
        yield in_file("STR-601", path, error.cause, line=error.line, fix=error.remedy)
        return
    for what, pattern in _NOT_FOR_STATE_FILE.items():
        if match := pattern.search(text):
            line = line_at(text, match.start())
            yield in_file("STR-601", path, f"state.md holds {what}.", line=line, subject=what)


def check_routes(corpus: Corpus) -> Iterator[Finding]:
    if not corpus.exists or only_includes(corpus):
        return
    # One file is often a symlink to the other.
    by_file = {corpus.tree.locate(path) or "": path for path in (_CLAUDE, _AGENTS)}
    present = [path for real, path in by_file.items() if real]
    if not present:
        yield in_file("STR-701", _AGENTS, f"There is no {_CLAUDE} or {_AGENTS}.")
    for path in present:
        may_import = path == _CLAUDE and _AGENTS in present
        try:
            yield from _check_routes_in(corpus, path, may_import=may_import)
        except PensieveError as error:
            yield in_file("STR-702", path, error.cause, line=error.line, fix=error.remedy)


def _check_routes_in(corpus: Corpus, path: str, *, may_import: bool) -> Iterator[Finding]:
    text = decode(corpus.tree.read(path) or b"", path)
    marked = find_markers(text, SCHEMA.markers["instructions"], path)
    if not marked:
        if not (may_import and routes.imports_file(text, _AGENTS)):
            yield in_file("STR-702", path, "The file has no routing block.")
        return
    block = marked.inside(text)
    if line := conflict_line(block):
        message = "The routing block holds an unresolved merge conflict."
        yield in_file("STR-703", path, message, line=marked.start + line)
        return
    missing, gone = routes.wrong_routes(corpus, block)
    problems = []
    if missing:
        problems.append(f"No route to: {_quoted(missing)}.")
    if gone:
        problems.append(f"Routes to what is gone, archived or superseded: {_quoted(gone)}.")
    if problems:
        yield in_file("STR-703", path, " ".join(problems), line=marked.start)


def _quoted(keys: list[str]) -> str:
    return listed([f"`{key}`" for key in keys])
