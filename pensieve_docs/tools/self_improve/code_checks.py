"""Holding a note that was just written against the code. These checks warn, and never refuse."""

from collections.abc import Iterator, Sequence

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.staleness import Scan, Unverified
from pensieve_docs.tools.self_improve.result import DroppedGuard, GuardTrial


def unverified_names(before: Corpus, after: Corpus, notes: Sequence[Note]) -> list[Unverified]:
    """Of an updated note, only the names that it did not have before."""
    names = []
    for each in Scan(after, [note.key for note in notes], current_only=False).unknown_names():
        old = before.notes.get(each.key)
        if not old or each.name not in before.text(old):
            names.append(each)
    return names


def guard_trials(before: Corpus, after: Corpus, notes: Sequence[Note]) -> Iterator[GuardTrial]:
    """For the notes whose guards are new or changed."""
    for note in notes:
        old = before.notes.get(note.key)
        guards = note.fields.get("guards")
        if guards and (not old or old.fields.get("guards") != guards):
            yield from _trials(after, note)


def dropped_guards(before: Corpus, after: Corpus, notes: Sequence[Note]) -> Iterator[DroppedGuard]:
    for note in notes:
        old = before.notes.get(note.key)
        if old and old.has_field("guards"):
            kept = _guard_names(after, note)
            for name in _guard_names(before, old):
                if name not in kept:
                    yield DroppedGuard(note.key, name)


def _guard_names(corpus: Corpus, note: Note) -> list[str]:
    from pensieve_docs.guards import declared

    return [str(guard) for guard in declared.of_note(corpus, note).guards]


def _trials(corpus: Corpus, note: Note) -> Iterator[GuardTrial]:
    from pensieve_docs.guards import declared, work_tree
    from pensieve_docs.guards.code_files import CodeFiles

    is_binding, files = corpus.standing.is_binding(note), CodeFiles(corpus)
    own = declared.of_note(corpus, note)
    for problem in own.problems:
        yield GuardTrial(note.key, "", is_binding, problem=f"{problem.message} {problem.fix}")
    for guard in own.guards:
        checked = work_tree.check(corpus, declared.Declared([guard]), use_cache=False)
        problems = " ".join(f"{problem.message} {problem.fix}" for problem in checked.problems)
        yield GuardTrial(
            note.key,
            str(guard),
            is_binding,
            files=len(work_tree.covered_paths(guard, files)),
            breaches=[{"path": each.path, "line": each.line} for each in checked.breaches],
            problem=problems or None,
        )
