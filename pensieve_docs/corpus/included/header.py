"""The facts that a document states about itself, in its frontmatter or below its title."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from pensieve_docs.corpus import comments, mdx
from pensieve_docs.corpus.file_text import blank_out, without_html_comments
from pensieve_docs.corpus.included.statuses import read_status
from pensieve_docs.corpus.note import Heading, Note
from pensieve_docs.corpus.sections import section_named
from pensieve_docs.text import lazy_re

# Each fact, and the labels that it is written under, in lowercase with spaces between words.
_LABELS = {
    "status": (
        "status", "state", "current status", "decision status",
        "状态", "狀態", "当前状态", "决策状态",
    ),
    "created": (
        "date", "created", "created date", "created at", "created on", "date created",
        "creation date", "decision date", "decided", "decided on", "decision made", "date decided",
        "date solved", "date resolved", "solved date", "resolved date",
        "日期", "时间", "创建日期", "创建时间", "决策日期", "决策时间",
    ),
    "updated": (
        "updated", "updated date", "updated at", "last updated", "last modified", "modified",
        "date modified", "date updated", "last update", "last updated on", "updated on",
        "更新日期", "更新时间", "最后更新", "最后更新时间", "最后更新日期", "最近更新",
    ),
    "tags": ("tags", "标签"),
    "supersedes": ("supersedes", "supercedes", "replaces", "obsoletes", "取代", "替代"),
    "superseded by": (
        "superseded by", "superceded by", "supersededby", "replaced by", "obsoleted by",
        "被取代", "被替代",
    ),
    "reason": ("deprecated reason", "withdrawal reason"),
}  # fmt: skip
_FACT_OF_LABEL = {label: fact for fact, labels in _LABELS.items() for label in labels}

# `Date: x`, `- **Status**: x`, `| Date | x |` and `## Date: x`, perhaps after an emoji.
_LABELLED = lazy_re.compile(r"[\W_]{0,12}(\w[\w -]{0,24}?)[*_ \t]*[:：|][*_ \t|]*(.*)")
# `Last updated 2025-02-02` needs no colon.
_UPDATED = lazy_re.compile(r"[\W_]{0,12}((?:last )?updated(?: on)?|最后更新)[*_ 于]*(\d.*)", re.I)
# `Status: accepted | Date: 2024-02-19` states two facts on one line.
_NEXT_LABEL = lazy_re.compile(
    rf"(?<=[|｜·•;；　 ])(?=[*_]{{0,2}}(?:{'|'.join(_FACT_OF_LABEL)})[*_]{{0,2}}[:：])", re.I
)
_STATUS_BADGE = lazy_re.compile(r"/badge/(?:status|状态)[-/]([\w ]{1,60})", re.IGNORECASE)
_BETWEEN_CELLS = lazy_re.compile(r"</t[dh]>\s*<t[dh]\b[^<>]*>")
_HTML_TAG = lazy_re.compile(
    r"</?(?:b|strong|em|i|p|span|div|font|mark|li|t[dhr]|table|tbody)\b[^<>]*>"
)
_IN_A_ROW = lazy_re.compile(r"[|｜·•]")
_RECORD_NAME = lazy_re.compile(r"adr\W{0,2}\d", re.IGNORECASE)
_TABLE_RULE = lazy_re.compile(r"\|[-:| ]+")
_METADATA_HEADINGS = ("metadata", "meta", "元数据", "元信息", "基本信息")
# In a document with no sections, a "Date:" further down is about something that it describes.
_MOST_HEADER_LINES = 40
# A line's last sign, and the next line.
_WRAPPED = lazy_re.compile(r"[\w,]\n[*_]*(?:[a-z]|\[(?!!))")
_MOST_WRAPS = 3


class Statement(NamedTuple):
    fact: str  # A key of `_LABELS`. Empty for a line of the header that has no such label.
    text: str
    line: int


def prose_lines(note: Note, text: str) -> list[str]:
    """Return the lines of `text`, with the frontmatter, code blocks and comments emptied."""
    body = mdx.markdown_of(note.path, blank_out(text, *note.block_lines))
    lines = comments.blanked(body).split("\n")
    for first, last in note.code_lines:
        lines[first - 1 : last] = [""] * len(lines[first - 1 : last])
    if "<!--" not in text:
        return lines
    return without_html_comments("\n".join(lines)).split("\n")


def in_frontmatter(note: Note) -> Iterator[Statement]:
    for name, value in note.fields.items():
        if fact := _fact_of(name):
            yield Statement(fact, _as_text(value), note.line_of(name))


def remarks_in_frontmatter(note: Note) -> list[Statement]:
    """Return the fields of free text, under whatever name, such as `note` or `reason`."""
    remarks = []
    for name, value in note.fields.items():
        if name != "title" and _fact_of(name) in ("", "reason"):
            remarks.append(Statement("", _as_text(value), note.line_of(name)))
    return remarks


def in_header(note: Note, lines: Sequence[str]) -> Iterator[Statement]:
    """Yield the statements above the first section, and in sections such as `## Status`."""
    for heading, numbers in sections(note, lines):
        section_fact = _fact_of(heading.text) if heading else ""
        if heading and not section_fact and heading.text.lower() not in _METADATA_HEADINGS:
            if heading in note.headings[:3]:  # As in `## Date: July 16, 2025`.
                yield from (each for each in _on_line(heading.text, heading.line) if each.fact)
            continue
        awaited = ""  # The fact of a label that stood alone, whose value is on the next line.
        for number in numbers[:_MOST_HEADER_LINES]:
            line = lines[number - 1]
            if not line:
                continue
            if not line.lstrip().startswith("|") and (alone := _label_alone(line)):
                awaited = alone
                continue
            for statement in _in_columns(lines, number) or _on_line(line, number):
                yield statement._replace(fact=statement.fact or awaited or section_fact)
                awaited = ""


def opening_remarks(note: Note, lines: Sequence[str]) -> Iterator[Statement]:
    """Yield each line above the first section or under "Status", with those that it wraps into."""
    for heading, numbers in sections(note, lines):
        if heading and _fact_of(heading.text) != "status":
            continue
        written = [number for number in numbers if lines[number - 1].strip()]
        for number in written[:_MOST_HEADER_LINES]:
            text = lines[number - 1].strip()
            for following in lines[number : number + _MOST_WRAPS]:
                rest = following.lstrip("> \t")
                if not _WRAPPED.match(f"{text[-1]}\n{rest}"):
                    break
                text += f" {rest}"
            is_wrapped = number > 1 and _WRAPPED.match(
                f"{lines[number - 2].rstrip()[-1:]}\n{text.lstrip('> ')}"
            )
            if not is_wrapped:
                yield Statement("", text, number)


def in_footer(lines: Sequence[str]) -> list[Statement]:
    """Return the "Last updated" that ends a document.

    Any other fact there is about the last section.
    """
    for number in range(len(lines), 0, -1):
        if lines[number - 1].strip():
            last = _statement(lines[number - 1], number)
            return [last] if last.fact == "updated" else []
    return []


def sections(note: Note, lines: Sequence[str]) -> Iterator[tuple[Heading | None, range]]:
    """Yield each heading with the numbers of the lines below it. None stands for the header."""
    headings = list(note.headings)
    if headings and _is_title(headings[0], lines):
        del headings[0]
    if headings and _RECORD_NAME.match(headings[0].text):  # A subtitle.
        del headings[0]
    heading, first = None, 1
    for following in headings:
        yield heading, range(first, following.line)
        heading, first = following, following.line + 1
    yield heading, range(first, len(lines) + 1)


def _is_title(heading: Heading, lines: Sequence[str]) -> bool:
    if _fact_of(heading.text):
        return False
    if heading.level == 1:
        return True
    opens_document = not any(map(str.strip, lines[: heading.line - 1]))
    return opens_document and not section_named(heading.text)


def _label_alone(line: str) -> str:
    """Return the fact of a line such as `Status:` or `**Status**`."""
    is_label = line.rstrip("*_ ").endswith((":", "：")) or line.rstrip().endswith("**")
    return _fact_of(line) if is_label and not re.search(r"\d", line) else ""


def _on_line(line: str, number: int) -> list[Statement]:
    if "<" in line or "badge" in line:
        line = _without_markup(line)
    if not line.strip():
        return []
    first = _statement(line, number)
    if not first.fact and line.lstrip().startswith("#"):
        return []  # The title.
    if not first.fact and not _IN_A_ROW.search(line):
        return [first]
    value, *others = _NEXT_LABEL.split(first.text)
    following = [_statement(other, number) for other in others]
    return [first._replace(text=value.strip(" \t|")), *following]


def _without_markup(line: str) -> str:
    """Turn HTML and a badge's picture into the words that a reader sees."""
    if badge := _STATUS_BADGE.search(unquote(line)):
        return f"Status: {badge[1].replace('_', ' ')}"
    return _HTML_TAG.sub("", _BETWEEN_CELLS.sub(" | ", line))


def _statement(text: str, number: int) -> Statement:
    match = _UPDATED.match(text) or _LABELLED.match(text)
    if match and (fact := _fact_of(match[1])):
        return Statement(fact, match[2].strip(" \t|"), number)
    return Statement("", text.strip(), number)


def _in_columns(lines: Sequence[str], number: int) -> list[Statement]:
    """Return the facts of a table with labels across its top and values in the row below."""
    rows = lines[number - 1 : number + 2]
    if len(rows) < 3 or not _TABLE_RULE.fullmatch(rows[1].strip()):
        return []
    statements = []
    for label, value in zip(rows[0].split("|"), rows[2].split("|"), strict=False):
        if fact := _fact_of(label):
            statements.append(Statement(fact, value.strip(), number + 2))
    # With one label, it may be a table of the usual kind whose first row happens to be a fact.
    if len(statements) > 1 or any(read_status(each.text).meaning for each in statements):
        return statements
    return []


@lru_cache(maxsize=4096)  # Documents repeat their fields and headings.
def _fact_of(label: str) -> str:
    words = re.sub(r"^[一二三四五六七八九十]、|[\W\d_]+", " ", label).lower().strip()
    if fact := _FACT_OF_LABEL.get(words):
        return fact
    # In two languages, as in "状态 (Status)".
    facts = {_FACT_OF_LABEL.get(word, "") for word in words.split()}
    return facts.pop() if len(facts) == 1 else ""


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_as_text, value))
    return value if isinstance(value, str) else ""
