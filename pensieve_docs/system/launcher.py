"""Starting the process in which a nox session runs its command.

A fork of nox starts sooner than a new Python, since nox has imported a third of our libraries.
But it inherits whatever the noxfile has done, so it is used only where that makes no difference.
"""

import logging
import os
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from importlib import import_module
from itertools import takewhile
from pathlib import Path

from pensieve_docs.system import fork

_FRONT = "pensieve_docs.cli.session"
_ROLLBACK_SECONDS = 1

_has_launched = False


def launch(python: str, arguments: Sequence[str], folder: str) -> int:
    """Run our front in `folder`, and return its exit code."""
    global _has_launched
    # An earlier session may have been `upgrade`, and then the modules that nox holds are old.
    is_first, _has_launched = not _has_launched, True
    if is_first and python == sys.executable and fork.is_safe() and _is_like_a_new_python():
        return _in_a_fork(arguments, folder)
    return subprocess.call([python, "-P", "-m", _FRONT, *arguments], cwd=folder)


def _is_like_a_new_python() -> bool:
    if "pensieve_docs.corpus" in sys.modules or sys.getfilesystemencoding() != "utf-8":
        return False
    # In any folder that is searched first, a project's `yaml.py` would be taken for the library.
    paths = sysconfig.get_paths()
    searched_first = map(Path, takewhile(lambda entry: entry != paths["stdlib"], sys.path))
    folders = {entry.resolve() for entry in searched_first if entry.suffix != ".zip"}
    return folders <= {Path(paths["scripts"]).resolve()}


def _in_a_fork(arguments: Sequence[str], folder: str) -> int:
    def front() -> int:
        os.chdir(folder)
        logging.basicConfig(level=logging.WARNING, handlers=[], force=True)  # nox logs everything.
        sys.argv[1:] = arguments
        return int(import_module(_FRONT).start())

    copy = fork.Fork(front)
    try:
        return copy.wait()
    finally:
        # Ctrl-C reaches the copy too, which then rolls back its write. An IDE interrupts only nox.
        copy.stop(patience=_ROLLBACK_SECONDS)
