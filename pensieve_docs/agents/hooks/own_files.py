"""The instruction and rule files that an agent reads by itself, and need not hear of from us."""

from pensieve_docs.agents.hooks.events import Client
from pensieve_docs.corpus import Note

# By a file's name, or a folder on its path. CLAUDE.md usually imports AGENTS.md, and Claude Code
# reads AGENTS.md where there is no CLAUDE.md.
_CLIENTS: dict[str, tuple[Client, ...]] = {
    "/CLAUDE.md/": ("claude", "cursor"),
    "/CLAUDE.local.md/": ("claude",),
    "/AGENTS.md/": ("claude", "codex", "cursor"),
    "/.claude/rules/": ("claude",),
    "/.cursor/rules/": ("cursor",),
    "/.cursorrules/": ("cursor",),
}


def clients_that_load(note: Note) -> tuple[Client, ...]:
    for part, clients in _CLIENTS.items():
        if note.included and part in f"/{note.path}/":
            return clients
    return ()
