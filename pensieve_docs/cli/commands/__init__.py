"""The commands. Each is the function `NAME_command` of a module that is imported when it runs."""

# The headings of `pensieve --help`, each with its commands and their modules.
SECTIONS = {
    "Everyday commands": {
        "recall": "reading",
        "self-improve": "self_improve",
        "rule": "self_improve",
        "refine": "refine",
        "doctor": "doctor",
        "serve": "publishing",
        "undo": "wal",
    },
    "Set up a project": {
        "init": "setup",
        "include": "setup",
        "agents": "agents",
        "ci": "publishing",
        "sync-instructions": "setup",
        "migrate": "setup",
        "upgrade": "setup",
    },
    "Look things up": {
        "show": "reading",
        "impact": "reading",
        "check": "reading",
        "status": "reading",
        "wal": "wal",
    },
    "Review and publish": {"diff": "publishing", "preview": "publishing", "build": "publishing"},
    "For agents at work": {
        "task": "task",
        "buffer": "buffer",
        "learn": "learn",
        "patterns": "learn",
        "mcp": "mcp",
    },
}
MODULES = {name: module for section in SECTIONS.values() for name, module in section.items()}
