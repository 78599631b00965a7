import pytest

from pensieve_docs.text.contradiction import contradict
from pensieve_docs.tools.shared.similarity import Similarity, duplicate_groups

POOL = (
    "## Summary\nThe connection pool deadlocks when a job opens a second transaction.\n\n"
    "## Content\nEach worker holds one connection until commit, and Postgres grants twenty."
)
RETOLD = "A job that starts a nested transaction waits for a connection, and the pool deadlocks."


def matches(folder, title, body):
    folder.note("knowledge/new", body, title=title, short_term=True)
    corpus = folder.corpus()
    note = corpus.notes["knowledge/new"]
    found = Similarity(corpus, [corpus.body(note)]).duplicates(note, corpus.body(note))
    return [(match.key, match.relation) for match in found]


@pytest.fixture
def known(folder):
    folder.note("knowledge/pool", POOL, title="Connection pool deadlock")
    folder.note("decisions/cache", "## Decision\nDo not use Redis.", title="Cache in the process")
    folder.note("knowledge/fonts", "The licence covers print only.", title="Font licences")
    return folder


def test_a_reworded_note_repeats_the_original(known):
    assert matches(known, "Jobs hang on the pool", RETOLD) == [("knowledge/pool", "repeats")]


def test_a_new_fact_on_the_same_subject_repeats_nothing(known):
    body = "Grafana charts idle sockets from the exporter, sampled every minute."
    assert matches(known, "Connection pool metrics", body) == []


def test_a_reversed_decision_contradicts_the_original(known):
    found = matches(known, "Use Redis for the cache", "Sessions move there.")
    assert found == [("decisions/cache", "contradicts")]


def test_a_retired_note_is_not_repeated(known):
    known.note("knowledge/pool", POOL, title="Connection pool deadlock", status="archived")
    assert matches(known, "Jobs hang on the pool", RETOLD) == []


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ("Tokens expire after 30 minutes", "Tokens expire after 15 minutes", True),
        ("Tokens expire after 30 minutes", "After 30 minutes tokens expire", False),
        ("The parser is thread safe", "The parser isn't thread safe", True),
        ("连接池会自动重连", "连接池不会自动重连", True),
        ("Never use Redis", "Redis drops idle clients", False),
        ("Don't use Redis", "Never use Redis for sessions", False),
        ("Reads are cached on disk", "Reads are cached on disk; writes are not cached", False),
    ],
)
def test_what_counts_as_a_contradiction(ours, theirs, expected):
    assert contradict([ours], [theirs]) == contradict([theirs], [ours]) == expected


def test_duplicates_are_grouped_behind_the_note_to_keep(known):
    known.note("knowledge/again", RETOLD, title="Jobs hang on the pool", short_term=True)
    known.note("knowledge/twice", RETOLD, title="Pool deadlock", short_term=True)
    known.note("knowledge/redis", "Yes.", title="Use Redis for the cache", short_term=True)
    for name, day in (("later", "2026-02-02"), ("sooner", "2026-02-01")):
        known.note(f"knowledge/{name}", "Kerning.", title="Typeface", short_term=True, created=day)
    corpus = known.corpus()

    drafts = [note for note in corpus.files if note.short_term]
    groups = duplicate_groups(corpus, drafts, Similarity(corpus, map(corpus.body, drafts)))

    names = [[note.name for note in group] for group in groups]
    assert names == [["pool", "again", "twice"], ["sooner", "later"]]
