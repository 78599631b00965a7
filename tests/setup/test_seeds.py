"""The commands that the seeds and the routing block give to agents are run here as written."""

import re
import shlex

import pytest
from click.testing import CliRunner

from pensieve_docs.cli.root import pensieve
from pensieve_docs.corpus import seeds
from pensieve_docs.doctor import examine
from pensieve_docs.schema import SCHEMA
from tests.support import as_typed_here

COMMAND = re.compile(r"`(?:([^`\n|]+) \| )?pensieve (?!task`)([^`\n]+)`")
PIPELINES = [key for key in SCHEMA.seeds.critical if key.startswith("pipelines/")]
CAPTURE = re.search(r"```json\n(.+)", seeds.template("pipelines/run-when-committing"))[1]


def call(folder, line):
    result = CliRunner().invoke(pensieve, ["-C", str(folder.root), *shlex.split(line)])
    assert result.exit_code == 0, f"{line}\n{result.output}"


def follow(folder, text):
    commands = COMMAND.findall(text)
    for feeder, line in commands:
        if line.endswith(" -"):
            stdin = folder.call(*shlex.split(feeder)).stdout if feeder else CAPTURE
            folder.run(*shlex.split(line), stdin=stdin)
        else:
            call(folder, line)
    return [line for _, line in commands]


@pytest.fixture
def working(folder):
    """A project with a staged change."""
    call(folder, "init")
    folder.commit()
    folder.write("app.py", "print('hello')\n")
    folder.git("add", "app.py")
    return folder


@pytest.mark.parametrize("key", PIPELINES)
def test_a_pipeline_can_be_followed(working, key):
    blueprint, _, fallback = seeds.template(key).partition("## Failure Fallback")

    lines = follow(working, blueprint)

    assert lines[0] == f"task begin RUN --type {key.partition('run-when-')[2]}"
    assert "task commit RUN" in lines
    assert sum(note.short_term for note in working.corpus().files) == 1
    assert examine(working.corpus()).status == "PASS"
    for _, line in COMMAND.findall(fallback):
        call(working, lines[0])
        call(working, line)


def test_the_round_of_verifying_can_be_followed(working):
    working.write("app.py", "def say_hello(): pass\n")
    working.note("knowledge/hello", "`say_hello` greets.")
    working.commit()
    working.write("app.py", "")
    text = seeds.template("pipelines/run-when-verifying-notes").partition("## Failure Fallback")[0]

    lines = follow(working, text.replace("KEY", "knowledge/hello"))

    assert "refine verify" in lines
    assert working.corpus().notes["knowledge/hello"].listed("kept") == ("say_hello",)


def test_a_project_is_not_asked_for_the_optional_pipeline(working):
    (working.root / ".pensieve/pipelines/run-when-verifying-notes.md").unlink()
    call(working, "sync-instructions")
    assert not examine(working.corpus()).findings


def test_the_routing_block_can_be_followed(working):
    lines = follow(working, as_typed_here(working.read("AGENTS.md")))
    assert [line.split()[0] for line in lines] == ["recall", "check", "self-improve"]


def test_any_maxim_can_be_deleted(working):
    for file in (working.root / ".pensieve/maxims").iterdir():
        file.unlink()
    assert not examine(working.corpus()).findings
