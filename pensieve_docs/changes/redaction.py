"""The part of a comparison that may be published.

A note that is withheld on either side is withheld on both: a pull request can neither reveal the
text that a note used to have, nor publish a note before the change is merged.
"""

import posixpath
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace

from msgspec import structs

from pensieve_docs.changes.code_effects import BrokenGuard, CodeEffects
from pensieve_docs.changes.comparison import Comparison, changed_links
from pensieve_docs.changes.note_changes import NoteChange, moved_keys
from pensieve_docs.changes.waivers import Waiver
from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.doctor import Finding
from pensieve_docs.guards.allow_comments import names_for
from pensieve_docs.schema import SCHEMA
from pensieve_docs.site.health import publishable
from pensieve_docs.site.markdown_copy import shown_lines
from pensieve_docs.site.publication import Publication
from pensieve_docs.staleness.doubts import Doubt, quoted_prose


def public(comparison: Comparison) -> Comparison:
    """Return the comparison without the notes that are withheld on either side."""
    hidden_paths = _hidden_paths(comparison)
    if not hidden_paths:
        in_doubt = _public_doubts(comparison.code.in_doubt, comparison.after)
        return replace(comparison, code=replace(comparison.code, in_doubt=in_doubt))
    before = _withhold(comparison.before, hidden_paths)
    after = _withhold(comparison.after, hidden_paths)
    hidden_keys = _hidden_keys(before) | _hidden_keys(after)

    changes = []
    for change in comparison.changes:
        if change.note.path not in hidden_paths:
            changes.append(_public_change(change, hidden_paths))
    moved = moved_keys(comparison.changes)
    links_gained, links_lost = changed_links(before, after, moved, only_published=True)
    affected = comparison.affected.items()
    # Lines made untrue in a withheld note cannot be quoted, but a reviewer must hear of them.
    new_findings = list(comparison.new_findings)
    for finding in comparison.code.findings(comparison.after):
        if finding.key in hidden_keys and not finding.blames_code:
            new_findings.append(finding)
    return replace(
        comparison,
        before=before,
        report=replace(comparison.report, corpus=after),
        changes=changes,
        code=_public_effects(comparison.code, after, hidden_keys, hidden_paths),
        waived=[_public_waiver(waiver, hidden_keys) for waiver in comparison.waived],
        links_gained=links_gained,
        links_lost=links_lost,
        new_findings=redact_findings(new_findings, before, after),
        fixed_findings=redact_findings(comparison.fixed_findings, before, after),
        affected={key: chain for key, chain in affected if hidden_keys.isdisjoint(chain)},
        withheld=len(comparison.changes) - len(changes),
    )


def redact_findings(findings: Sequence[Finding], before: Corpus, after: Corpus) -> list[Finding]:
    """Reword the findings so that they name no withheld note, and sort the worst first."""
    sides = [Publication(before), Publication(after)]
    hidden_keys = _hidden_keys(before) | _hidden_keys(after)
    shown, others = [], []
    for finding in findings:
        if named := _on_the_published_twin(finding, before, after):
            shown.append(named)
        elif finding.blames_code and finding.key in hidden_keys:
            shown.append(_anonymous(finding, keeps_place=finding.code == "GUARD-001"))
        else:
            others.append(finding)

    publishable_ones = others
    for publication in sides:
        publishable_ones = publishable(publication, publishable_ones)
    paths = {finding.path for finding in publishable_ones}
    # The code alone tells a reviewer that there is something to look for.
    unplaced = [_anonymous(finding) for finding in others if finding.path not in paths]
    return sorted(shown + publishable_ones + unplaced, key=lambda finding: finding.severity.rank)


def _on_the_published_twin(finding: Finding, before: Corpus, after: Corpus) -> Finding | None:
    """Move a finding about files with one key to a published one, if another is withheld."""
    if finding.code != "GRAPH-007":
        return None
    for corpus in (after, before):
        twins = [note for note in corpus.files if note.key == finding.key]
        published = [note for note in twins if corpus.policy.allows(note)]
        if 0 < len(published) < len(twins):
            message = f"A file that is not published has the same key, `{finding.key}`."
            return structs.replace(finding, path=published[0].path, message=message)
    return None


def _anonymous(finding: Finding, *, keeps_place: bool = False) -> Finding:
    """Return the finding in its rule's general words. Only a place in the code may be kept."""
    rule = SCHEMA.rules[finding.code]
    path, line = (finding.path, finding.line) if keeps_place else ("", 0)
    return Finding(
        finding.code, finding.severity, path, line, rule.finds, rule.fix, "", "", finding.baselined
    )


def _public_change(change: NoteChange, hidden_paths: Set[str]) -> NoteChange:
    def shown(notes: Iterable[Note]) -> tuple[Note, ...]:
        return tuple(note for note in notes if note.path not in hidden_paths)

    supersedes, retired = shown(change.supersedes), shown(change.retired)
    return replace(change, supersedes=supersedes, retired=retired, follows=shown(change.follows))


def _public_waiver(waiver: Waiver, hidden_keys: Set[str]) -> Waiver:
    """Keep the place in the code and the reason, less whatever names a withheld note."""
    is_hidden, reason = waiver.key in hidden_keys, waiver.reason or ""
    names = [*hidden_keys, *(names_for(waiver.key) if is_hidden else ())]
    if any(name in reason for name in names):
        reason = ""
    return waiver._replace(key="" if is_hidden else waiver.key, reason=reason or None)


def _public_effects(
    code: CodeEffects, after: Corpus, hidden_keys: Set[str], hidden_paths: Set[str]
) -> CodeEffects:
    """Leave out what names a withheld note.

    A withheld note's guard still shows the line that breaks it, since that fails the doctor.
    """
    broken_guards = []
    for broken in code.broken_guards:
        if broken.finding.key in hidden_keys:
            broken_guards.append(BrokenGuard(_anonymous(broken.finding, keeps_place=True), ""))
        else:
            broken_guards.append(broken)
    outdated, causes = [], {}
    for reason in code.outdated:
        if reason.key not in hidden_keys:
            # A cited file may have moved among the withheld documents.
            shown = reason.without_successor() if reason.renamed_to in hidden_paths else reason
            outdated.append(shown)
            if reason in code.causes:
                causes[shown] = code.causes[reason]
    return CodeEffects(
        broken_guards,
        outdated,
        {key: paths for key, paths in code.governing.items() if key not in hidden_keys},
        {key: paths for key, paths in code.citing.items() if key not in hidden_keys},
        in_doubt=_public_doubts([d for d in code.in_doubt if d.key not in hidden_keys], after),
        causes=causes,
    )


def _public_doubts(doubts: Sequence[Doubt], after: Corpus) -> list[Doubt]:
    """Keep what the note's page shows anyway. Of the code, only the place is published."""
    shown = []
    for doubt in doubts:
        line = shown_lines(Publication(after), after.notes[doubt.key])[doubt.line - 1]
        text = quoted_prose(line, doubt.phrase)
        # Otherwise the phrase may be in the part of the line that the page leaves out.
        if text == doubt.text or doubt.phrase in text:
            shown.append(doubt._replace(text=text, was="", now=""))
    return shown


def _hidden_paths(comparison: Comparison) -> set[str]:
    """Find the withheld files, with the paths that they had before or have after a move."""
    before, after = comparison.before, comparison.after
    hidden = {note.path for note in after.files if not after.policy.allows(note)}
    for note in before.files:
        if not before.policy.allows(note) or after.policy.would_withhold(note):
            hidden.add(note.path)
    hidden |= _moved_out_of_sight(comparison)
    moves = [{each.old_path, each.note.path} for each in comparison.changes if each.old_path]
    return hidden.union(*(paths for paths in moves if paths & hidden))


def _moved_out_of_sight(comparison: Comparison) -> set[str]:
    """Find the notes that seem removed, while a file of their name appears where no note is."""
    before, after = comparison.before, comparison.after
    names = set()
    for path in comparison.changed_paths:
        if not after.note_at(path) and not before.tree.locate(path):
            names.add(posixpath.basename(path))
    removed = [change.note.path for change in comparison.changes if not change.new]
    return {path for path in removed if posixpath.basename(path) in names}


def _hidden_keys(corpus: Corpus) -> set[str]:
    return {key for key, note in corpus.notes.items() if not corpus.policy.allows(note)}


def _withhold(corpus: Corpus, paths: Set[str]) -> Corpus:
    if not any(note.path in paths and corpus.policy.allows(note) for note in corpus.files):
        return corpus  # It keeps its graph, which is costly.
    files = []
    for note in corpus.files:
        files.append(structs.replace(note, publish=False) if note.path in paths else note)
    return replace(corpus, files=tuple(files))
