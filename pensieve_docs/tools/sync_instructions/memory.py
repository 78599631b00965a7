"""A pointer to the notes in Claude Code's own memory, which lives outside the project."""

import json
import os
import re
from pathlib import Path

from pensieve_docs import git, store
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.markers import find_markers
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.store import Change
from pensieve_docs.tools.shared import editor, generated_text, launcher
from pensieve_docs.tools.sync_instructions import block

_MARKERS = SCHEMA.markers["memory"]


def prepare(corpus: Corpus) -> Change:
    """Return the change that gives MEMORY.md our pointer."""
    file = _folder(corpus.project) / "MEMORY.md"
    before = file.read_bytes() if file.is_file() else None
    data = before or b""
    command = launcher.command(corpus)
    text = generated_text.render("project/memory.md", folder=corpus.path(""), command=command)
    if find_markers(decode(data, str(file)), _MARKERS, str(file)):
        return Change(str(file), before, block.splice(data, str(file), text, _MARKERS))
    # At the top, since only the start of a long memory file is loaded.
    marked = f"{_MARKERS.start}\n{text}{_MARKERS.end}\n" + ("\n" if data else "")
    return Change(str(file), before, editor.replace_lines(data, 1, 0, marked))


def write(project: Project, change: Change) -> Path | None:
    """Write the memory file, and return the backup of the one that was there."""
    return store.write_outside(project, Path(change.path), change.before, change.after or b"")


def _folder(project: Project) -> Path:
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    if chosen := _chosen_folder(home / "settings.json"):
        return chosen
    # All work trees and sub-folders of a repository share one memory.
    repository = git.main_work_tree(project.root) or project.root
    name = re.sub("[^A-Za-z0-9]", "-", str(repository))
    return home / "projects" / name / "memory"


def _chosen_folder(settings: Path) -> Path | None:
    """Read the memory folder from the user's settings.

    A cloned project must not say where we write.
    """
    if not settings.is_file():
        return None
    try:
        values = json.loads(decode(settings.read_bytes(), str(settings)))
    except json.JSONDecodeError as error:
        cause = f"It is not valid JSON: {error.msg}."
        raise PensieveError(cause, "Correct it.", path=str(settings), line=error.lineno) from None
    match values:
        case {"autoMemoryDirectory": str(folder)} if folder:
            return settings.parent / Path(folder).expanduser()
    return None
