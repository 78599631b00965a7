"""Which paths a citation covers, be it a file, a folder, a glob or a file's bare name."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import islice, product

_WILDCARD = re.compile(r"[*?\[]")
_BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")
_MOST_EXPANSIONS = 100


def by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    namesakes: dict[str, list[str]] = {}
    for path in paths:
        namesakes.setdefault(path.rpartition("/")[2], []).append(path)
    return namesakes


def expanded(pattern: str) -> list[str]:
    """`*.{ts,tsx}` as two patterns."""
    parts = _BRACES.split(pattern)
    choices = (part.split(",") if n % 2 else [part] for n, part in enumerate(parts))
    return ["".join(chosen) for chosen in islice(product(*choices), _MOST_EXPANSIONS)]


def covered(pattern: str, sorted_paths: Sequence[str]) -> list[str]:
    start = "" if pattern == "." else _WILDCARD.split(pattern, maxsplit=1)[0]
    first = bisect_left(sorted_paths, start)
    last = bisect_right(sorted_paths, start, first, key=lambda path: path[: len(start)])
    return [path for path in sorted_paths[first:last] if covers(pattern, path)]


def covers(pattern: str, path: str) -> bool:
    """`*` stays within one name, `**` crosses folders, and a folder covers all that it holds."""
    # As plain text first, since `app/[id]/page.tsx` is a real file's name.
    if pattern == "." or f"{path}/".startswith(f"{pattern}/"):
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
