import pytest

from pensieve_docs.errors import PensieveError
from pensieve_docs.recall import impact, show
from pensieve_docs.text.budget import tokens


@pytest.fixture
def linked(folder):
    folder.write("src/pool.py", "")
    folder.note("knowledge/pool", "See `src/pool.py`.")
    body = "## 背景\nBased on: [[pool]]\n### Detail\nDeep.\n## Decision\n[[nowhere]], [[small]]"
    folder.note("decisions/cap", body)
    folder.note("decisions/old", "Based on: [[pool]]")
    folder.note("decisions/new", supersedes="[old]")
    folder.note("maxims/small")
    folder.note("pipelines/run-when-tuning", "Based on: [[cap]]")
    return folder


def test_show_gives_a_note_with_its_links(linked):
    data = linked.json("show", "cap")
    assert data["revision"] == linked.corpus().notes["decisions/cap"].revision
    assert data["body"].startswith("## 背景\n")
    assert data["links"] == [
        {"key": "knowledge/pool", "relation": "based-on", "title": "pool"},
        {"key": "nowhere", "relation": "mentions", "title": None},
        {"key": "maxims/small", "relation": "mentions", "title": "small"},
    ]
    assert [each["key"] for each in data["backlinks"]] == ["pipelines/run-when-tuning"]
    assert "SUPERSEDED by decisions/new" in show(linked.corpus(), "old").as_text()


@pytest.mark.parametrize("target", ["cap#背景", "[[decisions/cap#Context]]"])
def test_show_gives_one_section(linked, target):
    shown = show(linked.corpus(), target)
    assert shown.body == "## 背景\nBased on: [[pool]]\n### Detail\nDeep."
    assert [each.key for each in shown.links] == ["knowledge/pool"]


def test_show_explains_what_it_cannot_show(linked):
    linked.write(".pensieve/maxims/binary.md", b"\xff")
    with pytest.raises(PensieveError, match="sections are: 背景, detail, decision"):
        show(linked.corpus(), "cap#Cost")
    with pytest.raises(PensieveError, match="not UTF-8"):
        show(linked.corpus(), "binary")


def test_show_keeps_to_a_budget(folder):
    folder.note("knowledge/long", "Many words. " * 500)
    shown = show(folder.corpus(), "long", budget=100)
    assert shown.truncated
    assert 80 < tokens(shown.as_text()) <= 100


def test_impact_of_code_is_a_chain_from_the_note_that_cites_it(linked):
    chain = ["knowledge/pool", "decisions/cap", "pipelines/run-when-tuning"]
    assert [list(each.via) for each in impact(linked.corpus(), ["pool"]).affected] == [
        chain[:2],
        chain,
    ]
    for target in ("src/pool.py", "./src/", "src\\pool.py:12", str(linked.root / "src")):
        affected = impact(linked.corpus(), [target]).affected
        assert [list(each.via) for each in affected] == [chain[:1], chain[:2], chain]
    printed = linked.run("impact", "src/pool.py", "--limit", "2").stdout
    assert "via src/pool.py -> knowledge/pool\n1 more left out" in printed


def test_impact_of_code_gives_the_guards_that_cover_it(linked):
    guards = (
        "\n  - {forbid: 'sleep', in: ['src/*.py'], except: [src/old.py], message: Use a timer.}"
    )
    linked.note("maxims/awake", guards=guards)
    linked.note("maxims/draft", guards=guards, status="draft")
    for target in ("src/pool.py", "src/new.py", "src", "."):
        [guard] = linked.json("impact", target)["guards"]
        assert (guard["key"], guard["paths"]) == ("maxims/awake", [target])
    printed = impact(linked.corpus(), ["src/pool.py"]).as_text()
    assert printed.startswith(
        "Guard of maxims/awake, forbid: sleep\n  Use a timer.\nknowledge/pool"
    )
    assert impact(linked.corpus(), ["src/old.py"]).as_text() == "No note cites src/old.py."


def test_impact_gives_the_rules_on_actions_that_are_about_the_file(linked):
    guards = "\n  - forbid_edit: src/pool.py\n  - forbid_command: git push"
    guards += "\n  - {require_command: make check, before: finish, in: [src]}"
    linked.note("maxims/rules", "Take care.", guards=guards)
    kinds = [each.kind for each in impact(linked.corpus(), ["src/pool.py"]).guards]
    assert kinds == ["forbid_edit", "require_command"]


def test_impact_of_a_maxim_reaches_the_notes_that_link_to_it(linked):
    affected = impact(linked.corpus(), ["maxims/small"], layers=["decision"]).affected
    assert [each.key for each in affected] == ["decisions/cap"]


def test_impact_tells_a_mistyped_note_from_code_that_nothing_cites(linked):
    assert "No note cites src/new.py." in impact(linked.corpus(), ["src/new.py"]).as_text()
    with pytest.raises(PensieveError, match="Did you mean `knowledge/pool`"):
        impact(linked.corpus(), ["knowledge/pooll"])


def test_an_empty_target_does_not_mean_the_whole_project(linked):
    with pytest.raises(PensieveError, match="empty"):
        impact(linked.corpus(), [""])
