"""Repositories that are out of the ordinary, and the layer that talks to git."""

from datetime import date
from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pensieve_docs import git
from pensieve_docs.doctor import examine
from pensieve_docs.staleness import Scan, last_changes
from pensieve_docs.text import globs
from tests.staleness.helpers import AUTH, KEY, reasons, rename_function, subjects
from tests.support import Folder


@pytest.fixture
def stale(project):
    project.note(KEY, "`verify_token` checks it.")
    project.commit()
    rename_function(project)
    project.commit()
    return project


def test_the_project_may_be_a_folder_of_the_repository(folder):
    inner = Folder(folder.root / "packages/app")
    inner.write("src/auth.rs", AUTH)
    inner.write("src/db.rs", "db")
    folder.write("src/auth.rs", AUTH)
    inner.note(KEY, "`src/auth.rs`, `packages/app/src/db.rs` and `verify_token`")
    folder.commit()
    folder.git("rm", "packages/app/src/db.rs")
    rename_function(inner)
    for _ in ("uncommitted", "committed"):
        assert subjects(inner) == ["src/db.rs", "verify_token"]
        folder.commit()
    assert list(last_changes(inner.corpus())) == [KEY]


def test_without_git_it_says_so_but_only_if_code_is_cited(folder):
    folder.note(KEY, "Prose, e.g. about example.com and/or `a.b`.")
    assert examine(folder.corpus()).unchecked == []
    folder.note(KEY, "`src/auth.rs`")
    [reason] = examine(folder.corpus()).unchecked
    assert "no git history" in reason
    assert last_changes(folder.corpus()) == {}


def test_a_shallow_clone_admits_its_gap_until_it_is_deepened(stale, tmp_path):
    stale.git("clone", "--depth=1", stale.root.as_uri(), tmp_path / "clone")
    clone = Folder(tmp_path / "clone")
    assert "shallow" in Scan(clone.corpus()).freshness().unchecked
    assert (subjects(clone), last_changes(clone.corpus())) == ([], {})
    clone.git("fetch", "--unshallow")
    assert subjects(clone) == ["verify_token"]
    assert not Scan(clone.corpus()).freshness().unchecked


def test_a_partial_clone_is_not_made_to_download_its_history(stale, tmp_path):
    stale.git("config", "uploadpack.allowFilter", "true")
    stale.git("clone", "--filter=blob:none", stale.root.as_uri(), tmp_path / "clone")
    clone = Folder(tmp_path / "clone")
    before = clone.git("count-objects", "-v")
    assert "partial clone" in Scan(clone.corpus()).freshness().unchecked
    assert clone.git("count-objects", "-v") == before


@pytest.mark.parametrize("other_names", [0, 20])  # Few are found by `git grep`, many by reading.
def test_a_sparse_checkout_is_judged_like_a_whole_one(project, other_names):
    project.write("src/db.rs", "fn open_pool() {}")
    others = " ".join(f"other_name{number}" for number in range(other_names))
    project.note(KEY, f"`verify_token` calls `open_pool`. {others}")
    project.commit()
    project.git("mv", "src/db.rs", "src/pool.rs")
    project.write("src/pool.rs", "pub fn open_pool() {}")
    rename_function(project)
    project.commit()
    project.git("sparse-checkout", "set", ".pensieve")
    [reason] = reasons(project)
    assert (reason.subject, reason.renamed_to) == ("verify_token", "check_token")
    assert [each.name for each in Scan(project.corpus()).unknown_names()] == ["verify_token"]


def test_a_sparse_partial_clone_calls_no_name_unknown_and_downloads_nothing(stale, tmp_path):
    stale.git("config", "uploadpack.allowFilter", "true")
    stale.git("clone", "--filter=blob:none", "--sparse", stale.root.as_uri(), tmp_path / "clone")
    clone = Folder(tmp_path / "clone")
    clone.git("sparse-checkout", "set", ".pensieve")
    clone.note(KEY, "`check_token` checks it.")
    before = clone.git("count-objects", "-v")
    assert (subjects(clone), Scan(clone.corpus()).unknown_names()) == ([], [])
    assert clone.git("count-objects", "-v") == before
    clone.git("sparse-checkout", "disable")
    assert Scan(clone.corpus()).unknown_names() == []


@pytest.mark.parametrize(
    ("old", "new"),
    [("third_party/a.rs", "src/a.rs"), ("vendor/a.rs", "vendor/b.rs"), ("dist/a.rs", "net/a.rs")],
)
def test_borrowed_code_is_followed_when_it_changes_as_it_moves(folder, old, new):
    folder.write(old, AUTH)
    folder.note(KEY, f"See `{old}`.")
    folder.commit()
    (folder.root / old).unlink()
    folder.write(new, f"{AUTH}// Ours now.\n")
    folder.commit()
    assert [reason.renamed_to for reason in reasons(folder)] == [new]


def test_a_mirror_that_lacks_a_large_file_is_still_read(stale):
    stale.write("data/a.csv", "1\n" * 99)
    stale.commit()
    blob = stale.git("rev-parse", "HEAD:data/a.csv")
    stale.git("mv", "data/a.csv", "data/b.csv")
    stale.write("data/b.csv", "1\n" * 98)
    stale.commit()
    missing = stale.root / ".git/objects" / blob[:2] / blob[2:]
    missing.chmod(0o644)
    missing.unlink()
    assert subjects(stale) == ["verify_token"]


def test_a_repository_that_git_distrusts_is_named_as_such(project, monkeypatch):
    project.note(KEY, "`src/auth.rs`")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "safe.directory" in Scan(project.corpus()).freshness().unchecked


def test_a_hook_in_a_linked_worktree_reads_the_right_tree(folder, tmp_path):
    inner = Folder(folder.root / "app")
    inner.write("src/auth.rs", AUTH)
    inner.note(KEY, "`verify_token` is in `src/auth.rs`.")
    folder.commit()
    folder.git("worktree", "add", "-b", "side", tmp_path / "linked")
    linked = Folder(tmp_path / "linked/app")
    rename_function(linked)
    # What git sets for a pre-commit hook there.
    own = linked.git("rev-parse", "--absolute-git-dir")
    in_hook = {"GIT_DIR": own, "GIT_INDEX_FILE": f"{own}/index", "GIT_PREFIX": "app/"}

    for env in (in_hook, None):  # The second run would show a poisoned cache.
        findings = linked.json("doctor", env=env)["findings"]
        assert [each["subject"] for each in findings if "CODE" in each["code"]] == ["verify_token"]


def test_a_work_tree_that_only_the_variables_locate_is_still_found(stale, tmp_path, monkeypatch):
    (stale.root / ".git").rename(tmp_path / "elsewhere")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("GIT_WORK_TREE", str(stale.project.root))
    assert subjects(stale) == ["verify_token"]


def test_judging_leaves_the_index_as_it_was(stale):
    stale.write("src/auth.rs", stale.read("src/auth.rs"))
    index = (stale.root / ".git/index").read_bytes()
    assert subjects(stale) == ["verify_token"]
    assert (stale.root / ".git/index").read_bytes() == index


def test_who_changed_a_note_last(project, monkeypatch):
    project.note(KEY)
    project.commit()
    project.note("knowledge/笔记 one")
    monkeypatch.setenv("GIT_AUTHOR_NAME", "张三")
    sha = project.commit(when="2026-03-01T23:30:00-08:00")
    changes = last_changes(project.corpus())
    last = changes["knowledge/笔记 one"]
    assert (last.sha, last.author, last.date) == (sha, "张三", date(2026, 3, 1))
    assert changes[KEY].author == "Test"


def test_no_message_or_name_confuses_the_log_reader(project):
    project.git("mv", "src/auth.rs", "src/登录 a.rs")
    project.commit(":100644 100644 0 0 M\n\nA body.")
    project.git("commit", "--allow-empty", "--allow-empty-message", "--message", "")
    empty, moved, first = git.read_log(project.root, "HEAD")
    assert (empty.message, empty.changes, empty.parents) == ("", [], [moved.sha])
    assert moved.message == ":100644 100644 0 0 M\n\nA body."
    assert [change[:3] for change in moved.changes] == [("R100", "src/登录 a.rs", "src/auth.rs")]
    assert [change[:2] for change in first.changes] == [("A", "src/auth.rs")]


def test_reading_goes_on_after_an_object_that_is_absent_or_too_large(project):
    project.write("small", "1")
    project.commit()
    names = ["HEAD:src/auth.rs", "HEAD:small", "HEAD:absent 12", "HEAD:src", "HEAD:small"]
    with git.Objects(project.root) as objects:
        assert objects.read_many(names, 99) == [None, b"1", None, None, b"1"]


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("src", "src/a/b.rs", True),
        ("src", "src2/b.rs", False),
        ("src/*", "src/a/b.rs", True),
        ("src/*.rs", "src/a/b.rs", False),
        ("src/**/*.rs", "src/b.rs", True),
        ("**/test_*.py", "a/b/test_c.py", True),
        ("v[0-9]/[!a].c", "v1/b.c", True),
        ("[z-a]", "m", False),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("**/" * 50 + "x", "a/" * 50 + "y", False),
        ("*a" * 50 + "b", "a" * 200, False),
    ],
)
def test_what_a_pattern_covers(pattern, path, expected):
    assert globs.covers(pattern, path) is expected


NAMES = st.text("ab", min_size=1, max_size=3)
PARTS = st.just("**") | st.lists(st.sampled_from(["a", "b", "*", "?", "[!a]"]), min_size=1).map(
    "".join
)


@given(st.lists(PARTS, min_size=1, max_size=4), st.lists(NAMES, min_size=1, max_size=4))
def test_globs_agree_with_a_plain_recursive_reading(parts, names):
    def covers(parts, names):
        if not parts:
            return True
        if parts[0] == "**":
            return any(covers(parts[1:], names[skip:]) for skip in range(len(names) + 1))
        return bool(names) and fnmatchcase(names[0], parts[0]) and covers(parts[1:], names[1:])

    pattern, path = "/".join(parts), "/".join(names)
    expected = [path] if covers(parts, names) else []
    assert globs.covered(pattern, [path]) == list(globs.matching(pattern, [path])) == expected
