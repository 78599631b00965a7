"""What refine did to one note."""

from msgspec import Struct


class Refined(Struct, frozen=True, omit_defaults=True):
    key: str
    path: str
    action: str  # promoted, moved, merged, created, updated, kept, archived, deleted or unchanged
    old_key: str = ""
    review_by: str = ""
    linked_from: tuple[str, ...] = ()  # The notes whose links a deletion breaks.

    def as_text(self) -> str:
        text = f"{self.action} {f'{self.old_key} -> ' if self.old_key else ''}{self.key}"
        if self.review_by:
            text += f", next review on {self.review_by}"
        if self.linked_from:
            text += f", which is linked from {', '.join(self.linked_from)}"
        return text
