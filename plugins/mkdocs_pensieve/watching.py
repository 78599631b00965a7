"""Reloading when a note changes, and not when we write to the state folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from mkdocs.livereload import LiveReloadServer
from watchdog.observers.polling import PollingObserverVFS

from pensieve_docs.corpus import Project


def watch_notes(server: LiveReloadServer, project: Project) -> None:
    def without_state(folder: str | None) -> Iterator[os.DirEntry[str]]:
        with os.scandir(folder) as entries:
            yield from (entry for entry in entries if Path(entry.path) != project.state_root)

    # MkDocs has no way to leave a folder out, so its observer gives way to one that does.
    watched = [emitter.watch.path for emitter in server.observer.emitters]
    for path in watched:
        server.unwatch(path)
    server.observer = PollingObserverVFS(os.lstat, without_state)  # type: ignore[assignment]
    for path in dict.fromkeys([*watched, str(project.data_root)]):
        if Path(path).exists():
            server.watch(os.path.realpath(path))
