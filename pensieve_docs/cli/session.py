"""What a nox session runs: a command and then, if that wrote anything, a build of the site."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from pensieve_docs import store
from pensieve_docs.cli import collect_rarely, console, main
from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import parallel, utf8

_NO_SITE = "--no-site"


def start() -> int:
    collect_rarely()
    return _run(*utf8.start())


def _run(noxfile_folder: str, *arguments: str) -> int:
    try:
        project = Project.find(start=Path(noxfile_folder))
    except PensieveError as error:
        console.notice(f"error: {error}")
        return console.REFUSED
    in_project = ["-C", str(project.root)]
    command = [argument for argument in arguments if argument != _NO_SITE]
    if _NO_SITE in arguments:
        return _exit_code([*in_project, *command])

    build = [*in_project, "build", "--fail-on", "never", "--out", str(project.state_root / "site")]
    with _builder(command, build) as rebuild:
        before = store.last_transaction(project)
        code = _exit_code([*in_project, *command])
        if store.last_transaction(project) != before and rebuild() != 0:
            console.notice("The change was written, but the site was not rebuilt. Do not retry it.")
    return code


@contextmanager
def _builder(command: Sequence[str], build: Sequence[str]) -> Iterator[Callable[[], int]]:
    """Yield the quickest function that can run `build` after `command` and return its code."""
    if "upgrade" in command:  # This process will then hold the old code.
        new_code = [sys.executable, "-P", "-m", "pensieve_docs", *build]
        yield lambda: subprocess.call(new_code, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    elif "self-improve" in command and parallel.can_fork():
        with _standing_by(build) as tell:
            yield tell
    else:
        yield lambda: _build(build)


@contextmanager
def _standing_by(build: Sequence[str]) -> Iterator[Callable[[], int]]:
    """Load MkDocs in a second process while a capture runs, since it nearly always writes.

    With a core to spare, that saves a tenth of the session's time.
    """
    receiver, sender = os.pipe()

    def build_when_told() -> int:
        os.close(sender)  # So that the wait ends if the parent does.
        from mkdocs_pensieve.warm_up import warm_up

        warm_up()
        return _build(build) if os.read(receiver, 1) else console.REFUSED

    def tell() -> int:
        os.write(sender, b"1")
        return builder.wait()

    builder = parallel.Fork(build_when_told)
    try:
        yield tell
    finally:
        builder.stop()


def _build(arguments: Sequence[str]) -> int:
    with redirect_stdout(sys.stderr):  # Stdout carries only the tool's result.
        return _exit_code(arguments)


def _exit_code(arguments: Sequence[str]) -> int:
    try:
        main(arguments)
    except SystemExit as exit_:
        return int(exit_.code or 0)


if __name__ == "__main__":
    sys.exit(start())
