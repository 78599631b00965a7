"""Whether a note is reviewed, superseded, current or binding, and what follows from that."""

import pytest

from pensieve_docs.corpus.standing import is_reviewed
from tests.support import DECISION_SECTIONS


def standing_of(folder, key):
    corpus = folder.corpus()
    note, standing = corpus.notes[key], corpus.standing
    answers = {
        "reviewed": is_reviewed(note),
        "superseded": standing.is_superseded(note),
        "current": standing.is_current(note),
        "binding": standing.is_binding(note),
    }
    return {name for name, answer in answers.items() if answer}


@pytest.mark.parametrize(
    ("status", "short_term", "expected"),
    [
        ("active", False, {"reviewed", "current", "binding"}),
        ("active", True, {"current"}),
        ("draft", False, {"current"}),
        ("archived", False, {"reviewed"}),
        (None, False, {"reviewed", "current"}),
    ],
)
def test_a_note_alone(folder, status, short_term, expected):
    folder.note("maxims/a", status=status, short_term=short_term)
    assert standing_of(folder, "maxims/a") == expected


def test_a_draft_retires_a_maxim_only_once_it_is_promoted(folder):
    folder.note("maxims/old")
    folder.note("maxims/new", status="draft", short_term=True, supersedes="[maxims/old]")
    corpus = folder.corpus()
    old, new = corpus.notes["maxims/old"], corpus.notes["maxims/new"]
    assert "binding" in standing_of(folder, "maxims/old")
    assert list(corpus.standing.claimants(old)) == [new]
    assert list(corpus.standing.claimed_by(new)) == [old]
    assert not corpus.standing.claimed_by(old)

    folder.run("refine", "promote", "maxims/new")
    assert standing_of(folder, "maxims/old") == {"reviewed", "superseded"}


@pytest.mark.parametrize(("last", "is_revived"), [("active", False), ("draft", True)])
def test_archiving_the_middle_of_a_chain_does_not_revive_its_start(folder, last, is_revived):
    folder.note("maxims/a")
    folder.note("maxims/b", status="archived", supersedes="[a]")
    folder.note("maxims/c", status=last, supersedes="[b]")
    assert ("current" in standing_of(folder, "maxims/a")) == is_revived


def test_a_draft_in_the_middle_of_a_chain_retires_nothing(folder):
    folder.note("maxims/a")
    folder.note("maxims/b", status="draft", supersedes="[a]")
    folder.note("maxims/c", supersedes="[b]")
    assert "binding" in standing_of(folder, "maxims/a")


def test_claims_that_lead_nowhere_retire_nothing(folder):
    folder.note("decisions/a", supersedes="[a, nowhere, twin]")
    folder.note("maxims/twin", id="one")
    folder.note("knowledge/twin", id="two")
    folder.note("maxims/x", status="archived", supersedes="[y, maxims/twin]")
    folder.note("maxims/y", status="archived", supersedes="[x]")
    for key in ("decisions/a", "maxims/twin", "knowledge/twin"):
        assert "binding" in standing_of(folder, key)


def test_a_superseded_pipeline_is_not_routed(folder):
    folder.note("pipelines/run-when-old", "[[run-when-new]]")
    folder.note("pipelines/run-when-new", "[[run-when-old]]", supersedes="[run-when-old]")
    folder.run("sync-instructions", "--target", "claude")
    assert "run-when-new.md" in folder.read("CLAUDE.md")
    assert "run-when-old" not in folder.read("CLAUDE.md")


@pytest.mark.parametrize(("status", "fails"), [("active", True), ("archived", False)])
def test_an_archived_decision_needs_no_link(folder, status, fails):
    folder.note("decisions/2026-01-01-a", DECISION_SECTIONS, status=status)
    findings = folder.json("doctor", code=None)["findings"]
    assert ("GRAPH-002" in [finding["code"] for finding in findings]) == fails
