"""The replies of `learn list` and `patterns`. Their actions that write return an `Outcome`."""

import msgspec

from pensieve_docs import store
from pensieve_docs.corpus import Project
from pensieve_docs.evolve import display, pattern_miner
from pensieve_docs.evolve.learnings.parse import entries
from pensieve_docs.tools.shared.replies import PlainReply


def list_(project: Project, kind: str | None = None) -> PlainReply:
    found = [entry for entry in entries(project=project) if kind in (None, entry.kind)]
    rows = [(entry.key, str(entry.count), entry.promoted_to or "") for entry in found]
    text = display.table(("KEY", "COUNT", "PROMOTED TO"), rows) if rows else "There are no entries."
    return PlainReply({"entries": msgspec.to_builtins(found)}, text)


def patterns(project: Project, type_: str | None = None) -> PlainReply:
    found = pattern_miner.patterns(type_, project=project)
    notices = store.left_behind(project)
    return PlainReply(msgspec.to_builtins(found), display.patterns(found), notices)
