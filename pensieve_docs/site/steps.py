"""A pipeline's tasks, marked so that they show as a row of steps."""

import re
from itertools import takewhile

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.note import Heading
from pensieve_docs.corpus.sections import find_section

_NUMBERED = re.compile(r"(?:task|step|phase|任务|步骤|阶段)\s*\d|第.{1,3}步", re.IGNORECASE)
_BEFORE_HEADING = re.compile(r'(?=<h[1-6] id=")')
_OPENING = re.compile(r'<h([1-6]) id="([^"]+)"')


def tasks_of(pipeline: Note) -> list[Heading]:
    """The subsections of its Task Blueprint, or else the headings like "Task 1"."""
    headings = pipeline.headings
    if blueprint := find_section(pipeline, "blueprint"):
        later = headings[headings.index(blueprint) + 1 :]
        inside = list(takewhile(lambda heading: heading.level > blueprint.level, later))
        if inside:
            return [heading for heading in inside if heading.level == inside[0].level]
    return [heading for heading in headings if _NUMBERED.match(heading.text)]


def marked(html: str, pipeline: Note) -> str:
    numbers = {task.anchor: number for number, task in enumerate(tasks_of(pipeline), 1)}
    blueprint = find_section(pipeline, "blueprint")
    first, *sections = _BEFORE_HEADING.split(html)
    pieces, open_level = [first], 0
    for section in sections:
        opening = _OPENING.match(section)
        level, anchor = (int(opening[1]), opening[2]) if opening else (7, "")
        if open_level and (level <= open_level or anchor in numbers):
            pieces.append("</section>")
            open_level = 0
        if anchor in numbers:
            pieces.append(f'<section class="pv-step" data-step="{numbers[anchor]}">')
            open_level = level
        is_list = not numbers and blueprint and anchor == blueprint.anchor
        pieces.append(section.replace("<ol>", '<ol class="pv-steps">', 1) if is_list else section)
    return "".join(pieces) + ("</section>" if open_level else "")
