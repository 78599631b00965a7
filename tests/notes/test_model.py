"""Any sequence of tools, crashes and undos leaves the notes that a dictionary predicts."""

import itertools
import re
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from pensieve_docs.tools import refine
from pensieve_docs.tools.undo import undo
from tests.notes.helpers import capture, fact, run
from tests.store.faults import killed, needs_fork, recover
from tests.support import Folder

pytestmark = needs_fork

PICK = st.integers(0, 9)
CRASH = st.none() | st.integers(0, 24)  # The system call before which the tool is killed.


class Modelled(NamedTuple):
    short_term: bool
    status: str
    facts: tuple[str, ...]
    links: frozenset[str]


def redirected(model, old, new):
    return {
        key: note._replace(links=frozenset(new if link == old else link for link in note.links))
        for key, note in model.items()
    }


def with_notes(count):
    return precondition(lambda self: len(self.model) >= count)


class Tools(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.directory = tempfile.TemporaryDirectory()
        self.folder = Folder(Path(self.directory.name))
        self.folder.write(".pensieve/knowledge/.gitkeep", "")
        self.numbers = itertools.count()
        self.model = {}
        self.past = []  # The model and the files before each change that still stands.

    def teardown(self):
        self.directory.cleanup()

    def pick(self, index):
        return sorted(self.model)[index % len(self.model)]

    def actual(self):
        corpus = self.folder.corpus()
        return {
            note.key: Modelled(
                note.short_term,
                note.status,
                tuple(re.findall(r"fact \d+", corpus.body(note))),
                frozenset(link.target for link in note.links),
            )
            for note in corpus.files
        }

    def happens(self, action, crash):
        """Whether the change stands. If it does not, every byte is as it was."""
        files = self.folder.snapshot()
        if crash is None:
            action()
        elif killed(crash, action):
            recover(self.folder)
            return self.folder.snapshot() != files
        return True

    def attempt(self, action, expected, crash):
        before = self.model, self.folder.snapshot()
        if self.happens(action, crash) and expected != self.model:
            self.past.append(before)
            self.model = expected

    @rule(link=st.none() | PICK, crash=CRASH, retry=st.booleans())
    def capture(self, link, crash, retry):
        number = next(self.numbers)
        links = [self.pick(link)] if link is not None and self.model else []
        request = fact("Same title", f"fact {number}", name=f"n{number}", related=links)
        note = Modelled(True, "draft", (f"fact {number}",), frozenset(links))
        expected = self.model | {f"knowledge/n{number}": note}
        self.attempt(partial(capture, self.folder, request), expected, crash)
        if retry:
            self.attempt(partial(capture, self.folder, request), expected, None)

    @with_notes(1)
    @rule(index=PICK, crash=CRASH)
    def append(self, index, crash):
        key, line = self.pick(index), f"fact {next(self.numbers)}"
        note = self.model[key]._replace(facts=(*self.model[key].facts, line))
        action = partial(capture, self.folder, {"update": key, "append": line})
        self.attempt(action, self.model | {key: note}, crash)

    @with_notes(1)
    @rule(index=PICK, crash=CRASH, promotes=st.booleans())
    def promote_or_archive(self, index, crash, promotes):
        key = self.pick(index)
        fields = {"short_term": False, "status": "active"} if promotes else {"status": "archived"}
        action = partial(run, self.folder, refine.promote if promotes else refine.archive, [key])
        self.attempt(action, self.model | {key: self.model[key]._replace(**fields)}, crash)

    @with_notes(1)
    @rule(index=PICK, layer=st.sampled_from(["maxims", "knowledge"]), crash=CRASH)
    def move(self, index, layer, crash):
        key, new = self.pick(index), f"{layer}/n{next(self.numbers)}"
        expected = redirected(self.model, key, new)
        expected[new] = expected.pop(key)
        self.attempt(partial(run, self.folder, refine.move, key, new), expected, crash)

    @with_notes(2)
    @rule(index=PICK, crash=CRASH)
    def merge(self, index, crash):
        key, into = self.pick(index), self.pick(index + 1)
        expected = redirected(self.model, key, into)
        source, target = expected.pop(key), expected[into]
        expected[into] = target._replace(
            facts=target.facts + source.facts, links=target.links | source.links
        )
        self.attempt(partial(run, self.folder, refine.merge, [key], into), expected, crash)

    @with_notes(2)
    @rule(index=PICK, crash=CRASH)
    def delete(self, index, crash):
        key = self.pick(index)
        expected = {other: note for other, note in self.model.items() if other != key}
        action = partial(run, self.folder, refine.delete, [key], confirmed=True)
        self.attempt(action, expected, crash)

    @precondition(lambda self: self.past)
    @rule(crash=CRASH)
    def undo(self, crash):
        if self.happens(partial(undo, self.folder.project), crash):
            self.model, files = self.past.pop()
            assert self.folder.snapshot() == files

    @invariant()
    def the_files_agree_with_the_model(self):
        assert self.actual() == self.model


TestTools = Tools.TestCase
TestTools.settings = settings(max_examples=6, stateful_step_count=25)
