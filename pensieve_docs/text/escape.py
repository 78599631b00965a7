"""Keeping users' text as text in Markdown, Mermaid and terminals."""

import re
from functools import lru_cache

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# `=` and `%` are syntax only in pairs, as in ==marks== and %%comments%%.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|~&$!#^]|(?<==)=|(?<=%)%")
_LINE_OPENER = re.compile(r"^(\d*)([-+=.)])")  # It would start a list, or underline a heading.
_MERMAID_SYNTAX = re.compile(r"[^\w .,/-]")


def terminal_text(text: str) -> str:
    """Escape the control characters that a terminal would act on."""
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


def terminal_line(text: str) -> str:
    """Escape line breaks too, for a path or a name, which must not start a line of its own."""
    return terminal_text(text).replace("\n", "\\x0a")


def markdown_code(text: str) -> str:
    """Return an inline code span, in which nothing is markup, a link or a mention."""
    text = terminal_text(" ".join(text.split())) or " "
    fence = _fence(text, 1)
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def markdown_block(code: str, language: str = "text", indent: str = "") -> str:
    """Return a fenced block that no line of `code` can close. Only the fences get the `indent`."""
    fence = indent + _fence(code, 3)
    return f"{fence}{language}\n{code}\n{fence}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def markdown_literal(text: str) -> str:
    """Return one line that renders as typed, for a file that we write."""
    escaped = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", terminal_text(" ".join(text.split())))
    return _LINE_OPENER.sub(r"\1\\\2", escaped)


def markdown_text(text: str) -> str:
    """Escape a line for a comment or report. Zero-width spaces defuse mentions and addresses."""
    trigger = r"[@#]|:(?=//|\w+:)|(?i:www(?=\.)|gh(?=-\d))"
    return re.sub(trigger, "\\g<0>\u200b", markdown_literal(text))


@lru_cache(maxsize=256)  # Most findings share their remedy with many others.
def markdown_message(message: str) -> str:
    """Escape one of our own messages: its `code` stays code, and all else is text."""
    pieces = []
    for index, part in enumerate(re.split(r"`([^`]+)`", message)):
        if index % 2 == 1:
            pieces.append(markdown_code(part))
            continue
        text = markdown_text(part)
        if index and text.startswith(("\\.", "\\)")):
            text = text[1:]  # It does not open the line.
        # Backticks that touched would be read as one longer fence.
        before = " " if not text or part[0].isspace() else ""
        after = " " if text and (part[-1].isspace() or text.endswith("`")) else ""
        pieces.append(before + text + after)
    return "".join(pieces).strip()


def mermaid_label(text: str) -> str:
    """Return a quoted node label."""
    return '"' + _MERMAID_SYNTAX.sub(lambda match: f"#{ord(match[0])};", text) + '"'
