"""What the commands of each release left in a project, less git's own files and the caches.

`v1` was written by commit 79cfb53, `v2` by commit be1452b, and `v3` by version 0.2.0. Each has the
project in `project.tar.gz`, and the files of `agents install` and `ci` in `integrations.tar.gz`.
"""

import json
import tarfile

import pytest

from pensieve_docs.store import checkout, places
from tests.support import REPOSITORY, Folder

RELEASES = ["v1", "v2", "v3"]
RETRIES = "knowledge/retries-9f0cfd"


def extract(folder, name):
    with tarfile.open(REPOSITORY / f"tests/fixtures/{name}.tar.gz") as archive:
        archive.extractall(folder.root, filter="data")
        return archive.getnames()


def restore(folder, release):
    """Extracting gives new inodes, so the logs and the buffer are renamed to match."""
    folder.commit()
    extract(folder, f"{release}/project")
    folder.commit()
    for place in places.own_places(folder.project):
        for log in checkout.other_logs(place):
            log.folder.rename(checkout.own_log(place).folder)
        for buffer in checkout.other_buffers(place):
            buffer.rename(checkout.own_buffer(place))


@pytest.fixture(params=RELEASES)
def released(folder, request):
    restore(folder, request.param)
    return folder


def test_the_folder_config_baseline_and_learnings_open(released):
    corpus = released.corpus()
    assert corpus.config.short_term.review_days == 14
    assert {"knowledge/taste-review", RETRIES} <= {note.key for note in corpus.files}
    report = released.json("doctor")
    accepted = json.loads(released.read(".pensieve/baseline.json"))["findings"]
    assert (report["must_fix"], report["graph"]["unresolved"]) == (0, 0)
    assert report["baselined"] == len(accepted) > 0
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


@pytest.mark.parametrize("release", RELEASES)
def test_the_agents_files_and_pipelines_are_known_as_ours(folder, release):
    folder.run("init")
    names = extract(folder, f"{release}/integrations")
    folder.commit()
    assert folder.json("upgrade", "--no-update")["kept"] == []
    assert "PreToolUse" in folder.read(".claude/settings.json")
    assert "merge_group" in folder.read(".github/workflows/pensieve.yml")

    folder.run("agents", "uninstall")
    assert {name for name in names if (folder.root / name).exists()} == {
        ".github/workflows/pensieve.yml",
        ".github/workflows/pensieve-report.yml",
        ".gitlab/pensieve.yml",
        ".gitlab-ci.yml",
    }


@pytest.mark.parametrize(("release", "refusals"), [("v2", 0), ("v3", 1)])
def test_the_usage_counts_open(folder, release, refusals):
    restore(folder, release)
    assert "knowledge/taste-review (1)" in folder.run("status").stdout
    assert folder.json("status")["refusals"] == refusals


def test_a_rule_on_actions_still_binds(folder):
    restore(folder, "v3")
    answer = folder.run("check", "--command", "pip install httpx").stdout
    assert "pip leaves uv.lock behind" in answer


def test_a_backup_of_the_shared_store_is_adopted_without_its_deleted_key(folder):
    folder.commit()
    extract(folder, "v3/project")
    assert folder.json("task", "list")["tasks"] == []
    adopted = folder.json("wal", "adopt")
    assert (adopted["open"], adopted["finished"], adopted["keys"]) == (["open"], 1, 1)
    folder.run("buffer", "get", "dropped", code=1)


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
