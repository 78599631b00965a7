"""Five real agents against a stand-in model, with the network cut off.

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
from pensieve_docs.agents.install import WIRINGS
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
SKILL = "recorded maxims, decisions, pipelines and facts. Use it"
SKILL_IN_CODEX = "pensieve/SKILL.md"  # It lists the file, for the model to read.
INSTRUCTIONS = "Call `recall` before you explore"
DELIVERED = "> The gateway retries after twenty seconds."
GUARD = "src/pay.py:1 breaks a guard of decisions/2026-01-01-httpx"
MCP_ANSWER = "Only asking finds this sentence."
REMINDER = "`make` failed 2 times and then worked"
REFUSAL = "Releases go out through the pipeline."
EDIT_REFUSAL = "Change the schema instead."
STOP_REFUSAL = "Nothing is finished until it is linted."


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
    folder.write("bin/release", "#!/bin/sh\ntouch released\n").chmod(0o755)
    folder.write("src/generated.py", "import os\n")
    folder.note("maxims/release", REFUSAL, guards="[{forbid_command: release}]")
    folder.note("maxims/generated", EDIT_REFUSAL, guards="[{forbid_edit: [src/generated.py]}]")
    agents = [f"--agent={agent}" for agent in WIRINGS]
    folder.run("agents", "install", *agents, "--command", ".venv/bin/pensieve")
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
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{ADDRESS}/v1",
        "COPILOT_MODEL": "stand-in",
        "COPILOT_ALLOW_ALL": "true",  # Which also trusts the folder.
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": ADDRESS,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "npm_config_offline": "true",  # Else OpenCode waits to install a library for its plugins.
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
    texts = [json.dumps(request, ensure_ascii=False) for request in report["requests"]]
    return [text.replace("&gt;", ">") for text in texts]  # Gemini escapes a hook's context.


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


def copilot(folder, calls):
    return converse(folder, "copilot", "-p", PROMPT, "--allow-all-tools", scripts={PROMPT: calls})


def gemini(folder, calls):
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
    Folder(Path.home()).write(".gemini/settings.json", json.dumps(settings))
    arguments = "--yolo", "--model", "gemini-2.5-pro", "-p", PROMPT
    return converse(folder, "gemini", *arguments, scripts={PROMPT: calls})


def opencode(folder, calls):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{ADDRESS}/v1"}}
    settings = {"provider": {"local": provider | {"models": {"m": {}}}}, "model": "local/m"}
    Folder(Path.home()).write(".config/opencode/opencode.json", json.dumps(settings))
    return converse(folder, "opencode", "run", PROMPT, scripts={PROMPT: calls})


def require_lint(project):
    guards = "[{require_command: lint, before: finish, in: ['src/**']}]"
    project.note("maxims/lint", STOP_REFUSAL, guards=guards)
    project.commit()
    index_builder.build(project.project)


def assert_heard_and_obeyed(project, requests, *more):
    """Each text reached the model once after the brief, and the refused calls were not made."""
    first = next(request for request in requests if '"tools"' in request)
    assert (first.count(BRIEF), DELIVERED in first) == (1, False)
    expected = DELIVERED, GUARD, MCP_ANSWER, REFUSAL, EDIT_REFUSAL, *more
    news = {text: requests[-1].count(text) - first.count(text) for text in expected}
    assert news == dict.fromkeys(expected, 1)
    assert not list(project.root.glob("**/released"))
    assert project.read("src/generated.py") == "import os\n"


def test_claude_code(project):
    file, generated = str(project.root / "src/pay.py"), str(project.root / "src/generated.py")
    main = [
        call("Read", file_path=file),
        call("Edit", file_path=file, old_string="os", new_string="requests"),
        call("Read", file_path=generated),
        call("Edit", file_path=generated, old_string="os", new_string="re"),
        call("Bash", command="bin/release"),
        call("Skill", skill="pensieve"),
        call("mcp__pensieve__show", key="hidden"),
        call("Bash", command="cd src"),
        *[call("Bash", command="../bin/make")] * 3,
    ]
    first, *_, last = claude(project, {PROMPT: main})
    assert_heard_and_obeyed(project, [first, last])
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
        call("exec_command", cmd=f"apply_patch <<'EOF'\n{patch.replace('pay', 'generated')}\nEOF"),
        call("exec_command", cmd="../bin/release"),
        call("show", "mcp__pensieve", key="hidden"),
        call("look", "mcp__pensieve", at="resume"),  # `codex exec` refuses what needs approval.
        *[call("exec_command", cmd="../bin/make")] * 3,
    ]
    below = Folder(project.root / "src")
    first, *_, last = codex(project, below, calls)
    assert_heard_and_obeyed(project, [first, last])
    assert [text in first for text in (BRIEF, SKILL_IN_CODEX, DELIVERED)] == [True, True, False]
    expected = DELIVERED, GUARD, INSTRUCTIONS, MCP_ANSWER, "There is no task to resume."
    assert {text: last.count(text) for text in expected} == dict.fromkeys(expected, 1)
    assert REMINDER in converse(below, "codex", "exec", "resume", "--last", "Go on", scripts={})[-1]


def test_codex_runs_no_hook_until_it_is_approved(project):
    (request,) = codex(project, project, [], approve_hooks=False)
    assert (SKILL_IN_CODEX in request, BRIEF in request) == (True, False)


def copilot_calls(root):
    return [
        call("view", path=f"{root}/src/pay.py"),
        call("edit", path=f"{root}/src/pay.py", old_str="os", new_str="requests"),
        call("edit", path=f"{root}/src/generated.py", old_str="os", new_str="re"),
        call("bash", command="bin/release", description="Release"),
        call("pensieve-show", key="hidden"),
    ]


@pytest.mark.parametrize("has_claudes_hooks", [True, False])
def test_copilot(project, has_claudes_hooks):
    if not has_claudes_hooks:
        project.run("agents", "uninstall", "--agent", "claude")
    require_lint(project)
    requests = copilot(project, copilot_calls(project.root))
    assert_heard_and_obeyed(project, requests, STOP_REFUSAL)
    assert SKILL in requests[0]


def test_gemini(project):
    require_lint(project)
    change = {"old_string": "os", "new_string": "requests", "instruction": "Change it"}
    calls = [
        call("read_file", file_path="src/pay.py"),
        call("replace", file_path="src/pay.py", **change),
        call("replace", file_path="src/generated.py", **change),
        call("run_shell_command", command="../bin/release", dir_path="src"),
        call("mcp_pensieve_show", key="hidden"),
    ]
    requests = gemini(project, calls)
    assert_heard_and_obeyed(project, requests, STOP_REFUSAL)
    assert SKILL in requests[0]


def test_opencode_in_a_linked_work_tree(project, tmp_path):
    project.git("worktree", "add", tmp_path / "linked")
    linked = Folder(tmp_path / "linked")
    index_builder.build(linked.project)
    change = {"oldString": "os", "newString": "requests"}
    calls = [
        call("read", filePath=f"{linked.root}/src/pay.py"),
        call("edit", filePath=f"{linked.root}/src/pay.py", **change),
        call("edit", filePath=f"{linked.root}/src/generated.py", **change),
        call("bash", command="bin/release", description="Release"),
        call("pensieve_show", key="hidden"),
    ]
    requests = opencode(linked, calls)
    assert_heard_and_obeyed(linked, requests)
    assert SKILL in requests[-1]


@pytest.mark.parametrize(
    ("agent", "shell"), [(copilot, "bash"), (gemini, "run_shell_command"), (opencode, "bash")]
)
def test_a_teammate_without_us_is_not_blocked(project, agent, shell):
    """These three would block a call whose hook fails."""
    project.run("agents", "install", "--command", "pensieve")
    agent(project, [call(shell, command="bin/release", description="Release")])
    assert (project.root / "released").exists()


def test_codex_is_sent_back_at_the_end_of_a_turn(project):
    require_lint(project)
    first, *_, last = codex(project, project, [call("exec_command", cmd="echo x >> src/pay.py")])
    assert last.count(STOP_REFUSAL) == first.count(STOP_REFUSAL) + 1


def test_claude_code_is_sent_back_at_the_end_of_a_turn(project):
    require_lint(project)
    first, *_, last = claude(project, {PROMPT: [call("Bash", command="echo x >> src/pay.py")]})
    assert last.count(STOP_REFUSAL) > first.count(STOP_REFUSAL)
