"""A repository's work trees, read from git's own files: a task's step is quicker than a process."""

import os
from contextlib import suppress
from pathlib import Path


def top_and_common_folder(folder: Path) -> tuple[Path, Path] | None:
    """Find the top of this work tree, and the `.git` folder that all work trees share."""
    for top in (folder, *folder.parents):
        own = top / ".git"
        if not os.path.lexists(own):
            continue
        with suppress(OSError, ValueError):
            if own.is_file():
                own = _path_in(own)
            common = _path_in(own / "commondir") if (own / "commondir").is_file() else own
            if (common / "HEAD").is_file() and (common / "objects").is_dir():
                return top, common.resolve()
        break
    return None


def may_be_sparse(folder: Path) -> bool:
    """Tell whether any work tree of the repository has been a sparse checkout."""
    found = top_and_common_folder(folder)
    patterns = ("info/sparse-checkout", "worktrees/*/info/sparse-checkout")
    return found is not None and any(any(found[1].glob(each)) for each in patterns)


def work_tree_tops(common: Path) -> list[Path]:
    """List the work trees that a common folder knows of. Some may be gone."""
    tops = [common.parent] if common.name == ".git" else []
    for link in sorted(common.glob("worktrees/*/gitdir")):
        with suppress(OSError, ValueError):
            tops.append(_path_in(link).parent)
    return tops


def _path_in(file: Path) -> Path:
    written = os.fsdecode(file.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
    return Path(os.path.realpath(file.parent / written))
