"""Today's date, which `SOURCE_DATE_EPOCH` overrides so that builds are reproducible."""

import os
from datetime import UTC, date, datetime

from pensieve_docs.errors import PensieveError


def today() -> date:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    if not epoch:
        return date.today()
    try:
        return datetime.fromtimestamp(int(epoch), UTC).date()
    except (ValueError, OverflowError, OSError):
        raise PensieveError(
            f"SOURCE_DATE_EPOCH is {epoch!r}, which is not a time.",
            "Set it to a number of seconds since 1970, or unset it.",
        ) from None
