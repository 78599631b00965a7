"""What a branch's changes to the code mean for the notes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pensieve_docs.changes.repository import ChangedFiles
from pensieve_docs.changes.trees import GitTree
from pensieve_docs.corpus import Corpus
from pensieve_docs.doctor import Finding
from pensieve_docs.doctor.examination import still_open
from pensieve_docs.doctor.findings import in_note
from pensieve_docs.doctor.rules.guards import breach_finding
from pensieve_docs.guards import changes as guard_changes
from pensieve_docs.guards import declared
from pensieve_docs.guards.code_files import CodeFiles
from pensieve_docs.guards.guard import Guard
from pensieve_docs.schema import SCHEMA
from pensieve_docs.staleness import Reason, Scan

_GOVERNING_LAYERS = ("maxim", "decision")


class Branch(NamedTuple):
    base: str  # The merge base.
    head: str | None  # None for the work tree.
    before: Corpus
    after: Corpus
    files: ChangedFiles


class BrokenGuard(NamedTuple):
    finding: Finding  # On the line of code.
    says: str  # The guard's message, or its note's conclusion.


@dataclass(frozen=True)
class CodeEffects:
    broken_guards: Sequence[BrokenGuard]
    outdated: Sequence[Reason]  # Lines of notes that name what the branch takes away.
    governing: Mapping[str, list[str]]  # A binding note -> the changed files that it is about.
    citing: Mapping[str, list[str]]  # Any note -> the changed files that it cites.

    def findings(self, corpus: Corpus) -> list[Finding]:
        """What the doctor reports because of this code."""
        untrue = [_finding_of(corpus, reason) for reason in self.outdated]
        return [*(broken.finding for broken in self.broken_guards), *still_open(corpus, untrue)]

    def as_json(self) -> dict[str, Any]:
        guards = [
            {"key": each.key, "path": each.path, "line": each.line, "message": each.message}
            for each, _ in self.broken_guards
        ]
        outdated = [
            {"key": r.key, "line": r.line, "subject": r.subject, "renamed_to": r.renamed_to}
            for r in self.outdated
        ]
        governing = [{"key": key, "paths": paths} for key, paths in self.governing.items()]
        return {"broken_guards": guards, "outdated": outdated, "governing": governing}


def code_effects(branch: Branch) -> CodeEffects:
    old_code, new_code = CodeFiles(branch.before), CodeFiles(branch.after)
    paths = [
        path for path in branch.files.paths if old_code.is_code(path) and new_code.is_code(path)
    ]
    guards = declared.binding(branch.after).guards
    citing = Scan(branch.after).notes_citing(paths)
    return CodeEffects(
        _broken_guards(branch, guards, paths),
        _outdated(branch),
        _governing(branch.after, guards, paths, citing),
        citing,
    )


def code_files(corpus: Corpus) -> CodeFiles:
    """Those of the commit or the work tree that the corpus was read from."""
    if isinstance(corpus.tree, GitTree):
        return CodeFiles(corpus, corpus.tree.own_files())
    return CodeFiles(corpus)


def _broken_guards(branch: Branch, guards: Sequence[Guard], paths: list[str]) -> list[BrokenGuard]:
    """The breaches that the branch adds, and every breach of a guard that it adds."""
    before, after = branch.before, branch.after
    known_rules = {_rule(guard) for guard in declared.binding(before).guards}
    new_guards = [guard for guard in guards if _rule(guard) not in known_rules]

    for side in (before, after):
        _prefetch(side, guards, paths)
    added = guard_changes.between(before, after, paths, _harmless_moves(branch, guards))
    breaches = [breach for breach in added if _rule(breach.guard) in known_rules]
    if new_guards:
        all_paths = code_files(after).paths
        _prefetch(after, new_guards, all_paths)
        breaches += guard_changes.in_files(after, new_guards, all_paths)
    breaches.sort(key=lambda breach: (breach.path, breach.line, breach.key))
    messages = {(breach.key, breach.subject): breach.guard.message for breach in breaches}
    findings = still_open(after, map(breach_finding, breaches))
    return [BrokenGuard(finding, messages[finding.key, finding.subject]) for finding in findings]


def _harmless_moves(branch: Branch, guards: Sequence[Guard]) -> dict[str, str]:
    """The baseline knows a breach by its path, so moving an accepted one fails the doctor."""
    moves = branch.files.old_paths
    breaches = guard_changes.in_files(branch.before, guards, moves.values())
    findings = [breach_finding(breach) for breach in breaches]
    open_ones = {finding.identity for finding in still_open(branch.before, findings)}
    accepted_in = {finding.path for finding in findings if finding.identity not in open_ones}
    return {new: old for new, old in moves.items() if old not in accepted_in}


def _rule(guard: Guard) -> tuple[object, ...]:
    """What a guard asks of the code. It stays the same when its note is edited or moved."""
    return guard.kind, guard.pattern, tuple(guard.within), tuple(guard.excepted)


def _prefetch(corpus: Corpus, guards: Sequence[Guard], paths: list[str]) -> None:
    if isinstance(corpus.tree, GitTree):
        covered = [path for path in paths if any(guard.covers(path) for guard in guards)]
        corpus.tree.prefetch(covered, SCHEMA.limits.attachment_bytes)


def _outdated(branch: Branch) -> list[Reason]:
    """Less what the team accepts: the settings and the baseline count as they do for CODE-001."""
    corpus = branch.after
    if all(path.startswith(corpus.path("")) for path in branch.files.paths):
        return []
    reasons = {}
    for reason in Scan(corpus, revision=branch.head).outdated_since(branch.base):
        finding = _finding_of(corpus, reason)
        reasons[finding.identity, reason.line] = finding, reason
    still = still_open(corpus, [finding for finding, _ in reasons.values()])
    return [reasons[finding.identity, finding.line][1] for finding in still]


def _finding_of(corpus: Corpus, reason: Reason) -> Finding:
    note = corpus.notes[reason.key]
    return in_note(reason.code, note, reason.line, reason.message, subject=reason.subject)


def _governing(
    corpus: Corpus, guards: Sequence[Guard], paths: list[str], citing: Mapping[str, list[str]]
) -> dict[str, list[str]]:
    """The binding maxims and decisions that cite or guard a changed file, narrowest first."""
    governed: dict[str, set[str]] = {}
    for key, cited in citing.items():
        note = corpus.notes[key]
        if note.layer in _GOVERNING_LAYERS and corpus.standing.is_binding(note):
            governed[key] = set(cited)
    for guard in guards:
        if covered := [path for path in paths if guard.covers(path)]:
            governed.setdefault(guard.key, set()).update(covered)
    narrowest_first = sorted(governed, key=lambda key: (len(governed[key]), key))
    return {key: sorted(governed[key]) for key in narrowest_first}
