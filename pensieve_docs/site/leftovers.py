"""Deleting an earlier build's pages from a folder that the generator has not emptied.

`mkdocs build --dirty` keeps old files, and a note may have been withheld since they were written.
The folder is not ours alone, so we delete only below the names that we use.
"""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.site_contents import ASSETS, Site

# Whatever an earlier build may have made, whether or not this one does.
_OUR_NAMES = (
    *(layer.folder for layer in SCHEMA.layers.values()),
    *(SCHEMA.short_term.folder, ASSETS, "attachments", "changes", "code", "graph", "health"),
    *("learnings", "pages", "tags", "feed.xml", "graph.json", "index.html", "llms.txt"),
)

log = logging.getLogger(__name__)


def remove_earlier_site(folder: Path, site: Site, withheld: Iterable[str]) -> None:
    """Keep the host's files, and also delete `withheld`, which are paths inside `folder`."""
    to_delete = {folder / path for path in withheld}
    for root in {folder / site.publication.prefix, *_earlier_roots(folder)}:
        for name in _OUR_NAMES:
            to_delete.update(_files_below(root / name))
    for file in to_delete.difference(folder / path for path in site.host_files):
        with suppress(FileNotFoundError, NotADirectoryError):
            file.unlink()
            log.debug("Deleted %s", file)
        _remove_empty_parents(file, folder)


def _earlier_roots(folder: Path) -> Iterator[Path]:
    """Find the folders that have held our pages: the prefix may have been another one."""
    for parent, below, _ in os.walk(folder):
        below[:] = [name for name in below if not name.startswith(".")]
        if "assets" in below and Path(parent, ASSETS).is_dir():
            yield Path(parent)


def _files_below(path: Path) -> Iterator[Path]:
    if path.is_symlink() or path.is_file():
        yield path
        return
    for parent, _, names in os.walk(path):
        for name in names:
            yield Path(parent, name)


def _remove_empty_parents(file: Path, top: Path) -> None:
    """Remove the file's empty folders below `top`, whose names would still give a note away."""
    with suppress(OSError):
        for parent in file.parents:
            if parent == top:
                break
            parent.rmdir()
