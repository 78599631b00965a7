import pytest

from pensieve_docs.corpus.conclusion import conclusion_of
from tests.site.reading import Published


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("# T\n\n> Keep\n> it small.\n\n## Summary\nLonger.", "Keep it small."),
        ("## Decision\nLater.\n## 一句话结论\n<!-- one line -->\n\n> 不用缓存。", "不用缓存。"),
        ("## Context\nWhy.\n\n## Decision Outcome\n\nChosen: SQLite.\n\nMore.", "Chosen: SQLite."),
        ("# T\n\n- Status: accepted\n- Date: 2026-01-01\n\nWe map by hand.", "We map by hand."),
        ("| | |\n|---|---|\n| Date | today |\n\n## What\n\nOne queue.", "One queue."),
        (
            "[//]: # (aside)\n\n![Logo](a.png)\n\n```\nx\n```\n\nBased on: [[b]]\n\nOne queue.",
            "One queue.",
        ),
        ("", "a"),
    ],
)
def test_what_a_note_concludes(folder, body, expected):
    folder.note("knowledge/a", body)
    corpus = folder.corpus()
    note = corpus.notes["knowledge/a"]
    assert conclusion_of(note, corpus.body(note)) == expected


def test_the_site_gives_the_same_conclusion(folder):
    body = "# A\n\n> Use *one* queue, as [[b]] says.\n\n## Summary\nLonger."
    folder.note("knowledge/a", body, description="About queues")
    folder.note("knowledge/b", title="Bee")
    assert "a.md): Use one queue, as Bee says.\n" in Published.of(folder).read("llms.txt")
