"""Which paths a pattern covers, be it a file, a folder or a glob."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import takewhile

_WILDCARD = re.compile(r"[*?\[]")
_NOT_PLAIN = re.compile(r"\[.*\]|/?\*\*/?|[*?]", re.DOTALL)
_BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")
_PIECE = re.compile(r"\[([!^]?)(\]?[^\]]*)\]|.", re.DOTALL)  # A character class, or one character.
_CLASS_ITEM = re.compile(r"(.)(?:-(.))?", re.DOTALL)
MOST_EXPANSIONS = 1000  # Each pair of braces multiplies their number.


def by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    """Group `paths` by their last part."""
    namesakes: dict[str, list[str]] = {}
    for path in paths:
        namesakes.setdefault(path.rpartition("/")[2], []).append(path)
    return namesakes


def expanded(pattern: str) -> list[str]:
    """Return `*.{ts,tsx}` as two patterns. Braces may be nested, and have spaces after commas."""
    patterns: dict[str, None] = {}
    pending = [pattern]
    for _ in range(MOST_EXPANSIONS * 10):  # Nested braces repeat themselves.
        if not pending or len(patterns) == MOST_EXPANSIONS:
            break
        current = pending.pop()
        if braces := _BRACES.search(current):
            before, after = current[: braces.start()], current[braces.end() :]
            pending += [before + choice.strip() + after for choice in braces[1].split(",")[::-1]]
        else:
            patterns[current] = None
    return list(patterns)


def is_glob(pattern: str) -> bool:
    return bool(_WILDCARD.search(pattern))


def fixed_start(pattern: str) -> str:
    """Return the pattern up to its first name with a wildcard or braces, or `.` if that is none."""
    names = takewhile(lambda name: not is_glob(name) and "{" not in name, pattern.split("/"))
    return "/".join(names) or "."


def covered(pattern: str, sorted_paths: Sequence[str]) -> list[str]:
    """Return those of `sorted_paths` that `pattern` covers."""
    start = "" if pattern == "." else _WILDCARD.split(pattern, maxsplit=1)[0]
    first = bisect_left(sorted_paths, start)
    last = bisect_right(sorted_paths, start, first, key=lambda path: path[: len(start)])
    return list(matching(pattern, sorted_paths[first:last]))


def matching(pattern: str, paths: Iterable[str]) -> Iterator[str]:
    """Yield the `paths`, in any order, that `pattern` covers."""
    # Looking for the pattern's longest plain part first spares most matching, and even compiling.
    plain = "" if pattern == "." else max(_NOT_PLAIN.split(pattern), key=len)
    return (path for path in paths if plain in path and covers(pattern, path))


def covers(pattern: str, path: str) -> bool:
    """Tell whether `pattern` covers `path`.

    `*` stays within one name, `**` crosses folders, and a folder covers all that it holds.
    """
    # As plain text first, since `app/[id]/page.tsx` is a real file's name.
    if pattern == "." or f"{path}/".startswith(f"{pattern}/"):
        return True
    return is_glob(pattern) and bool(matcher(pattern)(path))


@lru_cache(maxsize=1024)
def matcher(pattern: str) -> Callable[[str], object]:
    """Compile `covers` for one pattern and many paths.

    Each wildcard takes the earliest match and never gives it back, as in `fnmatch`, so no pattern
    can make the search take exponential time.
    """
    if pattern == ".":
        return lambda path: True
    runs: list[list[str]] = [[]]  # The names between one `**` and the next.
    for name in pattern.split("/"):
        if name == "**":
            runs.append([])
        else:
            runs[-1].append(_name_expression(name))
    expression = "".join(runs[0])
    for run in filter(None, runs[1:]):
        expression += f"(?>(?:[^/]*+/)*?{''.join(run)})"
    return re.compile(rf"{re.escape(pattern)}(?:/|\Z)|{expression}").match


def _name_expression(name: str) -> str:
    """Return the regular expression for one part of a path, with the slash that follows it."""
    pieces = [""]  # What lies between one `*` and the next.
    for match in _PIECE.finditer(name):
        if match[0] == "*":
            pieces.append("")
        elif match[0] == "?":
            pieces[-1] += "[^/]"
        elif match[2]:
            # Or the brackets themselves, as in `app/[id]/*.tsx`.
            members = _class_expression(match[2], negated=bool(match[1]))
            pieces[-1] += f"(?>{re.escape(match[0])}|{members})"
        else:
            pieces[-1] += re.escape(match[0])
    pieces[-1] += r"(?:/|\Z)"
    after_stars = "".join(f"(?>[^/]*?{piece})" for piece in pieces[1:])
    return rf"(?!\Z){pieces[0]}{after_stars}"


def _class_expression(members: str, *, negated: bool) -> str:
    ranges = ""
    for first, last in _CLASS_ITEM.findall(members):
        if first <= (last or first):  # `z-a` holds nothing, and `re` would refuse it.
            ranges += f"{re.escape(first)}-{re.escape(last or first)}"
    return f"[^/{ranges}]" if negated else f"(?!/)[/{ranges}]"
