"""Reading entries, as we write them and as people already keep them."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from pensieve_docs.corpus.dates import date_readings
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.layout import fold
from pensieve_docs.corpus.markdown import Document
from pensieve_docs.corpus.project import ProjectLike, project_of
from pensieve_docs.corpus.tree import DiskTree, Tree
from pensieve_docs.errors import UnreadableError
from pensieve_docs.evolve.learnings import kinds, union_merge
from pensieve_docs.evolve.learnings.kinds import KINDS, EntryKind
from pensieve_docs.evolve.values import NAME_CHARACTERS, signature
from pensieve_docs.text import credentials
from pensieve_docs.tools.shared.note_names import name_from

# "2026-03-01: title", "[2026/3/1 14:05] title", "2026年3月1日：标题", "[ERR-20260301-001] title".
_DATED = re.compile(
    r"[\[【]?(?:[A-Z]+-(?P<serial>\d{8})-\w+|(?P<date>\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}日?)"
    r"(?:[ T]\d\d?:\d\d(?::\d\d)?)?)[\]】]?[\s:：—–-]*(?P<title>.*)"
)
_DATE_IN_BRACKETS = re.compile(r"[(（]([^()（）]+)[)）]$")
# "**Root cause**: text", "- 优先级：高", or a bold label alone on its line.
_LABELLED = re.compile(
    r"(?:[-*+] )?(?:\*\*([^*]{1,40}?)[:：]?\*\*[:：]?|([^:：]{1,40})[:：]) *(.*)"
)
_ONE_BLOCK = re.compile(r"(`{3,}+|~{3,}+)[^\n]*\n((?:(?!\n\1).)*)\n\1", re.DOTALL)


class Learning(Struct, frozen=True):
    """One entry of a file in `.learnings/`. Credentials are masked here."""

    key: str  # Such as `error/2026-03-01-disk-full`.
    kind: str
    path: str
    line: int
    date: date | None
    title: str
    body: str  # All the Markdown below the heading.
    fields: dict[str, str]
    count: int = 1  # For an error, how often its message was met, in this entry and in others.
    promoted_to: str | None = None

    @property
    def signature(self) -> str:
        return signature(self.fields.get("message") or self.title)


def entries(*, project: ProjectLike = None) -> list[Learning]:
    """Return the entries in the project's `.learnings/`."""
    return read_entries(DiskTree(project_of(project)))


def read_entries(tree: Tree) -> list[Learning]:
    """Return the entries of all three files, in the order in which they stand."""
    found = []
    for kind in KINDS:
        found += read_kind(tree, kind)
    return found


def read_kind(tree: Tree, kind: str) -> list[Learning]:
    path = KINDS[kind].path
    return parse(decode(read_file(tree, path), path), kind)


def read_file(tree: Tree, path: str) -> bytes:
    """Read the file, or nothing if it is absent.

    Refuse a name that differs only in case, since two such names would break a clone on Windows.
    """
    if (data := tree.read(path)) is not None:
        return data
    for other in tree.walk(kinds.FOLDER):
        if fold(other) == fold(path):
            raise UnreadableError(
                "Its name is in the wrong case.", f"Rename it {path}.", path=other
            )
    return b""


def parse(text: str, kind: str) -> list[Learning]:
    if not text:
        return []
    plain = credentials.mask(union_merge.untagged(text))
    try:
        document = Document(plain)
    except UnreadableError as error:
        remedy = "Move older entries to another file."
        raise UnreadableError(error.cause, remedy, path=KINDS[kind].path, line=error.line) from None
    return _numbered(list(_EntryParser(kind, plain.split("\n"), document).entries()))


def _numbered(found: list[Learning]) -> list[Learning]:
    """Give a repeated key a number, and each error the count of all that have its message."""
    sightings = Counter[str]()
    for entry in found:
        sightings[entry.signature] += entry.count
    keys = Counter[str]()
    numbered = []
    for entry in found:
        key, count = entry.key, entry.count
        keys[key] += 1
        if keys[key] > 1:
            key = f"{key}~{keys[key]}"
        if entry.kind == "error":
            count = sightings[entry.signature]
        numbered.append(replace(entry, key=key, count=count))
    return numbered


class _Label(NamedTuple):
    """A line such as `**Priority**: low`."""

    line: int
    name: str
    text: str


class _EntryParser:
    def __init__(self, kind: str, lines: list[str], document: Document) -> None:
        self._kind = kind
        self._lines = ["", *lines]  # So that a line's number is its index.
        self._code: set[int] = set()
        for first, last in document.code_lines:
            self._code.update(range(first, last + 1))
        # Text above a `---` between entries is a heading to Markdown, but was not meant as one.
        self._headings = {
            heading.line: heading
            for heading in document.headings
            if self._lines[heading.line].lstrip().startswith("#")
        }

    def entries(self) -> Iterator[Learning]:
        starts = [number for number in self._headings if self._is_boundary(number)]
        for start, end in pairwise([*starts, len(self._lines)]):
            entry = self._entry(start, end)
            if self._headings[start].level > 1 and (entry.body or entry.date):
                yield entry

    def _is_boundary(self, number: int) -> bool:
        """Return whether this heading ends the entry above it. An H3 does only if it has a date."""
        heading = self._headings[number]
        if _field_named(KINDS[self._kind], heading.text):
            return heading.level == 1
        dated = _DATED.match(heading.text.strip())
        return heading.level <= 2 or (heading.level == 3 and bool(dated and dated["title"]))

    def _entry(self, start: int, end: int) -> Learning:
        heading = self._headings[start].text.strip()
        fields, outside = self._fields(start, end)
        labels = [label for number in outside if (label := self._label(number))]
        day = _date_of(heading, labels)

        title = heading
        if dated := _DATED.match(heading):
            # After a serial number comes only a category, such as `best_practice`.
            summary = self._summary(start, end, labels) if dated["serial"] else ""
            title = summary or dated["title"] or heading
        name = "-".join(part for part in (str(day or ""), name_from(title)) if part)

        # A promotion's line is no part of the text: it may name a note that is not published.
        promotions = _labels_named(labels, kinds.PROMOTED)
        left_out = {label.line for label in promotions}
        body = [self._lines[number] for number in range(start + 1, end) if number not in left_out]
        return Learning(
            key=f"{self._kind}/{name or 'entry'}",
            kind=self._kind,
            path=KINDS[self._kind].path,
            line=start,
            date=day,
            title=title if day else heading,  # An ambiguous date stays as it was typed.
            body=_trimmed(body),
            fields=fields,
            count=_count_of(labels),
            promoted_to=promotions[0].text.strip("`") if promotions else None,
        )

    def _summary(self, start: int, end: int, labels: list[_Label]) -> str:
        """Return the first paragraph under a Summary heading or label, as one plain line."""
        openings = [(label.line, label.text) for label in _labels_named(labels, kinds.SUMMARY)]
        for number in range(start + 1, end):
            if number in self._headings and _is_one_of(self._headings[number].text, kinds.SUMMARY):
                openings.append((number, ""))
        if not openings:
            return ""
        opening, text = min(openings)
        words = text.split()
        for number in range(opening + 1, end):
            line = self._lines[number]
            is_field = line.startswith("**") and self._label(number)
            if number in self._headings or number in self._code or is_field or line == "---":
                break
            if words and not line.strip():
                break
            words += line.split()
        as_heading = Document(f"# {' '.join(words)}").headings[0].text
        return as_heading[:NAME_CHARACTERS]

    def _fields(self, start: int, end: int) -> tuple[dict[str, str], list[int]]:
        """Return the fields, and the lines that are not below the heading of one.

        A field runs from its heading to the next, or from its label to the next of either.
        """
        kind = KINDS[self._kind]
        found: dict[str, list[str]] = {}
        current: list[str] = []
        outside: list[int] = []
        level = 0  # Of the heading that opened the current field.
        for number in range(start + 1, end):
            heading = self._headings.get(number)
            label = None if level else self._label(number)
            if heading and (not level or heading.level <= level):
                current, level = [], 0  # What is below a heading of no field is dropped.
                if name := _field_named(kind, heading.text):
                    current, level = found.setdefault(name, []), heading.level
            elif label and (name := _field_named(kind, label.name)):
                current = found.setdefault(name, [])
                current.append(label.text)
            elif label and self._lines[number].startswith("**"):
                current = []
            else:
                current.append(self._lines[number])
            if not level:
                outside.append(number)
        fields = {name: text for name, lines in found.items() if (text := _trimmed(lines))}
        if "message" in fields:
            fields["message"] = _unquoted(fields["message"])
        return fields, outside

    def _label(self, number: int) -> _Label | None:
        match = _LABELLED.match(self._lines[number])
        if not match or number in self._code:
            return None
        return _Label(number, match[1] or match[2], match[3].strip())


def _labels_named(labels: list[_Label], wordings: tuple[str, ...]) -> list[_Label]:
    return [label for label in labels if _is_one_of(label.name, wordings)]


def _date_of(heading: str, labels: list[_Label]) -> date | None:
    """Find the date at the heading's start, else in a label, else at its end.

    Return None if it can be read in two ways.
    """
    if dated := _DATED.match(heading):
        typed = dated["serial"] or dated["date"]
    elif logged := _labels_named(labels, kinds.LOGGED):
        typed = logged[0].text
    elif bracketed := _DATE_IN_BRACKETS.search(heading):
        typed = bracketed[1]
    else:
        return None
    readings = date_readings(typed)
    return readings[0] if len(readings) == 1 else None


def _count_of(labels: list[_Label]) -> int:
    count = 1
    stated = _labels_named(labels, kinds.COUNT)
    if stated and (digits := re.match(r"\d{1,9}", stated[0].text)):
        count = int(digits[0])
    return count + len(_labels_named(labels, kinds.SEEN_AGAIN))


def _unquoted(message: str) -> str:
    """Remove the fence or the backticks around the whole message."""
    if block := _ONE_BLOCK.fullmatch(message):
        return block[2]
    if span := re.fullmatch("`([^`]+)`", message):
        return span[1]
    return message


def _field_named(kind: EntryKind, label: str) -> str | None:
    return next((name for name, known in kind.fields.items() if _is_one_of(label, known)), None)


@lru_cache(maxsize=4096)
def _is_one_of(label: str, wordings: tuple[str, ...]) -> bool:
    """Match a label, ignoring numbers, emoji and punctuation. One language of two is enough."""
    letters = re.sub(r"[\W\d_]", "", label.casefold())
    languages = re.findall(r"[a-z]+|[^a-z]+", letters)
    if len(languages) > 2:
        return False
    return any(wording.casefold().replace(" ", "") in languages for wording in wordings)


def _trimmed(lines: list[str]) -> str:
    """Join the lines, less blank ones at either end and the rule that parts entries."""
    return "\n".join(lines).rstrip().removesuffix("\n---").rstrip().lstrip("\n")
