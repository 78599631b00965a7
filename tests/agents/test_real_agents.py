"""The real Claude Code and Codex against a stand-in model, with the network cut off.

`nox -s agents` installs them and runs this file.
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from pensieve_docs.agents.hooks import index_builder
from tests.agents.stand_in import ADDRESS
from tests.support import DECISION_SECTIONS, Folder

MODULES = os.environ.get("PENSIEVE_TEST_AGENTS")
pytestmark = [
    pytest.mark.real_agents,
    pytest.mark.skipif(not MODULES, reason="PENSIEVE_TEST_AGENTS does not name a node_modules"),
]

CODEX_SETTINGS = f"""
model = "stand-in"
model_provider = "stand-in"
sandbox_mode = "workspace-write"

[model_providers.stand-in]
name = "stand-in"
base_url = "{ADDRESS}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
"""
PROMPT = "Please begin"

# What must reach the model.
BRIEF = "Keep functions short. (maxims/short)"
SKILL = "Use this project's recorded maxims"
SKILL_IN_CODEX = "pensieve/SKILL.md"  # It lists the file, for the model to read.
INSTRUCTIONS = "Call `recall` before you explore"
DELIVERED = "> The gateway retries after twenty seconds."
GUARD = "src/pay.py:1 breaks a guard of decisions/2026-01-01-httpx"
MCP_ANSWER = "Only asking finds this sentence."
REMINDER = "`make` failed 2 times and then worked"


@pytest.fixture
def project(folder):
    """Wired to an environment inside it, so that every command is a relative path."""
    folder.write("src/pay.py", "import os\n")
    folder.write(".gitignore", ".venv\n")
    folder.note("maxims/short", "Keep functions short.")
    folder.note("knowledge/retries", DELIVERED, sources="[src/pay.py]")
    folder.note("knowledge/hidden", MCP_ANSWER)
    guards = "\n  - forbid: '^import requests'\n    in: ['src/**']"
    folder.note("decisions/2026-01-01-httpx", f"[[retries]]{DECISION_SECTIONS}", guards=guards)
    (folder.root / ".venv").mkdir()
    (folder.root / ".venv/bin").symlink_to(sysconfig.get_path("scripts"))
    folder.write("bin/make", "#!/bin/sh\necho x >> tries\ntest $(wc -l < tries) = 3\n").chmod(0o755)
    folder.run("agents", "install", "--command", ".venv/bin/pensieve")
    folder.commit()
    index_builder.build(folder.project)
    return folder


def isolated(folder, job):
    """The stand-in's report. Nothing of our own environment is passed on."""
    tools = {str(Path(shutil.which(name)).parent) for name in ("node", "git", "sh")}
    environment = {
        "HOME": str(Path.home()),  # A scratch folder, as in every test.
        "TMPDIR": str(Path.home()),
        "PATH": os.pathsep.join([*tools, "/usr/sbin", "/sbin"]),
        "LANG": "C.UTF-8",
        "ANTHROPIC_BASE_URL": ADDRESS,
        "ANTHROPIC_API_KEY": "dummy",
        "OPENAI_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    script = Path(__file__).with_name("stand_in.py")
    command = [shutil.which("unshare"), "--map-root-user", "--net", sys.executable, "-I", script]
    streams = {"input": json.dumps(job), "capture_output": True, "text": True}
    result = subprocess.run(command, cwd=folder.root, env=environment, **streams)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def converse(folder, program, *arguments, scripts):
    """The model's requests, each as one text."""
    command = [f"{MODULES}/.bin/{program}", *arguments]
    report = isolated(folder, {"command": command, "scripts": scripts})
    assert report["code"] == 0, report["output"]
    return [json.dumps(request, ensure_ascii=False) for request in report["requests"]]


def call(name, namespace=None, **arguments):
    return {"name": name, "input": arguments} | ({"namespace": namespace} if namespace else {})


def claude(folder, scripts):
    settings = {"enableAllProjectMcpServers": True}
    Folder(Path.home()).write(".claude/settings.json", json.dumps(settings))
    allowed = "Read,Edit,Bash,Agent,Skill,mcp__pensieve"
    return converse(folder, "claude", "-p", PROMPT, "--allowedTools", allowed, scripts=scripts)


def codex(project, folder, calls, *, approve_hooks=True):
    settings = f'{CODEX_SETTINGS}[projects."{project.root}"]\ntrust_level = "trusted"\n'
    home = Folder(Path.home())
    home.write(".codex/config.toml", settings)
    if approve_hooks:
        listing = isolated(folder, {"codex_hooks": f"{MODULES}/.bin/codex"})
        for hook in listing["result"]["data"][0]["hooks"]:
            settings += f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
        home.write(".codex/config.toml", settings)
    return converse(folder, "codex", "exec", PROMPT, scripts={PROMPT: calls})


def test_claude_code(project):
    file = str(project.root / "src/pay.py")
    main = [
        call("Read", file_path=file),
        call("Edit", file_path=file, old_string="os", new_string="requests"),
        call("Skill", skill="pensieve"),
        call("mcp__pensieve__show", key="hidden"),
        call("Bash", command="cd src"),
        *[call("Bash", command="../bin/make")] * 3,
    ]
    first, *_, last = claude(project, {PROMPT: main})
    assert [text in first for text in (BRIEF, SKILL, DELIVERED)] == [True, True, False]
    expected = DELIVERED, GUARD, "## What is worth capturing", INSTRUCTIONS, MCP_ANSWER, REMINDER
    assert {text: last.count(text) for text in expected} == dict.fromkeys(expected, 1)


def test_a_subagent_of_claude_code_is_told_afresh(project):
    read = call("Read", file_path=str(project.root / "src/pay.py"))
    delegate = call(
        "Agent", description="Look", prompt="Have a look", subagent_type="general-purpose"
    )
    requests = claude(project, {PROMPT: [read, delegate], "Have a look": [read]})
    subagents = [request for request in requests if PROMPT not in request]
    assert [DELIVERED in request for request in subagents] == [False, True]


def test_claude_code_starts_the_server_from_a_sub_folder(project):
    calls = [call("mcp__pensieve__show", key="hidden")]
    last = claude(Folder(project.root / "src"), {PROMPT: calls})[-1]
    # It reads no settings from above, and so runs no hook.
    assert (MCP_ANSWER in last, SKILL in last, BRIEF in last) == (True, True, False)


def test_claude_code_reads_the_memory_of_a_bare_repositorys_work_tree(project, tmp_path):
    project.git("clone", "--bare", ".", tmp_path / "shop.git")
    project.git("-C", tmp_path / "shop.git", "worktree", "add", tmp_path / "linked")
    linked = Folder(tmp_path / "linked")
    linked.run("sync-instructions", "--memory")
    assert "Durable knowledge about this project" in claude(linked, {})[-1]


def test_codex_from_a_sub_folder(project):
    change = "*** Update File: pay.py\n@@\n-import os\n+import requests"
    patch = f"*** Begin Patch\n{change}\n*** End Patch"
    calls = [
        call("exec_command", cmd="cat pay.py"),
        call("exec_command", cmd=f"apply_patch <<'EOF'\n{patch}\nEOF"),
        call("show", "mcp__pensieve", key="hidden"),
        call("look", "mcp__pensieve", at="resume"),  # `codex exec` refuses what needs approval.
        *[call("exec_command", cmd="../bin/make")] * 3,
    ]
    below = Folder(project.root / "src")
    first, *_, last = codex(project, below, calls)
    assert [text in first for text in (BRIEF, SKILL_IN_CODEX, DELIVERED)] == [True, True, False]
    expected = DELIVERED, GUARD, INSTRUCTIONS, MCP_ANSWER, "There is no task to resume."
    assert {text: last.count(text) for text in expected} == dict.fromkeys(expected, 1)
    assert REMINDER in converse(below, "codex", "exec", "resume", "--last", "Go on", scripts={})[-1]


def test_codex_runs_no_hook_until_it_is_approved(project):
    (request,) = codex(project, project, [], approve_hooks=False)
    assert (SKILL_IN_CODEX in request, BRIEF in request) == (True, False)
