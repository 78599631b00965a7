"""From one event to what each project has to say about it."""

import os
import re
import sqlite3
import zlib
from contextlib import closing, nullcontext

from pensieve_docs.agents.hooks import hook_index
from pensieve_docs.agents.hooks.conversation import Conversation, Fact
from pensieve_docs.agents.hooks.delivery import CONTEXT_FACTS, CONVERSATION_BUDGET, Delivery
from pensieve_docs.agents.hooks.events import Event, FinishedCommand
from pensieve_docs.agents.hooks.hook_index import FILE_NAME, HookIndex
from pensieve_docs.guards.action_guards import REFUSAL_OPENING
from pensieve_docs.system import state
from pensieve_docs.system.roots import Roots, projects_with_notes
from pensieve_docs.text.budget import shortened

_MOST_PROJECTS = 3  # Of one workspace. More briefs would be cut off by the client.
_MOST_FILES = 50  # Of one tool call.
_MOST_READ_COLD = 1200  # Notes. Parsing them takes about a second.
_BRIEF_IS_LATE = "This project's notes are being indexed. A brief of them will follow."

REMINDER_BUDGET = 60
_PROGRAM_TOKENS = 6
_REPEATED = 2  # Failing once is the ordinary way to find out what to fix.
_CAPTURE = re.compile(r"self[-_]improve|(?:pensieve\W*|__)learn\b")
_TURN_FACTS = (Fact.FAILURES, Fact.NOTES_BEFORE, Fact.SOLVED, Fact.CAPTURED)


def answer(event: Event) -> str:
    """Return all that the agent should be told at this event."""
    messages = []
    for roots in _projects(event):
        with closing(Conversation.open(roots, event.conversation)) as conversation:
            if _is_repeat(event, conversation):
                continue
            news = list(filter(None, _messages(event, roots, conversation)))
            # What this event cannot bring to the model is held for one that can. Not for a stop,
            # though: a reply to that prolongs the turn.
            if not event.reaches_model:
                for message in news:
                    conversation.claim(Fact.HELD, message, message)
            elif event.kind != "stop":
                messages += conversation.take(Fact.HELD)
            messages += news
        if news and event.kind == "tool":
            _record_visit(event, roots)
    return "\n\n".join(messages)


def _projects(event: Event) -> list[Roots]:
    """Find the projects with notes that the event is about.

    A file in a sub-project, another work tree or another root belongs to the folder above it.
    Each project comes before those that it inherits from.
    """
    files = [*event.edited, *event.read][:_MOST_FILES]
    projects = projects_with_notes(map(os.path.dirname, files))
    if not projects:  # Also for a file in a submodule, which the project above may cite.
        projects = projects_with_notes(event.folders[:1] if event.run else event.folders)
    nearest = projects[:_MOST_PROJECTS]
    return list(dict.fromkeys([*nearest, *(each for roots in nearest for each in roots.above())]))


def _record_visit(event: Event, roots: Roots) -> None:
    """Tell the agent's own project of a package that has spoken. Only it hears of a compaction."""
    for home in projects_with_notes(event.folders[:1]):
        if home != roots:
            with closing(Conversation.open(home, event.conversation)) as conversation:
                conversation.keep_paths(Fact.VISITED, [roots.root])


def _forget_context(event: Event, conversation: Conversation) -> None:
    conversation.forget(*CONTEXT_FACTS)
    for roots in projects_with_notes(conversation.take(Fact.VISITED)):
        with closing(Conversation.open(roots, event.conversation)) as visited:
            visited.forget(*CONTEXT_FACTS)


def _is_repeat(event: Event, conversation: Conversation) -> bool:
    """Tell whether the event came before. Some agents run Claude Code's hooks and their own."""
    identity = event.identity
    return bool(identity) and not conversation.claim(Fact.EVENT, identity)


def _messages(event: Event, roots: Roots, conversation: Conversation) -> list[str]:
    if event.kind == "compaction" or event.text("source") in ("compact", "clear"):
        _forget_context(event, conversation)
    if event.kind == "compaction":
        if not event.profile.starts_after_compaction:
            conversation.claim(Fact.BRIEF_OWED)
        return []

    conversation.keep_paths(Fact.OPENED, _relative(roots, event.opened))
    needs_index = _needs_index(event, roots)
    index = hook_index.current_index(roots, may_wait=needs_index)
    with closing(index) if index else nullcontext():
        notes = _edited_notes(event, roots, index)
        # Without an index the caches are cold too, and reading many notes would stall the agent.
        can_read_notes = index is not None or hook_index.has_at_most(roots, _MOST_READ_COLD)
        messages = [_brief(event, roots, conversation, can_read_notes)]
        if notes and can_read_notes:
            from pensieve_docs.agents.hooks import edited_notes

            conversation.claim(Fact.CAPTURED)
            messages.append(edited_notes.findings(roots, notes))
        if index:
            messages += _from_index(event, Delivery(roots, index, conversation, event))
    if needs_index and (index is None or index.is_behind):
        conversation.keep_paths(Fact.READ_TOO_EARLY, _relative(roots, event.read))
        conversation.keep_paths(Fact.EDITED_TOO_EARLY, _relative(roots, event.edited))
    if not needs_index and hook_index.has_few_notes(roots, index):
        # It ran beside us and is nearly done: leave nothing running.
        hook_index.wait_for_build(roots)
    return messages


def _needs_index(event: Event, roots: Roots) -> bool:
    """Tell whether the event needs the index. The brief and an edited note's findings do not."""
    if event.kind == "start":
        return False
    notes_folder = os.path.join(roots.data_root, "")
    return not event.edited or not all(file.startswith(notes_folder) for file in event.edited)


def _brief(event: Event, roots: Roots, conversation: Conversation, can_read_notes: bool) -> str:
    """Return the brief if it is owed, as it is from the start until an event can carry it."""
    if event.kind == "start":
        conversation.claim(Fact.BRIEF_OWED)
        if not can_read_notes:
            return _BRIEF_IS_LATE
    if event.kind == "stop" or not can_read_notes or not conversation.take(Fact.BRIEF_OWED):
        return ""
    from pensieve_docs.agents.hooks import session_brief

    return session_brief.at_start(roots, event)


def _edited_notes(event: Event, roots: Roots, index: HookIndex | None) -> list[str]:
    """Return the paths of the edited files that may be notes, ours or included ones."""
    paths = []
    for path in _relative(roots, event.edited):
        is_included = index is not None and index.key_at(path) is not None
        is_ours = _is_in_notes_folder(roots, path) and path.lower().endswith(".md")
        if (is_ours or is_included) and os.path.exists(os.path.join(roots.root, path)):
            paths.append(path)
    return paths


def _from_index(event: Event, delivery: Delivery) -> list[str]:
    try:
        match event.kind:
            case "prompt":
                return _at_prompt(event, delivery)
            case "tool":
                return _after_tool(event, delivery)
            case "stop":
                return [_at_stop(event, delivery)]
    except sqlite3.DatabaseError as error:
        state.discard_if_damaged(delivery.roots.state_path(FILE_NAME), error)
    return []


def _at_prompt(event: Event, delivery: Delivery) -> list[str]:
    prompt = event.text("prompt")
    if prompt.startswith("<task-notification>"):  # Claude Code's report on a background task.
        return []
    if prompt.lstrip().startswith(REFUSAL_OPENING):  # Of a turn's end, sent back by the agent.
        return []
    _end_turn(delivery)
    notes = delivery.about_text(prompt, "this prompt") if delivery.is_on("prompts") else ""
    return [notes, _rule_reminder(prompt, delivery) if delivery.is_on("capture") else ""]


def _after_tool(event: Event, delivery: Delivery) -> list[str]:
    read = _source_files(delivery, _relative(delivery.roots, event.read), opens_notes=True)
    edited = _source_files(delivery, _relative(delivery.roots, event.edited), opens_notes=False)
    if not delivery.index.is_behind:
        read += _deferred_files(delivery, Fact.READ_TOO_EARLY)
        edited += _deferred_files(delivery, Fact.EDITED_TOO_EARLY)
    messages = []
    if edited and delivery.is_on("edits"):
        from pensieve_docs.agents.hooks import edited_code

        messages.append(edited_code.warnings(delivery, edited))
    if delivery.is_on("files"):
        messages.append(delivery.about_files([*edited, *read]))
    run = event.run
    if run and run.error and delivery.is_on("prompts"):
        messages.append(delivery.about_text(run.error, "this failure"))
    if run and delivery.is_on("capture") and delivery.is_nearest:
        _count_failures(delivery, run)
    if _is_capture(event):
        delivery.conversation.claim(Fact.CAPTURED)
    return messages


def _at_stop(event: Event, delivery: Delivery) -> str:
    may_speak = delivery.is_on("capture") and not event.was_cut_short and not event.is_follow_up
    message = _capture_reminder(delivery) if may_speak else ""
    _end_turn(delivery)
    return message


def _deferred_files(delivery: Delivery, kind: Fact) -> list[str]:
    """Take the last source files that the agent read or edited while the index was being built."""
    paths = delivery.conversation.take(kind)[-_MOST_FILES:]
    return _source_files(delivery, paths, opens_notes=False)


def _source_files(delivery: Delivery, paths: list[str], *, opens_notes: bool) -> list[str]:
    """Return the `paths` that are not notes, and record the notes among them as told."""
    sources = []
    for path in paths:
        if key := delivery.index.key_at(path):
            delivery.conversation.claim(Fact.NOTE, key)
            if opens_notes:
                from pensieve_docs.system import usage  # A silent hook seldom needs it.

                usage.count_opened(delivery.roots, [key])
        elif not _is_in_notes_folder(delivery.roots, path):
            sources.append(path)
    return sources


def _relative(roots: Roots, files: list[str]) -> list[str]:
    paths = map(roots.relative, files[:_MOST_FILES])
    return list(dict.fromkeys(filter(None, paths)))


def _is_in_notes_folder(roots: Roots, path: str) -> bool:
    return path.startswith(f"{roots.relative(roots.data_root)}/")


def _is_capture(event: Event) -> bool:
    """Tell whether the tool or command that the agent called writes a note or a learning."""
    called = [event.text("tool_name")]
    if event.run:
        called += [" ".join(step) for step in event.run.working_steps]
    return any(_CAPTURE.search(each) for each in called)


def _count_failures(delivery: Delivery, run: FinishedCommand) -> None:
    """Count a command's failures in this turn, and record when it works after several."""
    conversation = delivery.conversation
    if run.failed:
        conversation.claim(Fact.NOTES_BEFORE, value=delivery.index.notes_digest())
        conversation.add(Fact.FAILURES, _command_checksum(run.working_steps[-1]), 1)
        return
    for step in run.working_steps:
        failures = conversation.number(Fact.FAILURES, _command_checksum(step))
        if failures >= _REPEATED:
            program = shortened(step[0], _PROGRAM_TOKENS)
            conversation.claim(Fact.SOLVED, value=f"`{program}` failed {failures} times")
        if failures:
            conversation.forget_one(Fact.FAILURES, _command_checksum(step))


def _capture_reminder(delivery: Delivery) -> str:
    """Suggest a note, once in a conversation, if a command kept failing and then worked."""
    conversation = delivery.conversation
    solved = conversation.take(Fact.SOLVED)
    if not solved or conversation.has(Fact.CAPTURED):
        return ""
    if delivery.room(CONVERSATION_BUDGET) < REMINDER_BUDGET:
        return ""
    have_notes_changed = conversation.take(Fact.NOTES_BEFORE) != [delivery.index.notes_digest()]
    if have_notes_changed or not conversation.claim(Fact.REMINDED):
        return ""
    message = (
        f"{solved[0]} and then worked, and nothing was captured. If the cause was hard to find, "
        f"it may be worth a note: `{delivery.index.summary.command} self-improve`."
    )
    return delivery.spend([shortened(message, REMINDER_BUDGET)])


def _rule_reminder(prompt: str, delivery: Delivery) -> str:
    """Say how to keep a rule, once in a conversation, if the prompt seems to state one."""
    from pensieve_docs.agents.hooks import spoken_rules

    if not spoken_rules.states_rule(prompt) or "pensieve rule" in prompt or not delivery.is_nearest:
        return ""
    has_room = delivery.room(CONVERSATION_BUDGET) >= REMINDER_BUDGET
    if not has_room or not delivery.conversation.claim(Fact.RULE_OFFERED):
        return ""
    message = (
        "The user may have stated a rule. It is to be saved only if they ask. If it is meant to "
        f"last, `{delivery.index.summary.command} rule` can keep it for every agent "
        "(`self-improve`, if no guard fits)."
    )
    return delivery.spend([shortened(message, REMINDER_BUDGET)])


def _end_turn(delivery: Delivery) -> None:
    delivery.conversation.forget(*_TURN_FACTS)


def _command_checksum(step: tuple[str, ...]) -> str:
    """Identify a command, whatever its options, by a checksum: it may hold secrets."""
    return str(zlib.crc32(" ".join(step).encode(errors="replace")))
