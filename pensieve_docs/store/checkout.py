"""Which log is this checkout's own.

A log's folder is named after facts of the file system that a clone or a copy cannot bring along,
and that renaming the project does not change. Any other folder beside it is never replayed.
"""

from pensieve_docs.corpus import Project
from pensieve_docs.corpus.text import revision_of
from pensieve_docs.store.log import Log

FOLDER = "wal"
_ANCHOR = f"{FOLDER}/anchor"
_LOG_FOLDERS = "[0-9a-f]" * 16 + "/"  # Only such names are shown to agents.


def own_log(project: Project) -> Log:
    """Changes nothing on the disk: the log's folder may not exist yet."""
    root = project.root.stat()
    try:
        anchor = (project.state_root / _ANCHOR).lstat()
    except (FileNotFoundError, NotADirectoryError):
        anchor = root  # Nothing was written here yet, so this names a folder that is absent.
    name = revision_of(b"%d %d %d" % (root.st_ino, anchor.st_ino, anchor.st_mtime_ns))
    return Log(project.state_root / FOLDER / name)


def place_anchor(project: Project) -> None:
    anchor = project.state_path(_ANCHOR)
    if not anchor.exists():
        anchor.touch()


def other_logs(project: Project) -> list[Log]:
    own = own_log(project).folder
    folders = sorted((project.state_root / FOLDER).glob(_LOG_FOLDERS))
    inside = (each for each in folders if project.contains(each) and not each.is_symlink())
    return [Log(folder) for folder in inside if folder != own]
