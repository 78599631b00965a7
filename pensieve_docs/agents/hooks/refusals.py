"""Whether to refuse a tool call or the end of a turn. Nothing else in a hook blocks an agent."""

import json
import os
import re
import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING
from zlib import crc32

from pensieve_docs.agents.hooks import rule_cache
from pensieve_docs.agents.hooks.events import Event
from pensieve_docs.guards import action_guards
from pensieve_docs.guards.action_guards import ToolCall
from pensieve_docs.guards.command_patterns import matches
from pensieve_docs.guards.guard import FINISH, Guard
from pensieve_docs.system.roots import Roots, projects_with_notes
from pensieve_docs.text.command_line import SimpleCommand, commands_in

if TYPE_CHECKING:
    from pensieve_docs.agents.hooks.conversation import Conversation

_MOST_FOLDERS = 20  # Of one call, in which to look for a project.
_SHOWS_FAILURE = (
    r"(?m)\*\*\* .*Error|\bFAIL(?:ED|URE)?\b|\b[1-9]\d* (?:fail(?:ed|ing|ures?)|errors?)\b"
    r"|^(?:npm )?(?:error|ERROR|ERR!)|\bexit(?: code| status)?[ :=]+[1-9]"
)


def reason(event: Event) -> str:
    """Return why a guard refuses the event, or nothing."""
    if event.kind == "stop":
        return _at_stop(event)
    if event.kind != "before_tool":
        return ""
    commands = commands_in(event.command, powershell=event.is_powershell)
    broken = []
    for roots, call in _calls(event, commands).items():
        breaks = partial(call.breaks, is_due=partial(_is_due, event, roots))
        if any(map(breaks, rule_cache.guards_of(roots))):
            guards = rule_cache.guards_of(roots, thorough=True)
            broken += [(roots, guard) for guard in filter(breaks, guards)]
    # A call that is refused for good does not use up another rule's one refusal.
    for roots, guard in sorted(broken, key=lambda each: each[1].once):
        if not guard.once or _is_first_attempt(event, roots, guard):
            for other_roots, other in broken:
                if guard.once and (other_roots, other.key) == (roots, guard.key):
                    _is_first_attempt(event, roots, other)  # It would quote the same note.
            return _refuse(event, roots, guard)
    return ""


def record(event: Event) -> None:
    """Remember when a finished call edited each file, and when a required command passed."""
    from pensieve_docs.agents.hooks import shell
    from pensieve_docs.agents.hooks.conversation import Fact

    commands = shell.finished_commands(event.command, event.command_folder, event.is_powershell)
    for roots, call in _calls(event, commands).items():
        with closing(_open_session(event, roots)) as session:
            if not call.edited and not session.values(Fact.CHANGED):
                continue
            now = time.time_ns()
            session.keep_times(Fact.CHANGED, call.edited, now)
            guards = rule_cache.guards_of(roots) if event.has_succeeded else []
            required = {guard.pattern for guard in guards if guard.kind == "require_command"}
            for number, command in enumerate(call.commands):
                session.keep_times(Fact.CHANGED, call.written[number], now + number)
                passed = [pattern for pattern in required if matches(pattern, command)]
                if passed and _has_passed(event, call.commands[number:]):
                    session.keep_times(Fact.PASSED, map(_checksum, passed), now + number)


def _calls(event: Event, commands: list[SimpleCommand]) -> dict[Roots, ToolCall]:
    """Return the call as each project sees it.

    Where the agent works, the rules hold for all its commands. Another project's hold for those
    that `cd` into it, and for its files.
    """
    if not commands:
        folders = map(os.path.dirname, event.edited)
        return {roots: ToolCall(roots, [], "", event.edited) for roots in _projects(folders)}
    start = event.command_folder
    calls = {}
    for roots in _projects([start, event.folders[0], event.start_folder]):
        calls[roots] = ToolCall(roots, commands, start, [])
    from pensieve_docs.text.command_line.written_files import is_by_hand, written_by

    by_folder: dict[str, list[SimpleCommand]] = {}
    for command in commands:
        by_folder.setdefault(os.path.join(start, command.folder), []).append(command)
    entered: dict[Roots, list[SimpleCommand]] = {}
    for folder in list(by_folder)[:_MOST_FOLDERS]:
        for roots in _projects([folder]) if folder != os.path.join(start, ".") else ():
            entered.setdefault(roots, []).extend(by_folder[folder])
    writers = commands if event.kind == "tool" else filter(is_by_hand, commands)
    files = [file for command in writers for file in written_by(command, start)]
    for roots in [*entered, *_projects(map(os.path.dirname, files))]:
        calls.setdefault(roots, ToolCall(roots, entered.get(roots, []), start, files))
    return calls


def _projects(folders: Iterable[str]) -> list[Roots]:
    """Return the projects of these folders, and those that they inherit from."""
    found = []
    for roots in projects_with_notes(list(dict.fromkeys(folders))[:_MOST_FOLDERS]):
        found += [roots, *roots.above()]
    return list(dict.fromkeys(found))


def _at_stop(event: Event) -> str:
    from pensieve_docs.agents.hooks.conversation import Fact

    if event.was_cut_short:
        return ""
    is_follow_up = event.is_follow_up
    projects = _projects([*event.folders, event.start_folder])
    for roots in projects:
        with closing(_open_session(event, roots)) as session:
            is_follow_up = bool(session.take(Fact.STOP_REFUSED)) or is_follow_up
    for roots in [] if is_follow_up else projects:
        with closing(_open_session(event, roots)) as session:
            if not session.values(Fact.CHANGED) or not _owed(session, rule_cache.guards_of(roots)):
                continue
            for guard, edited_at in _owed(session, rule_cache.guards_of(roots, thorough=True)):
                # A later turn that edits nothing more is let go.
                occasion = "" if guard.once else edited_at
                if session.claim(Fact.REFUSED, _checksum(f"{guard.rule} {occasion}")):
                    session.claim(Fact.STOP_REFUSED)
                    return _refuse(event, roots, guard)
    return ""


def _owed(session: "Conversation", guards: Sequence[Guard]) -> list[tuple[Guard, int]]:
    """Return the guards whose command must pass before the turn ends, each with its last edit."""
    times = [(guard, _unchecked_edit(session, guard)) for guard in guards if guard.before == FINISH]
    return [(guard, edited_at) for guard, edited_at in times if edited_at]


def _is_due(event: Event, roots: Roots, guard: Guard) -> bool:
    with closing(_open_session(event, roots)) as session:
        return bool(_unchecked_edit(session, guard))


def _unchecked_edit(session: "Conversation", guard: Guard) -> int:
    """Return the time of the last edit since the guard's command passed, or 0."""
    from pensieve_docs.agents.hooks.conversation import Fact

    passed_at = session.times(Fact.PASSED).get(_checksum(guard.pattern), 0)
    edits = session.times(Fact.CHANGED).items()
    return max((at for path, at in edits if at > passed_at and guard.covers(path)), default=0)


def _has_passed(event: Event, rest: Sequence[SimpleCommand]) -> bool:
    """Tell whether the first of these commands succeeded, in a line that did."""
    arguments = event.fields["tool_input"]
    if rest[0].then in ("||", "&") or arguments.get("run_in_background"):
        return False
    if all(command.then == "&&" for command in rest[:-1]):
        return True
    # As in `make check | tail`, the exit code is another command's. The output is all that we have.
    output = event.fields.get("tool_response") or event.fields.get("tool_result")
    streams = output.values() if isinstance(output, dict) else [output, event.text("tool_output")]
    return not any(re.search(_SHOWS_FAILURE, str(stream)) for stream in streams)


def _is_first_attempt(event: Event, roots: Roots, guard: Guard) -> bool:
    """Tell whether to refuse. Where that cannot be remembered, a second attempt would fail too."""
    from pensieve_docs.agents.hooks.conversation import Conversation, Fact

    with closing(Conversation.open(roots, event.conversation or "unnamed")) as conversation:
        return conversation.is_stored and conversation.claim(Fact.REFUSED, _checksum(guard.rule))


def _open_session(event: Event, roots: Roots) -> "Conversation":
    """Open what a conversation shares with its subagents: one may edit, and another commit."""
    from pensieve_docs.agents.hooks.conversation import Conversation

    return Conversation.open(roots, event.text("conversation_id") or event.text("session_id"))


def _refuse(event: Event, roots: Roots, guard: Guard) -> str:
    from pensieve_docs.system import usage

    usage.count_refused(roots, guard.key)
    return action_guards.refusal(
        guard, roots.key_from(Roots.find(event.folders[0]).root, guard.key)
    )


def _checksum(value: object) -> str:
    return str(crc32(json.dumps(value).encode()))
