"""What recall and check return: results, of which the text quotes the strong ones that fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.standing import is_reviewed
from pensieve_docs.recall.hits import Hit
from pensieve_docs.recall.library import Library
from pensieve_docs.staleness.changed_sources import ChangedSource, changed_line
from pensieve_docs.system import usage
from pensieve_docs.text.budget import DEFAULT_BUDGET, and_more, fitting, listed, tokens
from pensieve_docs.text.escape import terminal_line

_WARNINGS = 2  # For one result. `show` lists them all.
_EVIDENCE = 4  # Lines of it in one result's text.
_NAMED = 3  # Of the notes that are not quoted.
_ROOM_BEYOND_THE_TEXT = 300  # Tokens, for a result that only the JSON has.


class Evidence(Struct, frozen=True):
    kind: str  # `guard`, `alternative`, `invalidation` or `code`.
    line: int  # In the note or, for a guard, in the code.
    text: str
    matched: Sequence[str]  # The words or paths of the plan that led here.

    def as_text(self) -> str:
        matched = terminal_line(", ".join(self.matched))
        if self.kind == "code":
            return f"! Cites {matched}"
        if self.kind == "guard":
            return f"! Guard broken at {matched}:{self.line}. {self.text}"
        what = "Rejected alternative" if self.kind == "alternative" else "Invalidation condition"
        return f"! {what} (line {self.line}; you mention {matched}): {self.text}"


class Candidate(NamedTuple):
    """A note that may become a result."""

    note: Note
    score: float = 0
    strong: bool = False
    reason: str = ""  # Why it is here, if not for its own words.
    evidence: Sequence[Evidence] = ()
    passage_scores: Sequence[float] = ()
    repeated_by: Sequence[str] = ()

    @classmethod
    def of(cls, note: Note, hit: Hit) -> Self:
        return cls(note, hit.score, hit.is_strong, "", (), hit.passage_scores, hit.repeated_by)

    def order(self) -> tuple[bool, float]:
        """Return a sort key that puts the strong first, and then the higher score."""
        return not self.strong, -self.score

    def as_pointer(self) -> str:
        """Return a "See also" line for a note that is linked with a quoted one."""
        return terminal_line(f"See also {self.note.key} ({self.note.title}), {self.reason}.")


class Result(Struct, frozen=True):
    key: str
    path: str
    layer: str
    title: str
    score: float  # 1 for the best of this answer.
    strong: bool  # Whether the note answers or governs the text.
    stale: bool
    warnings: Sequence[str]
    unreviewed: bool
    reason: str
    repeated_by: Sequence[str]  # The keys of notes that say the same, and so have no place.
    partly_superseded_by: Sequence[str]
    changed_sources: Sequence[ChangedSource] = ()
    excerpt: str = ""
    line: int = 1
    anchor: str = ""
    evidence: Sequence[Evidence] = ()

    def as_text(self) -> str:
        marks = ["unreviewed"] if self.unreviewed else []
        if self.reason:
            marks.append(self.reason)
        heading = f"## {self.title} ({'; '.join(marks)})" if marks else f"## {self.title}"

        lines = [terminal_line(heading), terminal_line(f"{self.key} | {self.path}:{self.line}")]
        if self.stale:
            lines.append(f"STALE: {' '.join(self.warnings)}")
        lines += map(terminal_line, changed_line(self.changed_sources))
        if self.partly_superseded_by:
            lines.append(f"Partly superseded by {listed(self.partly_superseded_by, _NAMED)}")
        lines += [each.as_text() for each in self.evidence[:_EVIDENCE]]
        lines += and_more(len(self.evidence) - _EVIDENCE)
        if self.excerpt:
            lines.append(self.excerpt)
        if self.repeated_by:
            lines.append(f"Similar, and not quoted: {listed(self.repeated_by, 1)}")
        return "\n".join(lines)

    @property
    def cost(self) -> int:
        return tokens(f"{self.as_text()}\n\n")


@dataclass(frozen=True)
class Answer:
    results: Sequence[Result] = ()
    left_out: Sequence[str] = ()  # The keys of the matches that are not results, best first.
    budget: int = DEFAULT_BUDGET
    notices: Sequence[str] = ()
    quoted_count: int = 0  # How many of the first results the text quotes.
    unquoted: Sequence[str] = ()  # The keys of the strong matches that it has no room for.
    nearest: Sequence[str] = ()  # The keys of the best weak matches.
    nothing: str = "No note covers this."

    def as_json(self) -> dict[str, Any]:
        return {
            "results": msgspec.to_builtins(list(self.results)),
            "tokens": tokens(self.as_text()) if self.results else 0,
            "omitted": len(self.left_out),
            "next": list(self.left_out[:_NAMED]),
            "notices": list(self.notices),
        }

    def as_text(self) -> str:
        blocks = [result.as_text() for result in self.results[: self.quoted_count]]
        room = self.budget - tokens("\n\n".join(blocks)) - 1
        # The verdict is printed whatever the budget.
        ending = self._verdict()
        room -= sum(tokens(f"{line}\n") for line in ending)
        ending += fitting([*self.notices, *self._pointers()], room)
        if ending:
            blocks.append("\n".join(ending))
        return "\n\n".join(blocks)

    def _verdict(self) -> list[str]:
        count = len(self.unquoted)
        if self.quoted_count and count:
            return [f"{count} more left out: raise the budget, or ask more narrowly."]
        if count:
            return [f"Nothing fits in {self.budget} tokens; {count} left out. Raise the budget."]
        if self.quoted_count:
            return []
        if self.nearest:
            return [f"No note is a sure match. Nearest: {', '.join(self.nearest)}."]
        return [self.nothing]

    def _pointers(self) -> list[str]:
        return [f"Next: {key}" for key in self.unquoted[:_NAMED]]


def room_for_results(budget: int) -> int:
    """Return the budget less a tenth, from 20 to 80 tokens, for saying what was left out."""
    return budget - min(80, max(20, budget // 10))


# Completes a result so that it costs at most so many tokens. None if it cannot.
Fit = Callable[[Candidate, Result, int], Result | None]


def compose(
    library: Library,
    candidates: Sequence[Candidate],
    fit: Fit,
    *,
    others: Sequence[Note],
    notices: Sequence[str],
    budget: int | None,
    limit: int,
) -> Answer:
    """Build an answer from `candidates`, of which the strong come first.

    A budget that the caller gave limits the results. The default one limits only the text.
    """
    chosen = candidates[:limit]
    freshness = library.stale_notes([each.note.key for each in chosen])
    changed = library.changed_sources([each.note.key for each in chosen])
    best_score = max((each.score for each in chosen), default=0) or 1
    room = room_for_results(budget or DEFAULT_BUDGET)

    results: list[Result] = []
    quoted_count = 0
    for candidate in chosen:
        bare = _bare_result(library, candidate, best_score, freshness.explain(candidate.note.key))
        bare = replace(bare, changed_sources=changed.get(candidate.note.key, []))
        result = fit(candidate, bare, room)
        if result:
            room -= result.cost
            quoted_count += candidate.strong
        elif budget is None:
            room = 0
            result = fit(candidate, bare, _ROOM_BEYOND_THE_TEXT) or bare
        else:
            break
        results.append(result)

    usage.count_delivered(library.corpus.project, [each.key for each in results[:quoted_count]])
    unchecked = [freshness.unchecked] if quoted_count and freshness.unchecked else []
    rest = [*(each.note for each in candidates[len(results) :]), *others]
    return Answer(
        results=results,
        left_out=[note.key for note in rest],
        budget=budget or DEFAULT_BUDGET,
        notices=[*library.notices, *notices, *unchecked],
        quoted_count=quoted_count,
        unquoted=[each.note.key for each in candidates[quoted_count:] if each.strong],
        nearest=[each.note.key for each in candidates if each.score and not each.strong][:_NAMED],
    )


def _bare_result(
    library: Library, candidate: Candidate, best_score: float, warnings: list[str]
) -> Result:
    note = candidate.note
    return Result(
        key=note.key,
        path=note.path,
        layer=note.layer,
        title=note.title,
        score=round(candidate.score / best_score, 3),
        strong=candidate.strong,
        stale=bool(warnings),
        warnings=[*warnings[:_WARNINGS], *and_more(len(warnings) - _WARNINGS)],
        unreviewed=not is_reviewed(note),
        reason=candidate.reason,
        repeated_by=candidate.repeated_by,
        partly_superseded_by=[each.key for each in library.partial_successors(note)],
    )
