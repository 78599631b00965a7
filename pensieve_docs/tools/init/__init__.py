"""init: set up a project, and never replace what it has."""

import json
import os
import shutil
from dataclasses import replace
from functools import partial

from pensieve_docs.corpus import Corpus, Project, site_configs
from pensieve_docs.corpus.legacy import legacy_folders
from pensieve_docs.errors import PensieveError, UnreadableError
from pensieve_docs.system import origin
from pensieve_docs.system.origin import Origin
from pensieve_docs.tools import include, launcher, project_files, scaffold, sync_instructions
from pensieve_docs.tools.apply import apply
from pensieve_docs.tools.init.candidates import Candidate, candidates
from pensieve_docs.tools.init.result import Initialised
from pensieve_docs.tools.plan import Outcome, Plan

__all__ = ["Candidate", "Initialised", "plan", "run"]


def run(
    project: Project, *, instructions: bool = True, dry_run: bool = False
) -> Outcome[Initialised]:
    tool = partial(plan, instructions=instructions)
    outcome = apply(project, "init", tool, dry_run=dry_run, creates=True)
    result = replace(outcome.result, changes=outcome.changes, dry_run=dry_run)
    return replace(outcome, result=result)


def plan(corpus: Corpus, *, instructions: bool = True) -> Plan[Initialised]:
    files: dict[str, bytes | None] = dict(scaffold.missing(corpus))
    advice = []
    for folder, notes in legacy_folders(corpus.tree, corpus.project.data_path):
        found = f"{folder}/ holds {len(notes)} older note(s)."
        advice.append(f"{found} Bring them in with `pensieve migrate`.")

    source = origin.shareable()
    has_noxfile = _has(corpus, launcher.NOXFILE)
    if has_noxfile:
        advice += _advice_on_their_noxfile(corpus, source)
    else:
        requirement = source.requirement if source else None
        files[launcher.NOXFILE] = project_files.noxfile(requirement).encode()
        advice += _advice_on_our_noxfile(source)

    their_mkdocs = [name for name in site_configs.FILE_NAMES if _has(corpus, name)]
    if their_mkdocs:
        advice += _advice_on_their_mkdocs(corpus, their_mkdocs[0])
    else:
        files[site_configs.FILE_NAMES[0]] = project_files.mkdocs(corpus).encode(errors="replace")
    files |= project_files.ignoring_output(corpus, site=not their_mkdocs, nox=not has_noxfile)

    if instructions:
        files |= _instruction_files(corpus.with_changes(files))
        command = launcher.command(corpus.with_changes(files))
        if command == launcher.PLAIN and not shutil.which(command):
            advice.append("The routes tell agents to run `pensieve`. Put it on their PATH.")

    documents = {each.path: len(each.documents) for each in include.candidates(corpus)}
    return Plan(Initialised(advice, candidates(corpus), documents), files, refresh_state=True)


def _has(corpus: Corpus, name: str) -> bool:
    return os.path.lexists(corpus.project.root / name)


def _instruction_files(corpus: Corpus) -> dict[str, bytes | None]:
    # A block that is there keeps its wording.
    files: dict[str, bytes | None] = dict(sync_instructions.refreshed(corpus))
    try:
        return files | dict(sync_instructions.plan(corpus.with_changes(files)).files)
    except PensieveError as error:
        error.remedy += " Or leave this file alone with `init --no-instructions`."
        raise


def _advice_on_our_noxfile(source: Origin | None) -> list[str]:
    if source is None:
        return [
            f"It is not known where Pensieve Docs was installed from, so {launcher.NOXFILE} works "
            "only where it is installed beside nox."
        ]
    if source.is_local:
        return [
            f"{launcher.NOXFILE} installs Pensieve Docs from {source.path}, which only this "
            "machine has. Before you share it, put a git URL there."
        ]
    return []


def _advice_on_their_noxfile(corpus: Corpus, source: Origin | None) -> list[str]:
    if launcher.nox_prefix(corpus) is not None:
        return []
    advice = [
        f"For the nox sessions, add to {launcher.NOXFILE}:\n"
        "    from pensieve_docs import sessions\n"
        '    sessions.register()  # With prefix="notes-" if a name clashes with one of yours.'
    ]
    if source:
        advice.append(
            "They need Pensieve Docs beside nox. Wherever you install nox, add:\n"
            f"    {json.dumps(source.requirement)}"
        )
    return advice


def _advice_on_their_mkdocs(corpus: Corpus, name: str) -> list[str]:
    try:
        if project_files.enables_plugin(corpus.tree.read(name) or b""):
            return []
    except UnreadableError:
        pass  # The advice holds for a file that we cannot read, too.
    return [f"To publish the notes with your docs, add to {name}:\n    plugins:\n      - pensieve"]
