"""agents install and uninstall: a skill, hooks and an MCP server for each coding agent."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pensieve_docs import git
from pensieve_docs.agents.clients import CLIENTS
from pensieve_docs.agents.install import command_lines
from pensieve_docs.agents.install.parts import (
    Hooks,
    JsonServer,
    Plugin,
    Skill,
    TomlServer,
    UserOwnedError,
    hooks_part,
    server_part,
)
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.tools.shared import generated_text, launcher, project_files
from pensieve_docs.tools.shared.apply import Tool, apply
from pensieve_docs.tools.shared.plan import Outcome, Plan
from pensieve_docs.tools.shared.replies import PlainReply
from pensieve_docs.tools.sync_instructions import marked_files

Part = Skill | Hooks | Plugin | JsonServer | TomlServer

WIRINGS = {name: wiring for name in sorted(CLIENTS) if (wiring := CLIENTS[name].wiring)}
_CURSOR_RULE = WIRINGS["cursor"].skill_file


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
    agents = agents or [agent for agent in WIRINGS if _is_wanted(corpus, agent)]
    # Windows takes `/` too, and the agents' shells would read its `\` as an escape.
    typed = command.replace(os.sep, "/") if command else launcher.command(corpus)
    # nox takes seconds to start, which no hook can afford.
    direct = launcher.PLAIN if typed.startswith("nox ") else typed
    words = command_lines.split_command(direct)
    arguments = ["mcp", "--read-only"] if read_only else ["mcp"]

    parts: list[Part] = list(_skills(corpus, agents, typed))
    prefix = git.prefix(corpus.project.root)
    server = command_lines.server_command(words, arguments, prefix) if mcp else []
    for agent in agents:
        hook = command_lines.hook_command(words, agent, prefix) if hooks else ""
        parts += [hooks_part(WIRINGS[agent], hook), server_part(WIRINGS[agent], server)]
    plan = _plan(corpus, parts)

    advice = plan.result
    if hooks or mcp:
        advice += [WIRINGS[agent].first_use for agent in agents]
        if direct == launcher.PLAIN and not shutil.which(direct):
            advice.append("The hooks and the server need `pensieve` on the agents' PATH.")
    if not any(marked_files(corpus)):
        advice.append(f"No instruction file has routes yet: run `{typed} sync-instructions`.")
    return plan


def uninstall(corpus: Corpus, agents: Sequence[str] = ()) -> Plan[list[str]]:
    leaving = [part for agent in agents or WIRINGS for part in _empty_parts(agent)]
    staying = [
        each for each in WIRINGS if agents and each not in agents and _is_wired(corpus, each)
    ]
    still_used = {part.path for agent in staying for part in _empty_parts(agent)}
    plan = _plan(corpus, [part for part in leaving if part.path not in still_used])
    after = corpus.with_changes(plan.files)
    if _installed_hook(after, "cursor") and not any(_has_skill(after, each) for each in WIRINGS):
        plan.result.append("Cursor has no skill now: run `pensieve agents install --agent cursor`.")
    return plan


def refreshed(corpus: Corpus) -> dict[str, bytes | None]:
    """Return an earlier install's files with today's events and commands, for `upgrade`.

    It adds nothing for an agent that has no hook or server of ours, and objects to nothing.
    """
    files: dict[str, bytes | None] = {}
    prefix = git.prefix(corpus.project.root)
    for agent, wiring in WIRINGS.items():
        parts: list[Part] = []
        if command := _installed_hook(corpus, agent):
            parts.append(hooks_part(wiring, command_lines.updated_hook(command, agent, prefix)))
        if server := _installed_server(corpus, agent):
            parts.append(server_part(wiring, command_lines.updated_server(server, prefix)))
        if agent == "cursor" and _cursor_reads_another_skill(corpus, ()):
            parts.append(Skill(_CURSOR_RULE, None))
        for part in parts:
            with suppress(PensieveError):
                files = dict(_plan(corpus, [part], files).files)
    return {path: data for path, data in files.items() if data != corpus.tree.read(path)}


def _is_wanted(corpus: Corpus, agent: str) -> bool:
    """Tell whether to wire an agent that the user did not name."""
    signs = WIRINGS[agent].signs
    return not signs or any(os.path.lexists(corpus.project.root / sign) for sign in signs)


def _is_wired(corpus: Corpus, agent: str) -> bool:
    """Tell whether an agent has a part of ours that is not there for another."""
    wiring = WIRINGS[agent]
    shared = {part.path for other in WIRINGS.keys() - {agent} for part in _empty_parts(other)}
    return bool(
        _installed_hook(corpus, agent)
        or (wiring.server_file not in shared and _installed_server(corpus, agent))
        or (wiring.skill_file not in shared and _has_skill(corpus, agent))
    )


def _empty_parts(agent: str) -> list[Part]:
    """Return the parts that take out all that we add for an agent."""
    wiring = WIRINGS[agent]
    return [Skill(wiring.skill_file, None), hooks_part(wiring, ""), server_part(wiring, ())]


def _skills(corpus: Corpus, agents: Sequence[str], command: str) -> Iterator[Skill]:
    paths = dict.fromkeys(WIRINGS[agent].skill_file for agent in agents)
    if _cursor_reads_another_skill(corpus, agents):
        paths.pop(_CURSOR_RULE, None)
        yield Skill(_CURSOR_RULE, None)
    for path in paths:
        yield Skill(path, project_files.skill(corpus, path, command))


def _cursor_reads_another_skill(corpus: Corpus, installing: Sequence[str]) -> bool:
    """Tell whether Cursor needs no rule, since it reads the other agents' skills."""
    others = WIRINGS.keys() - {"cursor"}
    return any(agent in installing or _has_skill(corpus, agent) for agent in others)


def _has_skill(corpus: Corpus, agent: str) -> bool:
    try:
        data = corpus.tree.read(WIRINGS[agent].skill_file) or b""
    except PensieveError:
        return False
    return generated_text.is_ours(data.decode(errors="replace"))


def _installed_hook(corpus: Corpus, agent: str) -> str | None:
    hooks = hooks_part(WIRINGS[agent], "")
    try:
        return hooks.installed(corpus.tree.read(hooks.path))
    except PensieveError:
        return None


def _installed_server(corpus: Corpus, agent: str) -> list[str] | None:
    server = server_part(WIRINGS[agent], ())
    try:
        return server.installed(corpus.tree.read(server.path))
    except PensieveError:
        return None


def _plan(
    corpus: Corpus, parts: Iterable[Part], planned: Mapping[str, bytes | None] = {}
) -> Plan[list[str]]:
    files = dict(planned)
    advice = []
    for part in parts:
        # One agent's folder or file is often a symlink to another's.
        path = corpus.tree.locate(part.path) or part.path
        data = files[path] if path in files else corpus.tree.read(path)
        try:
            files[path] = part.applied(data)
        except UserOwnedError as reason:
            advice.append(f"{part.path} was left as it is: {reason}.")
    return Plan(list(dict.fromkeys(advice)), files)
