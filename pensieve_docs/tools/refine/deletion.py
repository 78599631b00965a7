"""Delete: the one change that may leave links broken, and so the one that needs confirming."""

from collections.abc import Iterable, Sequence

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.errors import PensieveError
from pensieve_docs.text.budget import listed
from pensieve_docs.tools import lookup, note_edits, read_only, relocation
from pensieve_docs.tools.plan import Plan
from pensieve_docs.tools.refine.result import Refined
from pensieve_docs.tools.replies import first_lines
from pensieve_docs.tools.route_updates import with_routes


def delete(corpus: Corpus, keys: Iterable[str], *, confirmed: bool) -> Plan[list[Refined]]:
    """Remove the notes with their files, except any file that another note still links to."""
    notes = list(dict.fromkeys(_find_deletable(corpus, key) for key in keys))
    doomed = {note.path for note in notes}
    results = [
        Refined(note.key, note.path, "deleted", linked_from=_linking(corpus, note, doomed))
        for note in notes
    ]
    if not confirmed:
        raise PensieveError(
            f"Deleting needs confirming. {consequences(results)}",
            "Give `yes` to go ahead. `refine archive` and `refine merge` keep the links working.",
        )

    in_use = {link.file for link in corpus.graph.references() if link.source.path not in doomed}
    for note in notes:
        doomed.update(set(relocation.companions(corpus, note)) - in_use)
    files: dict[str, bytes | None] = dict.fromkeys(sorted(doomed))
    # A short link that would fall to another note gets the full key, and breaks where it shows.
    pinned = relocation.Relinker(corpus, corpus.with_changes(files), {}).changes()
    return Plan(results, with_routes(corpus, {**pinned, **files}), may_break=True)


def consequences(doomed: Sequence[Refined]) -> str:
    lines = [
        f"{note.key}, linked from {listed(note.linked_from) or 'no other note'}" for note in doomed
    ]
    return "\n  ".join(["This removes:", *first_lines(lines)])


def _find_deletable(corpus: Corpus, key: str) -> Note:
    """An unreadable note may be deleted too, unless its path is masked and so leads to no file."""
    note = read_only.require_own(lookup.find_file(corpus, key))
    return note_edits.readable(note) if note.has_masked_name else note


def _linking(corpus: Corpus, note: Note, doomed: set[str]) -> tuple[str, ...]:
    """The keys of the notes that stay, and that link to `note` or supersede it."""
    others = [link.source for link in corpus.graph.incoming(note) if link.target is note]
    others += corpus.standing.claimants(note)
    return tuple(sorted({other.key for other in others if other.path not in doomed}))
