"""The `mcp` command."""

import click

from pensieve_docs.cli import options


@click.command()
@click.option("--read-only", is_flag=True, help="Offer only the tools that change nothing.")
def mcp_command(read_only: bool) -> None:
    """Serve the notes and tools to an agent over MCP.

    It speaks on stdin and stdout. An agent starts it once `pensieve agents install` has run.

    \b
    Examples:
      pensieve mcp
      pensieve -C ~/project mcp --read-only
    """
    from pensieve_docs.agents.mcp.server import serve

    serve(options.project(), read_only=read_only)
