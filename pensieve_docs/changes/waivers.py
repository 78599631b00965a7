"""The breaches that the base's guards and settings would report, and the branch's do not."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from pensieve_docs.changes.code_effects import Branch, check_files, code_files
from pensieve_docs.corpus import Corpus, config
from pensieve_docs.doctor import baseline
from pensieve_docs.doctor.examination import still_open
from pensieve_docs.doctor.rules.code import breach_finding
from pensieve_docs.guards import declared
from pensieve_docs.guards.allow_comments import ALLOW
from pensieve_docs.guards.breaches import Breach
from pensieve_docs.guards.code_files import CodeFiles
from pensieve_docs.guards.guard import Guard


class WaivedBy(StrEnum):
    ALLOW = "allow"
    BASELINE = "baseline"
    RULE_OFF = "rule off"
    GUARD_REMOVED = "guard removed"
    GUARD_NARROWED = "guard narrowed"


class Waiver(NamedTuple):
    """A breach that the branch lets pass, and its base would not."""

    key: str  # Empty where its note is withheld.
    path: str
    line: int
    by: WaivedBy
    reason: str | None  # Only an allow comment has one.


def find_waivers(branch: Branch, moved_keys: Mapping[str, str]) -> list[Waiver]:
    """Check the branch's code by the base's guards, and find how each breach now passes."""
    before, after = branch.before, branch.after
    old_guards, guards = declared.binding(before).guards, declared.binding(after).guards
    if not old_guards:
        return []
    by_base = check_files(after, old_guards, _paths_to_check(branch, old_guards, guards))
    suspects = _reported_by_base(branch, [*by_base.breaches, *by_base.allowed])
    paths = sorted({breach.path for breach in suspects})
    by_branch = check_files(after, guards, filter(CodeFiles(after).is_code, paths))
    on_line: dict[tuple[str, int], list[Breach]] = {}
    for breach in (*by_branch.breaches, *by_branch.allowed):
        on_line.setdefault((breach.path, breach.line), []).append(breach)
    reported = set(_reported(after, by_branch.breaches))
    old_paths = {path: branch.files.old_paths.get(path, path) for path in paths}
    were_allowed = check_files(before, old_guards, old_paths.values()).allowed
    old_comments = Counter(_allowance(each, each.path) for each in were_allowed)

    waivers = set()
    for breach in suspects:
        key = moved_keys.get(breach.key, breach.key)
        neighbours = on_line.get((breach.path, breach.line), [])
        same = [each for each in neighbours if _is_successor(each.guard, breach.guard, key)]
        reason = breach.reason or next((each.reason for each in same if each.reason), "")
        allowance = _allowance(breach._replace(reason=reason), old_paths[breach.path])
        if old_comments[allowance]:
            old_comments[allowance] -= 1
        elif reported.isdisjoint(same):
            by = _how_it_passes(after, same) or _how_guard_changed(
                breach.guard, key, guards, old_guards
            )
            waivers.add(Waiver(key, breach.path, breach.line, by, reason or None))
    return sorted(waivers, key=lambda each: (each.path, each.line, each.key, each.by))


def _paths_to_check(
    branch: Branch, old_guards: Sequence[Guard], guards: Sequence[Guard]
) -> Iterable[str]:
    """Return the changed files or, if a guard or a setting may have been loosened, all."""
    settings = {branch.after.path(name) for name in (config.FILE_NAME, baseline.FILE_NAME)}
    has_all_guards = {guard.rule for guard in old_guards} <= {guard.rule for guard in guards}
    paths = branch.files.paths
    if not has_all_guards or not settings.isdisjoint(paths):
        paths = code_files(branch.after).paths
    # A document that the branch adds to an included folder is no code on either side.
    before, files = branch.before, CodeFiles(branch.after)
    return [
        path
        for path in filter(CodeFiles(before).is_code, paths)
        if files.is_code(path) or not before.collection_of(path)
    ]


def _reported_by_base(branch: Branch, breaches: list[Breach]) -> list[Breach]:
    """Leave out what the base's settings accept, also under the old path of a moved file."""
    old_paths = branch.files.old_paths
    as_before = [each._replace(path=old_paths.get(each.path, each.path)) for each in breaches]
    reported = set(_reported(branch.before, as_before))
    return [each for each, old in zip(breaches, as_before, strict=True) if old in reported]


def _reported(corpus: Corpus, breaches: list[Breach]) -> list[Breach]:
    findings = still_open(corpus, map(breach_finding, breaches))
    identities = {(finding.key, finding.subject) for finding in findings}
    return [breach for breach in breaches if (breach.key, breach.subject) in identities]


def _allowance(breach: Breach, path: str) -> tuple[object, ...]:
    """Return what identifies an allowed breach, even if its comment follows a renamed note."""
    return path, str(breach.guard), breach.text.partition(ALLOW)[0], breach.reason


def _is_successor(guard: Guard, old: Guard, key: str) -> bool:
    """Tell whether a guard of the branch does the old one's job. `key` is that note's now."""
    return guard.key == key or str(guard) == str(old)


def _how_it_passes(after: Corpus, breaches: list[Breach]) -> WaivedBy | None:
    """Tell why the breaches that the branch's own guards find do not count, if they find any."""
    if not breaches:
        return None
    if all(breach.reason for breach in breaches):
        return WaivedBy.ALLOW
    is_off = after.config.rules.get("GUARD-001") == "off"
    return WaivedBy.RULE_OFF if is_off else WaivedBy.BASELINE


def _how_guard_changed(
    old: Guard, key: str, guards: Sequence[Guard], old_guards: Sequence[Guard]
) -> WaivedBy:
    """Tell whether a guard that no longer finds a breach has been edited, or is gone."""
    old_rules = {guard.rule for guard in old_guards}
    for guard in guards:
        is_edited = guard.rule not in old_rules and guard.kind == old.kind
        if guard.rule == old.rule or (is_edited and _is_successor(guard, old, key)):
            return WaivedBy.GUARD_NARROWED
    return WaivedBy.GUARD_REMOVED
