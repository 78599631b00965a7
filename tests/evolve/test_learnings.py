import shutil
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pensieve_docs import evolve
from pensieve_docs.corpus.markdown import Document
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve.learnings import union_merge
from pensieve_docs.evolve.learnings.parser import parse
from tests.support import FAKE_TOKEN, REPOSITORY

ERRORS = ".learnings/ERRORS.md"
TRACEBACK = "\n".join(f'  File "<job {n}>", in run & wait' for n in range(8)) + "\nOSError: full"
ADVICE = """First,
then,
after that,
at last.

| a | b |
|---|---|
| 1 | 2 |
| 3 | 4 |

- Run:
  ```sh
  df -h
  du -sh < list

  rm -r tmp
  ```"""

CHINESE = """# 错误记录

## 2026年3月1日：数据库连接失败

### 错误信息
```
## 2026-01-01: not an entry
```

### 🔍 根本原因 (Root Cause)
连接池太小

**解决方案**：这一行属于上面
---

## 2026/3/2 - 端口被占用
**错误信息：** `EADDRINUSE`
- 解决方案: 换一个端口
  再试一次
**预防措施**
随机端口
"""

OTHER_TOOL = """# Errors

## Entries

## [ERR-20260301-001] stale lock

**Priority**: low
**Occurrences**: 3

### Error
index.lock exists

### Suggested Fix
Delete it.

---

## Undated, with a field

Date: 1 March 2026
Root cause: unknown
"""


def learn(folder, kind="error", title="Disk full", **fields):
    return evolve.learn(kind, title, fields, project=folder.root).result


def entries(folder):
    return evolve.entries(project=folder.root)


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_chinese_files_as_people_keep_them(folder, saved):
    folder.write(ERRORS, saved(CHINESE))
    first, second = entries(folder)
    assert (first.date, first.title, first.line) == (date(2026, 3, 1), "数据库连接失败", 3)
    assert first.fields == {
        "message": "## 2026-01-01: not an entry",
        "cause": "连接池太小\n\n**解决方案**：这一行属于上面",
    }
    assert (second.key, second.fields) == (
        "error/2026-03-02-端口被占用",
        {"message": "EADDRINUSE", "solution": "换一个端口\n  再试一次", "prevention": "随机端口"},
    )

    learn(folder, cause="logs")
    added = folder.read(ERRORS).removeprefix(saved(CHINESE))
    assert "### 根本原因" in added
    assert "数据库" not in added
    assert added.count("\r\n") in (0, added.count("\n"))


def test_the_files_of_other_tools():
    first, second = parse(OTHER_TOOL, "error")
    assert (first.date, first.title, first.count) == (date(2026, 3, 1), "stale lock", 3)
    assert first.fields == {"message": "index.lock exists", "solution": "Delete it."}
    assert (second.date, second.fields) == (date(2026, 3, 1), {"cause": "unknown"})


def test_free_text_under_any_heading_is_an_entry():
    dated, undated = parse("## Pin it (1 Mar 2026)\nText.\n---\n## Retry\nMore.", "lesson")
    assert (dated.date, dated.body, undated.key) == (date(2026, 3, 1), "Text.", "lesson/retry")


def test_an_ambiguous_date_is_not_guessed():
    (entry,) = parse("## 03/04/2026: Dark mode\n### 优先级\n高\n### Use Cases:\nNight", "feature")
    assert (entry.date, entry.title) == (None, "03/04/2026: Dark mode")
    assert entry.fields == {"priority": "高", "use_cases": "Night"}


def test_what_is_written_reads_back_and_renders_the_same(folder):
    title = "`a_b` <b>[[x]] *y* ##"
    fields = {"message": TRACEBACK, "cause": "one line", "solution": ADVICE}
    entry = learn(folder, title=title, **fields).entry
    assert (entry.title, entry.date, entry.fields) == (title, date.today(), fields)
    html = Document(folder.read(ERRORS)).html()
    assert "<td>4</td>" in html
    assert "&lt;!--" not in html


@pytest.mark.parametrize("text", ["## 2026-01-01: forged", "```\nopen", "<!-- open", "a\n==="])
def test_a_field_cannot_break_the_file(folder, text):
    learn(folder, "lesson", "One", learned=text)
    learn(folder, "lesson", "Two")
    assert [entry.title for entry in entries(folder)] == ["One", "Two"]
    assert text in entries(folder)[0].fields["learned"]


LINES = ["", "text", "- item", "```", "````", "a | b", "-|-", "    code", "> <x> &amp;", "end\\"]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(LINES), max_size=14).map("\n".join))
def test_no_four_lines_go_untagged_and_no_text_is_lost(text):
    written = union_merge.tagged(text)
    lines = written.split("\n")
    assert all("<!--@" in "".join(lines[start : start + 4]) for start in range(len(lines)))
    assert union_merge.untagged(written).replace("`", "") == f"\n{text}\n\n".replace("`", "")


def test_a_repeated_error_is_counted(folder):
    learn(folder, message="Timeout after 30s at 0x7f3a9c0012f0", solution="Retry")
    again = learn(folder, title="Slow <b>", message="timeout after 31s at 0x7f11220034a0")
    assert (again.action, again.entry.count) == ("counted", 2)
    assert "The known solution: Retry" in again.as_text()
    assert r"(Slow \<b>)" in again.entry.body
    better = learn(folder, message="Timeout after 9s at 0x7f3a9c0012f0", solution="Raise the limit")
    assert (better.action, better.entry.count) == ("added", 3)
    assert learn(folder, message="HTTP 404", cause="Count: 9").entry.count == 1
    assert learn(folder, message="HTTP 500").entry.count == 1


def test_a_known_error_is_counted_by_its_title_alone(folder):
    learn(folder, message="ENOSPC")
    assert learn(folder).entry.count == 2
    assert len(entries(folder)) == 1


def test_a_heading_with_no_break_spaces_is_the_same_error(folder):
    folder.write(".learnings/ERRORS.md", "## \xa02026-03-01:\xa0Port\xa0in use\n\nAgain.\n")
    assert learn(folder, title="Port in use").action == "counted"


def test_a_retried_lesson_is_added_once(folder):
    actions = [learn(folder, "lesson", learned="## x").action for _ in range(2)]
    assert actions == ["added", "unchanged"]


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("has_file", [False, True])
def test_entries_of_two_branches_merge_whole(folder, style, has_file):
    if has_file:
        learn(folder, title="Old", message="EPERM")
    folder.commit()
    for branch in ("one", "two"):
        folder.git("switch", "--create", branch, "main")
        learn(folder, message=TRACEBACK, cause=branch, solution=ADVICE, prevention="Watch it")
        learn(folder, title="Old", message="EPERM")
        learn(folder, title="Old", message="EPERM")
        folder.commit(branch)
    folder.git("-c", f"merge.conflictStyle={style}", "merge", "one", "--no-edit")

    new = [entry for entry in entries(folder) if entry.title == "Disk full"]
    assert [entry.fields for entry in new] == [
        {"message": TRACEBACK, "cause": branch, "solution": ADVICE, "prevention": "Watch it"}
        for branch in ("two", "one")
    ]
    assert {entry.title: entry.count for entry in entries(folder)} == {
        "Disk full": 2,
        "Old": 4 + has_file,
    }


@pytest.mark.parametrize("starts_by_hand", [False, True])
def test_typed_entries_conflict_and_are_not_shuffled(folder, starts_by_hand):
    def type_entry(title):
        entry = f"\n## 2026-03-01: {title}\n\n### Cause\n{title}\n\n### Fix\nRestart it.\n"
        with (folder.root / ERRORS).open("a") as file:
            file.write(entry)

    if starts_by_hand:
        folder.write(ERRORS, "# Errors\n")
    else:
        learn(folder, title="First")
    type_entry("Old")
    learn(folder)
    folder.commit()
    for branch in ("one", "two"):
        folder.git("switch", "--create", branch, "main")
        type_entry(branch)
        folder.commit(branch)
    folder.git("merge", "one", "--no-edit", code=1)
    assert "<<<<<<<" in (folder.root / ERRORS).read_text()
    assert "union" in folder.git("check-attr", "merge", ".learnings/LEARNINGS.md")


def test_refusals(folder):
    with pytest.raises(PensieveError, match="credential"):
        learn(folder, message=FAKE_TOKEN)
    with pytest.raises(PensieveError, match="has no field `need`"):
        learn(folder, need="x")
    assert not (folder.root / ".learnings").exists()
    for content, cause in (("```\nopen", "inside a code block"), ("错".encode("gbk"), "UTF-8")):
        folder.write(ERRORS, content)
        with pytest.raises(PensieveError, match=cause):
            learn(folder)


def test_promotion_is_one_transaction_that_can_be_undone(folder):
    folder.write(ERRORS, CHINESE)
    learn(folder, message=TRACEBACK, solution="See [[start]].")
    before = folder.snapshot()
    (written,) = evolve.promote("disk FULL", project=folder.root).result.written
    assert written.path.startswith(".pensieve/short-term/knowledge/disk-full")
    assert TRACEBACK in folder.read(written.path)
    assert entries(folder)[-1].promoted_to == written.key
    with pytest.raises(PensieveError, match="already"):
        evolve.promote("Disk full", project=folder.root)
    with pytest.raises(PensieveError, match="several"):
        evolve.promote("2026-03", project=folder.root)
    folder.run("undo")
    assert folder.snapshot() == before


def test_the_first_format_opens(folder):
    shutil.copytree(REPOSITORY / "tests/fixtures/v1/learnings", folder.root / ".learnings")
    (entry,) = entries(folder)
    assert (entry.count, entry.fields["message"]) == (2, "OSError:\n  <tmp> is full")


def test_the_commands(folder):
    add = ("learn", "feature", "Dark mode", "--need", "Less glare", "--use-cases", "Nightshift")
    assert "+Less glare" in folder.run(*add, "--dry-run").stdout
    assert not (folder.root / ".learnings").exists()
    key = folder.json(*add)["entry"]["key"]
    assert f"\n## {date.today()}: Dark mode\n" in folder.read(".learnings/FEATURE_REQUESTS.md")
    assert "Dark mode" in folder.json("recall", "nightshift")["results"][0]["title"]
    (note,) = folder.json("learn", "promote", key)["written"]
    assert folder.run("learn", "list").stdout.split()[-3:] == [key, "1", note["key"]]


@pytest.mark.parametrize(
    ("below", "title"),
    [
        ("### Summary\nPin the `chromium`\nversion\n\nMore.\n", "Pin the chromium version"),
        ("**Area**: ci\n\n### Summary\n\nPin it\n### Details\nWhy.\n", "Pin it"),
        ("**Summary**: Pin it\n**Area**: ci\n", "Pin it"),
        ("### 摘要\n固定浏览器版本\n", "固定浏览器版本"),
        ("### Summary\n\n### Details\nWhy.\n", "best_practice"),
        ("### Details\nWhy.\n", "best_practice"),
    ],
)
def test_an_entry_with_a_serial_number_is_titled_by_its_summary(below, title):
    (entry,) = parse(f"## [LRN-20260301-001] best_practice\n\n{below}", "lesson")
    assert (entry.title, str(entry.date)) == (title, "2026-03-01")


def test_a_title_of_its_own_is_not_replaced_by_a_summary():
    (entry,) = parse("## 2026-03-01: Pin it\n\n### Summary\nA longer account.\n", "lesson")
    assert entry.key == "lesson/2026-03-01-pin-it"
