"""Whole projects as the commands of each release left them, less `.git/` and the caches.

`v1` was written by commit 79cfb53, and `v2` by commit be1452b.
"""

import tarfile

import pytest

from pensieve_docs.store import checkout
from tests.support import REPOSITORY, Folder

RETRIES = "knowledge/retries-9f0cfd"


def restore(folder, release):
    """Extracting gives new inodes, so the log and the buffer are renamed to match."""
    with tarfile.open(REPOSITORY / f"tests/fixtures/{release}/project.tar.gz") as archive:
        archive.extractall(folder.root, filter="data")
    folder.commit()
    project = folder.project
    (log,), (buffer,) = checkout.other_logs(project), checkout.other_buffers(project)
    log.folder.rename(checkout.own_log(project).folder)
    buffer.rename(checkout.own_buffer(project))


@pytest.fixture(params=["v1", "v2"])
def released(folder, request):
    restore(folder, request.param)
    return folder


def test_the_folder_config_baseline_and_learnings_open(released):
    corpus = released.corpus()
    assert corpus.config.short_term.review_days == 14
    assert {"knowledge/taste-review", RETRIES} <= {note.key for note in corpus.files}
    report = released.json("doctor")
    assert (report["must_fix"], report["baselined"], report["graph"]["unresolved"]) == (0, 1, 0)
    assert "error/2026-12-31-disk-full" in released.run("learn", "list").stdout


def test_the_last_write_can_be_undone(released):
    released.run("undo")
    assert RETRIES not in {note.key for note in released.corpus().files}


def test_tasks_and_the_buffer_carry_over_to_every_work_tree(released, tmp_path):
    released.git("worktree", "add", tmp_path / "topic")
    for folder in (Folder(tmp_path / "topic"), released):
        (task,) = folder.json("task", "list")["tasks"]
        assert (task["id"], task["state"]) == ("open", {"rows": 10})
        assert folder.json("buffer", "get", "plan")["value"] == {"next": "审查"}
        assert folder.json("patterns")["too_few_runs"][0]["runs"] == 1


def test_the_generated_files_are_known_as_unedited(released):
    assert released.json("upgrade", "--no-update")["kept"] == []


def test_the_usage_counts_open(folder):
    restore(folder, "v2")
    assert "knowledge/taste-review (1)" in folder.run("status").stdout


def test_a_line_that_was_recorded_as_untrue_stays_so(folder):
    def stale_names():
        findings = folder.json("doctor")["findings"]
        return [each["subject"] for each in findings if each["code"] == "CODE-001"]

    folder.write("auth.py", "def verify_token():\n    pass\n")
    folder.commit()
    folder.write("auth.py", "def check_token():\n    pass\n")
    folder.note("knowledge/auth", "`verify_token` checks each request.")
    recorded = (REPOSITORY / "tests/fixtures/v2/untrue-lines/untrue-lines.json").read_text("utf-8")
    folder.write(".pensieve/.state/untrue-lines.json", recorded)
    assert stale_names() == ["verify_token"]
