"""`refine list` is short and in order, and its commands work."""

import shlex

import pytest

from pensieve_docs.system import usage
from pensieve_docs.text.budget import tokens
from pensieve_docs.tools import refine
from tests.notes.helpers import MARCH_1, started
from tests.support import as_typed_here

TITLE = "The gateway drops idle sockets"
BODY = "The gateway drops a socket after ninety idle seconds, so send a heartbeat."
SUBJECTS = ("billing", "search", "mail", "uploads", "locks", "fonts", "backups", "exports")


@pytest.fixture
def project(folder, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", MARCH_1)
    return started(folder)


def draft(project, name, body="", **fields):
    project.note(f"knowledge/{name}", body, short_term=True, status="draft", **fields)


@pytest.fixture
def backlog(project):
    project.write("app.py", "class JobQueue:\n    pass\n")
    project.note("knowledge/screen", "`JobQueue` in `app.py` holds it.")
    project.commit()
    project.write("app.py", "")
    project.commit()
    project.note("maxims/aging", review_by="2026-02-01")
    project.note("knowledge/gateway", BODY, title=TITLE)
    draft(project, "again", BODY, title=TITLE)
    draft(project, "young", BODY, title=TITLE, created="2026-03-01")
    for subject in SUBJECTS:
        draft(project, subject)
    usage.count_opened(project.project, ["knowledge/mail"])
    usage.count_opened(project.project, ["knowledge/mail", "knowledge/uploads"])
    for _ in range(3):  # A delivery is no use.
        usage.count_delivered(project.project, ["knowledge/backups"])
    return project


def test_duplicates_come_first_then_stale_notes_then_the_most_used_drafts(backlog):
    text = backlog.run("refine", "list").stdout
    expected = [
        "refine merge knowledge/again knowledge/young --into knowledge/gateway",
        "maxims/aging",
        "knowledge/screen",
        "`JobQueue`",
        "knowledge/mail (used 2",
        "knowledge/uploads (used 1",
        "knowledge/backups",
    ]
    assert sorted(expected, key=text.index) == expected
    assert text.count("knowledge/again") == 1


@pytest.mark.parametrize("budget", [150, 220, 300])
def test_the_text_keeps_to_its_budget_and_json_stays_whole(backlog, budget):
    queue = refine.queue(backlog.corpus(), budget=budget)
    text = queue.as_text()
    assert tokens(text) <= budget
    for heading in ("duplicates (1", "Stale (2)", "Drafts (8)"):
        assert heading in text
    shown = sum(f"knowledge/{subject}" in text for subject in SUBJECTS)
    assert shown == 8 or f"… and {8 - shown} more" in text
    assert len(queue.as_json()["notes"]) == 11


@pytest.mark.parametrize("keeper", ["ours", "included", "ours, and the draft withheld"])
def test_a_groups_command_settles_it(project, keeper):
    if keeper == "included":
        project.write(".pensieve/config.toml", '[[include]]\npath = "docs"\n')
        project.write("docs/gateway.md", f"# {TITLE}\n\n{BODY}\n")
    else:
        project.note("knowledge/gateway", BODY, title=TITLE)
    draft(project, "it's again", BODY, id="again", title=TITLE, publish="withheld" not in keeper)
    (group,) = project.json("refine", "list")["groups"]
    project.run(*shlex.split(as_typed_here(group["command"]))[1:])
    assert project.run("refine", "list").stdout == "Nothing is due for review.\n"


def test_verify_shows_a_stale_claim_and_changes_nothing(backlog):
    files = backlog.snapshot()
    assert "JobQueue" in backlog.run("refine", "verify", "screen", "--budget", "500").stdout
    assert backlog.snapshot() == files
