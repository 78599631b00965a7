import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import timedelta

import pytest

from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve import Buffer, ConflictError, Journal
from pensieve_docs.evolve import buffer as module
from pensieve_docs.store.checkout import own_buffer
from tests.support import FAKE_TOKEN, REPOSITORY


@pytest.fixture
def buffer(folder):
    return Buffer(folder.root)


def days_later(monkeypatch, days):
    then = time.time() + days * 86_400
    monkeypatch.setattr(time, "time", lambda: then)


def nested(depth):
    return [nested(depth - 1)] if depth else 0


@pytest.mark.parametrize("value", [None, False, 0, 2**70, "", "文字 \0", [1.5, {"a": None}]])
def test_a_value_reads_back(buffer, value):
    buffer.set("k", value)
    assert buffer.get("k", "absent") == value


def test_a_key_has_a_version_accesses_and_times(buffer):
    first = buffer.set("cafe\u0301", 1)
    buffer.get("café")
    second = buffer.set("café", 2)
    item = buffer.item("café")
    assert (first.version, first.accessed, item.version, item.accesses) == (1, None, 2, 2)
    assert first.created == item.created < second.updated < item.accessed
    assert buffer.items()[0].accesses == buffer.stats().accesses == 2


def test_compare_and_set(buffer):
    buffer.set("k", "first", expect=0)
    with pytest.raises(ConflictError, match="version 1, not 0"):
        buffer.set("k", "lost", expect=0)
    with pytest.raises(ConflictError):
        buffer.delete("k", expect=2)
    assert buffer.get("k") == "first"
    assert buffer.delete("k", expect=1)
    assert not buffer.delete("k")


def test_keys_expire_after_seven_days(buffer, monkeypatch):
    buffer.set("usual", 1)
    buffer.set("short", 1, ttl=timedelta(hours=1))
    buffer.set("kept", 1, ttl=None)
    days_later(monkeypatch, 6.9)
    assert [item.key for item in buffer.items()] == ["kept", "usual"]
    assert (buffer.stats().keys, buffer.stats().expired) == (2, 1)
    assert buffer.cleanup() == 1
    days_later(monkeypatch, 0.2)
    assert buffer.get("usual") is None
    assert (buffer.stats().keys, buffer.stats().expired) == (1, 1)
    assert buffer.set("usual", 2, expect=0).version == 1


def test_keys_come_back_when_a_clock_that_jumped_does(folder, buffer):
    buffer.set("plan", 1)
    journal = Journal(folder.root)
    journal.begin("t", "x")
    journal.abort("t")
    with pytest.MonkeyPatch.context() as patch:
        days_later(patch, 400)
        assert buffer.get("plan") is None
        buffer.set("other", 1)
        buffer.delete("other")
    assert (buffer.get("plan"), journal.begin("t", "x").resumed) == (1, True)


def test_an_expired_key_makes_way_only_when_its_room_is_needed(buffer, monkeypatch):
    monkeypatch.setattr(module, "MAX_KEYS", 2)
    buffer.set("short", 1, ttl=timedelta(hours=1))
    buffer.set("long", 1)
    with pytest.MonkeyPatch.context() as patch:
        days_later(patch, 400)
        buffer.set("new", 1)
    assert [item.key for item in buffer.items()] == ["long", "new"]


def test_processes_lose_no_update_and_a_kill_loses_no_set(folder, buffer):
    buffer.set("count", 0)
    script = """if True:
        import sys
        from pensieve_docs.evolve import Buffer, ConflictError
        buffer, done = Buffer(), 0
        while done < 20:
            item = buffer.item("count")
            try:
                buffer.set("count", item.value + 1, expect=item.version)
                done += 1
            except ConflictError:
                pass
        print("done", flush=True)
        sys.stdin.read()
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": folder.root}
    for child in [subprocess.Popen([sys.executable, "-c", script], **pipes) for _ in range(3)]:
        with child:
            assert child.stdout.readline().strip() == b"done"
            child.kill()
    assert buffer.get("count") == 60


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ({"log": f"first line\n{FAKE_TOKEN}"}, "credential"),
        ({"password": "Zq81mKd04Lw7" + "Tn3Rb6Vc9Hs2Jf"}, "credential"),
        (float("nan"), "not JSON"),
        ({1, 2}, "not JSON"),
        ("\udcff", "not UTF-8"),
        (nested(65), "nested"),
        (["x" * 2**20], "larger than"),
    ],
)
def test_refused_values(buffer, value, cause):
    with pytest.raises(PensieveError, match=cause) as refusal:
        buffer.set("k", value)
    assert FAKE_TOKEN not in str(refusal.value)
    assert buffer.items() == []


def test_a_full_buffer_refuses_and_drops_nothing(buffer, monkeypatch):
    monkeypatch.setattr(module, "MAX_BYTES", 20)
    buffer.set("k", "small")
    with pytest.raises(PensieveError, match="full"):
        buffer.set("k", "x" * 30)
    assert (buffer.item("k").value, buffer.item("k").version) == ("small", 1)


def test_reading_creates_nothing(folder, buffer):
    assert (buffer.get("k"), buffer.items(), buffer.cleanup()) == (None, [], 0)
    assert not (folder.root / ".pensieve/.state").exists()


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        (None, "damaged"),
        ("UPDATE item SET created = 'yesterday'", "damaged"),
        ("PRAGMA user_version = 2", "newer release"),
        ("CREATE TRIGGER t AFTER INSERT ON item BEGIN DELETE FROM item; END", "not ours"),
    ],
)
def test_a_file_that_we_cannot_use_is_left_alone(folder, buffer, statement, cause):
    buffer.set("k", 1)
    file = own_buffer(folder.project)
    if statement:
        with closing(sqlite3.connect(file)) as database:
            database.executescript(statement)
    else:
        file.write_text("not a database" * 50)
    before = file.read_bytes()
    with pytest.raises(PensieveError, match=cause):
        buffer.set("k", 2)
    assert file.read_bytes() == before


def test_the_first_format_opens(folder, buffer):
    buffer.set("k", 1)
    first = REPOSITORY / "tests/fixtures/v1/buffer/buffer.sqlite"
    own_buffer(folder.project).write_bytes(first.read_bytes())
    item = buffer.item("plan")
    assert (item.value, item.version, item.expires) == ({"next": "审查"}, 2, None)


def test_the_commands(folder):
    assert folder.json("buffer", "set", "k", "-", stdin='\ufeff{"a": 1}\r\n')["version"] == 1
    assert folder.run("buffer", "get", "k").stdout == '{"a": 1}\n'
    assert "not valid JSON" in folder.run("buffer", "set", "k", "words", code=1).stderr
    assert "version 1, not 5" in folder.run("buffer", "set", "k", "2", "--expect", 5, code=1).stderr
    assert folder.json("buffer", "set", "n", "-1", "--ttl", "never")["expires"] is None
    assert folder.json("buffer", "delete", "k")["deleted"]
    assert folder.run("buffer", "list").stdout.split()[-5:] == ["n", "1", "0", "never", "-1"]
    assert folder.json("buffer", "cleanup") == {"removed": 0}
    assert "1 of 10,000 keys" in folder.run("buffer", "stats").stdout
