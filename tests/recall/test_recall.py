import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pensieve_docs.errors import PensieveError
from pensieve_docs.recall import check, impact, recall, show
from pensieve_docs.system import usage
from pensieve_docs.text.budget import shortened, tokens
from tests.support import FAKE_TOKEN, Folder, note_text

FILLER = "Nothing of interest is said in this sentence. "
INDEX = ".pensieve/.state/recall.sqlite"


def keys(folder, question, **options):
    return [result.key for result in recall(folder.corpus(), question, **options).results]


def test_the_excerpt_is_the_part_that_answers(folder):
    rows = "".join(f"| plan{n} | {n} |\n" for n in range(300))
    body = f"## Intro\n{FILLER * 90}\n## Quotas\n| Plan | Seats |\n|---|---|\n{rows}"
    folder.note("knowledge/limits", body)
    [result] = recall(folder.corpus(), "How many for plan217?", budget=150).results
    assert "| Plan | Seats |" in result.excerpt
    assert "| plan217 | 217 |" in result.excerpt
    assert result.anchor == "quotas"
    assert folder.read(result.path).split("\n")[result.line - 1] == "| plan217 | 217 |"


def test_words_identifiers_and_chinese(folder):
    folder.note("knowledge/camel", "Call `maeRunSimulation` or `parseHTTPHeader`.")
    folder.note("knowledge/snake", "`refresh_token` rotates. Café.")
    folder.note("knowledge/apart", "A token is needed to refresh the page.")
    folder.note("knowledge/zh", "连接池耗尽会导致死锁，改用Redis缓存。")
    folder.note("knowledge/labels", tags="[billing]", title="Invoices")
    expected = {
        "maerunsimulation": "camel",
        "running simulations": "camel",
        "http header": "camel",
        "parse_http_header": "camel",
        "refresh_token": "snake",
        "refreshToken": "snake",
        "CAFE rotation": "snake",
        "为什么会死锁？": "zh",
        "缓存": "zh",
        "锁": "zh",
        "ｒｅｄｉｓ": "zh",
        "billing": "labels",
        "invoice": "labels",
    }
    first = {question: keys(folder, question)[:1] for question in expected}
    assert first == {question: [f"knowledge/{name}"] for question, name in expected.items()}


def test_a_hit_brings_its_maxims_and_decisions(folder):
    folder.note("knowledge/pool", "The pool deadlocks.\n\n- Related: [[small]], [[other]]")
    folder.note("knowledge/other")
    folder.note("maxims/small", "## One-line Conclusion\n> Keep it small.")
    folder.note("decisions/cap", "- Based on: [[knowledge/pool]]\n\n## Decision\nTen at most.")
    results = recall(folder.corpus(), "deadlock").results
    assert [(each.key, each.reason) for each in results] == [
        ("knowledge/pool", ""),
        ("decisions/cap", "tied to knowledge/pool"),
        ("maxims/small", "tied to knowledge/pool"),
    ]
    assert [each.excerpt for each in results[1:]] == ["Ten at most.", "Keep it small."]
    assert keys(folder, "deadlock", limit=1) == ["knowledge/pool"]


def test_a_retired_note_is_never_offered(folder):
    folder.note("decisions/first", "Use memcached.")
    folder.note("decisions/second", "Use a file.", supersedes="[first]", status="archived")
    folder.note("decisions/third", "Use Redis.", supersedes="[second]")
    folder.note("knowledge/old", "About memcached.", status="archived")
    answer = recall(folder.corpus(), "memcached")
    assert [(each.key, each.excerpt) for each in answer.results] == [
        ("decisions/third", "Use Redis.")
    ]
    assert "not offered: knowledge/old" in answer.as_text()


def test_drafts_and_stale_notes_are_marked(folder):
    folder.note("knowledge/draft", "Quokka.", short_term=True)
    folder.note("knowledge/overdue", "Wombat.", review_by="2026-01-02")
    folder.note("knowledge/heir", "Numbat.\n\n- Based on: [[overdue]]")
    corpus = folder.corpus()
    assert "(unreviewed)" in recall(corpus, "quokka").as_text()
    assert "STALE: Its review was due" in recall(corpus, "wombat").as_text()
    stale = [recall(corpus, word).results[0].stale for word in ("quokka", "numbat")]
    assert stale == [False, False]  # The mark does not spread along links.


def test_it_says_when_nothing_matches_or_fits(folder):
    folder.note("knowledge/a", "Quokka.")
    corpus = folder.corpus()
    assert recall(corpus, "helm").as_text() == "No note covers this.\nNo note mentions: helm."
    answer = recall(corpus, "quokka", budget=5)
    assert answer.as_text().startswith("Nothing fits in 5 tokens")
    assert (answer.as_json()["results"], answer.as_json()["omitted"]) == ([], 1)


def test_layers_and_tags_narrow_the_answer(folder):
    folder.note("knowledge/a", "Quokka.", tags="[One, two]")
    folder.note("maxims/b", "Quokka.", tags="[one]")
    assert keys(folder, "quokka", layers=["Maxims"]) == ["maxims/b"]
    assert keys(folder, "quokka", tags=["one", "two"]) == ["knowledge/a"]
    with pytest.raises(PensieveError, match="not a layer"):
        keys(folder, "quokka", layers=["rules"])


def test_learnings_are_found_and_shown(folder):
    folder.note("knowledge/a")
    entry = "# Errors\n\n## 2026-03-01: Disk full\n\n### 根本原因\nLogs were never rotated.\n"
    folder.write(".learnings/ERRORS.md", entry)
    [result] = recall(folder.corpus(), "rotate logs").results
    assert (result.layer, result.path, result.line) == ("learning", ".learnings/ERRORS.md", 3)
    assert "never rotated" in result.excerpt
    assert "never rotated" in show(folder.corpus(), result.key).body

    promoted = entry.replace("full\n", "full\n\nPromoted to: `knowledge/a`\n")
    folder.write(".learnings/ERRORS.md", promoted)
    assert keys(folder, "rotate logs") == ["knowledge/a"]

    folder.write(".learnings/ERRORS.md", b"\xff\xfe")
    assert "ERRORS.md was not searched" in recall(folder.corpus(), "rotate logs").as_text()


def test_the_index_follows_the_files(folder):
    file = folder.note("knowledge/a", "Quokka.")
    assert keys(folder, "quokka") == ["knowledge/a"]
    folder.note("knowledge/a", "Wombat.")
    assert (keys(folder, "quokka"), keys(folder, "wombat")) == ([], ["knowledge/a"])
    file.rename(folder.root / ".pensieve/knowledge/b.md")
    assert keys(folder, "wombat") == ["knowledge/b"]


@pytest.mark.parametrize("harm", ["garbage", "truncated", "folder", "copied"])
def test_a_damaged_or_foreign_index_changes_no_answer(folder, tmp_path, harm):
    folder.note("knowledge/a", "Quokka.")
    keys(folder, "quokka")
    index = folder.root / INDEX
    if harm == "garbage":
        index.write_bytes(b"not a database" * 99)
    elif harm == "truncated":
        index.write_bytes(index.read_bytes()[:5000])
    elif harm == "folder":
        index.unlink()
        index.mkdir()
    else:
        with closing(sqlite3.connect(index)) as database, database:
            database.execute("DELETE FROM record")
        folder = Folder(shutil.copytree(folder.root, tmp_path / "clone"))
    assert keys(folder, "quokka") == ["knowledge/a"]


def test_processes_that_start_together_all_answer(virtuoso):
    command = [sys.executable, "-m", "pensieve_docs", "recall", "tokio", "--format", "json"]
    started = [subprocess.Popen(command, cwd=virtuoso.root, stdout=subprocess.PIPE) for _ in "abc"]
    [answer] = {process.communicate()[0] for process in started}
    assert json.loads(answer)["results"][0]["key"] == "decisions/2026-05-07-async-deferred"


def test_no_answer_holds_a_credential(folder):
    body = f"## Alternatives Considered\n- Deploy with {FAKE_TOKEN}\n\nBased on: [[a]]"
    folder.note("knowledge/a")
    folder.note("decisions/d", body, title=f"Deploy {FAKE_TOKEN}")
    corpus = folder.corpus()
    answers = [
        recall(corpus, f"deploy {FAKE_TOKEN}"),
        check(corpus, f"deploy {FAKE_TOKEN}"),
        show(corpus, "decisions/d"),
        impact(corpus, ["a", f"src/{FAKE_TOKEN}.py"]),
    ]
    for answer in answers:
        assert "Deploy •" in answer.as_text()
        assert FAKE_TOKEN[4:] not in answer.as_text() + json.dumps(answer.as_json())
    assert FAKE_TOKEN[4:].encode() not in (folder.root / INDEX).read_bytes()


def test_a_windows_file_gives_the_same_answer(folder):
    text = note_text("knowledge/a", "## Cause\nThe quokka.\n\n## Cure\nA wombat.")
    answers = []
    for saved in (text, "\ufeff" + text.replace("\n", "\r\n")):
        folder.write(".pensieve/knowledge/a.md", saved)
        answers.append(recall(folder.corpus(), "wombat").as_json())
    assert answers[0] == answers[1]
    assert answers[0]["results"][0]["excerpt"] == "[Cure]\nA wombat."


def test_any_question_is_safe_and_any_budget_is_kept(virtuoso):
    corpus = virtuoso.corpus()
    syntax = ['"', "*", "NEAR(", " AND ", " NOT ", "title:", "^", "-", "\0", "\udcff", "'; --", "{"]
    pieces = st.sampled_from([*syntax, " netlist ", " session ", "仿真"]) | st.text(max_size=4)

    @settings(max_examples=60)
    @given(st.lists(pieces, max_size=8).map("".join), st.integers(1, 2000))
    def holds(question, budget):
        for ask in (recall, check):
            answer = ask(corpus, f"{question} bridge", budget=budget)
            assert answer.results or answer.left_out
            assert not answer.results or tokens(answer.as_text()) <= budget

    holds()


@given(st.text(), st.integers(0, 40))
def test_shortened_text_fits(text, budget):
    assert tokens(shortened(text, budget)) <= budget


def test_the_command(folder):
    assert "no .pensieve/" in folder.run("recall", "x", code=1).stderr
    folder.note("knowledge/flags", "Pass --force-with-lease. \x1b[2J")
    printed = folder.run("recall", "--force-with-lease").stdout
    assert "knowledge/flags | .pensieve/knowledge/flags/content.md:9" in printed
    assert "\x1b" not in printed
    data = folder.json("recall", "force", "lease", "--budget", "100")
    assert data["results"][0].keys() >= {
        "key",
        "path",
        "layer",
        "title",
        "score",
        "excerpt",
        "stale",
    }
    assert (0 < data["tokens"] <= 100, data["omitted"]) == (True, 0)


def test_a_weak_match_is_named_but_not_quoted(folder):
    folder.note("knowledge/pool", "The pool deadlocks when a job opens a second connection.")
    folder.note("knowledge/fonts", "The licence of this font does not cover a second site.")
    corpus = folder.corpus()

    answer = recall(corpus, "second deadlock of the pool")
    assert [(each.key, each.strong) for each in answer.results] == [
        ("knowledge/pool", True),
        ("knowledge/fonts", False),
    ]
    assert "licence" not in answer.as_text()

    assert recall(corpus, "which font suits invoices and receipts?").as_text() == (
        "No note is a sure match. Nearest: knowledge/fonts.\n"
        "No note mentions: suits, invoices, receipts."
    )


def test_a_retired_note_is_mentioned_only_if_it_would_have_led(folder):
    folder.note("knowledge/now", "Quokkas eat leaves.", title="Quokka diet")
    folder.note("knowledge/old", "Wombats dig, and quokkas watch.", status="archived")
    assert "not offered" not in recall(folder.corpus(), "quokka diet").as_text()
    assert "not offered: knowledge/old" in recall(folder.corpus(), "wombats dig").as_text()


def test_typos_are_corrected_against_the_notes(folder):
    folder.note("knowledge/a", "The daemon broadcasts to each transistor on the plane.")
    for typo in ("deamon", "brodcasting", "transisttor", "transistir"):
        assert keys(folder, typo) == ["knowledge/a"]
    assert "Read deamon as daemon." in recall(folder.corpus(), "deamon").as_text()
    for other_word in ("plate", "plna", "baemon"):
        assert keys(folder, other_word) == []

    folder.note("knowledge/a", "Nothing.")
    assert recall(folder.corpus(), "deamon").notices == ["No note mentions: deamon."]


def test_aliases_count_as_the_title(folder):
    folder.note("knowledge/pool", "Cap it.", aliases="[Requests hang forever, 请求卡住]")
    folder.note("knowledge/other", "Requests may hang.")
    assert (
        keys(folder, "my requests hang")[0] == keys(folder, "请求为什么卡住")[0] == "knowledge/pool"
    )


def test_a_reviewed_note_stands_for_the_drafts_that_repeat_it(folder):
    fact = "The pool deadlocks when a worker opens a nested transaction."
    folder.note("knowledge/pool", f"{FILLER * 9}{fact}", title="Pool limits")
    for number in range(12):
        folder.note(f"knowledge/d{number}", fact, title="Pool deadlocks", short_term=True)
    folder.note("knowledge/new", "The pool deadlocks on macOS under Rosetta.", short_term=True)

    first, second = recall(folder.corpus(), "pool deadlocks").results

    assert (first.key, len(first.repeated_by)) == ("knowledge/pool", 12)
    assert (second.key, second.unreviewed) == ("knowledge/new", True)
    assert "Similar, and not quoted: knowledge/d0 and 11 more" in first.as_text()


def test_a_draft_with_another_number_keeps_its_place(folder):
    folder.note("knowledge/a", "The pool of Postgres workers holds 5 sockets.", title="Pool")
    draft = "The pool of Postgres workers holds 8 sockets."
    folder.note("knowledge/b", draft, title="Pool", short_term=True)
    assert keys(folder, "postgres pool") == ["knowledge/a", "knowledge/b"]


def test_a_draft_does_not_yield_to_a_manual_that_only_has_its_words(folder):
    rows = "| `--prune` | Delete snapshots |\n| `--offline` | Skip the registry |\n"
    rows += "| `--tagged` | List tagged layers |\n| `--quiet` | Silently retain logs |"
    folder.note("knowledge/manual", f"## Prune\n| Option | Does |\n|---|---|\n{rows}", title="CLI")
    draft = "`--prune` silently skips tagged snapshots. Offline, it retains the layers."
    folder.note("knowledge/draft", draft, title="Prune skips tagged snapshots", short_term=True)
    assert draft in recall(folder.corpus(), "why does prune skip tagged snapshots").as_text()


@pytest.mark.parametrize("negation", ["is not", "isn't", "is never"])
@pytest.mark.parametrize("is_in_draft", [True, False])
def test_a_draft_that_says_the_opposite_keeps_its_place(folder, negation, is_in_draft):
    fact = "The Postgres socket pool {} safe across forked gunicorn workers on Linux."
    reviewed, draft = ("is", negation) if is_in_draft else (negation, "is")
    folder.note("knowledge/a", fact.format(reviewed), title="Pool")
    folder.note("knowledge/b", fact.format(draft), title="Pool", short_term=True)
    assert keys(folder, "postgres pool") == ["knowledge/a", "knowledge/b"]


def test_copies_take_one_place(folder):
    for name in "ab":
        folder.note(f"knowledge/{name}", "Quokkas eat leaves and stems.", title="Diet")
    folder.note("knowledge/c", "Quokkas eat leaves and stems.", title="Gardening")
    assert keys(folder, "quokkas") == ["knowledge/a", "knowledge/c"]


def test_the_default_budget_cuts_the_text_and_not_the_json(folder):
    for number in range(10):
        folder.note(f"knowledge/n{number}", "Quokka.", title=f"Quokka {number} {'x' * 900}")
    answer = recall(folder.corpus(), "quokka")
    assert len(answer.as_json()["results"]) == 10
    assert tokens(answer.as_text()) <= 1500
    assert f"{10 - answer.quoted_count} more left out" in answer.as_text()


def test_what_is_quoted_or_shown_is_counted(folder):
    folder.note("knowledge/a", "Quokkas eat leaves.")
    folder.note("knowledge/b", "Leaves fall.")
    recall(folder.corpus(), "what do quokkas eat, leaves?")
    show(folder.corpus(), "b")
    counts = {key: each[:2] for key, each in usage.read(folder.project).items()}
    assert counts == {"knowledge/a": (1, 0), "knowledge/b": (0, 1)}


def test_a_comment_is_shown_but_never_recalled(folder):
    folder.note("knowledge/a", "Quokka. %%zeppelin%%")
    assert keys(folder, "zeppelin") == []
    assert "zeppelin" not in recall(folder.corpus(), "quokka").as_text()
    assert "%%zeppelin%%" in show(folder.corpus(), "a").body


def test_show_tells_of_an_included_document(folder):
    folder.write(".cursor/rules/style.mdc", "---\nglobs: src/*.ts\n---\nPrefer const.")
    folder.write("adr/0001-x.md", "# 1. Queue\n\nDate: 2024-03-01\n\n## Status\n\nAccepted\n")
    settings = '[[include]]\npath = ".cursor/rules"\n[[include]]\npath = "adr"\n'
    folder.write(".pensieve/config.toml", settings)

    def facts(path):
        shown = show(folder.corpus(), path).as_json()
        return json.dumps([shown[key] for key in ("status", "created", "sources", "included")])

    assert facts(".cursor/rules/style.mdc") == '[null, null, ["src/*.ts"], "rules"]'
    assert facts("adr/0001-x.md") == '["active", "2024-03-01", [], "adr"]'


def test_show_cuts_a_long_text_by_default_and_not_the_json(folder):
    folder.note("knowledge/long", "Many words. " * 5000)
    shown = show(folder.corpus(), "long")
    assert (len(shown.as_json()["body"]), shown.truncated) == (60_001, False)
    assert tokens(shown.as_text()) <= 8000
    assert shown.as_text().endswith("Cut short: raise the budget, or name a #section.")


def test_only_what_is_no_longer_true_marks_a_note_stale(folder):
    folder.write("src/pool.py", "def open_pool(): ...\n")
    folder.note("knowledge/a", "Quokkas call `open_pool()`.", sources="[src/pool.py]")
    folder.commit()
    folder.write("src/pool.py", "def open_pool(size): ...\n")
    folder.commit()
    assert not recall(folder.corpus(), "quokkas").results[0].stale

    folder.write("src/pool.py", "")
    folder.commit()
    for answer in (recall(folder.corpus(), "quokkas"), show(folder.corpus(), "a")):
        assert "STALE: Line 10: `open_pool" in answer.as_text()


def test_the_whole_text_and_json_of_an_answer(folder):
    folder.note("decisions/old", "Quokkas eat leaves.")
    folder.note("decisions/new", "Feed them hay.", supersedes="[old]")
    folder.note("decisions/weak", "Leaves fall in autumn.")
    folder.note("knowledge/other", "Quokkas.")

    answer = recall(folder.corpus(), "quokkas eat leaves", layers=["decision"], limit=1)

    notices = [
        "Archived or superseded, so not offered: decisions/old.",
        "Outside the layers or tags: 1.",
    ]
    assert answer.as_text().split("\n") == [
        "## new (replaces decisions/old)",
        "decisions/new | .pensieve/decisions/new.md:1",
        "Feed them hay.",
        "",
        *notices,
    ]
    data = answer.as_json()
    [result] = data.pop("results")
    assert (result["score"], result["strong"], result["partly_superseded_by"]) == (1, True, [])
    cost = tokens(answer.as_text())
    assert data == {"tokens": cost, "omitted": 1, "next": ["decisions/weak"], "notices": notices}
