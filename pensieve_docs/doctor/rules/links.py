"""GRAPH-001 to 006: where links lead."""

from collections.abc import Iterator, Sequence

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.graph import Reference
from pensieve_docs.corpus.sections import anchor_in
from pensieve_docs.doctor.findings import Finding, in_note
from pensieve_docs.schema import SCHEMA

_STAGING = f"{SCHEMA.short_term.folder}/"


def check(corpus: Corpus) -> Iterator[Finding]:
    """A link that is repeated on its line is reported once."""
    return iter(dict.fromkeys(_findings(corpus)))


def _findings(corpus: Corpus) -> Iterator[Finding]:
    for note in corpus.files:
        references = corpus.graph.outgoing(note)
        for reference in references:
            if reference.target:
                yield from _check_resolved(reference, reference.target)
            elif reference.kind == "note":
                link = reference.link
                yield _unresolved(corpus, note, link.line, link.target, reference.candidates)
            elif reference.kind == "missing":
                message = f"There is no file `{reference.link.target}`."
                yield in_note(
                    "GRAPH-006", note, reference.link.line, message, subject=reference.link.target
                )
        if "supersedes" in note.fields:
            yield from _supersedes(corpus, note)
        if _must_link(corpus, note) and not _links_out(references):
            yield in_note("GRAPH-002", note, 1, f"The {note.layer} has no link to another note.")


def _must_link(corpus: Corpus, note: Note) -> bool:
    """Nothing rests on a retired note any more, so its grounds no longer matter."""
    if not SCHEMA.layers[note.layer].must_link or not note.readable or note.included:
        return False
    return corpus.standing.is_current(note)


def _links_out(references: Sequence[Reference]) -> bool:
    """An unresolved link counts here, because GRAPH-001 already reports it."""
    return any(
        each.kind == "note" and not (each.target and each.target.key == each.source.key)
        for each in references
    )


def _check_resolved(reference: Reference, target: Note) -> list[Finding]:
    note, link = reference.source, reference.link
    found = []
    # A relative Markdown link has to spell out the real path to work on GitHub.
    if link.wiki and _STAGING in link.target.lower() and _STAGING not in target.key.lower():
        message = f"The link names `{_STAGING}`; the key is `{target.key}`."
        found.append(in_note("GRAPH-004", note, link.line, message, subject=target.key))
    if link.fragment and target.readable and not anchor_in(target, link.fragment):
        message = f"`{target.key}` has no heading `{link.fragment}`."
        found.append(in_note("GRAPH-006", note, link.line, message, subject=f"#{link.fragment}"))
    relation = SCHEMA.relations[link.relation]
    if target.layer not in relation.targets and link.target:
        message = (
            f'"{relation.labels[0]}" points to {" or ".join(relation.targets)} notes, '
            f"and `{target.key}` is a {target.layer} note."
        )
        found.append(in_note("GRAPH-003", note, link.line, message, subject=target.key))
    return found


def _supersedes(corpus: Corpus, note: Note) -> Iterator[Finding]:
    for target in note.listed("supersedes"):
        if len(hits := corpus.resolver.resolve(target)) != 1:
            yield _unresolved(corpus, note, note.line_of("supersedes"), target, hits)


def _unresolved(
    corpus: Corpus, note: Note, line: int, target: str, candidates: Sequence[Note]
) -> Finding:
    if candidates:
        keys = ", ".join(f"`{candidate.key}`" for candidate in candidates[:10])
        return in_note("GRAPH-005", note, line, f"`{target}` could mean {keys}.", subject=target)
    close = corpus.resolver.suggest(target)
    hint = f" Did you mean `{close.key}`?" if close and close.key != note.key else ""
    return in_note("GRAPH-001", note, line, f"`{target}` names no note.{hint}", subject=target)
