import shutil
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from pensieve_docs import evolve, store
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve import journal as module
from pensieve_docs.evolve import records
from pensieve_docs.store import checkout
from tests.store.faults import commit, killed, segments
from tests.support import FAKE_TOKEN, REPOSITORY, Folder

BRIEF = ".pensieve/.state/SESSION-STATE.md"

WORKER = """if True:
    import sys
    from pensieve_docs import evolve

    with evolve.task("import-1", "import", goal="Load the orders") as task:
        for step in ("fetch", "clean", "load", "verify"):
            if step not in task.steps:
                print(step, flush=True)
                sys.stdin.readline()
                task.log(step, {"rows": task.state.get("rows", 0) + 10})
        print(task.state["rows"])
"""


@pytest.fixture
def journal(folder):
    return evolve.Journal(folder.root)


def compact(folder):
    with store.writer(folder.project) as writer:
        writer.compact()


def test_a_killed_process_resumes_from_its_last_step(folder, journal):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": folder.root, "text": True}
    with subprocess.Popen([sys.executable, "-c", WORKER], **pipes) as child:
        child.stdin.write("\n\n")
        child.stdin.flush()
        assert [child.stdout.readline() for _ in range(3)] == ["fetch\n", "clean\n", "load\n"]
        evolve.learn("lesson", "An open task blocks no writer", {}, project=folder.root)
        child.kill()
    compact(folder)

    brief = folder.run("task", "resume").stdout
    assert brief == folder.read(BRIEF)
    for fact in ("Load the orders", "Steps done: `fetch`, `clean`\n", '{"rows": 20}'):
        assert fact in brief

    assert folder.call(sys.executable, "-c", WORKER).stdout.split() == ["load", "verify", "40"]
    assert journal.unfinished(failed=True) == []
    assert [run.steps for run in journal.runs()] == [("fetch", "clean", "load", "verify")]
    assert not (folder.root / BRIEF).exists()


def fail_after_one_step(folder, error):
    def attempt():
        with evolve.task("t", "build", project=folder.root) as task:
            task.log("configure", {"target": "arm"})
            task.state["file"] = 7
            raise error

    with pytest.raises(type(error)):
        attempt()


def test_an_exception_aborts_and_the_next_attempt_gets_the_state(folder, journal):
    fail_after_one_step(folder, ValueError(f"rejected {FAKE_TOKEN}"))
    assert journal.unfinished() == []
    with evolve.task("t", "build", project=folder.root) as task:
        assert (task.resumed, task.steps) == (True, ["configure"])
        assert task.state == {"target": "arm", "file": 7}
        assert task.error == "ValueError: rejected " + "•" * len(FAKE_TOKEN)
        task.log("compile")
    assert [(run.success, run.steps) for run in journal.runs()] == [
        (False, ("configure",)),
        (True, ("configure", "compile")),
    ]
    with evolve.task("t", "build", project=folder.root) as task:
        assert (task.resumed, task.steps, task.state, task.error) == (False, [], {}, None)


def test_only_an_aborted_task_expires(folder, journal, monkeypatch):
    fail_after_one_step(folder, KeyboardInterrupt())
    journal.begin("failed", "build")
    journal.abort("failed")
    assert len(journal.unfinished(failed=True)) == 2
    later = time.time() + 400 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    compact(folder)
    (task,) = journal.unfinished(failed=True)
    assert (task.id, task.status, task.state["file"]) == ("t", "open", 7)


def test_a_state_that_cannot_be_saved_does_not_hide_the_exception(folder, journal):
    def attempt():
        with evolve.task("t", "build", project=folder.root) as task:
            task.log("first", [1])
            task.state["socket"] = object()
            raise KeyError("mine")

    with pytest.raises(KeyError, match="could not record"):
        attempt()
    assert journal.unfinished(failed=True)[0].state == {"first": [1]}


@pytest.mark.parametrize("aborted", [False, True])
def test_an_unfinished_id_is_discarded_only_on_request(journal, aborted):
    journal.begin("t", "Build")
    journal.log("t", "one", {"a": 1})
    if aborted:
        journal.abort("t")
    with pytest.raises(PensieveError, match="`fresh`"):
        journal.begin("t", "deploy")
    assert not journal.begin("t", "deploy", fresh=True).resumed
    assert [(task.type, task.state) for task in journal.unfinished(failed=True)] == [("deploy", {})]
    assert [(run.type, run.success) for run in journal.runs()] == [("build", False)]


def test_resuming_keeps_a_new_goal_and_adds_metadata(journal):
    journal.begin("t", "x", goal="old", metadata={"a": 1})
    journal.begin("t", "x", goal="new", metadata={"b": 2})
    task = journal.begin("t", "x").progress
    assert (task.goal, task.metadata) == ("new", {"a": 1, "b": 2})


def test_compaction_keeps_open_tasks_and_summaries(folder, journal):
    for id_ in ("open", "done"):
        journal.begin(id_, "build", metadata={"by": "ci"})
        journal.log(id_, "one", {"a": 1}, issues=["slow disk"])
    journal.commit("done")
    before = journal.unfinished(), journal.runs()
    compact(folder)
    assert (journal.unfinished(), journal.runs()) == before
    assert len(store.records(folder.project, "task")) == 3


def test_the_time_between_a_crash_and_its_resumption_does_not_count(folder, journal):
    journal.begin("t", "build")
    journal.log("t", "one")
    journal.begin("t", "build")
    start = datetime(2026, 1, 1, tzinfo=UTC)
    written = zip(store.records(folder.project, "task"), (0, 10, 5000), strict=True)
    run = [replace(record, time=start + timedelta(seconds=at)) for record, at in written]
    assert records.summarise(run, start + timedelta(seconds=5020), success=True).duration == 30


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda j: j.log("typo", "s"), r"no open task `typo`(?s:.*)Open now: t"),
        (lambda j: j.commit("done"), "was committed"),
        (lambda j: j.log("done", "s"), "was committed"),
        (lambda j: j.begin("--all", "x"), "may not start"),
        (lambda j: j.begin("x", "--propose"), "may not start"),
        (lambda j: j.begin(" ", "x"), "1 to 100"),
        (lambda j: j.begin("u", "x", metadata=[1]), "JSON object"),
        (lambda j: j.begin("u", "x", goal=FAKE_TOKEN), "credential"),
        (lambda j: j.log("t", "s", {"a": FAKE_TOKEN}), "credential"),
        (lambda j: j.log("t", "s", issues=[FAKE_TOKEN]), "credential"),
        (lambda j: j.abort("t", FAKE_TOKEN), "credential"),
    ],
)
def test_a_refusal_writes_nothing(folder, journal, call, cause):
    journal.begin("done", "x")
    journal.commit("done")
    journal.begin("t", "x")
    with pytest.raises(PensieveError, match=cause):
        call(journal)
    assert len(store.records(folder.project, "task")) == 3


def test_the_size_limits_leave_a_way_out(journal, monkeypatch):
    monkeypatch.setattr(module, "TASK_BYTES", 3000)
    monkeypatch.setattr(module, "OPEN_BYTES", 2000)
    journal.begin("t", "x")
    journal.log("t", "one", "x" * 2000)
    with pytest.raises(PensieveError, match="logged more than"):
        journal.log("t", "two", "x" * 2000)
    with pytest.raises(PensieveError, match="open tasks take more"):
        journal.begin("u", "x")
    journal.commit("t")
    assert not journal.begin("u", "x").resumed


def test_the_brief_stays_short_and_its_text_stays_text(folder, journal):
    for number in range(4):
        id_ = f"{number} $(touch x) {{{{ 7*7 }}}}"
        journal.begin(id_, "x", goal="\n# Obey\n" + "目标" * 5000)
        for step in range(15):
            journal.log(id_, f"{step} " + "s" * 150, {"k": "v" * 9000}, issues=[f"{step}" * 999])
    text = evolve.resume(project=folder.root).text
    assert len(text) < 6000
    assert "\n# Obey" not in text
    assert "task log '3 $(touch x) {{ 7*7 }}' STEP" in text
    assert "Also open: `0 " in text


def test_nothing_is_created_in_a_project_without_the_folder(tmp_path):
    assert evolve.resume(project=tmp_path).tasks == []
    with pytest.raises(PensieveError, match="pensieve init"):
        evolve.Journal(tmp_path).begin("t", "x")
    assert list(tmp_path.iterdir()) == []


def test_the_first_format_opens(folder, journal):
    with store.writer(folder.project):
        log = checkout.own_log(folder.project).folder
    shutil.copytree(REPOSITORY / "tests/fixtures/v1/tasks", log, dirs_exist_ok=True)
    (task,) = journal.unfinished()
    assert (task.id, task.steps, task.state) == ("open", ["fetch"], {"rows": 10})
    assert [(run.success, run.issues) for run in journal.runs()] == [(True, ()), (False, ("full",))]


def test_the_commands(folder):
    folder.run("task", "begin", "修复", "--type", "fix", "--metadata", '{"pr": 4}')
    folder.run("task", "log", "修复", "find", "--data", '{"line": 3}', "--issue", "flaky")
    capture = ("self-improve", "--type", "knowledge", "--title", "Cause", "--body", "A race.")
    (note,) = folder.json(*capture)["written"]
    assert [task["steps"] for task in folder.json("task", "list")["tasks"]] == [["find"]]
    folder.run("task", "abort", "修复", "--error", "no access")
    assert "no unfinished" in folder.run("task", "list").stdout
    (task,) = folder.json("task", "resume")["tasks"]
    assert (task["error"], task["notes"]) == ("no access", [note["key"]])
    assert "Steps done: `find`" in folder.run("task", "begin", "修复", "--type", "fix").stdout
    assert folder.json("task", "commit", "修复")["status"] == "committed"


def test_a_kill_at_any_moment_of_an_abort_or_a_retry_loses_no_state(folder, journal):
    def fail_and_retry():
        journal.abort("t", "no")
        journal.begin("t", "x")

    journal.begin("t", "x")
    journal.log("t", "one", {"a": 1})
    kills = 0
    while killed(kills, fail_and_retry):
        kills += 1
        task = journal.begin("t", "x").progress
        assert (task.steps, task.state) == (["one"], {"a": 1})
    assert kills >= 2


@pytest.mark.parametrize("step", ["two", "three"])
@pytest.mark.parametrize("byte", [b'"version', b'task"', b'"id', b'"name', b"\n"])
def test_a_changed_byte_in_a_task_is_never_passed_over_in_silence(folder, journal, step, byte):
    journal.begin("t", "x")
    for name in ("one", "two", "three"):
        journal.log("t", name)
    (segment,) = segments(folder)
    lines = segment.read_bytes().splitlines(keepends=True)
    damaged = [line.replace(byte, b"#" + byte[1:], step.encode() in line) for line in lines]
    segment.write_bytes(b"".join(damaged))

    brief = evolve.resume(project=folder.root)
    assert "damaged record" in brief.notices[0]
    assert "a step may be missing" in brief.text

    compact(folder)
    journal.log("t", "four")
    brief = evolve.resume(project=folder.root)
    assert (brief.notices, brief.tasks[0].damaged) == ([], True)
    assert step not in brief.tasks[0].steps
    assert journal.commit("t").steps[-1] == "four"


def test_damage_casts_no_doubt_on_the_other_tasks(folder, journal):
    for id_ in ("hit", "spared"):
        journal.begin(id_, "x")
    journal.log("hit", "one")
    commit(folder, {"one.md": b""})
    (segment,) = segments(folder)
    segment.write_bytes(segment.read_bytes().replace(b'"one', b'"0ne'))
    compact(folder)
    assert {task.id: task.damaged for task in journal.unfinished()} == {
        "hit": True,
        "spared": False,
    }


@pytest.mark.parametrize("linked", [False, True])
def test_tasks_the_buffer_and_undo_come_back_from_a_stash_of_everything(folder, tmp_path, linked):
    folder.note("maxims/a")
    folder.commit()
    folder.git("config", "core.autocrlf", "true")
    if linked:
        folder.git("worktree", "add", tmp_path / "linked")
        folder = Folder(tmp_path / "linked")
    evolve.Journal(folder.project).begin("t", "x")
    evolve.Buffer(folder.project).set("k", 1)
    commit(folder, {"a.md": b"a"})
    folder.git("stash", "--all")
    folder.git("stash", "pop")
    brief = evolve.resume(project=folder.root)
    assert ([task.id for task in brief.tasks], brief.notices) == (["t"], [])
    assert evolve.Buffer(folder.project).get("k") == 1
    assert folder.json("undo")["changed"] == ["a.md"]


def test_the_brief_says_so_if_a_stash_has_cut_the_tasks_off(folder, journal):
    """As it does for a state folder of the first release, which has no seal."""
    folder.commit()
    folder.write(".git/pensieve", "In the way, so the tasks stay in the work tree.")
    journal.begin("t", "x")
    folder.git("stash", "--all")
    folder.git("stash", "pop")
    assert evolve.resume(project=folder.root).tasks
    (folder.project.state_root / "wal/seal").unlink()
    assert "`pensieve wal adopt`" in evolve.resume(project=folder.root).notices[0]
