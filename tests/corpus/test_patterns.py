import re

from tests.support import REPOSITORY

_POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_pattern_repeats_a_group_possessively():
    """Python 3.11.0 to 3.11.4 match those wrongly. `(?>(?:x)*)` means the same, and works."""
    files = [*REPOSITORY.glob("pensieve_docs/**/*.py"), *REPOSITORY.glob("plugins/**/*.py")]
    assert files
    assert not [file for file in files if _POSSESSIVE_GROUP.search(file.read_text("utf-8"))]
