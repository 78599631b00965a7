"""Tasks, the buffer and patterns as plain text, or as Markdown from `templates/evolve/`."""

import json
import shlex
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from pensieve_docs.evolve.buffer import BufferItem, Statistics
from pensieve_docs.evolve.records import TaskProgress
from pensieve_docs.system.resources import TEMPLATES
from pensieve_docs.text.budget import and_more, counted
from pensieve_docs.text.escape import markdown_code, markdown_literal
from pensieve_docs.tools.shared.replies import MOST_LINES

if TYPE_CHECKING:
    from pensieve_docs.evolve.pattern_miner import Pattern, Patterns


_TYPES_SHOWN = 8  # A pattern takes up to about ten lines.
_VALUE_CHARACTERS = 40  # So that a row of the buffer fits a terminal.


def format_tasks(unfinished: Sequence[TaskProgress]) -> str:
    rows = [
        (task.id, task.type, task.status, format_time(task.updated), "".join(task.steps[-1:]))
        for task in unfinished
    ]
    header = ("ID", "TYPE", "STATUS", "LAST ACTIVE", "LAST STEP")
    return format_table(header, rows) if rows else "There are no unfinished tasks."


def format_items(live: Sequence[BufferItem]) -> str:
    rows = [
        (
            item.key,
            str(item.version),
            str(item.accesses),
            format_time(item.expires),
            preview(item.value, _VALUE_CHARACTERS),
        )
        for item in live
    ]
    header = ("KEY", "VERSION", "ACCESSES", "EXPIRES", "VALUE")
    return format_table(header, rows) if rows else "There are no such keys."


def format_statistics(buffer: Statistics) -> str:
    return (
        f"{buffer.keys:,} of {buffer.max_keys:,} keys, {buffer.bytes:,} bytes of "
        f"{buffer.max_bytes >> 20} MiB, {buffer.accesses:,} accesses, {buffer.expired:,} expired."
    )


def format_patterns(found: "Patterns") -> str:
    parts = ["\n  ".join(_pattern(pattern)) for pattern in found.patterns]
    for few in found.too_few_runs:
        shortfall = f"{counted(few.runs, 'finished run')} of the {few.needed} needed"
        parts.append(f"{few.type}: too little data: {shortfall}.")
    if not parts:
        return "No task has finished yet. Journal some with `pensieve task`."
    shown = parts[:_TYPES_SHOWN]
    if left_out := len(parts) - len(shown):
        shown.append(f"… and {counted(left_out, 'rarer type')}. Name a type to see it.")
    return "\n\n".join(shown)


def _pattern(pattern: "Pattern") -> Iterator[str]:
    runs, successes = pattern.runs, pattern.successes
    yield f"{pattern.type}: {successes} of {runs} runs succeeded ({pattern.success_rate:.0%})"
    mean, median = format_duration(pattern.mean_duration), format_duration(pattern.median_duration)
    yield f"Duration: mean {mean}, median {median}"
    if pattern.best_practice:
        yield f"Best practice: {' → '.join(pattern.best_practice)}"
    yield pattern.best_practice_evidence
    for step, count in pattern.step_runs.items():
        if step not in pattern.best_practice:
            yield f"At no usual place: {step} ({count} of {successes} successful runs)"
    for issue in pattern.common_issues:
        yield f"Common issue: {issue.issue} ({issue.runs} of {runs} runs)"
    for risky in pattern.failure_steps:
        yield (
            f"Goes with failure: {risky.step} ({risky.failed_runs} of {runs - successes} failed "
            f"runs, {risky.successful_runs} of {successes} successful ones)"
        )
    for recommendation in pattern.recommendations:
        yield f"{recommendation.kind.capitalize()}: {recommendation.message}"


def format_duration(seconds: float) -> str:
    """Format a duration in the largest unit of which it has two."""
    if seconds < 2 * 60:
        return f"{seconds:.1f} s"
    if seconds < 2 * 3600:
        return f"{seconds / 60:.1f} min"
    return f"{seconds / 3600:.1f} h"


def format_time(time: datetime | None) -> str:
    """Format a time in the local zone."""
    return f"{time.astimezone():%Y-%m-%d %H:%M}" if time else "never"


def preview(value: object, length: int) -> str:
    """Return `value` as JSON, cut to `length` characters."""
    whole = json.dumps(value, ensure_ascii=False)
    return whole if len(whole) <= length else f"{whole[: length - 1]}…"


def format_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    shown = [header, *rows[:MOST_LINES]]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in shown]
    return "\n".join([*lines, *and_more(len(rows) - MOST_LINES)])


def render_template(template: str, /, **values: object) -> str:
    """Render a template, which must pass users' words through its filter `code` or `text`."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES / "evolve"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(code=markdown_code, text=markdown_literal)
    return (
        environment.get_template(f"{template}.jinja").render(values, quote=shlex.quote).rstrip()
        + "\n"
    )
