"""The files that a user names for reports. They are written around the log, so with no undo."""

import os
from contextlib import suppress
from pathlib import Path

from pensieve_docs.corpus import Project
from pensieve_docs.corpus.layout import place_of
from pensieve_docs.corpus.tree import DiskTree
from pensieve_docs.errors import PensieveError


def refuse_notes(project: Project, *destinations: Path | None) -> None:
    """Call it before the command changes anything. None is a flag that was not given."""
    for file in filter(None, destinations):
        if _is_placed_as_note(project, file) or _is_linked_as_note(project, file):
            raise PensieveError(
                "Nothing was written: a report here would take the place of a note.",
                "Name another file, outside the notes' folders.",
                path=str(file),
            )


def _is_placed_as_note(project: Project, file: Path) -> bool:
    """Even if there is none yet: migrate and upgrade may be about to put one there."""
    real, folder = (Path(os.path.realpath(path)) for path in (file, project.data_root))
    return real.is_relative_to(folder) and bool(place_of(real.relative_to(folder).as_posix()))


def _is_linked_as_note(project: Project, file: Path) -> bool:
    """A note may be a link to a file that lies elsewhere in the project."""
    for path in DiskTree(project).walk(project.data_path) if file.is_file() else ():
        inner = path.removeprefix(f"{project.data_path}/")
        with suppress(OSError):  # A link that leads nowhere.
            if place_of(inner) and file.samefile(project.root / path):
                return True
    return False
