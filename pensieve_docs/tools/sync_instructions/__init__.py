"""sync-instructions: route agents to the active pipelines, from CLAUDE.md and AGENTS.md."""

from pensieve_docs.tools.sync_instructions.files import Synced, plan, refreshed

__all__ = ["Synced", "plan", "refreshed"]
