"""The tools on the official SDK, over stdio."""

import asyncio

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from pensieve_docs import __version__
from pensieve_docs.agents.mcp import read_tools, task_tools, write_tools
from pensieve_docs.agents.mcp.tool import Tool, presentable
from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError


def serve(project: Project, *, read_only: bool = False) -> None:
    asyncio.run(_run(create(project, read_only=read_only)))


def create(project: Project, *, read_only: bool = False) -> Server[object]:
    every = (*read_tools.TOOLS, *write_tools.TOOLS, *task_tools.TOOLS)
    tools = {tool.name: tool for tool in every if not (read_only and tool.writes)}

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_described, tools.values())))

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        if not (tool := tools.get(call.name)):
            kind = "read-only server" if read_only else "server"
            return _failure(f"This {kind} has no `{call.name}`. It has: {', '.join(tools)}.")
        try:
            # In a thread, since a write may wait for the lock.
            answer = await asyncio.to_thread(tool.call, project, call.arguments or {})
        except (PensieveError, OSError) as error:
            return _failure(str(error))
        except Exception as error:  # The SDK would pass its text on unmasked.
            return _failure(f"This is a bug in Pensieve Docs: {error!r}.")
        return types.CallToolResult(content=[types.TextContent(text=answer)])

    return Server("pensieve", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


async def _run(server: Server[object]) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _described(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.schema,
        annotations=None if tool.writes else types.ToolAnnotations(read_only_hint=True),
    )


def _failure(message: str) -> types.CallToolResult:
    content = types.TextContent(text=presentable(message))
    return types.CallToolResult(content=[content], is_error=True)
