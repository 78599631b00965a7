from pathlib import Path

import pytest

from pensieve_docs.agents.hook import respond
from pensieve_docs.agents.hooks import hook_index, index_builder


class Agent:
    """Sends the events of one conversation as Claude Code does, and returns what it is told."""

    def __init__(self, folder, **fields):
        self.folder = folder
        self.fields = {"session_id": "one", "cwd": str(folder.root), **fields}

    def but(self, **fields):
        return Agent(self.folder, **self.fields | fields)

    def reply(self, name, **fields):
        return respond({"hook_event_name": name, **self.fields, **fields})

    def told(self, name, **fields):
        reply = self.reply(name, **fields)
        if reply is None:
            return None
        assert reply.keys() == {"hookSpecificOutput"}
        assert reply["hookSpecificOutput"]["hookEventName"] == name
        return reply["hookSpecificOutput"]["additionalContext"]

    def uses(self, tool, **arguments):
        return self.told("PostToolUse", tool_name=tool, tool_input=arguments)

    def reads(self, path):
        return self.uses("Read", file_path=str(self.folder.root / path))

    def edits(self, path, content=None):
        if content is not None:
            self.folder.write(path, content)
        return self.uses("Edit", file_path=str(self.folder.root / path))

    def runs(self, command, error=None):
        if error is None:
            return self.uses("Bash", command=command)
        arguments = {"command": command}
        return self.told("PostToolUseFailure", tool_name="Bash", tool_input=arguments, error=error)


@pytest.fixture
def agent(folder, monkeypatch):
    """The index is built in this process, so that no test depends on how long that takes."""
    monkeypatch.setattr(hook_index, "_spawn", lambda roots: index_builder.run(*map(Path, roots)))
    return Agent(folder)
