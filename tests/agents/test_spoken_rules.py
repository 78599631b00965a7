"""The prompt hook notices a rule when it is spoken, and says once how it can be kept."""

import pytest

from pensieve_docs.agents.hooks.spoken_rules import states_rule
from pensieve_docs.text.budget import tokens

RULE = "No! Never mock the zeppelin in tests. Remember that."


@pytest.mark.parametrize(
    "prompt",
    [
        RULE,
        "From now on, squash before merging",
        "Fix the import, and please always run `make lint` first.",
        "Don’t add dependencies in this repo",
        "How many times do I have to say it? Tabs.",
        "Every migration must have a way back.",
        "以后不要手动改锁文件。",
        "禁止在循环里查询数据库",
        "```\n" + "log line\n" * 5000 + "```\nNever log whole requests.",
    ],
    ids=lambda prompt: prompt[:30],
)
def test_a_lasting_rule_is_noticed(prompt):
    assert states_rule(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "The callback never fires, and always returns null.",
        "Never mind, it works.",
        "Should we always retry here?",
        "Never retry, for now.",
        "Don't touch the tests.",
        'The banner should read "Never share your password".',
        "Explain this:\n```\nNever call this twice.\n```\n> Always lock first.",
        "登录以后不要跳转到首页",
        "请解释一下这个项目",
    ],
)
def test_a_report_a_question_a_quotation_or_an_order_for_now_is_not(prompt):
    assert not states_rule(prompt)


@pytest.fixture
def project(folder):
    folder.note("knowledge/retries", "The gateway retries once.")
    folder.commit()
    return folder


def test_it_is_said_once_and_nothing_is_written_or_stored(project, agent):
    before = project.snapshot()
    assert agent.told("UserPromptSubmit", prompt="Fix the zeppelin.") is None
    hint = agent.told("UserPromptSubmit", prompt=RULE)
    assert "pensieve rule`" in hint
    assert "meant to last" in hint
    assert tokens(hint) <= 60
    agent.told("SessionStart", source="compact")
    assert agent.told("UserPromptSubmit", prompt="Always sign your commits.") is None
    assert agent.but(session_id="two").told("UserPromptSubmit", prompt=RULE) == hint
    assert project.snapshot() == before
    files = [file for file in project.root.rglob("*") if file.is_file()]
    assert any("conversations" in file.parts for file in files)
    assert not any(b"zeppelin" in file.read_bytes() for file in files)


def test_it_is_not_said_to_one_who_knows_or_has_turned_it_off(project, agent):
    project.write(".pensieve/config.toml", "[hooks]\ncapture = false\n")
    assert agent.told("UserPromptSubmit", prompt=RULE) is None
    project.write(".pensieve/config.toml", "")
    agent.told("SessionStart", source="startup")
    assert agent.told("UserPromptSubmit", prompt=f"{RULE} Use pensieve rule.") is None
    assert agent.told("UserPromptSubmit", prompt=RULE)
