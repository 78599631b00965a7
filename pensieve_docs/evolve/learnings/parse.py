"""Reading entries, as we write them and as people already keep them."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from pensieve_docs.corpus.fields import date_readings
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.layout import fold
from pensieve_docs.corpus.markdown import Document
from pensieve_docs.corpus.tree import DiskTree, Tree
from pensieve_docs.errors import UnreadableError
from pensieve_docs.evolve.learnings import kinds, union_merge
from pensieve_docs.evolve.learnings.kinds import KINDS, Kind
from pensieve_docs.evolve.projects import ProjectLike, project_of
from pensieve_docs.evolve.values import signature
from pensieve_docs.text import credentials
from pensieve_docs.tools.note_names import name_from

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


class Entry(Struct, frozen=True):
    """Credentials are masked here."""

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


def entries(*, project: ProjectLike = None) -> list[Entry]:
    """The entries in the project's `.learnings/`."""
    return read_entries(DiskTree(project_of(project)))


def read_entries(tree: Tree) -> list[Entry]:
    """The entries of all three files, in the order in which they stand."""
    return [entry for kind in KINDS for entry in read_kind(tree, kind)]


def read_kind(tree: Tree, kind: str) -> list[Entry]:
    path = KINDS[kind].path
    return parse(decode(read_file(tree, path), path), kind)


def read_file(tree: Tree, path: str) -> bytes:
    """Empty if there is none. Two names that differ only in case would break a clone on Windows."""
    if (data := tree.read(path)) is not None:
        return data
    for other in tree.walk(kinds.FOLDER):
        if fold(other) == fold(path):
            raise UnreadableError(
                "Its name is in the wrong case.", f"Rename it {path}.", path=other
            )
    return b""


def parse(text: str, kind: str) -> list[Entry]:
    if not text:
        return []
    plain = credentials.mask(union_merge.untagged(text))
    try:
        document = Document(plain)
    except UnreadableError as error:
        remedy = "Move older entries to another file."
        raise UnreadableError(error.cause, remedy, path=KINDS[kind].path, line=error.line) from None
    found = list(_File(kind, plain.split("\n"), document).entries())
    keys, sightings = Counter[str](), Counter[str]()
    for entry in found:
        sightings[entry.signature] += entry.count
    for index, entry in enumerate(found):
        keys[entry.key] += 1
        key = entry.key if keys[entry.key] == 1 else f"{entry.key}~{keys[entry.key]}"
        count = sightings[entry.signature] if kind == "error" else entry.count
        found[index] = replace(entry, key=key, count=count)
    return found


class _File:
    def __init__(self, kind: str, lines: list[str], document: Document) -> None:
        self._kind = kind
        self._lines = ["", *lines]  # So that a line's number is its index.
        self._code = {n for first, last in document.code_lines for n in range(first, last + 1)}
        # Text above a `---` between entries is a heading to Markdown, but was not meant as one.
        self._headings = {
            heading.line: heading
            for heading in document.headings
            if self._lines[heading.line].lstrip().startswith("#")
        }

    def entries(self) -> Iterator[Entry]:
        starts = [number for number in self._headings if self._is_boundary(number)]
        for start, end in pairwise([*starts, len(self._lines)]):
            entry = self._entry(start, end)
            if self._headings[start].level > 1 and (entry.body or entry.date):
                yield entry

    def _is_boundary(self, number: int) -> bool:
        heading = self._headings[number]
        if _field_named(KINDS[self._kind], heading.text):
            return heading.level == 1
        dated = _DATED.match(heading.text.strip())
        return heading.level <= 2 or (heading.level == 3 and bool(dated and dated["title"]))

    def _entry(self, start: int, end: int) -> Entry:
        heading = self._headings[start].text.strip()
        dated = _DATED.match(heading)
        title = (dated and dated["title"]) or heading
        fields, outside = self._fields(start, end)
        labels = {number: label for number in outside if (label := self._label(number))}

        def noted(wordings: tuple[str, ...]) -> list[str]:
            return [text for label, text in labels.values() if _is_one_of(label, wordings)]

        spellings = [dated["serial"] or dated["date"]] if dated else noted(kinds.LOGGED)
        spellings += _DATE_IN_BRACKETS.findall(heading)
        readings = date_readings(spellings[0]) if spellings else []
        day = readings[0] if len(readings) == 1 else None
        stated = re.match(r"\d{1,9}", "".join(noted(kinds.COUNT)[:1]))
        name = "-".join(filter(None, (str(day or ""), name_from(title))))
        # A promotion's line is no part of the text: it may name a note that is not published.
        marks = {n for n, (label, _) in labels.items() if _is_one_of(label, kinds.PROMOTED)}
        return Entry(
            key=f"{self._kind}/{name or 'entry'}",
            kind=self._kind,
            path=KINDS[self._kind].path,
            line=start,
            date=day,
            title=title if day else heading,  # An ambiguous date stays as it was typed.
            body=_trimmed([self._lines[n] for n in range(start + 1, end) if n not in marks]),
            fields=fields,
            count=(int(stated[0]) if stated else 1) + len(noted(kinds.SEEN_AGAIN)),
            promoted_to=next((text.strip("`") for text in noted(kinds.PROMOTED)), None),
        )

    def _fields(self, start: int, end: int) -> tuple[dict[str, str], list[int]]:
        """The fields, and the lines that are not below the heading of one.

        A field runs from its heading to the next, or from its label to the next of either.
        """
        kind = KINDS[self._kind]
        found: dict[str, list[str]] = {}
        current: list[str] = []
        outside: list[int] = []
        level = 0  # Of the heading that opened the current field.
        for number in range(start + 1, end):
            heading, label = self._headings.get(number), self._label(number)
            if heading and (not level or heading.level <= level):
                name = _field_named(kind, heading.text)
                current, level = (found.setdefault(name, []), heading.level) if name else ([], 0)
            elif label and not level and (name := _field_named(kind, label[0])):
                current = found.setdefault(name, [])
                current.append(label[1])
            elif label and not level and self._lines[number].startswith("**"):
                current = []
            else:
                current.append(self._lines[number])
            if not level:
                outside.append(number)
        fields = {name: text for name, lines in found.items() if (text := _trimmed(lines))}
        if block := _ONE_BLOCK.fullmatch(fields.get("message", "")):
            fields["message"] = block[2]
        elif span := re.fullmatch("`([^`]+)`", fields.get("message", "")):
            fields["message"] = span[1]
        return fields, outside

    def _label(self, number: int) -> tuple[str, str] | None:
        match = number not in self._code and _LABELLED.match(self._lines[number])
        return (match[1] or match[2], match[3].strip()) if match else None


def _field_named(kind: Kind, label: str) -> str | None:
    return next((name for name, known in kind.fields.items() if _is_one_of(label, known)), None)


@lru_cache(maxsize=4096)
def _is_one_of(label: str, wordings: tuple[str, ...]) -> bool:
    """Numbers, emoji and punctuation don't count, and one language of two is enough."""
    letters = re.sub(r"[\W\d_]", "", label.casefold())
    parts = re.findall(r"[a-z]+|[^a-z]+", letters)
    return len(parts) <= 2 and any(w.casefold().replace(" ", "") in parts for w in wordings)


def _trimmed(lines: list[str]) -> str:
    """Without blank lines at either end, or the rule that people put between entries."""
    return "\n".join(lines).rstrip().removesuffix("\n---").rstrip().lstrip("\n")
