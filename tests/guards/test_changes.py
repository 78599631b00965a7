import pytest

from pensieve_docs.guards import declared, diff_check
from pensieve_docs.recall import check

OLD = "import a\neval(old)\n" + "\n" * 10 + "def f():\n    return 1\n"
NEW = OLD.replace("return 1", "return eval(new)")


@pytest.fixture
def project(guarded):
    guarded.guard(
        {"forbid_code": "eval($$$)", "in": "**/*.py"},
        {"require": "^import a", "in": "src/*.py"},
        {"forbid_file": "**/yarn.lock"},
    )
    guarded.folder.write("src/缓存.py", OLD)
    guarded.folder.commit()
    return guarded.folder


def in_diff(corpus, diff):
    verdict = diff_check.in_diff(corpus, declared.binding(corpus).guards, diff)
    assert verdict.unread == []
    return verdict.breaches


def places(breaches):
    found = [(breach.guard.kind, breach.path, breach.line) for breach in breaches]
    return sorted(found, key=lambda place: (place[1], place[0]))


@pytest.mark.parametrize("context", ["-U0", "-U3"])
def test_a_diff_breaks_the_same_guards_before_and_after_it_is_applied(project, context):
    project.write("src/缓存.py", NEW.replace("import a\n", ""))
    project.write("web/yarn.lock", "")
    project.git("add", "--all")
    diff = project.git("diff", "--cached", context)
    expected = [
        ("forbid_code", "src/缓存.py", 13),
        ("require", "src/缓存.py", 1),
        ("forbid_file", "web/yarn.lock", 1),
    ]
    assert places(in_diff(project.corpus(), diff)) == expected
    project.git("reset", "--hard")
    assert places(in_diff(project.corpus(), diff)) == expected


def test_a_diff_that_was_written_by_hand(project):
    diff = "My plan:\r\n--- a/src/other.py\r\n+++ b/src/other.py\r\n@@ -7,9 +7,9 @@\r\n+eval(x)\r\n"
    assert places(in_diff(project.corpus(), diff)) == [("forbid_code", "src/other.py", 7)]
    assert in_diff(project.corpus(), "I plan to call eval(x) in src/other.py") == []


def test_removing_or_moving_a_breach_adds_none(project):
    project.git("mv", "src/缓存.py", "src/cache.py")
    assert in_diff(project.corpus(), project.git("diff", "--cached", "-M")) == []
    project.git("rm", "--force", "src/cache.py")
    assert in_diff(project.corpus(), project.git("diff", "--cached")) == []


@pytest.mark.parametrize(
    "command",
    [
        "-c color.ui=always diff --cached",
        "-c color.ui=always -c diff.colorMoved=zebra -c diff.wsErrorHighlight=all diff --cached",
        "-c diff.mnemonicPrefix=true diff HEAD",
        "-c diff.noprefix=true diff --cached",
        "-c core.quotePath=false -c diff.suppressBlankEmpty=true diff --cached",
        "diff --cached --src-prefix=old/tree/ --dst-prefix=new/",
        "diff --cached --line-prefix=>>",
        "diff --cached --word-diff",
        "diff --cached --color-words",
        "diff --cached --binary --patch-with-stat",
    ],
)
def test_a_diff_as_the_user_s_settings_decorate_it(guarded, command):
    folder = guarded.folder
    names = ["c/a.py", "c/a b/c d.py", 'c/say "hi".py', "c/缓存.py", "c/back\\slash.py"]
    guarded.guard({"forbid": "^eval", "in": "c/**"}, {"forbid_file": "c/*.lock"})
    for name in names:
        folder.write(name, "\ufeffa = 1\n\nb = 2\n")
    folder.write("c/wide.ps1", "eval(old)\n".encode("utf-16"))
    folder.commit()
    for name in names:
        folder.write(name, "\ufeffa = 1\n\neval(b)\n")
    folder.write("c/wide.ps1", "eval(old)\n\neval(new)\n".encode("utf-16"))
    folder.write("c/e mpty.lock", "")
    folder.git("add", "--all")
    diff = folder.git(*command.split())
    expected = {(name, 3) for name in [*names, "c/wide.ps1"]} | {("c/e mpty.lock", 1)}
    assert {(each.path, each.line) for each in in_diff(folder.corpus(), diff)} == expected


def test_check_reads_a_coloured_diff_that_was_made_in_a_subfolder(project, monkeypatch):
    project.write("src/缓存.py", NEW)
    diff = project.git("-C", "src", "-c", "diff.relative=true", "diff", "--color")
    monkeypatch.chdir(project.root / "src")
    assert "src/缓存.py" in check(project.corpus(), diff).as_text()
    assert places(in_diff(project.corpus(), diff)) == [("forbid_code", "src/缓存.py", 14)]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_check_reads_a_diff_that_is_not_utf8(project, encoding):
    diff = "--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+eval('é')\n"
    project.write("change.diff", diff.encode(encoding))
    assert "new.py:1" in project.run("check", "change.diff").stdout


@pytest.mark.parametrize("command", ["format-patch --stdout -1", "log --graph --patch -1"])
def test_a_patch_with_its_commit(project, command):
    project.write("src/缓存.py", NEW.replace("import a\n", ""))
    project.commit()
    found = in_diff(project.corpus(), project.git(*command.split()))
    assert sorted(each.guard.kind for each in found) == ["forbid_code", "require"]


def test_check_says_what_it_could_not_check(project):
    diff = "diff --git a/a.py b/a.py\nindex 1234567..89abcde\nBinary files a/a.py and b/a.py differ"
    assert "A guard cannot read `a.py`" in project.run("check", "--text", diff).stdout


def test_a_rename_can_make_a_file_forbidden(guarded):
    folder = guarded.folder
    guarded.guard({"forbid_file": "**/*.js", "in": "src"})
    folder.write("src/a.ts", "let a = 1\n")
    folder.commit()
    folder.git("mv", "src/a.ts", "src/a.js")
    added = in_diff(folder.corpus(), folder.git("diff", "--cached", "-M"))
    assert places(added) == [("forbid_file", "src/a.js", 1)]


@pytest.mark.parametrize("paths", ["--no-relative", "--relative"])
def test_a_diff_of_a_project_in_a_folder_of_the_repository(project, paths):
    (project.root / "svc").mkdir()
    project.git("mv", ".pensieve", "src", "svc")
    project.commit()
    project.write("svc/src/缓存.py", NEW)
    project.write("tools/outside.py", "eval(x)\n")
    project.git("add", "--all")
    diff = project.git("-C", "svc", "diff", "--cached", paths)
    corpus = type(project)(project.root / "svc").corpus()
    assert places(in_diff(corpus, diff)) == [("forbid_code", "src/缓存.py", 14)]
