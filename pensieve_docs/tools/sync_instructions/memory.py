"""A pointer to the notes in Claude Code's own memory, which lives outside the project."""

from pathlib import Path

from pensieve_docs import store
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.markers import find_markers
from pensieve_docs.schema import SCHEMA
from pensieve_docs.store import Change
from pensieve_docs.tools.shared import claude_memory, editor, generated_text, launcher
from pensieve_docs.tools.sync_instructions import block

_MARKERS = SCHEMA.markers["memory"]


def prepare(corpus: Corpus) -> Change:
    """Return the change that gives MEMORY.md our pointer."""
    file = claude_memory.folder(corpus.project) / claude_memory.INDEX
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
