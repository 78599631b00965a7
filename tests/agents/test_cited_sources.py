"""The hooks say when the code under a note has changed, and ask about an edit inside it."""

import pytest

KEY = "knowledge/retries"
CODE = "def charge():\n    return 1\n\n\ndef refund():\n    return 2\n"
SYMPTOM = "Customers are charged twice when the gateway retries"
MARK = "changed since this note: src/pay.py::charge"
QUESTION = "Does it still hold?"


@pytest.fixture(autouse=True)
def shop(folder):
    folder.write("src/pay.py", CODE)
    folder.note(KEY, "The gateway retries once.", title=SYMPTOM, sources="[src/pay.py::charge]")
    folder.commit()


def test_each_quotation_is_marked_until_the_note_is_kept(folder, agent):
    assert MARK not in agent.reads("src/pay.py")
    folder.write("src/pay.py", CODE.replace("1", "3"))
    assert MARK in agent.but(session_id="before the next index").reads("src/pay.py")
    folder.commit()
    assert MARK in agent.but(session_id="later").reads("src/pay.py")
    assert MARK in agent.but(session_id="asks").told("UserPromptSubmit", prompt=SYMPTOM)
    folder.run("refine", "keep", KEY)
    assert MARK not in agent.but(session_id="last").reads("src/pay.py")


def test_an_edit_inside_the_symbol_asks_once(agent):
    agent.reads("src/pay.py")
    assert agent.edits("src/pay.py", CODE.replace("2", "4")) is None
    told = agent.edits("src/pay.py", CODE.replace("1", "3"))
    assert all(part in told for part in (QUESTION, "src/pay.py::charge", f"refine keep {KEY}"))
    assert agent.edits("src/pay.py", CODE.replace("1", "5")) is None


def test_it_asks_although_the_index_was_built_after_the_edit(agent):
    told = agent.edits("src/pay.py", CODE.replace("1", "3"))
    assert (QUESTION in told, told.count(SYMPTOM)) == (True, 1)


def test_it_does_not_ask_about_what_the_note_has_seen(folder, agent):
    folder.write("src/pay.py", CODE.replace("1", "3"))
    folder.run("refine", "keep", KEY)
    agent.reads("src/pay.py")
    assert agent.edits("src/pay.py", CODE.replace("1", "3").replace("2", "4")) is None


def test_a_symbol_that_is_gone_is_no_question(agent):
    agent.reads("src/pay.py")
    told = agent.edits("src/pay.py", CODE.replace("charge", "bill"))
    assert ("untrue" in told, QUESTION in told) == (True, False)


def test_the_brief_marks_a_maxim(folder, agent):
    folder.note("maxims/once", "Charge once.", sources="[src/pay.py]")
    folder.commit()
    folder.write("src/pay.py", "")
    assert "(maxims/once. Changed since this note: src/pay.py)" in agent.told("SessionStart")
