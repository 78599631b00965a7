"""Versions that a file states, against the manifests, toolchain files and Dockerfiles."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from pensieve_docs.statements.instruction_text import Instructions, Role, Untrue
from pensieve_docs.statements.present_files import PresentFiles

_NUMBER = r"(\d+(?:\.\d+)*)"
# By language: the name of a file, and where it gives the oldest version that works.
_OLDEST = {
    "python": {r"pyproject\.toml": r"requires-python *= *[\"'][>~=]= *"},
    "go": {r"go\.mod": r"(?m)^go "},
    "rust": {
        r"Cargo\.toml": r"rust-version *= *\"",
        r"rust-toolchain(?:\.toml)?": r"(?m)^(?:channel *= *\")?",
    },
    "node": {r"package\.json": r"\"node\": *\"(?:>=|\^)? *", r"\.nvmrc|\.node-version": r"^v?"},
    "pnpm": {r"package\.json": r"\"(?:packageManager\": *\"pnpm@|pnpm\": *\">= *)"},
}
# A name and a version, unless the number counts something or tells when a feature came.
_STATED = re.compile(
    rf"(?<![\w/@.-])([A-Za-z][\w-]*)(?:\.js)?[*`:]* (?:>= ?|≥ ?|[v^])?{_NUMBER}(?:\.x)?\+?"
    r"(?=[*`]*(?:$|[,;)|，、）]|\.(?!\w)| [^\w\s]"
    r"| (?:with|and|for|or (?:later|newer|higher)|is required)\b))"
)
_OTHER_TIME = re.compile(
    r"(?i)\b(?:since|in|from|before|after|until|on|to|than|not|no|drop\w*|upgrad\w+|migrat\w+)\W+$"
)
_REQUIREMENT = re.compile(
    r"(?i)requir|minimum|\bneeds?\b|language|runtime|version|toolchain|\btarget|go\.mod|要求|版本"
)
_IMAGE = re.compile(r"(?<![\w/.-])([a-z][\w/.-]*):(\d[\w.-]*\w)")

_Version = tuple[int, ...]


class _Pinned(NamedTuple):
    version: str
    path: str


class Versions:
    def __init__(self, repository: PresentFiles) -> None:
        self._repository = repository

    def outdated(self, document: Instructions) -> Iterator[Untrue]:
        """Find the stated versions that are older than every one that the project allows."""
        if document.role is not Role.INSTRUCTIONS:
            return
        for number, line in document.prose:
            for stated in chain.from_iterable(map(_STATED.finditer, line.split(". "))):
                before = stated.string[: stated.start()]
                if not _OTHER_TIME.search(before):
                    yield from self._check(stated, number, is_first=not re.search(r"\w", before))
            if "Dockerfile" in line:
                yield from self._check_images(line, number)

    def _check(self, stated: re.Match[str], number: int, *, is_first: bool) -> Iterator[Untrue]:
        name, version = stated[1].lower(), _parsed(stated[2])
        if name in _OLDEST:
            # Elsewhere, "Python 3.10+" tends to say since when some syntax has worked.
            is_requirement = is_first or _REQUIREMENT.search(stated.string)
            pins = self._oldest(name) if is_requirement else []
            compared = len(version)
        else:
            is_named = stated[1] != name or len(version) > 1  # "next 3" is no dependency.
            pins = self._dependencies.get(name, []) if is_named else []
            compared = 1 if version[0] else 2  # The part that a compatible update keeps.
        if not pins:
            return
        oldest = min(pins, key=lambda pin: _parsed(pin.version))
        if version[:compared] < _parsed(oldest.version)[: min(compared, len(version))]:
            typed = f"{stated[1]} {stated[2]}"
            message = f"`{typed}` is out of date: `{oldest.path}` has {oldest.version}."
            yield Untrue(typed, message, number, stated[0])

    def _oldest(self, language: str) -> list[_Pinned]:
        """List the oldest version that each file allows. A manifest outranks a toolchain file."""
        for name, before in _OLDEST[language].items():
            pins = []
            for path in self._repository.named(name):
                if found := re.search(before + _NUMBER, self._repository.text(path)):
                    pins.append(_Pinned(found[1], path))
            if pins:
                return pins
        return []

    @cached_property
    def _dependencies(self) -> dict[str, list[_Pinned]]:
        """Those of npm and Cargo, where a manifest's version fixes the major one."""
        repository = self._repository
        found: dict[str, list[_Pinned]] = {}
        for path in repository.named(r"package\.json|Cargo\.toml"):
            manifest = repository.table(path)
            tables = [
                manifest.get(f"{kind}ependencies") for kind in ("d", "devD", "peerD", "dev-d")
            ]
            for table in (*tables, repository.table(path, "workspace", "dependencies")):
                for name, wanted in table.items() if isinstance(table, dict) else ():
                    text = wanted.get("version") if isinstance(wanted, dict) else wanted
                    if version := re.match(rf"[\^~=>]*{_NUMBER}", str(text)):
                        found.setdefault(name, []).append(_Pinned(version[1], path))
        return found

    def _check_images(self, line: str, number: int) -> Iterator[Untrue]:
        for image in _IMAGE.finditer(line):
            used: dict[str, str] = {}
            for path in self._repository.named(r"Dockerfile.*|.*\.Dockerfile"):
                start = rf"(?m)^FROM (?:\S+ )?{re.escape(image[1])}:([^\s@]+)"
                used |= dict.fromkeys(re.findall(start, self._repository.text(path)), path)
            if used and not any(tag.startswith(image[2]) or "$" in tag for tag in used):
                tag, path = next(iter(used.items()))
                message = f"`{image[0]}` is out of date: `{path}` has `{image[1]}:{tag}`."
                yield Untrue(image[0], message, number, image[0])


def _parsed(version: str) -> _Version:
    return tuple(int(part[:9]) for part in version.split("."))
