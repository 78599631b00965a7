"""include: read a team's documents where they lie. It changes only config.toml."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from pensieve_docs.corpus import Corpus, Project, config
from pensieve_docs.corpus.config import IncludeConfig
from pensieve_docs.corpus.included import families
from pensieve_docs.corpus.included.collection import (
    Collection,
    default_name,
    read_collections,
    standard_path,
    unique_name,
)
from pensieve_docs.corpus.publishing.policy import Withheld, withheld_by_setting
from pensieve_docs.doctor import Finding
from pensieve_docs.doctor.examination import still_open
from pensieve_docs.doctor.rules import code
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import Severity
from pensieve_docs.text.budget import listed
from pensieve_docs.tools.admin.include.discovery import discover
from pensieve_docs.tools.admin.include.listing import CollectionList, CollectionRow, Inclusion
from pensieve_docs.tools.admin.include.settings_file import IncludeTables
from pensieve_docs.tools.shared import project_files
from pensieve_docs.tools.shared.apply import Tool, apply
from pensieve_docs.tools.shared.plan import Outcome, Plan

__all__ = ["Choices", "add", "candidates", "remove", "survey"]


class Choices(NamedTuple):
    """The settings that the user gave. What is None follows from the documents."""

    layer: str | None = None
    name: str | None = None
    exclude: list[str] | None = None
    publish: bool | None = None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value is not None}


def survey(corpus: Corpus) -> CollectionList:
    """List what is included, and what could be."""
    rows = [CollectionRow.of(collection, included=True) for collection in corpus.collections]
    rows += [CollectionRow.of(collection, included=False) for collection in candidates(corpus)]
    return CollectionList(rows)


def candidates(corpus: Corpus) -> list[Collection]:
    """Return the collections that are not included, as they would be if all of them were."""
    included = {collection.path for collection in corpus.collections}
    paths = [path for path in discover(corpus) if path not in included]
    tables = [*corpus.config.include, *map(IncludeConfig, paths)]
    collections = read_collections(corpus.project, corpus.tree, tables)
    return [each for each in collections if each.documents and each.path not in included]


def add(
    project: Project, paths: Sequence[str] | None, choices: Choices, *, dry_run: bool = False
) -> Outcome[Inclusion]:
    """Include `paths`, which start at the project's root, or for None every candidate."""
    outcome = _run(project, partial(_plan_adding, paths=paths, choices=choices), dry_run)
    warnings = outcome.result.other_findings + _warnings_from_code(project, outcome)
    return replace(outcome, result=replace(outcome.result, other_findings=warnings))


def _warnings_from_code(project: Project, outcome: Outcome[Inclusion]) -> int:
    """Count what the code shows to be wrong in the new documents. No plan is judged by that."""
    if not outcome.changes:
        return 0
    corpus = Corpus.load(project)
    before = corpus.with_changes({change.path: change.before for change in outcome.changes})
    if outcome.dry_run:
        corpus = corpus.with_changes({change.path: change.after for change in outcome.changes})
    added = {note.path for note in corpus.files} - {note.path for note in before.files}
    found = [each for each in code.check(corpus) if isinstance(each, Finding)] if added else []
    return sum(
        each.path in added and each.severity != Severity.INFO for each in still_open(corpus, found)
    )


def remove(project: Project, paths: Sequence[str], *, dry_run: bool = False) -> Outcome[Inclusion]:
    """Stop including these paths. A collection's name will do as well."""
    return _run(project, partial(_plan_removal, paths=paths), dry_run)


def _run(project: Project, tool: Tool[Inclusion], dry_run: bool) -> Outcome[Inclusion]:
    outcome = apply(project, "include", tool, dry_run=dry_run, creates=True)
    # An old folder can have hundreds of dead links, which would bury the answer.
    urgent = [finding for finding in outcome.caused if finding.severity == Severity.MUST_FIX]
    result = replace(outcome.result, other_findings=len(outcome.caused) - len(urgent))
    return replace(outcome, result=result, caused=urgent)


def _plan_adding(corpus: Corpus, paths: Sequence[str] | None, choices: Choices) -> Plan[Inclusion]:
    if paths is None:
        wanted = [collection.path for collection in candidates(corpus)]
    else:
        wanted = list(dict.fromkeys(_standard(corpus, path) for path in paths))
    if not wanted:
        return Plan(Inclusion([]))
    if choices.name is not None:
        _check_name(corpus, choices.name, wanted)

    file = _settings_file(corpus)
    present = [_standard(corpus, table.path) for table in corpus.config.include]
    taken = _taken_names(corpus)
    for path in wanted:
        if path in present:
            file.update(present.index(path), choices.given())
        else:
            settings = _new_table(corpus, path, choices, taken)
            taken.add(settings.get("name", default_name(path)).casefold())
            file.add(settings)

    files = {corpus.path(config.FILE_NAME): file.as_bytes()} | project_files.missing_gitignore(
        corpus
    )
    after = corpus.with_changes(files)
    collections = {each.path: each for each in after.collections}
    rows = [CollectionRow.of(collections[path], included=True) for path in wanted]
    unchosen = (
        path for path in wanted if withheld_by_setting(collections[path]) is Withheld.UNCHOSEN
    )
    # What is wrong in the documents is wrong already: including them only shows it.
    result = Inclusion(rows, unchosen=next(unchosen, ""))
    return Plan(result, files, may_break=True, notices=_hints_on_records(after, wanted))


def _hints_on_records(corpus: Corpus, paths: Sequence[str]) -> list[str]:
    """Return a hint for each folder of decision records that was included as plain Markdown."""
    folders: set[str] = set()
    for collection in corpus.collections:
        if collection.path in paths and collection.family is families.PLAIN:
            folders.update(map(posixpath.dirname, collection.documents))
    return [
        f"{folder} holds decision records. To read them as decisions, include that folder too."
        for folder in sorted(folders)
        if families.family_at(folder) is families.RECORDS
    ]


def _new_table(corpus: Corpus, path: str, choices: Choices, taken: set[str]) -> dict[str, Any]:
    """Return the settings for a new path.

    They pin what its keys depend on, if that could change as documents come and go.
    """
    table = IncludeConfig(path, exclude=tuple(choices.exclude or ()))
    (collection,) = read_collections(corpus.project, corpus.tree, [table])
    if collection.problem:
        remedy = "`pensieve include` lists what it finds. Paths start at the project's root."
        raise PensieveError(collection.problem, remedy)
    if not collection.documents:
        raise PensieveError(
            f"`{path}` holds no Markdown documents.",
            "Name a folder with .md files other than templates, or one such file.",
        )
    settings: dict[str, Any] = {"path": path}
    if collection.family is families.RECORDS:
        settings["layer"] = collection.layer
    name = unique_name(path, taken)
    if name != default_name(path):
        settings["name"] = name
    return settings | choices.given()


def _taken_names(corpus: Corpus) -> set[str]:
    """Return the collections' names, and whatever follows the layer in a key of our own."""
    names = {collection.name.casefold() for collection in corpus.collections}
    return names | {key.split("/")[1].casefold() for key in corpus.notes}


def _check_name(corpus: Corpus, name: str, paths: Sequence[str]) -> None:
    if len(paths) > 1:
        raise PensieveError("One name cannot serve several paths.", "Include them one by one.")
    if not name.strip() or name.startswith(".") or "/" in name or "\\" in name:
        remedy = "Choose one word, with no slash and no leading dot."
        raise PensieveError(f"`{name}` cannot be part of a key.", remedy)
    for collection in corpus.collections:
        if collection.name.casefold() == name.casefold() and collection.path not in paths:
            raise PensieveError(f"`{collection.path}` has the name `{name}`.", "Choose another.")


def _plan_removal(corpus: Corpus, paths: Sequence[str]) -> Plan[Inclusion]:
    removed = {}
    for path in paths:
        collection = _included_at(corpus, path)
        removed[collection.path] = collection
    positions = []
    for position, table in enumerate(corpus.config.include):
        if _standard(corpus, table.path) in removed:
            positions.append(position)
    file = _settings_file(corpus)
    file.remove(positions)
    rows = [CollectionRow.of(collection, included=False) for collection in removed.values()]
    return Plan(Inclusion(rows), {corpus.path(config.FILE_NAME): file.as_bytes()}, may_break=True)


def _included_at(corpus: Corpus, path: str) -> Collection:
    by_path = {collection.path: collection for collection in corpus.collections}
    by_name = {collection.name: collection for collection in corpus.collections}
    if collection := by_path.get(_standard(corpus, path)) or by_name.get(path):
        return collection
    remedy = f"Name one of: {listed(list(by_path), 20)}." if by_path else "Nothing is included."
    raise PensieveError(f"`{path}` is not included.", remedy)


def _standard(corpus: Corpus, path: str) -> str:
    return standard_path(corpus.project, corpus.tree, path)


def _settings_file(corpus: Corpus) -> IncludeTables:
    corpus.config  # noqa: B018 - A file that we cannot read is refused here, with its line.
    path = corpus.path(config.FILE_NAME)
    return IncludeTables(corpus.tree.read(path) or b"", path)
