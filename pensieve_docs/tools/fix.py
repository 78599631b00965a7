"""`doctor --fix`: the repairs that need no judgement."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.doctor import Finding
from pensieve_docs.doctor.examination import findings_in_files
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.tools import editor, note_names
from pensieve_docs.tools.plan import Plan

_REPAIRS = {
    "FM-102": "Added frontmatter.",
    "FM-104": "Filled in `{subject}`.",
    "FM-105": "Rewrote the frontmatter as standard YAML.",
    "GRAPH-004": "Linked to the key `{subject}`.",
    "STR-601": "Regenerated the file.",
}


def plan(corpus: Corpus) -> Plan[list[str]]:
    """The result has a line for each thing fixed. Rules that are turned off are not applied."""
    found = [finding for finding in findings_in_files(corpus) if finding.fixable]
    codes = defaultdict[str, set[str]](set)
    for finding in found:
        codes[finding.path].add(finding.code)
    repairer = _Repairer(corpus)
    files: dict[str, bytes | None] = {}
    for note in corpus.files:
        if note.path in codes:
            files[note.path] = repairer.repaired(note, codes[note.path])

    fixed = [f for f in found if f.path not in files or repairer.cured(f)]
    lines = dict.fromkeys(
        f"{f.path}: {f.code} {_REPAIRS[f.code].format(subject=f.subject)}" for f in fixed
    )
    return Plan(list(lines), files, refresh_state=any(f.code == "STR-601" for f in found))


class _Repairer:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._ids = note_names.taken_ids(corpus)
        self._cured: set[tuple[str, str]] = set()

    def repaired(self, note: Note, codes: set[str]) -> bytes:
        data = self._corpus.data(note)
        if "GRAPH-004" in codes:  # First, while the links are still on the lines that we know.
            data = editor.replace_spans(data, self._links_by_key(note))
            self._cured.add((note.path, "GRAPH-004"))
        with suppress(PensieveError):  # The finding stays, and the other notes are still repaired.
            if "FM-105" in codes:
                data = editor.standardise(data, note.path)
            if codes & {"FM-102", "FM-104"}:
                data = self._completed(note, data)
            self._cured.update((note.path, code) for code in codes)
        return data

    def cured(self, finding: Finding) -> bool:
        return (finding.path, finding.code) in self._cured

    def _links_by_key(self, note: Note) -> Iterator[editor.Span]:
        for reference in self._corpus.graph.outgoing(note):
            link, target = reference.link, reference.target
            if target and link.wiki and f"{SCHEMA.short_term.folder}/" in link.target.lower():
                yield editor.Span(link.line, link.start, link.end, target.key)

    def _completed(self, note: Note, data: bytes) -> bytes:
        place = note.place
        dates = None if note.created else self._dates.get(note.path)
        data = editor.fill_frontmatter(data, note.path, place, dates=dates, taken_ids=self._ids)
        self._ids.add(str(editor.fields_of(data, note.path).get("id")))
        return data

    @cached_property
    def _dates(self) -> dict[str, editor.Dates]:
        return editor.git_dates(self._corpus.project, self._corpus.project.data_path)
