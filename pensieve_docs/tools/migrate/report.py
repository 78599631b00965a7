"""What a migration did, for the terminal, for the report file and for scripts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pensieve_docs.doctor import Finding
from pensieve_docs.text.escape import markdown_code, markdown_text, terminal_line
from pensieve_docs.tools import reports
from pensieve_docs.tools.migrate.steps import HEADINGS, Action, Step
from pensieve_docs.tools.replies import first_lines


@dataclass(frozen=True)
class Migration:
    steps: list[Step]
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

    def _groups(self) -> Iterator[tuple[str, list[Step]]]:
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
