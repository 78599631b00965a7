"""What an edit of code breaks: a guard, or a line of a note."""

import json
import os
import re
import sys
import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pensieve_docs.agents.hooks import cited_sources
from pensieve_docs.agents.hooks.conversation import Fact
from pensieve_docs.agents.hooks.delivery import CONVERSATION_BUDGET, Delivery
from pensieve_docs.system import utf8
from pensieve_docs.system.roots import Roots
from pensieve_docs.text.budget import and_more, fitting, shortened, tokens

if TYPE_CHECKING:
    from pensieve_docs.corpus import Corpus
    from pensieve_docs.guards.breaches import Breach
    from pensieve_docs.guards.guard import Guard
    from pensieve_docs.staleness import Reason, Scan
    from pensieve_docs.text.lost_phrases import NoteParagraph

_QUOTED_TOKENS = 50  # Of a note's words.
_LAST_LINE_TOKENS = 10  # Kept for saying what was left out.
_USEFUL_TOKENS = 30  # A warning that is cut shorter no longer names its note.
_WORD = re.compile(r"\w+")


def warnings(delivery: Delivery, paths: list[str]) -> str:
    """Describe the guards that the edits break, and the lines of notes that they make untrue."""
    room = delivery.room(CONVERSATION_BUDGET) - _LAST_LINE_TOKENS
    if room < _USEFUL_TOKENS:
        return ""
    delivery.conversation.keep_paths(Fact.EDITED, paths)
    breaches: list[Breach] = []
    suspects = _notes_on_removed_files(delivery, paths)
    for path in paths:
        breaches += _new_breaches(delivery, path)
        suspects |= _notes_on_changed_lines(delivery, path)
    about_guards = list(_describe_breaches(delivery, breaches))
    about_notes, advice = _check_notes(delivery, suspects, _doubted_paragraphs(delivery, paths))
    about_notes += _questions(delivery, paths)
    # The first of each kind goes ahead, so that neither kind can hide the other.
    every = about_guards[:1] + about_notes[:1] + about_guards[1:] + about_notes[1:]
    every += advice  # It takes only the room that is left.
    if not every:
        return ""
    every[0] = shortened(every[0], room - tokens("\n"))  # So that at least one fits.
    shown = fitting(every, room)
    return delivery.spend([*shown, *and_more(len(every) - len(shown))])


def _new_breaches(delivery: Delivery, path: str) -> list["Breach"]:
    """Find the file's breaches that are not in the baseline, not committed, and not yet told."""
    summary = delivery.index.summary
    if not summary.guards:
        return []
    from pensieve_docs.guards.guard import Guard

    guards = [guard for guard in map(Guard._make, summary.guards) if guard.covers(path)]
    data = cited_sources.read_code(delivery.roots, path) if guards else None
    if data is None:
        return []
    from pensieve_docs.guards.breaches import check_file

    untold = []
    for breach in check_file(guards, path, data).breaches:
        is_accepted = [breach.key, breach.subject] in summary.accepted_breaches
        name = f"{breach.key} {breach.subject}"
        if not is_accepted and delivery.conversation.claim(Fact.WARNING, name):
            untold.append(breach)
    return _uncommitted(delivery.roots, guards, untold)


def _uncommitted(roots: Roots, guards: list["Guard"], breaches: list["Breach"]) -> list["Breach"]:
    """Return those of a file's breaches that the last commit lacks."""
    if not breaches:
        return []
    from pathlib import Path

    from pensieve_docs import git
    from pensieve_docs.guards.breaches import added_breaches, check_file

    root, path = Path(roots.root), breaches[0].path
    with git.Objects(root) as objects:
        committed = objects.read(f"HEAD:./{path}", limit=sys.maxsize)
    if committed is None:
        return [] if git.ignored_among(root, [path]) else breaches
    return added_breaches(breaches, check_file(guards, path, committed).breaches)


def _describe_breaches(delivery: Delivery, breaches: list["Breach"]) -> Iterator[str]:
    """Yield one warning for each note, however many lines break it."""
    by_key: dict[str, list[Breach]] = {}
    for breach in breaches:
        by_key.setdefault(breach.key, []).append(breach)
    for key, (first, *others) in by_key.items():
        first = first._replace(guard=first.guard._replace(key=delivery.shown_key(key)))
        more = f" (and {len(others)} more)" if others else ""
        yield (
            f"{delivery.shown_path(first.path)}:{first.line}{more} breaks a guard of "
            f"{first.key}, so the doctor will fail. "
            f"The note says:\n> {shortened(first.guard.message, _QUOTED_TOKENS)}\n{first.fix}"
        )


def _notes_on_removed_files(delivery: Delivery, paths: list[str]) -> set[str]:
    newly_gone = []
    for path in paths:
        exists = os.path.lexists(os.path.join(delivery.roots.root, path))
        if not exists and delivery.conversation.claim(Fact.WARNING, f"{path} is gone"):
            newly_gone.append(path)
    keys: set[str] = set()
    if newly_gone:
        for path in paths:  # All: an index built after a move has its notes under the new name.
            keys |= delivery.index.keys_referring_to(path)
    return keys


def _notes_on_changed_lines(delivery: Delivery, path: str) -> set[str]:
    """Find the notes that name something which this file may no longer hold."""
    watched = delivery.index.watched_lines(path) + _watched_since(delivery, path)
    data = cited_sources.read_code(delivery.roots, path) if watched else None
    if data is None:
        return set()
    text = utf8.text_of(data)
    unindented = "".join(f"\n{line.lstrip()}" for line in text.split("\n")) + "\n"
    gone, suspects = set(), set()
    for starts, keys in watched:
        if not any(f"\n{start}" in unindented for start in starts):
            gone.update(starts)
            suspects.update(keys)
    if not gone:
        return set()
    # A line may change and keep its name. A later edit that takes the name away must be seen too.
    lost_words = set(_WORD.findall(" ".join(gone))).difference(_WORD.findall(text))
    state = zlib.crc32(repr(sorted(gone | lost_words)).encode())
    is_news = delivery.conversation.claim(Fact.WARNING, f"{path} {state}")
    return suspects if is_news else set()


def _watch_again(delivery: Delivery, scan: "Scan") -> None:
    """Watch the files that still hold a name, to catch the last step of a rename."""
    for watched in scan.watched_lines():
        record = json.dumps(watched)
        delivery.conversation.claim(Fact.WATCHED, record, record)


def _watched_since(delivery: Delivery, path: str) -> list[tuple[list[str], list[str]]]:
    records = map(json.loads, delivery.conversation.values(Fact.WATCHED))
    return [(starts, keys) for file, starts, keys in records if file == path]


def _corpus_of(delivery: Delivery, keys: set[str]) -> "Corpus":
    """Load only these notes, if that can be done: reading ten thousand takes too long."""
    from pathlib import Path

    from pensieve_docs.corpus import Corpus, Project
    from pensieve_docs.corpus.tree import DiskTree

    project = Project(*map(Path, delivery.roots))
    empty = Corpus(project, DiskTree(project))
    paths = [note.path for note in map(delivery.index.note, keys) if note]
    if not all(map(empty.place, paths)):  # An included document is read with its collection.
        return Corpus.load(project)
    return empty.with_changes({path: empty.tree.read(path) for path in paths})


def _check_notes(
    delivery: Delivery, suspects: set[str], doubted: set["NoteParagraph"]
) -> tuple[list[str], list[str]]:
    """Return the warnings of untrue lines, and the advice on paragraphs in doubt. It asks git."""
    if not suspects and not doubted:
        return [], []
    from pensieve_docs.agents.hooks import doubted_lines
    from pensieve_docs.staleness import Scan

    scan = Scan(_corpus_of(delivery, suspects | {paragraph.key for paragraph in doubted}))
    # The name may have been defined in a file that was edited earlier than its last use.
    untrue = scan.outdated_by_edits(delivery.conversation.values(Fact.EDITED))
    about_lines = _describe_untrue(delivery, scan.corpus, untrue)
    if suspects and not about_lines:
        _watch_again(delivery, scan)
    return about_lines, doubted_lines.advice(delivery, scan, doubted, untrue) if doubted else []


def _describe_untrue(delivery: Delivery, corpus: "Corpus", untrue: list["Reason"]) -> list[str]:
    messages = []
    for reason in untrue:
        claim = f"{reason.key} {reason.line} {reason.subject}"
        if not delivery.conversation.claim(Fact.WARNING, claim):
            continue
        delivery.conversation.claim(Fact.WARNING, f"{reason.key} is in doubt")
        note = corpus.notes[reason.key]
        line = " ".join(corpus.body(note).split("\n")[reason.line - 1].split())
        messages.append(
            f"This edit makes line {reason.line} of {delivery.shown_key(note.key)} untrue. "
            f"{reason.message}\n> {shortened(line, _QUOTED_TOKENS)}\n"
            f"The same commit can correct {delivery.shown_path(note.path)}."
        )
    return messages


def _doubted_paragraphs(delivery: Delivery, paths: list[str]) -> set["NoteParagraph"]:
    versions = []
    for path in paths:
        old = delivery.index.committed_code(path)
        if old and (data := cited_sources.read_code(delivery.roots, path)):
            new = utf8.text_of(data)
            if not set(old.split("\n")).issubset(new.split("\n")):
                versions.append((path, old, new))
    if not versions:
        return set()
    from pensieve_docs.agents.hooks import doubted_lines

    return doubted_lines.suspects(delivery, versions)


def _questions(delivery: Delivery, paths: list[str]) -> list[str]:
    """Ask, once for each note, whether it holds now that a symbol in its `sources` has changed."""
    symbols = [each for path in paths for each in delivery.index.symbols_cited_in(path)]
    questions = []
    for source in cited_sources.altered(delivery.roots, symbols):
        note = delivery.index.note(source.key)
        if not note or not note.is_deliverable or not delivery.index.is_unchanged(note):
            continue
        if not delivery.conversation.claim(Fact.WARNING, f"{note.key} is in doubt"):
            continue
        delivery.conversation.claim(Fact.NOTE, note.key)
        key = delivery.shown_key(note.key)
        said = note.title if note.lesson in note.title else f"{note.title}: {note.lesson}"
        # No tool writes in an included document.
        is_ours = note.path.startswith(f"{delivery.roots.relative(delivery.roots.data_root)}/")
        keep = f" If so, run `{delivery.index.summary.command} refine keep {key}`." * is_ours
        questions.append(
            f"`{delivery.shown_source(source)}` has changed, and {key} rests on it.\n"
            f"> {shortened(' '.join(said.split()), _QUOTED_TOKENS)}\n"
            f"Does it still hold?{keep} If not, correct {delivery.shown_path(note.path)}."
        )
    return questions
