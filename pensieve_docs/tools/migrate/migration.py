"""What a migration did with each file, for the terminal, for the report file and for scripts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from pensieve_docs.doctor import Finding
from pensieve_docs.text.escape import markdown_code, markdown_text, terminal_line
from pensieve_docs.tools.shared import reports
from pensieve_docs.tools.shared.replies import first_lines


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


class MigrationStep(NamedTuple):
    action: Action
    path: str
    destination: str | None = None
    diff: str = ""  # The replacement lines of a pipeline.

    @property
    def paths(self) -> list[str]:
        return [self.path, self.destination] if self.destination else [self.path]


@dataclass(frozen=True)
class Migration:
    steps: list[MigrationStep]
    doctor: dict[str, Any]  # The summary of the folder afterwards.
    backup: str | None = None
    changed_anything: bool = True
    dry_run: bool = False

    def as_json(self) -> dict[str, Any]:
        return {
            "status": self.doctor["status"],
            "state": self.doctor["state"],
            "next_step": self.doctor["next_step"],
            "backup": self.backup,
            "steps": [step._asdict() for step in self.steps],
        }

    def as_text(self) -> str:
        parts = []
        if not self.dry_run:  # A dry run prints the whole diff anyway.
            parts.append(self._replacement_lines().rstrip())
        for heading, steps in self._groups():
            lines = ["  " + terminal_line(" -> ".join(step.paths)) for step in steps]
            parts.append("\n".join([f"{heading}:", *first_lines(lines)]))
        parts.append("\n".join(self._conclusion()))
        return "\n\n".join(filter(None, parts))

    def as_markdown(self, caused: Sequence[Finding]) -> str:
        parts = ["# Pensieve Migrate Report", *self._conclusion()]
        for heading, steps in self._groups():
            items = [" → ".join(map(markdown_code, step.paths)) for step in steps]
            parts.append(reports.section(heading, items))
        parts.append(reports.diff_section("Replacement lines", self._replacement_lines()))
        parts.append(reports.section("New findings", map(_described, caused)))
        return "\n\n".join(filter(None, parts))

    def _groups(self) -> Iterator[tuple[str, list[MigrationStep]]]:
        for action in Action:
            if steps := [step for step in self.steps if step.action == action]:
                yield HEADINGS[action], steps

    def _replacement_lines(self) -> str:
        return "".join(step.diff for step in self.steps).replace("\r\n", "\n")

    def _conclusion(self) -> Iterator[str]:
        if not self.changed_anything:
            yield "There is nothing to migrate."
        if self.backup:
            folder = markdown_code(self.backup)
            yield f"Every file that was changed or removed is saved in {folder}."
        verdict = "Doctor: {status}, {must_fix} must fix."
        if self.doctor["next_step"] == "self-improve":  # That command mends no finding.
            verdict += " `pensieve doctor` says what to change."
        elif self.doctor["next_step"] != "none":
            verdict += " Next step: `pensieve {next_step}`"
        yield verdict.format_map(self.doctor)


def _described(finding: Finding) -> str:
    place = markdown_code(f"{finding.path}:{finding.line}")
    return f"{place} {finding.code}: {markdown_text(finding.message)}"
