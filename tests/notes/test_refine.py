import os

import pytest

from pensieve_docs.errors import PensieveError
from pensieve_docs.tools import refine
from tests.notes.helpers import MARCH_1, codes, destinations, note, run, started, text
from tests.site.reading import Published
from tests.support import FAKE_TOKEN, note_text


@pytest.fixture
def project(folder, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", MARCH_1)
    return started(folder)


def staged(project, key, body="", **fields):
    return project.note(key, body, short_term=True, **{"status": "draft"} | fields)


def test_the_queue_lists_what_is_due(project):
    staged(project, "knowledge/old", title="Base", created="2026-02-22")
    staged(project, "knowledge/fresh", "[[old]]", created="2026-02-23")
    staged(project, "knowledge/seed", tags="[seed]")
    project.note("maxims/aging", review_by="2026-02-01")
    listed = project.json("refine")
    assert [each["key"] for each in listed["notes"]] == ["maxims/aging", "knowledge/old"]
    assert listed["notes"][1]["duplicates"][0]["key"] == "knowledge/base"
    assert listed["notes"][1]["linked_from"] == ["knowledge/fresh"]
    assert (listed["waiting"], len(listed["questions"])) == (2, 5)
    assert len(refine.queue(project.corpus(), everything=True).items) == 4


def test_promotion_changes_only_the_status_and_takes_source_along(project):
    file = staged(project, "knowledge/new", "[[base]] [log](source/run.log)")
    old = file.read_text()
    project.write(file.parent / "source/run.log", "log").chmod(0o700)
    project.write(file.parent / "source/.hidden", "dot")
    reader = project.note("knowledge/reader", "[[new]] [[knowledge/new]]").read_text()
    run(project, refine.promote, ["new"])
    assert project.read(".pensieve/knowledge/new/content.md") == old.replace("draft", "active")
    assert project.read(".pensieve/knowledge/new/source/.hidden") == "dot"
    assert os.access(project.root / ".pensieve/knowledge/new/source/run.log", os.X_OK)
    assert not file.parent.exists()
    assert text(project, "knowledge/reader") == reader
    assert run(project, refine.promote, ["new"]).result[0].action == "unchanged"


def test_routes_follow_a_pipeline(project):
    def routes():
        assert "STR-703" not in codes(project)
        return project.read("AGENTS.md")

    project.run("sync-instructions")
    staged(project, "pipelines/run-when-shipping", "[[base]]")
    run(project, refine.promote, ["run-when-shipping"])
    assert "run-when-shipping.md" in routes()
    run(project, refine.move, "run-when-shipping", "run-when-landing")
    assert "run-when-landing.md" in routes()
    run(project, refine.archive, ["run-when-landing"])
    assert "run-when-landing.md" not in routes()
    run(project, refine.promote, ["run-when-landing"])
    assert "run-when-landing.md" in routes()
    run(project, refine.delete, ["run-when-landing"], confirmed=True)
    assert "run-when-landing.md" not in routes()


INBOUND = """\
[[knowledge/old]] [[old|label]] [[ knowledge/old/content.md#Part ]] [[OLD]] [[old-id]]
[[.pensieve/knowledge/old/content]] [[../short-term/knowledge/old/content.md]]
[text](../short-term/knowledge/old/content.md#part "title") [ref][r]
[root](/.pensieve/short-term/knowledge/old/content.md)
<a href="../short-term/knowledge/old/content.md">html</a>
![image](<../short-term/knowledge/old/my pic.png>)

| a |
|---|
| [[old\\|cell]] |

`[[old]]` <!-- [[old]] -->

[r]: ../short-term/knowledge/old/content.md
"""
OUTBOUND = """\
## Part
[[base]] [base](../../../knowledge/base/content.md) [code](../../../../src/a.py#L1)
![pic](my%20pic.png) ![[my pic.png]] [raw](source/) [[source/raw.txt]] [[#Part]] [[old#Part]]
"""


@pytest.mark.parametrize(
    ("tool", "arguments", "key"),
    [
        (refine.promote, [["old"]], "knowledge/old"),
        (refine.move, ["old", "knowledge/deep/新 name (2)"], "knowledge/deep/新 name (2)"),
        (refine.move, ["old", "decisions"], "decisions/2026-01-01-old"),
        (refine.merge, [["old"], "maxims/whole"], "maxims/whole"),
    ],
)
def test_every_link_leads_where_it_did(project, tool, arguments, key):
    file = staged(project, "knowledge/old", OUTBOUND, id="old-id")
    project.write(file.parent / "my pic.png", "picture")
    project.write(file.parent / "source/raw.txt", "raw")
    project.write("src/a.py", "code")
    reader = note_text("maxims/reader", INBOUND, supersedes="[knowledge/old] # why")
    project.write(".pensieve/maxims/reader.md", "\ufeff" + reader.replace("\n", "\r\n"))

    run(project, tool, *arguments)
    assert destinations(project, "maxims/reader") == [*[key] * 11, "picture", key]
    assert destinations(project, key) == [
        *["knowledge/base"] * 2, "code", "picture", "picture", "folder", "raw", key, key
    ]  # fmt: skip
    assert note(project, "maxims/reader").listed("supersedes") == (key,)
    assert "GRAPH-006" not in codes(project)
    after = text(project, "maxims/reader")
    assert "`[[old]]` <!-- [[old]] -->\r\n" in after
    assert after.count("\r\n") == reader.count("\n")
    assert "# why" in after
    for link in note(project, "maxims/reader").links:  # As GitHub would follow them.
        start = project.root if link.target[0] == "/" else project.root / ".pensieve/maxims"
        assert link.wiki or (start / link.target.lstrip("/")).exists()


def test_a_short_link_does_not_come_to_mean_another_note(project):
    project.note("knowledge/one", id="auth")
    project.note("knowledge/two")
    project.note("maxims/reader", "[[auth]] [[base]]")
    run(project, refine.move, "two", "auth")
    run(project, refine.move, "knowledge/auth", "maxims/base")
    assert destinations(project, "maxims/reader") == ["knowledge/one", "knowledge/base"]


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("knowledge/BASE", "already a note `knowledge/base`"),
        ("../../outside", "cannot be the key"),
        ("knowledge/a/../../x", "cannot be the key"),
        ("knowledge/what?", "cannot be the key"),
        ("notes/x", "cannot be the key"),
    ],
)
def test_a_bad_move_changes_nothing(project, new, message):
    project.note("knowledge/other", "[[base]]")
    before = project.snapshot()
    with pytest.raises(PensieveError, match=message):
        run(project, refine.move, "other", new)
    assert project.snapshot() == before


def test_findings_become_one_decision_with_all_their_text(project):
    body = (
        "# {0}\n\n## Summary\n\nAbout {0}. [[#Summary]] [log](source/log.txt)\n\n```\n# code\n```"
    )
    for name in ("one", "two"):
        file = staged(project, f"knowledge/{name}", body.format(name), tags=f"[{name}]", owner=name)
        project.write(file.parent / "source/log.txt", f"log {name}")
    project.note("maxims/reader", "[[two#Summary|it]] [[one#Summary]]")
    key = "decisions/2026-03-01-both"
    with pytest.raises(PensieveError, match=r"(?s)GRAPH-002.*`related`"):
        run(project, refine.merge, ["one", "two"], key)
    project.run(
        "refine", "merge", "one", "two", "--into", key, "--title", "Both", "--related", "base"
    )

    merged = text(project, key)
    assert set(project.corpus().notes) == {key, "knowledge/base", "maxims/reader"}
    assert (
        "## two\n\nMerged from `knowledge/two`, created on 2026-01-01.\n\n%%\n```yaml\nowner: two"
        in merged
    )
    assert "### Summary\n\nAbout two. [[#summary-1]]" in merged
    assert merged.count("```\n# code\n```") == 2
    assert destinations(project, key) == ["knowledge/base", key, "log one", key, "log two"]
    assert note(project, key).tags == ("decision", "one", "two")
    assert f"[[{key}#summary-1|it]] [[{key}#Summary]]" in text(project, "maxims/reader")


def test_a_merge_writes_no_masks(project):
    project.note("knowledge/leak", f"Use {FAKE_TOKEN}")
    run(project, refine.merge, ["leak"], "base")
    assert FAKE_TOKEN in text(project, "knowledge/base")


def test_a_merge_never_publishes_a_withheld_note(project):
    project.note("knowledge/private", "Private.", publish="no")
    with pytest.raises(PensieveError, match="would publish it"):
        run(project, refine.merge, ["private"], "base")
    run(project, refine.merge, ["private", "base"], "knowledge/both")
    assert not note(project, "knowledge/both").publish


@pytest.mark.parametrize(
    ("body", "message"),
    [("A[^1]\n\n[^1]: one", r"`\[\^1\]` is also defined"), ("```\nopen", "inside a code block")],
)
def test_a_merge_that_would_change_the_meaning_is_refused(project, body, message):
    project.note("knowledge/target", body)
    project.note("knowledge/source", "B[^1]\n\n[^1]: two")
    with pytest.raises(PensieveError, match=message):
        run(project, refine.merge, ["source"], "target")


def test_two_files_with_one_key_are_told_apart(project):
    staged(project, "knowledge/base", "The twin.")
    with pytest.raises(PensieveError, match="refine merge"):
        run(project, refine.promote, ["short-term/knowledge/base"])
    run(project, refine.merge, ["short-term/knowledge/base"], "knowledge/base")
    assert "GRAPH-007" not in codes(project)
    assert "The twin." in project.read(".pensieve/knowledge/base/content.md")


def test_keep_confirms_a_note_and_puts_off_its_review(project):
    staged(project, "knowledge/young")
    project.note("maxims/aging", review_by="2026-02-01")
    run(project, refine.keep, ["young", "aging"])
    dates = [(str(n.updated), str(n.review_by)) for n in project.corpus().files if n.review_by]
    assert dates == [("2026-03-01", "2026-03-08"), ("2026-03-01", "2026-05-30")]
    assert refine.queue(project.corpus()).items == []
    run(project, refine.promote, ["young"])
    assert note(project, "knowledge/young").review_by is None


def test_delete_needs_confirming_and_names_what_it_breaks(project):
    project.note("pipelines/run-when-x", "[[base]] ![](../knowledge/base/shared.png)")
    project.note("maxims/other", id="base")
    project.write(".pensieve/knowledge/base/shared.png", "shared")
    own = project.write(".pensieve/knowledge/base/source/own.txt", "own")
    assert (
        "linked from pipelines/run-when-x" in project.run("refine", "delete", "base", code=1).stderr
    )
    assert own.exists()

    result = project.json("refine", "delete", "base", "--yes")
    assert result["written"][0]["linked_from"] == ["pipelines/run-when-x"]
    assert "GRAPH-001" in {finding["code"] for finding in result["findings"]}
    assert destinations(project, "pipelines/run-when-x") == ["", "shared"]
    assert not own.exists()


def test_an_option_before_the_verdict_is_not_ignored(project):
    project.run("refine", "--dry-run", "archive", "base", code=2)
    assert note(project, "knowledge/base").status == "active"


def test_a_terminal_gets_the_walk(project):
    for name in "abcd":
        staged(project, f"knowledge/{name}", f"Text of {name}.")
    typed = b"move\nmaxims\npromote\nmerge\nnowhere\nmerge\nbase\ndelete\ny\nquit\n"
    shown = project.run_in_terminal("refine", typed=typed)
    assert b"Would we miss it" in shown
    assert b"There is no note `nowhere`" in shown
    stages = {key: each.short_term for key, each in project.corpus().notes.items()}
    assert stages == {"knowledge/base": False, "knowledge/d": True, "maxims/a": False}
    assert "Text of b." in text(project, "knowledge/base")


def test_files_behind_a_symlinked_folder_are_not_the_notes(project):
    project.write("src/main.py", "code")
    file = staged(project, "decisions/2026-01-01-a", "[[base]]")
    file.with_suffix("").symlink_to(project.root / "src")
    run(project, refine.promote, ["2026-01-01-a"])
    assert project.read("src/main.py") == "code"


def test_a_moved_pipeline_gets_its_prefix(project):
    project.note("pipelines/run-when-a", "[[base]]")
    assert run(project, refine.move, "run-when-a", "b").result[0].key == "pipelines/run-when-b"


def test_merging_demotes_underlined_headings(project):
    staged(project, "knowledge/a", "A\n===\n\nPart\n----\nText\n\n## Last", title="A")
    run(project, refine.merge, ["a"], "base")
    headings = [(each.level, each.text) for each in note(project, "knowledge/base").headings]
    assert headings == [(1, "Base"), (2, "A"), (3, "Part"), (3, "Last")]


def test_a_move_may_change_only_letter_case(project):
    project.note("knowledge/auth", "![](a.png)")
    project.write(".pensieve/knowledge/auth/a.png", "picture")
    project.note("maxims/reader", "[a](../knowledge/auth/content.md)")
    files = project.snapshot()
    project.run("refine", "move", "auth", "Auth")
    assert destinations(project, "knowledge/Auth") == ["picture"]
    assert "(../knowledge/Auth/content.md)" in text(project, "maxims/reader")
    assert "knowledge/auth" not in project.corpus().notes
    assert "already a note" in project.run("refine", "move", "base", "AUTH", code=1).stderr
    project.run("undo")
    assert project.snapshot() == files


def test_a_guard_that_the_code_breaks_does_not_block_a_write(project):
    project.write("Cargo.toml", "tokio = 1\n")
    staged(project, "maxims/no-tokio", guards="[{forbid: tokio, in: Cargo.toml}]")
    project.commit()
    assert project.json("refine", "promote", "no-tokio")["findings"] == []
    assert "GUARD-001" in project.run("doctor", code=3).stdout
    project.run("refine", "keep", "base")


def test_a_merge_loses_no_guard(project):
    project.note("maxims/a", guards="[{forbid: '^tokio\\b', in: [Cargo.toml]}]")
    project.note("maxims/b", guards="[{forbid_file: '*.orig'}]")
    with pytest.raises(PensieveError, match="has guards"):
        run(project, refine.merge, ["a"], "base")
    run(project, refine.merge, ["a"], "b")
    assert note(project, "maxims/b").fields["guards"] == [
        {"forbid_file": "*.orig"},
        {"forbid": "^tokio\\b", "in": ["Cargo.toml"]},
    ]


def test_a_merge_publishes_no_field_or_comment_that_was_hidden(project):
    fields = {"owner": "qqfield", "tags": "[a] # qqcomment", "description": "A %%qqaside%% b"}
    project.note("knowledge/one", "qqshown", **fields)
    run(project, refine.merge, ["one"], "base")
    site = Published.of(project)
    assert site.holding("qqshown")
    for marker in ("qqfield", "qqcomment", "qqaside"):
        assert marker in text(project, "knowledge/base")
        assert site.holding(marker) == []
    assert not [each for each in project.json("doctor")["findings"] if "base" in each["path"]]
