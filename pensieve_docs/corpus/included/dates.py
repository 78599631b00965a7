"""The date in a line of a document or in its file's name."""

import re
from datetime import date

from pensieve_docs.corpus.fields import date_readings

_DATE = re.compile(
    r"""(?<!\d)(?:
        \d{4}\ ?[-/._年]\ ?\d{1,2}\ ?[-/._月]\ ?\d{1,2}
      | (?:19|20)\d{6}
      | \d{1,2}[-/.]\d{1,2}[-/.]\d{4}
      | \d{1,2}(?:st|nd|rd|th)?[ -][a-z]{3,9}\.?,?[ -]\d{4}
      | \b[a-z]{3,9}\.?\ \d{1,2}(?:st|nd|rd|th)?,?\ \d{4}
    )(?!\d)""",
    re.IGNORECASE | re.VERBOSE,
)
_DOTTED = re.compile(r"(\d{1,2})\.(\d{1,2})\.(\d{4})")


def date_in(text: str, *, near: date | None = None) -> date | None:
    """The first date in `text`. One like 03/04/2026 counts only if `near` tells which is meant."""
    match = _DATE.search(text)
    if not match:
        return None
    # Wherever dates are written with dots, the day comes first.
    typed = _DOTTED.sub(r"\3-\2-\1", match[0]).replace("_", "-")
    readings = date_readings(typed)
    if len(readings) == 1:
        return readings[0]
    if readings and near:
        return min(readings, key=lambda reading: abs(reading - near))
    return None
