"""What an entry of `sources` covers: a file, a folder or a glob."""

import re
from fnmatch import fnmatchcase

_WILDCARD = re.compile(r"[*?\[]")


def fixed_start(pattern: str) -> str:
    """What every path that `pattern` covers starts with."""
    return _WILDCARD.split(pattern, maxsplit=1)[0]


def is_within(path: str, folder: str) -> bool:
    return folder == "." or f"{path}/".startswith(f"{folder}/")


def covers(pattern: str, path: str) -> bool:
    """`*` stays within one name, `**` crosses folders, and a folder covers all that it holds."""
    if is_within(path, pattern):  # First, since `app/[id]/page.tsx` is a real file's name.
        return True
    if not _WILDCARD.search(pattern):
        return False
    names = path.split("/")
    matched = {0}  # The numbers of names that the parts so far can account for.
    for part in pattern.split("/"):
        if part == "**":
            matched = set(range(min(matched), len(names) + 1))
        else:
            matched = {n + 1 for n in matched if n < len(names) and fnmatchcase(names[n], part)}
        if not matched:
            return False
    return True
