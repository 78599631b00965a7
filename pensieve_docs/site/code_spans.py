"""Titles and messages, which are plain text but for their `code`."""

import re
from html import escape

_CODE_SPAN = re.compile(r"`([^`]+)`")


def with_code(text: str) -> str:
    """HTML in which the `code` is code, and all else is text."""
    escaped = escape(text)
    return _CODE_SPAN.sub(r"<code>\1</code>", escaped) if "`" in text else escaped
