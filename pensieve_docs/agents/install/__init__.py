"""agents install and uninstall: a skill, hooks and an MCP server for each coding agent."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pensieve_docs.agents.install import clients
from pensieve_docs.agents.install.clients import CLIENTS
from pensieve_docs.agents.install.parts import Hooks, JsonServer, Skill, TomlServer, UserOwnedError
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.tools.shared import generated_text, launcher, project_files
from pensieve_docs.tools.shared.apply import Tool, apply
from pensieve_docs.tools.shared.plan import Outcome, Plan
from pensieve_docs.tools.shared.replies import PlainReply
from pensieve_docs.tools.sync_instructions import marked_files

Part = Skill | Hooks | JsonServer | TomlServer

_CURSOR_RULE = project_files.SKILL_PATHS["cursor"]


def run(
    project: Project, name: str, tool: Tool[list[str]], *, dry_run: bool
) -> Outcome[PlainReply]:
    """Carry out `install` or `uninstall`."""
    outcome: Outcome[Any] = apply(project, name, tool, dry_run=dry_run)
    lines = [f"{change.action} {change.path}" for change in outcome.changes]
    text = "\n".join([*(lines or ["No file needed to change."]), *outcome.result])
    return replace(outcome, result=PlainReply({"advice": outcome.result}, text))


def install(
    corpus: Corpus,
    agents: Sequence[str] = (),
    *,
    command: str | None = None,
    hooks: bool = True,
    mcp: bool = True,
    read_only: bool = False,
) -> Plan[list[str]]:
    """Make the files match these choices. The result is advice for the user."""
    agents = agents or list(CLIENTS)
    # Windows takes `/` too, and the agents' shells would read its `\` as an escape.
    typed = command.replace(os.sep, "/") if command else launcher.command(corpus)
    # nox takes seconds to start, which no hook can afford.
    direct = launcher.PLAIN if typed.startswith("nox ") else typed
    words = clients.split_command(direct)
    arguments = ["mcp", "--read-only"] if read_only else ["mcp"]

    parts: list[Part] = list(_skills(corpus, agents, typed))
    for agent in agents:
        client = CLIENTS[agent]
        parts.append(client.hooks(clients.hook_command(words, agent) if hooks else ""))
        parts.append(client.server(clients.server_command(words, arguments) if mcp else ()))
    plan = _plan(corpus, parts)

    advice = plan.result
    if hooks or mcp:
        advice += [CLIENTS[agent].first_use for agent in agents]
        if direct == launcher.PLAIN and not shutil.which(direct):
            advice.append("The hooks and the server need `pensieve` on the agents' PATH.")
    if not any(marked_files(corpus)):
        advice.append(f"No instruction file has routes yet: run `{typed} sync-instructions`.")
    return plan


def uninstall(corpus: Corpus, agents: Sequence[str] = ()) -> Plan[list[str]]:
    agents = agents or list(CLIENTS)
    parts: list[Part] = []
    for agent in agents:
        client = CLIENTS[agent]
        parts += [
            Skill(project_files.SKILL_PATHS[agent], None),
            client.hooks(""),
            client.server(()),
        ]
    plan = _plan(corpus, parts)
    after = corpus.with_changes(plan.files)
    if _installed_hook(after, "cursor") and not any(_has_skill(after, each) for each in CLIENTS):
        plan.result.append("Cursor has no skill now: run `pensieve agents install --agent cursor`.")
    return plan


def refreshed(corpus: Corpus) -> dict[str, bytes | None]:
    """Return an earlier install's files with today's events and commands, for `upgrade`.

    It adds nothing for an agent that has no hook or server of ours, and objects to nothing.
    """
    files: dict[str, bytes | None] = {}
    for agent, client in CLIENTS.items():
        parts: list[Part] = []
        if command := _installed_hook(corpus, agent):
            parts.append(client.hooks(clients.updated_hook(command, agent)))
        with suppress(PensieveError):
            if server := client.server(()).installed(corpus.tree.read(client.server_file)):
                parts.append(client.server(clients.updated_server(server)))
        if agent == "cursor" and _cursor_reads_another_skill(corpus, ()):
            parts.append(Skill(_CURSOR_RULE, None))
        for part in parts:
            with suppress(PensieveError):
                files |= _plan(corpus, [part]).files
    return {path: data for path, data in files.items() if data != corpus.tree.read(path)}


def _skills(corpus: Corpus, agents: Sequence[str], command: str) -> Iterator[Skill]:
    for agent in agents:
        if agent != "cursor":
            yield Skill(
                project_files.SKILL_PATHS[agent],
                project_files.skill(corpus, project_files.SKILL_PATHS[agent], command),
            )
    if _cursor_reads_another_skill(corpus, agents):
        yield Skill(_CURSOR_RULE, None)
    elif "cursor" in agents:
        yield Skill(_CURSOR_RULE, project_files.skill(corpus, _CURSOR_RULE, command))


def _cursor_reads_another_skill(corpus: Corpus, installing: Sequence[str]) -> bool:
    """Tell whether Cursor needs no rule, since it reads Claude Code's and Codex's skills."""
    return any(agent in installing or _has_skill(corpus, agent) for agent in ("claude", "codex"))


def _has_skill(corpus: Corpus, agent: str) -> bool:
    try:
        data = corpus.tree.read(project_files.SKILL_PATHS[agent]) or b""
    except PensieveError:
        return False
    return generated_text.is_ours(data.decode(errors="replace"))


def _installed_hook(corpus: Corpus, agent: str) -> str | None:
    hooks = CLIENTS[agent].hooks("")
    try:
        return hooks.installed(corpus.tree.read(hooks.path))
    except PensieveError:
        return None


def _plan(corpus: Corpus, parts: Iterable[Part]) -> Plan[list[str]]:
    files: dict[str, bytes | None] = {}
    advice = []
    for part in parts:
        # One agent's folder or file is often a symlink to another's.
        path = corpus.tree.locate(part.path) or part.path
        data = files[path] if path in files else corpus.tree.read(path)
        try:
            files[path] = part.applied(data)
        except UserOwnedError as reason:
            advice.append(f"{part.path} was left as it is: {reason}.")
    return Plan(advice, files)
