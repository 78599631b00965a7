"""The server as a process of its own, through the SDK's client."""

import asyncio
import json
import os
import re
import subprocess
import sys
from functools import partial

import pytest

from pensieve_docs import evolve, store
from pensieve_docs.agents.mcp import tool
from pensieve_docs.agents.mcp.server import Server
from pensieve_docs.errors import PensieveError
from pensieve_docs.text.budget import tokens
from tests.support import FAKE_TOKEN

mcp = pytest.importorskip("mcp")

META = "io.modelcontextprotocol/"
READING = {"recall", "show", "impact", "check", "doctor", "patterns", "look"}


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


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_read_only_server_answers_masked_and_cannot_write(folder, mode):
    folder.note("knowledge/auth", f"Tokens expire hourly. Key:\n{FAKE_TOKEN}", sources="[auth.py]")
    folder.note("decisions/2026-01-01-tokens", "We rotate tokens.\n- Based on: [[auth]]")
    before = folder.snapshot()

    async def conversation(session):
        assert "Call `recall` before" in session.client.instructions
        assert {tool.name for tool in await session.tools()} == READING
        recalled = await session.text("recall", query='expire "hourly', budget="300", tags=None)
        assert ("knowledge/auth" in recalled, "••••" in recalled) == (True, True)
        revision = folder.corpus().notes["knowledge/auth"].revision
        assert f"revision {revision}" in await session.text("show", key="auth")
        impact = await session.json("impact", targets=["auth"], format="json")
        assert [each["key"] for each in impact["affected"]] == ["decisions/2026-01-01-tokens"]
        assert "2026-01-01-tokens" in await session.text("check", text="Stop rotating tokens")
        report = await session.json("doctor")
        assert (report["status"], report["must_fix"], report["omitted"]) == ("FAIL", 1, 0)
        assert (report["findings"][0]["code"], report["findings"][0]["line"]) == ("SEC-001", 11)
        assert "No task" in await session.text("patterns")
        assert await session.text("look", at="resume") == "There is no task to resume."
        assert "no note" in await session.text("show", key=FAKE_TOKEN, fails=True)
        assert "`query`" in await session.text("recall", fails=True)
        assert "1 or more" in await session.text("recall", query="a", budget=0, fails=True)
        with pytest.raises(mcp.MCPError, match="read-only"):
            await session.text("self_improve", notes=[knowledge("A")])

    converse(folder, conversation, "--read-only", mode=mode)
    assert folder.snapshot() == before


def test_the_writing_tools_go_through_the_log(folder):
    folder.write("docs/adr/0001-queue.md", "# 1. Use a queue\n\n## Status\n\nAccepted\n")

    async def conversation(session):
        async def refine(action, *keys, **more):
            written = (await session.json("refine", action=action, keys=keys, **more))["written"]
            return [(each["key"], each["action"]) for each in written]

        assert "pensieve init" in await session.text("recall", query="a", fails=True)
        assert "AGENTS.md" in (await session.json("maintain", action="init"))["changed"]
        notes = [[knowledge(f"Fact {name}", name=name)] for name in "abc"]
        captured = await asyncio.gather(*(session.json("self_improve", notes=n) for n in notes))
        assert [each["written"][0]["key"] for each in captured] == [f"knowledge/{n}" for n in "abc"]
        leak = knowledge("Leak", body=FAKE_TOKEN)
        assert "SEC-001" in await session.text("self_improve", notes=[leak], fails=True)

        revision = re.search(r"revision (\w+)", await session.text("show", key="a"))[1]
        update = {"update": "a", "expect": revision, "append": "More."}
        planned = await session.json("self_improve", notes=[update], dry_run=True)
        assert ("+More." in planned["diff"], planned["transaction"]) == (True, None)
        assert "knowledge/a" in await session.text("look", at="worklist", all=True)
        assert await refine("keep", "a", days=30) == [("knowledge/a", "kept")]
        assert await refine("promote", "a") == [("knowledge/a", "promoted")]
        assert await refine("archive", "a") == [("knowledge/a", "archived")]
        assert "needs `into`" in await session.text("refine", action="move", keys=["b"], fails=True)
        assert await refine("move", "b", into="knowledge/d") == [("knowledge/d", "moved")]
        await refine("merge", "c", into="knowledge/d", related=["a"])
        assert "[[knowledge/a]]" in await session.text("show", key="d")
        await session.text("refine", action="delete", keys=["d"], fails=True)
        assert await refine("delete", "d", yes=True) == [("knowledge/d", "deleted")]
        await session.json("maintain", action="undo")
        assert "Fact c" in await session.text("show", key="d")
        for action in ("migrate", "sync-instructions", "fix"):
            assert (await session.json("maintain", action=action))["transaction"] is None
        assert (await session.json("maintain", action="fix"))["done"] == []
        assert (await session.json("maintain", action="recover"))["notices"] == []

        assert "docs/adr" in await session.text("look", at="include")
        await session.json("maintain", action="include", target="docs/adr")
        assert "Use a queue" in await session.text("show", key="decisions/adr/0001-queue")

    converse(folder, conversation)
    tools = [each.tool for each in store.history(folder.project).transactions]
    assert (tools[:2], tools[-1], tools.count("self-improve")) == (["include", "undo"], "init", 3)


def test_a_capture_takes_aliases_and_guards(folder):
    folder.note("knowledge/a")
    folder.write("app.py", "import requests\n")
    guard = {"forbid": "^import requests", "in": ["*.py"]}
    note = knowledge("Use httpx", type="maxim", name="httpx", aliases=["请求库"], guards=[guard])

    async def conversation(session):
        assert "app.py" in await session.text("self_improve", notes=[note])
        assert "maxims/httpx" in await session.text("recall", query="请求库")

    converse(folder, conversation)
    assert folder.corpus().notes["maxims/httpx"].fields["guards"] == [guard]


def test_tasks_the_buffer_patterns_and_learnings(folder):
    folder.note("maxims/a")

    async def conversation(session):
        look = partial(session.json, "look", format="json")
        for run in map(str, range(6)):
            await session.json("task", action="begin", id=run, type="release", text="Ship it")
            for step in ("build", "publish"):
                logged = await session.json("task", action="log", id=run, text=step)
                assert (logged["id"], logged["step"]) == (run, step)
            if run != "5":
                await session.json("task", action="commit", id=run)
        assert "Ship it" in await session.text("look", at="resume")
        await session.text("task", action="resume", id="5", fails=True)
        await session.json("task", action="abort", id="5", text="No network")
        (failed,) = (await look(at="tasks", all=True))["tasks"]
        assert failed["error"] == "No network"
        assert "build → publish" in await session.text("patterns", type="release")
        proposed = await session.json("maintain", action="propose", target="release")
        evidence, pipeline = (note["key"] for note in proposed["written"])
        assert evidence.startswith("knowledge/evidence-from-6-runs")
        assert pipeline.startswith("pipelines/run-when-release")

        await session.json("buffer", action="set", key="k", value=0, expect=0, ttl="1h")
        await session.text("buffer", action="set", key="k", value=1, expect=0, fails=True)
        await session.text("buffer", action="set", key="k", value=FAKE_TOKEN, fails=True)
        item = await look(at="buffer", key="k")
        assert (item["value"], item["version"]) == (0, 1)
        assert item in (await look(at="buffer"))["items"]
        assert await session.text("look", at="buffer", key="k") == "0"
        assert (await look(at="stats"))["keys"] == 2  # With task 5's.
        assert await session.json("buffer", action="cleanup") == {"removed": 0}
        assert await session.json("buffer", action="delete", key="k") == {
            "key": "k",
            "deleted": True,
        }

        for _ in range(2):
            await session.json("learn", action="error", title="Port", fields={"message": "in use"})
        (entry,) = (await look(at="learnings"))["entries"]
        assert (entry["title"], entry["count"]) == ("Port", 2)
        answer = await session.json("learn", action="promote", title="Port")
        (promoted,) = answer["written"]
        assert promoted["key"].startswith("knowledge/port")

    converse(folder, conversation)


def request(method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})


def test_the_list_is_short_and_whatever_only_reads_is_marked_so(folder):
    tools = Server(folder.project).respond(request("tools/list"))["result"]["tools"]
    assert tokens(json.dumps(tools)) < 1550
    hints = {tool["name"]: tool["annotations"] for tool in tools}
    assert {name for name in hints if hints[name].get("readOnlyHint")} == READING
    assert {each["openWorldHint"] for each in hints.values()} == {False}
    destructive = {name for name in hints.keys() - READING if hints[name]["destructiveHint"]}
    assert destructive == {"self_improve", "refine", "maintain", "buffer"}
    actions = [tool["inputSchema"]["properties"].get("action", {}) for tool in tools]
    listed = {action for schema in actions for action in schema.get("enum", ())}
    assert listed & {"begin", "list", "get", "resume", "stats"} == {"begin"}


def test_it_lists_its_tools_without_importing_them(folder):
    command = sys.executable, "-X", "importtime", "-m", "pensieve_docs", "mcp"
    lines = request("initialize", protocolVersion="2025-06-18"), request("tools/list")
    result = folder.call(*command, stdin="\n".join(lines))
    assert '"protocolVersion": "2025-06-18"' in result.stdout
    assert '"name": "recall"' in result.stdout
    imported = set(re.findall(r"\| +(\S+)$", result.stderr, re.MULTILINE))
    assert "pensieve_docs.agents.mcp.server" in imported
    assert imported & {"asyncio", "mcp", "pensieve_docs.doctor", "pensieve_docs.evolve"} == set()


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (b"\xff{", -32700),
        ("[]", -32600),
        (f"[{request('ping')}]", -32600),
        ('{"jsonrpc": "2.0", "id": 1}', -32600),
        ('{"jsonrpc": "2.0", "id": null, "method": "ping"}', -32600),
        ('{"jsonrpc": "2.0", "id": [], "method": "ping"}', -32600),
        ('{"jsonrpc": "1.0", "id": 1, "method": "ping"}', -32600),
        (request("tools/call", name="nope"), -32602),
        (request("tools/call", name="doctor", arguments=[]), -32602),
        (request("server/discover"), -32602),
        (request("tools/list", _meta={f"{META}protocolVersion": "2026-07-28"}), -32602),
        (request("tools/list", _meta={f"{META}clientCapabilities": {}}), -32602),
        (request("resources/list"), -32601),
        (request("tools/call"), -32602),
        (request("ping", _meta={f"{META}protocolVersion": "2999-01-01"}), -32022),
    ],
)
def test_a_bad_request_gets_its_error(folder, line, code):
    assert Server(folder.project).respond(line)["error"]["code"] == code


SERVER = sys.executable, "-m", "pensieve_docs", "mcp"


def message(method, request_id=None, **params):
    named = {} if request_id is None else {"id": request_id}
    return {"jsonrpc": "2.0", "method": method, "params": params, **named}


def tool_call(request_id, name, **arguments):
    return message("tools/call", request_id, name=name, arguments=arguments)


def responses(folder, *messages):
    output = folder.call(*SERVER, stdin="\n".join(map(json.dumps, messages))).stdout
    return list(map(json.loads, output.splitlines()))


@pytest.mark.parametrize(("version", "takes_it"), [("2025-03-26", True), ("2025-06-18", False)])
def test_a_batch_is_answered_in_the_versions_that_have_them(folder, version, takes_it):
    server = Server(folder.project)
    server.respond(request("initialize", protocolVersion=version))
    batch = [message("ping", 0), message("notifications/initialized"), 7, message("ping", "b")]
    answer = server.respond(json.dumps(batch))
    if takes_it:
        outcomes = [(each["id"], "error" in each) for each in answer]
        assert outcomes == [(0, False), (None, True), ("b", False)]
        assert server.respond(json.dumps(batch[1:2])) is None
    else:
        assert answer["error"]["code"] == -32600


def test_calls_that_are_sent_together_run_in_order(folder):
    folder.note("maxims/a")
    steps = [f"step-{number}" for number in range(12)]
    calls = [tool_call(step, "task", action="log", id="t", text=step) for step in steps]
    begin = tool_call(0, "task", action="begin", id="t", type="release")
    assert [each["id"] for each in responses(folder, begin, *calls)] == [0, *steps]
    (task,) = evolve.Journal(folder.project).unfinished()
    assert task.steps == steps


def test_a_cancelled_write_is_neither_made_nor_answered(folder):
    folder.note("maxims/a")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(SERVER, cwd=folder.root, **pipes) as server:

        def first_answered(*messages):
            server.stdin.write("".join(f"{json.dumps(each)}\n" for each in messages))
            return json.loads(server.stdout.readline())["id"]

        with store.writer(folder.project):
            waiting = tool_call(1, "self_improve", notes=[knowledge("Cancelled")])
            queued = tool_call(2, "buffer", action="set", key="k", value=1)
            assert first_answered(waiting, queued, message("ping", 3)) == 3
            cancellations = [message("notifications/cancelled", requestId=n) for n in (2, 1, [], 9)]
            assert first_answered(*cancellations, tool_call(4, "show", key="a")) == 4
        assert server.communicate()[0] == ""
    assert list(folder.corpus().notes) == ["maxims/a"]
    assert folder.json("buffer", "list")["items"] == []


def test_a_write_that_is_cancelled_while_it_is_planned_is_not_made(folder):
    folder.note("maxims/a")
    cancellations = []
    with store.cancellable(lambda: bool(cancellations)), store.writer(folder.project) as writer:
        cancellations.append("now")
        with pytest.raises(PensieveError, match="cancelled"):
            writer.commit("test", [store.Change("a.md", None, b"a")])
    assert not (folder.root / "a.md").exists()


def test_an_endless_line_is_refused_by_its_id_and_the_next_is_answered(folder):
    last_id = tool_call(5, "task", id="inner", text="x" * 18 * 2**20)
    first_id = {"id": None} | last_id | {"id": "first"}
    answers = responses(folder, last_id, first_id, message("ping", 6))
    codes = [(each["id"], each.get("error", {}).get("code")) for each in answers]
    assert codes == [(5, -32600), ("first", -32600), (6, None)]


def test_a_long_answer_stays_below_the_clients_limit_and_says_what_is_missing(folder):
    folder.note("knowledge/long", "A sentence that goes on.\n\n" * 5000)
    call = request("tools/call", name="show", arguments={"key": "long", "budget": 50_000})
    (content,) = Server(folder.project).respond(call)["result"]["content"]
    assert 7000 < tokens(content["text"]) <= tool.ANSWER_BUDGET < 10_000

    assert tool.text_answer("word " * 20_000).endswith("left out. The command line prints them.")
    data = {"status": "FAIL", "rows": list(range(20_000)), "only": [{"diff": "缓存" * 9000}]}
    text = tool.json_answer(data)
    cut = json.loads(text)
    assert (tokens(text) <= tool.ANSWER_BUDGET, cut["status"]) == (True, "FAIL")
    assert len(cut["rows"]) + cut["left_out"]["rows"] == 20_000
    assert len(cut["only"][0]["diff"]) + cut["left_out"]["only.0.diff"] == 18_000
