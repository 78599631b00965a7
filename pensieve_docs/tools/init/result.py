"""What `init` did, and what it suggests next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pensieve_docs.store import Change
from pensieve_docs.text.budget import listed
from pensieve_docs.text.escape import terminal_line
from pensieve_docs.tools.init.candidates import Candidate


@dataclass(frozen=True)
class Initialised:
    advice: list[str]  # What is left for the user to do.
    candidates: list[Candidate]
    documents: Mapping[str, int]  # How many `include` would read, at each path that it finds.
    changes: Sequence[Change] = ()
    dry_run: bool = False

    def as_json(self) -> dict[str, Any]:
        return {
            "advice": self.advice,
            "candidates": [candidate._asdict() for candidate in self.candidates],
            "includable": [{"path": path, "documents": n} for path, n in self.documents.items()],
        }

    def as_text(self) -> str:
        paragraphs = [self._changed_files() or "This project is set up already.", *self.advice]
        if self.changes and not self.dry_run:
            paragraphs.append(
                "Commit these files. `pensieve doctor` checks the notes; "
                "`pensieve serve` shows them."
            )
        if self.documents:
            paragraphs.append(self._documents_to_include())
        if self.candidates:
            paragraphs.append(self._notes_to_write())
        return "\n\n".join(paragraphs)

    def _changed_files(self) -> str:
        telling = [change for change in self.changes if not change.path.endswith("/.gitkeep")]
        return "\n".join(f"{change.action} {change.path}" for change in telling or self.changes)

    def _documents_to_include(self) -> str:
        largest_first = sorted(self.documents, key=lambda path: -self.documents[path])
        places = [f"{terminal_line(path)} ({self.documents[path]:,})" for path in largest_first]
        return (
            f"This project has documents already: {listed(places)}.\n"
            "`pensieve include` lists them, and `pensieve include --all` reads them where they lie."
        )

    def _notes_to_write(self) -> str:
        lines = ["Perhaps worth recording with `pensieve self-improve`:"]
        for candidate in self.candidates:
            lines.append(f"  {terminal_line(candidate.source)}: {candidate.evidence}")
            lines.append(f"      {candidate.type}: {candidate.question}")
        return "\n".join(lines)
