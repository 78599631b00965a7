"""Subcommands of the programs that the project itself installs."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pensieve_docs.staleness import file_kinds
from pensieve_docs.statements.commands import commands_in, folded
from pensieve_docs.statements.instruction_text import Instructions, Untrue, is_placeholder
from pensieve_docs.statements.present_files import PresentFiles

_WORD = re.compile(r"[a-z]+(?:-[a-z]+)*")
_BUILT_IN = ("help", "completion", "version")
_FEWEST_REAL = 2  # Commands that a file gives in one place, for any word there to be a command.
# The marks of a file that defines commands with click, typer, argparse, commander, cobra or clap.
_MARKS = (
    ".command(",
    ".add_command(",
    ".add_typer(",
    ".add_parser(",
    "cobra.Command",
    "Subcommand",
)
# The first word of a string or of cobra's `Use`, a function, or a variant of an enum.
_POSSIBLE_NAME = re.compile(
    r"[\"'`]([a-z][\w-]*)(?:[\"'`]| [<\[])|Use: +\"([\w-]+)|def (\w+)|\n +([A-Z]\w+) *[,({]"
)
_DECORATED = re.compile(
    r"@(\w+)\.(?:command|group)\b(?:\(\s*(?:name=)?[\"']([\w-]+))?(?s:.*?)\bdef (\w+)"
)
_ENDING = re.compile(r"_(?:app|group|grp|cli|cmd|command)$")

_Extensions = tuple[str, ...]


class _Defined(NamedTuple):
    words: set[str]  # All that may name a command, at any depth.
    groups: dict[str, set[str]]  # The commands of each group whose code shows them all.


class Subcommands:
    def __init__(self, repository: PresentFiles) -> None:
        self._repository = repository
        self._programs = repository.codebase.programs_among(repository.by_name)
        self._defined = cache(self._read_definitions)

    def undefined(self, document: Instructions) -> Iterator[Untrue]:
        """Find the subcommands that the code lacks, where the file gives real ones too."""
        following: dict[tuple[str, ...], list[tuple[int, str]]] = {}
        for line, text in commands_in(document):
            words = text.split()
            for depth in (1, 2) if words[0] in self._programs else ():
                if len(words) <= depth or not _WORD.fullmatch(words[depth]):
                    break
                following.setdefault(tuple(words[:depth]), []).append((line, words[depth]))
        for start, uses in following.items():
            unknown = self._unknown_after(start, {word for _, word in uses})
            for line, word in uses:
                if word in unknown and word not in _BUILT_IN and not is_placeholder(word):
                    typed = " ".join((*start, word))
                    yield Untrue(
                        typed, f"`{' '.join(start)}` has no command `{word}`.", line, typed
                    )

    def _unknown_after(self, start: tuple[str, ...], words: set[str]) -> set[str]:
        if len(words) <= _FEWEST_REAL or self._repository.is_partial:
            return set()
        extensions = self._programs[start[0]]
        defined = self._defined(extensions)
        group = defined.groups.get(folded(start[1])) if start[1:] else None
        unknown = {word for word in words if folded(word) not in (group or defined.words)}
        if not unknown or 2 * len(unknown) >= len(words):
            return set()
        if group:
            return unknown
        # A table of commands or of aliases may be in any file.
        text = self._sources_with(unknown, extensions)
        return {word for word in unknown if not re.search(rf"[\"'`]{word}[\"'`]", text)}

    def _sources_with(self, texts: set[str], extensions: _Extensions) -> str:
        paths = [path for path in self._repository.code_with(texts) if path.endswith(extensions)]
        return "\n".join(
            self._repository.text(path) for path in paths if not file_kinds.is_test(path)
        )

    def _read_definitions(self, extensions: _Extensions) -> _Defined:
        text = self._sources_with(set(_MARKS), extensions)
        words = {_bare("".join(name)) for name in _POSSIBLE_NAME.findall(text)}
        by_owner: dict[str, set[str]] = {}
        for owner, name, function in _DECORATED.findall(text):
            by_owner.setdefault(owner, set()).add(folded(name) or _bare(function))

        groups: dict[str, set[str]] = {}
        for owner, commands in by_owner.items():
            # Each pattern opens with plain text, to which `re` can skip, and then looks back.
            adds_command = rf"{owner}(?<![@\w]{owner})\.(?:add_\w+|command)\(([^)]*)"
            is_aliased = rf"{owner}(?:(?<!\w{owner}) as \w|(?<=\bas {owner})\b)"
            is_passed = rf"\((?<!add_typer\()(?<!add_command\(){owner}[,)]"
            for call in re.findall(adds_command, text):
                given = re.search(r"[\"']([\w-]+)[\"']", call)
                commands.update([folded(given[1])] if given else words)
            # Under another name, or in a function, it may be given any command.
            if re.search(is_aliased, text) or re.search(is_passed, text):
                commands.update(words)
            groups.setdefault(_bare(owner), set()).update(commands)
        return _Defined(words, groups)


def _bare(name: str) -> str:
    return folded(_ENDING.sub("", name))
