"""The marked block in CLAUDE.md and AGENTS.md that routes agents to pipelines."""

import re
from typing import NamedTuple

from pensieve_docs.corpus.corpus import Corpus
from pensieve_docs.corpus.layout import fold, place_of
from pensieve_docs.corpus.note import Note
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA, Markers

_TRIGGERS = re.compile(
    rf"(?:{'|'.join(SCHEMA.trigger_labels)})\s*(?:[:：—–]|--?)(.+?)(?:[.。](?:\s|$)|。|$)",
    re.IGNORECASE,
)
_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})(.*)")
_ROUTE = re.compile(rf"(?<![\w-]){SCHEMA.layers['pipeline'].folder}/[^`\n*<>]{{1,300}}?\.md")


class MarkedLines(NamedTuple):
    """The lines of the start marker and of the end marker."""

    start: int
    end: int

    def inside(self, text: str) -> str:
        return "\n".join(text.split("\n")[self.start : self.end - 1])


def find_markers(text: str, markers: Markers, path: str) -> MarkedLines | None:
    """None if there are no markers. Raises `PensieveError` if they are malformed."""
    lines = text.split("\n")
    quoted = _fenced_lines(lines)
    found = [
        (number, marker)
        for number, line in enumerate(lines, 1)
        for marker in (markers.start, markers.end)
        if number not in quoted and marker in line and f"`{marker}`" not in line
    ]
    if not found:
        return None
    expected = [markers.start, markers.end]
    if [lines[number - 1].strip() for number, _ in found] == expected:
        return MarkedLines(found[0][0], found[1][0])
    raise PensieveError(
        "The markers are malformed.",
        f"Keep one `{markers.start}` and, below it, one `{markers.end}`, each alone on its line.",
        path=path,
        line=found[-1][0],
    )


def _fenced_lines(lines: list[str]) -> set[int]:
    """Only closed fences count: an unclosed one must not hide a block that we wrote below it."""
    fenced: set[int] = set()
    fence, opened = "", 0
    for number, line in enumerate(lines, 1):
        if not (match := _FENCE.match(line)):
            continue
        if not fence:
            fence, opened = match[1], number
        elif match[1].startswith(fence) and not match[2].strip():
            fenced.update(range(opened, number))
            fence = ""
    return fenced


def imports_file(text: str, name: str) -> bool:
    """Whether an instruction file pulls in another with `@name`."""
    return bool(re.search(rf"(?<!\S)@(?:\./)?{re.escape(name)}(?![\w/-])", text))


def routed_pipelines(corpus: Corpus) -> list[Note]:
    """The active long-term pipelines, our own first."""
    pipelines = (note for note in corpus.notes.values() if note.layer == "pipeline")
    active = [note for note in pipelines if note.status == "active" and not note.short_term]
    return sorted(active, key=lambda note: note.key not in SCHEMA.seeds.critical)


def triggers_of(pipeline: Note) -> list[str]:
    if listed := pipeline.listed("triggers"):
        return list(listed)
    if match := _TRIGGERS.search(pipeline.description):
        words = (word.strip(" \"'`“”「」") for word in re.split(r"[,，、;；]| / ", match[1]))
        return [word for word in words if word]
    return [re.sub(r"[-_]+", " ", pipeline.name.removeprefix("run-when-"))]


def wrong_routes(corpus: Corpus, block: str) -> tuple[list[str], list[str]]:
    """The keys of the pipelines that `block` lacks, and of those that it names but are gone."""
    active = routed_pipelines(corpus)
    start, folded = len(corpus.path("")), fold(block)
    missing = [note.key for note in active if fold(note.path[start:]) not in folded]
    if len(active) - len(missing) >= SCHEMA.max_routes:
        missing = []
    named = (place.key for path in _ROUTE.findall(block) if (place := place_of(path)))
    gone = [
        key
        for key in dict.fromkeys(named)
        if key not in corpus.notes or corpus.notes[key].status == "archived"
    ]
    return missing, gone
