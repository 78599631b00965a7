"""A pipeline's tasks, marked so that they show as a row of steps."""

import re

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.note import Heading
from pensieve_docs.corpus.sections import find_section, subsections

_NUMBERED = re.compile(r"(?:task|step|phase|任务|步骤|阶段)\s*\d|第.{1,3}步", re.IGNORECASE)
_BEFORE_HEADING = re.compile(r'(?=<h[1-6] id=")')
_OPENING = re.compile(r'<h([1-6]) id="([^"]+)"')


def tasks_of(pipeline: Note) -> list[Heading]:
    """The subsections of its Task Blueprint, or else the headings like "Task 1"."""
    if blueprint := find_section(pipeline, "blueprint"):
        inside = subsections(pipeline.headings, blueprint)
        if inside:
            return [heading for heading in inside if heading.level == inside[0].level]
    return [heading for heading in pipeline.headings if _NUMBERED.match(heading.text)]


def marked(html: str, pipeline: Note) -> str:
    """Each task in a numbered section. Without tasks, the blueprint's list holds the steps."""
    numbers = {task.anchor: number for number, task in enumerate(tasks_of(pipeline), 1)}
    blueprint = find_section(pipeline, "blueprint")
    first, *sections = _BEFORE_HEADING.split(html)
    pieces = [first]
    task_level = 0  # Of the heading of the task that is open, if one is.
    for section in sections:
        opening = _OPENING.match(section)
        if not opening:
            pieces.append(section)
            continue
        level, anchor = int(opening[1]), opening[2]
        if task_level and (level <= task_level or anchor in numbers):
            pieces.append("</section>")
            task_level = 0
        if anchor in numbers:
            pieces.append(f'<section class="pv-step" data-step="{numbers[anchor]}">')
            task_level = level
        if not numbers and blueprint and anchor == blueprint.anchor:
            pieces.append(section.replace("<ol>", '<ol class="pv-steps">', 1))
        else:
            pieces.append(section)
    if task_level:
        pieces.append("</section>")
    return "".join(pieces)
