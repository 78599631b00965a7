"""What migrate did with each file, in the words of its report."""

from enum import StrEnum
from typing import NamedTuple


class Action(StrEnum):
    MOVED = "moved"
    COPIED = "copied"
    DUPLICATE = "duplicate"
    CONFLICT = "conflict"
    REPLACED_SEED = "replaced_seed"
    RETIRED = "retired"
    LEFT = "left"
    RENAMED = "renamed"
    COMPLETED = "completed"
    REWRITTEN = "rewritten"
    CREATED = "created"
    REFRESHED = "refreshed"


HEADINGS = {
    Action.MOVED: "Moved",
    Action.COPIED: "Copied, and the original kept",
    Action.DUPLICATE: "Skipped: an identical file exists",
    Action.CONFLICT: "Renamed: a different file has that name. `refine merge` joins two notes",
    Action.REPLACED_SEED: "Replaced an unedited seed",
    Action.RETIRED: "Removed to the backup: the older tool generated these",
    Action.LEFT: "Left in place: not a note, or unreadable",
    Action.RENAMED: "Renamed, and the links to them updated",
    Action.COMPLETED: "Missing frontmatter added",
    Action.REWRITTEN: "Calls of the older tool's scripts replaced with our commands",
    Action.CREATED: "Created",
    Action.REFRESHED: "Generated again",
}


class Step(NamedTuple):
    action: Action
    path: str
    destination: str | None = None
    diff: str = ""  # The replacement lines of a pipeline.

    @property
    def paths(self) -> list[str]:
        return [self.path, self.destination] if self.destination else [self.path]
