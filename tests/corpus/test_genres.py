import pytest

from pensieve_docs.corpus.genres import Genre, genre_of, is_deliverable


def judged(folder, path, text="# A\n\nText.\n", setting=""):
    folder.write(path, text)
    folder.write(".pensieve/config.toml", f'[[include]]\npath = "docs"\n{setting}')
    corpus = folder.corpus()
    note = corpus.note_at(path)
    return genre_of(corpus, note), is_deliverable(corpus, note)


@pytest.mark.parametrize(
    ("path", "genre"),
    [
        ("docs/guide/cache.md", Genre.MANUAL),
        ("docs/explanation.md", Genre.MANUAL),
        ("docs/plans/cache.md", Genre.RECORD),
        ("docs/session-log.md", Genre.RECORD),
        ("docs/WORKLOG.md", Genre.RECORD),
        ("docs/audit-log.md", Genre.MANUAL),
        ("docs/network-log.md", Genre.MANUAL),
        ("docs/CACHE_PLAN.md", Genre.RECORD),
        ("docs/specs/cache.md", Genre.RECORD),
        ("docs/blog/hello.md", Genre.RECORD),
        ("docs/2026-02-03-coverage.md", Genre.RECORD),
        ("docs/solutions/2026-02-03-slow-query-plan.md", Genre.LESSON),
        ("docs/adr/0007-kafka.md", Genre.LESSON),
        ("docs/contributing/testing.md", Genre.LESSON),
        ("docs/pkg/AGENTS.md", Genre.LESSON),
    ],
)
def test_a_document_is_judged_by_where_it_lies(folder, path, genre):
    assert judged(folder, path) == (genre, genre is Genre.LESSON)


def test_a_heading_makes_a_lesson_of_a_manual_and_not_of_a_plan(folder):
    text = "# Cache\n\n## Known pitfalls\n\nText.\n"
    assert judged(folder, "docs/cache.md", text) == (Genre.LESSON, True)
    assert judged(folder, "docs/plans/cache.md", text) == (Genre.RECORD, False)


@pytest.mark.parametrize(
    "text",
    ["# Cache\n\n## Acceptance Criteria\n\n## Root cause\n", "---\nassignee: []\n---\n# Cache\n"],
)
def test_a_ticket_is_a_record_wherever_it_lies_but_a_decision_is_no_ticket(folder, text):
    assert judged(folder, "docs/work/cache.md", text) == (Genre.RECORD, False)
    assert judged(folder, "docs/adr/0001-cache.md", text) == (Genre.LESSON, True)


def test_a_review_is_a_record_only_if_it_gives_its_date(folder):
    dated = "\n\n**Date:** 2026-02-19\n\nText.\n"
    assert judged(folder, "docs/a.md", f"# Cache review{dated}")[0] is Genre.RECORD
    assert judged(folder, "docs/a.md", "# Code review\n\nText.\n")[0] is Genre.MANUAL
    assert judged(folder, "docs/a.md", f"# Cache{dated}")[0] is Genre.MANUAL


def test_deliver_overrides_the_judgement_and_a_document_overrides_its_table(folder):
    assert judged(folder, "docs/plans/a.md", setting="deliver = true") == (Genre.LESSON, True)
    assert judged(folder, "docs/adr/0001-a.md", setting="deliver = false") == (Genre.LESSON, False)
    opted_in, opted_out = "---\ndeliver: true\n---\n# A\n", "---\ndeliver: False\n---\n# A\n"
    assert judged(folder, "docs/b.md", opted_in, "deliver = false") == (Genre.LESSON, True)
    assert judged(folder, "docs/c.md", opted_out, "deliver = true") == (Genre.MANUAL, False)
