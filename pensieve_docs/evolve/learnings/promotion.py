"""Making a note of an entry. The entry stays, and says where its note is."""

from dataclasses import replace
from functools import partial

from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.layout import fold
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve import templates
from pensieve_docs.evolve.learnings import kinds
from pensieve_docs.evolve.learnings.append import annotated
from pensieve_docs.evolve.learnings.parse import Learning, read_entries
from pensieve_docs.evolve.projects import ProjectLike, project_of
from pensieve_docs.text.budget import listed
from pensieve_docs.tools import self_improve
from pensieve_docs.tools.self_improve import Captured
from pensieve_docs.tools.shared.apply import apply
from pensieve_docs.tools.shared.plan import Outcome, Plan


def promote(entry: str, *, project: ProjectLike = None, dry_run: bool = False) -> Outcome[Captured]:
    """Write a draft knowledge note from the entry with this key, title, or part of either."""
    return apply(project_of(project), "learn promote", partial(_plan, entry), dry_run=dry_run)


def _plan(name: str, corpus: Corpus) -> Plan[Captured]:
    entry = _find(read_entries(corpus.tree), name)
    if entry.promoted_to in corpus.notes:
        cause = f"`{entry.key}` is already the note `{entry.promoted_to}`."
        raise PensieveError(cause, "Change that note with `pensieve self-improve --update`.")
    body = templates.render("promoted.md", entry=entry)
    request = {"type": "knowledge", "title": entry.title, "tags": [entry.kind], "body": body}
    capture = self_improve.plan(corpus, request)
    mark = annotated(corpus, entry, kinds.PROMOTED, f"`{capture.result.written[0].key}`")
    return replace(capture, files={**capture.files, **mark})


def _find(entries: list[Learning], name: str) -> Learning:
    wanted = fold(" ".join(name.split()))
    hits = (
        [entry for entry in entries if fold(entry.key) == wanted]
        or [entry for entry in entries if fold(entry.title) == wanted]
        or [entry for entry in entries if wanted and wanted in fold(f"{entry.key}\n{entry.title}")]
    )
    if len(hits) > 1:
        keys = listed([entry.key for entry in hits], 10)
        raise PensieveError(f"`{name}` could mean several entries.", f"Name one of: {keys}.")
    if not hits:
        raise PensieveError(f"There is no entry `{name}`.", "See `pensieve learn list`.")
    return hits[0]
