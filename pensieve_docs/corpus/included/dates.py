"""The date in a line of a document or in its file's name."""

import re
import unicodedata
from datetime import date
from functools import lru_cache

from pensieve_docs.corpus.fields import date_readings

_DATE = re.compile(
    r"""(?<!\d)(?:
        \d{4}\ ?[-/._年]\ ?\d{1,2}\ ?[-/._月]\ ?\d{1,2}
      | (?:19|20)\d{6}
      | \d{1,2}[-/.]\d{1,2}[-/.]\d{4}
      | \d{1,2}(?:st|nd|rd|th)?[ /-](?:of\ )?[a-z]{3,9}\.?,?[ /-]\d{4}
      | \d{4}[ /-][a-z]{3,9}[ /-]\d{1,2}
      | \b[a-z]{3,9}\.?\ \d{1,2}(?:st|nd|rd|th)?,?\ \d{4}
    )(?!\d)""",
    re.IGNORECASE | re.VERBOSE,
)
_YEAR = re.compile(r"\d{4}")
# Each spelling, and the one that `date_readings` knows.
_RESPELLINGS = (
    (r"(\d{1,2})\.(\d{1,2})\.(\d{4})", r"\3-\2-\1"),  # With dots, the day always comes first.
    (r"[_/]| of ", "-"),
    (r"(\d{4})[ -]([A-Za-z]+)[ -](\d+)", r"\3-\2-\1"),
)


def is_only_a_date(line: str) -> bool:
    return bool(_DATE.fullmatch(line.strip("*_ 日")))


@lru_cache(maxsize=4096)  # Many documents share a date.
def date_in(text: str, *, near: date | None = None) -> date | None:
    """The first date in `text`. One like 03/04/2026 counts only if `near` tells which is meant."""
    if not _YEAR.search(text):
        return None  # As most titles and names do, at a fraction of the cost.
    # Full-width digits and typographic hyphens become the plain ones.
    plain = re.sub(r"[\u2010-\u2013]", "-", unicodedata.normalize("NFKC", text))
    match = _DATE.search(plain)
    if not match:
        return None
    typed = match[0]
    for spelling, known in _RESPELLINGS:
        typed = re.sub(spelling, known, typed)
    readings = date_readings(typed)
    if len(readings) == 1:
        return readings[0]
    if readings and near:
        return min(readings, key=lambda reading: abs(reading - near))
    return None
