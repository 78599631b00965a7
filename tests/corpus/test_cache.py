"""A warm read gives what a cold one would, whatever has happened to the files or the cache."""

import os
import random
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from time import time_ns

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.corpus.cache import Cache, code_version
from pensieve_docs.corpus.tree import DiskTree
from pensieve_docs.doctor import examine
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import state
from tests.support import Folder, note_text

PATHS = (".pensieve/maxims/a.md", ".pensieve/maxims/b.md", "docs/c.md")
trusts_times = pytest.mark.skipif(sys.platform == "win32", reason="every file is read there")


class CoarseDisk:
    """Real files, dated by a clock that ticks only when told to, as on FAT."""

    def __init__(self, folder, patch):
        self.folder = folder
        self.now = 10 * state.TICK_NANOSECONDS
        self.times = {}
        real_signature = DiskTree.signature

        def signature(tree, path):
            real = real_signature(tree, path)
            return real and (real[0], *self.times[path], real[3])

        patch.setattr(DiskTree, "signature", signature)
        patch.setattr(Cache, "file_system_time", lambda _: self.now)

    def write(self, path, title, *, set_back=False):
        self.folder.write(path, note_text("maxims/x", "[[a]] [[c]]", title=title))
        modified = self.times[path][0] if set_back and path in self.times else self.now
        self.times[path] = modified, self.now


def seen(project):
    corpus = Corpus.load(project)
    return corpus.files, list(map(corpus.text, corpus.files)), corpus.graph.edges


STEPS = st.one_of(
    st.tuples(st.sampled_from(["edit", "set back"]), st.sampled_from(PATHS)),
    st.tuples(st.sampled_from(["delete", "wait", "rename collection"]), st.sampled_from(PATHS)),
)


@settings(max_examples=15)
@given(st.lists(STEPS, max_size=8))
@example([("edit", PATHS[0]), ("edit", PATHS[0])])
@example([("wait", ""), ("set back", PATHS[0]), ("wait", ""), ("set back", PATHS[2])])
@example([("wait", ""), ("rename collection", "")])
def test_warm_equals_cold(steps):
    """Every edit keeps the file's size, and comes within one tick unless there is a wait."""
    with TemporaryDirectory() as temporary, pytest.MonkeyPatch.context() as patch:
        folder = Folder(Path(temporary))
        disk = CoarseDisk(folder, patch)
        folder.write(".pensieve/config.toml", '[[include]]\npath = "docs"\n')
        for path in PATHS:
            disk.write(path, "t-")
        seen(folder.project)
        for number, (action, path) in enumerate(steps):
            if action == "wait":
                disk.now += 2 * state.TICK_NANOSECONDS
            elif action == "delete":
                (folder.root / path).unlink(missing_ok=True)
            elif action == "rename collection":
                table = f'[[include]]\npath = "docs"\nname = "n{number}"'
                folder.write(".pensieve/config.toml", table)
            else:
                disk.write(path, f"t{number}", set_back=action == "set back")
            cold = Project.find(folder.root, state_root=f".cold-{number}")
            assert seen(folder.project) == seen(cold)


@pytest.fixture
def settled(folder, monkeypatch):
    """Two notes that the cache has come to trust."""
    monkeypatch.setattr(Cache, "file_system_time", lambda _: time_ns() + 10**12)
    folder.note("maxims/a", "old")
    folder.note("maxims/b", "old")
    folder.corpus()
    return folder


@trusts_times
def test_only_a_changed_file_is_read(settled, monkeypatch):
    opened = []
    real_read = DiskTree.read
    monkeypatch.setattr(
        DiskTree, "read", lambda tree, path, *rest: opened.append(path) or real_read(tree, path)
    )
    settled.note("maxims/b", "longer")
    corpus = settled.corpus()
    assert [path for path in opened if path.endswith(".md")] == [".pensieve/maxims/b.md"]
    assert corpus.body(corpus.notes["maxims/a"]).strip() == "old"


@trusts_times
def test_a_real_edit_with_its_time_set_back_is_seen(settled):
    file = settled.root / ".pensieve/maxims/a.md"
    before = file.stat()
    while file.stat().st_ctime_ns == before.st_ctime_ns:  # Until the real clock has ticked.
        settled.note("maxims/a", "new")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    corpus = settled.corpus()
    assert corpus.body(corpus.notes["maxims/a"]).strip() == "new"


@trusts_times
def test_text_that_changed_after_the_load_is_never_taken_for_the_notes(settled):
    corpus = settled.corpus()
    settled.note("maxims/a", "new")
    with pytest.raises(PensieveError, match="changed while this command was running"):
        corpus.data(corpus.notes["maxims/a"])


def test_flipped_bits_anywhere_change_no_report_and_do_not_last(settled):
    settled.note("decisions/2026-01-01-c", "[[nowhere]] [[a]]", status="wrong")

    def report():
        corpus = settled.corpus()
        return corpus.files, examine(corpus, history=False, log=False).findings

    expected = report()
    file = settled.root / ".pensieve/.state/cache.sqlite"
    chance = random.Random(0)
    header = range(100)
    used = [offset for offset, byte in enumerate(file.read_bytes()) if byte]
    for offset in [*header[16:64:2], *chance.sample(used, 60)]:
        data = bytearray(file.read_bytes())
        data[offset % len(data)] ^= 1 << chance.randrange(8)
        file.write_bytes(data)
        assert report() == expected, offset
        assert report() == expected, offset
    settled.corpus().cache.get("test", "key", lambda: "stored", str)
    assert settled.corpus().cache.get("test", "key", lambda: "computed", str) == "stored"


def test_rows_that_another_release_wrote_under_our_stamp_are_not_trusted(settled, monkeypatch):
    file = settled.root / ".pensieve/.state/cache.sqlite"
    with monkeypatch.context() as patch:
        patch.setattr("pensieve_docs.corpus.cache.code_version", lambda: "another")
        settled.corpus().cache.get("test", "key", lambda: "theirs", str)
    with closing(sqlite3.connect(file)) as database:
        database.execute(f"PRAGMA user_version = {state.stamp(file, code_version())}")
    assert settled.corpus().cache.get("test", "key", lambda: "ours", str) == "ours"


def test_the_latest_value_is_handed_to_its_update(settled):
    cache = settled.corpus().cache
    assert cache.latest("test", "one", lambda previous: [previous], list) == [None]
    assert cache.latest("test", "one", lambda previous: ["again"], list) == [None]
    assert cache.latest("test", "two", lambda previous: [*previous, 2], list) == [None, 2]
    assert cache.last_kept("test", list) == ("two", [None, 2])


def test_unused_entries_stay_until_they_are_many(settled):
    computed = []

    def derive(numbers):
        computed.clear()
        inputs = {str(number): number for number in numbers}
        settled.corpus().cache.derive("test", inputs, lambda n: computed.append(n) or n, int)
        return len(computed)

    assert [derive(range(300)), derive(range(1, 301)), derive(range(300))] == [300, 1, 0]
    assert [derive(range(300, 600)), derive(range(300))] == [299, 300]


def test_a_project_without_the_folder_gets_no_cache(settled):
    shutil.rmtree(settled.root / ".pensieve")
    assert settled.corpus().cache.get("test", "key", lambda: "computed", str) == "computed"
    assert list(settled.root.iterdir()) == []


def test_a_few_large_entries_do_not_pile_up(settled):
    for edit in range(30):
        inputs = {"kept": b"k", f"edit {edit}": bytes(100_000)}
        settled.corpus().cache.derive("test", inputs, bytes, bytes, are_all=True)
    assert (settled.project.state_root / "cache.sqlite").stat().st_size < 1_000_000
