"""`pensieve mcp`. Only `server` imports the SDK, which is an extra."""
