"""Delete: the one change that may leave links broken, and so the one that needs confirming."""

from collections.abc import Iterable, Sequence

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.errors import PensieveError
from pensieve_docs.tools import lookup, note_edits, relocation
from pensieve_docs.tools.plan import Plan
from pensieve_docs.tools.refine.result import Refined
from pensieve_docs.tools.route_updates import with_routes


def delete(corpus: Corpus, keys: Iterable[str], *, confirmed: bool) -> Plan[list[Refined]]:
    """Remove the notes with their files, but for any file that another note still links to."""
    notes = list(dict.fromkeys(lookup.find_file(corpus, key) for key in keys))
    for note in notes:
        if note.has_masked_name:  # Its path leads to no file.
            note_edits.readable(note)
    doomed = {note.path for note in notes}
    results = [
        Refined(note.key, note.path, "deleted", linked_from=_linking(corpus, note, doomed))
        for note in notes
    ]
    if not confirmed:
        raise PensieveError(
            f"Deleting needs confirming. {consequences(results)}",
            "Add --yes to go ahead. `refine archive` and `refine merge` keep the links working.",
        )
    in_use = {each.file for each in corpus.graph.references() if each.source.path not in doomed}
    unused = {file for note in notes for file in relocation.companions(corpus, note)} - in_use
    files: dict[str, bytes | None] = dict.fromkeys(sorted(doomed | unused))
    # A short link that would fall to another note gets the full key, and breaks where it shows.
    pinned = relocation.Relinker(corpus, corpus.with_changes(files), {}).changes()
    return Plan(results, with_routes(corpus, {**pinned, **files}), may_break=True)


def consequences(doomed: Sequence[Refined]) -> str:
    lines = (f"{n.key}, linked from {', '.join(n.linked_from) or 'no other note'}" for n in doomed)
    return "\n  ".join(["This removes:", *lines])


def _linking(corpus: Corpus, note: Note, doomed: set[str]) -> tuple[str, ...]:
    linking = [each.source for each in corpus.graph.incoming(note) if each.target is note]
    others = (*linking, *corpus.standing.claimants(note))
    return tuple(sorted({other.key for other in others if other.path not in doomed}))
