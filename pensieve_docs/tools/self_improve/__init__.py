"""self-improve: create or update a request's notes in one plan, and check them against the code."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from pensieve_docs.corpus import Corpus, Note, Project
from pensieve_docs.corpus.file_text import blank_out, decode
from pensieve_docs.doctor import Finding
from pensieve_docs.staleness import Scan, Unverified
from pensieve_docs.tools.self_improve.batch import Batch
from pensieve_docs.tools.self_improve.captured import (
    Captured,
    DroppedGuard,
    GuardTrial,
    WrittenNote,
)
from pensieve_docs.tools.self_improve.evidence import DiffEvidence, from_diff
from pensieve_docs.tools.self_improve.request import items_of, load
from pensieve_docs.tools.shared import similarity
from pensieve_docs.tools.shared.apply import apply
from pensieve_docs.tools.shared.note_edits import with_routes
from pensieve_docs.tools.shared.plan import Outcome, Plan, RefusedError
from pensieve_docs.tools.shared.similarity import Match, Similarity

__all__ = ["Captured", "DiffEvidence", "WrittenNote", "from_diff", "load", "plan", "run"]


def plan(
    corpus: Corpus,
    request: object,
    *,
    long_term: bool = False,
    flags: Mapping[str, object] | None = None,
) -> Plan[Captured]:
    """Plan a request: an object as in the JSON input, a list of them, or a Markdown file's text."""
    batch = Batch(corpus, items_of(request, flags or {}), long_term)
    written = _with_similar_notes(corpus, batch, batch.write())
    return Plan(Captured(written), with_routes(corpus, batch.files))


def run(
    project: Project,
    request: object,
    *,
    long_term: bool = False,
    flags: Mapping[str, object] | None = None,
    dry_run: bool = False,
) -> Outcome[Captured]:
    """Apply `plan`, then check what it wrote against the code."""
    attempts: list[tuple[Corpus, Plan[Captured]]] = []

    def tool(corpus: Corpus) -> Plan[Captured]:
        attempts.append((corpus, plan(corpus, request, long_term=long_term, flags=flags)))
        return attempts[-1][1]

    try:
        outcome = apply(project, "self-improve", tool, dry_run=dry_run)
    except RefusedError as error:
        written = attempts[-1][1].result.written
        raise error.reworded([_in_terms_of_request(f, written) for f in error.findings]) from None
    # Only now, since other writers must not wait for a search of the repository.
    return replace(outcome, result=_checked_against_code(*attempts[-1]))


def _checked_against_code(before: Corpus, applied: Plan[Captured]) -> Captured:
    """Add what the code says of the written notes. These checks warn, and never refuse."""
    paths = {each.path for each in applied.result.written} & applied.files.keys()
    if not paths:
        return applied.result
    after = before.with_changes(applied.files)
    notes = list(filter(None, map(after.note_at, sorted(paths))))
    return replace(
        applied.result,
        unverified=_unverified_names(before, after, notes),
        guards=list(_guard_trials(before, after, notes)),
        dropped_guards=list(_dropped_guards(before, after, notes)),
    )


def _in_terms_of_request(finding: Finding, written: Sequence[WrittenNote]) -> Finding:
    """Reword the remedy for a note without links: the doctor's names a file that does not exist."""
    if finding.code != "GRAPH-002":
        return finding
    likely: list[Match] = []
    for each in written:
        if each.path == finding.path:
            likely += [*each.likely_links, *each.duplicates]
    hint = f"Likely: {similarity.describe(likely)}." if likely else "`pensieve recall` finds keys."
    fix = f"Give a note's key in `based_on`, `leads_to` or `related`. {hint}"
    return structs.replace(finding, fix=fix)


def _with_similar_notes(
    corpus: Corpus, batch: Batch, written: list[WrittenNote]
) -> list[WrittenNote]:
    """Name, for each new note, those that it may repeat or contradict, and those to link to."""
    bodies = {}
    for each in written:
        if each.action == "created":
            text = decode(batch.files[each.path], each.path)
            bodies[each.path] = blank_out(text, *batch.notes[each.path].block_lines)
    if not bodies:
        return written
    # The items of a list may repeat one another, too.
    known = corpus.with_changes(batch.files) if len(bodies) > 1 else corpus
    similar = Similarity(known, bodies.values())

    def hinted(each: WrittenNote) -> WrittenNote:
        if each.action != "created":
            return each
        note, body = batch.notes[each.path], bodies[each.path]
        # A note that replaces another is meant to contradict it.
        replaced = _keys_named(known, note.listed("supersedes"))
        duplicates = [each for each in similar.duplicates(note, body) if each.key not in replaced]
        links = similar.likely_links(note, body, besides=[match.key for match in duplicates])
        instead = _update_of(corpus, duplicates[0]) if duplicates else None
        return structs.replace(each, duplicates=duplicates, likely_links=links, instead=instead)

    return list(map(hinted, written))


def _keys_named(corpus: Corpus, targets: Sequence[str]) -> set[str]:
    keys: set[str] = set()
    for target in targets:
        keys.update(note.key for note in corpus.resolver.resolve(target))
    return keys


def _update_of(corpus: Corpus, match: Match) -> dict[str, str] | None:
    """Return a request that would update the match, or None if no update can change it."""
    note = corpus.notes.get(match.key)
    if not note or note.included:
        return None
    if match.relation == "contradicts":
        return {"update": note.key, "expect": note.revision, "body": "THE CORRECTED TEXT"}
    return {"update": note.key, "expect": note.revision, "append": "WHAT IS NEW"}


def _unverified_names(before: Corpus, after: Corpus, notes: Sequence[Note]) -> list[Unverified]:
    """Find the names that the code lacks. Of an updated note, only those that are new in it."""
    names = []
    for each in Scan(after, [note.key for note in notes], current_only=False).unknown_names():
        old = before.notes.get(each.key)
        if not old or each.name not in before.text(old):
            names.append(each)
    return names


def _guard_trials(before: Corpus, after: Corpus, notes: Sequence[Note]) -> Iterator[GuardTrial]:
    """Try each new or changed guard on the code."""
    for note in notes:
        old = before.notes.get(note.key)
        guards = note.fields.get("guards")
        if guards and (not old or old.fields.get("guards") != guards):
            yield from _trials(after, note)


def _dropped_guards(before: Corpus, after: Corpus, notes: Sequence[Note]) -> Iterator[DroppedGuard]:
    """Yield the guards that an update took away."""
    for note in notes:
        old = before.notes.get(note.key)
        if old and old.has_field("guards"):
            kept = _guard_names(after, note)
            for name in _guard_names(before, old):
                if name not in kept:
                    yield DroppedGuard(note.key, name)


def _guard_names(corpus: Corpus, note: Note) -> list[str]:
    from pensieve_docs.guards import declared

    own = declared.of_note(corpus, note)
    return [str(guard) for guard in (*own.guards, *own.actions)]


def _trials(corpus: Corpus, note: Note) -> Iterator[GuardTrial]:
    from pensieve_docs.guards import declared, work_tree
    from pensieve_docs.guards.code_files import CodeFiles
    from pensieve_docs.tools.self_improve import action_trials

    is_binding, files = corpus.standing.is_binding(note), CodeFiles(corpus)
    own = declared.of_note(corpus, note)
    for problem in own.problems:
        yield GuardTrial(note.key, "", is_binding, problem=f"{problem.message} {problem.fix}")
    for guard in own.actions:
        yield action_trials.trial(guard, files, is_binding=is_binding)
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
