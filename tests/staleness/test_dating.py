"""What clears a finding, and what does not: an edit, a merge or the passing of time."""

import random

import pytest

from pensieve_docs.doctor import examine
from pensieve_docs.doctor.examination import stale_notes
from pensieve_docs.staleness import Scan, last_edits
from pensieve_docs.staleness.note_cache import FEW_NOTES
from tests.staleness.helpers import (
    KEY,
    NOTE,
    reasons,
    rename_function,
    replace,
    subjects,
    without_cache,
)

LINE = "As [[other]] says, `verify_token` checks each request before the handler runs."


@pytest.fixture
def stale(project):
    project.note("knowledge/other")
    project.note(KEY, LINE, Status="Active", status=None)
    project.commit()
    rename_function(project)
    project.commit()
    return project


def test_no_edit_but_a_correction_clears_a_finding(stale):
    key = "knowledge/login"
    path = NOTE.replace("auth", "login")
    stale.run("refine", "move", KEY, key)
    edits = [
        lambda: None,
        lambda: stale.run("doctor", "--fix", code=None),
        lambda: stale.run("refine", "move", "knowledge/other", "knowledge/some-very-long-new-name"),
        lambda: replace(stale, path, " checks each ", "\nchecks\neach "),
        lambda: replace(stale, path, "handler runs.", "handler starts, always. It is quick."),
        lambda: stale.write(path, stale.read(path).replace("\n", "\r\n") + "\r\nMore.\r\n"),
    ]
    for edit in edits:
        edit()
        assert subjects(stale, key) == ["verify_token"]
        stale.commit()
        assert subjects(stale, key) == ["verify_token"]
    replace(stale, path, "verify_token", "check_token")
    assert subjects(stale, key) == []


def test_a_finding_follows_its_line_through_a_promotion_and_a_merge(project):
    project.note(KEY, "`verify_token` checks it.", short_term=True, status="draft")
    project.note("knowledge/other", "Much else.\n" * 20)
    project.commit()
    rename_function(project)
    project.commit()
    project.run("refine", "promote", KEY)
    assert subjects(project) == ["verify_token"]
    project.commit()
    project.run("refine", "merge", KEY, "--into", "knowledge/other")
    assert subjects(project, "knowledge/other") == ["verify_token"]
    project.commit()
    assert subjects(project, "knowledge/other") == ["verify_token"]


@pytest.mark.parametrize("way", ["merge", "rebase", "squash", "amend"])
def test_a_finding_does_not_depend_on_how_its_branch_was_merged(project, way):
    project.git("switch", "--create", "topic")
    project.note(KEY, LINE + " See `src/auth.rs`.")
    project.commit()
    project.git("switch", "main")
    rename_function(project)
    project.git("mv", "src/auth.rs", "src/login.rs")
    project.commit()
    if way == "merge":
        project.git("merge", "--no-edit", "topic")
    elif way == "rebase":
        project.git("rebase", "main", "topic")
    else:
        project.git("merge", "--squash", "topic")
        project.git("commit", "--amend" if way == "amend" else "--all", "--message", "Both")
    assert subjects(project) == ["src/auth.rs", "verify_token"]


def test_what_went_long_before_a_note_was_begun_is_not_what_it_means(stale, monkeypatch):
    monkeypatch.setattr(last_edits, "LONGEST_WAIT", 1)
    stale.git("commit", "--allow-empty", "--message", "Later")
    stale.note("knowledge/late", LINE)
    stale.commit()
    assert list(Scan(stale.corpus()).freshness().reasons) == [KEY]
    stale.run("refine", "move", KEY, "knowledge/login")
    assert subjects(stale, "knowledge/login") == ["verify_token"]


def test_keep_travels_in_git_and_does_not_silence_what_goes_later(project, tmp_path):
    project.write("src/limits.py", "MAX_AGE = 3\n")
    project.note(KEY, "`verify_token` and `refresh()` do it, within `MAX_AGE = 3`.")
    project.commit()
    rename_function(project)
    project.write("src/limits.py", "MAX_AGE = 4\n")
    project.run("refine", "keep", KEY)
    assert project.corpus().notes[KEY].listed("kept") == ("MAX_AGE = 3", "verify_token")
    project.commit()
    assert subjects(without_cache(project)) == []

    replace(project, "src/auth.rs", "fn refresh() {}", "")
    project.commit()
    assert subjects(project) == ["refresh"]
    replace(project, NOTE, "`verify_token` and ", "")
    project.run("refine", "keep", KEY)
    assert project.corpus().notes[KEY].listed("kept") == ("MAX_AGE = 3", "refresh")


def test_keep_leaves_an_included_document_alone_and_uses_the_baseline(project):
    project.write(".pensieve/config.toml", '[[include]]\npath = "docs"\n')
    project.write("docs/auth.md", "# Auth\n\n`verify_token` checks it.\n")
    project.commit()
    assert "docs/auth.md" in project.run("refine", "keep", "docs/auth.md", code=1).stderr
    rename_function(project)
    project.commit()
    project.run("refine", "keep", "docs/auth.md")
    assert project.git("status", "--porcelain") == "?? .pensieve/baseline.json"
    assert stale_notes(project.corpus()).reasons == {}


def test_the_baseline_clears_the_mark(stale):
    assert stale.json("show", KEY)["stale"]
    stale.run("doctor", "--write-baseline")
    assert not stale.json("show", KEY)["stale"]


def test_only_a_loss_or_a_passed_date_marks_a_note_and_no_mark_spreads(stale):
    stale.note("decisions/2026-01-01-a", "- Based on: [[auth]]")
    stale.note("knowledge/changed", sources="[src/auth.rs]")
    stale.note("knowledge/due", review_by="2026-01-02")
    stale.note("knowledge/later", review_by="2999-01-01")
    stale.note("knowledge/queued", review_by="2026-01-02", short_term=True)
    stale.note("knowledge/retired", review_by="2026-01-02", status="archived")
    stale.commit()
    stale.write("src/auth.rs", "fn check_token() {}")
    marks = stale_notes(stale.corpus())
    assert list(marks.reasons) == [KEY, "knowledge/due"]
    assert marks.explain(KEY)[0].startswith("Line 9: `verify_token` is gone since ")

    stale.write(".pensieve/config.toml", '[rules]\nCODE-003 = "off"\nCODE-001 = "off"')
    assert stale_notes(stale.corpus()).reasons == {}


@pytest.mark.parametrize("note_on_side", [False, True])
def test_a_branch_that_merges_later_counts_whatever_its_commit_time(project, note_on_side):
    project.git("branch", "side")
    project.git("switch", "main" if note_on_side else "side")
    rename_function(project)
    sha = project.commit(when="2020-01-01T12:00:00Z")
    project.git("switch", "side" if note_on_side else "main")
    project.note(KEY, "`verify_token` checks it.", sources="[src/auth.rs]")
    project.commit()
    assert Scan(project.corpus()).freshness().reasons == {}
    project.git("switch", "main")
    project.git("merge", "--no-edit", "side")
    assert [reason.commit for reason in reasons(project)] == [sha]
    assert subjects(project, code="CODE-002") == ["src/auth.rs"]


def test_a_note_that_is_not_committed_is_judged_like_one_that_is(project):
    rename_function(project)
    project.note(KEY, "`verify_token` checks it.")
    assert subjects(project) == ["verify_token"]
    project.git("commit", "--message", "Only the code", "src")
    assert subjects(project) == ["verify_token"]
    project.commit()
    assert subjects(without_cache(project)) == ["verify_token"]


def test_a_changed_file_is_information_and_only_if_it_is_in_sources(project):
    project.note(KEY, sources='["src/*.{rs,toml}", src/auth.rs]')
    project.note("knowledge/prose", "See `src/auth.rs`.")
    project.commit()
    for _ in range(2):  # The second time, `keep` has no later date to write.
        project.write("src/auth.rs", project.read("src/auth.rs") + "// More.\n")
        assert subjects(project, code="CODE-002") == ["src/*.rs", "src/auth.rs"]
        project.commit()
        found = [each for each in examine(project.corpus()).findings if "CODE" in each.code]
        assert {(each.key, each.code, each.severity) for each in found} == {
            (KEY, "CODE-002", "INFO")
        }
        project.run("refine", "keep", KEY)
        project.commit()
        assert subjects(project, code="CODE-002") == []


def test_moving_a_note_does_not_confirm_its_sources(project):
    project.note(KEY, sources="[src/auth.rs]")
    project.commit()
    project.write("src/auth.rs", "changed")
    project.commit()
    project.git("mv", NOTE, ".pensieve/knowledge/auth.md")
    assert subjects(project, code="CODE-002") == ["src/auth.rs"]
    project.commit()
    assert subjects(project, code="CODE-002") == ["src/auth.rs"]


@pytest.mark.parametrize("seed", range(2))
def test_a_warm_run_agrees_with_a_cold_one(folder, seed):
    """Names come and go among files, on two branches, committed or not."""
    chance = random.Random(seed)
    names = [f"name_{number}" for number in range(4)]

    def write_code(file, chosen):
        folder.write(f"src/{file}.py", "".join(f"def {name}(): pass\n" for name in chosen))

    for file in range(5):
        write_code(file, names[:file])
    folder.note(KEY, "\n\n".join(f"`{name}` is in use." for name in names), sources="[src]")
    for number in range(FEW_NOTES):  # Fewer notes than this are never cached.
        folder.note(f"knowledge/other-{number}", f"`{chance.choice(names)}` is in `src/1.py`.")
    folder.commit()
    folder.git("branch", "side")
    cache = folder.root / ".pensieve/.state/cache.sqlite"
    seen = set()
    for _ in range(14):
        write_code(chance.randrange(5), chance.sample(names, chance.choice([0, 0, 1])))
        if chance.random() < 0.6:
            folder.commit()
            folder.git("switch", chance.choice(["main", "main", "side"]))
        if chance.random() < 0.5:
            Scan(folder.corpus()).freshness()
            folder.note("knowledge/other-0", f"`{chance.choice(names)}` is in `src/1.py`.")
        warm = Scan(folder.corpus()).freshness().reasons
        kept = cache.rename(cache.with_name("kept"))
        assert Scan(folder.corpus()).freshness().reasons == warm
        kept.replace(cache)
        seen.update(reason.code for reason in warm.get(KEY, ()))
    assert seen == {"CODE-001", "CODE-002"}
