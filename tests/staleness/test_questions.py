"""What the other features ask: who cites a file, what a change outdates, what cannot be found."""

import pytest

from pensieve_docs.corpus.graph import dependents
from pensieve_docs.errors import PensieveError
from pensieve_docs.recall.verify import verify
from pensieve_docs.staleness import Scan, with_moves
from pensieve_docs.text import globs
from pensieve_docs.text.budget import tokens
from tests.staleness.helpers import KEY, NOTE, rename_function, replace, subjects
from tests.support import FAKE_TOKEN


def test_the_notes_about_a_file_come_most_specific_first(project):
    project.write("src/db.rs", "")
    project.write("lib/x.rs", "")
    project.note("knowledge/a-everything", sources='["**/*.rs"]')
    project.note("knowledge/b-folder", sources="[src]")
    project.note("knowledge/c-passing", "`src/db.rs` calls `auth.rs`.")
    project.note("knowledge/d-only", "First.\nNever log in `src/auth.rs`.", sources="src/auth.rs")
    project.note("knowledge/retired", "`src/auth.rs`", status="archived")
    project.commit()
    cited = Scan(project.corpus()).file_citations()
    found = [each for each in cited if globs.covers(each.path, "src/auth.rs")]
    assert [(each.key.partition("/")[2], each.text, each.breadth) for each in found] == [
        ("d-only", "Never log in `src/auth.rs`.", 1),
        ("d-only", "", 1),
        ("c-passing", "`src/db.rs` calls `auth.rs`.", 1),
        ("b-folder", "", 2),
        ("a-everything", "", 3),
    ]


def test_a_citation_follows_its_file(project):
    project.note("knowledge/glob", sources='["src/*.rs"]')
    project.note(KEY, "See `src/auth.rs`.")
    project.commit()
    project.git("mv", "src/auth.rs", "auth2.rs")
    project.commit()
    corpus = project.corpus()
    assert Scan(corpus).notes_citing(["auth2.rs", "src/new.rs", "src/deep/new.rs"]) == {
        KEY: ["auth2.rs"],
        "knowledge/glob": ["src/new.rs"],
    }
    [citation] = Scan(corpus, [KEY]).file_citations()
    assert (citation.path, citation.typed, citation.gone) == ("auth2.rs", "src/auth.rs", True)


def test_dependents_come_with_a_shortest_chain_despite_a_cycle(folder):
    folder.note(KEY, "- Leads to: [[a]]\n- Based on: [[b]]")
    folder.note("decisions/a")
    folder.note("decisions/b", "- 基于：[[a]]")
    folder.note("decisions/c", "- Related: [[auth]]")
    assert dependents(folder.corpus(), [KEY]) == {
        "decisions/a": (KEY, "decisions/a"),
        "decisions/b": (KEY, "decisions/a", "decisions/b"),
    }


def test_a_branch_answers_only_for_what_it_makes_untrue(project):
    project.write("src/db.rs", "fn open_pool() {}")
    project.note(KEY, "`verify_token`\n\n`refresh()`\n\n`open_pool`")
    project.commit()
    project.write("src/db.rs", "")
    base = project.commit()
    rename_function(project)
    head = project.commit()
    replace(project, "src/auth.rs", "fn refresh() {}", "")

    def outdated(head):
        return [
            (r.line, r.subject, r.renamed_to)
            for r in Scan(project.corpus(), revision=head).outdated_since(base)
        ]

    assert outdated(head) == [(9, "verify_token", "check_token")]
    assert outdated(None) == [(9, "verify_token", "check_token"), (11, "refresh", None)]


def test_an_edit_answers_only_for_its_own_files(project):
    project.write("src/limits.py", "MAX_AGE = 3\n")
    project.note(KEY, "`verify_token` allows `MAX_AGE = 3`, from `src/limits.py`.")
    project.commit()
    watched = Scan(project.corpus()).watched_lines()
    assert ("src/limits.py", ["MAX_AGE = 3\n"], [KEY]) in watched
    rename_function(project)
    project.write("src/limits.py", "MAX_AGE = 30\n")
    (starts,) = [each.starts for each in watched if each.path == "src/auth.rs"]
    assert not any(start in project.read("src/auth.rs") for start in starts)

    def made_untrue(path):
        return [reason.subject for reason in Scan(project.corpus()).outdated_by_edits([path])]

    assert made_untrue("src/auth.rs") == ["verify_token"]
    assert made_untrue("src/limits.py") == ["MAX_AGE"]
    (project.root / "src/limits.py").unlink()
    assert made_untrue("src/limits.py") == ["MAX_AGE", "src/limits.py"]


def test_what_a_new_note_gets_wrong_comes_with_near_matches(project):
    project.write("tests/test_auth.py", "uses_fixture()")
    project.commit()
    project.write("src/fresh.rs", "fn not_committed() {}")
    body = (
        "`verify_tokens` in `src/auht.rs` and `lib/auth.rs` calls `os.outside_api`.\n"
        "`verify_token`, `not_committed`, `uses_fixture`, `src/fresh.rs` and `auth.rs` exist.\n"
        "Node.js and/or GitHub read `/etc/hosts`. `old_check` was removed.\n"
        "```\nmade_up_example()\n```"
    )
    project.note(KEY, body, sources='[src, "docs/**"]')
    found = Scan(project.corpus(), [KEY], current_only=False).unknown_names()
    assert {each.name: each.suggestions for each in found} == {
        "docs/**": [],
        "src/auht.rs": ["src/auth.rs"],
        "lib/auth.rs": ["src/auth.rs"],
        "verify_tokens": ["verify_token"],
        "outside_api": [],
    }


def test_a_moved_file_is_cited_anew_in_every_spelling(project):
    project.write("src/net/pool.rs", "A pool.\n")
    body = (
        "`src/auth.rs:28`, [code](../../../src/auth.rs#L3), `auth.rs`, `src/net/`.\r\n"
        "Not `lib/src/auth.rs`.\r\n\r\n`src/auth.rs` was slow."
    )
    project.note(KEY, body, sources="[src/auth.rs]")
    project.commit()
    project.git("mv", "src/auth.rs", "src/login.rs")
    project.git("mv", "src/net", "src/io")
    project.commit()
    before = project.read(NOTE)
    moves = Scan(project.corpus()).moved_citations()
    project.write(NOTE, with_moves(before.encode(), moves))
    expected = before.replace("auth.rs", "login.rs", 4).replace("src/net/", "src/io/")
    assert project.read(NOTE) == expected
    assert subjects(project) == []


@pytest.fixture
def doubtful(project):
    project.write("src/db.rs", "fn open_pool() {\n    connect(5)\n}\n")
    project.write("src/calm.rs", "fn stay_calm() {}\n")
    project.note("knowledge/a-calm", "`stay_calm` does nothing.")
    project.note("knowledge/a-pool", "`open_pool` makes five connections.")
    project.note(KEY, "`verify_token` checks it.")
    project.commit()
    rename_function(project)
    replace(project, "src/db.rs", "connect(5)", f'connect(50, "{FAKE_TOKEN}")')
    project.commit("Widen the pool")
    return project


def test_verify_lays_the_most_doubtful_claims_beside_the_code(doubtful):
    result = verify(doubtful.corpus())
    untrue, changed = result.as_json()["notes"]
    assert (untrue["key"], changed["key"]) == (KEY, "knowledge/a-pool")
    assert "it is now `check_token`" in untrue["claims"][0]["untrue"][0]
    text = result.as_text()
    for part in (
        "Line 9: `open_pool` makes five",
        "src/db.rs:1",
        "Widen the pool",
        "-    connect(5)",
    ):
        assert part in text
    assert FAKE_TOKEN not in text

    doubtful.run("refine", "keep", KEY, "knowledge/a-pool")
    assert verify(doubtful.corpus()).as_text().startswith("No note is in doubt")
    assert "fn stay_calm" in verify(doubtful.corpus(), ["a-calm"]).as_text()


def test_verify_keeps_to_its_budget_and_says_what_it_left_out(doubtful):
    text = verify(doubtful.corpus(), budget=200).as_text()
    assert tokens(text) <= 200
    assert text.endswith("Also in doubt: knowledge/a-pool.")
    with pytest.raises(PensieveError, match="cannot hold one claim"):
        verify(doubtful.corpus(), budget=10)


def test_a_sample_is_not_rewritten_for_ending_like_a_path_that_moved(project):
    project.write("packages/cli/src/index.ts", "export const start = 1\n")
    project.note("knowledge/sample", "```js\nentryPoints: ['src/index.ts']\n```")
    project.note("knowledge/whole", "```sh\ntsx packages/cli/src/index.ts\n```")
    project.commit()
    project.git("mv", "packages/cli/src/index.ts", "index.ts")
    assert [move.key for move in Scan(project.corpus()).moved_citations()] == ["knowledge/whole"]
