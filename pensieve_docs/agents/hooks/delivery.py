"""Quoting notes to an agent: each once in a conversation, and within the budgets."""

from collections.abc import Iterable
from itertools import chain

from pensieve_docs.agents.hooks import refresh
from pensieve_docs.agents.hooks.conversation import Conversation
from pensieve_docs.agents.hooks.events import Client
from pensieve_docs.agents.hooks.index import Citation, Index, IndexedNote
from pensieve_docs.system import usage
from pensieve_docs.system.roots import Roots
from pensieve_docs.text.budget import shortened, tokens

MESSAGE_BUDGET = 300
# Each kind stops once the conversation has been told this many tokens in all. So broad notes leave
# room for specific ones, and notes leave room for warnings about an edit.
BROAD_CEILING, NOTES_CEILING, CONVERSATION_BUDGET = 1500, 4000, 6000
_MOST_BROAD = 2  # For one file. They say the same of all its neighbours.
_LAST_LINE = 30  # Tokens that are kept for saying what was left out.
_PATH = 25  # Tokens.

# The kinds of fact that describe the model's context, and go when that is compacted.
CONTEXT_FACTS = ("note", "file", "warning", "spent")


class Delivery:
    """One event's view of one project."""

    def __init__(
        self, roots: Roots, index: Index, conversation: Conversation, client: Client
    ) -> None:
        self.roots = roots
        self.index = index
        self.conversation = conversation
        self.client = client

    def is_on(self, switch: str) -> bool:
        return self.index.summary.switches.get(switch, False)

    def room(self, ceiling: int) -> int:
        """The tokens that one message may take."""
        return min(MESSAGE_BUDGET, ceiling - self.conversation.number("spent"))

    def spend(self, lines: list[str]) -> str:
        """The message that these lines make, charged to the conversation."""
        from pensieve_docs.text import credentials

        message = credentials.mask("\n".join(lines))  # A file's name can hold one too.
        self.conversation.add("spent", "", tokens(message))
        return message

    def about_files(self, paths: Iterable[str]) -> str:
        """The notes that cite the files which the conversation meets for the first time."""
        cited = {}
        for path in paths:
            if not self.conversation.has("file", path) and (found := self.index.citations(path)):
                self.conversation.claim("file", path)
                cited[path] = found
        citations = self._untold_citations(cited.values())
        if not citations:
            return ""
        path, *others = cited
        files = shortened(_one_line(path), _PATH)
        if others:
            files += f" and {len(others)} more file(s)"
        return self._quote(f"Quoted from this project's notes that cite {files}:", citations, path)

    def about_text(self, text: str, subject: str) -> str:
        """The note that clearly covers a prompt, or the output of a command that failed."""
        from pensieve_docs.recall import prompts

        keys = prompts.covering(self.roots.state_root, text)
        if keys is None:
            refresh.start(self.roots, self.index)
        citations = [Citation(key, 0, "", False) for key in keys or ()]
        heading = f"Quoted from this project's notes, which seem to cover {subject}:"
        return self._quote(heading, citations)

    def _untold_citations(self, by_file: Iterable[list[Citation]]) -> list[Citation]:
        """One for each note, with the broad ones last."""
        has_room_for_broad = self.room(BROAD_CEILING) == MESSAGE_BUDGET
        untold: dict[str, Citation] = {}
        for citation in sorted(chain(*by_file), key=lambda each: each.is_broad):
            if (has_room_for_broad or not citation.is_broad) and self._untold(citation.key):
                untold.setdefault(citation.key, citation)
        return list(untold.values())

    def _untold(self, key: str) -> IndexedNote | None:
        note = None if self.conversation.has("note", key) else self.index.note(key)
        return note if note and self.client not in note.loaded_by else None

    def _quote(self, heading: str, citations: list[Citation], path: str = "") -> str:
        """`path` is the file that they cite, if they do."""
        room = self.room(NOTES_CEILING) - tokens(heading) - _LAST_LINE
        quotations: dict[str, str] = {}
        broad, left_out = 0, 0
        for position, citation in enumerate(citations):
            note = self._untold(citation.key)
            if not note or not self._is_current(note, path):
                continue
            quotation = _quotation(note, citation)
            broad += citation.is_broad
            if tokens(quotation) >= room or broad > _MOST_BROAD:
                left_out = len(citations) - position
                break
            if self.conversation.claim("note", note.key):
                room -= tokens(quotation) + 1
                quotations[note.key] = quotation
        if not quotations:
            return ""
        usage.count_delivered(self.roots, quotations)
        return self.spend([heading, *quotations.values(), self._last_line(left_out)])

    def _is_current(self, note: IndexedNote, path: str) -> bool:
        """A note that has changed may say the opposite by now. It waits for the next index."""
        if self.index.is_unchanged(note):
            return True
        refresh.start(self.roots, self.index)
        self.conversation.forget_one("file", path)
        return False

    def _last_line(self, left_out: int) -> str:
        command = self.index.summary.command
        line = f"`{command} show KEY` prints a whole note."
        if left_out:
            line = f"{left_out} more left out: `{command} recall PATH` finds them. {line}"
        return shortened(line, _LAST_LINE - 1)


def _quotation(note: IndexedNote, citation: Citation) -> str:
    """A note's words stand only on lines that start with `>`, so that they cannot pass for ours."""
    lines = [f"{note.key} ({note.marks})" if note.marks else note.key, f"> {note.conclusion}"]
    if citation.text and citation.text.strip("…") not in note.conclusion:
        lines.append(f"> Line {citation.line}: {citation.text}")
    return "\n".join(map(_one_line, lines))


def _one_line(text: str) -> str:
    return " ".join(text.split())
