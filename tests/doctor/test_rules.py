import os
import shutil
from datetime import date

import pytest

from pensieve_docs.corpus import seeds
from pensieve_docs.doctor import examine
from pensieve_docs.schema import SCHEMA
from tests.support import DECISION_SECTIONS, FAKE_TOKEN, note_text

LINK = "Related: [[taste-review]]\n"
DECISION = "decisions/2026-01-01-a"
START, END = SCHEMA.markers["instructions"].start, SCHEMA.markers["instructions"].end


def found(folder):
    return [(f.code, f.line) for f in examine(folder.corpus()).findings]


def decision(old="", new=""):
    return (LINK + DECISION_SECTIONS).replace(old, new)


# With these fields, a body starts on line 9.
@pytest.mark.parametrize(
    ("key", "body", "fields", "expected"),
    [
        ("maxims/a", "", {"tags": None}, ("FM-104", 1)),
        ("maxims/a", "", {"title": ""}, ("FM-104", 4)),
        ("maxims/a", "", {"tags": "[]"}, ("FM-104", 7)),
        ("maxims/a", "", {"title": "A: b", "status": "Active"}, ("FM-105", 4)),
        ("maxims/a", "", {"tags": "[a"}, ("FM-103", 7)),
        ("maxims/a", "", {"type": "rule"}, ("FM-201", 3)),
        ("maxims/a", "", {"type": "knowledge"}, ("FM-201", 3)),
        ("maxims/a", "", {"status": "Done"}, ("FM-202", 5)),
        ("maxims/a", "", {"id": "缓存"}, ("FM-203", 2)),
        ("maxims/a", "", {"created": "2026-02-30"}, ("FM-204", 6)),
        ("maxims/a", "", {"tags": "{a: b}"}, ("FM-205", 7)),
        ("maxims/a", "", {"tags": "[a, [b]]"}, ("FM-205", 7)),
        ("maxims/a", "", {"updated": "2025-12-31"}, ("FM-207", 8)),
        ("pipelines/review", LINK, {"status": "draft"}, ("FM-301", 1)),
        ("pipelines/deploy", LINK, {"status": "draft"}, ("FM-302", 1)),
        ("decisions/a", decision(), {}, ("FM-303", 1)),
        (DECISION, decision("## Exploration Reduction"), {}, ("FM-401", 1)),
        (DECISION, decision("ask less"), {}, ("FM-402", 15)),
        (DECISION, decision("look up less"), {}, ("FM-403", 15)),
        (DECISION, decision("- Invalid", "## Later\n- Invalid"), {}, ("FM-404", 15)),
        (DECISION, decision("## Context", "## Context Links"), {}, ("FM-405", 1)),
        ("pipelines/run-when-a", LINK, {"status": "draft", "description": None}, ("FM-406", 1)),
        ("pipelines/run-when-a", f"{LINK}`.src/x.sh`", {"status": "draft"}, ("STR-203", 11)),
        ("maxims/a", "\n[[nowhere]]", {}, ("GRAPH-001", 10)),
        ("maxims/a", "", {"supersedes": "[nowhere]"}, ("GRAPH-001", 8)),
        (DECISION, decision("taste-review", "nowhere"), {}, ("GRAPH-001", 9)),
        (DECISION, decision("taste-review", "#Problem"), {}, ("GRAPH-002", 1)),
        ("maxims/a", "Leads to: [[taste-review]]", {}, ("GRAPH-003", 9)),
        ("maxims/a", "[[short-term/knowledge/taste-review]]", {}, ("GRAPH-004", 9)),
        ("maxims/a", "[[taste-review#No such]]", {}, ("GRAPH-006", 9)),
        ("maxims/a", "![picture](gone.png)", {}, ("GRAPH-006", 9)),
        ("maxims/a", "Write %%i.\n\n## Then\n\nUse %%j.", {}, ("IO-003", 9)),
        ("maxims/a", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other", {}, ("IO-002", 9)),
        ("maxims/a", "", {"title": "a\n<<<<<<< HEAD\nid: b\n=======\n>>>>>>> x"}, ("IO-002", 5)),
        ("maxims/a", f"```\n{FAKE_TOKEN}\n```", {}, ("SEC-001", 10)),
    ],
)
def test_one_cause_gives_one_finding_on_its_line(healthy, key, body, fields, expected):
    healthy.note(key, body, **fields)
    assert found(healthy) == [expected]


@pytest.mark.parametrize(
    "body",
    [
        "## 背景\n## 问题\n## 考虑过的备选方案\n## 最终决策\n## 探索减少\n"
        "- 下次少问什么：a\n- **下次可以少查什么**：b\n### 失效条件\n",
        "## 1. Context (背景)\n## PROBLEM:\n## Alternatives considered\n## Decision: SQLite\n"
        "## 探索减负（Exploration Reduction）\nWhat to ask less, what to look up less, 失效条件",
        f"{DECISION_SECTIONS}\n```\n<<<<<<< HEAD\n```\nHeading\n=======\n<a id='x'></a>[t](#x)",
    ],
)
def test_decisions_as_people_write_them(healthy, body):
    healthy.note(DECISION, LINK + body)
    assert found(healthy) == []


def test_an_ambiguous_date_names_both_readings(healthy):
    healthy.note("maxims/a", created="03/04/2026")
    (finding,) = examine(healthy.corpus()).findings
    assert (finding.code, finding.fix) == ("FM-204", "Write `2026-03-04` or `2026-04-03`.")


def test_broken_links_block_only_in_decisions_and_pipelines(healthy):
    healthy.note("maxims/twin", "[[taste-reveiw]]")
    healthy.note("knowledge/twin", id="other")
    healthy.note(DECISION, decision("taste-review", "twin"))
    ambiguous, unresolved = examine(healthy.corpus()).findings
    assert (ambiguous.code, ambiguous.severity) == ("GRAPH-005", "MUST_FIX")
    assert "`knowledge/twin`, `maxims/twin`" in ambiguous.message
    assert (unresolved.code, unresolved.severity) == ("GRAPH-001", "SHOULD_FIX")
    assert "Did you mean `knowledge/taste-review`?" in unresolved.message


def test_shared_keys_and_ids(healthy):
    healthy.note("maxims/a")
    healthy.note("maxims/a", short_term=True, tags="[seed]")
    for name in "xyz":
        healthy.note(f"knowledge/{name}", id="same")
    assert found(healthy) == [("GRAPH-007", 1), ("FM-206", 2)]


@pytest.mark.parametrize(
    ("fields", "due"),
    [
        ({"created": "2026-01-02"}, False),
        ({"created": "2026-01-01"}, True),
        ({"tags": "[seed]"}, False),
        ({"tags": "[seeds]"}, True),
        ({"review_by": "2026-02-01"}, False),
        ({"created": "9999-12-31"}, False),
    ],
)
def test_short_term_notes_fall_due_after_seven_days(healthy, monkeypatch, fields, due):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1767873600")  # 2026-01-08
    healthy.note("maxims/a", short_term=True, **fields)
    assert found(healthy) == [("STM-001", 6)] * due


def test_a_bad_file_hides_nothing_and_breaks_no_link(healthy, tmp_path):
    maxims = healthy.root / ".pensieve/maxims"
    (maxims / "gbk.md").write_bytes(note_text("maxims/gbk", "中文").encode("gbk"))
    (maxims / "utf16.md").write_bytes(note_text("maxims/utf16").encode("utf-16-le"))
    (maxims / "huge.md").write_bytes(b"x" * (SCHEMA.limits.note_bytes + 1))
    (maxims / "outside.md").symlink_to(healthy.write("../x.md", note_text("maxims/outside")))
    (maxims / "folder").symlink_to(tmp_path)
    healthy.write(os.fsdecode(b".pensieve/maxims/latin\xe9.md"), note_text("maxims/latin"))
    (maxims / "loop.md").symlink_to("loop.md")
    (maxims / "up").symlink_to("..")
    os.mkfifo(maxims / "pipe.md")
    healthy.note("maxims/z", "[[gbk#x]] [[pipe]]", status="wrong")
    findings = examine(healthy.corpus()).findings
    assert [(f.path.rpartition("/")[2], f.code, f.line) for f in findings] == [
        ("folder", "IO-001", 1),
        ("gbk.md", "IO-001", 9),
        *(
            (f"{name}.md", "IO-001", 1)
            for name in ["huge", "latin\udce9", "loop", "outside", "pipe", "utf16"]
        ),
        ("z.md", "FM-202", 5),
    ]


def test_other_files_are_not_notes(healthy):
    for path in ["maxims/README.md", "knowledge/a/source/raw.md", "loop/x.md", "maxims/LICENSE"]:
        healthy.write(f".pensieve/{path}", b"\xff[[nowhere]]")
    healthy.write(".claude/skills/pensieve/SKILL.md", "A skill.")
    healthy.write(".claude/skills/pensieve/pipelines/_example.md", "Generated.")
    assert found(healthy) == []


@pytest.mark.parametrize(
    ("path", "text", "code", "step"),
    [
        ("skills/pensieve/maxims/a.md", "# Old", "STR-101", "migrate"),
        (".pensieve/state.md", "# State\n- Project Root: `/data/x`", "STR-601", "none"),
        (".pensieve/state.md", "# State\n```mermaid\ngraph LR\n```", "STR-601", "none"),
        (".pensieve/maxims/a.md", "# No frontmatter", "FM-102", "doctor --fix"),
        (".pensieve/maxims/a.md", "---\nid: a\n\n# Title", "FM-101", "self-improve"),
        ("CLAUDE.md", "# Rules", "STR-702", "sync-instructions"),
        ("CLAUDE.md", "规则".encode("gbk"), "STR-702", "sync-instructions"),
        ("CLAUDE.md", f"```\n{START}\n{END}\n```", "STR-702", "sync-instructions"),
        ("CLAUDE.md", f"{END}\n{START}", "STR-702", "sync-instructions"),
        ("CLAUDE.md", f"{START}\n{END}", "STR-703", "sync-instructions"),
    ],
)
def test_the_next_step(healthy, path, text, code, step):
    healthy.write(path, text)
    report = examine(healthy.corpus())
    assert ([finding.code for finding in report.findings], report.next_step) == ([code], step)


def test_claude_md_may_import_the_routes(healthy):
    healthy.write("CLAUDE.md", "@AGENTS.md\r\n")
    assert found(healthy) == []
    (healthy.root / "AGENTS.md").unlink()
    assert found(healthy) == [("STR-702", 1)]
    (healthy.root / "CLAUDE.md").unlink()
    assert found(healthy) == [("STR-701", 1)]


def test_lifecycle(healthy):
    def verdict():
        report = examine(healthy.corpus())
        return report.status, report.state, report.next_step, {f.code for f in report.findings}

    assert verdict() == ("PASS", "ALIGNED", "none", set())

    path = ".pensieve/knowledge/taste-review/content.md"
    healthy.write(path, seeds.planted("knowledge/taste-review", date(2020, 1, 1)) + "Ours.\n")
    assert verdict() == ("PASS", "ALIGNED", "none", {"STR-202"})

    older = note_text("knowledge/taste-review", "Older.")
    healthy.note("knowledge/taste-review", "Older.", seed_digest=f'"{seeds.digest(older)}"')
    assert verdict()[1:3] == ("SEEDED", "none")

    shutil.rmtree(healthy.root / ".pensieve/decisions")
    assert verdict()[:3] == ("PASS_WITH_WARNINGS", "SEEDED", "migrate")

    healthy.note("maxims/a", status="wrong")
    assert verdict()[:3] == ("FAIL", "DRIFTED", "self-improve")

    shutil.rmtree(healthy.root / ".pensieve")
    assert verdict() == ("FAIL", "EMPTY", "init", {"STR-001"})

    (healthy.root / ".pensieve").mkdir()
    assert verdict()[1:3] == ("EMPTY", "migrate")
    assert "STR-201" in verdict()[3]


def test_each_fault_of_a_link_is_reported_once(healthy):
    healthy.note("maxims/b")
    healthy.note("maxims/a", "Based on: [[short-term/maxims/b#nothing]]\n\n[[gone]] and [[gone]]")
    assert found(healthy) == [
        ("GRAPH-003", 9),
        ("GRAPH-004", 9),
        ("GRAPH-006", 9),
        ("GRAPH-001", 11),
    ]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ('docs_dir: ".pensieve"', [("STR-801", 2)]),
        ("docs_dir: ./.pensieve/knowledge/\nexclude_docs: drafts/*", [("STR-801", 2)]),
        ('docs_dir: .pensieve\nexclude_docs: "*"', []),
        ("docs_dir: .pensieve\nexclude_docs: |\n  *\n  !/assets/**", []),
        ("docs_dir: docs\nwatch: [.pensieve]", []),
        ("INHERIT: base.yml", [("STR-801", 2)]),
        ("INHERIT: base.yml\ndocs_dir: docs", []),
    ],
)
def test_settings_that_would_publish_the_notes_without_us(healthy, settings, expected):
    healthy.write("base.yml", "docs_dir: .pensieve\n")
    healthy.write("mkdocs.yml", f"site_name: !ENV [NAME, Notes]\n{settings}\n")
    assert found(healthy) == expected


def test_a_retired_decision_needs_no_link(healthy):
    healthy.note(DECISION, DECISION_SECTIONS, status="archived")
    assert found(healthy) == []


def test_included_documents_are_held_to_few_rules_and_bring_no_nagging(folder):
    folder.write(".pensieve/config.toml", '[[include]]\npath = "docs/adr"\n')
    folder.write("docs/adr/0001-a.md", "---\nid: Not Ours\n---\n# A\n\n[[nowhere]]\n")
    folder.write("docs/adr/0002-b.md", "# B\n\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n")
    report = examine(folder.corpus())
    assert [finding.code for finding in report.findings] == ["GRAPH-001", "IO-002"]
    assert (report.status, report.state) == ("PASS_WITH_WARNINGS", "ALIGNED")
    folder.write("docs/adr/0003-c.md", f"# C\n\n{FAKE_TOKEN}\n")
    assert [each.code for each in examine(folder.corpus()).failures("must-fix")] == ["SEC-001"]


def test_an_absent_included_path_is_one_finding(healthy):
    healthy.write(".pensieve/config.toml", '# Ours\n[[include]]\npath = "company/.pensieve"\n')
    assert found(healthy) == [("STR-003", 3)]


def test_an_empty_hidden_element_is_a_target_for_links(healthy):
    healthy.note("maxims/a", '<a id="old" style="display:none"></a>\n\n[Old](#old)')
    assert found(healthy) == []


def test_a_link_that_was_sound_is_judged_again_when_its_target_changes(healthy):
    healthy.note("maxims/a", "[[other#Limits]] and [file](../../src/a.py)")
    healthy.note("maxims/b", "[[other#Limits]]")
    healthy.write("src/a.py", "")
    healthy.note("knowledge/c", "## Limits", id="other")
    assert found(healthy) == []
    (healthy.root / "src/a.py").unlink()
    assert found(healthy) == [("GRAPH-006", 9)]
    healthy.note("knowledge/c", "## Bounds", id="other")
    assert found(healthy) == [("GRAPH-006", 9)] * 3
    healthy.note("knowledge/c", "## Limits")
    assert [code for code, _ in found(healthy)] == ["GRAPH-001", "GRAPH-006", "GRAPH-001"]
    assert examine(healthy.corpus()).graph.unresolved == 2
