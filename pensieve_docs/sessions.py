"""Our commands as nox sessions. In a noxfile:

from pensieve_docs import sessions

sessions.register()
"""

# The generated noxfile imports this module from another environment than nox's, so it may import
# no library but nox and the standard library.
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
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
# In an environment that was made for us, this file says what was installed there.
_RECORD = "pensieve-requirement.txt"
_ROLLBACK_SECONDS = 1


def register(prefix: str = "", *, install: Sequence[str] = ()) -> None:
    """Add the sessions, each name after `prefix`. None is a default, so bare `nox` never writes.

    They run where we are installed or, given pip's arguments in `install`, in an environment of
    their own.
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
        python = _install_once(session, install) if install else _our_python()
        # nox has moved to the noxfile's folder, but paths in the arguments are the caller's.
        arguments = [str(Path.cwd()), *command.split(), *session.posargs]
        front = [python, "-P", "-m", "pensieve_docs.cli.session", *arguments]
        if code := _call(front, session.invoked_from):
            sys.exit(code)  # `session.run` would turn every code into 1, and 3 means findings.

    run.__doc__ = summary
    backend = None if install else "none"
    nox.session(name=name, venv_backend=backend, reuse_venv=True, default=False)(run)


def _call(command: Sequence[str], folder: str) -> int:
    """Run `command` and return its exit code. If nox is interrupted or terminated, end it too."""
    with subprocess.Popen(command, cwd=folder) as process:
        previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        try:
            return process.wait()
        except KeyboardInterrupt:
            # Ctrl-C reaches it too, and it then rolls back its write. An IDE interrupts only nox.
            with suppress(subprocess.TimeoutExpired):
                process.wait(_ROLLBACK_SECONDS)
            raise
        finally:
            signal.signal(signal.SIGTERM, previous)
            process.terminate()
            process.wait()


def _install_once(session: nox.Session, arguments: Sequence[str]) -> str:
    """Install us unless these arguments are installed already, and return the session's Python."""
    record = Path(session.bin).parent / _RECORD
    wanted = "\n".join(arguments)
    if not record.exists() or record.read_text("utf-8") != wanted:
        session.install(*arguments)
        record.write_text(wanted, "utf-8")
    return str(Path(session.bin, "python"))


def _our_python() -> str:
    """Return the Python that the generated noxfile installed us for, or else nox's."""
    for folder in Path(__file__).parents:
        if folder.parent.name == ".nox" and (folder / _RECORD).exists():
            return str(folder / ("Scripts" if sys.platform == "win32" else "bin") / "python")
    return sys.executable
