"""The server as a process of its own, through the SDK's client."""

import asyncio
import json
import os
import re
import sys

import pytest

from pensieve_docs import store
from pensieve_docs.recall.budget import tokens
from tests.support import FAKE_TOKEN

mcp = pytest.importorskip("mcp")

READING = {"recall", "show", "impact", "check", "doctor", "patterns"}


class Session:
    def __init__(self, client):
        self.client = client

    async def text(self, tool, *, fails=False, **arguments):
        result = await self.client.call_tool(tool, arguments)
        (content,) = result.content
        assert result.is_error == fails, content.text
        assert FAKE_TOKEN not in content.text
        assert "This is a bug" not in content.text
        return content.text

    async def json(self, tool, **arguments):
        return json.loads(await self.text(tool, **arguments))

    async def tools(self):
        return (await self.client.list_tools()).tools


def converse(folder, conversation, *flags, **options):
    server = mcp.StdioServerParameters(
        command=sys.executable,
        args=["-m", "pensieve_docs", "mcp", *flags],
        cwd=folder.root,
        env=dict(os.environ),
    )

    async def run():
        async with mcp.Client(server, **options) as client:
            await conversation(Session(client))

    asyncio.run(run())


def knowledge(title, **more):
    return {"type": "knowledge", "title": title, "body": f"{title}, as measured.", **more}


def test_a_read_only_server_answers_masked_and_cannot_write(folder):
    folder.note("knowledge/auth", f"Tokens expire hourly. Key:\n{FAKE_TOKEN}", sources="[auth.py]")
    folder.note("decisions/2026-01-01-tokens", "We rotate tokens.\n- Based on: [[auth]]")
    before = folder.snapshot()

    async def conversation(session):
        assert {tool.name for tool in await session.tools()} == READING
        assert "••••" in await session.text(
            "recall", query='expire "hourly', budget="300", tags=None
        )
        assert "revision" in await session.text("show", key="auth")
        assert "2026-01-01-tokens" in await session.text("impact", targets=["auth"])
        assert "2026-01-01-tokens" in await session.text("check", text="Stop rotating tokens")
        assert (await session.json("doctor"))["findings"][0]["code"] == "SEC-001"
        assert "No task" in await session.text("patterns")
        assert "no note" in await session.text("show", key=FAKE_TOKEN, fails=True)
        assert "`query`" in await session.text("recall", fails=True)
        assert "1 or more" in await session.text("recall", query="a", budget=0, fails=True)
        refusal = await session.text("self_improve", notes=[knowledge("A")], fails=True)
        assert "read-only" in refusal

    converse(folder, conversation, "--read-only", mode="legacy")
    assert folder.snapshot() == before


def test_the_writing_tools_go_through_the_log(folder):
    async def conversation(session):
        listed = [t.model_dump(by_alias=True, exclude_none=True) for t in await session.tools()]
        assert tokens(json.dumps(listed)) < 1200

        assert "pensieve init" in await session.text("recall", query="a", fails=True)
        await session.json("maintain", action="init")
        notes = [[knowledge(f"Fact {name}", name=name)] for name in "abc"]
        await asyncio.gather(*(session.json("self_improve", notes=each) for each in notes))
        leak = knowledge("Leak", body=FAKE_TOKEN)
        assert "SEC-001" in await session.text("self_improve", notes=[leak], fails=True)

        revision = re.search(r"revision (\w+)", await session.text("show", key="a"))[1]
        update = {"update": "a", "expect": revision, "append": "More."}
        assert (
            "+More." in (await session.json("self_improve", notes=[update], dry_run=True))["diff"]
        )
        assert "knowledge/a" in await session.text("refine", action="list")
        for action in ("keep", "promote", "archive"):
            assert (await session.json("refine", action=action, keys=["a"]))["transaction"]
        assert "needs `into`" in await session.text("refine", action="move", keys=["b"], fails=True)
        await session.json("refine", action="move", keys=["b"], into="knowledge/d")
        await session.json("refine", action="merge", keys=["c"], into="knowledge/d", related=["a"])
        assert "[[knowledge/a]]" in await session.text("show", key="d")
        await session.text("refine", action="delete", keys=["d"], fails=True)
        await session.json("refine", action="delete", keys=["d"], yes=True)
        await session.json("maintain", action="undo")
        assert "Fact c" in await session.text("show", key="d")
        for action in ("migrate", "sync-instructions", "fix"):
            assert (await session.json("maintain", action=action))["transaction"] is None
        assert await session.json("maintain", action="recover") == {"notices": []}

    converse(folder, conversation)
    tools = [each.tool for each in store.history(folder.project).transactions]
    assert (tools[0], tools[-1], tools.count("self-improve")) == ("undo", "init", 3)


def test_tasks_the_buffer_patterns_and_learnings(folder):
    folder.note("maxims/a")

    async def conversation(session):
        for run in map(str, range(6)):
            await session.json("task", action="begin", id=run, type="release", text="Ship it")
            for step in ("build", "publish"):
                await session.json("task", action="log", id=run, text=step, data={"at": step})
            if run != "5":
                await session.json("task", action="commit", id=run)
        assert "Ship it" in await session.text("task", action="resume")
        await session.json("task", action="abort", id="5", text="No network")
        assert (await session.json("task", action="list"))["tasks"][0]["error"] == "No network"
        assert "build → publish" in await session.text("patterns", type="release")
        assert (await session.json("maintain", action="propose", target="release"))["written"]

        await session.json("buffer", action="set", key="k", value=0, expect=0, ttl="1h")
        await session.text("buffer", action="set", key="k", value=1, expect=0, fails=True)
        await session.text("buffer", action="set", key="k", value=FAKE_TOKEN, fails=True)
        assert (await session.json("buffer", action="get", key="k"))["value"] == 0
        assert len((await session.json("buffer", action="list", key="k"))["items"]) == 1
        assert (await session.json("buffer", action="stats"))["keys"]
        assert await session.json("buffer", action="cleanup") == {"removed": 0}
        assert (await session.json("buffer", action="delete", key="k"))["deleted"]

        for _ in range(2):
            await session.json("learn", action="error", title="Port", fields={"message": "in use"})
        assert (await session.json("learn", action="list"))["entries"][0]["count"] == 2
        assert (await session.json("learn", action="promote", title="Port"))["written"]

    converse(folder, conversation)
