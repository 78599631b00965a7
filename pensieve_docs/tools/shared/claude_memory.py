"""Claude Code's memories of a project: where it keeps them, and what they say."""

import json
import os
import string
from pathlib import Path
from typing import NamedTuple

from pensieve_docs import git
from pensieve_docs.corpus import Project
from pensieve_docs.corpus.file_text import blank_out, decode
from pensieve_docs.corpus.frontmatter import read_block
from pensieve_docs.errors import PensieveError

INDEX = "MEMORY.md"
SHARED_TYPES = ("feedback", "project", "reference")
_PERSONAL_TYPE = "user"
_LONGEST_NAME = 200


class Memory(NamedTuple):
    name: str  # Its file's, without `.md`.
    type: str = ""  # Empty if the file does not say, or cannot be read.
    label: str = ""  # Its own `name` field.
    description: str = ""
    body: str = ""

    @property
    def is_personal(self) -> bool:
        return self.type == _PERSONAL_TYPE

    @property
    def is_shared(self) -> bool:
        """Whether it is known to be about the project. One of no known type may be personal."""
        return self.type in SHARED_TYPES


def read_all(memory_folder: Path) -> list[Memory]:
    """Read the memories in a folder, in the order of their names."""
    files = sorted(memory_folder.glob("*.md"))
    return [_read(file) for file in files if file.name != INDEX and file.is_file()]


def _read(file: Path) -> Memory:
    try:
        text = decode(file.read_bytes(), str(file))
        block = read_block(text, included=True)
    except (OSError, PensieveError):
        return Memory(file.stem)
    metadata = block.fields.get("metadata")
    places = [metadata, block.fields] if isinstance(metadata, dict) else [block.fields]
    types = [_line(place["type"]).lower() for place in places if place.get("type")]
    return Memory(
        file.stem,
        _PERSONAL_TYPE if _PERSONAL_TYPE in types else next(iter(types), ""),
        _line(block.fields.get("name")),
        _line(block.fields.get("description")),
        blank_out(text, block.first_line, block.last_line).strip("\n"),
    )


def _line(value: object) -> str:
    return " ".join(str(value or "").split())


def folder(project: Project) -> Path:
    """Return the folder of the project's memories, which need not exist."""
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    if chosen := _chosen_folder(home / "settings.json"):
        return chosen
    # All work trees and sub-folders of a repository share one memory.
    repository = git.main_work_tree(project.root) or project.root
    return home / "projects" / folder_name(str(repository)) / "memory"


def folder_name(path: str) -> str:
    """Name a project as Claude Code does. A long name is cut, and ends in a hash of the path."""
    units = memoryview(path.encode("utf-16", "surrogatepass")).cast("H")[1:]  # As in JavaScript.
    name = "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in units)
    if len(name) <= _LONGEST_NAME:
        return name
    number = 0
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number = min(number, 2**32 - number)  # It is read as signed, and loses its sign.
    digits = ""
    while number or not digits:
        number, digit = divmod(number, 36)
        digits = (string.digits + string.ascii_lowercase)[digit] + digits
    return f"{name[:_LONGEST_NAME]}-{digits}"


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
