"""A request as one plan: each of its notes is created, updated, or found to need neither."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.corpus.file_text import blank_out, decode
from pensieve_docs.doctor import Finding
from pensieve_docs.tools import similarity
from pensieve_docs.tools.apply import apply
from pensieve_docs.tools.plan import Outcome, Plan, RefusedError
from pensieve_docs.tools.route_updates import with_routes
from pensieve_docs.tools.self_improve import code_checks
from pensieve_docs.tools.self_improve.batch import Batch
from pensieve_docs.tools.self_improve.request import items_of
from pensieve_docs.tools.self_improve.result import Captured, Written
from pensieve_docs.tools.similarity import Match, Similarity


def plan(
    corpus: Corpus,
    request: object,
    *,
    long_term: bool = False,
    flags: Mapping[str, object] | None = None,
) -> Plan[Captured]:
    """`request` is an object as in the JSON input, a list of them, or a Markdown file's text."""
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
    paths = {each.path for each in applied.result.written} & applied.files.keys()
    if not paths:
        return applied.result
    after = before.with_changes(applied.files)
    notes = list(filter(None, map(after.note_at, sorted(paths))))
    return replace(
        applied.result,
        unverified=code_checks.unverified_names(before, after, notes),
        guards=list(code_checks.guard_trials(before, after, notes)),
        dropped_guards=list(code_checks.dropped_guards(before, after, notes)),
    )


def _in_terms_of_request(finding: Finding, written: Sequence[Written]) -> Finding:
    """The doctor's remedy for a note without links is to edit a file, which does not exist yet."""
    if finding.code != "GRAPH-002":
        return finding
    likely: list[Match] = []
    for each in written:
        if each.path == finding.path:
            likely += [*each.likely_links, *each.duplicates]
    hint = f"Likely: {similarity.describe(likely)}." if likely else "`pensieve recall` finds keys."
    fix = f"Give a note's key in `based_on`, `leads_to` or `related`. {hint}"
    return structs.replace(finding, fix=fix)


def _with_similar_notes(corpus: Corpus, batch: Batch, written: list[Written]) -> list[Written]:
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

    def hinted(each: Written) -> Written:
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
    """The request to fill in. None for a note that no update can change."""
    note = corpus.notes.get(match.key)
    if not note or note.included:
        return None
    if match.relation == "contradicts":
        return {"update": note.key, "expect": note.revision, "body": "THE CORRECTED TEXT"}
    return {"update": note.key, "expect": note.revision, "append": "WHAT IS NEW"}
