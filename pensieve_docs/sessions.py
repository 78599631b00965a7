"""Our commands as nox sessions. In a noxfile:

from pensieve_docs import sessions

sessions.register()
"""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import nox

__all__ = ["register"]

_TOOLS = {
    "init": "Set up .pensieve/ in this project.",
    "upgrade": "Update Pensieve Docs, then the seeds that you have not edited.",
    "migrate": "Bring an older folder into today's layout.",
    "doctor": "Check the notes.",
    "self_improve": "Capture or update notes.",
    "refine": "Review, promote, merge, move or delete notes.",
    "sync_instructions": "Update the routes in CLAUDE.md and AGENTS.md.",
}
_SITE_COMMANDS = {
    "site": ("build", "Build the site."),
    "serve": ("serve", "Serve the site, and rebuild it as notes change."),
    "preview": ("preview", "Build the site with the changes since a revision."),
}


def register(prefix: str = "", *, install: Sequence[str] = ()) -> None:
    """Add the sessions, each name after `prefix`. None is a default, so bare `nox` never writes.

    They run in nox's own environment or, given pip's arguments in `install`, in one of their own.
    """
    for name, summary in _TOOLS.items():
        command = name.replace("_", "-")
        _register(prefix + name, command, summary, install)
        if command != name:
            _register(prefix + command, command, f"The same as {prefix}{name}.", install)
    for name, (command, summary) in _SITE_COMMANDS.items():
        _register(prefix + name, command, summary, install)
    _register(f"{prefix}pensieve", "", "Run any command: -- recall QUERY", install)


def _register(name: str, command: str, summary: str, install: Sequence[str]) -> None:
    def run(session: nox.Session) -> None:
        python = sys.executable
        if install:
            session.install(*install)
            python = str(Path(session.bin, "python"))
        # nox has moved to the noxfile's folder, but paths in the arguments are the caller's.
        front = [python, "-P", "-m", "pensieve_docs.cli.session", str(Path.cwd())]
        result = subprocess.run(
            [*front, *command.split(), *session.posargs], cwd=session.invoked_from
        )
        if result.returncode:
            # `session.run` would turn every code into 1, and 3 means findings.
            sys.exit(result.returncode)

    run.__doc__ = summary
    backend = None if install else "none"
    nox.session(name=name, venv_backend=backend, reuse_venv=True, default=False)(run)
