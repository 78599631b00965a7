"""Notes and their names are UTF-8 on every machine, so our programs are too, in any locale."""

import io
import os
import re
import sys

from pensieve_docs.errors import PensieveError

# As far as the end of the first path part that holds a byte which is not UTF-8.
_FOREIGN = r"[^\udc80-\udcff]*[\udc80-\udcff][^/]*"


def start() -> list[str]:
    """A program's first call, which may start it again. Returns its arguments."""
    # Python chooses how it reads names as it starts. On Windows, it is UTF-8 in any locale.
    if os.name == "posix" and sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    return [_as_typed(argument) for argument in sys.argv[1:]]


def require() -> None:
    """In a program that is not ours, such as MkDocs, names would be misread or miswritten."""
    if (encoding := sys.getfilesystemencoding()) != "utf-8":
        raise PensieveError(
            f"In this locale Python reads file names as {encoding}, but the notes' are UTF-8.",
            "Set PYTHONUTF8=1, or use a UTF-8 locale.",
        )


def _as_typed(argument: str) -> str:
    """Text that was typed in the locale's encoding. The path of a file must keep its bytes."""
    foreign = None if argument.isascii() else re.match(_FOREIGN, argument)
    if not foreign or os.path.lexists(foreign[0]):
        return argument
    import locale

    try:
        return os.fsencode(argument).decode(locale.getencoding())
    except UnicodeError:
        return argument
