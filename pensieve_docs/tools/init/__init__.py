"""init: set up a project, and never replace what it has."""

import os
import re
import shutil
from collections.abc import Iterator
from textwrap import indent
from typing import NamedTuple

from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.legacy import legacy_folders
from pensieve_docs.errors import PensieveError, UnreadableError
from pensieve_docs.system import origin
from pensieve_docs.system.origin import Origin
from pensieve_docs.tools import launcher, project_files, scaffold, sync_instructions
from pensieve_docs.tools.init.candidates import Candidate, candidates
from pensieve_docs.tools.plan import Plan

__all__ = ["Candidate", "Initialised", "plan"]

_PLUGIN = re.compile(rb"""(?m)^(?:[ \t]*-|plugins:.*[\[,])[ \t]*["']?pensieve\b""")


class Initialised(NamedTuple):
    advice: list[str]  # What is left for the user to do.
    candidates: list[Candidate]


def plan(corpus: Corpus, *, instructions: bool = True) -> Plan[Initialised]:
    source = origin.shareable()
    files: dict[str, bytes | None] = dict(scaffold.missing(corpus))
    advice = [
        f"{folder}/ holds {len(notes)} older note(s). Bring them in with `pensieve migrate`."
        for folder, notes in legacy_folders(corpus.tree, corpus.project.data_path)
    ]
    if _has(corpus, launcher.NOXFILE):
        advice += _for_their_noxfile(corpus, source)
    else:
        files[launcher.NOXFILE] = project_files.noxfile(source).encode()
        advice += _for_our_noxfile(source)
    if theirs := [name for name in project_files.MKDOCS_FILES if _has(corpus, name)]:
        advice += _for_their_mkdocs(corpus, theirs[0])
    else:
        files[project_files.MKDOCS_FILES[0]] = project_files.mkdocs(corpus).encode(errors="replace")
    if instructions:
        # A block that is there keeps its wording.
        files |= sync_instructions.refreshed(corpus.with_changes(files))
        after = corpus.with_changes(files)
        try:
            files |= sync_instructions.plan(after).files
        except PensieveError as error:
            error.remedy += " Or leave this file alone with `init --no-instructions`."
            raise
        if launcher.command(after) == launcher.PLAIN and not shutil.which(launcher.PLAIN):
            advice.append("The routes tell agents to run `pensieve`. Put it on their PATH.")
    return Plan(Initialised(advice, candidates(corpus)), files, refresh_state=True)


def _has(corpus: Corpus, name: str) -> bool:
    return os.path.lexists(corpus.project.root / name)


def _for_our_noxfile(source: Origin | None) -> Iterator[str]:
    if source is None:
        yield (
            f"It is not known where Pensieve Docs was installed from, so {launcher.NOXFILE} works "
            "only where it is installed beside nox."
        )
    elif source.is_local:
        yield (
            f"{launcher.NOXFILE} installs Pensieve Docs from {source.path}, which only this "
            "machine has. Before you share it, put a git URL there."
        )


def _for_their_noxfile(corpus: Corpus, source: Origin | None) -> Iterator[str]:
    if launcher.nox_prefix(corpus) is not None:
        return
    yield (
        f"For the nox sessions, add to {launcher.NOXFILE}:\n"
        "    from pensieve_docs import sessions\n"
        '    sessions.register()  # With prefix="notes-" if a name clashes with one of yours.'
    )
    if source:
        header = indent(project_files.script_header(source), "    ")
        yield f"To have nox install Pensieve Docs by itself, start that file with:\n{header}"


def _for_their_mkdocs(corpus: Corpus, name: str) -> Iterator[str]:
    try:
        enabled = _PLUGIN.search(corpus.tree.read(name) or b"")
    except UnreadableError:
        enabled = None
    if not enabled:
        yield f"To publish the notes with your docs, add to {name}:\n    plugins:\n      - pensieve"
