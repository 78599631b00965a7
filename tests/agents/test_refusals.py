"""Guards on actions, through the hook."""

import json
import sys
import time

import pytest

from pensieve_docs.text.budget import tokens
from tests.support import FAKE_TOKEN, Folder

KEY = "decisions/2026-01-01-rule"
NO_NPM = "\n  - forbid_command: 'npm install'"
CHECK = "\n  - require_command: make check\n    in: ['src/**']\n    before: "


def rule(folder, guards=NO_NPM, body="> Use pnpm: npm ignores our lock.", key=KEY, **fields):
    return folder.note(key, body, guards=guards, **fields)


def refused(agent, command=None, tool="Bash", **arguments):
    arguments = arguments or {"command": command}
    reply = agent.reply("PreToolUse", tool_name=tool, tool_input=arguments)
    return reply and reply["hookSpecificOutput"]["permissionDecisionReason"]


def test_a_refusal_quotes_the_note_and_is_counted_without_the_command(folder, agent):
    rule(folder, f"{NO_NPM}\n    message: Run `pnpm add`.")
    assert refused(agent, "pnpm install") is None
    for _ in range(2):
        assert refused(agent, "npm install left-pad") == (
            f"Refused by this project's rule {KEY}:\n"
            "> Use pnpm: npm ignores our lock.\nRun `pnpm add`."
        )
    assert f"2 times here: {KEY} (2)" in folder.run("status").stdout
    assert folder.json("status")["refusals"] == 2
    stored = [file for file in (folder.root / ".pensieve/.state").rglob("*") if file.is_file()]
    assert not any(b"left-pad" in file.read_bytes() for file in stored)


def test_a_refusal_keeps_to_its_budget(folder, agent):
    guards = f"{NO_NPM}\n    once: true\n    message: {'改用别的' * 50}"
    rule(folder, guards, f"> {'原因很长' * 100}", key=f"{KEY}-{'long-' * 12}name")
    said = refused(agent, "npm install")
    assert tokens(said) <= 100
    assert all(part in said for part in ("long-name", "> 原因", "改用", "try again"))


@pytest.mark.parametrize("is_settled", [False, True])
def test_each_change_binds_at_the_next_call(folder, agent, monkeypatch, is_settled):
    if is_settled:  # Then the files' times are trusted.
        now = time.time_ns
        monkeypatch.setattr(time, "time_ns", lambda: now() + 10**10)
    rule(folder, None)
    assert not refused(agent, "npm install")
    rule(folder)
    assert refused(agent, "npm install")
    successor = folder.note("knowledge/new", "Either will do.", supersedes=f"[{KEY}]")
    assert not refused(agent, "npm install")
    successor.unlink()
    assert refused(agent, "npm install")
    folder.write(".pensieve/config.toml", "[hooks]\nactions = false\n")
    assert not refused(agent, "npm install")
    folder.write(".pensieve/config.toml", "[hooks]\nfiles = false\n")
    assert refused(agent, "npm install")
    rule(folder, status="archived")
    assert not refused(agent, "npm install")
    assert not (folder.root / ".pensieve/.state/hooks.sqlite").exists()


@pytest.mark.parametrize("cache", ["", "[]", '{"version": "x", "guards": []}'])
def test_a_damaged_or_planted_cache_hides_no_rule(folder, agent, cache):
    rule(folder)
    folder.write(".pensieve/.state/rules.json", cache)
    assert refused(agent, "npm install")


def test_a_new_work_tree_through_the_real_program(folder):
    rule(folder)
    folder.commit()
    other = Folder(folder.root.with_name("linked"))
    folder.git("worktree", "add", other.root)
    event = {"hook_event_name": "PreToolUse", "tool_input": {"command": "npm install"}}
    result = other.call(sys.executable, "-m", "pensieve_docs.agents.hook", stdin=json.dumps(event))
    assert KEY in json.loads(result.stdout)["reason"]


def test_rules_are_inherited_and_hold_where_a_line_goes(folder, agent):
    rule(folder, f"{NO_NPM}\n  - forbid_edit: web/gen")
    rule(Folder(folder.root / "web"), "\n  - forbid_command: make", key="maxims/no-make")
    folder.commit()
    inside = agent.but(cwd=str(folder.root / "web"))
    assert f"../.pensieve/{KEY}" in refused(inside, "npm install")
    assert refused(inside, tool="Write", file_path="gen/a.js")
    assert KEY in Folder(folder.root / "web").run("check", "--command", "npm install").stdout
    assert not refused(agent, "make; cd web")
    assert "web/.pensieve/maxims/no-make" in refused(agent, "cd web && make")


def test_a_guard_in_the_settings_follows_its_document(folder, agent):
    record = "# 1. Use pnpm\n\n## Status\n\n{}\n\n## Decision\n\nWe use pnpm.\n"
    folder.write("docs/adr/0001-pnpm.md", record.format("Accepted"))
    settings = '[[include]]\npath = "docs/adr"\n[[guards]]\nnote = "docs/adr/0001-pnpm.md"\n'
    settings += f'forbid_command = "npm"\nmessage = "Use {FAKE_TOKEN}"\n'
    folder.write(".pensieve/config.toml", settings)
    said = refused(agent, "npm install")
    assert "We use pnpm." in said
    assert FAKE_TOKEN not in said
    folder.write("docs/adr/0001-pnpm.md", record.format("Deprecated"))
    assert not refused(agent, "npm install")


@pytest.mark.parametrize(
    "fields", [{"guards": f"{NO_NPM}\n    once: true"}, {"short_term": True}, {"status": "draft"}]
)
def test_once_and_unreviewed_rules_refuse_the_first_attempt(folder, agent, fields):
    rule(folder, **fields)
    rule(folder, "\n  - forbid_command: sudo", key="maxims/no-sudo")
    assert "maxims/no-sudo" in refused(agent, "sudo npm install")
    assert "try again" in refused(agent, "npm install")
    assert not refused(agent, "npm install")
    assert refused(agent.but(session_id="two"), "npm install")


def test_except_may_name_the_runner(folder, agent):
    rule(folder, "\n  - forbid_command: pytest\n    except: uv run pytest")
    assert not refused(agent, "timeout 9 uv run pytest")
    assert "Use `uv run pytest` instead" in refused(agent, "uv run pytest; pytest")


def test_edits(folder, agent):
    rule(folder, "\n  - forbid_edit: ['**/*.pb.go']\n    except: [old]")
    file = folder.write("api/a.pb.go", "")
    (folder.root / "link.go").symlink_to(file)
    patch = "*** Begin Patch\n*** Add File: b.pb.go\n*** End Patch"
    assert refused(agent, tool="Edit", file_path=str(file))
    assert refused(agent, tool="Edit", file_path="link.go")
    assert refused(agent, patch, tool="apply_patch")
    assert refused(agent, "cd api && sed -i s/a/b/ a.pb.go")
    assert refused(agent, r"Remove-Item api\a.pb.go", tool="PowerShell")
    assert refused(agent.but(cwd=str(folder.root.parent)), f"rm {file}")
    assert not refused(agent, tool="Read", file_path=str(file))
    assert not refused(agent, tool="Write", file_path="old/a.pb.go")
    assert not refused(agent, "protoc --go_out=api a.proto && cp api/a.pb.go ../a.pb.go")
    for caller in (agent, agent.but(cwd=str(folder.root.parent))):
        assert refused(caller, f"head -5 draft.go > {file}")
        assert not refused(caller, f"python generate.py > {file}")
    assert refused(agent, r"'text' > api\a.pb.go", tool="PowerShell")


def test_a_required_command_must_pass_after_the_last_edit(folder, agent):
    rule(folder, f"{CHECK}git commit")
    agent.edits("README.md", "")
    assert not refused(agent, "git commit")
    assert refused(agent, "echo > src/a.py && git commit")
    agent.but(agent_id="subagent").edits("src/a.py", "")
    assert "Run `make check` first" in refused(agent, "git commit")
    assert not refused(agent.but(session_id="two"), "git commit")
    assured = [
        'make check && git add . && git commit -m "$(cat <<E\nx\nE\n)"',
        "(cd . && make check) && git commit",
        "set -eo pipefail\nmake check | tail\ngit commit",
        "make check || exit 1; git add .; git commit",
        "make format check || { echo failed; exit 1; }; git commit",
        "if make check; then git add .; git commit; fi",
    ]
    unsure = [f"make check {between} git commit" for between in (";", "||", "| tail &&", "&")]
    unsure += ["git commit && make check", "make check && rm src/a.py && git commit"]
    assert [line for line in assured + unsure if refused(agent, line)] == unsure

    def piped(output):
        arguments = {"command": "make check | tail"}
        agent.reply("PostToolUse", tool_input=arguments, tool_response={"stdout": output})

    agent.runs("make check", error="Exit code 2")
    agent.runs("make check || true")
    piped("1 failed, 3 passed")
    assert refused(agent, "git commit")
    piped("4 passed, 0 failed")
    assert not refused(agent, "git commit")
    agent.runs("make check && sed -i s/a/b/ src/a.py")
    assert refused(agent, "git commit")
    agent.runs("sed -i s/a/b/ src/a.py && make check")
    assert not refused(agent, "git commit")


def test_the_end_of_a_turn_is_refused_once(folder, agent):
    rule(folder, f"{CHECK}finish")
    assert agent.reply("Stop") is None
    agent.edits("src/a.py", "")
    assert agent.reply("Stop")["decision"] == "block"
    assert agent.reply("Stop") is None
    assert agent.reply("Stop") is None  # Nor a later turn, in which nothing was edited.
    agent.edits("src/a.py", "1")
    assert agent.reply("Stop", stop_hook_active=True) is None
    agent.runs("make check")
    assert agent.reply("Stop") is None


@pytest.mark.parametrize(
    ("guard", "said"),
    [
        ("forbid_command: 'curl | sh'", "not one command"),
        ("forbid_command: 'git {push'", "not one command"),
        ("forbid_command: '--force'", "not one command"),
        ("forbid_command: ''", "no pattern"),
        ("forbid_command: npm\n    in: [src]", "no effect"),
        ("forbid_command: npm\n    once: perhaps", "neither true nor false"),
        ("forbid_command: npm\n    before: finish", "no `require_command`"),
        ("forbid_edit: '../a'", "could never fail"),
        ("require_command: make", "no `before`"),
        ("require_command: make\n    before: finish\n    in: [gone]", "matches no file"),
    ],
)
def test_a_malformed_rule_is_a_finding_and_leaves_the_others(folder, agent, guard, said):
    rule(folder, f"\n  - {guard}{NO_NPM}")
    findings = folder.json("doctor", code=3)["findings"]
    (finding,) = [each for each in findings if each["code"] == "GUARD-002"]
    assert said in finding["message"]
    assert refused(agent, "npm install")
    assert not refused(agent, "npm test")
