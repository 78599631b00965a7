"""What the doctor can write: the repairs that need no judgement, and a baseline of what is left."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple

from pensieve_docs.corpus import Corpus, Note, Project
from pensieve_docs.doctor import Finding, baseline, examine
from pensieve_docs.doctor.examination import findings_in_files
from pensieve_docs.doctor.findings import added_findings, removed_findings
from pensieve_docs.doctor.rules.links import repeated_ids
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA, Severity
from pensieve_docs.text.budget import counted
from pensieve_docs.tools.doctor import follow_moves
from pensieve_docs.tools.shared import editor, note_names, state_file
from pensieve_docs.tools.shared.apply import apply
from pensieve_docs.tools.shared.plan import Outcome, Plan
from pensieve_docs.tools.shared.replies import PlainReply, first_lines

_Files = dict[str, bytes | None]
_Edits = Iterator[tuple[str, bytes | None]]  # A path, and its new content.


def run(
    project: Project, *, fix: bool, included: bool, write_baseline: bool, dry_run: bool
) -> Outcome[PlainReply]:
    """Apply the repairs, the baseline or both, as one transaction."""
    name = "doctor"
    if fix:
        name += " --fix"
    if included:
        name += " --included"
    if write_baseline:
        name += " --write-baseline"

    def tool(corpus: Corpus) -> Plan[list[str]]:
        fixes = plan(corpus, included=included) if fix else Plan[list[str]]([])
        return _with_baseline(corpus, fixes) if write_baseline else fixes

    outcome: Outcome[Any] = apply(project, name, tool, dry_run=dry_run)
    done = outcome.result
    summary = "\n".join(first_lines(done)) or "Nothing needs a mechanical fix."
    return replace(outcome, result=PlainReply({"done": done}, summary))


def _with_baseline(corpus: Corpus, fixes: Plan[list[str]]) -> Plan[list[str]]:
    path = corpus.path(baseline.FILE_NAME)
    # Judged without the old baseline, which may be the very thing that is broken.
    fixed = corpus.with_changes({**fixes.files, path: None})
    # Any write regenerates state.md, so its findings need no accepting.
    fixed = fixed.with_changes(state_file.refreshed(fixed, ""))
    chosen, refused = [], set()
    for finding in examine(fixed, log=False).findings:
        if finding.code in baseline.NEVER_ACCEPTED:
            refused.add(finding.code)
        elif finding.severity != Severity.INFO:
            chosen.append(finding)
    done = f"{path} accepts {counted(len(chosen), 'finding')}."
    if refused:
        done += f" No baseline accepts {' or '.join(sorted(refused))}."
    return replace(
        fixes,
        result=[*fixes.result, done],
        files={**fixes.files, path: baseline.render_accepting(fixed, chosen)},
    )


class _Repair(NamedTuple):
    edits: Callable[[Corpus, Sequence[Finding]], _Edits]
    done: str  # What to tell the user. It may name the finding's `{subject}`.


def plan(corpus: Corpus, *, included: bool = False) -> Plan[list[str]]:
    """Plan the repairs, with a line for each finding that is gone.

    Rules that are off are skipped. In `included` documents, only moved paths are repaired.
    """
    files, lines = follow_moves.plan(corpus, included=included)
    corpus = corpus.with_changes(files)
    findings = list(findings_in_files(corpus))
    for code, repair in _REPAIRS.items():
        faults = [finding for finding in findings if finding.code == code]
        edits = dict(repair.edits(corpus, faults)) if faults else {}
        if not edits:
            continue
        # Each repair starts from the last one's result, so that its line numbers hold.
        edits, corpus, findings = _drop_harmful_edits(corpus, findings, edits)
        files |= edits
        for cured in removed_findings(faults, findings):
            lines.append(f"{cured.path}: {code} {repair.done.format(subject=cured.subject)}")

    # `apply` writes state.md itself, with the lifecycle state that follows from all of this.
    refresh_state = files.pop(corpus.path(state_file.FILE_NAME), None) is not None
    return Plan(
        list(dict.fromkeys(lines)), files, refresh_state=refresh_state, edits_included=included
    )


def _drop_harmful_edits(
    corpus: Corpus, findings: list[Finding], edits: _Files
) -> tuple[_Files, Corpus, list[Finding]]:
    """Drop each edit that breaks its note.

    Return the rest, the corpus after them and its findings.
    """
    after = corpus.with_changes(edits)
    remaining = list(findings_in_files(after))
    caused = added_findings(findings, remaining)
    broken = {finding.path for finding in caused if finding.severity == Severity.MUST_FIX}
    if broken.isdisjoint(edits):
        return edits, after, remaining
    # Else the whole fix would be refused for the sake of one note.
    harmless = {path: data for path, data in edits.items() if path not in broken}
    return _drop_harmful_edits(corpus, findings, harmless)


def _link_by_key(corpus: Corpus, faults: Sequence[Finding]) -> _Edits:
    for note in _notes_with(corpus, faults):
        spans = []
        for reference in corpus.graph.outgoing(note):
            link, target = reference.link, reference.target
            if target and link.wiki and f"{SCHEMA.short_term.folder}/" in link.target.lower():
                spans.append(editor.Span(link.line, link.start, link.end, target.key))
        yield note.path, editor.replace_spans(corpus.data(note), spans)


def _standardise(corpus: Corpus, faults: Sequence[Finding]) -> _Edits:
    def edit(note: Note) -> bytes:
        return editor.standardise(corpus.data(note), note.path)

    return _edit_each(_notes_with(corpus, faults), edit)


def _fill_in(corpus: Corpus, faults: Sequence[Finding]) -> _Edits:
    notes = _notes_with(corpus, faults)
    taken = note_names.taken_ids(corpus)
    dates = {}
    if not all(note.created for note in notes):
        dates = editor.git_dates(corpus.project, corpus.project.data_path)

    def edit(note: Note) -> bytes:
        committed = None if note.created else dates.get(note.path)
        data = editor.fill_frontmatter(
            corpus.data(note), note.path, note.place, dates=committed, taken_ids=taken
        )
        taken.add(str(editor.fields_of(data, note.path).get("id")))
        return data

    return _edit_each(notes, edit)


def _give_own_ids(corpus: Corpus, faults: Sequence[Finding]) -> _Edits:
    taken = note_names.taken_ids(corpus)

    def edit(note: Note) -> bytes:
        id_ = note_names.id_for(note.key, taken)
        taken.add(id_)
        return editor.set_fields(corpus.data(note), {"id": id_}, note.path)

    sharing = repeated_ids(corpus)
    ambiguous = {each.link.target for each in corpus.graph.references() if each.candidates}
    for fault in faults:
        if fault.subject in ambiguous:
            continue  # Only its author knows which of the notes such a link means.
        notes = sharing[fault.subject]
        keeper = _keeper_of(fault.subject, notes)
        yield from _edit_each([note for note in notes if note is not keeper], edit)


def _keeper_of(id_: str, notes: Sequence[Note]) -> Note | None:
    """Return the note with the best claim to the id that these share, if any has."""
    for note in notes:
        if note.name == id_:
            return note
    # The bash tool took ids from file names, so `content` belongs to no note in particular.
    if all(note.path.endswith(f"/{id_}.md") for note in notes):
        return None
    return min(notes, key=lambda note: note.created or date.max)


def _regenerate_state(corpus: Corpus, _: Sequence[Finding]) -> _Edits:
    return iter(state_file.refreshed(corpus, "").items())


def _notes_with(corpus: Corpus, faults: Sequence[Finding]) -> list[Note]:
    paths = {fault.path for fault in faults}
    return [note for note in corpus.files if note.path in paths and not note.included]


def _edit_each(notes: Iterable[Note], edit: Callable[[Note], bytes]) -> _Edits:
    for note in notes:
        try:
            yield note.path, edit(note)
        except PensieveError:
            continue  # Too broken to edit. Its finding stays, and the others are still repaired.


_REPAIRS = {
    "GRAPH-004": _Repair(_link_by_key, "Linked to the key `{subject}`."),
    "FM-105": _Repair(_standardise, "Rewrote the frontmatter as standard YAML."),
    "FM-102": _Repair(_fill_in, "Added frontmatter."),
    "FM-104": _Repair(_fill_in, "Filled in `{subject}`."),
    "FM-206": _Repair(_give_own_ids, "Gave the notes with `id: {subject}` each its own id."),
    "STR-601": _Repair(_regenerate_state, "Regenerated the file."),
}
