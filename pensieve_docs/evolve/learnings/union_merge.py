"""Writing entries so that git's union merge keeps each of them whole.

When two branches append to a file, union merge keeps both additions, but it writes only once the
lines with which both start or end, and any run of more than three that they share. Two entries
with one traceback would come out shuffled into each other. So an entry opens and closes with a
comment of its own, and has one on at least every fourth line. A comment would show in a fenced
block, so one of several lines is written as `<pre>`. Reading undoes both.

Entries that people type have no such comments, so their file is merged as ordinary text.
"""

import html
import re
import secrets

from pensieve_docs.corpus.markdown import Document
from pensieve_docs.text.escape import markdown_block

_SHARED_RUN = 3  # Lines. Git writes a longer run that two additions share only once.
_TAG = re.compile(r" ?<!--@[\da-f]{8}-->")
_OPENING_FENCE = re.compile(r"([ >]*)(`{3,}|~{3,}) ?([\w+#-]*)")
_PRE = re.compile(r'^([ >]*+)<pre lang="([\w+#-]*+)"> *\n([^<]*)\n\1</pre> *$', re.MULTILINE)
# A trailing comment would change the meaning of blanks, rules, definitions and hard breaks.
_FRAGILE = re.compile(r"[\s|:=>*_-]*$|[ >]*(?:<pre|\[[^\]]*\]:)|.*(?:\\|  )$")
_TABLE_RULE = re.compile(r"[\s>]*[|:-][\s|:-]*$")


def new_tag() -> str:
    return f"<!--@{secrets.token_hex(4)}-->"


def tagged(entry: str) -> str:
    """Return `entry` with the comments that set it apart from every other."""
    tag = new_tag()
    lines = [tag, *entry.split("\n"), "", tag]  # A line's number in `entry` is its index here.
    in_code: set[int] = set()
    for first, last in Document(entry).code_lines:
        if block := _as_pre(lines[first : last + 1]):
            lines[first : last + 1] = block
        elif _OPENING_FENCE.match(lines[first]):  # A comment does not show on that line.
            in_code.update(range(first + 1, last + 1))
        else:
            in_code.update(range(first, last + 1))
    last_tagged = 0
    for number in range(1, len(lines) - 1):
        if number - last_tagged > _SHARED_RUN:
            last_tagged = _best_line(lines, range(number, last_tagged, -1), in_code)
            lines[last_tagged] += f" {tag}" if lines[last_tagged] else tag
    return "\n".join(lines)


def tagged_lines(text: str) -> set[int]:
    """Return the numbers of the lines that lie within the entries that we wrote."""
    latest: dict[str, int] = {}
    inside: set[int] = set()
    for number, line in enumerate(text.split("\n"), 1):
        for tag in map(str.strip, _TAG.findall(line)):
            inside.update(range(latest.get(tag, number), number))
            latest[tag] = number
    return inside


def untagged(text: str) -> str:
    """Undo `tagged`, and keep the lines' numbers."""
    plain = _TAG.sub("", text)
    return _PRE.sub(lambda pre: markdown_block(html.unescape(pre[3]), pre[2], pre[1]), plain)


def _best_line(lines: list[str], candidates: range, in_code: set[int]) -> int:
    """Return the first candidate on which a comment does no harm, else the first of all."""
    for number in candidates:
        if number not in in_code and _takes_comment(lines, number):
            return number
    return candidates[0]


def _takes_comment(lines: list[str], number: int) -> bool:
    heads_table = "|" in lines[number] and _TABLE_RULE.match(lines[number + 1])
    return not heads_table and not _FRAGILE.match(lines[number])


def _as_pre(block: list[str]) -> list[str] | None:
    opening = _OPENING_FENCE.fullmatch(block[0])
    if not opening or len(block) <= _SHARED_RUN or block[-1] != opening[1] + opening[2]:
        return None
    code = (line.replace("&", "&amp;").replace("<", "&lt;") for line in block[1:-1])
    return [f'{opening[1]}<pre lang="{opening[3]}">', *code, f"{opening[1]}</pre>"]
