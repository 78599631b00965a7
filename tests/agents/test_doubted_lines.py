"""The edit hook's advice on paragraphs whose words an edit takes out of the code."""

import pytest

SAYS = "The gateway listens on port 8421 by default."
CODE = "DEFAULT_PORT = 8421\nWORKERS = 2\n"
NOTE = ".pensieve/knowledge/gateway/content.md"


@pytest.fixture(autouse=True)
def gateway(folder):
    folder.write("src/gateway.py", CODE)
    folder.write("tests/test_gateway.py", CODE)
    folder.note("knowledge/gateway", SAYS)
    folder.commit()


def test_a_changed_default_brings_its_paragraph_once(agent):
    assert agent.edits("src/gateway.py", CODE.replace("= 2", "= 3")) is None
    assert agent.edits("src/gateway.py", CODE.replace("8421", "9533")) == (
        f'src/gateway.py:1 no longer has "8421". Check whether {NOTE}:9 still holds:\n> {SAYS}'
    )
    assert agent.edits("src/gateway.py", CODE.replace("8421", "9534")) is None


def test_an_edit_of_a_test_or_a_move_brings_nothing(agent):
    assert agent.edits("tests/test_gateway.py", CODE.replace("8421", "9533")) is None
    assert agent.edits("src/settings.py", "DEFAULT_PORT = 8421\n") is None
    assert agent.edits("src/gateway.py", "WORKERS = 2\n") is None


def test_a_paragraph_that_was_corrected_first_is_left_alone(folder, agent):
    folder.note("knowledge/gateway", "The gateway's default port is 9533, and 8421 for admins.")
    assert agent.edits("src/gateway.py", CODE.replace("8421", "9533")) is None


def test_at_most_three_paragraphs(folder, agent):
    folder.note("knowledge/gateway", "\n".join(f"- {SAYS}" for _ in range(5)))
    folder.commit()
    assert agent.edits("src/gateway.py", CODE.replace("8421", "9533")).count(SAYS) == 3
    assert agent.edits("src/gateway.py", CODE.replace("8421", "9534")) is None
