"""Which documents the hooks quote, and which of their words."""

from itertools import product

import pytest

from tests.agents.test_delivery import keys

LEDGER = "def post_entry(ledger_id):\n    settle_batch()\n"
SOLUTION = """# Entries were posted twice

## Problem

Customers of `src/ledger.py` saw each entry twice after a restart of the worker.

## Solution

Write the batch's number before its entries, so that a restart skips it.

## Prevention

- Keep the dashboards tidy, since people read them.
- Never call `settle_batch` outside the lock.
"""


@pytest.fixture(autouse=True)
def books(folder):
    folder.write("src/ledger.py", LEDGER)
    folder.write("src/other.py", "")
    folder.write(".pensieve/config.toml", '[[include]]\npath = "docs"\n')


def told_of(folder, agent, documents, path="src/ledger.py"):
    for name, text in documents.items():
        folder.write(f"docs/{name}", text)
    folder.commit()
    return agent.reads(path)


def test_the_title_the_fix_and_the_rule_are_quoted_and_not_the_problem(folder, agent):
    assert told_of(folder, agent, {"solutions/twice.md": SOLUTION}).split("\n")[1:-1] == [
        "knowledge/docs/solutions/twice",
        "> Entries were posted twice",
        "> Write the batch's number before its entries, so that a restart skips it.",
        "> Line 14: Never call `settle_batch` outside the lock.",
    ]


def test_plans_and_manuals_are_not_quoted_for_a_file_or_a_prompt(folder, agent):
    manual = SOLUTION.replace("Prevention", "Usage")
    assert told_of(folder, agent, {"plans/twice.md": SOLUTION, "twice.md": manual}) is None
    prompt = "customers saw each entry posted twice after a restart of the worker"
    assert agent.told("UserPromptSubmit", prompt=prompt) is None


def test_a_note_that_opts_out_is_still_recalled(folder, agent):
    folder.note("knowledge/quiet", "Zebra entries.", sources="[src/ledger.py]", deliver="false")
    assert told_of(folder, agent, {}) is None
    assert "knowledge/quiet" in folder.run("recall", "zebra").stdout


def test_of_a_manual_only_the_warnings_count(folder, agent):
    text = "# Guide\n\nStart in `src/other.py`.\n\n## Gotchas\n\nCaches lag.\n\n"
    text += "`src/ledger.py` rounds towards zero.\n"
    assert told_of(folder, agent, {"guide.md": text}).split("\n")[2:-1] == [
        "> Guide",
        "> Line 9: `src/ledger.py` rounds towards zero.",
    ]
    assert agent.but(session_id="two").reads("src/other.py") is None


def test_a_list_of_files_is_no_lesson_about_each(folder, agent):
    folder.write("src/third.py", "")
    body = "- `src/ledger.py`\n- `src/other.py`: never edit by hand\n- `src/third.py`"
    folder.note("knowledge/tour", body)
    assert told_of(folder, agent, {}) is None
    assert keys(agent.reads("src/other.py")) == ["knowledge/tour"]


def test_rare_names_in_common_count_as_a_mention(folder, agent):
    folder.note("knowledge/both", "`post_entry` holds the lock that `settle_batch` needs.")
    folder.note("knowledge/one", "`post_entry` is slow.")
    assert keys(told_of(folder, agent, {})) == ["knowledge/both"]


def test_a_glob_over_much_of_the_code_says_nothing_of_one_file(folder, agent):
    for number in range(12):
        folder.write(f"src/jobs/{number}.py", "")
    folder.note("knowledge/everywhere", "Be brief.", sources="['**/*.py']")
    folder.note("knowledge/top", "Be exact.", sources="['src/*.py']")
    assert keys(told_of(folder, agent, {})) == ["knowledge/top"]


def test_a_bare_name_is_not_delivered_for_a_namesake(folder, agent):
    folder.write("src/dag.py", "def topological_order(): ...\n")
    folder.write("src/cli/dag.py", "print('The command')\n")
    folder.note("knowledge/cycles", "`dag.py` must reject cycles.")
    folder.note("knowledge/rounding", "`ledger.py` must round down.")
    folder.commit()
    (folder.root / "src/dag.py").unlink()
    assert told_of(folder, agent, {}, "src/cli/dag.py") is None
    assert keys(agent.reads("src/ledger.py")) == ["knowledge/rounding"]


def test_a_prompt_brings_the_passage_that_matched(folder, agent):
    body = "## Summary\nThe ledger has quirks.\n## Content\nAmounts are integers.\n\n"
    body += "Leap seconds make the nightly reconciliation skip invoices, so rerun it."
    folder.note("knowledge/quirks", body)
    folder.note("knowledge/other", "Something else.")
    prompt = "the nightly reconciliation skips invoices at leap seconds"
    told = agent.told("UserPromptSubmit", prompt=prompt)
    assert ": Leap seconds make the nightly reconciliation skip invoices, so rerun it.\n" in told
    assert "Amounts" not in told


def test_an_edit_of_an_included_document_reports_only_the_names_that_it_added(folder, agent):
    text = "# Guide\n\nCall `outside_helper()` first, as `src/absent.py` does.\n"
    told_of(folder, agent, {"guide.md": text})
    assert agent.edits("docs/guide.md", f"{text}\nThen wait.\n") is None
    told = agent.edits("docs/guide.md", f"{text}\nThen call `settle_batches()`.\n")
    assert "`settle_batches`" in told
    assert "outside_helper" not in told
    assert "absent" not in told


def test_recall_puts_a_plan_below_a_manual_that_matches_as_well(folder):
    folder.write("docs/plans/a.md", "# Zebra batches\n\nWe will settle zebra batches hourly.\n")
    folder.write("docs/usage.md", "# Zebra batches\n\nThe worker settles each of them at night.\n")
    text = folder.run("recall", "zebra batches").stdout
    assert text.index("knowledge/docs/usage") < text.index("knowledge/docs/plans/a")
    folder.write(".pensieve/config.toml", '[[include]]\npath = "docs"\ndeliver = true\n')
    text = folder.run("recall", "zebra batches").stdout
    assert text.index("knowledge/docs/usage") > text.index("knowledge/docs/plans/a")


def test_the_ending_of_a_placeholder_is_no_name(folder, agent):
    told_of(folder, agent, {"guide.md": "# Guide\n"})
    assert agent.edits("docs/guide.md", "# Guide\n\nEach has `${<book-id>_total}`.\n") is None


def test_a_row_in_a_decision_record_is_no_lesson_about_its_file(folder, agent):
    text = "# Storage\n\n## Decision\n\nUse chunks.\n\n| Part | Like |\n|---|---|\n"
    text += "| Manifest | `src/ledger.py` |\n"
    assert told_of(folder, agent, {"decisions/0001-storage.md": text}) is None


def test_an_item_is_quoted_and_not_the_sentence_that_opens_its_list(folder, agent):
    opening = "Before this ships to any of our customers, each of the following points must be "
    opening += "settled by the team that owns it:\n\n"
    text = SOLUTION.replace("- Keep", f"{opening}- Keep")
    told = told_of(folder, agent, {"solutions/twice.md": text})
    assert "Never call `settle_batch`" in told
    assert "Before this ships" not in told


def test_a_nested_agents_file_speaks_for_its_folder_unless_it_is_loaded(folder, agent):
    folder.write(".pensieve/config.toml", '[[include]]\npath = "billing/AGENTS.md"\n')
    folder.write("CLAUDE.md", "# Project\n")
    folder.write("billing/AGENTS.md", "# Billing\n\nThis is billing.\n\nNever use floats.\n")
    folder.write("billing/deep/tax.py", "")
    assert told_of(folder, agent, {}) is None
    assert "> Never use floats." in agent.reads("billing/deep/tax.py")
    folder.write("billing/CLAUDE.md", "@AGENTS.md\n")
    assert agent.but(session_id="two").reads("billing/deep/tax.py") is None


def test_a_long_prompt_must_share_more_with_a_long_note(folder, agent):
    words = ["".join(letters) + "x" for letters in product("bdgkmnprtv", "aeiou", "bdgkmnprtv")]
    scattered = " ".join(f"{word} filler padding" for word in words)
    folder.note("knowledge/design", scattered)
    for number in range(20):
        folder.note(f"knowledge/other-{number}", f"Something else, number {number}.")
    by_chance = " ".join([*words[:300:10], *(f"z{word}zz" for word in words[:8])])
    assert agent.told("UserPromptSubmit", prompt=by_chance) is None
    on_subject = " ".join(words[:40])
    assert keys(agent.told("UserPromptSubmit", prompt=on_subject)) == ["knowledge/design"]


def test_a_prompt_never_brings_a_rejected_option(folder, agent):
    text = "# Reconciliation\n\n## Considered Options\n\n- Skip invoices at leap seconds.\n\n"
    text += "## Decision\n\nSmear the clock.\n"
    told_of(folder, agent, {"decisions/0001-reconciliation.md": text})
    told = agent.told(
        "UserPromptSubmit", prompt="make reconciliation skip invoices at leap seconds"
    )
    assert "> Smear the clock." in told
    assert "Skip invoices" not in told


def test_a_second_note_that_does_not_fit_keeps_its_rule_about_the_file(folder, agent):
    long = "and so it goes on " * 12
    for name in ("first", "second"):
        body = f"# The {name} {long}\n\n> Summary {long}\n\n`src/ledger.py` must be {name} {long}"
        folder.write(f"docs/decisions/0001-{name}-{'x' * 40}.md", body)
    told = told_of(folder, agent, {})
    assert told.count("`src/ledger.py` must be") == 2
    assert told.count("Summary") == 1
