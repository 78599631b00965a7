"""What a name became, judged from one file before and after the change that took it away."""

import re
from collections import Counter
from difflib import SequenceMatcher

from pensieve_docs.history.names import Kind, Name
from pensieve_docs.history.source import Source

_MOST_LINES = 20  # Of those that hold the name. More would not change the verdict.
_ALIKE = 0.6  # difflib's own threshold for a close match.
_SHORTEST_BODY = 8  # Characters. A closing brace or `pass` follows many unrelated definitions.
_SHAPES = {Kind.FLAG: r"[\w@/.-]+", Kind.SETTING: r"[\w@/.-]+", Kind.TARGET: r"[\w:-]+"}


def new_name(name: Name, before: Source, after: Source) -> str | None:
    """The name that is new to the file, and stands where `name` stood. None if in doubt."""
    if name.is_valued:
        return None
    old_lines, new_lines = before.code.split("\n"), after.code.split("\n")
    unchanged = set(old_lines)
    added = [number for number, line in enumerate(new_lines) if line not in unchanged]
    shape = _SHAPES.get(name.kind, r"\w+")
    old_name = re.compile(rf"(?<!\w){re.escape(name.text)}(?!\w)")
    holding = [number for number, line in enumerate(old_lines) if old_name.search(line)]

    votes: Counter[str] = Counter()
    for old_number in holding[:_MOST_LINES]:
        first, *rest = map(re.escape, old_name.split(old_lines[old_number].strip()))
        same_but_for_name = re.compile(first + f"(?P<name>{shape})" + "(?P=name)".join(rest))
        for new_number in added:
            if match := same_but_for_name.fullmatch(new_lines[new_number].strip()):
                has_same_body = _next(old_lines, old_number) == _next(new_lines, new_number) != ""
                votes[match["name"]] += 1 + has_same_body

    convincing = []
    for candidate, count in votes.most_common():
        if any(before.places(candidate)) or not after.defines(name._replace(text=candidate)):
            continue
        is_alike = SequenceMatcher(None, name.text.lower(), candidate.lower()).ratio() >= _ALIKE
        # One line alone may be chance, unless the two names are alike or nothing else changed.
        if count > 1 or is_alike or len(added) == 1:
            convincing.append((count + is_alike, candidate))
    convincing.sort(reverse=True)
    if not convincing or (len(convincing) > 1 and convincing[0][0] == convincing[1][0]):
        return None
    return convincing[0][1]


def _next(lines: list[str], number: int) -> str:
    """The first line after `number` that is not blank, if it says enough to be recognised."""
    following = next(filter(None, map(str.strip, lines[number + 1 : number + 4])), "")
    return following if len(following) >= _SHORTEST_BODY else ""
