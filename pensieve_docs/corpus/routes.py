"""The routes from CLAUDE.md and AGENTS.md to pipelines."""

import re

from pensieve_docs.corpus.corpus import Corpus
from pensieve_docs.corpus.layout import fold, place_of
from pensieve_docs.corpus.note import Note
from pensieve_docs.schema import SCHEMA

_TRIGGERS = re.compile(
    rf"(?:{'|'.join(SCHEMA.trigger_labels)})\s*(?:[:：—–]|--?)(.+?)(?:[.。](?:\s|$)|。|$)",
    re.IGNORECASE,
)
_ROUTE = re.compile(rf"(?<![\w-]){SCHEMA.layers['pipeline'].folder}/[^`\n*<>]{{1,300}}?\.md")


def imports_file(text: str, name: str) -> bool:
    """Whether an instruction file pulls in another with `@name`."""
    return bool(re.search(rf"(?<!\S)@(?:\./)?{re.escape(name)}(?![\w/-])", text))


def routed_pipelines(corpus: Corpus) -> list[Note]:
    """The pipelines that bind, our own first."""
    pipelines = (note for note in corpus.notes.values() if note.layer == "pipeline")
    active = [note for note in pipelines if corpus.standing.is_binding(note)]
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
        if key not in corpus.notes or not corpus.standing.is_current(corpus.notes[key])
    ]
    return missing, gone
