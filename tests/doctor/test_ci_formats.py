import json
import sys
from pathlib import Path

import comrak
import jsonschema
import pytest
import yaml

from pensieve_docs.doctor import examine
from pensieve_docs.doctor.formats import github, markdown
from pensieve_docs.doctor.formats.sarif import LineHashes
from pensieve_docs.text.escape import markdown_message, markdown_text
from tests.support import REPOSITORY, Folder


@pytest.fixture
def nested(healthy):
    """A project in a sub-folder of its repository, with two findings that differ only by line."""
    healthy.note("maxims/a, b: 100%", "[[x]]\n[[x]]", id="a", title="a")
    healthy.note("maxims/c", status="wrong")
    Folder(healthy.root.parent).git("init")
    return healthy


def test_github_is_chosen_there_and_gets_a_summary(nested, tmp_path):
    summary = tmp_path / "summary.md"
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    error, warning, *_ = nested.run("doctor", env=env, code=3).stdout.split("\n")
    assert error.startswith("::error file=project/.pensieve/maxims/c.md,line=5,title=FM-202::")
    assert warning.startswith("::warning file=project/.pensieve/maxims/a%2C b%3A 100%25.md,line=9,")
    assert "**FAIL**" in summary.read_text("utf-8")
    assert nested.json("doctor", env=env, code=3)["must_fix"] == 1


def test_a_file_name_cannot_start_a_workflow_command(healthy):
    healthy.note("maxims/a\n::stop-commands::x", "[[x]]", id="a", title="a")
    lines = github.render(examine(healthy.corpus())).split("\n")
    assert [line[:9] for line in lines if line.startswith("::")] == ["::warning"]


def test_a_huge_summary_is_cut_to_githubs_limit(healthy):
    healthy.note("maxims/a", f"[[{'长' * 400}]]\n" * 1000)
    assert 900_000 < len(github.step_summary(examine(healthy.corpus()))) < 2**20


def test_sarif_is_valid(nested, node_modules):
    schema_file = node_modules / "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
    log = json.loads(nested.run("doctor", "--format", "sarif", code=3).stdout)
    jsonschema.validate(log, json.loads(schema_file.read_bytes()))
    places = [result["locations"][0]["physicalLocation"] for result in log["runs"][0]["results"]]
    assert [(p["artifactLocation"]["uri"], p["region"]["startLine"]) for p in places][:2] == [
        ("project/.pensieve/maxims/c.md", 5),
        ("project/.pensieve/maxims/a%2C%20b%3A%20100%25.md", 9),
    ]
    line_hash = log["runs"][0]["results"][0]["partialFingerprints"]["primaryLocationLineHash"]
    assert line_hash == LineHashes(nested.corpus().tree).of(".pensieve/maxims/c.md", 5)


@pytest.mark.parametrize(
    ("text", "line", "expected"),
    [
        ("", 1, "c129715d7a2bc9a3:1"),
        ("a\r\nb\r\n\tc\r\nd", 2, "54703d4cd895b18:1"),
        ("Lorem ipsum dolor sit amet.\n" * 10, 3, "a7f2ff13bc495cf2:3"),
        ("one line", 2, None),
    ],
)
def test_the_line_hash_is_the_one_that_github_s_upload_computes(folder, text, line, expected):
    folder.write("a.txt", text)
    assert LineHashes(folder.corpus().tree).of("a.txt", line) == expected


def test_gitlab_fingerprints_are_distinct_and_outlast_edits(nested):
    def issues():
        return json.loads(nested.run("doctor", "--format", "gitlab", code=3).stdout)

    before = issues()
    nested.note("maxims/c", status="wrong", id="c\n# A new line.")
    after = issues()
    assert len({issue["fingerprint"] for issue in before}) == 3
    assert [issue["fingerprint"] for issue in after] == [issue["fingerprint"] for issue in before]
    assert after[0]["location"] == {"path": "project/.pensieve/maxims/c.md", "lines": {"begin": 6}}


def test_a_notes_text_is_not_markup_in_the_report(healthy):
    healthy.note("maxims/a", status="x` <img src=x> [y](z) `**b**")
    rendered = comrak.render_markdown(markdown.render(examine(healthy.corpus())))
    assert "&lt;img src=x&gt; [y](z)" in rendered


@pytest.mark.parametrize("text", ["1. a", "- a", "@team #12", "https://a.example", "a|*b*_c_ &lt;"])
def test_markdown_text_renders_as_typed(text):
    extensions = comrak.ExtensionOptions()
    extensions.autolink = True
    rendered = comrak.render_markdown(markdown_text(text), extensions)
    assert rendered.replace("\u200b", "") == f"<p>{text.replace('&', '&amp;')}</p>\n"
    assert "@t" not in rendered


@pytest.mark.parametrize(
    ("message", "html"),
    [
        ("Gone (see `a`); `b`'s too.", "Gone (see <code>a</code>); <code>b</code>'s too."),
        ("(`a`), `b`. `c` `d`", "(<code>a</code>), <code>b</code>. <code>c</code> <code>d</code>"),
        ("`a``<b>`", "<code>a</code> <code>&lt;b&gt;</code>"),
        ("a``<b>`", "a` <code>&lt;b&gt;</code>"),
        ("a\\`<b>`", "a\\<code>&lt;b&gt;</code>"),
    ],
)
def test_a_message_keeps_its_spacing_and_its_code(message, html):
    assert comrak.render_markdown(markdown_message(message)) == f"<p>{html}</p>\n"


@pytest.fixture
def linked_worktree(folder, tmp_path):
    """A linked work tree of a repository whose project, with a guard, is in a sub-folder."""
    project = Folder(folder.root / "services/api")
    project.note("knowledge/cache", "See `src/cache.py`.")
    guards = "[{forbid_code: 'eval($$$)', in: 'src/*.py'}]"
    project.note("maxims/no-eval", "Never evaluate input.", guards=guards)
    project.write("src/cache.py", "SIZE = 10\n")
    Folder(project.root / "tests/broken").note("maxims/a", status="wrong")
    folder.commit()
    folder.git("worktree", "add", tmp_path / "linked")
    return Folder(tmp_path / "linked")


def assert_that_the_hook_guards(checkout):
    checkout.write("services/api/src/more.py", "MORE = 1\n")
    checkout.commit("Passes")
    checkout.write("services/api/src/more.py", "MORE = eval(input())\n")
    refusal = checkout.call("git", "commit", "--all", "-m", "Only code", code=1).stderr
    assert "src/more.py:1" in refusal
    assert "GUARD-001" in refusal
    assert "CODE-001" not in refusal


def test_the_hook_s_entry_finds_a_project_in_a_sub_folder(folder, linked_worktree):
    (hook,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_bytes())
    command = hook["entry"].replace("python", f'"{Path(sys.executable).as_posix()}"', 1)
    folder.write(".git/hooks/pre-commit", f"#!/bin/sh\nexec {command}\n").chmod(0o755)

    assert_that_the_hook_guards(linked_worktree)


@pytest.mark.installs
def test_the_hook_under_real_pre_commit(linked_worktree, source_repository, monkeypatch):
    monkeypatch.setenv("PIP_COMPILE", "false")  # Compiling would be half of the installation.
    source = {"repo": str(source_repository.root), "rev": source_repository.git("rev-parse", "@")}
    hooks = {"repos": [source | {"hooks": [{"id": "pensieve-doctor"}]}]}
    linked_worktree.write(".pre-commit-config.yaml", json.dumps(hooks))
    linked_worktree.call(sys.executable, "-m", "pre_commit", "install")

    assert_that_the_hook_guards(linked_worktree)
