"""Two revisions of the notes, and all that differs between them."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec

from pensieve_docs.changes.code_effects import Branch, CodeEffects, code_effects, code_files
from pensieve_docs.changes.note_changes import ChangeKind, NoteChange, changed_notes, moved_keys
from pensieve_docs.changes.repository import Repository
from pensieve_docs.changes.trees import GitTree, WorkTree
from pensieve_docs.changes.waivers import Waiver, find_waivers
from pensieve_docs.corpus import Corpus, Note, Project, config
from pensieve_docs.corpus.graph import Edge, as_edges, dependents
from pensieve_docs.doctor import Finding, Report, baseline, examine
from pensieve_docs.doctor.examination import still_open
from pensieve_docs.doctor.findings import added_findings, removed_findings
from pensieve_docs.doctor.rules.code import problem_finding
from pensieve_docs.errors import PensieveError
from pensieve_docs.guards import declared
from pensieve_docs.guards.code_files import CodeFiles
from pensieve_docs.guards.work_tree import idle_guards, idle_requirements

_log = logging.getLogger(__name__)

_PARTIAL = (
    "In this partial clone, the names that the branch's commits take away were not checked "
    "against the notes. Clone without `--filter`."
)


@dataclass(frozen=True, eq=False)
class Comparison:
    """A key is always the one that its note has after the change, if it still exists."""

    base: str  # The merge base.
    head: str | None  # None for the work tree.
    before: Corpus
    report: Report  # The doctor on the head's notes, with what the branch's code adds.
    changes: Sequence[NoteChange]
    code: CodeEffects
    links_gained: Sequence[Edge]
    links_lost: Sequence[Edge]
    new_findings: Sequence[Finding]
    fixed_findings: Sequence[Finding]
    affected: Mapping[str, tuple[str, ...]]  # An unchanged note -> the chain from a changed one.
    waived: Sequence[Waiver] = ()
    settings: Sequence[str] = ()  # Changed files that decide what the doctor lets pass.
    unread_submodules: Sequence[str] = ()  # Those whose documents could not be compared.
    changed_paths: Sequence[str] = ()
    notices: Sequence[str] = ()  # For this machine's user only.
    withheld: int = 0  # How many changed notes `changes` leaves out.

    @property
    def after(self) -> Corpus:
        return self.report.corpus

    @cached_property
    def own_changes(self) -> list[NoteChange]:
        """The changes, less the notes whose links only follow a move."""
        return [change for change in self.changes if not change.follows]

    @cached_property
    def followers(self) -> dict[str, list[Note]]:
        """By the key of a moved note, the notes that were edited only to follow it."""
        followers: dict[str, list[Note]] = {}
        for change in self.changes:
            for moved in change.follows:
                followers.setdefault(moved.key, []).append(change.note)
        return followers

    @cached_property
    def counts(self) -> dict[ChangeKind, int]:
        counts = Counter(change.kind for change in self.own_changes)
        return {kind: counts[kind] for kind in ChangeKind if counts[kind]}

    @cached_property
    def citing(self) -> dict[str, list[str]]:
        """Each unchanged note that cites changed code, with those files."""
        changed = {change.note.key for change in self.own_changes}
        return {key: paths for key, paths in self.code.citing.items() if key not in changed}

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing to tell a reviewer. That a cited file changed is not enough."""
        of_code = self.code.broken_guards, self.waived, self.code.outdated, self.code.governing
        of_notes = self.changes, self.withheld, self.links_gained, self.links_lost
        others = self.new_findings, self.fixed_findings, self.settings, self.unread_submodules
        return not any((*of_code, *of_notes, *others))

    def as_json(self) -> dict[str, Any]:
        def described(key: str) -> dict[str, str]:
            note = self.after.notes[key]
            return {"key": key, "layer": note.layer, "title": note.title}

        return {
            "base": self.base,
            "head": self.head,
            "status": self.report.status,
            **self.code.as_json(),
            "waived": [waiver._asdict() for waiver in self.waived],
            "changes": [change.as_json() for change in self.changes],
            "links_gained": [link._asdict() for link in self.links_gained],
            "links_lost": [link._asdict() for link in self.links_lost],
            "new_findings": msgspec.to_builtins(self.new_findings),
            "fixed_findings": msgspec.to_builtins(self.fixed_findings),
            "affected": [described(key) | {"via": via} for key, via in self.affected.items()],
            "citing": [described(key) | {"paths": paths} for key, paths in self.citing.items()],
            "settings": list(self.settings),
            "unread_submodules": list(self.unread_submodules),
        }


def compare(project: Project, base: str, head: str | None = None) -> Comparison:
    """Compare `head`, or the work tree, with the commit at which it branched from `base`."""
    repository = Repository(project)
    base_commit = repository.merge_base(base, head or "HEAD")
    head_commit = repository.commit(head) if head else None
    _log.debug("Comparing %s with %s", head_commit or "the work tree", base_commit)
    notices: list[str] = []

    base_tree = GitTree(repository, base_commit)
    # The cache is keyed by content, so the second side parses only the notes that differ.
    after = _load_head(repository, head_commit, notices)
    old_report = _examine_base(project, base_tree, notices)
    before = old_report.corpus
    if not before.exists:
        after.require_folder()
    report = _examine(after)

    files = repository.changed_files(base_commit, head_commit)
    branch = Branch(base_commit, head_commit, before, after, files)
    code = code_effects(branch)
    if any(map(CodeFiles(after).is_code, files.paths)) and repository.is_partial():
        notices.append(_PARTIAL)
    changes = changed_notes(before, after, set(files.paths))
    moved = moved_keys(changes)
    links_gained, links_lost = changed_links(before, after, moved)
    new_findings = [*code.unread, *added_findings(old_report.findings, report.findings, moved)]
    of_code = code.findings(after)
    settings = (after.path(config.FILE_NAME), after.path(baseline.FILE_NAME))
    return Comparison(
        base_commit,
        head_commit,
        before,
        replace(report, findings=[*of_code, *code.unread, *report.findings]),
        changes,
        code,
        links_gained,
        links_lost,
        new_findings,
        fixed_findings=removed_findings(old_report.findings, report.findings, moved),
        affected=_affected(before, after, changes),
        waived=find_waivers(branch, moved),
        settings=[path for path in settings if path in files.paths],
        unread_submodules=_unread_submodules(base_tree, after, files.paths),
        changed_paths=files.paths,
        notices=notices,
    )


def changed_links(
    before: Corpus, after: Corpus, moved: Mapping[str, str], *, only_published: bool = False
) -> tuple[list[Edge], list[Edge]]:
    """Return the links gained, and those lost. One that follows a rename is neither."""
    old = set()
    for source, relation, target in _links(before, only_published):
        old.add(Edge(moved.get(source, source), relation, moved.get(target, target)))
    new = _links(after, only_published)
    return sorted(new - old), sorted(old - new)


def _links(corpus: Corpus, only_published: bool) -> set[Edge]:
    allows = corpus.policy.allows
    shown = []
    for reference in corpus.graph.references():
        source, target = reference.source, reference.target
        if not only_published or (target and allows(source) and allows(target)):
            shown.append(reference)
    return set(as_edges(shown))


def _load_head(repository: Repository, commit: str | None, notices: list[str]) -> Corpus:
    if commit:
        return Corpus.load(repository.project, GitTree(repository, commit))
    tree = WorkTree(repository)
    corpus = Corpus.load(repository.project, tree)
    repository.blobs.remember(map(corpus.data, corpus.files))
    if ignored := sum(bool(corpus.place(path)) for path in tree.ignored):
        what = "1 note, so it is" if ignored == 1 else f"{ignored} notes, so they are"
        notices.append(f"Git ignores {what} left out.")
    return corpus


def _examine(corpus: Corpus) -> Report:
    """Run the rules that need only the notes, and check that each guard could ever fail."""
    report = examine(corpus, history=False, log=False)
    binding = declared.binding(corpus)
    idle = idle_guards(corpus, binding.guards, code_files(corpus)) if binding.guards else []
    if binding.requirements:
        idle += idle_requirements(corpus, binding, code_files(corpus))
    unchecked = still_open(corpus, map(problem_finding, [*binding.problems, *idle]))
    worst_first = sorted([*report.findings, *unchecked], key=lambda each: each.severity.rank)
    return replace(report, findings=worst_first)


def _examine_base(project: Project, tree: GitTree, notices: list[str]) -> Report:
    """Examine the base, without its settings or baseline if they are invalid.

    A branch that repairs the settings or the baseline must still be comparable.
    """
    settings = [f"{project.data_path}/{name}" for name in (config.FILE_NAME, baseline.FILE_NAME)]
    while True:
        try:
            return _examine(Corpus.load(project, tree))
        except PensieveError as error:
            if error.path not in settings:
                raise
            settings.remove(error.path)
            tree.forget(error.path)
            notices.append(f"{error.path} is invalid in the base, which is judged without it.")


def _unread_submodules(base_tree: GitTree, after: Corpus, changed_paths: list[str]) -> list[str]:
    """Find the changed submodules that hold included documents and lack one of the commits."""
    unavailable = set(base_tree.unavailable)
    if isinstance(after.tree, GitTree):
        unavailable |= after.tree.unavailable
    unread = []
    for path in sorted(unavailable.intersection(changed_paths)):
        included = (collection.path for collection in after.collections)
        if after.collection_of(path) or any(each.startswith(f"{path}/") for each in included):
            unread.append(path)
    return unread


def _affected(
    before: Corpus, after: Corpus, changes: Sequence[NoteChange]
) -> dict[str, tuple[str, ...]]:
    """Find what rests on a changed or superseded note, or rested on one that is gone."""
    moved = moved_keys(changes)
    changed, removed, superseded = [], [], []
    for change in changes:
        if not change.new:
            removed.append(change.note.key)
        elif not change.follows and (change.edited or change.attachments or not change.old):
            changed.append(change.note.key)
            superseded += [note.key for note in change.supersedes]

    chains = dependents(after, changed + superseded)
    for key, chain in dependents(before, removed).items():
        if key not in chains or len(chain) < len(chains[key]):
            chains[key] = tuple(moved.get(step, step) for step in chain)

    unchanged = after.notes.keys() - {*changed, *removed, *moved, *moved.values()}
    nearest_first = sorted(chains.keys() & unchanged, key=lambda key: (len(chains[key]), key))
    return {key: chains[key] for key in nearest_first}
