"""The folder that a site is written to, and which of its files are still right."""

import logging
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeVar

import msgspec
from filelock import FileLock
from msgspec import Struct

from pensieve_docs.corpus import Project
from pensieve_docs.corpus.cache import code_version
from pensieve_docs.corpus.file_text import digest, revision_of
from pensieve_docs.corpus.layout import SITE_MARKER
from pensieve_docs.corpus.project import outside_git
from pensieve_docs.errors import PensieveError
from pensieve_docs.site.site_contents import (
    FileContent,
    LateFiles,
    Lazy,
    Site,
    inputs_of,
    materialise,
)
from pensieve_docs.system import parallel, progress, state
from pensieve_docs.system.state import Signature, signature_of

Result = TypeVar("Result")

_MARKER_TEXT = b"pensieve-site 1\nThis folder is generated. The next build replaces its content.\n"
_LARGE_SITE = 2000  # Files. With fewer, starting a helper takes longer than it saves.

log = logging.getLogger(__name__)


class Written(Struct, array_like=True, gc=False):
    """A file as the last build left it."""

    digest: str  # Of what the file was made from.
    signature: Signature


class Survey(NamedTuple):
    """How a site's folder differs from what the last build left there."""

    strays: list[str]  # Files and whole folders that the last build did not leave exactly so.
    lost: set[str]  # Recorded files that are absent or changed.


def survey(root: str, recorded: Mapping[str, Written]) -> Survey:
    """Compare the folder `root`, which ends in `/`, with the record. Symlinks are strays."""
    found = Survey(strays=[], lost=set(recorded))

    def visit(folder: str) -> int:
        """Sort what the folder holds into `found`, and return how many of its files can stay."""
        lost_before = len(found.lost)
        for entry in list(os.scandir(root + folder)):
            path = folder + entry.name
            if path.startswith("."):  # Such as `.git` or `.nojekyll`; MkDocs keeps them too.
                continue
            if entry.is_dir(follow_symlinks=False):
                staying = visit(f"{path}/")
                if not staying:
                    found.strays.append(path)
            elif path in recorded and _is_as_left(entry, recorded[path]):
                found.lost.remove(path)
            else:
                found.strays.append(path)
        return lost_before - len(found.lost)

    if os.path.isdir(root):
        visit("")
    return found


def _is_as_left(entry: os.DirEntry[str], written: Written) -> bool:
    # On Windows, `entry.stat` leaves out the inode.
    return signature_of(os.lstat(entry)) == written.signature


class _BuildRecord(Struct):
    stamp: str
    files: dict[str, Written]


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
        self._due: list[tuple[str, FileContent]] = []  # The pages last: they share out evenly.
        self._late: list[LateFiles] = []
        self._folders: set[str] = set()  # Those that exist, of those that we write to.
        self._open = ExitStack()
        self._survey_folder = partial(survey, self._root, self._kept)
        self._survey = parallel.Job(self._survey_folder)
        # These come with the plan.
        self.advance: Callable[[], None]  # Counts one file as written.
        self._prefix = self._setting = ""

    def meanwhile(self, work: Callable[[], Result]) -> parallel.Job[Result]:
        """Start `work` in a helper that ends with the build."""
        return self._open.enter_context(parallel.meanwhile(work))

    def survey_meanwhile(self) -> None:
        """Have a helper look through a large folder while the notes are checked."""
        if len(self._kept) >= _LARGE_SITE:
            self._survey = self.meanwhile(self._survey_folder)

    def sweep(self) -> None:
        """Delete whatever the last build did not leave exactly so, symlinks included."""
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / SITE_MARKER).unlink(missing_ok=True)
        (self.folder / SITE_MARKER).write_bytes(_MARKER_TEXT)
        if not self._record:
            return
        found = self._survey.result()
        for path in found.lost:
            del self._kept[path]
        for path in found.strays:
            stray = self.folder / path
            if stray.is_dir() and not stray.is_symlink():
                shutil.rmtree(stray)
            else:
                stray.unlink(missing_ok=True)

    def plan(self, site: Site, pages: Mapping[str, Lazy[str]]) -> None:
        """Work out what has to be written. `pages` are those that the generator leaves to us."""
        publication = site.publication
        urls = publication.prefix, publication.directory_urls, publication.repository
        self._prefix, self._setting = publication.prefix, digest((urls, publication.language))
        self._files = {self._prefix + path: each for path, each in site.files.items()}
        self._late = list(site.late_files)
        due_pages, due_files = self._outdated(pages), self._outdated(self._files)
        self._delete_unplanned()
        log.debug("To write: %d pages and %d files", len(due_pages), len(due_files))

        self._due = [*due_files, *due_pages]
        self.skipped_pages = len(pages) - len(due_pages)
        work = len(site.pages) - self.skipped_pages + len(due_files)
        self.advance = self._open.enter_context(progress.bar("Writing pages", work))

    def finish(self) -> None:
        """Write what was planned, and the record."""
        with self._open:
            for _ in parallel.imap(self._write, self._due):
                self.advance()
                # The sooner its helper ends, the sooner another can share the pages.
                if self._late and self._late[0].job.is_ready():
                    self._write_late(self._late.pop(0))
            while self._late:
                self._write_late(self._late.pop(0))
        if not self._record:
            return
        files = {path: self._kept.get(path) or self._written(path) for path in self._digests}
        with suppress(OSError, UnicodeError):  # The next build will only take longer.
            self._record.touch()
            record = _BuildRecord(self._stamp(self._record), files)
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

    def _outdated(self, files: Mapping[str, FileContent]) -> list[tuple[str, FileContent]]:
        """Add `files` to the plan. Return those that must be written, with old copies deleted."""
        due = []
        for path, content in files.items():
            self._digests[path] = digest((self._setting, inputs_of(content)))
            if path in self._kept and self._kept[path].digest != self._digests[path]:
                self._delete(path)
            if path not in self._kept:
                due.append((path, content))
        return due

    def _delete_unplanned(self) -> None:
        still_open = tuple(f"{self._prefix}{late.folder}/" for late in self._late)
        for path in self._kept.keys() - self._digests.keys():
            if not path.startswith(still_open):
                self._delete(path)

    def _write_late(self, late: LateFiles) -> None:
        files = {self._prefix + path: data for path, data in late.job.result().items()}
        for file in self._outdated(files):
            self._write(file)
        self._delete_unplanned()

    def _delete(self, path: str) -> None:
        del self._kept[path]
        file = self.folder / path
        file.unlink(missing_ok=True)
        with suppress(OSError):  # The marker stops this at the top.
            os.removedirs(file.parent)

    def _write(self, item: tuple[str, FileContent]) -> None:
        path, content = item
        data = materialise(content)
        if isinstance(data, str):
            data = data.encode(errors="replace")
        file = self._root + path
        folder = file.rpartition("/")[0]
        if folder not in self._folders:
            os.makedirs(folder, exist_ok=True)
            self._folders.add(folder)
        with open(file, "wb") as opened:
            opened.write(data)

    def _written(self, path: str) -> Written:
        status = os.lstat(self._root + path)
        return Written(self._digests[path], state.signature_of(status))

    def _recorded(self, file: Path) -> dict[str, Written]:
        with suppress(OSError, msgspec.DecodeError, UnicodeError):
            record = msgspec.msgpack.decode(file.read_bytes(), type=_BuildRecord)
            if record.stamp == self._stamp(file):
                return record.files
        return {}

    def _stamp(self, record: Path) -> str:
        stamp = state.stamp(record, code_version())
        return f"{stamp} {revision_of(os.fsencode(self.folder))} {_renderers()}"


@cache  # Reading a package's metadata takes milliseconds.
def _renderers() -> str:
    return " ".join(map(version, ("comrak", "latex2mathml", "nh3", "pygments")))


@contextmanager
def owned_output(project: Project, folder: Path, *, sources: Path) -> Iterator[Output]:
    """Open a folder that is safe to empty, and lock out this project's other builds of it."""
    folder = outside_git(folder).resolve()
    _refuse_if_not_ours(project, folder, sources.resolve())
    with ExitStack() as stack:
        try:
            name = f"site-records/{revision_of(os.fsencode(folder.name))}"
            stack.enter_context(FileLock(project.state_path(f"{name}.lock")))
            record = project.state_path(name)
        except (OSError, PensieveError):  # A read-only checkout: every build is a whole one.
            record = Path(stack.enter_context(TemporaryDirectory()), "record")
        output = stack.enter_context(closing(Output(folder, record)))
        output.survey_meanwhile()
        yield output


def _refuse_if_not_ours(project: Project, folder: Path, docs: Path) -> None:
    sources = (project.root, project.data_root, project.state_root, docs)
    holds_sources = any(source.is_relative_to(folder) for source in sources)
    is_among_sources = folder.is_relative_to(project.data_root) or folder.is_relative_to(docs)
    is_in_state = folder.is_relative_to(project.state_root)
    if holds_sources or (is_among_sources and not is_in_state):
        cause = f"{folder} holds the project's own files, or is among them."
        raise PensieveError(cause, "Name a folder of its own with `--out`.")
    if folder.exists() and not (folder / SITE_MARKER).is_file() and any(folder.iterdir()):
        raise PensieveError(
            f"{folder} holds files that a build did not put there.",
            "Name a new or empty folder with `--out`, or delete this one yourself.",
        )
