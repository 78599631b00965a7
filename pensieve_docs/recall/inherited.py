"""Answers in a monorepo: each project on the way up is asked, and the answers become one."""

import dataclasses
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from pensieve_docs import git
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.recall.answer import Answer, Result, room_for_results
from pensieve_docs.recall.search import CORRECTED, UNKNOWN
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import roots

_NEAREST = 3


def with_inherited(
    corpus: Corpus, ask: Callable[[Corpus], Answer], budget: int | None, limit: int
) -> Answer:
    """Ask the project and those above it."""
    lineage = corpus.lineage
    answers = [ask(corpus)]
    for other in lineage.above:
        try:
            answers.append(_as_seen_from(corpus, other, ask(other)))
        except PensieveError as error:
            lineage.report(other.project.data_root, error)
    answer = _merged(answers, budget, limit) if answers[1:] else answers[0]
    return dataclasses.replace(answer, notices=[*lineage.notices, *answer.notices])


def _as_seen_from(corpus: Corpus, other: Corpus, answer: Answer) -> Answer:
    """Give the keys and paths as they are from `corpus`, and leave out the notes that it has."""
    lineage = corpus.lineage

    def keys(plain: Sequence[str]) -> list[str]:
        return [lineage.key_of(other, key) for key in plain if not is_ours(key)]

    def is_ours(key: str) -> bool:
        """Tell a file that both projects read, or a copy such as a seed."""
        note, namesake = other.notes.get(key), corpus.notes.get(key)
        if note and namesake and corpus.standing.is_current(namesake):
            return corpus.body(namesake).strip() == other.body(note).strip()
        return bool(note and corpus.note_at(lineage.path_of(other, note.path)))

    results = []
    for result in answer.results:
        if is_ours(result.key) and not _breaks_guard(result):
            continue
        evidence = []
        for each in result.evidence:
            if each.kind in ("guard", "code"):
                each = replace(each, matched=[lineage.path_of(other, p) for p in each.matched])
            evidence.append(each)
        renamed = replace(
            result,
            key=lineage.key_of(other, result.key),
            path=lineage.path_of(other, result.path),
            evidence=evidence,
            repeated_by=keys(result.repeated_by),
            partly_superseded_by=keys(result.partly_superseded_by),
        )
        results.append(renamed)
    return dataclasses.replace(
        answer,
        results=results,
        left_out=keys(answer.left_out),
        unquoted=keys(answer.unquoted),
        nearest=keys(answer.nearest),
    )


def _breaks_guard(result: Result) -> bool:
    return any(each.kind == "guard" for each in result.evidence)


def _merged(answers: list[Answer], budget: int | None, limit: int) -> Answer:
    """Take turns, the nearest project first: the scores of two indexes cannot be compared."""
    placed = [pair for answer in answers for pair in enumerate(answer.results)]
    placed.sort(key=lambda pair: (not _breaks_guard(pair[1]), not pair[1].strong, pair[0]))
    ranked = [result for _, result in placed]
    unquoted = [key for answer in answers for key in answer.unquoted]

    room, fitting = room_for_results(answers[0].budget), 0
    for result in ranked[:limit]:
        room -= result.cost
        if room < 0:
            break
        fitting += 1
    results = ranked[: fitting if budget else limit]
    quoted = [result.key for result in ranked[:fitting] if result.strong]
    strong = dict.fromkeys([*(each.key for each in ranked if each.strong), *unquoted])
    nearest = [pair for answer in answers for pair in enumerate(answer.nearest)]
    return dataclasses.replace(
        answers[0],
        results=results,
        left_out=[
            *(result.key for result in ranked[len(results) :]),
            *(key for answer in answers for key in answer.left_out),
        ],
        notices=list(dict.fromkeys(_notices(answers))),
        quoted_count=len(quoted),
        unquoted=[key for key in strong if key not in quoted],
        nearest=[key for _, key in sorted(nearest, key=lambda pair: pair[0])][:_NEAREST],
    )


def _notices(answers: list[Answer]) -> Iterator[str]:
    """Yield the notices, less what one project says of a word that another may know."""
    for answer in answers:
        for notice in answer.notices:
            is_common = all(notice in each.notices for each in answers)
            if notice.startswith(UNKNOWN) and not is_common:
                continue
            if not notice.startswith(CORRECTED) or answer.quoted_count or is_common:
                yield notice


def holder_of(corpus: Corpus, name: str) -> tuple[Corpus, str]:
    """Find the project that has the note which a user named, and the note's name there.

    An exact key or path wins over a loose name, and a nearer project over one further up.
    """
    if name in corpus.notes or corpus.note_at(name):
        return corpus, name
    for other in corpus.lineage.above:
        if note := other.notes.get(name) or corpus.lineage.note_at(other, name):
            return other, note.key
    if named := _spelled_out(corpus, name):
        return named
    for other in (corpus, *corpus.lineage.above):
        if other.resolver.resolve(name):
            return other, name
    below = [other for other in _below(corpus) if name in other.notes]
    if len(below) > 1:
        keys = ", ".join(corpus.lineage.key_of(other, name) for other in below)
        raise PensieveError(f"`{name}` could mean several notes.", f"Name one of: {keys}.")
    return (below[0] if below else corpus), name


def _spelled_out(corpus: Corpus, name: str) -> tuple[Corpus, str] | None:
    """Read `pkg/.pensieve/knowledge/a`. The agent may have changed folder since it was offered."""
    folder, found, key = name.replace("\\", "/").rpartition(f"/{SCHEMA.folder}/")
    if not found or not name.isprintable():
        return None
    top = roots.repository_top(str(corpus.project.root)) or corpus.project.root
    for other in (corpus, *corpus.lineage.above):
        root = Path(os.path.realpath(other.project.root / folder))
        is_allowed = Path(folder).is_absolute() or root.is_relative_to(top)
        with suppress(OSError):
            if is_allowed and (root / SCHEMA.folder).is_dir():
                return _load(corpus, root), key
    # `../.pensieve/maxims/a`, asked from the project that it leads to.
    return (corpus, key) if set(folder.split("/")) == {".."} else None


def _below(corpus: Corpus) -> Iterator[Corpus]:
    root, marker = corpus.project.root, f"/{SCHEMA.folder}/"
    with suppress(git.GitError):
        inside = [path for path in git.unignored_files(root) if marker in path]
        for folder in sorted({path.partition(marker)[0] for path in inside}):
            with suppress(PensieveError):
                yield _load(corpus, root / folder)


def _load(corpus: Corpus, root: Path) -> Corpus:
    for known in (corpus, *corpus.lineage.above):
        if known.project.root == root:
            return known
    notes = root / SCHEMA.folder
    return Corpus.load(Project(root, notes, notes / SCHEMA.state_folder))
