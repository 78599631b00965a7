import json
import os
import re
import shlex
import sys
import tomllib
from functools import partial
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest
import yaml
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from pensieve_docs.agents import install as wiring
from pensieve_docs.agents.install.json_file import JsonFile
from pensieve_docs.cli.root import pensieve
from pensieve_docs.errors import PensieveError
from pensieve_docs.tools import init
from pensieve_docs.tools.apply import apply
from pensieve_docs.tools.undo import undo
from tests.support import as_typed_here

SKILL = ".claude/skills/pensieve/SKILL.md"
SETTINGS = ".claude/settings.json"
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


def test_install_wires_all_three_and_uninstall_leaves_no_trace(project):
    before, names = project.snapshot(), set(project.root.iterdir())
    assert len(project.json("agents", "install")["changed"]) == 9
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
    assert "Maxims" in project.call(*shlex.split(group["hooks"][0]["command"]), stdin=event).stdout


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
        "hooks": {
            "PostToolUse": [{"matcher": "Edit|MultiEdit|Write", "hooks": [{"command": "format"}]}]
        }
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
    assert '"uv run pensieve-hook || exit 1"' in project.read(SETTINGS)
    install(project, "claude", command=".venv/bin/pensieve", read_only=True)
    assert project.read(SETTINGS).count(r"\"$CLAUDE_PROJECT_DIR\"/.venv/bin/pensieve-hook") == 2
    assert "uv run" not in project.read(SETTINGS) + project.read(SKILL)
    server = json.loads(project.read(".mcp.json"))["mcpServers"]["pensieve"]
    assert server == {"command": ".venv/bin/pensieve", "args": ["mcp", "--read-only"]}
    wired = project.snapshot()
    install(project, "claude", hooks=False, mcp=False)
    assert wired.keys() - project.snapshot().keys() == {SETTINGS, ".mcp.json"}
    undo(project.project)
    assert project.snapshot() == wired


def test_a_command_typed_on_windows_keeps_its_folders(project, monkeypatch):
    monkeypatch.setattr(wiring, "os", SimpleNamespace(sep="\\"))
    monkeypatch.setattr(wiring, "PurePath", PureWindowsPath)
    install(project, "claude", command=r"C:\env\Scripts\pensieve")
    assert project.read(SETTINGS).count('"C:/env/Scripts/pensieve-hook"') == 2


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


def test_without_the_sdk_no_server_is_configured(project, monkeypatch):
    monkeypatch.setattr(wiring, "find_spec", lambda _: None)
    assert "`mcp` extra" in install(project).result[0]
    assert not (project.root / ".mcp.json").exists()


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
