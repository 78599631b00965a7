"""The folder that a site is written to, and which of its files are still right."""

import logging
import os
import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from functools import cache, partial
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from pensieve_docs.corpus.cache_file import stamp_of
from pensieve_docs.corpus.file_text import digest, revision_of
from pensieve_docs.corpus.layout import SITE_MARKER
from pensieve_docs.site.contents import FileContent, Lazy, Site, inputs_of, made
from pensieve_docs.system import parallel, progress

Result = TypeVar("Result")

_MARKER_TEXT = b"pensieve-site 1\nThis folder is generated. The next build replaces its content.\n"
# With fewer files than these, starting a helper takes longer than it saves.
_WORTH_A_WRITER = 500
_LARGE_SITE = 2000

log = logging.getLogger(__name__)


class _Written(Struct, array_like=True, gc=False):
    digest: str  # Of what the file was made from.
    size: int
    modified: int


class _Record(Struct):
    stamp: str
    files: dict[str, _Written]


class _Survey(NamedTuple):
    """How the folder differs from the record."""

    strays: list[str]  # Files and whole folders that the last build did not leave exactly so.
    lost: set[str]  # Recorded files that are absent or changed.


class Output:
    """With a `record` of the last build, keeps the files that are right and deletes all others.

    Without one, the generator has emptied the folder, and everything is written.
    """

    def __init__(self, folder: Path, record: Path | None = None) -> None:
        self.folder = folder
        self.skipped_pages = 0
        self._root = f"{folder}/"
        self._record = record
        self._kept = self._recorded(record) if record else {}
        self._digests: dict[str, str] = {}
        self._files: dict[str, FileContent] = {}
        self._due_pages: list[tuple[str, Lazy[str]]] = []
        self._folders: set[str] = set()  # Those that exist, of those that we write to.
        self._open = ExitStack()
        self._finish_survey: Callable[[], _Survey] = self._survey
        # These two come with the plan.
        self.advance: Callable[[], None]  # Counts one page as written.
        self._finish_files: Callable[[], object]

    def meanwhile(self, job: Callable[[], Result]) -> Callable[[], Result]:
        """Start `job` in a helper that ends with the build. The function waits for its result."""
        return self._open.enter_context(parallel.meanwhile(job))

    def survey_meanwhile(self) -> None:
        """Have a helper look through a large folder while the notes are checked."""
        if len(self._kept) >= _LARGE_SITE:
            self._finish_survey = self.meanwhile(self._survey)

    def sweep(self) -> None:
        """Delete whatever the last build did not leave exactly so, symlinks included."""
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / SITE_MARKER).unlink(missing_ok=True)
        (self.folder / SITE_MARKER).write_bytes(_MARKER_TEXT)
        if not self._record:
            return
        survey = self._finish_survey()
        for path in survey.lost:
            del self._kept[path]
        for path in survey.strays:
            stray = self.folder / path
            if stray.is_dir() and not stray.is_symlink():
                shutil.rmtree(stray)
            else:
                stray.unlink(missing_ok=True)

    def plan(self, site: Site, pages: Mapping[str, Lazy[str]]) -> None:
        """Work out what has to be written. `pages` are those that the generator leaves to us."""
        publication = site.publication
        self._files = {publication.prefix + path: each for path, each in site.files.items()}
        urls = publication.prefix, publication.directory_urls, publication.repository
        setting = digest((urls, publication.language))
        for path, content in chain(pages.items(), self._files.items()):
            self._digests[path] = digest((setting, inputs_of(content)))
        for path, written in list(self._kept.items()):
            if written.digest != self._digests.get(path):
                self._delete(path)

        self._due_pages = [(path, page) for path, page in pages.items() if path not in self._kept]
        self.skipped_pages = len(pages) - len(self._due_pages)
        due_files = [(path, each) for path, each in self._files.items() if path not in self._kept]
        log.debug("To write: %d pages and %d files", len(self._due_pages), len(due_files))
        self._finish_files = partial(self._write_all, due_files)
        if len(due_files) >= _WORTH_A_WRITER:
            self._finish_files = self.meanwhile(self._finish_files)
        work = len(site.pages) - self.skipped_pages
        self.advance = self._open.enter_context(progress.bar("Writing pages", work))

    def finish(self) -> None:
        """Write what was planned, and the record."""
        with self._open:
            for _ in parallel.imap(self._write, self._due_pages):
                self.advance()
            self._finish_files()
        if not self._record:
            return
        files = {path: self._kept.get(path) or self._written(path) for path in self._digests}
        with suppress(OSError, UnicodeError):  # The next build will only take longer.
            self._record.touch()
            record = _Record(self._stamp(self._record), files)
            self._record.write_bytes(msgspec.msgpack.encode(record))

    def write_changed(self, site: Site) -> None:
        """Write the files that `site` has gained or replaced since the plan."""
        for inner, content in site.files.items():
            path = site.publication.prefix + inner
            if self._files.get(path) is not content:
                self._write((path, content))

    def close(self) -> None:
        """Stop any helper, also after a build that failed."""
        self._open.close()

    def _survey(self) -> _Survey:
        survey = _Survey(strays=[], lost=set(self._kept))
        if self.folder.is_dir():
            self._survey_below("", survey)
        return survey

    def _survey_below(self, inner: str, survey: _Survey) -> bool:
        """Add the folder `inner` to `survey`. Returns whether it holds anything worth keeping."""
        lost_before = len(survey.lost)
        for entry in list(os.scandir(self._root + inner)):
            path = inner + entry.name
            if path.startswith("."):  # Such as `.git` or `.nojekyll`; MkDocs keeps them too.
                continue
            if entry.is_dir(follow_symlinks=False):
                if not self._survey_below(f"{path}/", survey):
                    survey.strays.append(path)
            elif path in self._kept and _is_as_left(entry, self._kept[path]):
                survey.lost.remove(path)
            else:
                survey.strays.append(path)
        return len(survey.lost) < lost_before

    def _delete(self, path: str) -> None:
        del self._kept[path]
        file = self.folder / path
        file.unlink(missing_ok=True)
        with suppress(OSError):  # The marker stops this at the top.
            os.removedirs(file.parent)

    def _write_all(self, files: Iterable[tuple[str, FileContent]]) -> None:
        for file in files:
            self._write(file)

    def _write(self, item: tuple[str, FileContent]) -> None:
        path, content = item
        data = made(content)
        if isinstance(data, str):
            data = data.encode(errors="replace")
        file = self._root + path
        folder = file.rpartition("/")[0]
        if folder not in self._folders:
            os.makedirs(folder, exist_ok=True)
            self._folders.add(folder)
        with open(file, "wb") as opened:
            opened.write(data)

    def _written(self, path: str) -> _Written:
        status = os.lstat(self._root + path)
        return _Written(self._digests[path], status.st_size, status.st_mtime_ns)

    def _recorded(self, file: Path) -> dict[str, _Written]:
        with suppress(OSError, msgspec.DecodeError, UnicodeError):
            record = msgspec.msgpack.decode(file.read_bytes(), type=_Record)
            if record.stamp == self._stamp(file):
                return record.files
        return {}

    def _stamp(self, record: Path) -> str:
        return f"{stamp_of(record)} {revision_of(os.fsencode(self.folder))} {_renderers()}"


@cache  # Reading a package's metadata takes milliseconds.
def _renderers() -> str:
    return " ".join(map(version, ("comrak", "latex2mathml", "nh3", "pygments")))


def _is_as_left(entry: os.DirEntry[str], written: _Written) -> bool:
    status = entry.stat(follow_symlinks=False)
    return (status.st_size, status.st_mtime_ns) == (written.size, written.modified)
