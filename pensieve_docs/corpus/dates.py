"""Dates as people write them: in a field, a line of a document or a file's name."""

import re
import unicodedata
from datetime import date
from functools import lru_cache

from pensieve_docs.text import lazy_re

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = rf"""(?<!\d)(?:
      \d{{4}}\ ?[-/._年]\ ?\d{{1,2}}\ ?[-/._月]\ ?\d{{1,2}}(?:\ ?[日号])?
    | (?P<digits_only>(?:19|20)\d{{6}})
    | (?P<year_last>\d{{1,2}}[-/.]\d{{1,2}}[-/.]\d{{4}})
    | {_DAY}[ /-](?:of\ )?{_MONTH},?[ /-]\d{{4}}
    | \d{{4}}[ /-]{_MONTH}[ /-]\d{{1,2}}
    | \b{_MONTH}\ {_DAY},?[ -]\d{{4}}
)(?!\d)"""
_DATE_AND_TIME = lazy_re.compile(
    rf"(?P<date>{_DATE})(?:[T\s]\s*\d{{1,2}}[:：]\d\d.*)?", re.IGNORECASE | re.VERBOSE
)


def date_readings(text: str) -> list[date]:
    """Return every date that the whole of `text` could mean: two for 03/04/2026."""
    match = _DATE_AND_TIME.fullmatch(text)
    return sorted(_readings(match)) if match else []


def is_only_a_date(line: str) -> bool:
    return bool(_DATE_AND_TIME.fullmatch(line.strip("*_ ")))


@lru_cache(maxsize=4096)  # Many documents share a date.
def date_in(text: str, *, near: date | None = None) -> date | None:
    """Find the first date in `text`. One like 03/04/2026 counts only if `near` tells which."""
    if not re.search(r"\d{4}", text):
        return None  # As most titles and names do, at a fraction of the cost.
    # Full-width digits and typographic hyphens become the plain ones.
    plain = re.sub(r"[\u2010-\u2013]", "-", unicodedata.normalize("NFKC", text))
    match = _DATE_AND_TIME.search(plain)
    if not match or not (readings := _readings(match)):
        return None
    if len(readings) == 1 or "." in match["date"]:  # With dots, the day comes first.
        return readings[0]
    return min(readings, key=lambda reading: abs(reading - near)) if near else None


def _readings(match: re.Match[str]) -> list[date]:
    """Return the dates that exist. Of two, the one that reads the day first leads."""
    typed = match["date"]
    numbers = re.findall(r"\d+", typed)
    if match["digits_only"]:
        orders = [[typed[:4], typed[4:6], typed[6:]]]
    elif match["year_last"]:
        first, second, year = numbers
        orders = [[year, second, first], [year, first, second]]
    elif month := re.search(_MONTH, typed.lower()):
        day, year = sorted(numbers, key=len)
        orders = [[year, str(_MONTHS.index(month[0][:3]) + 1), day]]
    else:
        orders = [numbers]
    readings = []
    for order in orders:
        try:
            readings.append(date(*map(int, order)))
        except ValueError:
            continue
    return list(dict.fromkeys(readings))
