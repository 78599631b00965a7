"""`impact`: the decisions and pipelines that a change to some notes or code would touch."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.layout import LAYER_OF_FOLDER
from pensieve_docs.errors import PensieveError
from pensieve_docs.history import citing, dependents
from pensieve_docs.recall.answer import room_for_results
from pensieve_docs.recall.budget import fitting
from pensieve_docs.recall.library import Filter, Library
from pensieve_docs.text import credentials


class Affected(Struct, frozen=True):
    key: str
    layer: str
    title: str
    via: Sequence[str]  # From a note that was named, or that cites the code, to this one.
    paths: Sequence[str]  # The code that the first of `via` cites.

    def as_text(self) -> str:
        chain = [", ".join(self.paths), *self.via[:-1]]
        return f"{self.key} ({self.title})\n  via {' -> '.join(filter(None, chain))}"


class Impact(Struct, frozen=True):
    affected: Sequence[Affected]
    omitted: int
    notices: Sequence[str]

    def as_json(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self))

    def as_text(self) -> str:
        lines = [each.as_text() for each in self.affected]
        if self.omitted:
            lines.append(f"{self.omitted} more left out: raise --budget or --limit.")
        return "\n".join([*(lines or ["No affected note to list."]), *self.notices])


def impact(
    corpus: Corpus,
    targets: Iterable[str],
    *,
    budget: int | None = None,
    limit: int | None = None,
    layers: Iterable[str] = (),
    tags: Iterable[str] = (),
) -> Impact:
    """Nearest first. A target is a note, or a file or folder of the project, present or past."""
    library = Library(corpus)
    passes = Filter(list(layers) or ("decision", "pipeline"), tags)
    keys, cited, notices = _origins(corpus, targets)
    chains = {key: (key,) for key in cited} | dependents(corpus, [*keys, *cited])
    reached = [
        (note, chain)
        for key, chain in chains.items()
        if library.is_current(note := corpus.notes[key])
    ]
    found = [
        Affected(
            note.key,
            note.layer,
            note.title,
            list(chain),
            [credentials.mask(path) for path in cited.get(chain[0], ())],
        )
        for note, chain in reached
        if passes(note)
    ]
    if others := len(reached) - len(found):
        notices.append(f"Affected in other layers or tags: {others}. See --layer.")
    shown = found[:limit]
    if budget is not None:
        shown = shown[: len(fitting(map(Affected.as_text, shown), room_for_results(budget) - 15))]
    return Impact(shown, len(found) - len(shown), notices)


def _origins(
    corpus: Corpus, targets: Iterable[str]
) -> tuple[list[str], dict[str, list[str]], list[str]]:
    """The notes that are named, the notes that cite the code that is named, and notices."""
    typed = {target: _from_root(corpus, target) for target in targets}
    cited = citing(corpus, typed.values())
    known = {path for paths in cited.values() for path in paths}
    keys, notices = [], []
    for target, path in typed.items():
        is_code = path in known or (corpus.tree.locate(path) and not _is_among_notes(corpus, path))
        try:
            keys.append(corpus.find(path).key)
        except PensieveError:
            if not is_code and (
                ("." not in path and "/" not in path) or _is_among_notes(corpus, path)
            ):
                raise
            if path not in known:
                notices.append(credentials.mask(f"No note cites {target}."))
    return keys, cited, notices


def _is_among_notes(corpus: Corpus, path: str) -> bool:
    return path.startswith(corpus.path("")) or path.partition("/")[0] in LAYER_OF_FOLDER


def _from_root(corpus: Corpus, target: str) -> str:
    if not target.strip():  # Such as an unset shell variable, which must not mean everything.
        raise PensieveError("A target is empty.", "Name a note, or a path in the project.")
    if Path(target).is_absolute() and corpus.project.contains(Path(target)):
        target = corpus.project.relative(Path(target).resolve())
    path = unicodedata.normalize("NFC", target).replace("\\", "/")
    return posixpath.normpath(re.sub(r":\d[\d:-]*$", "", path))
