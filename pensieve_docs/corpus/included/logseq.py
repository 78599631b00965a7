"""The names by which Logseq knows a page, other than that of its file."""

import re
from collections.abc import Sequence
from datetime import date
from urllib.parse import unquote

from pensieve_docs.corpus.included.families import stem_of

_PROPERTY = re.compile(r"(?:- |\s*)([\w-]+):: *(.*)")
_ALIAS = re.compile(r"\[\[([^\[\]]+)\]\]|([^,，\s][^,，]*)")
_JOURNAL = re.compile(r"(?:^|/)journals/(\d{4})_(\d\d)_(\d\d)\.md\Z")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_ORDINALS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}


def title_of(path: str, lines: Sequence[str]) -> str:
    """Return the page's `title::`, or the name that its file spells, as `a___b` does `a/b`."""
    stem = stem_of(path)
    spelled = unquote(stem.replace("___", "/"))
    return _properties(lines).get("title") or (spelled if spelled != stem else "")


def other_names(path: str, lines: Sequence[str]) -> list[str]:
    """Return the page's title, each `alias::`, and a journal's day as Logseq first writes it."""
    names = [title_of(path, lines), _day_of_journal(path)]
    for linked, plain in _ALIAS.findall(_properties(lines).get("alias", "")):
        names.append((linked or plain).strip())
    return list(filter(None, names))


def _properties(lines: Sequence[str]) -> dict[str, str]:
    """Read the lines of `name:: value` that open a page. Later ones belong to a block."""
    properties = {}
    for line in filter(str.strip, lines):
        if not (match := _PROPERTY.fullmatch(line)):
            break
        properties[match[1].lower()] = match[2].strip()
    return properties


def _day_of_journal(path: str) -> str:
    match = _JOURNAL.search(path)
    try:
        day = date(*map(int, match.groups())) if match else None
    except ValueError:
        return ""
    if not day:
        return ""
    return f"{_MONTHS[day.month - 1]} {day.day}{_ORDINALS.get(day.day, 'th')}, {day.year}"
