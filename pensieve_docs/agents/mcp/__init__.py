"""`pensieve mcp`: the tools over the Model Context Protocol.

A tool imports what it needs when it is called. Codex gives a server about a second to list its
tools, and goes on without them after that.
"""
