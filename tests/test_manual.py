"""The manual's commands run, its links lead somewhere, and its generated parts are current."""

import os
import re
import shutil
import sys
import sysconfig

import pytest

import pensieve_docs
from pensieve_docs.corpus.markdown import Document
from tests.support import REPOSITORY

PAGES = [*REPOSITORY.glob("*.md"), *(REPOSITORY / "docs").rglob("*.md")]


def read(path):
    return (REPOSITORY / path).read_text("utf-8")


def run_commands(folder, text):
    """Runs the `sh` blocks as one script. Installing and serving have tests of their own."""
    script = "\n".join(re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S))
    script = re.sub(r"(?m)^(pensieve serve|pip install).*", "", script)
    path = {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    return folder.call("bash", "-eu", "-o", "pipefail", "-c", script, env=path).stdout


def test_the_readmes_first_screen(folder):
    folder.write("docs/adr/0001-first.md", "# 1. First\n\n## Status\n\nAccepted\n")
    output = run_commands(folder, read("README.md").partition("## Work on")[0])
    assert "## Login tokens expire" in output
    assert "PASS:" in folder.run("doctor").stdout
    assert len(folder.corpus().notes) == 12


def without_dates_and_commits(text):
    return re.sub(r"\d{4}-\d\d-\d\d|since [0-9a-f]{7,}", "", text)


def test_the_tutorial_prints_what_it_and_the_readme_show(folder):
    tutorial = read("docs/tutorial.md")
    output = without_dates_and_commits(run_commands(folder, tutorial))
    for shown in re.findall(r"^```text\n(.*?)^```", tutorial + read("README.md"), re.M | re.S):
        assert without_dates_and_commits(shown) in output


def test_ci_runs_the_readmes_test_command():
    assert re.search(r"^python3 .* -s tests$", read("README.md"), re.M)[0] in read(".ci/run")


def test_the_generated_parts_are_current(folder):
    # In a process of its own, because click keeps the help option that it first made.
    copy = shutil.copytree(REPOSITORY / "docs", folder.root / "docs")
    folder.call(sys.executable, copy / "generate.py")
    for page in (copy / "reference").iterdir():
        assert read(page) == read(f"docs/reference/{page.name}"), "Run `nox -s docs`."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for link in Document(read(page)).links:
        target = page.parent / link.target if link.target else page
        assert target.exists(), link
        if link.fragment:
            assert link.fragment in [each.anchor for each in Document(read(target)).headings]


def test_the_public_names_are_documented():
    from pensieve_docs import evolve

    for module, page in [(pensieve_docs, "python.md"), (evolve, "tasks.md")]:
        for name in module.__all__:
            assert getattr(module, name)
            assert re.search(rf"[`.]{name}\b", read(f"docs/reference/{page}"))


def test_each_command_has_an_example():
    sections = re.split(r"^#+ (?=pensieve)", read("docs/reference/commands.md"), flags=re.M)[1:]
    assert len(sections) > 50
    for name, _, text in (section.partition("\n") for section in sections):
        assert name in text.partition("Examples:")[2]


@pytest.mark.parametrize(("typed", "word"), [("sel", "self-improve"), ("refine pro", "promote")])
def test_shell_completion(folder, typed, word):
    words = {"COMP_WORDS": f"pensieve {typed}", "COMP_CWORD": str(len(typed.split()))}
    result = folder.run(env={"_PENSIEVE_COMPLETE": "bash_complete"} | words)
    assert result.stdout == f"plain,{word}\n"
