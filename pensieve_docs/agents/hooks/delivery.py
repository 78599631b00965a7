"""Quoting notes to an agent: each once in a conversation, and within the budgets."""

import os
import re
from collections.abc import Iterable
from contextlib import closing
from functools import cached_property

from pensieve_docs.agents.hooks import cited_sources, hook_index
from pensieve_docs.agents.hooks.conversation import Conversation, Fact
from pensieve_docs.agents.hooks.events import Event
from pensieve_docs.agents.hooks.hook_index import (
    MOST_NOTES_PER_FILE,
    Citation,
    HookIndex,
    IndexedNote,
    IndexedSource,
)
from pensieve_docs.system.roots import Roots
from pensieve_docs.text.budget import counted, listed, shortened, tokens

MESSAGE_BUDGET = 300
QUOTATION_TOKENS = 50
# Notes stop once the conversation has been told this many tokens, to leave room for warnings.
NOTES_CEILING = 4000
CONVERSATION_BUDGET = 6000
_LAST_LINE_TOKENS = 30  # Kept for saying what was left out.
_PATH_TOKENS = 25
_SAME_OPENING = 60  # Characters. A passage that opens so is part of the lesson, and not repeated.
_SENTENCE_END = r"(?<=[.!?]) |(?<=[。！？])"

# The kinds of fact that describe the model's context, and go when that is compacted.
CONTEXT_FACTS = (Fact.NOTE, Fact.FILE, Fact.OPENED, Fact.WARNING, Fact.SPENT)


class Delivery:
    """Chooses and words what one project tells the agent at one event."""

    def __init__(
        self, roots: Roots, index: HookIndex, conversation: Conversation, event: Event
    ) -> None:
        self.roots = roots
        self.index = index
        self.conversation = conversation
        self.event = event

    def shown_key(self, key: str) -> str:
        """Return a key as `show` takes it where the agent is."""
        return self.roots.key_from(self._home, key)

    def shown_path(self, path: str) -> str:
        """Return a path from the root of the project that the agent is in."""
        return self.roots.path_from(self._home, path)

    @property
    def is_nearest(self) -> bool:
        """Whether a capture would go to this project, and not to one that inherits from it."""
        return self.roots not in Roots.find(self.event.folders[0]).above()

    @cached_property
    def _home(self) -> str:
        projects = [Roots.find(folder) for folder in self.event.folders]
        return next((each for each in projects if os.path.isdir(each.data_root)), projects[0]).root

    @cached_property
    def _loaded(self) -> set[str]:
        """The paths of the files that the agent has loaded by itself."""
        from pensieve_docs import autoload

        root, event = self.roots.root, self.event
        opened = [os.path.join(root, path) for path in self.conversation.values(Fact.OPENED)]
        return autoload.loaded_on_disk(event.client, root, event.start_folder, opened)

    def _is_loaded(self, path: str) -> bool:
        from pensieve_docs import autoload

        return path in self._loaded or autoload.is_copied(self.roots.root, path, self._loaded)

    def is_on(self, switch: str) -> bool:
        return self.index.summary.switches.get(switch, False)

    def room(self, ceiling: int) -> int:
        """Return the tokens that one message may take."""
        return min(MESSAGE_BUDGET, ceiling - self.conversation.number(Fact.SPENT))

    def spend(self, lines: list[str]) -> str:
        """Join the lines into a masked message, and charge it to the conversation."""
        from pensieve_docs.text import credentials

        message = credentials.mask("\n".join(lines))  # A file's name can hold one too.
        self.conversation.add(Fact.SPENT, "", tokens(message))
        return message

    def about_files(self, paths: Iterable[str]) -> str:
        """Quote the lessons about the files which the conversation meets for the first time."""
        citations = []
        for path in paths:
            if not self.conversation.has(Fact.FILE, path) and (found := self.index.citations(path)):
                self.conversation.claim(Fact.FILE, path)
                citations += found
        untold = self._untold_citations(citations)
        if not untold:
            return ""
        message = self._quote(f"Quoted from this project's notes on {self._files(untold)}:", untold)
        # A file whose notes were all crowded out by another's gets them when it is next touched.
        served = {each.path for each in untold if self.conversation.has(Fact.NOTE, each.key)}
        for citation in untold:
            if citation.path not in served:
                self.conversation.forget_one(Fact.FILE, citation.path)
        return message

    def about_text(self, text: str, subject: str) -> str:
        """Quote the notes that clearly cover a prompt, or the output of a command that failed."""
        from pensieve_docs.recall import hits

        keys = hits.covering_notes(self.roots.state_root, text, self._is_deliverable)
        if keys is None:
            hook_index.start_indexer(self.roots, self.index)
            return ""
        heading = f"Quoted from this project's notes, which seem to cover {subject}:"
        return self._quote(heading, [self._matching_passage(key, text) for key in keys])

    def _is_deliverable(self, key: str) -> bool:
        note = self.index.note(key)
        return bool(note and note.is_deliverable)

    def _matching_passage(self, key: str, text: str) -> Citation:
        """Find the sentence of a note that is most like `text`, and quote from there on."""
        from pensieve_docs.recall import hits

        places = []
        for line, paragraph in self.index.passages(key):
            places += [(line, paragraph, each) for each in re.split(_SENTENCE_END, paragraph)]
        best = hits.closest_sentence(text, [sentence for _, _, sentence in places])
        if best is None:
            return Citation(key)
        line, paragraph, sentence = places[best]
        return Citation(key, "", line, excerpt_from(paragraph, sentence))

    def _untold_citations(self, citations: list[Citation]) -> list[Citation]:
        """Return one citation for each note not yet quoted."""
        untold: dict[str, Citation] = {}
        for citation in citations:
            if self._untold(citation.key):
                untold.setdefault(citation.key, citation)
        return list(untold.values())

    def _untold(self, key: str) -> IndexedNote | None:
        """Return the note, unless the agent has had it from us or loads it by itself."""
        if self.conversation.has(Fact.NOTE, key):
            return None
        note = self.index.note(key)
        if note and (self._is_loaded(note.path) or self._is_a_nearer_projects(note.path)):
            return None
        return note

    def _is_a_nearer_projects(self, path: str) -> bool:
        """Tell whether we include the file from a project below, which answers this event too."""
        file = os.path.join(self.roots.root, path)
        owner = Roots.find(os.path.dirname(file))
        if self.roots not in owner.above():
            return False
        touched = [*self.event.edited, *self.event.read] or self.event.folders[:1]
        index = HookIndex.open(owner) if all(map(owner.relative, touched)) else None
        if not index:
            return False
        with closing(index):
            return index.key_at(owner.relative(file) or "") is not None

    def _quote(self, heading: str, citations: list[Citation]) -> str:
        """Quote as many of the untold notes as fit, and record them as told."""
        room = self.room(NOTES_CEILING) - tokens(heading) - _LAST_LINE_TOKENS
        quotations: dict[str, str] = {}
        quoted_paths: list[str] = []
        left_out = 0
        for citation in citations:
            note = self._untold(citation.key)
            if not note:
                continue
            if not self.index.is_unchanged(note):  # It may say the opposite by now.
                self._await_next_index(citation.path)
                continue
            offered = note._replace(key=self.shown_key(note.key), marks=self._marks(note))
            quotation = _quotation(offered, citation)
            if tokens(quotation) >= room and citation.path and citation.text:
                # What it says of this file matters more than what it says as a whole.
                quotation = _quotation(offered._replace(lesson=""), citation)
            if (
                tokens(quotation) >= room
                or quoted_paths.count(citation.path) >= MOST_NOTES_PER_FILE
            ):
                left_out += bool(citation.path)  # A prompt's runner-up is not missed.
                continue
            if self.conversation.claim(Fact.NOTE, note.key):
                room -= tokens(quotation) + 1
                quotations[note.key] = quotation
                quoted_paths.append(citation.path)
        if not quotations:
            return ""
        from pensieve_docs.system import usage  # A silent hook seldom needs it.

        usage.count_delivered(self.roots, quotations)
        return self.spend([heading, *quotations.values(), self._last_line(left_out)])

    def _marks(self, note: IndexedNote) -> str:
        """Return the note's marks, with those of its sources that have changed since it did."""
        sources = self.index.sources_of(note.key)
        changed = [each for each in sources if each.has_changed]
        changed += cited_sources.altered(self.roots, [s for s in sources if not s.has_changed])
        if not changed:
            return note.marks
        names = listed([self.shown_source(each) for each in changed], 1)
        return "; ".join(filter(None, [note.marks, f"changed since this note: {names}"]))

    def shown_source(self, source: IndexedSource) -> str:
        return "::".join(filter(None, [self.shown_path(source.path), source.symbol]))

    def _await_next_index(self, path: str) -> None:
        """Start a new index, and have the file answered for again once that is ready."""
        hook_index.start_indexer(self.roots, self.index)
        if path:
            self.conversation.forget_one(Fact.FILE, path)
            self.conversation.keep_paths(Fact.READ_TOO_EARLY, [path])

    def _last_line(self, left_out: int) -> str:
        command = self.index.summary.command
        line = f"`{command} show KEY` prints a whole note."
        if left_out:
            line = f"{left_out} more left out: `{command} check --text PATH` finds them."
        return shortened(line, _LAST_LINE_TOKENS - tokens("\n"))

    def _files(self, citations: list[Citation]) -> str:
        first, *others = dict.fromkeys(citation.path for citation in citations)
        name = shortened(_one_line(self.shown_path(first)), _PATH_TOKENS)
        return f"{name} and {counted(len(others), 'more file')}" if others else name


def _quotation(note: IndexedNote, citation: Citation) -> str:
    """Quote a note. Its words stand only after `>`, so that they cannot pass for ours."""
    lines = [f"{note.key} ({note.marks})" if note.marks else note.key, f"> {note.title}"]
    if note.lesson not in note.title:
        lines.append(f"> {note.lesson}")
    if citation.text.strip("…")[:_SAME_OPENING] not in note.lesson:
        place = f"Line {citation.line}: " if citation.line else ""
        lines.append(f"> {place}{citation.text}")
    return "\n".join(map(_one_line, lines))


def excerpt_from(paragraph: str, focus: str) -> str:
    """Return the start of a paragraph or, if `focus` comes late, the part from its sentence on."""
    before = paragraph[: max(0, paragraph.find(focus))]
    if tokens(before + focus) > QUOTATION_TOKENS // 2:
        start = len(before) - len(re.split(_SENTENCE_END, before)[-1])
        paragraph = f"…{paragraph[start:]}" if start else paragraph
    return shortened(_one_line(paragraph), QUOTATION_TOKENS)


def _one_line(text: str) -> str:
    return " ".join(text.split())
