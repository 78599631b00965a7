"""What a branch's changes to the code mean for the notes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from pensieve_docs import git
from pensieve_docs.changes.repository import ChangedFiles
from pensieve_docs.changes.trees import GitTree
from pensieve_docs.corpus import Corpus
from pensieve_docs.doctor import Finding
from pensieve_docs.doctor.examination import still_open
from pensieve_docs.doctor.findings import in_note
from pensieve_docs.doctor.rules.code import breach_finding, problem_finding
from pensieve_docs.guards import declared
from pensieve_docs.guards.breaches import Breach, Unread, Verdict, added_breaches
from pensieve_docs.guards.code_files import CodeFiles
from pensieve_docs.guards.guard import Guard
from pensieve_docs.guards.work_tree import unread_problem
from pensieve_docs.schema import SCHEMA
from pensieve_docs.staleness import Reason, Scan, doubts, file_kinds
from pensieve_docs.staleness.doubts import Doubt
from pensieve_docs.staleness.note_vocabulary import vocabulary_of
from pensieve_docs.staleness.source_file import SourceFile
from pensieve_docs.text import credentials, globs
from pensieve_docs.text.lost_phrases import CodeEdit, LostPhrase, distinct_words

_GOVERNING_LAYERS = ("maxim", "decision")


class Branch(NamedTuple):
    """The two sides of a comparison, and the files that differ."""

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
    unread: Sequence[Finding] = ()  # Of files that a guard cannot read since this branch.
    in_doubt: Sequence[Doubt] = ()  # Advice, which no status or finding counts.
    # For each of `outdated`, the file and line of the change that makes it so.
    causes: Mapping[Reason, tuple[str, int]] = field(default_factory=dict)

    def findings(self, corpus: Corpus) -> list[Finding]:
        """Return what the doctor reports because of this code."""
        untrue = [_finding_of(corpus, reason) for reason in self.outdated]
        return [*(broken.finding for broken in self.broken_guards), *still_open(corpus, untrue)]

    def as_json(self) -> dict[str, Any]:
        guards = [
            {"key": each.key, "path": each.path, "line": each.line, "message": each.message}
            for each, _ in self.broken_guards
        ]
        outdated = []
        for reason in self.outdated:
            path, code_line = self.causes.get(reason, (credentials.mask(reason.path), 1))
            what = {"subject": reason.subject, "renamed_to": reason.renamed_to}
            now = reason.renamed_to or reason.new_value
            where = {"code": {"path": path, "line": code_line}, "now": now}
            outdated += [{"key": reason.key, "line": n, **what, **where} for n in reason.lines]
        governing = [{"key": key, "paths": paths} for key, paths in self.governing.items()]
        return {
            "broken_guards": guards,
            "outdated": outdated,
            "in_doubt": [doubt.as_json() for doubt in self.in_doubt],
            "governing": governing,
        }


def code_effects(branch: Branch) -> CodeEffects:
    """Find the guards that a branch breaks, and the notes that it outdates or touches on."""
    old_code, new_code = CodeFiles(branch.before), CodeFiles(branch.after)
    paths = [
        path for path in branch.files.paths if old_code.is_code(path) and new_code.is_code(path)
    ]
    guards = declared.binding(branch.after).guards
    citing = Scan(branch.after).notes_citing(paths)
    breaches, unread = _added_faults(branch, guards, paths)
    scan = Scan(branch.after, revision=branch.head)
    has_only_notes = all(path.startswith(branch.after.path("")) for path in branch.files.paths)
    untrue = [] if has_only_notes else scan.outdated_since(branch.base)
    return CodeEffects(
        _still_broken(branch.after, breaches),
        _unaccepted(branch.after, untrue),
        _governing(branch.after, breaches, citing),
        citing,
        still_open(branch.after, map(problem_finding, dict.fromkeys(map(unread_problem, unread)))),
        _in_doubt(branch, scan, untrue),
        _causes(branch, scan, untrue),
    )


def code_files(corpus: Corpus) -> CodeFiles:
    """Return the code files of the commit or work tree that the corpus was read from."""
    if isinstance(corpus.tree, GitTree):
        return CodeFiles(corpus, corpus.tree.own_files())
    return CodeFiles(corpus)


def check_files(corpus: Corpus, guards: Sequence[Guard], paths: Iterable[str]) -> Verdict:
    """Return what the guards find in these files of the corpus's commit or work tree."""
    paths = list(paths)
    if not guards or not paths:
        return Verdict([], [], [])
    _prefetch(corpus, guards, paths)
    found = Verdict([], [], [])
    for _, verdict in code_files(corpus).check(guards, paths):
        found.breaches.extend(verdict.breaches)
        found.allowed.extend(verdict.allowed)
        found.unread.extend(verdict.unread)
    return found


def _added_faults(
    branch: Branch, guards: Sequence[Guard], paths: list[str]
) -> tuple[list[Breach], list[Unread]]:
    """Return the breaches and unreadable files that the branch adds, and all of a new guard's."""
    before, after = branch.before, branch.after
    known_rules = {guard.rule for guard in declared.binding(before).guards}
    old_guards = [guard for guard in guards if guard.rule in known_rules]
    new_guards = [guard for guard in guards if guard.rule not in known_rules]

    now = check_files(after, old_guards, paths)
    moves = _harmless_moves(branch, guards)
    old_paths = {moves.get(each.path, each.path) for each in now.breaches}
    old_paths.update(each.path for each in now.unread)
    earlier = check_files(before, old_guards, filter(CodeFiles(before).is_code, old_paths))
    breaches = added_breaches(now.breaches, earlier.breaches, moves)
    unread = [each for each in now.unread if each not in earlier.unread]
    if new_guards:
        files = code_files(after)
        everywhere = check_files(after, new_guards, filter(files.is_code, files.paths))
        breaches += everywhere.breaches
        unread += everywhere.unread
    return breaches, unread


def _still_broken(after: Corpus, breaches: list[Breach]) -> list[BrokenGuard]:
    breaches.sort(key=lambda breach: (breach.path, breach.line, breach.key))
    messages = {(breach.key, breach.subject): breach.guard.message for breach in breaches}
    findings = still_open(after, map(breach_finding, breaches))
    return [BrokenGuard(finding, messages[finding.key, finding.subject]) for finding in findings]


def _harmless_moves(branch: Branch, guards: Sequence[Guard]) -> dict[str, str]:
    """Map moved files to their old paths, except those with a breach in the baseline.

    The baseline knows a breach by its path, so moving an accepted one fails the doctor.
    """
    moves = branch.files.old_paths
    breaches = check_files(branch.before, guards, moves.values()).breaches
    findings = [breach_finding(breach) for breach in breaches]
    open_ones = {finding.identity for finding in still_open(branch.before, findings)}
    accepted_in = {finding.path for finding in findings if finding.identity not in open_ones}
    return {new: old for new, old in moves.items() if old not in accepted_in}


def _prefetch(corpus: Corpus, guards: Sequence[Guard], paths: list[str]) -> None:
    if isinstance(corpus.tree, GitTree):
        covered = [path for path in paths if any(guard.covers(path) for guard in guards)]
        corpus.tree.prefetch(covered, SCHEMA.limits.attachment_bytes)


def _unaccepted(corpus: Corpus, untrue: Sequence[Reason]) -> list[Reason]:
    """Return the untrue lines, less what settings and baseline accept."""
    reasons = {}
    for reason in untrue:
        finding = _finding_of(corpus, reason)
        reasons[finding.identity, reason.line] = finding, reason
    still = still_open(corpus, [finding for finding, _ in reasons.values()])
    return [reasons[finding.identity, finding.line][1] for finding in still]


def _causes(branch: Branch, scan: Scan, untrue: Sequence[Reason]) -> dict[Reason, tuple[str, int]]:
    """Find the line of code at which each name went. A file that went has its first line."""
    old_paths = branch.files.old_paths
    new_paths = {old: new for new, old in old_paths.items()}
    causes = {}
    with scan.codebase as codebase:
        read = cache(
            lambda path: doubts.read_edit(codebase, branch.base, path, old_paths.get(path))
        )
        for reason in untrue:
            if reason.kind != "path":
                edit = read(new_paths.get(reason.path, reason.path))
                causes[reason] = credentials.mask(edit.path), _line_that_lost(edit, reason.subject)
    return causes


def _line_that_lost(edit: CodeEdit, name: str) -> int:
    """Return the changed line that declared the name, else one that had it in any spelling."""
    last_part = re.split(r"[.:]", name)[-1]
    wanted = "".join(filter(str.isalnum, last_part)).lower()
    having = []
    for index in edit.removed:
        line = edit.old_lines[index]
        if SourceFile(edit.path, line.encode()).declares(last_part):
            return edit.line_now(index)
        if wanted in "".join(filter(str.isalnum, line)).lower():
            having.append(index)
    candidates = having or edit.removed
    return edit.line_now(candidates[0]) if candidates else 1


def _in_doubt(branch: Branch, scan: Scan, untrue: Sequence[Reason]) -> list[Doubt]:
    """Find the paragraphs that the branch leaves alone, though their words left its code."""
    before, files = branch.before, branch.files

    def is_wanted(lost: LostPhrase) -> bool:
        paragraph = lost.paragraph
        path = branch.after.notes[paragraph.key].path
        old = before.notes.get(paragraph.key) or before.note_at(files.old_paths.get(path, path))
        if not old or doubts.is_reported(paragraph, untrue):
            return False
        return doubts.was_written_in(before.body(old), paragraph)

    with scan.codebase as codebase, suppress(git.GitError):
        edits = doubts.read_edits(codebase, branch.base, files.paths, files.old_paths)
        if removed := distinct_words("\n".join(edit.removed_text for edit in edits)):
            vocabulary = vocabulary_of(codebase, scan.notes, branch.base, removed)
            return doubts.find_doubts(codebase, edits, vocabulary, is_wanted)
    return []


def _finding_of(corpus: Corpus, reason: Reason) -> Finding:
    note = corpus.notes[reason.key]
    return in_note(reason.code, note, reason.line, reason.message, subject=reason.subject)


def _governing(
    corpus: Corpus, breaches: Sequence[Breach], citing: Mapping[str, list[str]]
) -> dict[str, list[str]]:
    """Find the binding notes that cite a changed file or have a new breach in it, narrowest first.

    A guard that holds is no news, however many of the files it covers. Nor is a broad glob.
    """
    governed: dict[str, set[str]] = {}
    for key, cited in citing.items():
        note = corpus.notes[key]
        if note.layer in _GOVERNING_LAYERS and corpus.standing.is_binding(note):
            governed[key] = set(cited)
    governed = _less_broad_globs(corpus, governed)
    for breach in breaches:
        governed.setdefault(breach.key, set()).add(breach.path)
    narrowest_first = sorted(governed, key=lambda key: (len(governed[key]), key))
    return {key: sorted(governed[key]) for key in narrowest_first}


def _less_broad_globs(corpus: Corpus, cited: dict[str, set[str]]) -> dict[str, set[str]]:
    """Leave out the files that a note cites only through a glob over much of the code."""
    scan = Scan(corpus, cited)
    citations = scan.file_citations()
    if not any(each.is_pattern for each in citations):
        return cited
    code = filter(scan.codebase.is_code, scan.codebase.files)
    code_count = sum(not file_kinds.is_borrowed(path) for path in code)
    broad, narrow = set(), set()
    for each in citations:
        own = sorted(cited[each.key])
        covered = globs.covered(each.path, own) if each.is_pattern else [each.path]
        pairs = {(each.key, path) for path in covered}
        if each.is_broad(code_count):
            broad |= pairs
        else:
            narrow |= pairs
    left = {key: set(paths) for key, paths in cited.items()}
    for key, path in broad - narrow:
        left[key].discard(path)
    return {key: paths for key, paths in left.items() if paths}
