"""What a nox session runs: a command and then, if that wrote anything, a build of the site."""

import subprocess
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from pensieve_docs import store
from pensieve_docs.cli import main, output
from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import utf8

_NO_SITE = "--no-site"


def run(noxfile_folder: str, *arguments: str) -> int:
    try:
        project = Project.find(start=Path(noxfile_folder))
    except PensieveError as error:
        output.notice(f"error: {error}")
        return output.REFUSED
    command = [argument for argument in arguments if argument != _NO_SITE]
    before = store.last_transaction(project)
    code = _exit_code(["-C", str(project.root), *command])
    if _NO_SITE in arguments or store.last_transaction(project) == before:
        return code
    if not _rebuild_site(project, was_upgraded="upgrade" in command):
        output.notice("The change was written, but the site was not rebuilt. Do not retry it.")
    return code


def _rebuild_site(project: Project, *, was_upgraded: bool) -> bool:
    """Whether it worked. It prints on stderr, since stdout carries only the tool's result."""
    out = project.state_root / "site"
    arguments = ["-C", str(project.root), "build", "--fail-on", "never", "--out", str(out)]
    if was_upgraded:  # This process still holds the old code.
        command = [sys.executable, "-P", "-m", "pensieve_docs", *arguments]
        return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode == 0
    with redirect_stdout(sys.stderr):
        return _exit_code(arguments) == 0


def _exit_code(arguments: Sequence[str]) -> int:
    try:
        main(arguments)
    except SystemExit as exit_:
        return int(exit_.code or 0)


if __name__ == "__main__":
    sys.exit(run(*utf8.start()))
