"""self-improve --from-memory: offer Claude Code's memories as notes, and capture the named ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import msgspec
from msgspec import Struct

from pensieve_docs.corpus import Corpus, Note, Project
from pensieve_docs.corpus.layout import Place, fold
from pensieve_docs.corpus.parse import read_note
from pensieve_docs.errors import PensieveError
from pensieve_docs.text.budget import shortened
from pensieve_docs.text.likeness import closest
from pensieve_docs.tools import self_improve
from pensieve_docs.tools.self_improve.item import read_item
from pensieve_docs.tools.self_improve.placement import Placer
from pensieve_docs.tools.shared import claude_memory, editor
from pensieve_docs.tools.shared.claude_memory import Memory
from pensieve_docs.tools.shared.plan import Outcome
from pensieve_docs.tools.shared.replies import first_lines
from pensieve_docs.tools.shared.similarity import Similarity

_LAYER = "knowledge"  # A decision needs a link or a guard, and a memory has neither.
_TITLE_TOKENS = 40
_TYPES = ", ".join(claude_memory.SHARED_TYPES)

Standing = Literal["new", "covered", "contradicted", "deleted"]


class OfferedMemory(Struct, frozen=True):
    name: str
    type: str
    title: str
    status: Standing = "new"
    note: str | None = None  # The key of the note that the status is about.

    def as_text(self) -> str:
        marks = {
            "new": "new",
            "covered": f"covered by {self.note}",
            "contradicted": f"probably contradicts {self.note}",
            "deleted": "captured before, then deleted",
        }
        title = shortened(self.title, _TITLE_TOKENS)
        return f"{self.name} ({self.type}; {marks[self.status]}): {title}"


@dataclass(frozen=True)
class MemoryOffer:
    folder: str
    memories: list[OfferedMemory]
    untyped: int  # How many were left out because they may be personal.

    def as_json(self) -> dict[str, Any]:
        memories = msgspec.to_builtins(self.memories)
        return {"folder": self.folder, "memories": memories, "untyped": self.untyped}

    def as_text(self) -> str:
        lines = [f"Claude Code has no memory to offer in {self.folder}."]
        if self.memories:
            lines = [f"Claude Code's memories in {self.folder}:"]
            lines += first_lines([f"  {each.as_text()}" for each in self.memories])
        if self.untyped:
            lines.append(
                f"Left out, as they may be personal: {self.untyped} with no readable `type` "
                f"({_TYPES})."
            )
        if any(each.status != "covered" for each in self.memories):
            lines.append("To capture some as drafts: pensieve self-improve --from-memory NAME...")
        return "\n".join(lines)


def offer(corpus: Corpus) -> MemoryOffer:
    """List the memories that are about the project, those that no note covers first."""
    folder = claude_memory.folder(corpus.project)
    memories = claude_memory.read_all(folder)
    shared = [each for each in memories if each.is_shared]
    similarity = Similarity(corpus, [each.body for each in shared])
    offered = [_offered(corpus, similarity, each) for each in shared]
    offered.sort(key=lambda each: each.status == "covered")
    untyped = sum(not (each.is_shared or each.is_personal) for each in memories)
    return MemoryOffer(str(folder), offered, untyped)


def capture(
    project: Project, names: Sequence[str], *, flags: Mapping[str, object], dry_run: bool = False
) -> Outcome[self_improve.Captured]:
    """Capture the named memories as drafts, all or none. Their files stay as they are."""
    memories = claude_memory.read_all(claude_memory.folder(project))
    named = dict.fromkeys(_find(memories, name) for name in names)
    return self_improve.run(project, list(map(_request, named)), flags=flags, dry_run=dry_run)


def _find(memories: Sequence[Memory], name: str) -> Memory:
    """Find a memory by its file's name, else by its `name` field, if it may be captured."""
    found = [each for each in memories if name in (each.name, f"{each.name}.md")]
    found = found or [each for each in memories if fold(name) == fold(each.label)]
    if len(found) != 1:
        remedy = "`pensieve self-improve --from-memory` lists their names."
        if close := closest(name, [each.name for each in memories if each.is_shared]):
            remedy = f"Did you mean `{close[0]}`? {remedy}"
        how_many = "More than one" if found else "No"
        raise PensieveError(f"{how_many} memory is named `{name}`.", remedy)
    if not found[0].is_shared:
        state = "is personal" if found[0].is_personal else "has no readable type"
        raise PensieveError(
            f"The memory `{name}` {state}, so nothing was captured.",
            f"If it is meant for the team, give its file one of these as `type`: {_TYPES}.",
        )
    return found[0]


def _title(memory: Memory) -> str:
    return memory.description or memory.label or memory.name


def _request(memory: Memory) -> dict[str, str]:
    body = _without_wikilinks(memory.body) or _title(memory)
    return {"type": _LAYER, "title": _title(memory), "body": body}


def _without_wikilinks(body: str) -> str:
    """Put each wikilink in backticks: it names another memory, which the team does not have."""
    lines = body.split("\n")
    links = [link for link in _as_note(body).links if link.wiki]
    for link in sorted(links, key=lambda link: link.start, reverse=True):
        line = lines[link.line - 1]
        start, end = line.rfind("[[", 0, link.start), line.find("]]", link.end)
        if min(start, end) >= 0:
            lines[link.line - 1] = f"{line[:start]}`{line[start : end + 2]}`{line[end + 2 :]}"
    return "\n".join(lines)


def _as_note(text: str) -> Note:
    return read_note("memory.md", Place(f"{_LAYER}/memory", _LAYER, True), text.encode())


def _offered(corpus: Corpus, similarity: Similarity, memory: Memory) -> OfferedMemory:
    status, key = _standing(corpus, similarity, memory)
    return OfferedMemory(memory.name, memory.type, _title(memory), status, key)


def _standing(
    corpus: Corpus, similarity: Similarity, memory: Memory
) -> tuple[Standing, str | None]:
    """Return what the notes have of a memory, and the key of the note that has it."""
    item = read_item(_request(memory))
    place = Placer(corpus, [item], long_term=False).place(item, _LAYER)
    if place.exists:
        return "deleted" if place.fate and not place.fate.into else "covered", place.key
    note = _as_note(editor.set_fields(b"", {"title": item.title}, memory.name).decode())
    # A short rule covers a memory's point without all of its story, so the title is tried alone.
    for body in (item.body or "", item.title):
        if matches := similarity.duplicates(note, body):
            return "covered" if matches[0].relation == "repeats" else "contradicted", matches[0].key
    return "new", None
