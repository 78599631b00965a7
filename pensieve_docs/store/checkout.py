"""Which log, and which buffer, are this checkout's own.

They are named after facts of the file system that a clone or a copy cannot bring along, and that
renaming the project does not change. Any other beside them is used only once it is adopted.
"""

from contextlib import suppress
from pathlib import Path

from pensieve_docs.corpus import Project
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.store import disk
from pensieve_docs.store.log import Log

FOLDER = "wal"
_ANCHOR = f"{FOLDER}/anchor"
_ANY_NAME = "[0-9a-f]" * 16  # Only such names are shown to agents.


def own_log(project: Project) -> Log:
    """Changes nothing on the disk: the log's folder may not exist yet."""
    return Log(project.state_root / FOLDER / _own_name(project))


def own_buffer(project: Project) -> Path:
    return project.state_root / f"buffer-{_own_name(project)}.sqlite"


def other_logs(project: Project) -> list[Log]:
    folders = _others(project, own_log(project).folder, f"{_ANY_NAME}/")
    return [Log(folder) for folder in folders]


def other_buffers(project: Project) -> list[Path]:
    return _others(project, own_buffer(project), f"buffer-{_ANY_NAME}.sqlite")


def place_anchor(project: Project) -> None:
    """Call it before the first write: it settles the names."""
    anchor = project.state_path(_ANCHOR)
    with suppress(FileExistsError):
        anchor.touch(exist_ok=False)  # Touching it again would change them.
        for folder in anchor.parents[:3]:
            disk.sync_folder(folder)


def _own_name(project: Project) -> str:
    root = project.root.stat()
    try:
        anchor = (project.state_root / _ANCHOR).lstat()
    except (FileNotFoundError, NotADirectoryError):
        anchor = root  # Nothing was written here yet, so this names what is absent.
    return revision_of(b"%d %d %d" % (root.st_ino, anchor.st_ino, anchor.st_mtime_ns))


def _others(project: Project, own: Path, pattern: str) -> list[Path]:
    found = sorted(own.parent.glob(pattern))
    return [
        each for each in found if each != own and project.contains(each) and not each.is_symlink()
    ]
