"""From one event to what each project has to say about it."""

import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing, nullcontext

from pensieve_docs.agents.hooks import refresh, struggles
from pensieve_docs.agents.hooks.conversation import Conversation, Fact
from pensieve_docs.agents.hooks.delivery import CONTEXT_FACTS, Delivery
from pensieve_docs.agents.hooks.events import Event
from pensieve_docs.agents.hooks.index import FILE_NAME, Index
from pensieve_docs.system import state
from pensieve_docs.system.roots import Roots

_MOST_PROJECTS = 3  # Of one workspace. More briefs would be cut off by the client.
_MOST_FILES = 50  # Of one tool call.
_MOST_READ_COLD = 1200  # Notes. Parsing them takes about a second.
_BRIEF_IS_LATE = "This project's notes are being indexed. A brief of them will follow."


def answer(event: Event) -> str:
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
    return "\n\n".join(messages)


def _projects(event: Event) -> list[Roots]:
    """The projects with notes that the event is about.

    A file in a sub-project, another work tree or another root belongs to the folder above it.
    """
    files = [*event.edited, *event.read][:_MOST_FILES]
    projects = _with_notes(map(os.path.dirname, files))
    if not projects:  # Also for a file in a submodule, which the project above may cite.
        projects = _with_notes(event.folders[:1] if event.run else event.folders)
    return projects[:_MOST_PROJECTS]


def _with_notes(folders: Iterable[str]) -> list[Roots]:
    projects = []
    for roots in map(Roots.find, dict.fromkeys(folders)):
        has_notes = os.path.isdir(roots.data_root) and roots.contains(roots.data_root)
        if has_notes and roots not in projects:
            projects.append(roots)
    return projects


def _is_repeat(event: Event, conversation: Conversation) -> bool:
    """Cursor runs Claude Code's hooks as well as its own, so it sends each event twice."""
    if event.client != "cursor":
        return False
    call = event.text("tool_use_id")
    if event.kind == "start" or call:
        return not conversation.claim(Fact.EVENT, f"{event.kind} {call}")
    return False


def _messages(event: Event, roots: Roots, conversation: Conversation) -> list[str]:
    if event.kind == "compaction" or event.text("source") in ("compact", "clear"):
        conversation.forget(*CONTEXT_FACTS)
    if event.kind == "compaction":
        if event.client == "cursor":  # The others follow it with a SessionStart.
            conversation.claim(Fact.BRIEF_OWED)
        return []

    needs_index = _needs_index(event, roots)
    index = refresh.current_index(roots, may_wait=needs_index)
    with closing(index) if index else nullcontext():
        notes = _edited_notes(event, roots, index)
        # Without an index the caches are cold too, and reading many notes would stall the agent.
        can_read_notes = index is not None or refresh.has_at_most(roots, _MOST_READ_COLD)
        messages = [_brief(event, roots, conversation, can_read_notes)]
        if notes and can_read_notes:
            from pensieve_docs.agents.hooks import edited_notes

            conversation.claim(Fact.CAPTURED)
            messages.append(edited_notes.findings(roots, notes))
        if index:
            messages += _from_index(event, Delivery(roots, index, conversation, event.client))
    if needs_index and (index is None or index.is_behind):
        conversation.keep_paths(Fact.READ_TOO_EARLY, _relative(roots, event.read))
        conversation.keep_paths(Fact.EDITED_TOO_EARLY, _relative(roots, event.edited))
    if not needs_index and refresh.has_few_notes(roots, index):
        refresh.wait_for_build(roots)  # It ran beside us and is nearly done: leave nothing running.
    return messages


def _needs_index(event: Event, roots: Roots) -> bool:
    """The brief, and the findings in an edited note, come from the notes themselves."""
    if event.kind == "start":
        return False
    notes_folder = os.path.join(roots.data_root, "")
    return not event.edited or not all(file.startswith(notes_folder) for file in event.edited)


def _brief(event: Event, roots: Roots, conversation: Conversation, can_read_notes: bool) -> str:
    """The brief is owed from the start until an event can carry it."""
    if event.kind == "start":
        conversation.claim(Fact.BRIEF_OWED)
        if not can_read_notes:
            return _BRIEF_IS_LATE
    if event.kind == "stop" or not can_read_notes or not conversation.take(Fact.BRIEF_OWED):
        return ""
    from pensieve_docs.agents.hooks import brief

    return brief.at_start(roots, event.client)


def _edited_notes(event: Event, roots: Roots, index: Index | None) -> list[str]:
    """The paths of the edited files that may be notes, ours or included ones."""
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
                return [_at_prompt(event, delivery)]
            case "tool":
                return _after_tool(event, delivery)
            case "stop":
                return [_at_stop(event, delivery)]
    except sqlite3.DatabaseError as error:
        state.discard_if_damaged(delivery.roots.state_path(FILE_NAME), error)
    return []


def _at_prompt(event: Event, delivery: Delivery) -> str:
    prompt = event.text("prompt")
    if prompt.startswith("<task-notification>"):  # Claude Code's report on a background task.
        return ""
    struggles.end_turn(delivery)
    return delivery.about_text(prompt, "this prompt") if delivery.is_on("prompts") else ""


def _after_tool(event: Event, delivery: Delivery) -> list[str]:
    read = _source_files(delivery, _relative(delivery.roots, event.read), opens_notes=True)
    edited = _source_files(delivery, _relative(delivery.roots, event.edited), opens_notes=False)
    if not delivery.index.is_behind:
        read += _files_put_off(delivery, Fact.READ_TOO_EARLY)
        edited += _files_put_off(delivery, Fact.EDITED_TOO_EARLY)
    messages = []
    if edited and delivery.is_on("edits"):
        from pensieve_docs.agents.hooks import edited_code

        messages.append(edited_code.warnings(delivery, edited))
    if delivery.is_on("files"):
        messages.append(delivery.about_files([*edited, *read]))
    run = event.run
    if run and run.error and delivery.is_on("prompts"):
        messages.append(delivery.about_text(run.error, "this failure"))
    if run and delivery.is_on("capture"):
        struggles.record(delivery, run)
    if struggles.is_capture(event):
        delivery.conversation.claim(Fact.CAPTURED)
    return messages


def _at_stop(event: Event, delivery: Delivery) -> str:
    was_cut_short = event.text("status") in ("aborted", "error")
    is_follow_up = event.fields.get("stop_hook_active") or event.fields.get("loop_count")
    may_speak = delivery.is_on("capture") and not was_cut_short and not is_follow_up
    message = struggles.reminder(delivery) if may_speak else ""
    struggles.end_turn(delivery)
    return message


def _files_put_off(delivery: Delivery, kind: Fact) -> list[str]:
    """The last source files that the agent read or edited while the index was being built."""
    paths = delivery.conversation.take(kind)[-_MOST_FILES:]
    return _source_files(delivery, paths, opens_notes=False)


def _source_files(delivery: Delivery, paths: list[str], *, opens_notes: bool) -> list[str]:
    """Those of `paths` that are not notes. A note that the agent has seen counts as told."""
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
