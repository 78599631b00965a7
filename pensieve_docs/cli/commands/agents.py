"""The `agents install` and `agents uninstall` commands."""

from functools import partial
from typing import Any

import click

from pensieve_docs.agents import install as wiring
from pensieve_docs.cli import console, options

_agents = click.option(
    "--agent",
    "agents",
    type=click.Choice(list(wiring.WIRINGS), case_sensitive=False),
    multiple=True,
    help="Only this agent. May be repeated.",
)


@click.group()
def agents_command() -> None:
    """Wire Claude Code, Codex, Cursor and other agents to the notes.

    \b
    Examples:
      pensieve agents install
      pensieve agents uninstall --agent cursor
    """


@agents_command.command()
@_agents
@click.option("--no-hooks", is_flag=True, help="Leave out the hooks.")
@click.option("--no-mcp", is_flag=True, help="Leave out the MCP server.")
@click.option("--read-only", is_flag=True, help="Give the MCP server no tools that write.")
@click.option("--command", metavar="TEXT", help="How to run pensieve here, if not as we detect.")
@options.dry_run
@options.formats()
def install(no_hooks: bool, no_mcp: bool, dry_run: bool, **choices: Any) -> None:
    """Give each agent the skill, the hooks and the MCP server.

    Copilot CLI, Gemini CLI and OpenCode are wired if you name them or the project has their files.
    Your own settings in their files stay as they are.

    \b
    Examples:
      pensieve agents install --agent claude --dry-run
      pensieve agents install --command "poetry run pensieve"
    """
    tool = partial(wiring.install, hooks=not no_hooks, mcp=not no_mcp, **choices)
    console.show(wiring.run(options.project(), "agents install", tool, dry_run=dry_run))


@agents_command.command()
@_agents
@options.dry_run
@options.formats()
def uninstall(agents: tuple[str, ...], dry_run: bool) -> None:
    """Take out what install added, and nothing else.

    \b
    Examples:
      pensieve agents uninstall
    """
    tool = partial(wiring.uninstall, agents=agents)
    console.show(wiring.run(options.project(), "agents uninstall", tool, dry_run=dry_run))
