"""Reloading when a note changes, and not when we write to the state folder."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.livereload import LiveReloadServer
from watchdog.observers.polling import PollingObserverVFS

from pensieve_docs.corpus import Project


def watch_notes(server: LiveReloadServer, config: MkDocsConfig, project: Project) -> None:
    def is_watched(entry: os.DirEntry[str]) -> bool:
        path = Path(entry.path)
        is_link_in_notes = entry.is_symlink() and path.is_relative_to(project.data_root)
        return path != project.state_root and not (is_link_in_notes and entry.is_dir())

    def entries_in(folder: str | None) -> Iterator[os.DirEntry[str]]:
        with os.scandir(folder) as entries:
            yield from filter(is_watched, entries)

    # MkDocs has no way to leave a folder out, so its observer gives way to one that does.
    paths = [str(project.data_root)] if project.data_root.is_dir() else []
    for path in filter(None, (config.docs_dir, config.config_file_path, *config.theme.dirs)):
        with suppress(KeyError):
            server.unwatch(path)
            paths.append(path)
    server.observer = PollingObserverVFS(os.stat, entries_in)  # type: ignore[assignment]
    for path in paths:
        server.watch(path)
