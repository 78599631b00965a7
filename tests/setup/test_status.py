from pensieve_docs.system import usage
from pensieve_docs.tools import init
from pensieve_docs.tools.admin.status import status
from pensieve_docs.tools.shared import state_file
from pensieve_docs.tools.shared.apply import apply
from tests.support import REPOSITORY

STATE = ".pensieve/state.md"


def test_without_a_folder_it_points_to_init(folder):
    assert "pensieve init" in folder.run("status").stdout
    assert list(folder.root.iterdir()) == []


def test_counts_the_queue_and_the_last_write(folder):
    outcome = apply(folder.project, "init", init.plan, creates=True)
    folder.note("knowledge/due", short_term=True, created="2020-01-01")
    folder.note("knowledge/later", short_term=True, created="2999-01-01")

    data = status(folder.corpus()).as_json()

    assert data["layers"] == {"maxim": 4, "decision": 0, "pipeline": 4, "knowledge": 1}
    assert data["short_term"] == {"notes": 2, "due": 1, "next_due": "2999-01-08"}
    assert (data["state"], data["next_step"]) == ("ALIGNED", "refine")
    assert data["last_event"]["id"] == outcome.transaction
    printed = folder.run("status").stdout
    assert "Last write  init at " in printed
    assert "committed" not in printed


def test_counts_what_is_included_and_what_was_used_here(folder):
    folder.note("knowledge/a")
    folder.note("knowledge/unused")
    folder.write("docs/b.md", "# B\n")
    folder.run("include", "docs")
    usage.count_delivered(folder.project, ["knowledge/docs/b", "knowledge/a", "knowledge/gone"])
    usage.count_opened(folder.project, ["knowledge/docs/b"])

    data = folder.json("status")

    assert (data["layers"]["knowledge"], data["included"]) == (2, {"docs": 1})
    counts = [(row["key"], row["delivered"], row["opened"]) for row in data["usage"]]
    assert counts == [("knowledge/docs/b", 1, 1), ("knowledge/a", 1, 0)]
    text = folder.run("status").stdout
    assert "2 of 3 notes: delivered 2 times, opened 1" in text
    assert "Most used   knowledge/docs/b (1)\n" in text


def test_findings_do_not_fail_it(virtuoso):
    assert virtuoso.json("status")["must_fix"] == 3


def test_the_state_file_keeps_what_the_user_added(folder):
    mine = "## Plans\r\n\r\n```\r\n## Graph\r\n- State: mine\r\n```\r\n"
    old = "## Project Paths\r\n- Project Root: `/home/me/p`\r\n- Wiki: elsewhere\r\n"
    folder.write(STATE, f"\ufeff# State\r\n\r\n{mine}\r\n{old}")

    text = state_file.refreshed(folder.corpus(), "SEEDED")[STATE].decode()

    assert text.startswith(f"\ufeff# State\r\n\r\n{mine}")
    assert "- Wiki: elsewhere\r\n" in text
    assert "- State: SEEDED\r\n" in text
    assert "/home/me" not in text
    folder.write(STATE, text)
    assert state_file.refreshed(folder.corpus(), "SEEDED") == {}


def test_the_first_release_s_state_file_is_updated_in_place(folder):
    old = (REPOSITORY / "tests/fixtures/v1/generated/state.txt").read_bytes()
    folder.write(STATE, old)
    new = state_file.refreshed(folder.corpus(), "DRIFTED")[STATE]
    assert new == old.replace(b"ALIGNED", b"DRIFTED")


def test_a_symlinked_state_file_edits_no_other_file(folder):
    folder.note("knowledge/a")
    (folder.root / STATE).symlink_to(folder.write("main.py", "code\n"))
    apply(folder.project, "init", init.plan)
    assert folder.read("main.py") == "code\n"


def test_the_next_step_is_the_edit_that_the_first_finding_needs(folder):
    folder.note("decisions/2026-01-01-lonely")
    assert "Next step   edit .pensieve/decisions/2026-01-01-lonely.md:1. Add" in (
        folder.run("status").stdout
    )
