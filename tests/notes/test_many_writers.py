"""Several agents at once in one folder, and in two clones."""

import json
import subprocess
import sys

from pensieve_docs.tools import refine
from tests.notes.helpers import capture, codes, fact, run, started, text
from tests.support import Folder

AGENT = """
import json, sys
from pensieve_docs.corpus import Project
from pensieve_docs.tools import self_improve

for request in json.loads(sys.argv[1]):
    self_improve.run(Project.find(), request)
"""


def at_once(folder, work):
    """A process for each list of requests, and a transaction for each request."""
    commands = [[sys.executable, "-c", AGENT, json.dumps(requests)] for requests in work]
    processes = [subprocess.Popen(command, cwd=folder.root) for command in commands]
    assert [process.wait() for process in processes] == [0] * len(work)


def test_eight_processes_capture_25_notes_each(folder):
    folder.write(".pensieve/knowledge/.gitkeep", "")
    bodies = [[f"Agent {agent} found {n}." for n in range(25)] for agent in range(8)]
    at_once(folder, [[fact(f"Finding {n}", body) for n, body in enumerate(own)] for own in bodies])
    corpus = folder.corpus()
    found = [corpus.body(note).splitlines()[-1] for note in corpus.files]
    assert sorted(found) == sorted(body for own in bodies for body in own)
    assert len({note.id for note in corpus.files}) == 200


def test_eight_processes_append_to_one_note(folder):
    lines = [[f"Line {n} of agent {agent}" for n in range(5)] for agent in range(8)]
    at_once(
        started(folder), [[{"update": "base", "append": line} for line in own] for own in lines]
    )
    kept = text(folder, "knowledge/base").splitlines()
    assert [[line for line in kept if line in own] for own in lines] == lines


def test_two_clones_merge_without_a_conflict(folder, tmp_path):
    started(folder).run("init")
    folder.commit()
    folder.git("clone", ".", tmp_path / "clone")
    clone = Folder(tmp_path / "clone")
    seeds = len(folder.corpus().files)
    for each, finding in ((folder, "Ours."), (clone, "Theirs.")):
        same_titles = [
            fact("缓存", finding),
            fact("Cache", finding, type="decision", related="base"),
        ]
        written = capture(each, [*same_titles, fact(finding), fact("The very same")])
        run(each, refine.promote, [written[0].key])
        each.commit(finding)
    folder.git("pull", "--no-rebase", "--no-edit", clone.root, "main")
    assert len(folder.corpus().notes) == seeds + 7
    assert not codes(folder) & {"IO-002", "GRAPH-007", "FM-206"}
