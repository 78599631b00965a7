"""Notes and their names are UTF-8 on every machine, so our programs are too, in any locale."""

import codecs
import io
import os
import sys

from pensieve_docs.errors import PensieveError

UTF16_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def start() -> list[str]:
    """Switch to UTF-8 and return the arguments. Call it first: it may restart the program."""
    # Python chooses how it reads names as it starts. On Windows, it is UTF-8 in any locale.
    if os.name == "posix" and sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    return sys.argv[1:]


def require() -> None:
    """Refuse another encoding of file names, in a program that is not ours, such as MkDocs."""
    if (encoding := sys.getfilesystemencoding()) != "utf-8":
        raise PensieveError(
            f"In this locale Python reads file names as {encoding}, but the notes' are UTF-8.",
            "Set PYTHONUTF8=1, or use a UTF-8 locale.",
        )


def text_of(data: bytes) -> str:
    """Return the text of a file that we only search, such as code, with `\\n` line ends.

    It is UTF-8, unless a BOM says UTF-16. A byte that fits neither becomes U+FFFD.
    """
    encoding = "utf-16" if data.startswith(UTF16_BOMS) else "utf-8-sig"
    text = data.decode(encoding, "replace")
    return text.replace("\r\n", "\n") if "\r" in text else text  # The test is far quicker.
