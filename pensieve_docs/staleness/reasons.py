"""The result of a scan: what is, or may be, no longer true in each note."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec import Struct

from pensieve_docs.corpus import Corpus


class Reason(Struct, frozen=True, gc=False):
    code: str  # CODE-001, CODE-002 or CODE-003.
    line: int
    message: str  # One sentence, with paths and names in backticks.
    subject: str = ""  # The name, or the path from the project root.
    commit: str | None = None  # The one that took it away. None if that is not committed yet.
    renamed_to: str | None = None
    key: str = ""
    kind: str = ""  # For CODE-001: path, identifier, flag or value.
    typed: str = ""  # The subject as the note spells it.
    lines: tuple[int, ...] = ()  # `line`, and the later ones that say the same.
    claim: str = ""  # What `refine keep` records: the subject, with its value if it has one.
    path: str = ""  # The file that went, or that had the name.
    new_value: str | None = None  # A value that may be quoted, or the file that a name moved to.


@dataclass(frozen=True, eq=False)
class Freshness:
    corpus: Corpus
    reasons: Mapping[str, Sequence[Reason]]  # By key, for the notes that have any.
    unchecked: str = ""  # What git could not tell, as a sentence.

    def explain(self, key: str) -> list[str]:
        """Say why a note is stale, in sentences. Empty if it is not."""
        sentences = []
        for reason in self.reasons.get(key, ()):
            if reason.code == "CODE-001":
                sentences.append(f"Line {reason.line}: {reason.message}")
            elif reason.code == "CODE-003":
                sentences.append(reason.message)
        return sentences


def since_phrase(commit: str | None) -> str:
    """Say since when something has been so."""
    return f"since {commit[:7]}" if commit else "in the work tree"
