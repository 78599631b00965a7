"""The files that an agent's rule applies to, as that agent reads the rule's globs."""

import re
from collections.abc import Iterable

from pensieve_docs.text import globs

_FRONTMATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---", re.DOTALL | re.MULTILINE)
_COMMENT = re.compile(r"(?:^|\s)#.*")
_ITEM = re.compile(r"(?:\{[^{}]*\}|[^,])+")  # The commas in `*.{ts,tsx}` separate nothing.
_RULES_FOLDER = re.compile(r"(.*/)?\.(claude|cursor|windsurf)/rules/")


def field_items(text: str, field: str) -> list[str]:
    """Return the items of a field in a rule's frontmatter, which is often not valid YAML."""
    block = _FRONTMATTER.match(text)
    entry = rf"^[\"']?{field}[\"']?[ \t]*:(.*(?:\n(?:[ \t#\]-].*)?$)*)"
    found = re.search(entry, block[1], re.MULTILINE) if block else None
    if not found:
        return []
    lines = [_COMMENT.sub("", line).strip().removeprefix("- ") for line in found[1].split("\n")]
    value = ",".join(filter(None, lines))
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    items = [item.strip(" \t\"'") for item in _ITEM.findall(value)]
    return [item for item in items if item not in ("", "null", "~", "-", "|", ">", "|-", ">-")]


def without_frontmatter(text: str) -> str:
    block = _FRONTMATTER.match(text)
    return text[block.end() :] if block else text


class RuleScope:
    """Claude Code matches as git matches .gitignore, in any letter case, from the rule's folder.

    For the others, a glob with a slash starts at the root, or at the folder of a nested rule.
    """

    def __init__(self, rule_path: str, typed: Iterable[str]) -> None:
        place = _RULES_FOLDER.match(rule_path)
        self._folder = (place[1] or "") if place else ""
        self.is_claudes = place is not None and place[2] == "claude"
        # Each as (is an exception, glob from the root). The last that matches decides.
        self._patterns = [
            (entry.startswith("!"), pattern)
            for entry in typed
            for pattern in self.patterns(entry.removeprefix("!"))
        ]

    @property
    def has_exceptions(self) -> bool:
        return any(is_exception for is_exception, _ in self._patterns)

    def patterns(self, entry: str) -> list[str]:
        """Return one entry as globs of ours, from the root. An exception gives none."""
        if entry.startswith("!"):
            return []
        found = []
        for pattern in globs.expanded(entry):
            if self.is_claudes:
                if pattern.startswith(("./", "../")):
                    continue
                # It drops a last `/**`, which leaves `app/**` a bare name, found at any depth.
                is_anywhere = "/" not in pattern.removesuffix("/**").removesuffix("/")
            else:
                is_anywhere = "/" not in pattern and globs.is_glob(pattern)
            pattern = pattern.removeprefix("./").strip("/")
            is_anywhere = is_anywhere and not pattern.startswith("**")
            start = "" if pattern.startswith(self._folder) and not self.is_claudes else self._folder
            found.append(f"{start}**/{pattern}" if is_anywhere else start + pattern)
        return found

    def covers(self, path: str) -> bool:
        fold = str.lower if self.is_claudes else str
        for is_exception, pattern in reversed(self._patterns):
            if globs.covers(fold(pattern), fold(path)):
                return not is_exception
        return False
