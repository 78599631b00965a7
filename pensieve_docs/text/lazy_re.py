"""Patterns that compile on first use. A warm run needs few, and all would add a sixth to it."""

import re
from typing import cast


def compile(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Return a stand-in for `re.compile(pattern)`. Call its methods: `re.sub` does not take it."""
    return cast(re.Pattern[str], _Uncompiled(pattern, flags))


class _Uncompiled:
    def __init__(self, pattern: str, flags: int) -> None:
        self._arguments = pattern, flags

    def __getattr__(self, name: str) -> object:
        attribute = getattr(re.compile(*self._arguments), name)
        setattr(self, name, attribute)  # So later calls cost no more than a real pattern's.
        return attribute
