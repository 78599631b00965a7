"""A request as one plan: each of its notes created, updated or found to be there already."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.corpus.file_text import blank_out, decode
from pensieve_docs.doctor import Finding
from pensieve_docs.tools import similarity
from pensieve_docs.tools.apply import apply
from pensieve_docs.tools.plan import Outcome, Plan, RefusedError
from pensieve_docs.tools.route_updates import with_routes
from pensieve_docs.tools.self_improve.batch import Batch
from pensieve_docs.tools.self_improve.request import entries_of
from pensieve_docs.tools.similarity import Match, Similarity


class Written(Struct, frozen=True):
    key: str
    path: str
    action: str  # created, updated or unchanged
    revision: str  # What a later update can `expect`.
    duplicates: Sequence[Match] = ()
    likely_links: Sequence[Match] = ()

    def as_text(self) -> str:
        lines = [f"{self.action} {self.key} ({self.path})"]
        if self.duplicates:
            lines.append(f"  Near-duplicate of: {similarity.describe(self.duplicates)}")
        if self.likely_links:
            lines.append(f"  Likely links: {similarity.describe(self.likely_links)}")
        return "\n".join(lines)


@dataclass(frozen=True)
class Captured:
    written: list[Written]  # One for each item of the request, in its order.

    def as_json(self) -> dict[str, Any]:
        return {"written": msgspec.to_builtins(self.written)}

    def as_text(self) -> str:
        return "\n".join(each.as_text() for each in self.written) or "The list holds no note."


def plan(
    corpus: Corpus,
    request: object,
    *,
    long_term: bool = False,
    flags: Mapping[str, object] | None = None,
) -> Plan[Captured]:
    """`request` is an object as in the JSON input, a list of them, or a Markdown file's text."""
    entries = entries_of(request, flags or {})
    batch = Batch(corpus, entries, long_term)
    written = [Written(n.key, n.path, action, n.revision) for n, action in batch.write()]
    return Plan(Captured(_with_hints(corpus, batch, written)), with_routes(corpus, batch.files))


def run(
    project: Project,
    request: object,
    *,
    long_term: bool = False,
    flags: Mapping[str, object] | None = None,
    dry_run: bool = False,
) -> Outcome[Captured]:
    """Apply `plan`. If the doctor refuses it, the remedies speak of the request, not of files."""
    planned: list[Written] = []

    def tool(corpus: Corpus) -> Plan[Captured]:
        result = plan(corpus, request, long_term=long_term, flags=flags)
        planned[:] = result.result.written
        return result

    try:
        return apply(project, "self-improve", tool, dry_run=dry_run)
    except RefusedError as error:
        raise RefusedError([_for_request(each, planned) for each in error.findings]) from None


def _for_request(finding: Finding, planned: Sequence[Written]) -> Finding:
    if finding.code != "GRAPH-002":
        return finding
    notes = (each for each in planned if each.path == finding.path)
    likely = [match for each in notes for match in (*each.likely_links, *each.duplicates)]
    hint = f"Likely: {similarity.describe(likely)}." if likely else "`pensieve recall` finds keys."
    return replace(finding, fix=f"Give a note's key in `based_on`, `leads_to` or `related`. {hint}")


def _with_hints(corpus: Corpus, batch: Batch, written: list[Written]) -> list[Written]:
    created = [batch.notes[each.path] for each in written if each.action == "created"]
    bodies = {
        note.path: blank_out(decode(batch.files[note.path], note.path), *note.block_lines)
        for note in created
    }
    # The items of a list may repeat one another, too.
    known = corpus.with_changes(batch.files) if len(created) > 1 else corpus
    similar = Similarity(known, bodies.values())

    def hinted(each: Written) -> Written:
        note, body = batch.notes[each.path], bodies[each.path]
        duplicates = similar.duplicates(note, body)
        links = similar.likely_links(note, body, besides=[match.key for match in duplicates])
        return replace(each, duplicates=duplicates, likely_links=links)

    return [hinted(each) if each.action == "created" else each for each in written]
