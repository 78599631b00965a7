"""What refine did to each note."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import Struct

from pensieve_docs.text.budget import listed
from pensieve_docs.tools.shared.replies import first_lines


class Refined(Struct, frozen=True, omit_defaults=True):
    key: str
    path: str
    action: str  # promoted, moved, merged, created, updated, kept, archived, deleted or unchanged
    old_key: str = ""
    review_by: str = ""
    linked_from: tuple[str, ...] = ()  # The notes whose links a deletion breaks.

    def as_text(self) -> str:
        text = f"{self.action} {self.key}"
        if self.old_key:
            text = f"{self.action} {self.old_key} -> {self.key}"
        if self.review_by:
            text += f", next review on {self.review_by}"
        if self.linked_from:
            text += f", which is linked from {listed(self.linked_from)}"
        return text


@dataclass(frozen=True)
class RefinedNotes:
    written: Sequence[Refined]

    def as_json(self) -> dict[str, Any]:
        return {"written": msgspec.to_builtins(self.written)}

    def as_text(self) -> str:
        return "\n".join(first_lines([note.as_text() for note in self.written]))
