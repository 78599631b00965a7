"""Replacing part of a file. New text has `\\n` line ends, and takes on the file's own."""

from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    """`text` in place of the columns from `start` up to `end` of one line."""

    line: int
    start: int
    end: int
    text: str


def replace_spans(data: bytes, spans: Iterable[Span]) -> bytes:
    """The spans refer to `data` as it is, and must not overlap."""
    bom, lines = _split(data)
    by_line = defaultdict[int, list[Span]](list)
    for span in sorted(spans):
        by_line[span.line].append(span)
    for number, in_line in by_line.items():
        old, pieces, done = lines[number - 1].decode(), [], 0
        for span in in_line:
            pieces += [old[done : span.start], span.text]
            done = span.end
        lines[number - 1] = "".join([*pieces, old[done:]]).encode()
    return bom + b"".join(lines)


def replace_lines(data: bytes, first: int, last: int, text: str) -> bytes:
    """Put whole lines in place of `first` to `last`. With `last == first - 1`, insert them."""
    bom, lines = _split(data)
    above, below = lines[: first - 1], lines[last:]
    ending = _ending(reversed(lines[:first]))
    new = [line + ending for line in text.encode().splitlines()]
    if new and above and not above[-1].endswith((b"\n", b"\r")):
        above[-1] += ending
    return bom + b"".join([*above, *new, *below])


def append(data: bytes, text: str) -> bytes:
    """Add `text` at the end, after a blank line."""
    _, lines = _split(data)
    gap = "\n" if lines and lines[-1].strip() else ""
    return replace_lines(data, len(lines) + 1, len(lines), gap + text)


def holds_lines(data: bytes, text: str) -> bool:
    """Whether the lines of `text` follow one another in the file, blank lines aside."""

    def joined(lines: Iterable[bytes]) -> bytes:
        return b"\n".join([b"", *filter(None, map(bytes.rstrip, lines)), b""])

    return joined(text.encode().splitlines()) in joined(_split(data)[1])


def _split(data: bytes) -> tuple[bytes, list[bytes]]:
    bom = BOM_UTF8 if data.startswith(BOM_UTF8) else b""
    return bom, data[len(bom) :].splitlines(keepends=True)


def _ending(nearest_first: Iterable[bytes]) -> bytes:
    """The line end of the first of these lines that has one."""
    for line in nearest_first:
        if ending := line[len(line.rstrip(b"\r\n")) :]:
            return ending
    return b"\n"
