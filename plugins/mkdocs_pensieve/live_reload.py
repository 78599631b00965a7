"""The preview server: rebuilding when the notes or the code change, and surviving mistakes.

MkDocs polls each folder that it watches, and stops for good once that folder is missing. So we poll
the project's root, which stays, and look only into the folders that matter at that moment.
"""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from threading import Thread

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException
from mkdocs.livereload import LiveReloadServer
from watchdog.observers.polling import PollingObserverVFS

from mkdocs_pensieve.code_watch import CodeWatch
from mkdocs_pensieve.last_site import LastSite
from pensieve_docs.corpus import Project
from pensieve_docs.corpus import config as config_file
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve.learnings.kinds import FOLDER as LEARNINGS

_NEVER_WATCHED = {".git", "node_modules"}

log = logging.getLogger("mkdocs.plugins.pensieve")


def watch_project(
    server: LiveReloadServer,
    config: MkDocsConfig,
    project: Project,
    guarded_files: Callable[[], Iterable[str]],
) -> None:
    """Rebuild when anything that the site is made from changes, the code included."""
    paths = [project.data_root, project.root / LEARNINGS]
    for path in (config.docs_dir, config.config_file_path, *config.theme.dirs):
        with suppress(KeyError):  # The server was not watching it.
            server.unwatch(path or "")
            paths.append(Path(path))
    view = _View(project, [*paths, *map(Path, config.watch)], Path(config.site_dir))
    # MkDocs has no way to leave a folder out, so its observer gives way to one that does.
    server.observer = PollingObserverVFS(os.stat, view.entries_in)  # type: ignore[assignment]
    server.watch(str(project.root))
    for outside in paths:
        if not outside.is_relative_to(project.root):
            server.watch(str(outside))

    def ask_for_rebuild() -> None:
        with server._rebuild_cond:
            server._want_rebuild = True
            server._rebuild_cond.notify_all()

    code = CodeWatch(project, guarded_files, view.accounts_for)
    Thread(target=code.run, args=[ask_for_rebuild], daemon=True).start()


class _View:
    """The part of the disk that the site is made from."""

    def __init__(self, project: Project, paths: list[Path], site_dir: Path) -> None:
        self._project = project
        self._fixed = paths
        self._ours = {project.state_root, site_dir}
        self._settings = b""
        self._included: list[Path] = []
        self._read_included()

    def accounts_for(self, file: Path) -> bool:
        """Tell whether a file is watched here, or is one that a build writes."""
        return any(map(file.is_relative_to, [*self._fixed, *self._included, *self._ours]))

    def entries_in(self, folder: str | None) -> Iterator[os.DirEntry[str]]:
        here = Path(folder or ".")
        if here == self._project.root:  # Each poll starts here.
            self._read_included()
        watched = [*self._fixed, *self._included]
        is_only_on_the_way = False
        if not any(here.is_relative_to(path) for path in watched):
            is_only_on_the_way = any(path.is_relative_to(here) for path in watched)
        is_in_notes = any(map(here.is_relative_to, [self._project.data_root, *self._included]))

        with os.scandir(here) as entries:
            for entry in entries:
                path = Path(entry.path)
                if path in self._ours or entry.name in _NEVER_WATCHED:
                    continue
                if is_in_notes and entry.is_symlink() and entry.is_dir():
                    continue  # No note is read through it, and it may lead anywhere.
                if is_only_on_the_way and not any(each.is_relative_to(path) for each in watched):
                    continue
                yield entry

    def _read_included(self) -> None:
        """Follow config.toml. While it is missing or broken, the last good one holds."""
        file = self._project.data_root / config_file.FILE_NAME
        with suppress(OSError, PensieveError):
            settings = file.read_bytes()
            if settings == self._settings:
                return
            self._settings = settings
            included = config_file.read_config(settings, file.name).include
            root = self._project.root
            self._included = [Path(os.path.normpath(root / each.path)) for each in included]


def survive_errors(
    server: LiveReloadServer, report: Callable[[PensieveError], None] = log.error
) -> None:
    """Go on serving the last site if a rebuild fails. MkDocs would answer no request at all."""
    rebuild, built = server.builder, server.root
    last_site = LastSite(built)

    def rebuild_or_report() -> None:
        last_site.wait()
        try:
            rebuild()
            server.root = built
            has_changed = last_site.update()
        except (Exception, SystemExit) as error:  # A plugin or a hook may raise anything.
            log.debug("The rebuild failed", exc_info=True)
            server.root, has_changed = last_site.folder, False
            report(_explained(error))
        if not has_changed:
            # As after most edits of the code. Open pages need not reload.
            server._wanted_epoch = server._visible_epoch

    server.builder = rebuild_or_report


def _explained(error: BaseException) -> PensieveError:
    if isinstance(error, PensieveError):
        return error
    cause = str(error) if isinstance(error, MkDocsException) else f"{type(error).__name__}: {error}"
    remedy = "The last site is still served. `--verbose` shows where the error arose."
    return PensieveError(f"The rebuild failed: {cause}", remedy)


def reload_error_pages(server: LiveReloadServer) -> None:
    """Have a page that was not found reload after each build, since it may exist by then."""
    error_page = server.error_handler

    def reloading_error_page(code: int) -> bytes | None:
        page = error_page(code) or str(code).encode()
        return bytes(server._inject_js_into_html(page, server._visible_epoch))

    server.error_handler = reloading_error_page
