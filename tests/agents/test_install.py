import json
import os
import re
import shlex
import sys
import tomllib
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from pensieve_docs.agents import install as wiring
from pensieve_docs.agents.install.json_file import JsonFile
from pensieve_docs.agents.install.parts import hooks_part, server_part
from pensieve_docs.cli.root import pensieve
from pensieve_docs.errors import PensieveError
from pensieve_docs.tools import init
from pensieve_docs.tools.admin.undo import undo
from pensieve_docs.tools.shared.apply import apply
from tests.support import REPOSITORY, Folder, as_typed_here

SKILL = ".claude/skills/pensieve/SKILL.md"
SETTINGS = ".claude/settings.json"
RULE = ".cursor/rules/pensieve.mdc"
TOOLS = "Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell"
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}


@pytest.fixture
def project(folder, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    apply(folder.project, "init", init.plan, creates=True)
    return folder


def install(folder, *agents, **choices):
    return apply(folder.project, "install", partial(wiring.install, agents=agents, **choices))


def uninstall(folder, *agents):
    return apply(folder.project, "uninstall", partial(wiring.uninstall, agents=agents))


def install_all(folder, **choices):
    return install(folder, *wiring.WIRINGS, **choices)


def commands(folder):
    """Each agent's installed hook and server."""
    for agent in wiring.WIRINGS.values():
        parts = hooks_part(agent, ""), server_part(agent, ())
        yield [part.installed(folder.read(part.path).encode()) for part in parts]


def test_install_wires_all_three_and_uninstall_leaves_no_trace(project):
    before, names = project.snapshot(), set(project.root.iterdir())
    assert len(project.json("agents", "install")["changed"]) == 8
    server = {"pensieve": {"command": "pensieve", "args": ["mcp"]}}
    assert json.loads(project.read(".mcp.json")) == {"mcpServers": server}
    assert json.loads(project.read(".cursor/mcp.json")) == {"mcpServers": server}
    assert tomllib.loads(project.read(".codex/config.toml")) == {"mcp_servers": server}
    assert project.json("doctor")["status"] == "PASS"
    assert install(project).transaction is None
    project.run("agents", "uninstall")
    assert (project.snapshot(), set(project.root.iterdir())) == (before, names)


def test_the_installed_hook_command_runs(project):
    install(project, "claude")
    (group,) = json.loads(project.read(SETTINGS))["hooks"]["SessionStart"]
    event = json.dumps({"hook_event_name": "SessionStart"})
    assert (
        ".pensieve" in project.call(*shlex.split(group["hooks"][0]["command"]), stdin=event).stdout
    )


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (SETTINGS, "{}"),
        (SETTINGS, '{"hooks": {"SessionStart": [ ]}}\n'),
        (SETTINGS, json.dumps({"hooks": {"PostToolUse": [THEIR_HOOK]}, "z": 1.10}, indent=4)),
        (SETTINGS, '\ufeff{\r\n\t"permissions": {"allow": ["中文", "\\u00e9 ]}"]}\r\n}\r\n'),
        (".mcp.json", '{\n  "mcpServers": {}\n}\n'),
        (".mcp.json", '{"mcpServers":{"other":{"command":"x"}}}'),
        (".cursor/hooks.json", '{"version": 1, "hooks": {"stop": [{"command": "x"}]}}'),
        (".codex/config.toml", '# Ours.\nmodel = "x"'),
        (".codex/config.toml", '\ufeff[mcp_servers.other]\r\ncommand = "x"\r\n\r\n'),
    ],
)
def test_a_users_file_comes_back_to_the_byte(project, path, text):
    project.write(path, text)
    install(project)
    merged = project.read(path)
    assert "pensieve" in merged
    assert ("\n" in merged.replace("\r\n", "")) != ("\r\n" in text)
    (tomllib if path.endswith("toml") else json).loads(merged.removeprefix("\ufeff"))
    assert install(project).transaction is None
    uninstall(project)
    assert project.read(path) == text


@pytest.mark.parametrize("path", [".gemini/settings.json", "opencode.json"])
@pytest.mark.parametrize(
    "text",
    ['// Ours.\n{\n  "url": "a//b", /* ] */\n  "b": 1 // }\n}\n', '{"b": [1,],}', "{ // None.\n}"],
)
def test_a_file_with_comments_comes_back_to_the_byte(project, path, text):
    project.write(path, text)
    install(project)
    assert '"pensieve"' in project.read(path)
    assert install(project).transaction is None
    uninstall(project)
    assert project.read(path) == text


@given(
    document=st.dictionaries(
        st.sampled_from(["a", "hooks", 'q"]']),
        st.dictionaries(st.sampled_from(["b", "Start"]), st.lists(st.none() | st.just({"x": []}))),
    ),
    indent=st.sampled_from([None, 0, 2, "\t"]),
)
def test_adding_to_json_and_removing_are_inverses(document, indent):
    data = json.dumps(document, indent=indent).encode()
    file = JsonFile("file.json", data)
    file.add(["hooks", "Start"], [{"ours": [1]}])
    ours = document.setdefault("hooks", {}).setdefault("Start", [])
    ours.append({"ours": [1]})
    assert json.loads(file.data) == document
    file.remove(["hooks", "Start", len(ours) - 1])
    assert file.data == data


def test_what_the_user_added_since_survives_uninstall(project):
    install(project)
    settings = json.loads(project.read(SETTINGS))
    settings["hooks"]["PostToolUse"][0]["hooks"].append({"command": "format"})
    settings["hooks"]["SessionStart"][0]["hooks"][0]["timeout"] = 5
    project.write(SETTINGS, json.dumps(settings, indent=2))
    project.write(".codex/config.toml", project.read(".codex/config.toml") + "[other]\na = 1\n")
    project.write(SKILL, project.read(SKILL) + "Our own rule.\n")
    assert install(project).transaction is None

    assert "edited" in uninstall(project).result[0]
    assert json.loads(project.read(SETTINGS)) == {
        "hooks": {"PostToolUse": [{"matcher": TOOLS, "hooks": [{"command": "format"}]}]}
    }
    assert project.read(".codex/config.toml") == "[other]\na = 1\n"
    assert project.read(SKILL).endswith("Our own rule.\n")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (SKILL, "Another tool's skill.\n"),
        (".mcp.json", '{"mcpServers": {"pensieve": {"command": "npx", "args": ["other"]}}}'),
        (".codex/config.toml", 'mcp_servers = { other = { command = "x" } }\n'),
    ],
)
def test_what_is_not_ours_is_left_and_named(project, path, text):
    project.write(path, text)
    assert install(project).result[0].startswith(f"{path} was left as it is")
    uninstall(project)
    assert project.read(path) == text


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        (SETTINGS, "{\n  // A comment\n}", "settings.json:2: It is not valid JSON"),
        (SETTINGS, '{\n"hooks": []}', "settings.json:2: `hooks` is not an object"),
        (".mcp.json", "[]", "The content is not an object"),
        (".mcp.json", "{}".encode("utf-16"), "not UTF-8"),
        (".codex/config.toml", "[oops", "not valid TOML"),
    ],
)
def test_a_malformed_file_refuses_the_whole(project, path, text, cause):
    project.write(path, text)
    before = project.snapshot()
    with pytest.raises(PensieveError, match=re.escape(cause)):
        install(project)
    assert project.snapshot() == before


def test_other_choices_replace_the_earlier_ones_and_can_be_undone(project):
    install(project, "claude", command="uv run pensieve")
    assert '"uv run pensieve-hook ; exit 0"' in project.read(SETTINGS)
    install(project, "claude", command=".venv/bin/pensieve", read_only=True)
    assert project.read(SETTINGS).count("exec .venv/bin/pensieve-hook") == 7
    assert "uv run" not in project.read(SETTINGS) + project.read(SKILL)
    server = json.loads(project.read(".mcp.json"))["mcpServers"]["pensieve"]
    assert server["args"][-2:] == ["mcp", "--read-only"]
    wired = project.snapshot()
    install(project, "claude", hooks=False, mcp=False)
    assert wired.keys() - project.snapshot().keys() == {SETTINGS, ".mcp.json"}
    undo(project.project)
    assert project.snapshot() == wired


def test_a_command_typed_on_windows_keeps_its_folders(project, monkeypatch):
    monkeypatch.setattr(wiring, "os", SimpleNamespace(sep="\\"))
    install(project, "claude", command=r"C:\env\Scripts\pensieve")
    assert project.read(SETTINGS).count('"C:/env/Scripts/pensieve-hook ;') == 7
    install(project, "claude", command=r".venv\Scripts\pensieve")
    assert r'"\"$CLAUDE_PROJECT_DIR\"/.venv/Scripts/pensieve-hook ;' in project.read(SETTINGS)
    assert '"command": ".venv/Scripts/pensieve"' in project.read(".mcp.json")


def test_agents_that_share_a_skills_folder(project):
    project.write(".agents/skills/other/SKILL.md", "other")
    (project.root / ".claude").mkdir()
    (project.root / ".claude/skills").symlink_to("../.agents/skills")
    before = project.snapshot()
    install(project)
    assert project.read(SKILL) == project.read(".agents/skills/pensieve/SKILL.md")
    uninstall(project)
    assert project.snapshot() == before
    assert (project.root / ".claude/skills").is_symlink()


@pytest.mark.skipif(sys.platform == "win32", reason="there the commands need the project's root")
@pytest.mark.parametrize("environment", [".venv", "my 环境"])
def test_a_relative_command_runs_from_a_sub_folder(project, environment):
    for name in ("pensieve", "pensieve-hook"):
        project.write(f"{environment}/bin/{name}", f'#!/bin/sh\necho {name} "$@"').chmod(0o755)
    below = Folder(project.write("src/deep/a.py", "").parent)
    install_all(project, command=shlex.quote(f"{environment}/bin/pensieve"))
    for hook, server in commands(project):
        assert below.call("sh", "-c", hook).stdout == "pensieve-hook\n"
        assert below.call(*server).stdout == "pensieve mcp\n"
    assert wiring.refreshed(project.corpus()) == {}


@pytest.mark.skipif(sys.platform == "win32", reason="there the commands need the project's root")
@pytest.mark.parametrize("inside", ["", "services/my shop"])
def test_a_linked_work_tree_runs_the_main_trees_environment(project, tmp_path, inside):
    project.write(".gitignore", ".venv\n")
    project.commit()
    main = Folder(project.root / inside)
    for name in ("pensieve", "pensieve-hook"):
        main.write(f".venv/bin/{name}", f'#!/bin/sh\necho main {name} "$(pwd)"').chmod(0o755)
    main.note("maxims/a")
    install_all(main, command=".venv/bin/pensieve")
    project.commit()
    project.git("worktree", "add", tmp_path / "linked")
    linked = Folder(tmp_path / "linked" / inside)
    for hook, server in commands(linked):
        assert linked.call("sh", "-c", hook).stdout == f"main pensieve-hook {linked.root}\n"
        assert linked.call(*server).stdout == f"main pensieve {linked.root}\n"


@pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
@pytest.mark.parametrize("command", ["pensieve", "crash run pensieve", ".venv/bin/pensieve"])
def test_a_hook_that_is_missing_or_crashes_blocks_nothing(project, command):
    project.write("bin/crash", "#!/bin/sh\nexit 2").chmod(0o755)
    (project.root / "bin/sh").symlink_to("/bin/sh")
    install_all(project, command=command)
    for hook, _ in commands(project):
        result = project.call("sh", "-c", f"PATH=bin; {hook}", code=0)
        assert result.stdout == ""
        assert result.stderr == "" or command == "pensieve"


@pytest.mark.parametrize(
    ("sign", "wired"),
    [
        (".github/copilot-instructions.md", {".github/hooks/pensieve.json"}),
        ("GEMINI.md", {".gemini/settings.json"}),
        ("opencode.jsonc", {".opencode/plugins/pensieve.js", "opencode.json"}),
        (".github/workflows/ci.yml", set()),
    ],
)
def test_a_further_agent_is_wired_where_the_project_has_its_files(project, sign, wired):
    install(project)
    project.write(sign, "{}")
    assert {change.path for change in install(project).changes} - {".pensieve/state.md"} == wired


def test_a_shared_file_stays_until_its_last_agent_goes(project):
    before = project.snapshot()
    install(project, "copilot", "gemini")
    install(project, "claude")
    uninstall(project, "copilot")
    assert {".mcp.json", ".agents/skills/pensieve/SKILL.md"} <= project.snapshot().keys()
    uninstall(project, "claude")
    uninstall(project, "gemini")
    assert project.snapshot() == before


def test_a_comment_is_never_taken_out_with_our_entry(project):
    install(project, "gemini")
    path = ".gemini/settings.json"
    project.write(path, project.read(path).replace('"AfterAgent": [', '"AfterAgent": [ // Mine.'))
    with pytest.raises(PensieveError, match=r"settings.json:\d+: This comment"):
        uninstall(project)


@pytest.mark.parametrize(
    ("earlier", "typed"),
    [
        ("pensieve-hook", "pensieve"),
        ("uv run pensieve-hook || exit 1", "uv run pensieve"),
        (
            'sh -c \'cd "${CLAUDE_PROJECT_DIR:-.}"; until [ -x .venv/bin/pensieve-hook ] || '
            '[ -e .git ] || [ "$PWD" = / ]; do cd ..; done; .venv/bin/pensieve-hook\'',
            ".venv/bin/pensieve",
        ),
    ],
)
def test_an_upgrade_adds_the_hook_before_a_call_and_keeps_what_was_tuned(project, earlier, typed):
    handler = {"type": "command", "command": earlier, "timeout": 5}
    matchers = {"PostToolUse": TOOLS.removesuffix("|PowerShell"), "PostToolUseFailure": "Bash"}
    hooks = {event: [{"matcher": tools, "hooks": [handler]}] for event, tools in matchers.items()}
    project.write(SETTINGS, json.dumps({"hooks": hooks}))
    project.write(SETTINGS, wiring.refreshed(project.corpus())[SETTINGS])

    hooks = json.loads(project.read(SETTINGS))["hooks"]
    for event in ("PreToolUse", *matchers):
        assert hooks[event][0]["matcher"].endswith("Bash|PowerShell")
    assert hooks["PostToolUse"][0]["hooks"][0]["timeout"] == 5
    assert SETTINGS not in [each.path for each in install(project, "claude", command=typed).changes]


def test_an_upgrade_lets_the_server_of_a_linked_work_tree_start(project):
    install(project, "claude", command=".venv/bin/pensieve")
    today = json.loads(project.read(".mcp.json"))
    climb = 'until [ -x .venv/bin/pensieve ] || [ -e .git ] || [ "$PWD" = / ]; do cd ..; done'
    arguments = ["-c", f'{climb}; exec .venv/bin/pensieve "$@"', "pensieve", "mcp"]
    server = {"command": "sh", "args": arguments}
    project.write(".mcp.json", json.dumps({"mcpServers": {"pensieve": server}}))
    assert json.loads(wiring.refreshed(project.corpus())[".mcp.json"]) == today


def test_the_advice_says_what_codex_needs_approved(project):
    assert "`/hooks`" in project.run("agents", "install", "--agent", "codex").stdout
    assert "Codex" not in project.run("agents", "install", "--agent", "claude").stdout


def test_cursor_gets_a_rule_only_if_it_has_no_skill_to_read(project):
    install(project, "cursor")
    assert "alwaysApply: false" in project.read(RULE)
    install(project, "codex")
    install(project, "cursor")
    assert not (project.root / RULE).exists()
    assert "Cursor has no skill now" in uninstall(project, "codex").result[0]


@pytest.mark.parametrize("command", ["pensieve", ".venv/bin/pensieve"])
def test_an_earlier_install_becomes_todays(project, command):
    install(project, command=command)
    today = project.snapshot()
    uninstall(project)
    fixture = REPOSITORY / "tests/agents/earlier_install.json"
    for path, text in json.loads(fixture.read_text("utf-8"))[command].items():
        project.write(path, text)
    project.write(SKILL, today[SKILL])
    project.write(RULE, today[SKILL])

    files = wiring.refreshed(project.corpus())

    assert files[RULE] is None
    for client in map(wiring.WIRINGS.get, ("claude", "codex", "cursor")):
        for path in (client.hooks_file, client.server_file):
            parse = tomllib.loads if path.endswith(".toml") else json.loads
            upgraded = files.get(path) or project.read(path).encode()
            assert parse(upgraded.decode()) == parse(today[path].decode())


def test_an_upgrade_adds_no_hook_where_there_was_none(project):
    install(project, "claude", hooks=False)
    project.write(".codex/hooks.json", "{broken")
    assert wiring.refreshed(project.corpus()) == {}


def test_the_skill_is_valid_and_its_commands_work(project):
    install(project, "claude")
    project.write("src/auth.py", "LIFETIME = 3600\n")
    project.commit()
    project.write("src/auth.py", "LIFETIME = 60\n")
    skill = as_typed_here(project.read(SKILL))
    fields = yaml.safe_load(skill.split("---\n")[1])
    assert (fields["name"], len(fields["description"]) <= 1024) == ("pensieve", True)

    commands = re.findall(r'(?m)(?:^echo "(.+)" \| |^|\| `)pensieve ([^`\n]+)', skill)
    used = {command.split()[0] for _, command in commands}
    seven = {"init", "upgrade", "migrate", "doctor", "self-improve", "refine", "sync-instructions"}
    assert seven | {"recall"} <= used
    for stdin, command in commands:
        # An upgrade would replace the very code under test.
        words = shlex.split(command) + ["--help"] * (command == "upgrade")
        if stdin:
            project.run(*words, stdin=stdin)
        else:
            result = CliRunner().invoke(pensieve, ["-C", str(project.root), *words])
            assert result.exit_code == 0, f"{command}\n{result.output}"
