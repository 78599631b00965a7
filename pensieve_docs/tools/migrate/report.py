"""What a migration did, for the terminal, for the report file and for scripts."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pensieve_docs.text.escape import markdown_code, markdown_text
from pensieve_docs.tools import reports
from pensieve_docs.tools.migrate.steps import HEADINGS, Action, Step
from pensieve_docs.tools.plan import Outcome


class Migration(NamedTuple):
    steps: list[Step]
    doctor: dict[str, Any]  # The summary of the folder afterwards.
    backup: str | None = None


def as_json(outcome: Outcome[Migration]) -> dict[str, Any]:
    steps, doctor, backup = outcome.result
    return {
        "status": doctor["status"],
        "state": doctor["state"],
        "next_step": doctor["next_step"],
        "backup": backup,
        "steps": [step._asdict() for step in steps],
    }


def as_text(outcome: Outcome[Migration]) -> str:
    # A dry run prints the whole diff anyway.
    parts = [] if outcome.dry_run else [_replacement_lines(outcome).rstrip()]
    for heading, steps in _groups(outcome):
        lines = ("  " + " -> ".join(_paths(step)) for step in steps)
        parts.append("\n".join([f"{heading}:", *lines]))
    return "\n\n".join(filter(None, [*parts, "\n".join(_conclusion(outcome))]))


def as_markdown(outcome: Outcome[Migration]) -> str:
    findings = (
        f"{markdown_code(f'{each.path}:{each.line}')} {each.code}: {markdown_text(each.message)}"
        for each in outcome.caused
    )
    parts = [
        "# Pensieve Migrate Report",
        *_conclusion(outcome),
        *(
            reports.section(heading, (" → ".join(map(markdown_code, _paths(s))) for s in steps))
            for heading, steps in _groups(outcome)
        ),
        reports.diff_section("Replacement lines", _replacement_lines(outcome)),
        reports.section("New findings", findings),
    ]
    return "\n\n".join(filter(None, parts))


def _groups(outcome: Outcome[Migration]) -> Iterator[tuple[str, list[Step]]]:
    for action in Action:
        if steps := [step for step in outcome.result.steps if step.action == action]:
            yield HEADINGS[action], steps


def _paths(step: Step) -> list[str]:
    return [step.path, step.destination] if step.destination else [step.path]


def _replacement_lines(outcome: Outcome[Migration]) -> str:
    return "".join(step.diff for step in outcome.result.steps).replace("\r\n", "\n")


def _conclusion(outcome: Outcome[Migration]) -> Iterator[str]:
    _, doctor, backup = outcome.result
    if not outcome.changes:
        yield "There is nothing to migrate."
    if backup:
        yield f"Every file that was changed or removed is saved in {markdown_code(backup)}."
    step = "" if doctor["next_step"] == "none" else f" Next step: `pensieve {doctor['next_step']}`"
    yield f"Doctor: {doctor['status']}, {doctor['must_fix']} must fix.{step}"
