"""What awaits a review, in the order in which to do it: duplicates, stale notes, then drafts."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import msgspec
from msgspec import Struct

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.standing import is_archived, is_reviewed
from pensieve_docs.doctor.examination import stale_notes
from pensieve_docs.system import clock, usage
from pensieve_docs.text.budget import DEFAULT_BUDGET, counted, fitting, listed, shortened, tokens
from pensieve_docs.text.escape import terminal_line
from pensieve_docs.tools.shared import launcher, similarity
from pensieve_docs.tools.shared.similarity import Match, Similarity, duplicate_groups

_MOST_KEYS = 20  # In one command: more would not fit a section of the worklist.

QUESTIONS = (
    "Would we miss it if it were gone? If not, delete it.",
    "Is there evidence for it? If not, find some, or delete it.",
    "Is it covered already? If so, merge it into that note.",
    "Does it still hold? If not, archive it. If it is too soon to say, keep it.",
    "Does it fit its layer? If not, move it. If it passes all five, promote it.",
)

_LINE_TOKENS = 50  # A title or a reason, so that one long line cannot use up a section.
_COUNT_TOKENS = 8  # The line that counts what a section leaves out.


class DuplicateGroup(Struct, frozen=True):
    keep: str
    title: str
    repeats: list[str]
    command: str  # It settles the first `_MOST_KEYS` of the repeats.

    def as_text(self) -> str:
        verb = "repeats" if len(self.repeats) == 1 else "repeat"
        heading = f"{counted(len(self.repeats), 'draft')} {verb} {self.keep}"
        if len(self.repeats) > _MOST_KEYS:
            heading += f". For the first {_MOST_KEYS}"
        return f"{terminal_line(heading)}:\n    {terminal_line(self.command)}"


def _groups_among(
    corpus: Corpus, drafts: Sequence[Note], similar: Similarity, pensieve: str
) -> list[DuplicateGroup]:
    groups = []
    for keeper, *repeats in duplicate_groups(corpus, drafts, similar):
        keys = [note.key for note in repeats]
        named = shlex.join(keys[:_MOST_KEYS])
        command = f"{pensieve} refine archive {named}"
        if all(_can_merge(note, keeper) for note in repeats):
            command = f"{pensieve} refine merge {named} --into {shlex.quote(keeper.key)}"
        groups.append(DuplicateGroup(keeper.key, keeper.title, keys, command))
    return groups


def _can_merge(note: Note, keeper: Note) -> bool:
    """Return False where `merge` would refuse. Archiving loses no text either."""
    if keeper.included or (keeper.publish and not note.publish):
        return False
    return note.layer == keeper.layer or not note.has_field("guards")


class ReviewItem(Struct, frozen=True):
    key: str
    path: str
    layer: str
    title: str
    short_term: bool
    due: date | None
    duplicates: list[Match]
    linked_from: list[str]
    stale: list[str]  # What is no longer true, or that `review_by` has passed.
    used: int  # How often it was opened on this machine.
    included: bool

    def as_text(self) -> str:
        """Render a line for the worklist, and below it only what bears on the verdict."""
        remarks = []
        if self.used:
            remarks.append(f"used {counted(self.used, 'time')}")
        if self.due and self.short_term:
            remarks.append(f"due {self.due}")
        if self.included:
            remarks.append(f"edit {self.path}")
        heading = f"{self.key} ({', '.join(remarks)})" if remarks else self.key
        lines = [f"{heading}: {shortened(self.title, _LINE_TOKENS)}"]
        if self.stale:
            more = f" ({len(self.stale) - 1} more)" if self.stale[1:] else ""
            lines.append(shortened(self.stale[0], _LINE_TOKENS) + more)
        opposed = [match.key for match in self.duplicates if match.relation == "contradicts"]
        if opposed:
            lines.append(f"Probably contradicts {listed(opposed, most=1)}.")
        return "\n    ".join(map(terminal_line, lines))

    def in_full(self) -> str:
        """Render all of it, for a person who is asked for a verdict."""
        lines = [self.as_text(), *self.stale[1:]]
        if self.duplicates:
            lines.append(f"Near-duplicate of: {similarity.describe(self.duplicates)}")
        if self.linked_from:
            lines.append(f"Linked from: {listed(self.linked_from)}")
        return "\n    ".join(lines)


@dataclass(frozen=True)
class _Section:
    heading: str
    entries: Sequence[str]

    @property
    def cost(self) -> int:
        return sum(tokens(f"  {line}\n") for line in (self.heading, *self.entries)) + _COUNT_TOKENS

    def as_text(self, budget: int) -> str:
        indented = [f"  {entry}" for entry in self.entries]
        shown = fitting(indented, budget - tokens(self.heading) - _COUNT_TOKENS)
        if left_out := len(indented) - len(shown):
            shown.append(f"  … and {left_out:,} more")
        return "\n".join([self.heading, *shown])


@dataclass(frozen=True)
class Queue:
    groups: list[DuplicateGroup]  # The largest first.
    items: list[ReviewItem]  # The stale ones first, then the most used, then the longest overdue.
    waiting: int  # Short-term notes that are not among the items, because they are not due yet.
    command: str  # How we are run in this project.
    budget: int  # Of the text.
    notices: Sequence[str] = ()

    def as_json(self) -> dict[str, Any]:
        return {
            "groups": msgspec.to_builtins(self.groups),
            "notes": msgspec.to_builtins(self.items),
            "waiting": self.waiting,
            "questions": list(QUESTIONS),
        }

    def as_text(self) -> str:
        sections = self._sections()
        ending = []
        if self.waiting:
            waiting = counted(self.waiting, "short-term note")
            verb = "is" if self.waiting == 1 else "are"
            ending.append(f"{waiting} {verb} not due yet: `all` lists every draft.")
        if not sections:
            return "\n\n".join(["Nothing is due for review.", *ending])
        # The questions are a reminder, so they give way when there is little room.
        if self._drafts() and tokens(questions()) <= self.budget // 4:
            ending.append(questions())
        if sum(section.cost for section in sections) + tokens("\n\n".join(ending)) > self.budget:
            ending.append("Settle these and list again, or give a larger `budget`.")
        shares = _shares(sections, self.budget - tokens("\n\n".join(ending)))
        parts = [section.as_text(shares[section.heading]) for section in sections]
        return "\n\n".join([*parts, *ending])

    def _drafts(self) -> list[ReviewItem]:
        """Return the drafts that no earlier section deals with."""
        grouped = set()
        for group in self.groups:
            grouped.update(group.repeats)
        return [item for item in self.items if not item.stale and item.key not in grouped]

    def _sections(self) -> list[_Section]:
        refine = f"{self.command} refine"
        stale, drafts = [item for item in self.items if item.stale], self._drafts()
        sections = [
            _Section(
                f"Probable duplicates ({counted(len(self.groups), 'group')}):",
                [group.as_text() for group in self.groups],
            ),
            _Section(
                f"Stale ({len(stale)}). Correct each, or run `{refine} verify|keep|archive KEY`:",
                [item.as_text() for item in stale],
            ),
            _Section(
                f"Drafts ({len(drafts)}), the most used first. "
                f"Run `{refine} promote|merge|move|keep|archive|delete KEY`:",
                [item.as_text() for item in drafts],
            ),
        ]
        return [section for section in sections if section.entries]


def queue(corpus: Corpus, *, everything: bool = False, budget: int | None = None) -> Queue:
    """List duplicates, stale notes and the drafts that are due. With `everything`, all drafts."""
    corpus.require_folder()
    live = [note for note in corpus.files if _may_need_review(corpus, note)]
    drafts = [note for note in live if not is_reviewed(note) and not note.included]
    freshness = stale_notes(corpus)
    chosen = []
    for note in live:
        is_wanted = everything and not is_reviewed(note) and not note.included
        if is_wanted or _is_due(corpus, note) or note.key in freshness.reasons:
            chosen.append(note)

    counts = usage.read(corpus.project)
    similar = Similarity(corpus, map(corpus.body, {*chosen, *drafts}))
    items = [_item(corpus, note, similar, freshness.explain(note.key), counts) for note in chosen]
    items.sort(key=lambda item: (not item.stale, -item.used, item.due or date.max))
    waiting = sum(note.short_term for note in live) - sum(note.short_term for note in chosen)
    command = launcher.command(corpus)
    return Queue(
        groups=_groups_among(corpus, drafts, similar, command),
        items=items,
        waiting=waiting,
        command=command,
        budget=budget or DEFAULT_BUDGET,
        notices=[freshness.unchecked] if freshness.unchecked else [],
    )


def questions() -> str:
    numbered = (f"  {number}. {text}" for number, text in enumerate(QUESTIONS, 1))
    return "\n".join(["Ask of each draft:", *numbered])


def _may_need_review(corpus: Corpus, note: Note) -> bool:
    """Return whether a note may be listed.

    A superseded draft may, or it would stay in short-term.
    """
    if note.short_term:
        return not is_archived(note)
    return corpus.standing.is_current(note)


def _due_date(corpus: Corpus, note: Note) -> date | None:
    return corpus.due_date(note) if note.short_term else note.review_by


def _is_due(corpus: Corpus, note: Note) -> bool:
    due = _due_date(corpus, note)
    return due is not None and due <= clock.today()


def _item(
    corpus: Corpus,
    note: Note,
    similar: Similarity,
    stale: list[str],
    counts: Mapping[str, usage.Usage],
) -> ReviewItem:
    if not stale and not note.short_term and _is_due(corpus, note):
        stale = [f"Its review is due since {note.review_by}."]  # Today, or with CODE-003 off.
    return ReviewItem(
        key=note.key,
        path=note.path,
        layer=note.layer,
        title=note.title,
        short_term=note.short_term,
        due=_due_date(corpus, note),
        duplicates=similar.duplicates_of(note),
        linked_from=sorted({link.source.key for link in corpus.graph.incoming(note)}),
        stale=stale,
        used=counts.get(note.key, usage.Usage()).opened,
        included=bool(note.included),
    )


def _shares(sections: Sequence[_Section], budget: int) -> dict[str, int]:
    """Share the budget equally, by heading. What a short section leaves goes to the longer ones."""
    shares = {}
    shortest_first = sorted(sections, key=lambda section: section.cost)
    for done, section in enumerate(shortest_first):
        shares[section.heading] = min(section.cost, budget // (len(sections) - done))
        budget -= shares[section.heading]
    return shares
