"""A transaction is taken back whole, in the tree where it was made, or not at all."""

import json
import signal
import sys
from functools import partial

import pytest

from pensieve_docs import store
from pensieve_docs.errors import PensieveError
from pensieve_docs.store import Change, worktree
from pensieve_docs.tools import refine
from pensieve_docs.tools.admin.undo import undo
from pensieve_docs.tools.self_improve.removed_notes import find_removal
from tests.notes.helpers import capture, fact, note, started
from tests.store.faults import as_format_1, in_child, kept, killed, needs_fork, recover

pytestmark = needs_fork


@pytest.fixture
def project(folder):
    started(folder)
    cap(folder, "first")  # So that state.md is committed too.
    folder.commit()
    return folder


@pytest.fixture(params=["this format", "format 1"])
def as_logged(request):
    return as_format_1 if request.param == "format 1" else lambda folder: None


def cap(folder, *names):
    for name in names:
        capture(folder, fact(name, f"The text of {name}.", name=name))


def do(folder, action, *keys, **options):
    return refine.run(folder.project, action, keys, yes=True, **options)


def notes(folder):
    """The files, less the temporary ones that a killed write leaves."""
    return {path: data for path, data in folder.snapshot().items() if not path.endswith(".tmp")}


def statuses(folder):
    return [each.status for each in store.history(folder.project).transactions]


def refusal(folder, *arguments):
    """What `undo` says as it refuses. It changes no file, and logs nothing."""
    before = folder.snapshot(), statuses(folder)
    said = folder.run("undo", *arguments, code=1).stderr
    assert (folder.snapshot(), statuses(folder)) == before
    assert "`pensieve wal log " in said
    return said


def test_recovery_leaves_what_another_branch_has_committed(project, as_logged):
    cap(project, "aaa", "bbb")
    project.commit()
    project.git("branch", "feat")
    do(project, "promote", "aaa")
    project.commit()
    project.git("checkout", "feat")
    assert killed(0, partial(do, project, "promote", "aaa", "bbb"), ["swap"])
    as_logged(project)
    project.git("checkout", "main")

    capturing = ("--type", "knowledge", "--name", "other", "--title", "other", "--body", "x")
    said = project.run("self-improve", *capturing).stderr
    assert project.git("status", "--porcelain") == "?? .pensieve/short-term/knowledge/other/"
    assert "Every file is left as it is" in said
    assert "before and after, is in .pensieve/.state/kept/" in said
    assert ".pensieve/knowledge/aaa/content.md" in said
    assert any(b"The text of bbb" in text for text in kept(project))


@pytest.mark.parametrize("before", ["_stage", "_put_in_place"])
def test_a_merge_that_never_happened_does_not_stand_on_another_branch(project, as_logged, before):
    project.git("checkout", "-b", "feat")
    cap(project, "one", "two")
    project.commit()

    def doomed_merge():
        setattr(worktree, before, lambda *_: signal.raise_signal(signal.SIGKILL))
        do(project, "merge", "one", into="two")

    assert not in_child(doomed_merge)
    assert statuses(project)[0] == "interrupted"
    as_logged(project)
    project.git("checkout", "main")
    files = notes(project)
    assert "stands" not in recover(project)
    assert (project.snapshot(), statuses(project)[0]) == (files, "abandoned")


def test_half_a_write_that_was_committed_is_undone_on_its_branch(project):
    cap(project, "aaa", "bbb")
    project.commit()
    files = notes(project)
    project.git("checkout", "-b", "feat")
    assert killed(1, partial(do, project, "promote", "aaa", "bbb"), ["swap"])
    project.commit()
    project.git("checkout", "main")
    id_ = store.last_event(project.project).id
    assert "made on the branch `feat`" in project.run("wal", "recover", "--dry-run").stdout
    assert f"`pensieve undo {id_}`" in recover(project)
    assert "made on the branch `feat`" in refusal(project, id_)

    project.git("checkout", "feat")
    project.run("wal", "compact")
    undo(project.project, id_)
    assert notes(project) == files


def test_recovery_does_not_take_back_what_has_been_committed(project, as_logged):
    cap(project, "aaa", "bbb")
    assert killed(1, partial(do, project, "promote", "aaa", "bbb"), ["swap"])
    as_logged(project)
    project.commit()
    files = notes(project)
    assert "has been committed" in recover(project)
    assert notes(project) == files


@pytest.mark.parametrize("git", ["status", "checkout -b feat", "commit --allow-empty -m Other"])
@pytest.mark.parametrize(("call", "step"), [("swap", 1), ("replace", 1)])
def test_recovery_takes_back_uncommitted_files_and_names_each(project, git, call, step):
    cap(project, "aaa", "bbb")
    project.commit()
    files = project.snapshot()
    assert killed(step, partial(do, project, "promote", "aaa", "bbb"), [call])
    half = notes(project)
    project.git(*git.split())
    said = recover(project)
    assert project.snapshot() == files
    assert half.keys() - files.keys()
    assert "was writing is in .pensieve/.state/kept/" in said
    for path in half.keys() ^ files.keys():
        assert f"{'restored' if path in files else 'removed'} {path}" in said


def test_a_log_of_format_1_rolls_back_the_deletion_of_drafts(project):
    cap(project, "aaa", "bbb")
    files = project.snapshot()
    assert killed(1, partial(do, project, "promote", "aaa", "bbb"), ["replace"])
    as_format_1(project)
    assert "rolled back" in recover(project)
    assert project.snapshot() == files


def test_recovery_does_not_bring_back_what_a_stash_took_away(project):
    cap(project, "secret")
    assert killed(0, partial(do, project, "merge", "secret", into="base"), ["swap"])
    project.git("stash", "--include-untracked")
    recover(project)
    assert project.git("status", "--porcelain") == ""


def test_a_refused_command_still_says_what_recovery_did(project):
    cap(project, "aaa", "bbb")
    assert killed(1, partial(do, project, "promote", "aaa", "bbb"), ["swap"])
    said = project.run("refine", "promote", "nope", code=1).stderr
    assert "removed .pensieve/knowledge/aaa/content.md" in said


def test_undoing_a_merge_does_not_bring_a_note_to_another_branch(project, as_logged):
    cap(project, "other")
    project.commit()
    project.git("checkout", "-b", "feat")
    cap(project, "secret")
    do(project, "merge", "secret", into="other")
    project.commit()
    as_logged(project)
    project.git("checkout", "main")
    assert "knowledge/other/content.md" in refusal(project)
    assert any(b"The text of secret" in text for text in kept(project))


@pytest.mark.parametrize("then", ["status", "branch -D feat", "checkout --detach"])
def test_nor_does_undoing_a_deletion(project, then):
    project.git("checkout", "-b", "feat")
    cap(project, "secret")
    project.commit()
    do(project, "delete", "secret")
    project.commit()
    project.git("checkout", "main")
    project.git(*then.split())
    assert "made on the branch `feat`" in refusal(project)


def test_a_capture_is_undone_only_on_its_branch(project, as_logged):
    project.git("checkout", "-b", "feat")
    cap(project, "two")
    project.commit()
    as_logged(project)
    project.git("checkout", "main")
    assert "knowledge/two/content.md" in refusal(project)
    project.git("checkout", "feat")
    undo(project.project)
    assert "knowledge/two" not in project.corpus().notes


@pytest.mark.parametrize(
    "commands", ["checkout -b next", "branch -m renamed", "checkout main;merge feat"]
)
def test_undo_follows_the_work_to_a_new_branch_or_through_a_merge(project, commands):
    project.git("checkout", "-b", "feat")
    cap(project, "two")
    project.commit()
    for command in commands.split(";"):
        project.git(*command.split())
    undo(project.project)
    assert "knowledge/two" not in project.corpus().notes


@pytest.mark.parametrize(
    "commands",
    [
        "checkout main",
        "add -A;commit -m Two;checkout main;merge --squash feat;commit -m All;branch -D feat",
        "add -A;commit -m Two;checkout main;cherry-pick feat",
        "checkout -b next;checkout feat;commit --allow-empty -m Later;checkout next",
    ],
)
@pytest.mark.parametrize("action", ["promote", "delete"])
def test_undo_follows_work_that_git_brought_without_a_merge(project, commands, action):
    files = project.snapshot()
    project.git("checkout", "-b", "feat")
    project.git("commit", "--allow-empty", "-m", "Ahead of main")
    do(project, action, "first")
    for command in commands.split(";"):
        project.git(*command.split())
    undo(project.project)
    assert project.snapshot() == files


def test_a_squashed_merge_is_still_what_became_of_a_note(project):
    project.git("checkout", "-b", "feat")
    cap(project, "one")
    id_ = note(project, "knowledge/one").id
    project.commit()
    do(project, "merge", "one", into="first")
    project.commit()
    project.git("checkout", "main")
    assert find_removal(project.corpus(), id_) is None
    project.git("merge", "--squash", "feat")
    assert find_removal(project.corpus(), id_).into == "knowledge/first"


def test_the_same_change_on_two_branches_is_undone_on_each_by_itself(project):
    project.git("branch", "feat")
    on_main = do(project, "promote", "first").transaction
    project.commit()
    project.git("checkout", "feat")
    do(project, "promote", "first")
    project.commit("The same on feat")
    project.git("checkout", "main")
    assert "made on the branch `feat`" in refusal(project)
    undo(project.project, on_main)


def test_a_note_that_an_undo_removed_here_was_not_deleted_by_another_branch(project):
    project.git("branch", "feat")
    undo(project.project)
    project.commit()
    project.git("checkout", "feat")
    do(project, "delete", "first")
    project.commit("The same on feat")
    project.git("checkout", "main")
    assert "made on the branch `feat`" in refusal(project)


def test_a_deletion_that_both_branches_share_in_part_brings_no_note_over(project):
    project.git("checkout", "-b", "feat")
    cap(project, "secret")
    do(project, "delete", "first", "secret")
    project.commit()
    project.git("checkout", "main")
    project.git("branch", "-D", "feat")
    project.git("rm", note(project, "knowledge/first").path)
    assert "That branch is gone" in refusal(project)


def test_a_branch_that_was_thrown_away_leaves_no_note_for_undo_to_bring_back(project):
    project.git("checkout", "-b", "feat")
    cap(project, "secret")
    do(project, "delete", "secret")
    project.git("commit", "--allow-empty", "-m", "Other work")
    project.git("checkout", "main")
    project.git("branch", "-D", "feat")
    assert "That branch is gone" in refusal(project)
    assert any(b"The text of secret" in text for text in kept(project))


def test_a_change_that_was_reverted_by_hand_points_to_the_earlier_ones(project):
    cap(project, "two")
    project.git("clean", "--force", "-d")
    assert "name its ID" in refusal(project)


def test_a_promotion_is_not_undone_under_an_edit(project, as_logged):
    cap(project, "auth")
    do(project, "promote", "auth")
    as_logged(project)
    path = note(project, "knowledge/auth").path
    project.write(path, project.read(path) + "Edited.\n")
    assert f"{path} has changed since" in refusal(project)


@pytest.mark.parametrize("short_term", [True, False])
def test_a_move_is_not_undone_onto_a_new_note(project, as_logged, short_term):
    cap(project, "auth")
    do(project, "move", "auth", into="login")
    as_logged(project)
    project.note("knowledge/auth", "A new one.", short_term=short_term)
    assert "knowledge/auth/content.md has" in refusal(project)


def test_undo_brings_back_two_files_with_one_key_if_that_is_how_it_was(project):
    twin = project.note("knowledge/base", "A twin.", short_term=True, id="twin")
    do(project, "delete", project.project.relative(twin))
    undo(project.project)
    assert twin.exists()


def test_undo_passes_over_the_hooks_refresh_of_the_state(project, as_logged):
    cap(project, "x")
    broken = project.note("maxims/broken", status="bogus")
    event = {"hook_event_name": "PostToolUse", "tool_input": {"file_path": str(broken)}}
    project.call(sys.executable, "-m", "pensieve_docs.agents.hook", stdin=json.dumps(event))
    assert store.last_event(project.project).tool == "hook"
    as_logged(project)
    undo(project.project)
    assert "knowledge/x" not in project.corpus().notes
    assert "DRIFTED" in project.read(".pensieve/state.md")


@pytest.mark.parametrize("taken_back", [0, 1, 2])
def test_the_log_tells_how_much_an_undo_of_format_1_took_back(folder, taken_back):
    with store.writer(folder.project) as writer:
        id_ = writer.commit("test", [Change("a.md", None, b"a"), Change("b.md", None, b"b")])
        made = store.last_event(folder.project)
        writer.revert("undo", made, [step.inverse() for step in made.steps[:taken_back]])
    history = store.history(folder.project)
    assert (id_ in history.undone) == bool(taken_back)
    assert history.left_by_undo(made) == (["b.md"] if taken_back == 1 else [])
    assert ("partly undone" in folder.run("wal", "log").stdout) == (taken_back == 1)


def test_the_log_says_what_became_of_a_note(project, as_logged):
    cap(project, "one", "two")
    id_ = note(project, "knowledge/one").id
    assert find_removal(project.corpus(), id_) is None
    merge = do(project, "merge", "one", into="two").transaction
    do(project, "move", "two", into="three")
    as_logged(project)
    assert find_removal(project.corpus(), id_).as_text() == (
        f"knowledge/one was merged into knowledge/three. `pensieve undo {merge}` brings it back."
    )
    deletion = do(project, "delete", "three").transaction
    fate = find_removal(project.corpus(), id_)
    assert (fate.action, fate.into, fate.transaction) == ("deleted", None, deletion)
    for _ in range(3):
        undo(project.project)
    assert find_removal(project.corpus(), id_) is None


def test_what_became_of_a_note_on_one_branch_says_nothing_of_another(project):
    project.git("checkout", "-b", "feat")
    cap(project, "one")
    id_ = note(project, "knowledge/one").id
    project.commit()
    do(project, "delete", "one")
    assert find_removal(project.corpus(), id_).action == "deleted"
    project.commit()
    project.git("checkout", "main")
    assert find_removal(project.corpus(), id_) is None


def test_a_merge_that_git_has_discarded_is_no_fate(project):
    cap(project, "one", "two")
    id_ = note(project, "knowledge/one").id
    do(project, "merge", "one", into="two")
    project.git("clean", "--force", "-d")
    assert find_removal(project.corpus(), id_) is None
    with pytest.raises(PensieveError, match="Nothing was undone"):
        undo(project.project)


def test_a_real_folder_with_a_log_of_format_1(virtuoso):
    virtuoso.commit()
    files = virtuoso.snapshot()
    cap(virtuoso, "aaa", "bbb")
    assert killed(1, partial(do, virtuoso, "promote", "aaa", "bbb"), ["swap"])
    as_format_1(virtuoso)
    cap(virtuoso, "ccc")
    do(virtuoso, "promote", "aaa", "ccc")
    virtuoso.run("build", "--fail-on", "never")
    assert (virtuoso.project.state_root / "site/knowledge/ccc/index.html").is_file()
    for _ in range(4):
        undo(virtuoso.project)
    assert virtuoso.snapshot() == files


def test_a_write_does_not_stand_because_another_branch_did_the_same(project):
    cap(project, "aaa")
    project.commit()
    project.git("branch", "feat")
    done = do(project, "promote", "aaa").transaction
    project.commit()
    project.git("checkout", "feat")
    assert killed(0, partial(do, project, "promote", "aaa"), ["swap"])
    assert store.last_transaction(project.project) == done
    project.git("clean", "--force", "-d")
    project.git("checkout", "main")
    assert "made on the branch `feat`" in recover(project)
    assert statuses(project)[0] == "abandoned"


def test_a_detached_head_counts_as_a_branch_of_its_own(project):
    project.git("checkout", "--detach")
    cap(project, "secret")
    made_on = project.commit()
    assert killed(0, partial(do, project, "delete", "secret"), ["replace"])
    assert "rolled back" in recover(project)
    do(project, "delete", "secret")
    project.commit()
    project.git("checkout", "--detach", "main")
    assert f"made on the commit {made_on[:8]}" in refusal(project)
