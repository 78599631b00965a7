import os

import pytest

from pensieve_docs import git

POEM = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def committed(folder):
    files = {"a.txt": "a", "b.txt": POEM, "c.txt": POEM * 3, "image.bin": "\0a", "other.bin": "\0b"}
    for path, text in files.items():
        folder.write(f"app/{path}", text)
    folder.write("outside.txt", "a")
    folder.commit()
    return folder


def listed(changes):
    return [(change.status[0], change.path, change.old_path) for change in changes]


def test_a_touched_file_has_not_changed_and_the_index_is_left_alone(committed):
    app = committed.root / "app"
    for name in ("a.txt", "image.bin"):
        os.utime(app / name, (1, 1))
    for path in ("app/b.txt", "app/other.bin", "app/new.txt", "outside.txt"):
        committed.write(path, "\0new")
    index = (committed.root / ".git/index").read_bytes()

    expected = [("M", "b.txt", ""), ("M", "other.bin", ""), ("A", "new.txt", "")]
    assert listed(git.changes_since(app)) == expected
    assert git.uncommitted(app).changed == {"b.txt", "other.bin"}
    assert git.staged_changes(app) == []
    assert (committed.root / ".git/index").read_bytes() == index


def test_the_users_diff_settings_change_no_answer(committed):
    app = committed.root / "app"
    for old, new, text in (("b", "d", POEM), ("c", "e", POEM * 3)):
        committed.git("mv", f"app/{old}.txt", f"app/{new}.txt")
        committed.write(f"app/{new}.txt", text + "more\n")
    committed.commit()
    committed.write(".git/order", "*e.txt\n")
    settings = {"renames": "false", "renameLimit": "1", "relative": "true", "external": "false"}
    for name, value in (settings | {"orderFile": committed.root / ".git/order"}).items():
        committed.git("config", f"diff.{name}", value)

    expected = [("R", "d.txt", "b.txt"), ("R", "e.txt", "c.txt")]
    assert listed(git.changes_between(app, "HEAD~", "HEAD")) == expected
    assert listed(git.changes_since(app, "HEAD~")) == expected
    assert listed(next(git.read_log(app)).changes) == expected


def test_changes_before_the_first_commit(folder):
    folder.git("init")
    folder.write("staged", "a")
    folder.git("add", "staged")
    folder.write("untracked", "b")
    assert listed(git.staged_changes(folder.root)) == [("A", "staged", "")]
    assert listed(git.changes_since(folder.root)) == [("A", "staged", ""), ("A", "untracked", "")]


def test_a_tracked_file_is_not_ignored_though_a_rule_names_it(committed):
    committed.write(".gitignore", "*.bin\n")
    decomposed = "app/cafe\u0301.bin"
    committed.write(decomposed, "a")
    paths = [decomposed, "app/image.bin", "app/absent.bin", "app/a.txt"]
    assert git.ignored_among(committed.root, paths) == {decomposed}
    assert git.matching_ignore_rules(committed.root, paths[1:]) == set(paths[1:3])


def test_nothing_is_read_outside_a_repository(tmp_path):
    with git.Objects(tmp_path) as objects:
        assert objects.read_many(["HEAD:a"] * 3) == [None] * 3
