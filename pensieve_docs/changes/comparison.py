"""Two revisions of the notes, and all that differs between them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from pensieve_docs import history
from pensieve_docs.changes.notes import Kind, NoteChange, changed_notes, moved_keys
from pensieve_docs.changes.repository import Repository
from pensieve_docs.changes.trees import GitTree, WorkTree
from pensieve_docs.corpus import Corpus, Project, config
from pensieve_docs.corpus.graph import Edge
from pensieve_docs.doctor import Finding, Report, baseline, examine
from pensieve_docs.errors import PensieveError


@dataclass(frozen=True, eq=False)
class Comparison:
    """A key is always the one that its note has after the change, if it still exists."""

    base: str  # The merge base.
    head: str | None  # None for the work tree.
    before: Corpus
    report: Report  # The doctor on the head.
    changes: Sequence[NoteChange]
    links_gained: Sequence[Edge]
    links_lost: Sequence[Edge]
    new_findings: Sequence[Finding]
    fixed_findings: Sequence[Finding]
    affected: Mapping[str, tuple[str, ...]]  # An unchanged note -> the chain from a changed one.
    citing: Mapping[str, list[str]]  # An unchanged note -> the changed code that it cites.
    notices: Sequence[str] = ()
    withheld: int = 0  # How many changed notes `changes` leaves out.

    @property
    def after(self) -> Corpus:
        return self.report.corpus

    @cached_property
    def counts(self) -> dict[Kind, int]:
        counts = Counter(change.kind for change in self.changes)
        return {kind: counts[kind] for kind in Kind if counts[kind]}

    @property
    def is_empty(self) -> bool:
        lists = self.changes, self.links_gained, self.links_lost, self.citing
        return not (any(lists) or self.new_findings or self.fixed_findings or self.withheld)

    def as_json(self) -> dict[str, Any]:
        def described(key: str) -> dict[str, str]:
            note = self.after.notes[key]
            return {"key": key, "layer": note.layer, "title": note.title}

        return {
            "base": self.base,
            "head": self.head,
            "status": self.report.status,
            "changes": [change.as_json() for change in self.changes],
            "links_gained": [link._asdict() for link in self.links_gained],
            "links_lost": [link._asdict() for link in self.links_lost],
            "new_findings": msgspec.to_builtins(self.new_findings),
            "fixed_findings": msgspec.to_builtins(self.fixed_findings),
            "affected": [described(key) | {"via": via} for key, via in self.affected.items()],
            "citing": [described(key) | {"paths": paths} for key, paths in self.citing.items()],
        }


def compare(project: Project, base: str, head: str | None = None) -> Comparison:
    """Compare `head`, or the work tree, with the commit at which it branched from `base`."""
    repository = Repository(project)
    base_commit = repository.merge_base(base, head or "HEAD")
    head_commit = repository.commit(head) if head else None
    notices: list[str] = []

    # The cache is keyed by content, so the second side parses only the notes that differ.
    base_tree = GitTree(repository, base_commit)
    after = _load_head(repository, head_commit, notices)
    before = Corpus.load(project, base_tree)
    if not before.exists:
        after.require_folder()
    old_report, report = _examine_base(before, notices), examine(after, history=False, log=False)

    changes = changed_notes(before, after)
    moved = moved_keys(changes)
    old_links, links = _links(before, moved), _links(after, {})
    changed = {change.note.key for change in changes}
    paths = repository.changed_paths(base_commit, head_commit)
    citing = history.citing(after, (path for path in paths if not path.startswith(after.path(""))))
    return Comparison(
        base_commit,
        head_commit,
        before,
        report,
        changes,
        links_gained=sorted(map(Edge._make, links - old_links)),
        links_lost=sorted(map(Edge._make, old_links - links)),
        new_findings=list(_unmatched(report.findings, {}, old_report.findings, moved)),
        fixed_findings=list(_unmatched(old_report.findings, moved, report.findings, {})),
        affected=_affected(before, after, changes, moved),
        citing={key: cited for key, cited in citing.items() if key not in changed},
        notices=notices,
    )


def _load_head(repository: Repository, commit: str | None, notices: list[str]) -> Corpus:
    if commit:
        return Corpus.load(repository.project, GitTree(repository, commit))
    tree = WorkTree(repository)
    corpus = Corpus.load(repository.project, tree)
    repository.blobs.remember(map(corpus.data, corpus.files))
    if ignored := sum(bool(corpus.place(path)) for path in tree.ignored):
        notices.append(f"Git ignores {ignored} note(s), so they are left out.")
    return corpus


def _examine_base(before: Corpus, notices: list[str]) -> Report:
    """A change that repairs the settings or the baseline must still be comparable."""
    try:
        return examine(before, history=False, log=False)
    except PensieveError as error:
        if error.path not in (before.path(config.FILE_NAME), before.path(baseline.FILE_NAME)):
            raise
        notices.append(f"{error.path} is invalid in the base, so the base is judged without it.")
        return _examine_base(before.with_changes({str(error.path): None}), notices)


def _links(corpus: Corpus, moved: Mapping[str, str]) -> set[tuple[str, str, str]]:
    return {
        (moved.get(source, source), each.link.relation, moved.get(target, target))
        for each in corpus.graph.references()
        if each.target and (source := each.source.key) != (target := each.target.key)
    }


def _unmatched(
    findings: Iterable[Finding],
    moved: Mapping[str, str],
    others: Iterable[Finding],
    others_moved: Mapping[str, str],
) -> Iterator[Finding]:
    """The `findings` that `others` lacks. A finding follows its note, and has no fixed line."""
    spare = Counter(_identity(finding, others_moved) for finding in others)
    for finding in findings:
        identity = _identity(finding, moved)
        spare[identity] -= 1
        if spare[identity] < 0:
            yield finding


def _identity(finding: Finding, moved: Mapping[str, str]) -> Hashable:
    return baseline.follow(finding.identity, moved), finding.severity


def _affected(
    before: Corpus, after: Corpus, changes: Sequence[NoteChange], moved: Mapping[str, str]
) -> dict[str, tuple[str, ...]]:
    """What rests on a changed or superseded note, or rested on one that is gone."""
    origins = [note.key for c in changes if c.new for note in (c.new, *c.supersedes)]
    chains = history.dependents(after, origins)
    removed = [change.note.key for change in changes if not change.new]
    for key, chain in history.dependents(before, removed).items():
        if len(chain) < len(chains.get(key, ())) or key not in chains:
            chains[key] = tuple(moved.get(step, step) for step in chain)
    changed = {change.note.key for change in changes}.union(moved)
    nearest_first = sorted(chains.items(), key=lambda item: (len(item[1]), item[0]))
    return {key: chain for key, chain in nearest_first if key not in changed and key in after.notes}
