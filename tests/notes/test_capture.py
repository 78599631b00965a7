import json

import pytest

from pensieve_docs.cli import inputs
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.tools import refine, self_improve
from tests.notes.helpers import (
    JANUARY_1,
    MARCH_1,
    capture,
    codes,
    destinations,
    fact,
    note,
    run,
    started,
    text,
)
from tests.support import DECISION_SECTIONS, FAKE_TOKEN


@pytest.fixture
def project(folder):
    return started(folder)


def test_a_capture_is_a_draft_in_short_term(project, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", JANUARY_1)
    written = capture(project, fact(tags=["auth"], sources=["src/*.py"], based_on=["base"]))
    assert written.path == f".pensieve/short-term/{written.key}/content.md"
    assert written.key.startswith("knowledge/tokens-last-an-hour-")
    assert project.read(written.path).split("\n", 2)[2] == (
        "type: knowledge\ntitle: Tokens last an hour\nstatus: draft\ncreated: 2026-01-01\n"
        "tags: [auth]\nsources: [src/*.py]\n---\n\n# Tokens last an hour\n\n"
        "The gateway drops them after that.\n\n## Context Links\n\n- Based on: [[knowledge/base]]\n"
    )


@pytest.mark.parametrize(
    ("signals", "start"),
    [
        (["cross_project", "cross_language", "regression_risk", "tradeoff"], "maxims/ship"),
        ({"cross_project": True, "tradeoff": True}, "decisions/20"),
        ("recurring, ordered_steps, verifiable_completion", "pipelines/run-when-ship"),
        (
            {"tradeoff": False, "factual": True, "verifiable": True, "slows_work": True},
            "knowledge/",
        ),
    ],
)
def test_the_first_row_of_signals_that_holds_wins(project, signals, start):
    request = {"signals": signals, "title": "Shipping", "body": "Text", "related": "base"}
    assert capture(project, request).key.startswith(start)


def test_a_long_term_pipeline_gets_its_route(project):
    project.run("sync-instructions")
    request = fact("Run when deploying", type="Pipeline", related=["base"])
    key = capture(project, request, long_term=True).key
    assert note(project, key).listed("triggers") == ("deploying",)
    assert f"{key}.md" in project.read("AGENTS.md")


def test_a_retry_changes_nothing_on_another_day_or_after_a_review(project, monkeypatch):
    request = fact(type="decision", related=["base"])
    monkeypatch.setenv("SOURCE_DATE_EPOCH", JANUARY_1)
    key = capture(project, request).key
    monkeypatch.setenv("SOURCE_DATE_EPOCH", MARCH_1)
    run(project, refine.promote, [key])
    run(project, refine.move, key, "2026-01-01-renamed")
    before = project.snapshot()
    outcome = self_improve.run(project.project, request)
    assert outcome.result.written[0].key == "decisions/2026-01-01-renamed"
    assert (outcome.result.written[0].action, outcome.transaction) == ("unchanged", None)
    assert project.snapshot() == before


@pytest.mark.parametrize(
    "title", ["缓存失效", "Café: l’été", "../../x", "CON", "🎉", "<b>[[x]]</b> #", "no", "长" * 300]
)
def test_different_notes_with_one_title_both_stay(project, title):
    first, second = capture(project, [fact(title, "One."), fact(title, "Two.")])
    assert [note(project, each.key).title for each in (first, second)] == [title, title]
    assert ("One." in text(project, first.key), "Two." in text(project, second.key)) == (True, True)
    assert [match.key for match in second.duplicates] == [first.key]
    assert not {code for code in codes(project) if not code.startswith("STR")}


def test_items_of_a_list_link_to_one_another_by_title_or_by_plain_key(project):
    decision = fact(
        "Cache", "See [[knowledge/slow-disk]].", type="decision", based_on=["Big files"]
    )
    written = capture(project, [decision, fact("Slow disk"), fact("Big files")])
    assert destinations(project, written[0].key) == ["knowledge/slow-disk", written[2].key]


def test_a_chosen_name_never_takes_over_a_short_link(project):
    assert capture(project, fact(name="tokens")).key == "knowledge/tokens"
    with pytest.raises(PensieveError, match="already answers to the name `Base`"):
        capture(project, fact(type="maxim", name="Base"))


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (fact(titel="x"), "Did you mean `title`?"),
        (fact(type="desision"), "Did you mean `decision`?"),
        (fact(type=None, signals=["factual"]), "knowledge: all of factual, verifiable, slows_work"),
        (fact(signals=["trade_off"]), "Did you mean `tradeoff`?"),
        (fact(title=" "), "no title"),
        (fact(body="\n"), "no text"),
        (fact(body=["a"]), "`body` must be text"),
        (fact(body="\ud800"), "not UTF-8"),
        (fact(body="---\ntitle: x\n---\nText"), "starts with frontmatter"),
        (fact(body="x" * (SCHEMA.limits.note_bytes + 1)), "larger than the limit"),
        (fact(tags=[1]), "`tags` must be a list of text"),
        (fact(name="../x"), "cannot be the key"),
        (fact(name="nul"), "cannot be the key"),
        (fact(related=["a]] [[b"]), "not a note's key"),
        (fact(review_by="03/04/2026"), "not one clear date"),
        (fact(append="x"), "need `update`"),
        (fact(body=f"Use {FAKE_TOKEN}"), "SEC-001"),
        (fact(title=FAKE_TOKEN), "SEC-001"),
        (fact("Base again", type="decision"), "`related`. Likely: knowledge/base"),
        (fact(type="decision", based_on=["bases"]), "Did you mean `knowledge/base`?"),
        ({"update": "bases", "append": "x"}, "Did you mean `knowledge/base`?"),
        ({"update": "base"}, "nothing to change"),
        ({"update": "base", "body": ""}, "would erase"),
        ({"update": "base", "body": "a", "append": "b"}, "both"),
        ({"update": "base", "type": "maxim", "append": "b"}, "refine move knowledge/base maxims"),
        (7, "Item 2 of 2: A note must be a JSON object"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_bad_item_refuses_the_list_and_says_why(project, request_, message):
    before = project.snapshot()
    with pytest.raises(PensieveError) as refusal:
        capture(project, [fact("Good"), request_])
    assert message in str(refusal.value)
    assert FAKE_TOKEN[4:].lower() not in str(refusal.value).lower()
    assert project.snapshot() == before


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"title": "a",\n "body": "b\nc"}', "in:2: The input is not valid JSON"),
        (b'{"body": "a", "body": "b"}', "`body` is given twice"),
        (b'{"a":' * 100_000, "not valid JSON"),
        ("{}".encode("utf-16"), "not UTF-8"),
        (b" ", "empty"),
        (b" " * (SCHEMA.limits.input_bytes + 1), "limit of 16 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_input_names_the_cause(folder, data, message):
    with folder.write("in", data).open("rb") as file, pytest.raises(PensieveError) as refusal:
        self_improve.load(*inputs.read(file, ""))
    assert message in str(refusal.value)


def test_a_markdown_file_keeps_its_own_keys_and_comments(project):
    block = "Type: knowledge\n# Ask first.\nowner: ops\nrelated: [[base]]"
    file = f"---\n{block}\n---\n# Ports: fixed\n\nText\n"
    written = capture(project, file)
    assert note(project, written.key).title == "Ports: fixed"
    assert "# Ask first.\nowner: ops\n" in text(project, written.key)
    assert "related" not in note(project, written.key).fields
    assert destinations(project, written.key) == ["knowledge/base"]
    assert capture(project, "\ufeff" + file.replace("\n", "\r\n")).action == "unchanged"


def test_a_markdown_file_with_a_notes_id_overwrites_only_when_told_to(project):
    edited = text(project, "knowledge/base").replace("first", "best")
    with pytest.raises(PensieveError, match="`knowledge/base` as `update`"):
        capture(project, edited)
    assert capture(project, edited, flags={"update": "base"}).action == "updated"
    assert "The best note." in text(project, "knowledge/base")


def test_an_update_splices_and_its_retry_changes_nothing(project, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", MARCH_1)
    project.note("maxims/other")
    file = project.root / note(project, "knowledge/base").path
    old = "\ufeff" + file.read_text().replace("[test]", "[test] # mine").replace("\n", "\r\n")
    file.write_bytes(old.encode())
    revision = note(project, "knowledge/base").revision
    request = {"update": "base", "expect": revision, "append": "More.", "related": "other"}
    assert [capture(project, request).action for _ in range(2)] == ["updated", "unchanged"]
    assert file.read_bytes().decode() == old.replace("tags:", "updated: 2026-03-01\r\ntags:") + (
        "\r\nMore.\r\n\r\n## Context Links\r\n\r\n- Related: [[maxims/other]]\r\n"
    )


def test_a_lost_update_is_a_conflict(project):
    stale = project.json("show", "base")["revision"]
    fresh = capture(project, {"update": "base", "append": "Theirs."}).revision
    with pytest.raises(PensieveError, match=f"(?s)Conflict.*expect revision {fresh}"):
        capture(project, {"update": "base", "expect": stale, "body": "Mine."})
    capture(project, {"update": "base", "expect": fresh, "body": "Mine.", "title": "Root"})
    assert text(project, "knowledge/base").endswith("---\n\n# Root\n\nMine.\n")


def test_a_line_can_be_repeated_by_one_who_has_seen_it(project):
    first = capture(project, {"update": "base", "append": "Again."})
    capture(project, {"update": "base", "append": "Again.", "expect": first.revision})
    assert text(project, "knowledge/base").count("Again.") == 2


def test_a_mask_is_never_written_over_a_credential(project):
    project.note("knowledge/leak", f"Use {FAKE_TOKEN}.")
    shown = project.corpus().body(note(project, "knowledge/leak"))
    with pytest.raises(PensieveError, match="mask"):
        capture(project, {"update": "leak", "body": f"{shown} More."})
    capture(project, {"update": "leak", "append": "More."})
    assert FAKE_TOKEN in text(project, "knowledge/leak")


def test_near_duplicates_and_likely_links(project):
    line = "The scheduler drops a job when its lease expires before the heartbeat."
    project.note("knowledge/lease", line, title="Lost jobs")
    project.note("knowledge/pool", "Ten at most.", title="连接池上限")
    project.note("knowledge/fonts", "Unrelated words.", title="Font licences")
    written = capture(project, fact("Why work vanishes", f"{line}\n连接池上限"))
    assert [match.key for match in written.duplicates] == ["knowledge/lease"]
    assert [match.key for match in written.likely_links] == ["knowledge/pool"]


def test_the_default_tag_and_the_folders_of_a_file_make_no_likeness(project):
    path = "`services/gateway/crates/daemon/src/net/socket.rs`"
    capture(project, fact("Tokens expire", "Ask for another."))
    capture(project, fact("The daemon pings sockets", f"`bridge` in {path} pings a quiet peer."))
    body = f"`MISSES` in {path} forgives a lost pong."
    written = capture(project, fact("Two missed pings close a socket", body))
    assert not written.duplicates
    assert "Tokens expire" not in [match.title for match in written.likely_links]


def test_the_command_takes_flags_stdin_and_files(project):
    before = project.snapshot()
    flags = ["--type", "knowledge", "--title", "By flags", "--body", "Text", "--tag", "a,b"]
    assert "+tags: [a, b]" in project.run("self-improve", *flags, "--dry-run").stdout
    assert project.snapshot() == before

    result = project.json("self-improve", "-", stdin="\ufeff" + json.dumps([fact("中文")]))
    assert result["transaction"]
    assert (result["written"][0]["action"], note(project, result["written"][0]["key"]).title) == (
        "created",
        "中文",
    )
    project.write("draft.md", "# Be brief\n\nAlways.\n")
    done = project.run("self-improve", "draft.md", "--type", "maxim", "--long-term")
    assert "(.pensieve/maxims/be-brief-" in done.stdout


def test_a_request_has_one_id_in_every_release_however_it_was_saved(project):
    requests = [
        fact("Café", "One\nTwo", tags=["a"]),
        fact("Cafe\u0301 ", "One \r\nTwo\n", tags="a"),
    ]
    ids = [note(project, each.key).id for each in capture(project, requests)]
    assert ids == ["cafe-2137e5624c52"] * 2


def test_a_title_gains_no_invisible_character(project):
    title = "Fix #12 for <Foo> in @scope/pkg"
    key = capture(project, fact(title)).key
    assert note(project, key).headings[0].text == title


def test_json_in_a_code_fence_is_named_as_the_cause():
    with pytest.raises(PensieveError, match="code fences"):
        self_improve.load('```json\n{"type": "knowledge"}\n```', "<stdin>")


def test_an_update_from_markdown_drops_no_field(project):
    edited = text(project, "knowledge/base").replace("first", "very first")
    with pytest.raises(PensieveError, match="`owner`"):
        capture(project, edited.replace("tags:", "owner: ops\ntags:"), flags={"update": "base"})
    assert capture(project, edited, flags={"update": "base"}).action == "updated"


def test_a_huge_field_is_refused_by_name(project):
    with pytest.raises(PensieveError, match="`title` is longer than the limit"):
        capture(project, fact("&" * 200_000))


def test_a_link_may_be_given_as_a_windows_path(project):
    written = capture(project, fact(related=[r".pensieve\knowledge\base\content.md"]))
    assert "[[knowledge/base]]" in project.read(written.path)


def test_a_retry_says_what_became_of_a_merged_note(project):
    key = capture(project, fact()).key
    project.run("refine", "merge", key, "--into", "base")
    before = project.snapshot()

    outcome = self_improve.run(project.project, fact())

    (written,) = outcome.as_json()["written"]
    assert (written["action"], written["fate"]["into"]) == ("merged", "knowledge/base")
    assert f"{key} was merged into knowledge/base" in outcome.as_text()
    assert (outcome.transaction, project.snapshot()) == (None, before)

    linking = fact("Clocks drift", "By a minute.", related=["Tokens last an hour"])
    _, second = capture(project, [fact(), linking])
    assert destinations(project, second.key) == ["knowledge/base"]


def test_a_deleted_note_comes_back_only_on_purpose(project):
    flags = "self-improve", "--type", "knowledge", "--name", "x", "--title", "X", "--body", "Text."
    project.run(*flags)
    project.run("refine", "delete", "x", "--yes")

    printed = project.run(*flags).stdout
    assert "knowledge/x was deleted" in printed
    assert "`again`" in printed
    assert "knowledge/x" not in project.corpus().notes

    assert project.run(*flags, "--again").stdout.startswith("created knowledge/x")
    assert project.run(*flags).stdout.startswith("unchanged knowledge/x")


def test_a_template_s_id_does_not_make_a_new_note_a_retry(project):
    first, second = (f"---\nid: content\ntype: knowledge\n---\n# {n}\n\n{n}.\n" for n in "AB")
    project.run("refine", "delete", capture(project, first).key, "--yes")

    assert capture(project, first).action == "deleted"
    assert capture(project, second).action == "created"


def test_aliases_are_stored_and_resolve(project):
    key = capture(project, fact(aliases=["401 after lunch, again", "令牌过期"])).key
    assert note(project, key).aliases == ("401 after lunch, again", "令牌过期")
    assert project.corpus().find("令牌过期").key == key


def test_a_file_with_aliases_has_the_id_that_the_first_release_gave_it(project):
    file = "---\ntype: knowledge\naliases: [b]\n---\n# A\n\nText.\n"
    assert note(project, capture(project, file).key).id == "a-08584c789bbb"


def test_a_repeat_is_offered_the_update_instead(project):
    first = capture(project, fact())

    second = capture(project, fact("Tokens last one hour", "After that the gateway drops them."))

    assert f"It probably repeats {first.key}" in second.as_text()
    assert capture(project, second.instead | {"append": "Also at night."}).action == "updated"
    assert "Also at night." in text(project, first.key)


def test_a_contradiction_is_named_unless_the_note_supersedes_the_other(project):
    first = capture(project, fact("Always retry failed uploads", "Retry failed uploads."))
    opposite = fact("Never retry failed uploads", "Do not retry failed uploads.")

    written = self_improve.plan(project.corpus(), opposite).result.written[0]

    assert f"It probably contradicts {first.key}" in written.as_text()
    assert capture(project, opposite | {"supersedes": [first.key]}).duplicates == []


def test_names_that_the_repository_lacks_warn_once(project):
    project.write("src/gateway.py", "def refresh_token(): ...\n")
    project.commit()
    request = fact(body="`refresh_tokens` is in `src/gatway.py`, beside `refresh_token`.")

    outcome = self_improve.run(project.project, request)

    found = {each["name"]: each["suggestions"] for each in outcome.as_json()["unverified"]}
    assert found == {"refresh_tokens": ["refresh_token"], "src/gatway.py": ["src/gateway.py"]}
    assert "src/gatway.py" in outcome.as_text()
    update = {"update": outcome.result.written[0].key, "append": "See `src/absent.py`."}
    again = self_improve.run(project.project, update).result.unverified
    assert [each.name for each in again] == ["src/absent.py"]


def test_guards_are_stored_and_show_what_they_match_today(project):
    project.write("Cargo.toml", "serde = 1\ntokio = 1\n")
    project.commit()
    guards = [{"forbid": r"^tokio\b", "in": ["Cargo.toml"]}, {"forbid": "x", "in": "*.go"}]
    request = fact("No tokio", type="decision", related=["base"], guards=[*guards, {"in": "a"}])

    outcome = self_improve.run(project.project, request)

    malformed, broken, idle = outcome.as_json()["guards"]
    assert "no pattern" in malformed["problem"]
    assert (broken["files"], broken["breaches"]) == (1, [{"path": "Cargo.toml", "line": 2}])
    assert "could never fail" in idle["problem"]
    assert "is broken at Cargo.toml:2. It binds once" in outcome.as_text()
    assert note(project, outcome.result.written[0].key).fields["guards"][:2] == guards


def test_a_guard_can_be_given_as_a_flag(project):
    project.note("maxims/plain")
    project.write("a.txt", "fine\n")
    guard = '{"forbid": "TODO", "in": "*.txt"}'
    printed = project.run("self-improve", "--update", "plain", "--guard", guard).stdout
    assert "The guard `forbid: TODO` covers 1 file, and holds.\n" in printed
    assert "no longer" not in printed

    other = guard.replace("TODO", "FIXME")
    printed = project.run("self-improve", "--update", "plain", "--guard", other).stdout
    assert "maxims/plain no longer has the guard `forbid: TODO`" in printed


@pytest.mark.parametrize("target", ["docs/adr/0001-a.md", "decisions/adr/0001-a"])
def test_an_included_document_is_not_updated(project, target):
    project.write("docs/adr/0001-a.md", "# 1. A\n\n## Status\n\nAccepted\n\n## Decision\n\nA.\n")
    project.write(".pensieve/config.toml", '[[include]]\npath = "docs/adr"\nlayer = "decision"\n')
    before = project.snapshot()

    refusal = project.run("self-improve", "--update", target, "--append", "B.", code=1).stderr

    assert "docs/adr/0001-a.md" in refusal
    assert project.snapshot() == before
    linking = capture(project, fact(related=[target]))
    assert destinations(project, linking.key) == ["decisions/adr/0001-a"]


def test_a_long_answer_counts_what_it_leaves_out(project):
    notes = [fact(f"{number:x} is {number}", f"Of {number}.") for number in range(70)]
    outcome = self_improve.run(project.project, notes, dry_run=True)
    assert outcome.result.as_text().endswith(" more")
    assert len(outcome.as_json()["written"]) == 70


def test_a_decision_answers_to_the_name_that_it_was_given(folder):
    folder.note("knowledge/a")
    decision = {"type": "decision", "title": "Cap it", "name": "cap", "related": ["a"]}
    fact = {"type": "knowledge", "title": "Pool", "body": "Small.", "based_on": ["cap"]}
    request = json.dumps([decision | {"body": DECISION_SECTIONS}, fact])
    folder.run("self-improve", "-", stdin=request)
    for name in ("cap", "decisions/cap"):
        shown = folder.json("show", name)
        assert (shown["title"], len(shown["backlinks"])) == ("Cap it", 1)
    namesake = json.dumps(fact | {"name": "cap"})
    assert "already answers" in folder.run("self-improve", "-", stdin=namesake, code=None).stderr
