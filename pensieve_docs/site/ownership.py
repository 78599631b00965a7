"""Whether a build may replace what a folder holds."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from pensieve_docs.corpus import Project
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.corpus.layout import SITE_MARKER
from pensieve_docs.corpus.project import outside_git
from pensieve_docs.errors import PensieveError
from pensieve_docs.site.output import Output


@contextmanager
def owned_output(project: Project, folder: Path, *, sources: Path) -> Iterator[Output]:
    """An output that is safe to empty, and that no other build of this project writes meanwhile."""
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
