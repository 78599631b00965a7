import pytest

from pensieve_docs.guards import changes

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


def places(breaches):
    return [(breach.guard.kind, breach.path, breach.line) for breach in breaches]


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
    assert places(changes.in_diff(project.corpus(), diff)) == expected
    project.git("reset", "--hard")
    assert places(changes.in_diff(project.corpus(), diff)) == expected


def test_a_diff_that_was_written_by_hand(project):
    diff = "My plan:\r\n--- a/src/other.py\r\n+++ b/src/other.py\r\n@@ -7,9 +7,9 @@\r\n+eval(x)\r\n"
    assert places(changes.in_diff(project.corpus(), diff)) == [("forbid_code", "src/other.py", 7)]
    assert changes.in_diff(project.corpus(), "I plan to call eval(x) in src/other.py") == []


def test_removing_or_moving_a_breach_adds_none(project):
    project.git("mv", "src/缓存.py", "src/cache.py")
    assert changes.in_diff(project.corpus(), project.git("diff", "--cached", "-M")) == []
    project.git("rm", "--force", "src/cache.py")
    assert changes.in_diff(project.corpus(), project.git("diff", "--cached")) == []


def test_only_the_breaches_that_the_earlier_tree_lacked(project):
    before = project.corpus()
    after = before.with_changes({"src/缓存.py": None, "src/cache.py": NEW.encode()})
    added = changes.between(before, after, ["src/cache.py"], {"src/cache.py": "src/缓存.py"})
    assert places(added) == [("forbid_code", "src/cache.py", 14)]


def test_a_rename_can_make_a_file_forbidden(guarded):
    folder = guarded.folder
    guarded.guard({"forbid_file": "**/*.js", "in": "src"})
    folder.write("src/a.ts", "let a = 1\n")
    folder.commit()
    folder.git("mv", "src/a.ts", "src/a.js")
    added = changes.in_diff(folder.corpus(), folder.git("diff", "--cached", "-M"))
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
    assert places(changes.in_diff(corpus, diff)) == [("forbid_code", "src/缓存.py", 14)]
