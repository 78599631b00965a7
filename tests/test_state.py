"""What came with a clone in `.state/` is neither believed nor acted on."""

import json
import os
import shutil
import sqlite3
import struct
import sys
import time
from contextlib import closing

import pytest

from pensieve_docs.agents.hooks import conversation
from pensieve_docs.system import state
from pensieve_docs.system.roots import Roots


def use_every_database(folder):
    folder.run("buffer", "set", "k", "1")
    folder.run("recall", "quokka")
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "quokka wombat"}
    hook = sys.executable, "-m", "pensieve_docs.agents.hook"
    assert folder.call(*hook, stdin=json.dumps(event | {"cwd": str(folder.root)})).stderr == ""


def databases(folder):
    files = filter(os.path.isfile, folder.root.rglob("*"))
    return [file for file in files if file.read_bytes().startswith(b"SQLite format 3\0")]


def journal_that_deletes(file):
    name, magic = bytes(file), bytes.fromhex("d9d505f920a163d7")
    return magic.ljust(516, b"\0") + name + struct.pack(">II", len(name), sum(name)) + magic


def test_such_a_journal_makes_sqlite_itself_delete_a_file(folder):
    outside = folder.write("../outside.txt", "Mine")
    for _ in range(2):
        with closing(sqlite3.connect(folder.root / "plain")) as database:
            database.execute("CREATE TABLE IF NOT EXISTS t (a)")
        folder.write("plain-journal", journal_that_deletes(outside))
    assert not outside.exists()


@pytest.mark.parametrize("through_symlink", [False, True])
def test_a_planted_journal_deletes_nothing(folder, through_symlink):
    folder.note("maxims/a", "Quokka wombat.")
    folder.commit()
    use_every_database(folder)
    outside = folder.write("../outside.txt", "Mine")
    journal = folder.write("journal", journal_that_deletes(outside))
    found = databases(folder)
    for database in found:
        (os.symlink if through_symlink else shutil.copy)(journal, f"{database}-journal")
    use_every_database(folder)
    assert (len(found), outside.read_text()) == (5, "Mine")


def test_a_cache_is_kept_only_in_its_own_file_and_version(tmp_path):
    def rows_after_adding_one(name, version):
        def create(database):
            database.execute("CREATE TABLE t (a)")

        with closing(state.open_cache(tmp_path / name, version, create)) as database:
            database.execute("INSERT INTO t VALUES (1)")
            return len(database.execute("SELECT * FROM t").fetchall())

    assert [rows_after_adding_one("ours", "1") for _ in range(2)] == [1, 2]
    shutil.copy(tmp_path / "ours", tmp_path / "copy")
    assert state.read_cache(tmp_path / "copy", "1") is None
    assert (rows_after_adding_one("copy", "1"), rows_after_adding_one("ours", "2")) == (1, 1)


def test_a_replacement_that_fails_leaves_the_old_file_and_no_other(tmp_path):
    state.replace(tmp_path / "file", [b"old"])
    with pytest.raises(TypeError):
        state.replace(tmp_path / "file", [b"new", None])
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_a_jump_of_the_clock_spares_the_latest_conversations(folder, monkeypatch):
    folder.note("maxims/a")
    roots = Roots.find(str(folder.root))
    for number in range(102):
        file = folder.write(f".pensieve/.state/conversations/v1/{number}", "")
        os.utime(file, (time.time() + number,) * 2)
    monkeypatch.setattr(time, "time", lambda: 2**33)
    conversation.delete_old(roots)
    assert sorted(int(each.name) for each in file.parent.iterdir()) == list(range(2, 102))
