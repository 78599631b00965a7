import pytest
import yaml

from pensieve_docs.schema import SCHEMA
from pensieve_docs.tools.doctor import repairs
from tests.notes.helpers import codes, destinations, note, run, text

FIXABLE = {code for code, rule in SCHEMA.rules.items() if rule.fixable}


@pytest.fixture
def untidy(folder):
    folder.write(
        ".pensieve/knowledge/缓存/content.md", "# Cache: why\r\n\r\n[[short-term/maxims/new]]\r\n"
    )
    folder.write(".pensieve/knowledge/会话/content.md", "No heading.\n")
    folder.write(
        ".pensieve/maxims/low.md", "# Low\n\n---\nStatus: Active # ok\ntags: a, b\n---\nText\n"
    )
    folder.note("maxims/new", short_term=True, tags="[]")
    folder.note("maxims/newer", id="new")
    folder.write(
        ".pensieve/state.md", "# State\n\n## Graph\n\n```mermaid\ngraph LR\n```\n\n## Mine\nKept\n"
    )
    folder.commit(when="2025-03-04T12:00:00")
    return folder


def test_it_cures_every_fixable_rule_once(untidy):
    assert codes(untidy) >= FIXABLE
    lines = run(untidy, repairs.plan).result
    assert {line.split()[1] for line in lines} == FIXABLE
    assert not codes(untidy) & {*FIXABLE, "FM-203", "FM-206"}
    assert "Kept" in untidy.read(".pensieve/state.md")
    again = run(untidy, repairs.plan)
    assert (again.result, again.transaction) == ([], None)


def test_fields_come_from_the_heading_the_path_and_git(untidy):
    run(untidy, repairs.plan)
    cache = note(untidy, "knowledge/缓存")
    assert (cache.title, cache.status, str(cache.created)) == ("Cache: why", "active", "2025-03-04")
    assert text(untidy, cache.key).endswith("---\r\n# Cache: why\r\n\r\n[[maxims/new]]\r\n")
    assert text(untidy, "maxims/low").endswith(
        "status: active # ok\ncreated: 2025-03-04\ntags: [a, b]\n---\n# Low\n\nText\n"
    )


def test_a_rule_that_is_off_is_not_applied(untidy):
    rules = "".join(f'{code} = "off"\n' for code in FIXABLE)
    untidy.write(".pensieve/config.toml", f"[rules]\n{rules}")
    assert run(untidy, repairs.plan).changes == ()


def test_a_withheld_note_stays_withheld(folder):
    folder.write(".pensieve/maxims/private.md", "publish: false\n\nPrivate.\n")
    folder.write(".pensieve/maxims/secret.md", "# Secret\n\nText.\n\npublish: no\n")
    folder.write(".pensieve/maxims/public.md", "Public.\n")
    run(folder, repairs.plan)
    assert note(folder, "maxims/public").id == "public"
    assert not note(folder, "maxims/private").publish
    assert not note(folder, "maxims/secret").publish


def test_a_new_id_does_not_draw_a_link_away(folder):
    folder.note("knowledge/Auth", id="other")
    folder.note("knowledge/reader", "[[auth]]")
    folder.write(".pensieve/maxims/auth_.md", "Text\n")
    run(folder, repairs.plan)
    assert destinations(folder, "knowledge/reader") == ["knowledge/Auth"]


def test_what_needs_judgement_does_not_hold_up_the_rest(folder):
    folder.note("maxims/twice", status="Active\nstatus: draft", tags=None)
    folder.note("maxims/when", created="03/04/2026", title="a: b")
    folder.write(".pensieve/maxims/open.md", "---\nid: open\n\nText [[short-term/maxims/when]]\n")
    run(folder, repairs.plan)
    assert {"FM-101", "FM-103", "FM-204"} <= codes(folder)
    assert not codes(folder) & FIXABLE


def test_virtuoso_gets_valid_yaml_and_keeps_every_body(virtuoso):
    def parts(corpus):
        return {each.key: corpus.data(each).split(b"---\n", 2) for each in corpus.files}

    before = virtuoso.corpus()
    virtuoso.run("doctor", "--fix", code=3)
    after = virtuoso.corpus()
    assert sum(parts(before)[key] != new for key, new in parts(after).items()) > 20
    for key, (_, block, body) in parts(after).items():
        assert yaml.safe_load(block)["title"] == before.notes[key].title
        old_fields, new_id = before.notes[key].fields, after.notes[key].id
        assert after.notes[key].fields == old_fields | {"id": new_id}
        assert new_id == (
            after.notes[key].name if old_fields["id"] == "content" else old_fields["id"]
        )
        assert body == parts(before)[key][2]
    assert not codes(virtuoso) & FIXABLE


def test_repeated_ids(folder):
    for name in ("auth", "cache"):
        folder.note(f"knowledge/{name}", id="content")
    folder.note("maxims/first", id="rule-7", created="2025-01-01")
    folder.note("maxims/copy", id="rule-7")
    folder.note("maxims/left", "[[side]]", id="side")
    folder.note("maxims/right", id="side")
    run(folder, repairs.plan)
    ids = {each.name: each.id for each in folder.corpus().files}
    assert ids == {
        "auth": "auth",
        "cache": "cache",
        "first": "rule-7",
        "copy": "copy",
        "left": "side",  # Only the link's author knows which one it means.
        "right": "side",
    }


def test_only_what_was_cured_is_reported(folder):
    folder.write(".pensieve/maxims/a.md", "---\nid: a\ntitle: A\ntags: [x]\ncreated: no\n---\n")
    lines = run(folder, repairs.plan).result
    assert [line.partition("FM-104 ")[2] for line in lines] == [
        "Filled in `type`.",
        "Filled in `status`.",
    ]
    assert "FM-204" in codes(folder)


def test_a_citation_follows_a_file_that_only_moved(folder):
    folder.write("src/auth.py", "def refresh_token():\n    return 1\n")
    folder.write("src/cache.py", "SIZE = 1\n")
    body = "See `src/auth.py`.\r\nAnd `src/cache.py`."
    folder.note("knowledge/auth", body, sources="[src/auth.py]")
    folder.commit()
    folder.git("mv", "src/auth.py", "src/login.py")
    folder.git("rm", "src/cache.py")
    folder.commit()
    report = folder.json("doctor", "--fix")
    assert report["done"] == [
        ".pensieve/knowledge/auth/content.md: CODE-001 Changed `src/auth.py` to `src/login.py`."
    ]
    expected = "sources: [src/login.py]\n---\nSee `src/login.py`.\r\nAnd `src/cache.py`.\n"
    assert text(folder, "knowledge/auth").endswith(expected)
    stale = [each["subject"] for each in report["findings"] if each["code"] == "CODE-001"]
    assert stale == ["src/cache.py"]


@pytest.mark.parametrize(
    ("typed", "standard"),
    [
        ("2026-03-01 09:30", "2026-03-01 # 09:30"),
        ('"2026-03-01T09:30:00+08:00" # Mine', "2026-03-01 # 09:30:00+08:00 # Mine"),
        ("2026/3/1 # At 09:30", "2026-03-01 # At 09:30"),
    ],
)
def test_a_time_of_day_outlives_the_standard_form(folder, typed, standard):
    file = folder.note("knowledge/a", created=typed)
    folder.run("doctor", "--fix")
    assert f"created: {standard}\n" in file.read_text()
