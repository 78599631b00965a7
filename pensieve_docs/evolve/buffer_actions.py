"""The `buffer` tool: the buffer's actions, each with the reply that every front prints."""

import json
from typing import Any

import msgspec

from pensieve_docs import store
from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve import display
from pensieve_docs.evolve.buffer import DEFAULT_TTL, Buffer, parse_ttl
from pensieve_docs.tools.shared.replies import PlainReply


def set_(
    project: Project, key: str, value: object, *, ttl: str = "", expect: int | None = None
) -> PlainReply:
    lifetime = parse_ttl(ttl) if ttl else DEFAULT_TTL
    item = Buffer(project).set(key, value, ttl=lifetime, expect=expect)
    return _reply(project, item, f"Set {item.key}: version {item.version}.")


def get(project: Project, key: str) -> PlainReply:
    """Its text is the whole value, whatever its length: scripts parse it."""
    item = Buffer(project).item(key)
    if not item:
        remedy = " ".join(["See `pensieve buffer list`.", *store.left_behind(project)])
        raise PensieveError(f"There is no key `{key}`, or it expired.", remedy)
    return _reply(project, item, json.dumps(item.value, ensure_ascii=False))


def delete(project: Project, key: str, *, expect: int | None = None) -> PlainReply:
    deleted = Buffer(project).delete(key, expect=expect)
    text = f"Deleted {key}." if deleted else f"There was no key {key}."
    return _reply(project, {"key": key, "deleted": deleted}, text)


def list_(project: Project, prefix: str = "") -> PlainReply:
    items = Buffer(project).items(prefix)
    return _reply(project, {"items": items}, display.items(items))


def cleanup(project: Project) -> PlainReply:
    removed = Buffer(project).cleanup()
    return _reply(project, {"removed": removed}, f"Removed {removed} expired key(s).")


def stats(project: Project) -> PlainReply:
    statistics = Buffer(project).stats()
    return _reply(project, statistics, display.statistics(statistics))


def _reply(project: Project, data: Any, text: str) -> PlainReply:
    return PlainReply(msgspec.to_builtins(data), text, store.left_behind(project))
