"""Each weight of the ranking has a test here that fails if it changes."""

import random
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing

import pytest

from pensieve_docs.recall import recall
from pensieve_docs.recall.hits import covering_notes, distinct_in_order, read_leaders
from pensieve_docs.recall.index import term_levels
from pensieve_docs.recall.indexer import consult, refresh
from pensieve_docs.recall.library import Library
from pensieve_docs.recall.query import correction, rarity, read_query
from pensieve_docs.recall.rank import page_scores

INDEX = ".pensieve/.state/recall.sqlite"
PADDING = " ".join(f"pad{number}" for number in range(390))  # Makes a note of the usual length.


def with_query(folder, text, ask):
    library = Library(folder.corpus())
    return consult(library, lambda index, _: ask(index, read_query(index, text)))


def hits(folder, text):
    def ask(index, query):
        return distinct_in_order(read_leaders(index, query, page_scores(query), 10))

    return with_query(folder, text, ask)


def order(folder, text):
    return "".join(hit.key[-1] for hit in hits(folder, text))


def told(folder, text):
    return covering_notes(str(folder.project.state_root), text)


def test_the_title_beats_a_heading_which_beats_the_text(folder):
    folder.note("knowledge/a", f"Quokka. {PADDING}", title="First")
    folder.note("knowledge/b", f"## Quokka\n{PADDING}", title="Second")
    folder.note("knowledge/c", PADDING, title="Quokka")
    assert order(folder, "quokka") == "cba"


def test_one_passage_beats_two_and_side_by_side_beats_both(folder):
    folder.note("knowledge/a", "## X\nQuokka pad pad.\n## Y\nWombat pad pad.", title="X1")
    folder.note("knowledge/b", "## X\nQuokka pad wombat.\n## Y\nPad pad pad.", title="X2")
    folder.note("knowledge/c", "## X\nPad quokka wombat.\n## Y\nPad pad pad.")
    assert order(folder, "quokka wombat") == "cba"


def test_levels_rise_with_mentions_and_fall_with_length():
    def levels(length):
        counts = [Counter(term=count, other=length - count) for count in (1, 2, 3, 5)]
        return [term_levels([], [], each)["term"] for each in counts]

    assert (levels(40), levels(400), levels(1600)) == ([5, 6, 6, 6], [2, 4, 5, 6], [0, 1, 2, 3])
    assert term_levels(["a"], ["b"], Counter()) == {"a": 7, "b": 4}


def test_a_word_that_one_note_holds_weighs_the_same_in_any_number_of_notes():
    assert [rarity(1, count) for count in (1, 10, 3000)] == [1, 1, 1]
    assert [round(rarity(count // 2, count), 2) for count in (10, 3000)] == [0.51, 0.09]


def test_the_weights_of_a_query(folder):
    folder.note("knowledge/a", "A daemon: quokka max_age, and a problem.")
    weights = with_query(folder, "quokka max_age deamon problem", lambda _, query: query.weights)
    assert weights == {
        "quokka": 1,
        "maxag": 1,
        "max": 0.5,
        "age": 0.5,
        "daemon": 0.7,
        "problem": 0.4,
    }


def test_scores_and_strengths(folder):
    """If a change moves these, run the quality benchmarks before you accept the new values."""
    text = f"## Burrows\nA quokka eats leaves. 夜间觅食\n## Other\n{PADDING}"
    folder.note("knowledge/a", text, title="Marsupials", tags="[island]")
    folder.note("knowledge/b", "Leaves fall in autumn on Rottnest.", short_term=True)

    found = hits(folder, "which island marsupial burrows, eats leaves, and sleeps? 觅食")

    assert [(hit.key, round(hit.score, 2), round(hit.strength, 2)) for hit in found] == [
        ("knowledge/a", 7.31, 2.59),
        ("knowledge/b", 0.39, 0.05),
    ]


@pytest.mark.parametrize(
    ("lacking", "is_strong", "is_told"),
    [(8, True, True), (9, True, False), (10, True, False), (12, False, False)],
)
def test_words_that_a_note_lacks_weaken_it(folder, lacking, is_strong, is_told):
    folder.note("knowledge/a", "Quokka wombat.")
    text = " ".join(["quokka", "wombat", *(f"other{number}" for number in range(lacking))])
    assert hits(folder, text)[0].is_strong == is_strong
    assert told(folder, text) == (["knowledge/a"] if is_told else [])


def test_one_name_is_answered_when_asked_but_not_volunteered(folder):
    folder.note("knowledge/a", f"A quokka ran. {PADDING}")
    assert hits(folder, "quokka")[0].is_strong
    assert told(folder, "quokka") == []


def test_a_question_about_one_name_is_answered_by_a_note_that_dwells_on_it(folder):
    folder.note("knowledge/a", f"Quokka, quokka, quokka. {PADDING}")
    folder.note("knowledge/b", f"A quokka. {PADDING}", title="Passing")
    found = hits(folder, "why did we decide against a quokka?")
    assert [hit.is_strong for hit in found] == [True, False]


def test_the_hook_is_told_of_current_notes_only_and_never_of_chatter(folder):
    text = "Thanks, it looks right: go on and run the tests. Quokka wombat."
    folder.note("knowledge/a", text)
    folder.note("knowledge/b", "Quokka wombat.", title="Quokka wombat", status="archived")
    assert told(folder, "quokka wombat") is None

    refresh(folder.corpus())

    assert told(folder, "quokka wombat") == ["knowledge/a"]
    assert told(folder, "thanks, now try the tests") == []


def test_common_terms_still_count_for_the_leaders_when_postings_run_out(folder):
    for name in "abc":
        folder.note(f"knowledge/{name}", "Common quokka." if name == "b" else "Common.")
    every, bounded = with_query(
        folder, "common quokka", lambda _, query: (page_scores(query), page_scores(query, 2))
    )
    assert (len(every), bounded) == (3, every[:1])


def test_the_hooks_ranking_imports_nothing_heavy():
    heavy = "{'msgspec', 'click', 'pathlib', 'logging', 'dataclasses', 'pensieve_docs.corpus'}"
    script = (
        "import sys; before = set(sys.modules); import pensieve_docs.recall.hits; "
        f"print((sys.modules.keys() - before) & {heavy})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_an_updated_index_answers_as_a_new_one_does(folder):
    chance = random.Random(1)
    words = ["quokka", "wombat", "numbat", "daemon", "死锁", "max_age"]

    def answers():
        corpus = folder.corpus()
        return [recall(corpus, text).as_json() for text in (" ".join(words), "deamon")]

    for _ in range(30):
        body = " ".join(chance.choices(words, k=chance.randrange(4)))
        status = chance.choice(["active", "active", "draft", "archived"])
        file = folder.note(f"maxims/n{chance.randrange(5)}", body, status=status)
        if chance.random() < 0.2:
            file.unlink()
        updated = answers()
        kept = (folder.root / INDEX).rename(folder.root / "kept")
        assert answers() == updated
        kept.replace(folder.root / INDEX)


def test_a_flipped_bit_anywhere_changes_no_answer(folder):
    folder.note("knowledge/a", "The quokka daemon.")
    folder.note("knowledge/b", "A quokka and a wombat.")
    corpus, question = folder.corpus(), "quokka deamon"
    expected = recall(corpus, question).as_json()
    file = folder.root / INDEX
    sound = file.read_bytes()
    # The header, the schema and what this question reads, and other places at random.
    places = [
        *range(16, 100, 3),
        *range(3900, 4096, 9),
        *random.Random(1).sample(range(len(sound)), 20),
    ]
    for word in (b"quokka", b"daemon", b"knowledge/a", b"note 0", b"count"):
        places += [sound.find(word) + 1, sound.rfind(word) + 1, sound.find(word) + 12]

    for place in places:
        data = bytearray(file.read_bytes())
        data[place] ^= 1 << place % 8
        file.write_bytes(data)
        assert told(folder, question) in (None, ["knowledge/a"])
        assert recall(corpus, question).as_json() == expected


def test_a_refresh_mends_damage_that_only_the_hook_met(folder):
    folder.note("knowledge/a", "Quokka wombat.")
    refresh(folder.corpus())
    with closing(sqlite3.connect(folder.root / INDEX)) as database, database:
        database.execute("DELETE FROM record WHERE name = 'note 0'")
    assert told(folder, "quokka wombat") is None

    refresh(folder.corpus())

    assert told(folder, "quokka wombat") == ["knowledge/a"]


def test_a_rarer_word_in_an_everyday_sentence_is_no_keyword(folder):
    folder.note("knowledge/a", f"Rewind, rewind, rewind. {PADDING}")
    assert not hits(folder, "just rewind the last change")[0].is_strong


def test_the_hook_gives_a_second_note_only_if_it_is_nearly_as_good(folder):
    folder.note("knowledge/a", "Quokka wombat numbat bilby.", title="Zoo")
    folder.note("knowledge/b", "Quokka wombat numbat.", title="Park")
    refresh(folder.corpus())
    assert told(folder, "quokka wombat numbat") == ["knowledge/b", "knowledge/a"]
    assert told(folder, "quokka wombat numbat bilby") == ["knowledge/a"]


def test_a_draft_keeps_its_place_if_what_it_adds_answers_the_question(folder):
    facts = "The scheduler drops a job when its lease expires before the heartbeat."
    folder.note("knowledge/a", facts, title="Leases")
    folder.note("knowledge/b", f"{facts} Cron vanishes.", title="Leases", short_term=True)
    hit = hits(folder, "cron vanishes, job")[0]
    assert (hit.key, hit.is_strong) == ("knowledge/b", True)
    assert told(folder, "cron vanishes, job") == ["knowledge/b"]
    assert [hit.repeated_by for hit in hits(folder, "scheduler lease")] == [["knowledge/b"]]


@pytest.mark.parametrize(
    ("typo", "meant"),
    [("transitor", "transistor"), ("quorr", None), ("queery", "query"), ("quexry", None)],
)
def test_which_slips_are_corrected(typo, meant):
    assert correction(typo, ["transi", "transistor", "query", "quota"]) == meant
