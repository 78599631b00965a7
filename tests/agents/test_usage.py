import json
import shutil

from pensieve_docs.system import usage
from tests.support import REPOSITORY

FILE = ".pensieve/.state/usage.jsonl"


def counts(folder):
    return {key: (each.delivered, each.opened) for key, each in usage.read(folder.project).items()}


def test_counts_add_up_and_follow_a_move(folder):
    folder.note("knowledge/a")
    assert counts(folder) == {}
    usage.count_delivered(folder.project, ["knowledge/a", "knowledge/缓存"])
    usage.count_delivered(folder.project, ["knowledge/a"])
    usage.count_opened(folder.project, ["knowledge/a"])
    assert counts(folder) == {"knowledge/a": (2, 1), "knowledge/缓存": (1, 0)}
    usage.follow_moves(folder.project, {"knowledge/a": "knowledge/缓存"})
    assert counts(folder)["knowledge/缓存"] == (3, 1)


def test_the_file_stays_small_and_keeps_a_later_releases_lines(folder, monkeypatch):
    monkeypatch.setattr(usage, "_COMPACT_EVERY_BYTES", 1000)
    later = json.dumps({"version": 2, "key": "knowledge/a", "delivered": 9, "opened": 9})
    folder.write(FILE, f'{later}\n{{"cut sh\n')
    for _ in range(200):
        usage.count_opened(folder.project, ["knowledge/a"])
    assert counts(folder) == {"knowledge/a": (0, 200)}
    assert len(folder.read(FILE)) < 1200
    assert later in folder.read(FILE)


def test_a_symlink_is_not_written_through(folder):
    target = folder.write("README.md", "Mine")
    folder.write(".pensieve/.state/.gitignore", "*")
    (folder.root / FILE).symlink_to(target)
    usage.count_opened(folder.project, ["knowledge/a"])
    assert (folder.read("README.md"), counts(folder)) == ("Mine", {})


def test_the_stored_format_opens(folder):
    shutil.copytree(REPOSITORY / "tests/fixtures/v2/usage", folder.root / ".pensieve/.state")
    found = usage.read(folder.project)["knowledge/auth"]
    assert found.as_json() == {"delivered": 3, "opened": 1, "last_used": "2026-12-02"}
