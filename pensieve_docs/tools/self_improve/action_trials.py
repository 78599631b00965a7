"""What a new guard on actions would refuse, and what it matches in the project today."""

import re
from collections.abc import Iterator

from pensieve_docs.guards import action_guards, command_patterns, work_tree
from pensieve_docs.guards.code_files import CodeFiles
from pensieve_docs.guards.guard import FINISH, Guard
from pensieve_docs.system import utf8
from pensieve_docs.text.budget import listed
from pensieve_docs.text.command_line import commands_in
from pensieve_docs.tools.self_improve.captured import GuardTrial

# The files that an agent copies commands from.
_HAS_COMMANDS = re.compile(r"(?:\.(?:md|mdc|rst|sh|ya?ml)|(?:^|/)(?:make|just|docker)file)$", re.I)
_BEFORE_A_COMMAND = re.compile(r"^[\s$@-]*(?:run: |RUN )?")


def trial(guard: Guard, files: CodeFiles, *, is_binding: bool) -> GuardTrial:
    if guard.kind == "forbid_command":
        covered, places = 0, list(_lines_that_run(guard, files))
    else:
        covered, places = len(work_tree.covered_paths(guard, files)), []
    refuses = _what_it_refuses(guard)
    if guard.once and is_binding:
        refuses += ", once in a conversation"
    return GuardTrial(guard.key, str(guard), is_binding, covered, places, refuses=refuses)


def _what_it_refuses(guard: Guard) -> str:
    if guard.kind == "forbid_command":
        choices = command_patterns.choices(guard.pattern)
        refused = listed([f"`{' '.join(words)}`" for words in choices])
    elif guard.kind == "forbid_edit":
        refused = f"edits of `{guard.pattern}`"
    else:
        action = "the end of a turn" if guard.before == FINISH else f"`{guard.before}`"
        return f"{action} after an edit, until `{guard.pattern}` has passed"
    allowed = listed([f"`{each}`" for each in guard.excepted])
    return f"{refused}, except {allowed}" if allowed else refused


def _lines_that_run(guard: Guard, files: CodeFiles) -> Iterator[dict[str, object]]:
    """Find where the project's own scripts and manuals give the forbidden command."""
    programs = {words[0].rpartition("/")[2] for words in command_patterns.choices(guard.pattern)}
    for path in filter(_HAS_COMMANDS.search, filter(files.is_code, files.paths)):
        data = files.read(path)
        text = utf8.text_of(data) if isinstance(data, bytes) else ""
        for number, line in enumerate(text.split("\n"), 1):
            if any(program in line for program in programs):
                commands = commands_in(_BEFORE_A_COMMAND.sub("", line))
                # In prose, backticks mark a command that may well be one to avoid.
                if "`" not in line and any(action_guards.is_forbidden(guard, c) for c in commands):
                    yield {"path": path, "line": number}
