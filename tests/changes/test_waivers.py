"""However a branch lets a breach pass, its reviewer is told."""

import pytest

from pensieve_docs.changes import compare
from pensieve_docs.changes.comment import render_comment
from pensieve_docs.changes.diff import render_text
from tests.changes.test_preview import everything_in, preview
from tests.support import FAKE_TOKEN

KEY = "maxims/no-eval"
GUARDS = "[{forbid: 'eval', in: [src]}]"
EXCEPTING = "[{forbid: 'eval', in: [src], except: src/a*}]"
ALLOWED = "eval(a)  # pensieve:allow no-eval: it was always so\n"
WAYS = {
    "baseline": lambda repo: repo.run("doctor", "--write-baseline"),
    "rule off": lambda repo: repo.write(".pensieve/config.toml", '[rules]\nGUARD-001 = "off"\n'),
    "guard removed": lambda repo: repo.note(KEY),
    "guard removed, with its note": lambda repo: repo.git("rm", f".pensieve/{KEY}.md"),
    "guard removed, by a successor": lambda repo: repo.note("maxims/new", supersedes=f"[{KEY}]"),
    "guard narrowed": lambda repo: repo.note(KEY, guards=GUARDS.replace("src", "src/old.py")),
    "guard narrowed, by `except`": lambda repo: repo.note(KEY, guards=EXCEPTING),
    "guard narrowed, in its pattern": lambda repo: repo.note(KEY, guards=GUARDS.replace("l", "ls")),
}


@pytest.fixture
def guarded(repo):
    repo.note(KEY, guards=GUARDS)
    repo.write("src/old.py", ALLOWED)
    repo.write("src/a.py", "x = 1\n")
    start_branch(repo)
    return repo


def start_branch(repo):
    repo.git("branch", "--force", "main", repo.commit())


def waived(repo, head=None):
    rows = compare(repo.project, "main", head).as_json()["waived"]
    return [(row["key"], f"{row['path']}:{row['line']}", row["by"], row["reason"]) for row in rows]


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("way", WAYS)
def test_each_way_to_waive_a_new_or_an_old_breach(guarded, way, is_old):
    guarded.write("src/a.py", "x = 1\neval(x)\n")
    if is_old:
        start_branch(guarded)
    assert waived(guarded) == []
    WAYS[way](guarded)
    guarded.commit()
    expected = [(KEY, "src/a.py:2", way.partition(",")[0], None)]
    assert waived(guarded, "HEAD" if is_old else None) == expected
    assert f"`src/a.py:2` breaks `{KEY}`, but" in render_comment(compare(guarded.project, "main"))


def test_an_allow_comment_stands_with_its_reason_below_the_broken_guards(guarded):
    reason = f"<b>@team</b> signs with {FAKE_TOKEN}"
    guarded.write("src/a.py", f"# pensieve:allow no-eval: {reason}\neval(x)\n\neval(y)\n")
    [(*place, said)] = waived(guarded)
    assert place == [KEY, "src/a.py:2", "allow"]
    assert said.startswith("<b>@team</b> signs with")

    comparison = compare(guarded.project, "main")
    page = preview(guarded, "main").read("changes/index.html")
    assert "`<b>@team</b> signs" in render_comment(comparison)
    assert "&lt;b&gt;@team" in page
    for shown in (render_comment(comparison), render_text(comparison), page):
        assert shown.index("a.py:4") < shown.index("a.py:2") < shown.index("Decisions that govern")
        assert FAKE_TOKEN not in shown


def test_what_the_base_already_lets_pass_is_not_waived_again(guarded):
    guarded.write("src/a.py", "eval(x)\n")
    guarded.run("doctor", "--write-baseline")
    start_branch(guarded)
    guarded.git("mv", "src/old.py", "src/older.py")
    guarded.git("mv", "src/a.py", "src/b.py")
    guarded.run("doctor", "--write-baseline")
    assert waived(guarded) == []
    guarded.git("rm", "--force", "src/older.py")
    guarded.write("src/old.py", ALLOWED + "\n" + ALLOWED)
    assert waived(guarded) == [(KEY, "src/old.py:3", "allow", "it was always so")]


def test_a_guard_that_moves_with_its_note_waives_nothing(guarded):
    guarded.git("mv", f".pensieve/{KEY}.md", ".pensieve/maxims/never-eval.md")
    guarded.write("src/old.py", ALLOWED.replace("no-eval", "never-eval"))
    assert waived(guarded) == []


def test_a_withheld_note_s_key_is_left_out(guarded):
    guarded.note(KEY, guards=GUARDS, publish="false")
    start_branch(guarded)
    comments = ["no-eval: trusted input", "no-eval: see no-eval"]
    guarded.write("src/a.py", "".join(f"eval(x)  # pensieve:allow {each}\n" for each in comments))
    site = preview(guarded, "main")
    comment = render_comment(compare(guarded.project, "main"))
    for shown in (comment, site.read("changes/index.html")):
        assert shown.index("a.py:1") < shown.index("trusted input") < shown.index("a.py:2")
    assert "no-eval" not in comment + everything_in(site)


def test_a_file_that_the_branch_hides_from_a_guard_is_a_new_finding(guarded):
    guarded.write("src/a.py", "eval(x)\n".encode("utf-16-le"))
    comparison = compare(guarded.project, "main")
    assert [each.code for each in comparison.new_findings] == ["GUARD-002"]
    assert comparison.report.status == "FAIL"
