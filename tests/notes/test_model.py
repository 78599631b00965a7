"""Any sequence of tools, crashes, edits, undos and git commands leaves the notes that a
dictionary predicts. PENSIEVE_TEST_EXAMPLES sets how many sequences are tried."""

import itertools
import os
import re
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from pensieve_docs import store
from pensieve_docs.store import disk
from pensieve_docs.tools import refine
from pensieve_docs.tools.admin.undo import UndoConflictError, undo
from tests.notes.helpers import capture, fact, note, run
from tests.store.faults import kept, killed, needs_fork, recover
from tests.support import Folder

pytestmark = needs_fork

EXAMPLES = int(os.environ.get("PENSIEVE_TEST_EXAMPLES", "6"))
PICK = st.integers(0, 9)
OTHER_BRANCH = {"main": "feat", "feat": "main"}


class Crash(NamedTuple):
    call: int  # The system call before which the tool is killed.
    recovered_elsewhere: bool  # What it left is committed, and the other branch is checked out.


CRASH = st.none() | st.builds(Crash, st.integers(0, 30), st.booleans())


class Modelled(NamedTuple):
    short_term: bool
    status: str
    facts: tuple[str, ...]
    links: frozenset[str]


class Standing(NamedTuple):
    """A change that can be undone, as the old and new value of all that it changed."""

    branch: str
    notes: dict
    files: dict


def differences(before, after):
    pairs = {name: (before.get(name), after.get(name)) for name in before | after}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def reverted(now, changed):
    old = now | {name: before for name, (before, _) in changed.items()}
    return {name: value for name, value in old.items() if value is not None}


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
        self.folder.commit()
        self.folder.write(".git/info/exclude", "*.tmp\n")
        self.folder.git("branch", "feat")
        self.folder.commit()  # With each switch, the branch that is left gains a commit too.
        self.branch = "main"
        self.numbers = itertools.count()
        self.model, self.model_elsewhere = {}, {}
        self.standing = []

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

    def files(self):
        """Less state.md, which an undo regenerates, and the temporary files of a killed write."""
        ours = self.folder.snapshot().items()
        return {path: data for path, data in ours if not path.endswith(("state.md", ".tmp"))}

    def happens(self, action, crash):
        """Whether the change stands. If it does not, every byte is as it was."""
        files = self.files()
        if crash is None:
            action()
        elif killed(crash.call, action):
            if crash.recovered_elsewhere:
                self.recover_elsewhere()
            recover(self.folder)
        assert not list(self.folder.root.glob(".pensieve/[!.]*/**/*.tmp"))
        return self.files() != files

    def recover_elsewhere(self):
        was_interrupted = store.recovery.pending_transaction(self.folder.project)
        self.switch_branch()
        files = self.files()
        recover(self.folder)
        assert self.files() == files
        self.switch_branch()
        if was_interrupted:
            with suppress(UndoConflictError):  # It had written nothing.
                undo(self.folder.project, was_interrupted.id)

    def attempt(self, action, expected, crash):
        files = self.files()
        if self.happens(action, crash):
            changed = differences(self.model, expected), differences(files, self.files())
            self.standing.append(Standing(self.branch, *changed))
            self.model = expected

    def can_undo(self):
        last, files = self.standing[-1], self.files()
        untouched = all(files.get(path) == after for path, (_, after) in last.files.items())
        return untouched and last.branch == self.branch

    def undo_is_refused(self):
        files = self.folder.snapshot()
        with pytest.raises(UndoConflictError):
            undo(self.folder.project)
        assert self.folder.snapshot() == files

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

    @precondition(lambda self: self.standing)
    @rule(crash=CRASH)
    def undo(self, crash):
        files = self.files()
        if not self.can_undo():
            self.undo_is_refused()
        elif self.happens(partial(undo, self.folder.project), crash):
            last = self.standing.pop()
            self.model = reverted(self.model, last.notes)
            assert self.files() == reverted(files, last.files)

    @rule()
    def switch_branch(self):
        self.folder.commit()
        self.branch = OTHER_BRANCH[self.branch]
        self.folder.git("checkout", self.branch)
        self.model, self.model_elsewhere = self.model_elsewhere, self.model

    @with_notes(1)
    @rule(everything=st.booleans())
    def stash_and_pop(self, everything):
        self.folder.git("stash", "--all" if everything else "--include-untracked")
        if not everything and self.standing and not self.can_undo():
            self.undo_is_refused()
        if self.folder.git("stash", "list"):
            self.folder.git("stash", "pop")

    @with_notes(1)
    @rule(index=PICK)
    def save_in_an_editor(self, index):
        key, line = self.pick(index), f"fact {next(self.numbers)}"
        path = note(self.folder, key).path
        self.folder.write(path, f"{self.folder.read(path)}\n{line}\n")
        facts = (*self.model[key].facts, line)
        self.model = self.model | {key: self.model[key]._replace(facts=facts)}

    @with_notes(1)
    @rule(index=PICK)
    def save_just_before_the_rename(self, index):
        file = self.folder.root / note(self.folder, self.pick(index)).path
        saved, exchange = b"saved %d" % next(self.numbers), disk._exchange

        def save_and_exchange(staged, target):
            if target == file:
                file.write_bytes(saved)
            return exchange(staged, target)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(disk, "_exchange", save_and_exchange)
            self.append(index, None)
        assert saved in kept(self.folder)

    @invariant()
    def the_files_agree_with_the_model(self):
        assert self.actual() == self.model


TestTools = Tools.TestCase
TestTools.settings = settings(max_examples=EXAMPLES, stateful_step_count=25)
