"""agents install and uninstall: a skill, hooks and an MCP server for each coding agent."""

import os
import shlex
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.util import find_spec
from pathlib import PurePath
from typing import Any, NamedTuple

from pensieve_docs.agents.install.parts import Hooks, JsonServer, Skill, TheirsError, TomlServer
from pensieve_docs.corpus import Corpus
from pensieve_docs.errors import PensieveError
from pensieve_docs.tools import launcher, skill
from pensieve_docs.tools.plan import Plan
from pensieve_docs.tools.sync_instructions.files import marked_files

Part = Skill | Hooks | JsonServer | TomlServer

_HOOK_SECONDS = 30


class Wiring(NamedTuple):
    """What a project should have. Whatever is empty here is taken out."""

    skills: Mapping[str, str] = {}  # By path.
    hook: str = ""
    server: Sequence[str] = ()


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
    # Windows takes `/` too, and the agents' shells would read its `\` as an escape.
    typed = command.replace(os.sep, "/") if command else launcher.command(corpus)
    # nox takes seconds to start, and its environment lacks the MCP extra.
    direct = launcher.PLAIN if typed.startswith("nox ") else typed
    words = _words(direct)
    has_sdk = bool(command or find_spec("mcp"))
    skills = {path: skill.render(corpus, path, typed) for path in skill.PATHS.values()}

    # A launcher such as uv exits with 2 when it fails, which would block the agent.
    hook = shlex.join([*words[:-1], f"{words[-1]}-hook"]) + " || exit 1" * (len(words) > 1)
    server = [*words, "mcp", *["--read-only"] * read_only]
    plan = _plan(corpus, agents, Wiring(skills, hook * hooks, server * (mcp and has_sdk)))
    if mcp and not has_sdk:
        plan.result.append(
            "The MCP server was left out: it needs the `mcp` extra. Install Pensieve Docs again "
            "from the same place with that extra, then repeat this command."
        )
    if (hooks or mcp) and direct == launcher.PLAIN and not shutil.which(direct):
        plan.result.append("The hooks and the server need `pensieve` on the agents' PATH.")
    if not any(marked_files(corpus)):
        plan.result.append(f"No instruction file has routes yet: run `{typed} sync-instructions`.")
    return plan


def uninstall(corpus: Corpus, agents: Sequence[str] = ()) -> Plan[list[str]]:
    return _plan(corpus, agents, Wiring())


def _words(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError:
        words = []
    if not words or not words[-1].endswith(launcher.PLAIN):
        raise PensieveError(
            f"`{command}` is not a command that ends in `pensieve`.",
            'Give it as you would type it, such as "poetry run pensieve".',
        )
    return words


def _plan(corpus: Corpus, agents: Iterable[str], wiring: Wiring) -> Plan[list[str]]:
    files: dict[str, bytes | None] = {}
    advice = []
    for part in (part for agent in agents or AGENTS for part in _parts(agent, wiring)):
        # One agent's folder or file is often a symlink to another's.
        path = corpus.tree.locate(part.path) or part.path
        try:
            files[path] = part.applied(files[path] if path in files else corpus.tree.read(path))
        except TheirsError as reason:
            advice.append(f"{part.path} was left as it is: {reason}.")
    return Plan(advice, files)


def _parts(agent: str, wiring: Wiring) -> Iterator[Part]:
    path = skill.PATHS[agent]
    yield Skill(path, wiring.skills.get(path))
    yield from AGENTS[agent](wiring)


def _claude(wiring: Wiring) -> Iterator[Part]:
    # A hook runs in the agent's current folder, which need not be the project's root.
    program = shlex.split(wiring.hook)[0] if wiring.hook else ""
    is_relative = "/" in program and not PurePath(program).anchor
    hook = '"$CLAUDE_PROJECT_DIR"/' * is_relative + wiring.hook
    yield Hooks(".claude/settings.json", _grouped_hooks(hook, "Edit|MultiEdit|Write"))
    yield JsonServer(".mcp.json", wiring.server)


def _codex(wiring: Wiring) -> Iterator[Part]:
    yield Hooks(".codex/hooks.json", _grouped_hooks(wiring.hook, "apply_patch|Edit|Write"))
    yield TomlServer(".codex/config.toml", wiring.server)


def _cursor(wiring: Wiring) -> Iterator[Part]:
    handler = {"command": wiring.hook, "timeout": _HOOK_SECONDS}
    entries = {"sessionStart": handler, "postToolUse": handler | {"matcher": "Write"}}
    yield Hooks(".cursor/hooks.json", entries if wiring.hook else {}, required={"version": 1})
    yield JsonServer(".cursor/mcp.json", wiring.server)


def _grouped_hooks(command: str, editing_tools: str) -> dict[str, dict[str, Any]]:
    group: dict[str, Any] = {
        "hooks": [{"type": "command", "command": command, "timeout": _HOOK_SECONDS}]
    }
    entries = {"SessionStart": group, "PostToolUse": {"matcher": editing_tools, **group}}
    return entries if command else {}


AGENTS = {"claude": _claude, "codex": _codex, "cursor": _cursor}
