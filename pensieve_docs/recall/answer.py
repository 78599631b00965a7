"""What recall and check return: results that fit a budget, and what was left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import Struct

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.standing import is_reviewed
from pensieve_docs.recall.budget import fitting, tokens
from pensieve_docs.recall.library import Library
from pensieve_docs.text.lists import and_more

_WARNINGS = 2  # For one result. `show` lists them all.
_NAMED = 3  # Of the results that were left out.


class Evidence(Struct, frozen=True):
    kind: str  # `alternative`, `invalidation` or `code`.
    line: int
    text: str
    matched: Sequence[str]  # The words or paths of the plan that led here.

    def as_text(self) -> str:
        if self.kind == "code":
            return f"! Cites {', '.join(self.matched)}"
        what = "Rejected alternative" if self.kind == "alternative" else "Invalidation condition"
        return f"! {what} (line {self.line}; you mention {', '.join(self.matched)}): {self.text}"


class Result(Struct, frozen=True):
    key: str
    path: str
    layer: str
    title: str
    score: float
    stale: bool
    warnings: Sequence[str]
    unreviewed: bool
    reason: str  # Why it is here, if not for its own words.
    excerpt: str = ""
    line: int = 1
    anchor: str = ""
    evidence: Sequence[Evidence] = ()

    @classmethod
    def of(cls, library: Library, note: Note, score: float, reason: str = "") -> "Result":
        warnings = library.freshness.explain(note.key)
        warnings[_WARNINGS:] = and_more(len(warnings) - _WARNINGS)
        named = note.key, note.path, note.layer, note.title
        return cls(*named, round(score, 3), bool(warnings), warnings, not is_reviewed(note), reason)

    def as_text(self) -> str:
        marks = "; ".join(filter(None, ("unreviewed" * self.unreviewed, self.reason)))
        lines = [
            f"## {self.title}" + f" ({marks})" * bool(marks),
            f"{self.key} | {self.path}:{self.line}",
            f"STALE: {' '.join(self.warnings)}" * self.stale,
            *(each.as_text() for each in self.evidence),
            self.excerpt,
        ]
        return "\n".join(filter(None, lines))

    @property
    def cost(self) -> int:
        return tokens(f"{self.as_text()}\n\n")


def room_for_results(budget: int) -> int:
    """The rest is for saying what was left out."""
    return budget - min(80, max(20, budget // 10))


@dataclass(frozen=True)
class Answer:
    results: Sequence[Result]
    left_out: Sequence[str]  # Keys, best first.
    budget: int
    notices: Sequence[str] = ()
    nothing: str = "No note matches."

    def as_json(self) -> dict[str, Any]:
        return {
            "results": msgspec.to_builtins(list(self.results)),
            "tokens": tokens(self.as_text()) if self.results else 0,
            "omitted": len(self.left_out),
            "next": self._next,
            "notices": list(self.notices),
        }

    def as_text(self) -> str:
        count = len(self.left_out)
        if self.results:
            verdict = f"{count} more left out: raise --budget or --limit." if count else ""
        elif count:
            verdict = f"Nothing fits in {self.budget} tokens; {count} left out. Raise --budget."
        else:
            verdict = self.nothing
        text = "\n\n".join(filter(None, [*(each.as_text() for each in self.results), verdict]))
        extras = [*self.notices, *(f"Next: {key}" for key in self._next)]
        added = "\n".join(fitting(extras, self.budget - tokens(text) - 1))
        return ("\n" if verdict else "\n\n").join(filter(None, (text, added)))

    @property
    def _next(self) -> list[str]:
        return list(self.left_out[:_NAMED])
