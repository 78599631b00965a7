"""The advice after an edit: paragraphs of notes whose words it takes out of the code."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from pensieve_docs.agents.hooks.conversation import Fact
from pensieve_docs.agents.hooks.delivery import Delivery
from pensieve_docs.agents.hooks.hook_index import HookIndex
from pensieve_docs.system import utf8
from pensieve_docs.text.budget import shortened
from pensieve_docs.text.lost_phrases import (
    CodeEdit,
    LostPhrase,
    NoteParagraph,
    find_lost_phrases,
)

if TYPE_CHECKING:
    from pensieve_docs.staleness import Reason, Scan

_QUOTED_TOKENS = 40


class _IndexedWords:
    """The notes' vocabulary, as the index holds it."""

    def __init__(self, index: HookIndex) -> None:
        self._word = cache(index.word)
        self._paragraph = cache(lambda number: NoteParagraph(*index.paragraph(number)))

    def weight(self, word: str) -> float:
        return self._word(word)[0]

    def paragraphs_with(self, word: str) -> Sequence[NoteParagraph]:
        return list(map(self._paragraph, self._word(word)[1]))


def suspects(delivery: Delivery, versions: list[tuple[str, str, str]]) -> set[NoteParagraph]:
    """Find the paragraphs with a phrase that is newly lost, given paths with old and new texts."""
    edits = [CodeEdit(*each) for each in versions]
    found = set()
    for lost in find_lost_phrases(edits, _IndexedWords(delivery.index)):
        # As a hash, since the phrase may be a secret.
        state = zlib.crc32(repr((lost.phrase, lost.paragraph)).encode())
        if delivery.conversation.claim(Fact.WARNING, f"{lost.edit.path} lost {state}"):
            found.add(lost.paragraph)
    return found


def advice(
    delivery: Delivery, scan: "Scan", paragraphs: set[NoteParagraph], untrue: Sequence["Reason"]
) -> list[str]:
    """Describe those of the suspects that all of the conversation's edits leave in doubt."""
    from pensieve_docs import git
    from pensieve_docs.staleness import doubts

    corpus, edited = scan.corpus, delivery.conversation.values(Fact.EDITED)

    def is_wanted(lost: LostPhrase) -> bool:
        paragraph = lost.paragraph
        indexed = delivery.index.note(paragraph.key) if paragraph in paragraphs else None
        if not indexed or not delivery.index.is_unchanged(indexed):
            return False
        if paragraph.key not in corpus.notes or doubts.is_reported(paragraph, untrue):
            return False
        committed = utf8.text_of(scan.codebase.read_at("HEAD", indexed.path))
        return doubts.was_written_in(committed, paragraph)

    messages = []
    with scan.codebase as codebase, suppress(git.GitError):
        edits = doubts.read_edits(codebase, "HEAD", edited)
        for doubt in doubts.find_doubts(codebase, edits, _IndexedWords(delivery.index), is_wanted):
            if delivery.conversation.claim(Fact.WARNING, f"{doubt.key} {doubt.line} in doubt"):
                note_path = delivery.shown_path(corpus.notes[doubt.key].path)
                messages.append(
                    f"{delivery.shown_path(doubt.path)}:{doubt.code_line} no longer has "
                    f'"{doubt.phrase}". Check whether {note_path}:{doubt.line} still holds:\n'
                    f"> {shortened(doubt.text, _QUOTED_TOKENS)}"
                )
    return messages
