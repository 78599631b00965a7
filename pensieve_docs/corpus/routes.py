"""The routes from CLAUDE.md and AGENTS.md to pipelines."""

import re
from typing import NamedTuple

from pensieve_docs.corpus.corpus import Corpus
from pensieve_docs.corpus.layout import fold, place_of
from pensieve_docs.corpus.markers import fenced_lines
from pensieve_docs.corpus.note import Note
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text import lazy_re

# "Trigger words: deploy, ship." The list ends with its sentence.
_TRIGGERS = lazy_re.compile(
    rf"(?:{'|'.join(SCHEMA.trigger_labels)})\s*(?:[:：—–]|--?)(.+?)(?:[.。](?:\s|$)|。|$)",
    re.IGNORECASE,
)
_BETWEEN_TRIGGERS = lazy_re.compile(r"[,，、;；]| / ")
_ROUTE = lazy_re.compile(rf"(?<![\w-]){SCHEMA.layers['pipeline'].folder}/[^`\n*<>]{{1,300}}?\.md")
_CODE_SPAN = lazy_re.compile(r"(`++)[^`\n]*+\1")
_COMMENT = lazy_re.compile(r"<!--.{0,2000}?-->", re.DOTALL)


class WrongRoutes(NamedTuple):
    missing: list[str]  # The keys of binding pipelines that have no route.
    gone: list[str]  # The keys that have a route, but no current pipeline.


def imports_file(text: str, name: str) -> bool:
    """Return whether `text` pulls in a file with `@name`, outside code and comments."""
    lines = text.split("\n")
    fenced = fenced_lines(lines)
    prose = "\n".join(line for number, line in enumerate(lines, 1) if number not in fenced)
    prose = _COMMENT.sub(" ", _CODE_SPAN.sub(" ", prose))
    return bool(re.search(rf"(?<!\S)@(?:\./)?{re.escape(name)}(?![\w/-])", prose))


def routed_pipelines(corpus: Corpus) -> list[Note]:
    """Return the pipelines that bind, with the seeds first."""
    pipelines = (note for note in corpus.notes.values() if note.layer == "pipeline")
    binding = filter(corpus.standing.is_binding, pipelines)
    return sorted(binding, key=lambda note: note.key not in SCHEMA.seeds.critical)


def triggers_of(pipeline: Note) -> list[str]:
    """Return its `triggers`, else those in its description, else the words of its name."""
    if listed := pipeline.listed("triggers"):
        return list(listed)
    if match := _TRIGGERS.search(pipeline.description):
        words = (word.strip(" \"'`“”「」") for word in _BETWEEN_TRIGGERS.split(match[1]))
        return [word for word in words if word]
    return [re.sub(r"[-_]+", " ", pipeline.name.removeprefix("run-when-"))]


def names(corpus: Corpus, text: str, pipeline: Note) -> bool:
    """Return whether `text` holds the pipeline's path, with or without the notes' folder."""
    return fold(pipeline.path.removeprefix(corpus.path(""))) in fold(text)


def wrong_routes(corpus: Corpus, block: str) -> WrongRoutes:
    pipelines = routed_pipelines(corpus)
    missing = [note.key for note in pipelines if not names(corpus, block, note)]
    is_full = len(pipelines) - len(missing) >= SCHEMA.max_routes
    return WrongRoutes([] if is_full else missing, gone_routes(corpus, block))


def gone_routes(corpus: Corpus, text: str) -> list[str]:
    """Return the keys of the absent, archived or superseded pipelines that `text` names."""
    gone = []
    for line in text.split("\n"):
        for key in _keys_named(corpus, line):
            note = corpus.notes.get(key)
            is_current = note is not None and corpus.standing.is_current(note)
            if not is_current and key not in gone:
                gone.append(key)
    return gone


def _keys_named(corpus: Corpus, line: str) -> list[str]:
    if ".md" not in line:
        return []
    # An included pipeline's key does not follow from its path.
    pipelines = (note for note in corpus.notes.values() if note.layer == "pipeline")
    if included := [note.key for note in pipelines if note.included and note.path in line]:
        return included
    places = map(place_of, _ROUTE.findall(line))
    return [place.key for place in places if place]
