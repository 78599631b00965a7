"""The notes that await a review, with what a reviewer needs to judge each."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import msgspec
from msgspec import Struct

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.standing import is_archived
from pensieve_docs.system import clock
from pensieve_docs.tools import similarity
from pensieve_docs.tools.similarity import Match, Similarity

QUESTIONS = (
    "Would we miss it if it were gone? If not, delete it.",
    "Is there evidence for it? If not, find some, or delete it.",
    "Is it covered already? If so, merge it into that note.",
    "Does it still hold? If not, archive it. If it is too soon to say, keep it.",
    "Does it fit its layer? If not, move it. If it passes all five, promote it.",
)


class Item(Struct, frozen=True):
    key: str
    path: str
    layer: str
    title: str
    short_term: bool
    due: date | None
    duplicates: list[Match]
    linked_from: list[str]

    def as_text(self) -> str:
        due = f"due {self.due}" if self.due else "no due date"
        lines = [f"{self.key} ({due}{'' if self.short_term else ', long-term'})", f"  {self.title}"]
        if self.duplicates:
            lines.append(f"  Near-duplicate of: {similarity.describe(self.duplicates)}")
        if self.linked_from:
            lines.append(f"  Linked from: {', '.join(self.linked_from)}")
        return "\n".join(lines)


@dataclass(frozen=True)
class Queue:
    items: list[Item]  # The longest overdue first.
    waiting: int  # Short-term notes that are left out because they are not due yet.

    def as_json(self) -> dict[str, Any]:
        notes = msgspec.to_builtins(self.items)
        return {"notes": notes, "waiting": self.waiting, "questions": list(QUESTIONS)}

    def as_text(self) -> str:
        parts = [item.as_text() for item in self.items] or ["Nothing is due for review."]
        if self.waiting:
            parts.append(f"{self.waiting} short-term note(s) are not due yet; `all` lists them.")
        if self.items:
            parts.append(questions())
            parts.append("Then: pensieve refine promote|merge|move|keep|archive|delete KEY")
        return "\n\n".join(parts)


def queue(corpus: Corpus, *, everything: bool = False) -> Queue:
    """What is due, long-term notes past `review_by` included. Or also all of short-term."""
    corpus.require_folder()
    today = clock.today()
    live = (note for note in corpus.files if not is_archived(note))
    due = {note: corpus.due_date(note) if note.short_term else note.review_by for note in live}
    chosen = [
        note
        for note, day in due.items()
        if (day and day <= today) or (everything and note.short_term)
    ]
    chosen.sort(key=lambda note: due[note] or date.max)
    similar = Similarity(corpus, map(corpus.body, chosen))
    items = [_item(corpus, note, due[note], similar) for note in chosen]
    staged = sum(note.short_term for note in due)
    return Queue(items, staged - sum(note.short_term for note in chosen))


def questions() -> str:
    numbered = (f"  {number}. {text}" for number, text in enumerate(QUESTIONS, 1))
    return "\n".join(["Ask of each note:", *numbered])


def _item(corpus: Corpus, note: Note, due: date | None, similar: Similarity) -> Item:
    linking = sorted({each.source.key for each in corpus.graph.incoming(note)})
    duplicates = similar.duplicates(note, corpus.body(note))
    return Item(
        note.key, note.path, note.layer, note.title, note.short_term, due, duplicates, linking
    )
