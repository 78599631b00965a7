"""`impact`: what is known about some code, and what a change to it or to a note would touch."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.graph import dependents
from pensieve_docs.corpus.layout import LAYER_OF_FOLDER
from pensieve_docs.errors import PensieveError
from pensieve_docs.guards import declared
from pensieve_docs.guards.code_files import CodeFiles
from pensieve_docs.recall.answer import room_for_results
from pensieve_docs.recall.library import Filter
from pensieve_docs.staleness import Scan
from pensieve_docs.text import credentials
from pensieve_docs.text.budget import DEFAULT_BUDGET, fitting, listed, shortened, tokens
from pensieve_docs.text.escape import terminal_line

_LEFT_OUT_TOKENS = 15  # For the line that counts what did not fit.
_MESSAGE_TOKENS = 50


class Affected(Struct, frozen=True):
    key: str
    layer: str
    title: str
    via: Sequence[str]  # From a note that was named, or that cites the code, to this one.
    paths: Sequence[str]  # The code that the first of `via` cites.

    def as_text(self) -> str:
        chain = [", ".join(self.paths), *self.via[:-1]]
        return f"{self.key} ({self.title})\n  via {' -> '.join(filter(None, chain))}"


class CoveringGuard(Struct, frozen=True):
    key: str
    kind: str
    pattern: str
    message: str
    paths: Sequence[str]  # The targets that it covers.

    def as_text(self) -> str:
        lines = [f"Guard of {self.key}, {self.kind}: {self.pattern}", f"  {self.message}"]
        return "\n".join(terminal_line(shortened(line, _MESSAGE_TOKENS)) for line in lines)


class Impact(Struct, frozen=True):
    affected: Sequence[Affected]
    omitted: int
    notices: Sequence[str]
    text_budget: int | None = None  # JSON is whole unless a budget was asked for.
    notes: Sequence[str] = ()  # The targets: the keys of those that are notes, and the others.
    paths: Sequence[str] = ()
    guards: Sequence[CoveringGuard] = ()

    def as_json(self) -> dict[str, Any]:
        return {
            "affected": msgspec.to_builtins(self.affected),
            "guards": msgspec.to_builtins(self.guards),
            "omitted": self.omitted,
            "notices": list(self.notices),
        }

    def as_text(self) -> str:
        shown = self.within(self.text_budget)
        lines = shown._entries()
        if shown.omitted:
            lines.append(f"{shown.omitted} more left out: raise the budget or the limit.")
        return "\n".join([*lines, *self.notices]) or "No note rests on this."

    def _entries(self) -> list[str]:
        return [*map(CoveringGuard.as_text, self.guards), *map(Affected.as_text, self.affected)]

    def within(self, budget: int | None) -> "Impact":
        if budget is None:
            return self
        room = room_for_results(budget) - _LEFT_OUT_TOKENS - tokens("\n".join(self.notices))
        count = len(fitting(self._entries(), room))
        guards = self.guards[:count]
        affected = self.affected[: count - len(guards)]
        omitted = self.omitted + len(self.guards) + len(self.affected) - count
        return replace(self, affected=affected, guards=guards, omitted=omitted, text_budget=None)


def impact(
    corpus: Corpus,
    targets: Iterable[str],
    *,
    budget: int | None = None,
    limit: int | None = None,
    layers: Iterable[str] = (),
    tags: Iterable[str] = (),
    inherits: bool = True,
) -> Impact:
    """List the notes that a change to the targets would affect, nearest first, and their guards.

    A target is a note, or a file or folder of the project, present or past. For a file or folder,
    the projects above this one are asked too, if it `inherits`.
    """
    passes = Filter(layers, tags)
    keys, code, cited, uncited = _origins(corpus, targets)
    found, others = _affected(corpus, keys, cited, passes)
    guards = _guards_covering(corpus, code, passes)
    for above in corpus.lineage.above if inherits and code else ():
        more, more_guards = _inherited(corpus, above, code, passes)
        found += more
        guards += more_guards
    cited_paths = {path for each in found for path in each.paths}
    notices = [f"No note cites {target}." for path, target in uncited if path not in cited_paths]
    if others:
        notices.append(f"In other layers or tags: {listed(others)}.")
    shown = found[:limit]
    text_budget = None if budget else DEFAULT_BUDGET
    whole = Impact(shown, len(found) - len(shown), notices, text_budget, keys, code, guards)
    return whole.within(budget)


def _inherited(
    corpus: Corpus, above: Corpus, code: list[str], passes: Filter
) -> tuple[list[Affected], list[CoveringGuard]]:
    """Find what a project above knows of the code, with keys and paths as they are from ours."""
    lineage, folder = corpus.lineage, above.project.relative(corpus.project.root)
    ours = {posixpath.normpath(f"{folder}/{path}"): path for path in code}
    found = []
    for each in _affected(above, [], Scan(above).notes_citing(ours), passes)[0]:
        if not corpus.note_at(lineage.path_of(above, above.notes[each.key].path)):
            via = [lineage.key_of(above, key) for key in each.via]
            paths = [ours.get(path, path) for path in each.paths]
            found.append(replace(each, key=via[-1], via=via, paths=paths))
    guards = [
        replace(each, key=lineage.key_of(above, each.key), paths=[ours[p] for p in each.paths])
        for each in _guards_covering(above, list(ours), passes)
    ]
    return found, guards


def _affected(
    corpus: Corpus, keys: list[str], cited: dict[str, list[str]], passes: Filter
) -> tuple[list[Affected], list[str]]:
    """Return the notes that cite the code or rest on those, and the keys that are filtered out."""
    chains = {key: (key,) for key in cited} | dependents(corpus, [*keys, *cited])
    found, others = [], []
    for key, chain in chains.items():
        note = corpus.notes[key]
        if not passes(note):
            others.append(key)
            continue
        paths = [credentials.mask(path) for path in cited.get(chain[0], ())]
        found.append(Affected(key, note.layer, note.title, list(chain), paths))
    return found, others


def _guards_covering(corpus: Corpus, targets: list[str], passes: Filter) -> list[CoveringGuard]:
    """Find the binding guards that cover one of these files, or a file in one of these folders."""
    binding = declared.binding(corpus) if targets else declared.Declared()
    files = CodeFiles(corpus)
    covering = []
    for guard in (*binding.guards, *binding.actions):
        paths = [target for target in targets if files.is_guarded(guard, target)]
        note = corpus.notes.get(guard.key)
        if paths and (not note or passes(note)):
            pattern, message = credentials.mask(guard.pattern), credentials.mask(guard.message)
            covering.append(CoveringGuard(guard.key, guard.kind, pattern, message, paths))
    return covering


def _origins(
    corpus: Corpus, targets: Iterable[str]
) -> tuple[list[str], list[str], dict[str, list[str]], list[tuple[str, str]]]:
    """Return the notes and code that are named, who cites it, and each uncited path as typed."""
    typed = {target: _from_root(corpus, target) for target in targets}
    cited = Scan(corpus).notes_citing(typed.values())
    cited_paths = set().union(*cited.values())
    keys, code, uncited = [], [], []
    for target, path in typed.items():
        try:
            keys.append(corpus.find(path).key)
        except PensieveError:
            code.append(credentials.mask(path))
            if path in cited_paths:
                continue
            if not _could_be_code(corpus, path):
                raise
            uncited.append((code[-1], credentials.mask(target)))
    return keys, code, cited, uncited


def _could_be_code(corpus: Corpus, path: str) -> bool:
    """Tell a path from a mistyped key, for which the error can suggest the right one."""
    if _is_among_notes(corpus, path):
        return False
    return "." in path or "/" in path or bool(corpus.tree.locate(path))


def _is_among_notes(corpus: Corpus, path: str) -> bool:
    return path.startswith(corpus.path("")) or path.partition("/")[0] in LAYER_OF_FOLDER


def _from_root(corpus: Corpus, target: str) -> str:
    if not target.strip():  # Such as an unset shell variable, which must not mean everything.
        raise PensieveError("A target is empty.", "Name a note, or a path in the project.")
    if Path(target).is_absolute() and corpus.project.contains(Path(target)):
        target = corpus.project.relative(Path(target).resolve())
    path = unicodedata.normalize("NFC", target).replace("\\", "/")
    without_line = re.sub(r":\d[\d:-]*$", "", path)
    return posixpath.normpath(without_line)
