"""What a branch's code does to the notes."""

import pytest

from pensieve_docs.changes import compare
from pensieve_docs.changes.comment import render_comment
from pensieve_docs.changes.diff import render_text
from pensieve_docs.tools.admin.ci_pipeline import UNCHANGED
from tests.changes.test_preview import everything_in, preview

KEY = "decisions/2026-03-03-no-tokio"
BODY = "Based on: [[cache]]\n\n## One-line Conclusion\n\nStay synchronous."
GUARDS = "[{forbid: '^tokio\\b', in: ['**/*.toml']}]"


@pytest.fixture
def guarded(repo):
    repo.note(KEY, BODY, guards=GUARDS)
    repo.note("knowledge/job", "All of it is in\n`JobQueue`, in `src/job.py`.")
    repo.write("src/job.py", "class JobQueue:\n    rows = 1\n    columns = 2\n")
    repo.write("Cargo.toml", "serde = 1\n")
    repo.write("old/Cargo.toml", "tokio = 0\n")
    repo.git("branch", "--force", "main", repo.commit())
    return repo


def break_both(folder):
    folder.write("Cargo.toml", "serde = 1\ntokio = 1\n")
    folder.write("src/job.py", folder.read("src/job.py").replace("JobQueue", "RunQueue"))


def breaches(folder, head=None):
    data = compare(folder.project, "main", head).as_json()
    return [(each["key"], each["path"], each["line"]) for each in data["broken_guards"]]


@pytest.mark.parametrize("head", [None, "topic"])
def test_a_branch_of_code_alone_opens_with_guards_then_lines_then_decisions(guarded, head):
    break_both(guarded)
    if head:
        guarded.commit()
        guarded.git("switch", "main")

    comparison = compare(guarded.project, "main", head)

    data = comparison.as_json()
    assert breaches(guarded, head) == [(KEY, "Cargo.toml", 2)]
    assert data["outdated"] == [
        {
            "key": "knowledge/job",
            "line": 10,
            "subject": "JobQueue",
            "renamed_to": "RunQueue",
            "code": {"path": "src/job.py", "line": 1},
            "now": "RunQueue",
        }
    ]
    assert data["governing"] == [{"key": KEY, "paths": ["Cargo.toml"]}]
    assert (data["status"], data["changes"]) == ("FAIL", [])
    comment = render_comment(comparison)
    assert UNCHANGED not in comment
    assert "`src/job.py:1` `JobQueue` is gone" in comment
    for rendered in (comment, render_text(comparison)):
        assert rendered.index("Stay synchronous") < rendered.index("Job") < rendered.index("govern")


def test_each_untrue_line_has_the_changed_line_of_code(repo):
    body = "Call `drain_queue`.\n\n`MAX_ROWS = 50` is in `src/old.py`.\n\n`drain_queue` blocks."
    repo.note("knowledge/job", body)
    code = "def run():\n    drain_queue()\n\nMAX_ROWS = 50\n\ndef drain_queue():\n    return 1\n"
    repo.write("src/job.py", code)
    repo.write("src/old.py", "UNUSED = 1\n")
    repo.git("branch", "--force", "main", repo.commit())
    repo.git("rm", "src/old.py")
    repo.write("src/job.py", "import os\n" + code.replace("drain", "empty").replace("50", "70"))

    comparison = compare(repo.project, "main")

    rows = comparison.as_json()["outdated"]
    assert [(each["line"], *each["code"].values(), each["now"]) for each in rows] == [
        (9, "src/job.py", 7, "empty_queue"),
        (13, "src/job.py", 7, "empty_queue"),
        (11, "src/job.py", 5, "70"),
        (11, "src/old.py", 1, None),
    ]
    assert "knowledge/job, line 13: `drain_queue` blocks." in render_text(comparison)


def test_a_branch_with_nothing_to_say_gets_no_comment(guarded):
    guarded.write("src/job.py", guarded.read("src/job.py") + "    colours = 3\n")
    guarded.write("README.md", "A typo less.\n")
    assert UNCHANGED in render_comment(compare(guarded.project, "main"))


def test_a_line_that_the_branch_corrects_is_not_reported(guarded):
    break_both(guarded)
    guarded.note("knowledge/job", "All of it is in\n`RunQueue`, in `src/job.py`.")
    assert compare(guarded.project, "main").code.outdated == []


def test_an_old_breach_is_not_the_branch_s_when_its_file_moves(guarded):
    guarded.git("mv", "old", "older")
    assert breaches(guarded) == []


@pytest.mark.parametrize("head", [None, "HEAD"])
def test_a_new_guard_shows_every_breach_unless_the_baseline_accepts_it(guarded, head):
    guarded.note(KEY, BODY, guards=GUARDS.replace("tokio", "serde"))
    guarded.commit()
    assert breaches(guarded, head) == [(KEY, "Cargo.toml", 1)]

    guarded.run("doctor", "--write-baseline")
    guarded.commit()
    assert breaches(guarded, head) == []
    assert compare(guarded.project, "main", head).settings == [".pensieve/baseline.json"]


def test_a_guard_that_the_branch_spoils_is_a_new_finding(guarded):
    guarded.note(KEY, BODY, guards="[{forbid: '(', in: Cargo.toml}]")
    assert [each.code for each in compare(guarded.project, "main").new_findings] == ["GUARD-002"]


def test_a_withheld_note_s_guard_shows_only_the_line_of_code(guarded):
    guarded.note(KEY, BODY, guards=GUARDS, publish="false")
    guarded.note("knowledge/job", "All of it is in `JobQueue`.", draft="true")
    base = guarded.commit()
    break_both(guarded)

    comment = render_comment(compare(guarded.project, base))
    site = preview(guarded, base)

    assert "`Cargo.toml:2`" in comment
    assert "Cargo.toml:2" in site.read("changes/index.html")
    for secret in ("no-tokio", "synchronous", "JobQueue", "knowledge/job"):
        assert secret not in comment + everything_in(site)


def test_lines_made_untrue_in_withheld_notes_are_counted_and_listed_once(guarded):
    for name in ("job", "queue"):
        guarded.note(f"knowledge/{name}", "All of it is in `JobQueue`.", publish="false")
    base = guarded.commit()
    guarded.write("src/job.py", guarded.read("src/job.py").replace("JobQueue", "RunQueue"))

    comment = render_comment(compare(guarded.project, base))

    assert UNCHANGED not in comment
    assert "Findings: 2 new" in comment
    assert comment.count("CODE-001** (in unpublished notes") == 1
    assert preview(guarded, base).read("changes/index.html").count("In unpublished notes") == 1


def test_the_doctor_annotates_the_line_of_code(guarded):
    break_both(guarded)
    printed = guarded.run("doctor", "--format", "github", code=3).stdout
    assert "::error file=Cargo.toml,line=2,title=GUARD-001::" in printed


@pytest.mark.parametrize("head", [None, "HEAD"])
def test_a_guard_that_the_branch_leaves_without_files_is_a_new_finding(guarded, head):
    guarded.git("rm", "Cargo.toml", "old/Cargo.toml")
    guarded.commit()
    comparison = compare(guarded.project, "main", head)
    assert [each.code for each in comparison.new_findings] == ["GUARD-002"]
    assert comparison.report.status == "FAIL"


def test_moving_an_accepted_breach_fails_as_it_does_in_the_doctor(guarded):
    guarded.run("doctor", "--write-baseline")
    guarded.git("branch", "--force", "main", guarded.commit())
    guarded.git("mv", "old", "older")
    guarded.run("doctor", code=3)
    assert breaches(guarded) == [(KEY, "older/Cargo.toml", 1)]


def test_a_forbidden_file_governs_no_other_in_its_folder(guarded):
    guarded.note(KEY, BODY, guards="[{forbid_file: '**/*.js', in: src}]")
    guarded.git("branch", "--force", "main", guarded.commit())
    guarded.write("src/new.py", "a = 1\n")
    assert compare(guarded.project, "main").is_empty


@pytest.mark.parametrize(
    ("severity", "status"), [("SHOULD_FIX", "PASS_WITH_WARNINGS"), ("MUST_FIX", "FAIL")]
)
def test_an_untrue_line_counts_in_the_status(guarded, severity, status):
    guarded.run("doctor", "--write-baseline")
    guarded.write(".pensieve/config.toml", f'[rules]\nCODE-001 = "{severity}"\n')
    guarded.git("branch", "--force", "main", guarded.commit())
    assert compare(guarded.project, "main").report.status == "PASS"
    guarded.write("src/job.py", "rows = 1\n")
    comparison = compare(guarded.project, "main")
    assert comparison.report.status == status
    assert "Findings: 1 new" in render_comment(comparison)


def test_a_partial_clone_says_what_it_did_not_check(guarded):
    break_both(guarded)
    assert compare(guarded.project, "main").notices == []
    guarded.git("config", "remote.origin.promisor", "true")
    assert "partial clone" in compare(guarded.project, "main").notices[0]


def test_a_glob_over_most_of_the_code_governs_no_change(guarded):
    for number in range(12):
        guarded.write(f"src/part{number}.py", "a = 1\n")
    guarded.write("src/db/pool.py", "a = 1\n")
    guarded.note(KEY, BODY, sources="['src/**', 'src/db/*.py', src/part1.py]")
    guarded.git("branch", "--force", "main", guarded.commit())
    guarded.write("src/part0.py", "a = 2\n")
    assert compare(guarded.project, "main").is_empty

    for path in ("src/part1.py", "src/db/pool.py"):
        guarded.write(path, "a = 2\n")
    governing = compare(guarded.project, "main").code.governing
    assert governing == {KEY: ["src/db/pool.py", "src/part1.py"]}
