"""Copies in the state folder, and the one kind of write that goes around the log."""

import os
import re
import shutil
from datetime import UTC, datetime
from pathlib import Path

from pensieve_docs.corpus import Project
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.store import checkout, disk
from pensieve_docs.store.steps import ChangedError, refuse_placeholders

_NAME_CHARACTERS = 60  # In Chinese that is 180 bytes, of the 255 that a file's name may have.


def back_up(project: Project, name: str, data: bytes, *, folder: Path | None = None) -> Path:
    """Save `data` as `name` in the state folder, or in a `folder` that the user named.

    An earlier backup is never replaced: other content under the same name gets a suffix.
    """

    def place(name: str) -> Path:
        return folder / name if folder else project.state_path(name)

    path = place(name)
    if os.path.lexists(path) and (not path.is_file() or path.read_bytes() != data):
        path = place(f"{name}.{revision_of(data)}")
    path.parent.mkdir(parents=True, exist_ok=True)
    disk.replace(path, [data], disk.PRIVATE)
    return path


def keep(project: Project, group: str, name: str, data: bytes) -> str:
    """Put aside text that would otherwise be lost, and say where. Both names may be hostile."""
    return project.relative(back_up(project, f"kept/{_plain(group)}/{_plain(name)}", data))


def keep_file(project: Project, group: str, name: str, file: Path) -> str:
    """Move `file` to where `keep` saves, so an editor that has it open writes to the kept one."""
    unique = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{_plain(name)}"
    place = project.state_path(f"kept/{_plain(group)}/{unique}")
    shutil.move(file, place)
    disk.sync_folder(place.parent)
    return project.relative(place)


def write_outside(project: Project, path: Path, before: bytes | None, after: bytes) -> Path | None:
    """Replace a file that is not the project's, atomically. Returns the backup of the old one."""
    file = Path(os.path.realpath(path))
    refuse_placeholders(project, [str(file)])
    with checkout.locked(project):
        if (file.read_bytes() if file.exists() else None) != before:
            raise ChangedError(str(path))
        name = f"backups/{datetime.now(UTC):%Y%m%d-%H%M%S}-{file.name}"
        backup = None if before is None else back_up(project, name, before)
        file.parent.mkdir(parents=True, exist_ok=True)
        disk.replace(file, [after], None if before is None else disk.mode_of(file))
    return backup


def _plain(name: str) -> str:
    return re.sub(r"[^\w.-]+", "_", name)[-_NAME_CHARACTERS:].strip("._") or "_"
