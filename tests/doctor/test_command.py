import json
import re
import shutil

import pytest

from pensieve_docs.doctor import baseline
from tests.support import DECISION_SECTIONS, FAKE_TOKEN, REPOSITORY

LONELY = "pipelines/run-when-lonely"
CONFIG = ".pensieve/config.toml"


def test_the_answers_for_a_real_folder(virtuoso):
    before = virtuoso.snapshot()
    report = virtuoso.json("doctor", code=3)
    assert report["graph"] == {"notes": 51, "links": 97, "resolved": 91, "unresolved": 6}
    assert (report["status"], report["state"], report["must_fix"]) == ("FAIL", "DRIFTED", 3)
    assert {(f["code"], f["key"]) for f in report["findings"] if f["severity"] == "MUST_FIX"} == {
        ("GRAPH-002", "decisions/2026-04-11-session-vs-profile"),
        ("GRAPH-002", "decisions/2026-04-19-createnetlist-cmi2116-todo"),
        ("GRAPH-002", "pipelines/run-when-syncing-to-main"),
    }
    assert virtuoso.snapshot() == before

    state = ".pensieve/.state"
    summary = json.loads(virtuoso.read(f"{state}/pensieve-doctor-summary.json"))
    assert summary.items() <= report.items()
    assert {"Executive Summary", "Must Fix", "Migration & Structure Check", "Action Plan"} < set(
        re.findall("## (.*)", virtuoso.read(f"{state}/pensieve-doctor-report.md"))
    )
    graph = virtuoso.read(f"{state}/pensieve-user-data-graph.md")
    assert 'subgraph decisions["decisions (9)"]' in graph
    assert graph.partition("## Unresolved Links")[2].count("→") == 6


def test_without_a_folder_it_creates_none(folder):
    assert "Next step: pensieve init" in folder.run("doctor", code=3).stdout
    assert not list(folder.root.iterdir())


def test_a_checkout_whose_state_cannot_be_written_is_still_judged(healthy):
    shutil.rmtree(healthy.root / ".pensieve/.state")
    healthy.write(".pensieve/.state", "Stops even root, which permissions do not.")
    result = healthy.run("doctor", env={"HOME": ""})
    assert (result.stdout[:5], "not saved" in result.stderr) == ("PASS:", True)


def test_the_older_tools_flags(healthy):
    (healthy.root / ".pensieve").rename(healthy.root / "notes")
    flags = "--strict --skip-maintain-state --root notes --state-dir s --report o/r.md"
    healthy.run("doctor", *flags.split(), "--summary-json", "o/s.json", "--graph-output", "o/g.md")
    assert {path.name for path in (healthy.root / "o").iterdir()} == {"g.md", "r.md", "s.json"}
    assert json.loads(healthy.read("o/s.json"))["graph"]["notes"] == 9


def test_fail_on_and_severities(healthy):
    healthy.note("maxims/due", short_term=True)
    healthy.run("doctor", "--fail-on", "should-fix")
    healthy.note("maxims/a", "[[nowhere]]")
    healthy.run("doctor", "--fail-on", "should-fix", code=3)
    healthy.write(CONFIG, '\ufeff[rules]\r\ngraph-001 = "off"\r\nSTM-001 = "MUST_FIX"\r\n')
    findings = healthy.json("doctor", code=3)["findings"]
    assert [(f["code"], f["severity"]) for f in findings] == [("STM-001", "MUST_FIX")]
    healthy.run("doctor", "--fail-on", "never")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[rules]\nGRAPH-01 = "off"', ":2: `GRAPH-01` is not a rule.\nDid you mean `GRAPH-001`"),
        ('[rules]\n\nFM-105 = "loud"', ":3: `FM-105`: 'loud' is not one of"),
        ("[sites]", ":1: `sites` is not a setting.\nDid you mean `site`"),
        ("[site]\nname = “a”", ":2: It is not valid TOML"),
        ("version = 2", ":1: It has version 2"),
    ],
)
def test_a_bad_setting_is_named_with_its_line(healthy, text, message):
    healthy.write(CONFIG, text)
    assert message in healthy.run("doctor", code=1).stderr


def test_a_baseline_says_why_a_credential_still_fails(healthy):
    healthy.note("knowledge/leak", FAKE_TOKEN)
    printed = healthy.run("doctor", "--write-baseline", code=3)
    assert "No baseline accepts SEC-001." in printed.stdout + printed.stderr


def test_a_baseline_accepts_today_and_fails_on_what_is_new(healthy):
    file = healthy.note(LONELY, status="draft")
    assert "+++" in healthy.run("doctor", "--write-baseline", "--dry-run").stdout
    assert not (healthy.root / ".pensieve/baseline.json").exists()
    report = healthy.json("doctor", "--write-baseline")
    assert (report["status"], [f["baselined"] for f in report["findings"]]) == ("PASS", [True])

    healthy.note(LONELY, "\n\nLines shift.", status="draft")
    file.rename(file.with_name("run-when-moved-by-hand.md"))
    assert healthy.json("doctor")["status"] == "PASS"

    healthy.note("pipelines/run-when-new", status="draft")
    assert healthy.json("doctor", code=3)["must_fix"] == 1

    for path in file.parent.glob("run-when-[mn]*"):
        path.unlink()
    assert f"Fixed, but still in the baseline: GRAPH-002 {LONELY}" in healthy.run("doctor").stdout


def test_a_repeated_id_stays_accepted_whichever_note_reports_it(healthy):
    first, *_ = (healthy.note(f"maxims/{name}", id="same") for name in "abc")
    healthy.run("doctor", "--write-baseline")
    first.unlink()
    assert healthy.json("doctor")["status"] == "PASS"


def test_a_new_baseline_holds_nothing_that_is_fixed(virtuoso):
    report = virtuoso.json("doctor", "--write-baseline")
    assert (report["status"], report["fixed_in_baseline"]) == ("PASS", [])


def test_a_released_baseline_still_opens(healthy):
    healthy.note(LONELY, status="draft")
    shutil.copy(REPOSITORY / "tests/fixtures/v1/baseline/baseline.json", healthy.root / ".pensieve")
    shutil.copy(REPOSITORY / "tests/fixtures/v1/config/config.toml", healthy.root / ".pensieve")
    assert healthy.json("doctor")["baselined"] == 1
    assert healthy.corpus().config.short_term.review_days == 14


def test_a_broken_baseline_is_named_and_can_be_rewritten(healthy):
    healthy.write(".pensieve/baseline.json", '{\n<<<<<<< HEAD\n"version": 1}')
    assert "baseline.json:2: " in healthy.run("doctor", code=1).stderr
    healthy.run("doctor", "--write-baseline")


@pytest.mark.parametrize("format_", ["text", "json", "markdown", "github", "sarif", "gitlab"])
def test_a_secret_is_never_accepted_or_shown(healthy, format_):
    healthy.note("maxims/a", f"[[{FAKE_TOKEN}]]", status=FAKE_TOKEN)
    result = healthy.run("doctor", "--write-baseline", "--format", format_, code=3)
    written = [path for path in healthy.root.rglob("*") if path.is_file() and path.name != "a.md"]
    assert "SEC-001" in result.stdout
    assert FAKE_TOKEN not in result.stdout + result.stderr
    assert not [path for path in written if FAKE_TOKEN.encode() in path.read_bytes()]


def test_chinese_is_printed_under_any_locale(healthy):
    healthy.note("maxims/缓存", "[[没有\x1b[2J]] [[没有]]")
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "ascii"}
    assert "maxims/缓存.md:9: SHOULD_FIX GRAPH-001 `没有`" in (
        healthy.run("doctor", env=ascii_only).stdout
    )


def test_explain(folder):
    assert "MUST_FIX in a decision" in folder.run("doctor", "--explain", "graph-001").stdout
    assert "GRAPH-001" in folder.run("doctor", "--explain", "GRAPH-1", code=1).stderr


def test_a_shared_id_does_not_hand_an_accepted_finding_to_another_note(healthy):
    deleted, *_ = (
        healthy.note(f"maxims/{name}", "[[gone]]" * (name == "a"), id="same") for name in "abc"
    )
    healthy.run("doctor", "--write-baseline")
    deleted.unlink()
    healthy.note("maxims/c", "[[gone]]", id="same")
    findings = healthy.json("doctor")["findings"]
    assert [f["baselined"] for f in findings if f["code"] == "GRAPH-001"] == [False]


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("baseline.json", '{"version": 3, "entries": {}}', "pensieve upgrade"),
        ("config.toml", "version = 2\nnewer = true", "pensieve upgrade"),
        ("config.toml", 'version = "one"', "Correct the value"),
        ("baseline.json", "9" * 5000, "not a valid baseline"),
        ("config.toml", "version = " + "9" * 5000, "not valid TOML"),
    ],
    ids=lambda value: value[:20],
)
def test_a_newer_file_is_told_from_a_broken_one(healthy, name, text, advice):
    healthy.write(f".pensieve/{name}", text)
    assert advice in healthy.run("doctor", code=1).stderr


def test_the_findings_that_matter_are_not_buried(virtuoso):
    shown = virtuoso.run("doctor", code=3).stdout
    assert shown.count(" MUST_FIX GRAPH-002 ") == 3
    assert shown.count("FM-105") == shown.count("STR-202") == 1
    assert "   23 INFO FM-105 " in shown
    first = ".pensieve/decisions/2026-04-11-session-vs-profile.md"
    assert f"Next step: edit {first}:1. Add `- Based on:" in shown
    assert virtuoso.json("doctor", code=3)["next_step"] == "self-improve"

    verbose = virtuoso.run("doctor", "--verbose", code=3)
    assert verbose.stdout.count("INFO FM-105") == 23
    assert "Running pensieve_docs.doctor.rules.links" in verbose.stderr


def test_a_long_run_of_one_code_is_counted(healthy):
    for number in range(250):
        healthy.note(f"knowledge/draft-{number}", short_term=True, status="draft")
    shown = healthy.run("doctor").stdout
    assert "  244 SHOULD_FIX STM-001" in shown
    assert len(shown) < 2000
    assert healthy.run("--verbose", "doctor").stdout.count("STM-001") == 250
    assert len(healthy.json("doctor")["findings"]) == 250


def test_an_accepted_absent_section_does_not_hide_the_loss_of_another(healthy):
    def without(*sections):
        body = f"Related: [[taste-review]]\n{DECISION_SECTIONS}"
        for section in sections:
            body = body.replace(f"## {section}\n", "")
        healthy.note("decisions/2026-01-01-a", body)

    without("Context", "Problem")
    healthy.run("doctor", "--write-baseline")
    without("Problem")
    report = healthy.json("doctor")
    assert report["status"] == "PASS"
    assert [entry["subject"] for entry in report["fixed_in_baseline"]] == ["context"]
    without("Problem", "Decision")
    assert healthy.json("doctor")["status"] == "PASS_WITH_WARNINGS"

    entry = '{"key": "decisions/2026-01-01-a", "code": "FM-405"}'
    healthy.write(".pensieve/baseline.json", f'{{"version": 1, "findings": [{entry}]}}')
    report = healthy.json("doctor")
    assert (report["status"], report["fixed_in_baseline"]) == ("PASS", [])
    healthy.commit()
    without("Problem", "Decision", "Context")
    assert healthy.json("doctor")["status"] == "PASS_WITH_WARNINGS"


def test_no_line_of_code_is_in_a_baseline_and_an_older_one_accepts_the_same(healthy):
    guards = '[{forbid: "PASSWORD =|private_key", in: "*.py"}]'
    healthy.note("maxims/no-secrets", "None in code.", guards=guards)
    code = 'PASSWORD = "hunter2"\n' * 2 + 'private_key = "certs/Prod2024/ServiceAccount.pem"\n'
    healthy.write("settings.py", code)
    assert "hunter2" not in str(healthy.json("doctor", "--fail-on", "never"))
    stored = healthy.root / ".pensieve/baseline.json"
    written_now = (REPOSITORY / "tests/fixtures/v2/baseline/baseline.json").read_text()

    shutil.copy(REPOSITORY / "tests/fixtures/v1/baseline/with-breaches.json", stored)
    report = healthy.json("doctor")
    assert (report["must_fix"], report["baselined"], report["fixed_in_baseline"]) == (0, 3, [])
    stored.write_bytes(baseline.upgraded(healthy.corpus())[".pensieve/baseline.json"])
    assert stored.read_text() == written_now
    assert "hunter2" not in written_now
    assert healthy.json("doctor")["baselined"] == 3


def test_a_released_entry_for_a_lost_symbol_is_still_accepted(healthy):
    healthy.write("src/auth.py", "def refresh_token():\n    return 1\n")
    healthy.note("knowledge/auth", "See `src/auth.py::refresh_token`.")
    healthy.commit()
    healthy.write("src/auth.py", "SIZE = 1\n")
    healthy.commit()
    assert healthy.json("doctor")["status"] == "PASS_WITH_WARNINGS"
    entry = '{"key": "knowledge/auth", "code": "CODE-001", "subject": "src/auth.py::refresh_token"}'
    healthy.write(".pensieve/baseline.json", f'{{"version": 1, "findings": [{entry}]}}')
    assert healthy.json("doctor")["status"] == "PASS"


def test_the_graph_file_follows_each_change_of_a_link(healthy):
    def relations():
        healthy.run("doctor")
        graph = healthy.read(".pensieve/.state/pensieve-user-data-graph.md")
        return graph.count("|based-on|"), graph.count("|related|")

    based_on, related = relations()
    healthy.note("maxims/a", "Related: [[other]]")
    healthy.note("knowledge/b")
    assert relations() == (based_on, related)
    healthy.note("knowledge/b", id="other")
    assert relations() == (based_on, related + 1)
    healthy.note("maxims/a", "Based on: [[other]]")
    assert relations() == (based_on + 1, related)
