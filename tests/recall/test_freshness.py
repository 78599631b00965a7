import os
from datetime import date

import pytest

from pensieve_docs.doctor import examine
from pensieve_docs.history import citing, dependents, freshness, last_changes
from pensieve_docs.text.globs import covers
from tests.support import Folder

AUTH = "fn verify_token() {}\nfn refresh() {}\n" + "// A line that survives a rename.\n" * 9
KEY = "knowledge/auth"


def found(folder):
    reasons = freshness(folder.corpus()).reasons
    return [(reason.code, reason.subject) for reason in reasons.get(KEY, ())]


def start(folder, body="See `src/auth.rs:28`.", **fields):
    folder.write("src/auth.rs", AUTH)
    folder.note(KEY, body, **fields)
    folder.commit()


def test_each_way_to_cite_a_file_sees_it_change(folder):
    ways = [
        "See `src/auth.rs:28`.",
        "It is in src/auth.rs.",
        "(./src/auth.rs:28-40)",
        "详见src/auth.rs中的逻辑。",
        "`src\\auth.rs`",
        "`auth.rs`",
        "[the code](../../../src/auth.rs#L3)",
        "```sh\nrustc src/auth.rs --edition 2021\n```",
        "`rustc src/auth.rs`",
        "| **src/auth.rs** | login |",
        "`docs/设计 v2.txt`",
        "`Makefile`",
        "`bin/run`",
    ]
    declared = ["[src/auth.rs]", "[src/]", '["src/**/*.rs"]', "src/auth.rs", '["src/auth.rs:28"]']
    files = ("src/auth.rs", "docs/设计 v2.txt", "Makefile", "bin/run")
    for number, body in enumerate(ways):
        folder.note(f"knowledge/text-{number}", body)
    for number, sources in enumerate(declared):
        folder.note(f"knowledge/declared-{number}", sources=sources)
    for path in files:
        folder.write(path, "old")
    folder.commit()
    assert not freshness(folder.corpus()).reasons

    for path in files:
        folder.write(path, "new")
    folder.commit()
    corpus = folder.corpus()
    reasons = freshness(corpus).reasons
    codes = {key: [each.code for each in reasons.get(key, ())] for key in corpus.notes}
    assert codes == {key: ["CODE-002"] for key in corpus.notes}


def test_what_never_was_in_the_repository_causes_nothing(folder):
    folder.write("lib/mod.rs", "one")
    folder.write("src/mod.rs", "two")
    body = "`vendor/src/auth.rs`, https://example.com/src/auth.rs, `mod.rs`, e.g. `src/`"
    start(folder, body, sources='[nowhere/a.py, "*.go", ../../../../../etc/passwd]')
    for path in ("src/auth.rs", "src/mod.rs", "lib/mod.rs"):
        (folder.root / path).unlink()
    folder.commit()
    assert found(folder) == []


def test_the_doctor_names_the_new_path_after_two_renames(folder):
    start(folder)
    folder.git("mv", "src/auth.rs", "src/login.rs")
    folder.commit()
    folder.git("mv", "src/login.rs", "src/signin.rs")
    for _ in ("staged", "committed"):
        [finding] = [f for f in examine(folder.corpus()).findings if f.code.startswith("CODE")]
        assert (finding.code, finding.line) == ("CODE-001", 9)
        assert finding.message == "`src/auth.rs` is gone: it is now `src/signin.rs`."
        folder.commit()


def test_a_file_that_comes_back_is_not_gone(folder):
    start(folder)
    (folder.root / "src/auth.rs").unlink()
    assert found(folder) == [("CODE-001", "src/auth.rs")]
    folder.commit()
    folder.write("src/auth.rs", "again")
    folder.commit()
    assert found(folder) == [("CODE-002", "src/auth.rs")]


def test_a_symbol_is_gone_only_if_it_was_there(folder):
    ways = [
        "`src/auth.rs::verify_token`",
        "`src/auth.rs:Auth::verify_token()`",
        "`verify_token()` in `src/auth.rs`",
        "`src/auth.rs` (`verify_token`)",
        "`src/auth.rs` 中的 `verify_token`",
    ]
    for number, body in enumerate(ways):
        folder.note(f"knowledge/way-{number}", body)
    start(folder, "`src/auth.rs::never_there`, `src/auth.rs::verify` and `src/auth.rs::refresh`")
    folder.write("src/auth.rs", AUTH.replace("verify_token", "verify_token_twice"))
    folder.commit()
    reasons = freshness(folder.corpus()).reasons
    for number in range(len(ways)):
        [reason] = reasons[f"knowledge/way-{number}"]
        assert (reason.code, reason.subject) == ("CODE-001", "src/auth.rs::verify_token")
    assert found(folder) == [("CODE-002", "src/auth.rs")]


def test_editing_a_note_confirms_it_and_moving_it_does_not(folder):
    start(folder)
    folder.write("src/auth.rs", AUTH + "// More.")
    assert found(folder) == [("CODE-002", "src/auth.rs")]
    folder.commit()
    folder.git("mv", ".pensieve/knowledge/auth/content.md", ".pensieve/knowledge/auth.md")
    assert found(folder) == [("CODE-002", "src/auth.rs")]
    folder.commit()
    assert found(folder) == [("CODE-002", "src/auth.rs")]
    folder.write(".pensieve/knowledge/auth.md", folder.read(".pensieve/knowledge/auth.md") + "Yes.")
    assert found(folder) == []
    folder.commit()
    assert found(folder) == []


def test_refine_keep_confirms_a_note(folder):
    start(folder)
    folder.write("src/auth.rs", "changed")
    folder.commit()
    assert folder.json("recall", "auth")["results"][0]["stale"]
    folder.run("refine", "keep", KEY)
    assert found(folder) == []


def test_a_note_that_git_does_not_track_goes_by_the_day_it_was_saved(folder):
    folder.write("src/auth.rs", AUTH)
    folder.commit(when="2026-03-01T12:00:00Z")
    file = folder.note(KEY, "`src/auth.rs`")
    assert found(folder) == []
    os.utime(file, (1.7e9, 1.7e9))
    assert found(folder) == [("CODE-002", "src/auth.rs")]


def test_a_kept_ledger_agrees_with_a_new_one_after_a_merge_and_a_reset(folder):
    folder.write("src/auth.rs", AUTH)
    first = folder.commit(when="2026-01-01T12:00:00Z")
    folder.git("switch", "-c", "side")
    folder.write("src/auth.rs", "changed before the note was written")
    folder.commit(when="2026-01-02T12:00:00Z")
    folder.git("switch", "main")
    folder.note(KEY, "`src/auth.rs` and `src/new.rs`")
    folder.write("src/new.rs", "new")
    folder.commit(when="2026-01-03T12:00:00Z")
    assert found(folder) == []
    folder.git("merge", "--no-edit", "side")
    folder.write("src/new.rs", "changed on a machine whose clock is wrong")
    folder.commit(when="2020-01-01T12:00:00Z")
    kept = found(folder)
    (folder.root / ".pensieve/.state/cache.sqlite").unlink()
    assert kept == found(folder) == [("CODE-002", "src/new.rs")]

    folder.git("reset", "--mixed", first)
    assert found(folder) == []


def test_the_project_may_be_a_folder_of_the_repository(folder):
    inner = Folder(folder.root / "packages/app")
    inner.write("src/auth.rs", AUTH)
    inner.write("src/db.rs", "db")
    folder.write("src/auth.rs", "Another project's file.")
    inner.note(KEY, "`src/auth.rs` and `packages/app/src/db.rs`")
    folder.commit()
    folder.write("src/auth.rs", "Changed.")
    inner.write("src/db.rs", "Changed.")
    folder.commit()
    assert found(inner) == [("CODE-002", "src/db.rs")]
    assert list(last_changes(inner.corpus())) == [KEY]


def test_without_git_it_says_so_but_only_if_code_is_cited(folder):
    folder.note(KEY, "Prose, e.g. about example.com and/or `a.b`.")
    assert examine(folder.corpus()).unchecked == []
    folder.note(KEY, "`src/auth.rs`")
    [reason] = examine(folder.corpus()).unchecked
    assert "no git history" in reason
    assert last_changes(folder.corpus()) == {}


def test_a_shallow_clone_admits_its_gap_until_it_is_deepened(folder, tmp_path):
    start(folder)
    folder.write("src/auth.rs", "changed")
    folder.commit()
    folder.git("clone", "--depth=1", folder.root.as_uri(), tmp_path / "clone")
    clone = Folder(tmp_path / "clone")
    assert "shallow" in freshness(clone.corpus()).unchecked
    assert (found(clone), last_changes(clone.corpus())) == ([], {})
    clone.git("fetch", "--unshallow")
    assert found(clone) == [("CODE-002", "src/auth.rs")]
    assert not freshness(clone.corpus()).unchecked


def test_a_passed_review_date_is_reported_once_and_inherited(folder):
    folder.note(KEY, review_by="2026-01-02")
    folder.note("knowledge/later", review_by="2999-01-01")
    folder.note("knowledge/queued", review_by="2026-01-02", short_term=True)
    folder.note("knowledge/retired", review_by="2026-01-02", status="archived")
    folder.note("decisions/2026-01-01-a", "- Based on: [[auth]]")
    folder.note("decisions/2026-01-01-b", "- Related: [[auth]]")
    judged = freshness(folder.corpus())
    assert list(judged.reasons) == [KEY]
    assert judged.inherited == {"decisions/2026-01-01-a": [KEY]}

    folder.write(".pensieve/config.toml", '[rules]\nCODE-003 = "off"')
    assert found(folder) == []


def test_who_changed_a_note_last(folder, monkeypatch):
    start(folder)
    folder.note("knowledge/笔记 one")
    monkeypatch.setenv("GIT_AUTHOR_NAME", "commit")  # Also the word that opens a record.
    sha = folder.commit(when="2026-03-01T23:30:00-08:00")
    changes = last_changes(folder.corpus())
    last = changes["knowledge/笔记 one"]
    assert (last.sha, last.author, last.date) == (sha, "commit", date(2026, 3, 1))
    assert changes[KEY].author == "Test"


def test_the_notes_that_cite_a_path(folder):
    folder.note("knowledge/glob", sources='["src/*.rs"]')
    folder.note("knowledge/retired", "`src/auth.rs`", status="archived")
    start(folder)
    folder.git("mv", "src/auth.rs", "auth2.rs")
    folder.commit()
    assert citing(folder.corpus(), ["auth2.rs", "src/new.rs", "src/deep/new.rs"]) == {
        KEY: ["auth2.rs"],
        "knowledge/glob": ["auth2.rs", "src/new.rs"],
    }


def test_dependents_come_with_a_shortest_chain_despite_a_cycle(folder):
    folder.note(KEY, "- Leads to: [[a]]\n- Based on: [[b]]")
    folder.note("decisions/a")
    folder.note("decisions/b", "- 基于：[[a]]")
    folder.note("decisions/c", "- Related: [[auth]]")
    assert dependents(folder.corpus(), [KEY]) == {
        "decisions/a": (KEY, "decisions/a"),
        "decisions/b": (KEY, "decisions/a", "decisions/b"),
    }


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("src", "src/a/b.rs", True),
        ("src", "src2/b.rs", False),
        ("src/*.rs", "src/a/b.rs", False),
        ("src/**/*.rs", "src/b.rs", True),
        ("**/test_*.py", "a/b/test_c.py", True),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("**/" * 50 + "x", "a/" * 50 + "y", False),
    ],
)
def test_what_a_source_covers(pattern, path, expected):
    assert covers(pattern, path) is expected


def test_a_glob_with_braces_sees_a_file_go(folder):
    folder.write("src/auth.toml", "")
    start(folder, "", sources="src/*.{rs,toml}")
    folder.write("src/other.rs", "")
    folder.commit()
    folder.note(KEY, "Confirmed.", sources="src/*.{rs,toml}")
    folder.commit()
    assert found(folder) == []
    folder.git("rm", "src/other.rs", "src/auth.toml")
    folder.commit()
    gone, changed = freshness(folder.corpus()).reasons[KEY]
    assert gone.message == "`src/auth.toml` is gone."
    assert changed.message.startswith("`src/other.rs` was removed on ")


def test_each_link_to_deleted_code_is_one_finding(folder):
    folder.write("src/b.rs", "")
    start(folder, "[a](../../../src/auth.rs), [b](../../../src/b.rs) and [c](../../../x/src/b.rs)")
    folder.git("rm", "-r", "src")
    folder.commit()
    findings = [(f.code, f.subject) for f in examine(folder.corpus()).findings if f.key == KEY]
    assert findings == [
        ("CODE-001", "src/auth.rs"),
        ("CODE-001", "src/b.rs"),
        ("GRAPH-006", "../../../x/src/b.rs"),
    ]


def test_a_repository_that_git_distrusts_is_named_as_such(folder, monkeypatch):
    start(folder)
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "safe.directory" in freshness(folder.corpus()).unchecked
