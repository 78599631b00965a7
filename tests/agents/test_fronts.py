"""The command line, nox and MCP give one answer to one call."""

import json
import re
import shlex
import shutil
import sys

import pytest

from pensieve_docs import evolve
from pensieve_docs.agents.mcp.server import Server
from tests.support import DECISION_SECTIONS, Folder

NOTE = {"type": "knowledge", "name": "new", "title": "New", "body": "It is new."}
# A command, and the tool call that does the same.
CALLS = {
    "recall 'token lifetime'": ("recall", {"query": "token lifetime"}),
    "show auth": ("show", {"key": "auth"}),
    "impact auth.py": ("impact", {"targets": ["auth.py"]}),
    "check --text 'Stop rotating tokens'": ("check", {"text": "Stop rotating tokens"}),
    "check --command 'npm i'": ("check", {"command": "npm i"}),
    "rule 'Use pnpm' --because 'One lock' --forbid-command npm": (
        "rule",
        {"text": "Use pnpm", "because": "One lock", "forbid_command": "npm"},
    ),
    "doctor": ("doctor", {}),
    "doctor --fix": ("maintain", {"action": "fix"}),
    "self-improve --type knowledge --name new --title New --body 'It is new.'": (
        "self_improve",
        {"notes": [NOTE]},
    ),
    "refine list --all": ("look", {"at": "worklist", "all": True}),
    "refine verify auth": ("look", {"at": "verify", "key": "auth"}),
    "refine promote draft": ("refine", {"action": "promote", "keys": ["draft"]}),
    "refine move auth knowledge/login --dry-run": (
        "refine",
        {"action": "move", "keys": ["auth"], "into": "knowledge/login", "dry_run": True},
    ),
    "init": ("maintain", {"action": "init"}),
    "migrate --dry-run": ("maintain", {"action": "migrate", "dry_run": True}),
    "sync-instructions": ("maintain", {"action": "sync-instructions"}),
    "include": ("look", {"at": "include"}),
    "include docs/adr": ("maintain", {"action": "include", "target": "docs/adr"}),
    "undo": ("maintain", {"action": "undo"}),
    "wal recover": ("maintain", {"action": "recover"}),
    "patterns": ("patterns", {}),
    "task list": ("look", {"at": "tasks"}),
    "task log fix test": ("task", {"action": "log", "id": "fix", "text": "test"}),
    "buffer get k": ("look", {"at": "buffer", "key": "k"}),
    "learn list": ("look", {"at": "learnings"}),
    "learn promote Port": ("learn", {"action": "promote", "title": "Port"}),
}
# nox starts two interpreters, so it gets one command for each of its sessions.
THROUGH_NOX = ("doctor", "refine promote draft", "init", "migrate --dry-run", "sync-instructions")
THROUGH_NOX += ("show auth", *(command for command in CALLS if command.startswith("self-improve")))
ONLY_OVER_MCP = ("omitted", "notices")
_ID_OR_TIME = re.compile(r'"(?:transaction|undone)": "[^"]*"|T\d\d:[\d:.]+|<!--@\w+-->')


def prepare(folder):
    folder.write("auth.py", "LIFETIME = 3600\n")
    folder.write("docs/adr/0001-queue.md", "# 1. Use a queue\n\n## Status\n\nAccepted\n")
    folder.write("noxfile.py", "from pensieve_docs import sessions\n\nsessions.register()\n")
    folder.note("knowledge/auth", "The token lifetime is `LIFETIME`.", sources="[auth.py]", id=None)
    folder.note("knowledge/draft", "Perhaps.", short_term=True)
    body = f"We rotate tokens.\n- Based on: [[auth]]{DECISION_SECTIONS}"
    folder.note("decisions/2026-01-01-rotate-tokens", body)
    folder.commit(when="2026-01-01T00:00:00Z")
    evolve.Journal(folder.project).begin("fix", "bugfix")
    evolve.Buffer(folder.project).set("k", [1])
    evolve.learn("error", "Port", {"message": "in use"}, project=folder.project)
    return folder


def comparable(text):
    """The answer less its ids and times, which differ between copies of the project."""
    data = {key: value for key, value in json.loads(text).items() if key not in ONLY_OVER_MCP}
    return _ID_OR_TIME.sub("", json.dumps(data, sort_keys=True))


@pytest.mark.parametrize("command", CALLS)
def test_the_fronts_agree(tmp_path, command):
    def fresh():
        shutil.rmtree(tmp_path / "project", ignore_errors=True)
        return prepare(Folder(tmp_path / "project"))

    words, (tool, arguments) = [*shlex.split(command), "--format", "json"], CALLS[command]
    printed = fresh().run(*words, code=None).stdout
    assert "error" not in json.loads(printed)

    params = {"name": tool, "arguments": arguments | {"format": "json"}}
    call = json.dumps({"id": 1, "method": "tools/call", "params": params})
    (answer,) = Server(fresh().project).respond(call)["result"]["content"]
    assert answer["text"].startswith("{"), answer["text"]
    assert comparable(answer["text"]) == comparable(printed)

    if command in THROUGH_NOX:
        session = ["pensieve", "--", *words] if words[0] == "show" else [words[0], "--", *words[1:]]
        quick = [] if words[0] == "show" else ["--no-site"]
        nox = fresh().call(sys.executable, "-m", "nox", "-s", *session, *quick, code=None)
        assert comparable(nox.stdout) == comparable(printed)
