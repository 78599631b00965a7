"""The actions of `task`, `buffer`, `learn list` and `patterns`, with the replies for any front."""

import json
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from pensieve_docs import store
from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve import brief, display, pattern_miner
from pensieve_docs.evolve.buffer import DEFAULT_TTL, Buffer, parse_ttl
from pensieve_docs.evolve.journal import Journal
from pensieve_docs.text.budget import counted
from pensieve_docs.tools.shared.replies import PlainReply


def begin_task(
    journal: Journal,
    id_: str,
    type_: str,
    *,
    goal: str = "",
    metadata: Mapping[str, Any] | None = None,
    fresh: bool = False,
) -> PlainReply:
    task, resumed = journal.begin(id_, type_, goal=goal, metadata=metadata, fresh=fresh)
    text = f"Began {task.id} ({task.type})."
    if resumed:
        so_far = brief.resume(task.id, project=journal.project).as_text()
        text = f"Resumed {task.id}; the option `fresh` starts over instead.\n\n{so_far}"
    return PlainReply(msgspec.to_builtins(task) | {"resumed": resumed}, text, journal.notices)


def log_step(
    journal: Journal, id_: str, step: str, data: object = None, issues: Sequence[str] = ()
) -> PlainReply:
    entry = journal.log(id_, step, data, issues=issues)
    logged = {"id": id_, "step": entry.name, "data": entry.data, "issues": list(entry.issues)}
    return PlainReply(logged, f"Logged {entry.name}.", journal.notices)


def commit_task(journal: Journal, id_: str) -> PlainReply:
    task = journal.commit(id_)
    return PlainReply(msgspec.to_builtins(task), f"Committed {task.id}.", journal.notices)


def abort_task(journal: Journal, id_: str, error: str = "") -> PlainReply:
    task = journal.abort(id_, error)
    kept = f"`pensieve task resume {shlex.quote(task.id)}` shows the state that is kept."
    return PlainReply(msgspec.to_builtins(task), f"Aborted {task.id}. {kept}", journal.notices)


def list_tasks(journal: Journal, *, failed: bool = False) -> PlainReply:
    tasks = journal.unfinished(failed=failed)
    data = {"tasks": msgspec.to_builtins(tasks)}
    return PlainReply(data, display.format_tasks(tasks), journal.warnings())


def resume_task(journal: Journal, id_: str | None = None) -> brief.Brief:
    """Return the brief on one task, else on the open ones, else on the last that failed."""
    found = brief.resume(id_, project=journal.project)
    if not found.tasks and (failed := journal.unfinished(failed=True)):
        return brief.resume(failed[0].id, project=journal.project)
    return found


def set_key(
    project: Project, key: str, value: object, *, ttl: str = "", expect: int | None = None
) -> PlainReply:
    lifetime = parse_ttl(ttl) if ttl else DEFAULT_TTL
    item = Buffer(project).set(key, value, ttl=lifetime, expect=expect)
    return _buffer_reply(project, item, f"Set {item.key}: version {item.version}.")


def get_key(project: Project, key: str) -> PlainReply:
    """Return the key's whole value as the reply's text, whatever its length: scripts parse it."""
    item = Buffer(project).item(key)
    if not item:
        remedy = " ".join(["See `pensieve buffer list`.", *store.left_behind(project)])
        raise PensieveError(f"There is no key `{key}`, or it expired.", remedy)
    return _buffer_reply(project, item, json.dumps(item.value, ensure_ascii=False))


def delete_key(project: Project, key: str, *, expect: int | None = None) -> PlainReply:
    deleted = Buffer(project).delete(key, expect=expect)
    text = f"Deleted {key}." if deleted else f"There was no key {key}."
    return _buffer_reply(project, {"key": key, "deleted": deleted}, text)


def list_keys(project: Project, prefix: str = "") -> PlainReply:
    items = Buffer(project).items(prefix)
    return _buffer_reply(project, {"items": items}, display.format_items(items))


def clean_buffer(project: Project) -> PlainReply:
    removed = Buffer(project).cleanup()
    return _buffer_reply(
        project, {"removed": removed}, f"Removed {counted(removed, 'expired key')}."
    )


def buffer_stats(project: Project) -> PlainReply:
    statistics = Buffer(project).stats()
    return _buffer_reply(project, statistics, display.format_statistics(statistics))


def _buffer_reply(project: Project, data: Any, text: str) -> PlainReply:
    return PlainReply(msgspec.to_builtins(data), text, store.left_behind(project))


def list_learnings(project: Project, kind: str | None = None) -> PlainReply:
    from pensieve_docs.evolve.learnings.parser import entries

    found = [entry for entry in entries(project=project) if kind in (None, entry.kind)]
    rows = [(entry.key, str(entry.count), entry.promoted_to or "") for entry in found]
    text = (
        display.format_table(("KEY", "COUNT", "PROMOTED TO"), rows)
        if rows
        else "There are no entries."
    )
    return PlainReply({"entries": msgspec.to_builtins(found)}, text)


def list_patterns(project: Project, type_: str | None = None) -> PlainReply:
    found = pattern_miner.patterns(type_, project=project)
    notices = store.left_behind(project)
    return PlainReply(msgspec.to_builtins(found), display.format_patterns(found), notices)
