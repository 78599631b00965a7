"""`pensieve rule`, and what the other commands make of its note."""

import pytest

RULE = ("rule", "Use pnpm", "--because", "npm ignores our lock")


@pytest.fixture(autouse=True)
def project(folder):
    folder.write("README.md", "Avoid `npm i`.\n\n```\n$ npm install\n```\n")
    folder.write("src/a.pb.go", "TODO\n")
    folder.note("knowledge/a", "A fact.")
    folder.commit()


def test_it_needs_no_link_or_section_and_shows_what_it_matches(folder):
    kinds = ["--forbid-command", "npm {i,install}", "--forbid-edit", "**/*.pb.go", "--once"]
    kinds += ["--require-command", "make", "--before", "finish", "--forbid", "TODO", "--in", "src"]
    printed = folder.run(*RULE, *kinds).stdout
    assert "refuses `npm i`, `npm install`. The project itself gives" in printed
    assert "that command at README.md:4." in printed
    assert "refuses edits of `**/*.pb.go`. It covers 1 file today." in printed
    assert "refuses the end of a turn after an edit, until `make` has passed" in printed
    assert "is broken at src/a.pb.go:1" in printed
    assert "findings" not in printed
    key = printed.split()[1]
    assert "unchanged" in folder.run(*RULE, *kinds).stdout
    caused = folder.json("refine", "promote", key)["findings"]
    assert {finding["code"] for finding in caused} <= {"GUARD-001"}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ([], "nothing to enforce"),
        (["--forbid-command", "a && b"], "not one command"),
        (["--require-command", "make"], "no `before`"),
        (["--forbid-command", "a", "--before", "b"], "no `require_command`"),
        (["--forbid-command", "a", "--in", "src"], "no effect"),
        (["--forbid", "a", "--once"], "refuses no action"),
        (["--forbid", "("], "expression"),
    ],
)
def test_a_rule_that_cannot_work_is_not_written(folder, options, said):
    before = folder.snapshot()
    result = folder.run(*RULE, *options, code=None)
    assert result.returncode
    assert said in result.stderr
    assert folder.snapshot() == before


def test_check_and_diff(folder):
    options = "--forbid-command", "npm", "--except", "npm view", "--long-term"
    (written,) = folder.json(*RULE, *options)["written"]
    (result,) = folder.json("check", "--command", "cd web && npm i")["results"]
    assert result["key"] == written["key"]
    assert "> Use pnpm: npm ignores our lock." in result["refusal"]
    assert "breaks no rule" in folder.run("check", "--command", "npm view a").stdout
    folder.commit()
    folder.write(written["path"], folder.read(written["path"]).replace("npm view", "npm *"))
    assert "decision rewritten" in folder.run("diff", "HEAD").stdout.lower()


def test_the_page_shows_the_rules(folder):
    kinds = "--forbid-command", "npm", "--require-command", "make", "--before", "git commit"
    (written,) = folder.json(*RULE, *kinds, "--long-term")["written"]
    folder.run("build", "--out", "out", "--fail-on", "never")
    page = folder.read(f"out/{written['key']}/index.html")
    assert "Agents may not run <code>npm</code>." in page
    assert "<code>make</code> must pass before <code>git commit</code>." in page
