"""Which guards a shell line or an edit breaks, and the words of a refusal."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property

from pensieve_docs.guards.command_patterns import matches
from pensieve_docs.guards.guard import FINISH, Guard
from pensieve_docs.system.roots import Roots
from pensieve_docs.text.command_line import SimpleCommand

REFUSAL_OPENING = "Refused by this project's rule"
REFUSAL_BUDGET = 100
_REMEDY_TOKENS, _COMMAND_TOKENS = 35, 20


class ToolCall:
    """What an agent is about to do, as one project sees it."""

    def __init__(
        self, roots: Roots, commands: Sequence[SimpleCommand], folder: str, files: Sequence[str]
    ) -> None:
        """Take a line's commands and the folder where it begins, or the files of an edit."""
        self._roots = roots
        self._folder = folder
        self._files = files
        self.commands = commands

    @cached_property
    def written(self) -> list[list[str]]:
        """The project's paths that each command changes."""
        from pensieve_docs.text.command_line.written_files import written_by

        return [self._paths(written_by(command, self._folder)) for command in self.commands]

    @cached_property
    def edited(self) -> list[str]:
        """The project's paths that the whole call changes."""
        paths = self._paths(self._files)
        for written in self.written if self.commands else ():
            paths += written
        return paths

    @cached_property
    def _edited_by_hand(self) -> list[str]:
        if not self.commands or not self.edited:
            return self.edited
        from pensieve_docs.text.command_line.written_files import is_by_hand

        paths = self._paths(self._files)
        for command, written in zip(self.commands, self.written, strict=True):
            paths += written if is_by_hand(command) else []
        return paths

    def breaks(self, guard: Guard, is_due: Callable[[Guard], bool]) -> bool:
        """Judge the call. `is_due` tells whether edits still wait for a required command."""
        if guard.kind == "forbid_edit":
            return any(map(guard.covers, self._edited_by_hand))
        if guard.kind == "forbid_command":
            return any(is_forbidden(guard, command) for command in self.commands)
        if guard.before == FINISH or not any(matches(guard.before, each) for each in self.commands):
            return False
        return self._skips_required(guard, is_due(guard))

    def _skips_required(self, guard: Guard, is_due: bool) -> bool:
        is_assured = False  # Whether the line gets this far only if the required command succeeds.
        for command, written in zip(self.commands, self.written, strict=True):
            is_required = matches(guard.pattern, command)
            if is_due and not (is_assured or is_required) and matches(guard.before, command):
                return True
            if is_required:
                is_assured = is_assured or command.then == "&&"
            elif any(map(guard.covers, written)):
                is_due, is_assured = True, False
            if command.then in (";", "||", "&"):
                is_assured = False
        return False

    def _paths(self, files: Sequence[str]) -> list[str]:
        """Return the files' paths in the project, and those that they are symlinks to."""
        spellings = [*files, *map(os.path.realpath, filter(os.path.islink, files))]
        return [path for path in map(self._roots.relative, spellings) if path]


def is_forbidden(guard: Guard, command: SimpleCommand) -> bool:
    if not matches(guard.pattern, command):
        return False
    return not any(matches(allowed, command) for allowed in guard.excepted)


def refusal(guard: Guard, key: str) -> str:
    """Quote the note, which the agent knows as `key`, and say what to do instead."""
    from pensieve_docs.text.budget import shortened, tokens

    opening = f"{REFUSAL_OPENING} {key}:"
    closing = shortened(_remedy(guard), _REMEDY_TOKENS)
    if guard.once and guard.before != FINISH:
        closing += " If the user asked for it, try again."
    opening = shortened(opening, REFUSAL_BUDGET - tokens(closing) - _COMMAND_TOKENS // 2)
    room = REFUSAL_BUDGET - tokens(f"{opening}\n> \n{closing}")
    return f"{opening}\n> {shortened(guard.conclusion, room)}\n{closing}"


def _remedy(guard: Guard) -> str:
    from pensieve_docs.text.budget import shortened

    own = guard.message if guard.message != guard.conclusion else ""
    pattern = shortened(guard.pattern, _COMMAND_TOKENS)
    if guard.kind == "require_command":
        return f"Run `{pattern}` first: it has not passed since the last edit. {own}".strip()
    if own:
        return own
    if guard.kind == "forbid_edit":
        return f"Do what the note says instead of editing `{pattern}`, or ask the user."
    if guard.excepted:
        return f"Use `{shortened(guard.excepted[0], _COMMAND_TOKENS)}` instead, or ask the user."
    return f"Do what the note says instead of `{pattern}`, or ask the user."
