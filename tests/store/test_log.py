import shutil
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pensieve_docs import store
from pensieve_docs.doctor import examine
from pensieve_docs.errors import PensieveError
from pensieve_docs.store import Kind, checkout, compaction, log, record
from pensieve_docs.store.transaction import STREAM, Header
from pensieve_docs.tools.admin.undo import undo
from tests.store.faults import commit, kept, recover, segments
from tests.support import REPOSITORY


def statuses(folder):
    return [each.status for each in store.history(folder.project).transactions]


def test_a_transaction_is_begin_data_commit(folder):
    id_ = commit(folder, {"a.md": b"a", "b.md": b"b"})
    records = list(checkout.own_log(folder.project).forward())
    assert store.last_transaction(folder.project) == id_
    assert [(each.stream, each.id, each.kind) for each in records] == [
        ("log", "", "CHECKPOINT"),
        *(("files", id_, kind) for kind in ("BEGIN", "DATA", "DATA", "COMMIT")),
    ]


def test_a_record_torn_at_any_byte_is_dropped(folder):
    commit(folder, {"a.md": b"a"})
    (segment,) = segments(folder)
    whole = segment.read_bytes()
    for length in range(whole.rindex(b"\n", 0, -1) + 2, len(whole), 7):
        segment.write_bytes(whole[:length])
        assert "torn" in recover(folder)
        assert (statuses(folder), folder.read("a.md"), kept(folder)) == (["committed"], "a", set())


@pytest.mark.parametrize("line", range(7))
def test_damage_is_reported_and_kept_aside(folder, line):
    commit(folder, {"a.md": b"a"})
    commit(folder, {"b.md": b"b"})
    (segment,) = segments(folder)
    lines = segment.read_bytes().splitlines(keepends=True)
    lines[line] = lines[line].replace(b"time", b"tame")
    segment.write_bytes(b"".join(lines))
    assert store.history(folder.project).damage == [(segment, line + 1)]
    assert examine(folder.corpus()).next_step == "wal recover"

    with store.writer(folder.project) as writer:
        writer.repair()
    assert f"line {line + 1} of {segment.name}" in writer.notices[-1]
    assert [copy.startswith(b"".join(lines)) for copy in kept(folder)] == [True]
    assert folder.snapshot() == {"a.md": b"a", "b.md": b"b"}
    assert store.history(folder.project).damage == []
    assert examine(folder.corpus()).next_step != "wal recover"
    assert statuses(folder) == ["committed"] * (2 if line in (0, 6) else 1)


def test_a_segment_of_noise_does_not_stop_the_next_write(folder):
    commit(folder, {"a.md": b"a"})
    segments(folder)[0].write_bytes(bytes(range(256)) * 40)
    assert "damaged" in recover(folder)
    commit(folder, {"b.md": b"b"})
    assert statuses(folder) == ["committed"]


def test_a_log_from_a_newer_release_is_left_alone(folder):
    commit(folder, {"a.md": b"a"})
    body = b'{"version":3}'
    segments(folder)[0].write_bytes(b"%08x %b\n" % (zlib.crc32(body), body))
    with pytest.raises(PensieveError, match="newer release"):
        recover(folder)


@pytest.mark.parametrize("path", ["../outside.md", ".git/config", "link/outside.md"])
def test_whatever_the_log_says_writes_stay_in_the_project(folder, path):
    (folder.root / "link").symlink_to(folder.root.parent)
    target = folder.write(path, "theirs")
    step = {"path": path, "before": {"data": b"planted"}, "after": {"data": b"theirs"}}
    with store.writer(folder.project) as writer:
        for id_, kinds in ("ended", [Kind.COMMIT]), ("open", []):
            writer.append(STREAM, id_, Kind.BEGIN, Header("test", 1))
            writer.append(STREAM, id_, Kind.DATA, step)
            for kind in kinds:
                writer.append(STREAM, id_, kind)
    recover(folder)
    with pytest.raises(PensieveError, match="Nothing was undone"):
        undo(folder.project, "ended")
    assert target.read_text() == "theirs"


def test_segments_rotate(folder, monkeypatch):
    monkeypatch.setattr(log, "SEGMENT_BYTES", 500)
    for number in range(5):
        commit(folder, {"a.md": b"%d" % number * 500})
    assert len(segments(folder)) >= 5
    assert statuses(folder) == ["committed"] * 5
    assert folder.json("wal", "compact") == {"kept": 15, "dropped": 0}
    assert len(segments(folder)) == 1
    assert statuses(folder) == ["committed"] * 5


def test_compaction_comes_by_itself_and_leaves_100_transactions_to_undo(folder):
    ids = [commit(folder, {f"{number}.md": b"x"}) for number in range(335)]
    assert len(statuses(folder)) == 101
    undo(folder.project, ids[-100])
    assert not (folder.root / "235.md").exists()


def test_compaction_keeps_open_runs_whole_and_summaries_of_the_rest(folder, monkeypatch):
    monkeypatch.setattr(compaction, "SUMMARIES_KEPT", 2)
    with store.writer(folder.project) as writer:
        writer.append("task", "open", Kind.BEGIN, "goal")
        for id_, end in ("old", Kind.COMMIT), ("good", Kind.COMMIT), ("again", Kind.ABORT):
            writer.append("task", id_, Kind.BEGIN)
            writer.append("task", id_, Kind.DATA, "step")
            writer.append("task", id_, end, "summary")
        writer.append("task", "again", Kind.BEGIN, "retry")
        writer.append("task", "open", Kind.DATA, "step")
        writer.compact()
        assert [each.kind for each in writer.newest_first("task", "again")] == ["BEGIN", "ABORT"]
        for id_, kinds in ("again", ["BEGIN"]), ("open", ["DATA", "BEGIN"]), ("good", []):
            assert [r.kind for r in writer.newest_first("task", id_, summaries=False)] == kinds
    commit(folder, {"a.md": b"an open run blocks nobody"})
    assert [(each.id, each.read(str)) for each in store.records(folder.project, "task")] == [
        ("open", "goal"),
        ("good", "summary"),
        ("again", "summary"),
        ("again", "retry"),
        ("open", "step"),
    ]


def test_a_write_decodes_only_the_end_of_the_log(folder, monkeypatch):
    with store.writer(folder.project) as writer:
        for number in range(200):
            writer.append("task", "long", Kind.DATA, number)
    decoded = []
    monkeypatch.setattr(log, "decode", lambda line: decoded.append(line) or record.decode(line))
    commit(folder, {"a.md": b"a"})
    assert 0 < len(decoded) < 10


@given(
    lines=st.lists(
        st.tuples(st.sampled_from([b"", b"x", b"key"]), st.integers(0, 9000)), max_size=8
    ),
    holding=st.sampled_from([b"", b"key"]),
)
def test_reading_backward_agrees_with_reading_forward(tmp_path_factory, lines, holding):
    lines = [word + b"." * length + word + b"\n" for word, length in lines]
    file = tmp_path_factory.getbasetemp() / "lines"
    file.write_bytes(b"".join(lines))
    expected = [line for line in reversed(lines) if holding in line]
    assert list(log._lines_backward(file, holding)) == expected


@given(st.binary() | st.text('{}[]":,1version').map(str.encode))
def test_any_bytes_under_a_right_checksum_are_damage_and_no_crash(body):
    assert record.decode(b"%08x %b\n" % (zlib.crc32(body), body)) is None


@pytest.mark.parametrize("compacted", [False, True])
@pytest.mark.parametrize("version", ["v1", "v2"])
def test_a_log_of_each_format_opens(folder, version, compacted):
    recover(folder)
    (own,) = folder.project.state_root.glob("wal/*/")
    shutil.copytree(REPOSITORY / f"tests/fixtures/{version}/log", own, dirs_exist_ok=True)
    folder.write("a.md", "new\n")
    if compacted:
        folder.run("wal", "compact")
    assert [each.read(dict) for each in store.records(folder.project, "example")] == [{"n": 1}]
    undo(folder.project)
    assert folder.snapshot() == {"a.md": b"old\n"}
