"""Wiring for coding agents: the installer, the hooks and the MCP server."""
