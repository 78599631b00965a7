"""Quoting notes to an agent: each once in a conversation, and within the budgets."""

from collections.abc import Iterable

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
_MOST_BROAD = 1  # For one file. They say the same of all its neighbours.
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
        citations = self._worth_telling(cited.values())
        if not citations:
            return ""
        first, *others = (shortened(_one_line(path), _PATH) for path in cited)
        files = f"{first} and {len(others)} more file(s)" if others else first
        return self._quote(f"Quoted from this project's notes that cite {files}:", citations, first)

    def about_text(self, text: str, subject: str) -> str:
        """The note that clearly covers a prompt, or the output of a command that failed."""
        from pensieve_docs.recall import prompts

        keys = prompts.covering(self.roots.state_root, text)
        if keys is None:
            refresh.start(self.roots)
        citations = [Citation(key, 0, "", False) for key in keys or ()]
        heading = f"Quoted from this project's notes, which seem to cover {subject}:"
        return self._quote(heading, citations)

    def _worth_telling(self, by_file: Iterable[list[Citation]]) -> list[Citation]:
        specific: dict[str, Citation] = {}
        broad: dict[str, Citation] = {}
        for citations in by_file:
            for citation in citations:
                if self._untold(citation.key):
                    (broad if citation.is_broad else specific).setdefault(citation.key, citation)
        if self.room(BROAD_CEILING) < MESSAGE_BUDGET:
            return list(specific.values())
        only_broad = [citation for key, citation in broad.items() if key not in specific]
        return [*specific.values(), *only_broad[:_MOST_BROAD]]

    def _untold(self, key: str) -> IndexedNote | None:
        note = None if self.conversation.has("note", key) else self.index.note(key)
        return note if note and self.client not in note.loaded_by else None

    def _quote(self, heading: str, citations: list[Citation], path: str = "") -> str:
        room = self.room(NOTES_CEILING) - tokens(heading) - _LAST_LINE
        quotations, keys, left_out = [], [], 0
        for citation in citations:
            note = self._untold(citation.key)
            if not note:
                continue
            if not self.index.is_unchanged(note):
                refresh.start(self.roots)  # Its text may say the opposite by now.
                self.conversation.forget_one("file", path)
                continue
            quotation = _quotation(note, citation)
            if left_out or tokens(quotation) >= room:
                left_out += 1
            elif self.conversation.claim("note", note.key):
                room -= tokens(quotation) + 1
                quotations.append(quotation)
                keys.append(note.key)
        if not keys:
            return ""
        usage.count_delivered(self.roots, keys)
        more = f"{left_out} more left out. " if left_out else ""
        last_line = f"{more}`{self.index.summary.command} show KEY` prints a whole note."
        return self.spend([heading, *quotations, shortened(last_line, _LAST_LINE - 1)])


def _quotation(note: IndexedNote, citation: Citation) -> str:
    """A note's words stand only on lines that start with `>`, so that they cannot pass for ours."""
    lines = [f"{note.key} ({note.marks})" if note.marks else note.key, f"> {note.conclusion}"]
    if citation.text and citation.text.strip("…") not in note.conclusion:
        lines.append(f"> Line {citation.line}: {citation.text}")
    return "\n".join(map(_one_line, lines))


def _one_line(text: str) -> str:
    return " ".join(text.split())
