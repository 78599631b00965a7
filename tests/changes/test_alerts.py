"""What stands first, and what must not."""

import shutil

import pytest

from pensieve_docs.changes import compare
from pensieve_docs.changes.comment import render_comment
from pensieve_docs.changes.diff import render_text
from tests.support import DECISION_SECTIONS

KEY = "decisions/2026-02-02-retry"
PATH = f".pensieve/{KEY}.md"
VERDICT = "Retry if waits are > 5 s, as *[the guide](https://a.test)* says.\n\n- [ ] agreed\n"
BODY = "Based on: [[cache]]\n" + DECISION_SECTIONS.replace("## Expl", f"{VERDICT}## Expl")


@pytest.fixture
def decided(repo):
    repo.note(KEY, BODY, title="Always retry")
    repo.git("branch", "--force", "main", repo.commit())
    return repo


def alerts(folder):
    return {change.note.key: change.alert for change in compare(folder.project, "main").changes}


@pytest.mark.parametrize(
    ("old", "new", "alert"),
    [
        ("> 5", "< 5", "decision rewritten"),
        ("> 5", "> -5", "decision rewritten"),
        ("- [ ]", "- [x]", "decision rewritten"),
        ("a.test", "b.test", "decision rewritten"),
        ("Retry if", "~~Retry~~ if", "decision rewritten"),
        ("Always retry", "Never retry", "decision rewritten"),
        ("tags:", "guards: [{forbid_file: a.lock}]\ntags:", "decision rewritten"),
        ("status: active", "status: draft", "decision reversed"),
        ("waits are", "waits\nare", None),
        ("- [ ]", "* [ ]", None),
        ("*[the guide](https://a.test)*", "_[the guide](https://a.test)_", None),
        ("says.", "says. %%Ask again in May.%%", None),
        ("[test]", "[test, more]", None),
        ("## Problem", "More context.\n## Problem", None),
    ],
)
def test_a_decision_has_an_alert_if_it_says_something_else(decided, old, new, alert):
    decided.write(PATH, decided.read(PATH).replace(old, new))
    assert alerts(decided) == {KEY: alert}


def test_a_decision_that_moves_to_another_layer_has_an_alert(decided):
    decided.run("refine", "move", KEY, "knowledge/retry")
    assert alerts(decided) == {"knowledge/retry": "decision moved"}


def test_a_draft_retires_a_maxim_only_once_it_is_promoted(repo):
    fields = {"supersedes": "[maxims/simple]", "status": "draft"}
    repo.note("maxims/clever", short_term=True, **fields)
    assert alerts(repo) == {"maxims/clever": None}

    repo.git("branch", "--force", "main", repo.commit())
    repo.run("refine", "promote", "clever")
    assert alerts(repo) == {"maxims/clever": "maxim changed"}


@pytest.fixture
def renamed(repo):
    """A rename that rewrites links of every form, in a maxim and in a decision's verdict."""
    repo.write(".pensieve/knowledge/cache/flow.png", b"\x89PNG\0")
    links = "[[cache]], [it](../knowledge/cache/content.md) ![](../knowledge/cache/flow.png)"
    repo.note("maxims/simple", links, see='"[[knowledge/cache]]"')
    repo.note(KEY, BODY.replace("Retry if", "Retry [[knowledge/cache|it]] if"))
    repo.note("knowledge/newer", supersedes="[knowledge/cache]")
    repo.git("branch", "--force", "main", repo.commit())
    repo.run("refine", "move", "cache", "store")
    return repo


def test_links_that_follow_a_rename_are_folded_under_it(renamed):
    comparison = compare(renamed.project, "main")

    assert not any(change.alert for change in comparison.changes)
    assert [change.note.key for change in comparison.own_changes] == ["knowledge/store"]
    assert len(comparison.followers["knowledge/store"]) == 4
    for rendered in (render_text(comparison), render_comment(comparison)):
        assert "1 renamed" in rendered
        assert "edited" not in rendered.lower()
        assert "links follow in" in rendered


def test_an_edit_cannot_hide_among_the_links_that_follow_a_rename(renamed):
    renamed.write(PATH, renamed.read(PATH).replace("[[knowledge/store|it]]", "[[simple|it]]"))
    maxim = ".pensieve/maxims/simple.md"
    renamed.write(maxim, renamed.read(maxim).replace("]], ", "]], not "))

    found = alerts(renamed)

    assert (found[KEY], found["maxims/simple"]) == ("decision rewritten", "maxim changed")


@pytest.mark.parametrize("id_", ["content", "todo"])
def test_an_id_from_a_template_makes_no_rename(repo, id_):
    gone = repo.note("knowledge/tokens", "Tokens last an hour.", id=id_)
    base = repo.commit()
    shutil.rmtree(gone.parent)
    repo.note("knowledge/fonts", "The site loads no font.", id=id_)

    assert [each.kind for each in compare(repo.project, base).changes] == ["removed", "added"]


@pytest.mark.parametrize(("kept", "id_"), [(12, None), (2, "content")])
def test_a_move_with_a_deep_cut_is_one_change(repo, kept, id_):
    lines = [f"Step w{n} needs x{n}." for n in range(60)]
    gone = repo.note("knowledge/tokens", "\n".join(lines), id=id_)
    base = repo.commit()
    shutil.rmtree(gone.parent)
    repo.note("knowledge/sessions", "\n".join(lines[:kept]), id=id_)

    [change] = compare(repo.project, base).changes
    assert (change.kind, change.old_key) == ("renamed", "knowledge/tokens")


def test_a_broken_link_comes_before_routine_edits(repo):
    repo.note("knowledge/cache", "A routine edit.")
    repo.note("knowledge/zone", "See [[nowhere]].")
    comparison = compare(repo.project, "main")

    for rendered in (render_text(comparison), render_comment(comparison)):
        notes = rendered[rendered.index("Notes") :]
        assert rendered.index("GRAPH-001") < rendered.index("Notes")
        assert notes.index("knowledge/zone") < notes.index("knowledge/cache")


@pytest.mark.parametrize("withheld_is_short_term", [True, False])
def test_of_two_files_with_one_key_the_published_one_is_named(repo, withheld_is_short_term):
    repo.note("knowledge/twin", "zebra [[simple]]", short_term=withheld_is_short_term, publish="no")
    base = repo.commit()
    published = repo.note("knowledge/twin", short_term=not withheld_is_short_term)

    comment = render_comment(compare(repo.project, base))

    assert f"GRAPH-007** `{published.relative_to(repo.root).as_posix()}:1`" in comment
    assert "## Knowledge: 1 added\n" in comment
    assert comment.count("content.md") == 1
    assert "simple" not in comment


def test_a_long_text_answer_says_what_it_left_out(repo):
    for number in range(30):
        repo.note(f"knowledge/n{number}")
    assert "… and 5 more; the JSON lists all." in render_text(compare(repo.project, "main"))
