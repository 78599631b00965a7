"""A file's bytes as text, and the revision that names them."""

import hashlib
import re

import msgspec

from pensieve_docs.errors import UnreadableError

_HTML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def decode(data: bytes, path: str) -> str:
    """Return the text without a BOM and with `\n` line ends: positions refer to this form."""
    remedy = "Save the file as UTF-8."
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UnreadableError("The file is not UTF-8.", remedy, path=path, line=line) from None
    if "\0" in text:
        cause = "The file holds NUL bytes: it is binary or UTF-16, not UTF-8."
        raise UnreadableError(cause, remedy, path=path, line=1)
    # Looking for one character is many times quicker than looking for two.
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def revision_of(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=8).hexdigest()


def digest(inputs: object) -> str:
    """Hash plain data, as `revision_of` does bytes."""
    try:
        return revision_of(msgspec.msgpack.encode(inputs))
    except UnicodeError:  # A file name that is not UTF-8.
        return revision_of(ascii(inputs).encode())


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def without_html_comments(text: str) -> str:
    """Empty each comment, and keep the lines' numbers. An unclosed one runs to the end."""
    return _HTML_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)


def blank_out(text: str, first_line: int, last_line: int) -> str:
    """Return `text` with those lines emptied, so that the numbers of the others still hold."""
    if not first_line:
        return text
    lines = text.split("\n", last_line)
    blanks = [""] * (last_line - first_line + 1)
    return "\n".join([*lines[: first_line - 1], *blanks, *lines[last_line:]])
